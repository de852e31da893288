import type { Reports } from "../api/client";

export type NameReport = Reports["NameReport"];

/** The names that are not proved secret once `stolen` are in the adversary's hands, each with those that gave it away. */
export function fallen(names: NameReport[], stolen: string[]): Map<string, string[]> {
  const lost = new Map<string, string[]>(stolen.map((name) => [name, []]));
  for (const { name, always_public } of names) if (always_public) lost.set(name, []);
  for (let before = -1; before !== lost.size; ) {
    before = lost.size;
    for (const { name, falls_with } of names) {
      const cause = falls_with.find((set) => set.every((other) => lost.has(other)));
      if (cause && !lost.has(name)) lost.set(name, cause);
    }
  }
  return lost;
}
