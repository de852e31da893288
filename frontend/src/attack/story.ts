// How an attack becomes a sequence diagram, and what the attacker knows along it.
import type { Reports } from "../api/client";
import type { Row, Sequence } from "../sequence/sequence";

type Attack = Reports["Attack"];
type Step = Reports["AttackStep"];

/** No party can have this name, since it has a space. */
const ATTACKER = "the attacker";

function rowOf(step: Step, position: number, steps: Step[]): Row {
  const lane = step.party ?? ATTACKER;
  const label = (verb = ""): string => `${position + 1}. ${verb}${step.label}`;
  const note = step.learnt.filter((term) => term !== step.label).join(", ");
  const plain = { from: lane, note: note && `the attacker learns ${note}` };
  switch (step.kind) {
    case "steal":
      return { ...plain, label: label("steals ") };
    case "supply":
      return { ...plain, label: label("is given ") };
    case "start":
      return { ...plain, label: label("starts "), tone: "muted" };
    case "return":
      return { ...plain, label: label("returns ") };
    case "compute":
      return { ...plain, label: label("computes ") };
    case "violation":
      return { ...plain, label: label(), tone: "bad" };
    case "send":
      return { ...plain, to: ATTACKER, label: label() };
    case "deliver": {
      const sent = steps.slice(0, position).findLastIndex(({ kind, bytes }) => kind === "send" && bytes === step.bytes);
      const arrow = { from: ATTACKER, to: lane, label: label() };
      if (sent < 0) return { ...arrow, note: "made by the attacker", tone: "bad" };
      return { ...arrow, note: `the message of step ${sent + 1}` };
    }
  }
}

/** Every message passes the attacker, so its lane is in the middle. */
export function sequenceOf({ goal, parties, steps }: Attack): Sequence {
  const lanes: Sequence["lanes"] = parties.map((name) => ({ name }));
  lanes.splice(Math.ceil(lanes.length / 2), 0, { name: ATTACKER, tone: "bad" });
  return { title: `Sequence diagram of the attack on ${goal.replaceAll("`", "")}`, lanes, rows: steps.map(rowOf) };
}

export interface Known {
  term: string;
  /** Whether this very step gave it. */
  isNew: boolean;
  isStolen: boolean;
}

/** What the attacker knows after a step, the latest first. */
export function knownAfter({ steps, stolen }: Attack, position: number): Known[] {
  const before = new Set(steps.slice(0, position).flatMap(({ learnt }) => learnt));
  const terms = steps
    .slice(0, position + 1)
    .reverse()
    .flatMap(({ learnt }) => learnt);
  return [...new Set(terms)].map((term) => ({ term, isNew: !before.has(term), isStolen: stolen.includes(term) }));
}
