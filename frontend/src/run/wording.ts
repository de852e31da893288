// What the IDE may claim of a run. It never says more than the job does.
import type { Assumption, CheckReport, Job } from "../api/client";
import { counted, listed } from "../ui/format";

export interface Claim {
  tone: "good" | "warn" | "bad" | "muted";
  headline: string;
  detail: string;
}

export const holesIn = (assumptions: Assumption[]): Assumption[] => assumptions.filter(({ group }) => group === "hole");

function success(headline: string, detail: string, assumptions: Assumption[]): Claim {
  const holes = holesIn(assumptions).length;
  if (holes === 0) return { tone: "good", headline, detail };
  return { tone: "warn", headline: `Accepted, with ${counted(holes, "hole")} in the proof`, detail };
}

function succeeded({ verifiers, assumptions }: Job): Claim {
  const accepting = verifiers.filter(({ verdict }) => verdict === "accepted");
  if (accepting.length === 0) return success("Proved secure", "No verifier has read the Rust.", assumptions);
  const names = accepting.map(({ name, version }) =>
    name === "verus" ? `Verus ${version}` : "the built-in validator",
  );
  const absent = verifiers.some(({ name }) => name === "verus") ? "" : " Verus did not run.";
  return success(
    "Proved secure and verified",
    `The Rust meets its specification, by ${listed(names)}.${absent}`,
    assumptions,
  );
}

export function claimOfJob(job: Job): Claim {
  const stage = job.stages.find(({ status }) => status === job.status)?.name;
  const errors = counted(job.diagnostics.filter(({ severity }) => severity === "error").length, "problem");
  switch (job.status) {
    case "succeeded":
      return succeeded(job);
    case "queued":
      return { tone: "muted", headline: "Queued", detail: "Waiting for a worker." };
    case "running":
      return { tone: "muted", headline: "Running", detail: stage ? `In the ${stage} stage.` : "Between stages." };
    case "rejected":
      return {
        tone: "bad",
        headline: "Rejected",
        detail: job.error ?? `The ${stage} stage found ${errors}. No crate was made.`,
      };
    case "undecided":
      return { tone: "warn", headline: "Undecided", detail: job.error ?? "Neither proved nor refuted." };
    case "failed":
      return {
        tone: "bad",
        headline: "The run failed",
        detail: `${job.error ?? ""} The fault is Owlery's, not the protocol's.`.trim(),
      };
    case "cancelled":
      return { tone: "muted", headline: "Cancelled", detail: "The run was stopped before its end." };
  }
}

export function claimOfCheck({ verdict, assumptions, diagnostics }: CheckReport): Claim {
  if (verdict === "accepted") return success("Proved secure", "Press Run to compile it to verified Rust.", assumptions);
  const errors = counted(diagnostics.filter(({ severity }) => severity === "error").length, "problem");
  if (verdict === "rejected") return { tone: "bad", headline: "Not proved", detail: `The checker found ${errors}.` };
  return { tone: "warn", headline: "Undecided", detail: "The checker could neither prove nor refute it." };
}
