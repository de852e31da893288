// What the IDE may claim of a run. It never says more than the job does.
import type { Assumption, CheckReport, Job, Reports } from "../api/client";
import { counted, listed } from "../ui/format";

export interface Claim {
  tone: "good" | "warn" | "bad" | "muted";
  headline: string;
  detail: string;
}

type Proof = NonNullable<Job["proof"]>;
type Goal = Reports["GoalReport"];
type Attack = Reports["Attack"];

export const holesIn = (assumptions: Assumption[]): Assumption[] => assumptions.filter(({ group }) => group === "hole");

export function proofOn(assumptions: Assumption[]): Proof {
  const holes = holesIn(assumptions);
  if (holes.some(({ kind }) => kind === "nothing-proved")) return "empty";
  if (holes.some(({ allowed }) => !allowed)) return "incomplete";
  return holes.length > 0 ? "assuming" : "complete";
}

const NOTHING_TO_PROVE: Claim = {
  tone: "warn",
  headline: "Undecided: nothing to prove",
  detail: "The project has no def that a party can run.",
};

/** The claim of a program in which the checker found no error. `detail` is said only of a proof that stands. */
function claimOn(assumptions: Assumption[], isVerified: boolean, detail: string): Claim {
  const holes = holesIn(assumptions);
  const open = holes.filter(({ allowed }) => !allowed);
  const verified = isVerified ? " and verified" : "";
  switch (proofOn(assumptions)) {
    case "complete":
      return { tone: "good", headline: `Proved secure${verified}`, detail };
    case "assuming":
      return { tone: "warn", headline: `Proved${verified}, assuming ${counted(holes.length, "hole")}`, detail };
    case "incomplete":
      return {
        tone: "warn",
        headline: `Undecided: the proof has ${counted(open.length, "hole")}`,
        detail: "A hole is taken on trust, and may hide any flaw. Close it, or allow it if you know it to be true.",
      };
    case "empty":
      return NOTHING_TO_PROVE;
  }
}

function succeeded({ verifiers, assumptions }: Job): Claim {
  const accepting = verifiers.filter(({ verdict }) => verdict === "accepted");
  if (accepting.length === 0) return claimOn(assumptions, false, "No verifier has read the Rust.");
  const names = accepting.map(({ name, version }) =>
    name === "verus" ? `Verus ${version}` : "the built-in validator",
  );
  const absent = verifiers.some(({ name }) => name === "verus") ? "" : " Verus did not run.";
  return claimOn(assumptions, true, `The Rust meets its specification, by ${listed(names)}.${absent}`);
}

/** Whether holes are all that keeps the verdict from being an acceptance. */
export function hangsOnHoles({ diagnostics, assumptions }: Pick<CheckReport, "diagnostics" | "assumptions">): boolean {
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  return holesIn(assumptions).some(({ allowed }) => !allowed) && errors.every(({ code }) => code === "hole");
}

/** A run's outcome in a word or two, with the status whose picture suits it. */
export function outcomeOf({ status, proof }: Pick<Job, "status" | "proof">): { look: string; words: string } {
  if (proof === "assuming") return { look: "assuming", words: "proved, assuming holes" };
  if (proof === "empty") return { look: "undecided", words: "nothing to prove" };
  return proof === "incomplete" ? { look: "undecided", words: "undecided" } : { look: status, words: status };
}

/** The position of the attack that breaks this goal, or -1. */
export const attackOn = ({ file, line }: Goal, attacks: Attack[]): number =>
  attacks.findIndex(({ kind, place }) => kind === "goal" && place.file === file && place.line === line);

/** A goal's status in a few words, with the status whose picture suits it. */
export function standingOf(goal: Goal, attacks: Attack[]): { look: string; words: string } {
  const { status, rests_on_holes } = goal;
  if (attackOn(goal, attacks) >= 0) return { look: "failed", words: "broken" };
  switch (status) {
    case "proved":
      return rests_on_holes ? { look: "assuming", words: "proved, assuming holes" } : { look: status, words: status };
    case "failed":
      return { look: status, words: status };
    case "undecided":
      return { look: status, words: "not proved" };
    case "waiting":
    case "proving":
    case "skipped":
      return { look: "skipped", words: "not checked" };
  }
}

/** It outranks a proof, which may rest on something false. */
export const REFUTED: Claim = {
  tone: "bad",
  headline: "Not secure",
  detail:
    "The checker found no error, but there is an attack. A hole or an assumption is false, or Owlery is at fault.",
};

export function claimOfJob(job: Job): Claim {
  const stage = job.stages.find(({ status }) => status === job.status)?.name;
  const errors = counted(job.diagnostics.filter(({ severity }) => severity === "error").length, "problem");
  switch (job.status) {
    case "succeeded":
      return succeeded(job);
    case "queued":
      return { tone: "muted", headline: "Queued", detail: "Waiting for a worker." };
    case "running":
      if (job.search) return { tone: "bad", headline: "Not proved", detail: `The checker found ${errors}.` };
      return { tone: "muted", headline: "Running", detail: stage ? `In the ${stage} stage.` : "Between stages." };
    case "rejected":
      return {
        tone: "bad",
        headline: "Rejected",
        detail: job.error ?? `The ${stage} stage found ${errors}. No crate was made.`,
      };
    case "undecided":
      if (hangsOnHoles(job)) return claimOn(job.assumptions, false, "");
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

export function claimOfCheck(check: CheckReport): Claim {
  const { verdict, assumptions, diagnostics } = check;
  if (verdict === "accepted" || hangsOnHoles(check))
    return claimOn(assumptions, false, "Press Run to compile it to verified Rust.");
  const errors = counted(diagnostics.filter(({ severity }) => severity === "error").length, "problem");
  if (verdict === "rejected") return { tone: "bad", headline: "Not proved", detail: `The checker found ${errors}.` };
  return { tone: "warn", headline: "Undecided", detail: "The checker could neither prove nor refute it." };
}
