import type { ReactNode } from "react";
import type { Schemas } from "../api/client";
import { milliseconds } from "../ui/format";
import { StatusIcon } from "../ui/StatusIcon";
import type { DefState } from "./events";
import { useRun } from "./store";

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

export function Stages(): ReactNode {
  const stages = useRun((state) => state.run?.job.stages);
  const defs = useRun((state) => state.run?.defs);
  return (
    <ol className="stages" aria-label="Stages">
      {Object.entries(PURPOSES).map(([name, purpose]) => {
        const stage = stages?.find((candidate) => candidate.name === name);
        return (
          <li key={name} data-status={stage?.status} title={stage?.detail ?? purpose}>
            <span className="row">
              <StatusIcon status={stage?.status ?? "pending"} />
              {name}
            </span>
            <span className="keys clip">{progress(stage, defs ?? [])}</span>
          </li>
        );
      })}
    </ol>
  );
}
