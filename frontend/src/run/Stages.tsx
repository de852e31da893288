import type { ReactNode } from "react";
import type { Job, Schemas } from "../api/client";
import { milliseconds } from "../ui/format";
import { StatusIcon } from "../ui/StatusIcon";
import type { DefState, Run } from "./events";
import { proofOn } from "./wording";

type Stage = Schemas["Stage"];

const PURPOSES: Record<Stage["name"], string> = {
  check: "Proves the protocol secure",
  compile: "Writes the specification and the Rust",
  verify: "Proves that the Rust meets the specification",
  build: "Builds the crate, and runs every party",
  bench: "Times each def",
};

function progress(stage: Stage | undefined, defs: DefState[]): string {
  if (!stage) return "not run";
  if (stage.status === "pending") return "waiting";
  if (stage.status === "succeeded") return milliseconds(stage.ms ?? 0);
  if (stage.status !== "running" || stage.name !== "check" || defs.length === 0) return stage.status;
  return `${defs.filter(({ status }) => status !== "waiting" && status !== "proving").length} of ${defs.length} defs`;
}

/** A check that passed is green only if its proof has no hole. */
function look({ name, status }: Stage, { assumptions }: Job): string {
  if (name !== "check" || status !== "succeeded") return status;
  return { complete: status, assuming: "assuming", incomplete: "undecided", empty: "undecided" }[proofOn(assumptions)];
}

export function Stages({ run }: { run?: Run }): ReactNode {
  const { job, defs = [] } = run ?? {};
  return (
    <ol className="stages" aria-label="Stages">
      {Object.entries(PURPOSES).map(([name, purpose]) => {
        const stage = job?.stages.find((candidate) => candidate.name === name);
        return (
          <li key={name} data-status={stage?.status} title={stage?.detail ?? purpose}>
            <span className="row">
              <StatusIcon status={job && stage ? look(stage, job) : "pending"} />
              {name}
            </span>
            <span className="keys clip">{progress(stage, defs)}</span>
          </li>
        );
      })}
    </ol>
  );
}
