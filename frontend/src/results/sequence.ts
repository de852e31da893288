// What a sequence diagram shows, whatever it is a diagram of, and how an honest run becomes one.
import { bytes } from "../ui/format";
import type { Trace, TraceMessage } from "./artifacts";

export type Tone = "plain" | "muted" | "good" | "bad";

export interface Lane {
  name: string;
  /** Stands at the lane's foot. */
  ending?: { words: string; tone: Tone };
}

export interface Arrow {
  /** Lanes, by their names. */
  from: string;
  to: string;
  label: string;
  note: string;
  dashed?: boolean;
  tone?: Tone;
}

export interface Sequence {
  title: string;
  lanes: Lane[];
  arrows: Arrow[];
}

const NETWORK = "(network)";

/** It goes by the steps, since a stored trace may call a party with none "completed". */
function endingOf({ outcome, steps }: Trace["parties"][number]): NonNullable<Lane["ending"]> {
  if (steps.length === 0) return { words: "ran nothing", tone: "muted" };
  return { words: outcome, tone: outcome === "completed" ? "good" : "bad" };
}

function arrowOf({ from, to, format, fields, length, received }: TraceMessage, position: number): Arrow {
  const content = format ? `${format}(${fields.map(({ name }) => name).join(", ")})` : "bytes";
  const note = [bytes(length), from === to && "to itself", !received && "never read"].filter(Boolean).join(", ");
  return { from, to: to ?? NETWORK, label: `${position + 1}. ${content}`, note, dashed: !received };
}

/** Lanes stand in the order in which they first send or receive. */
export function sequenceOf({ scenario, parties, messages }: Trace): Sequence {
  const arrows = messages.map(arrowOf);
  const endings = new Map(parties.map((party) => [party.name, endingOf(party)]));
  const names = new Set([...arrows.flatMap(({ from, to }) => [from, to]), ...endings.keys()]);
  const lanes = [...names].map((name) => ({ name, ending: endings.get(name) }));
  return { title: `Sequence diagram: ${scenario}`, lanes, arrows };
}
