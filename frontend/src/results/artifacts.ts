import { api, type CheckReport, call, type Schemas } from "../api/client";
import type { Run } from "../run/events";
import { type Loaded, useLoaded } from "../ui/useLoaded";

// The service passes the compiler's three files through untouched, so OpenAPI does not describe them.

/** The name of the scenario that the compiler makes up when Owl.toml has none. */
export const HONEST_RUN = "honest run";

export interface LineMap {
  entries: { file: string; line: number; spec: number[]; rust: number[] }[];
}

export interface TraceMessage {
  index: number;
  from: string;
  to: string | null;
  def: string;
  file: string;
  line: number;
  length: number;
  bytes: string;
  format: string | null;
  fields: { name: string; offset: number; length: number }[];
  received: { def: string; file: string; line: number } | null;
}

export interface Trace {
  scenario: string;
  completed: boolean;
  parties: {
    name: string;
    outcome: string;
    steps: { def: string; file: string; line: number; outcome: string; result: string | null; detail: string | null }[];
  }[];
  messages: TraceMessage[];
}

interface Timing {
  party: string;
  def: string;
  median_ns: number;
  p10_ns: number;
  p90_ns: number;
}

export interface Bench {
  scenario: string;
  suite: string;
  provider: string;
  defs: (Timing & { bytes_sent: number; bytes_received: number; primitive_share: number })[];
  throughput: (Timing & { payload_bytes: number; megabytes_per_second: number })[];
  not_timed: { party: string; def: string; reason: string }[];
}

interface Artifacts {
  "check.json": CheckReport;
  "crate-files.json": Schemas["CrateFiles"];
  "owl-map.json": LineMap;
  /** Older jobs kept one scenario only. */
  "trace.json": Trace & { other_scenarios?: Trace[] };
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
