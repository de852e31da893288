// How an attack becomes a sequence diagram, and what the attacker knows along it.
import type { Reports } from "../api/client";
import type { Row, Sequence } from "../sequence/sequence";

type Attack = Reports["Attack"];
type Step = Reports["AttackStep"];

/** No party can have this name, since it has a space. */
const ATTACKER = "the attacker";

function rowOf(step: Step, position: number, { steps, stolen }: Attack): Row {
  const lane = step.party ?? ATTACKER;
  const label = (verb = ""): string => `${position + 1}. ${verb}${step.label}`;
  const hasOtherRuns = steps.some(({ party, run }) => run && party === step.party && run !== step.run);
  const run = hasOtherRuns && step.run && step.kind !== "start" ? `in ${step.run}` : "";
  const note = (words: string): string => [run, words].filter(Boolean).join(" · ");
  const news = step.learnt.filter((term) => term !== step.label && !stolen.includes(term)).join(", ");
  const plain = { from: lane, note: note(news && `the attacker learns ${news}`) };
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
      return { ...plain, label: label("broken: ").replaceAll("`", ""), tone: "bad" };
    case "send":
      return { ...plain, to: ATTACKER, label: label() };
    case "deliver": {
      const sent = steps.slice(0, position).findLastIndex(({ kind, bytes }) => kind === "send" && bytes === step.bytes);
      const arrow = { from: ATTACKER, to: lane, label: label() };
      if (sent < 0) return { ...arrow, note: note("made by the attacker"), tone: "bad" };
      return { ...arrow, note: note(`the message of step ${sent + 1}`) };
    }
  }
}

/** Every message passes the attacker, so its lane is in the middle. */
export function sequenceOf(attack: Attack): Sequence {
  const { goal, parties, steps } = attack;
  const lanes: Sequence["lanes"] = parties.map((name) => ({ name }));
  lanes.splice(Math.ceil(lanes.length / 2), 0, { name: ATTACKER, tone: "bad" });
  return {
    title: `Sequence diagram of the attack on ${goal.replaceAll("`", "")}`,
    lanes,
    rows: steps.map((step, position) => rowOf(step, position, attack)),
  };
}

/** The attacker's own random values, which the report calls `own_1` and so on. */
export const madeUp = ({ steps }: Attack): string[] => [
  ...new Set(steps.flatMap(({ label }) => label.match(/\bown_\d+\b/g) ?? [])),
];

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
