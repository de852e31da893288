// How an honest run becomes a sequence diagram.
import type { Lane, Row, Sequence } from "../sequence/sequence";
import { bytes } from "../ui/format";
import type { Trace, TraceMessage } from "./artifacts";

const NETWORK = "(network)";

/** It goes by the steps, since a stored trace may call a party with none "completed". */
function endingOf({ outcome, steps }: Trace["parties"][number]): NonNullable<Lane["ending"]> {
  if (steps.length === 0) return { words: "ran nothing", tone: "muted" };
  return { words: outcome, tone: outcome === "completed" ? "good" : "bad" };
}

function arrowOf(
  { from, to, format, fields, length, received }: TraceMessage,
  position: number,
): Required<Omit<Row, "tone">> {
  const content = format ? `${format}(${fields.map(({ name }) => name).join(", ")})` : "bytes";
  const note = [bytes(length), from === to && "to itself", !received && "never read"].filter(Boolean).join(", ");
  return { from, to: to ?? NETWORK, label: `${position + 1}. ${content}`, note, dashed: !received };
}

/** Lanes stand in the order in which they first send or receive. */
export function sequenceOf({ scenario, parties, messages }: Trace): Sequence {
  const rows = messages.map(arrowOf);
  const endings = new Map(parties.map((party) => [party.name, endingOf(party)]));
  const names = new Set([...rows.flatMap(({ from, to }) => [from, to]), ...endings.keys()]);
  const lanes = [...names].map((name) => ({ name, ending: endings.get(name) }));
  return { title: `Sequence diagram: ${scenario}`, lanes, rows };
}
