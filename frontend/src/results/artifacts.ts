import { api, type CheckReport, call, type Reports, type Schemas } from "../api/client";
import type { Run } from "../run/events";
import { type Loaded, useLoaded } from "../ui/useLoaded";

/** The name of the scenario that the compiler makes up when Owl.toml has none. */
export const HONEST_RUN = "honest run";

export type LineMap = Reports["LineMap"];
export type Trace = Reports["Trace"];
export type TraceMessage = Reports["TraceMessage"];
export type Bench = Reports["Bench"];

interface Artifacts {
  "check.json": CheckReport;
  "attack.json": Reports["AttackReport"];
  "crate-files.json": Schemas["CrateFiles"];
  "owl-map.json": LineMap;
  "trace.json": Trace;
  "bench.json": Bench;
}

export async function fetchArtifact<Name extends keyof Artifacts>(job: string, name: Name): Promise<Artifacts[Name]> {
  const params = { path: { id: job, name } };
  return (await call(api.GET("/api/v1/jobs/{id}/artifacts/{name}", { params }))) as Artifacts[Name];
}

/** An artifact of a run. `exists` is false until its stage has left it. */
export function useArtifact<Name extends keyof Artifacts>(
  run: Run | undefined,
  name: Name,
): Loaded<Artifacts[Name] | undefined> & { exists: boolean } {
  const job = run?.job.artifacts.some((artifact) => artifact.name === name) ? run.job.id : "";
  return {
    ...useLoaded(`${job} ${name}`, async () => (job ? fetchArtifact(job, name) : undefined)),
    exists: job !== "",
  };
}
