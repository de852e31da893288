// The language server's `owl/rehearsal`: one run of the program on symbols, with no adversary.
import type { Reports } from "../api/client";

export type Value = Reports["SymbolicValue"];
export type Party = Reports["RehearsedParty"];
export type Rehearsal = Reports["Rehearsal"];

/** One way in which a name travels in a message. */
export interface Route {
  /** The names that it takes to get at it. */
  keys: string[];
  /** Whether it is one field among several, at some layer. */
  isField: boolean;
}

const ENCRYPTIONS = ["aenc", "st_aead_enc", "pkenc"];

const namesIn = ({ form, name = "", parts }: Value): string[] => (form === "name" ? [name] : parts.flatMap(namesIn));

function routesIn({ form, name, parts }: Value, wanted: string): Route[] {
  if (form === "name") return name === wanted ? [{ keys: [], isField: false }] : [];
  if (form === "variant") return parts.flatMap((part) => routesIn(part, wanted));
  if (form === "joined")
    return parts.flatMap((part) => routesIn(part, wanted)).map((route) => ({ ...route, isField: true }));
  const [key, plaintext] = parts;
  if (!ENCRYPTIONS.includes(form) || !key || !plaintext) return [];
  return routesIn(plaintext, wanted).map((route) => ({ ...route, keys: [...route.keys, ...namesIn(key)] }));
}

export function routesTo(party: Party, name: string, { messages }: Rehearsal): Route[] {
  return messages.filter(({ to }) => to.includes(party.name)).flatMap(({ value }) => routesIn(value, name));
}

/** The routes that the party can open, with the keys that it holds and those that it is sent. */
export function openRoutesTo(party: Party, name: string, rehearsal: Rehearsal, sought: string[] = []): Route[] {
  if (sought.includes(name)) return [];
  return routesTo(party, name, rehearsal).flatMap((route) => {
    const lacking = route.keys.filter((key) => !party.holds.includes(key));
    const sent = lacking.map((key) => openRoutesTo(party, key, rehearsal, [...sought, name]));
    if (sent.some((routes) => routes.length === 0)) return [];
    return { ...route, keys: [...route.keys, ...sent.flat().flatMap(({ keys }) => keys)] };
  });
}

/** The value as Owl text, with each name bare: `Some(dhpk(y))`. */
export function spelt({ form, name, parts }: Value): string {
  return form === "name" ? `${name}` : `${name ?? form}(${parts.map(spelt).join(", ")})`;
}
