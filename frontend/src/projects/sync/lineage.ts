// A version is `STRAND.N`: the Nth change in a run of changes by one tab, which picks the strand's name at random. So
// no version repeats, whatever is deleted or restored. The server has the same rules in `core/owlery_core/lineage.py`.

/** A version, followed by the last one of each other strand that it grew from. */
export type Lineage = string[];

/** Older strands are forgotten. That can make a change look like a conflict, but never the reverse. */
const MAX_STRANDS = 100;

export const strandOf = (version: string): string => version.slice(0, version.indexOf("."));
const countOf = (version: string): number => Number(version.slice(version.indexOf(".") + 1));

export const following = (version: string): string => `${strandOf(version)}.${countOf(version) + 1}`;

/** Whether a lineage is at this version, or has grown from it. */
export const includes = (lineage: Lineage, version: string): boolean =>
  lineage.some((known) => strandOf(known) === strandOf(version) && countOf(known) >= countOf(version));

export const grown = (lineage: Lineage, version: string): Lineage =>
  [version, ...lineage.filter((known) => strandOf(known) !== strandOf(version))].slice(0, MAX_STRANDS);
