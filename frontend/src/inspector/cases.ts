import type { Reports } from "../api/client";

export type Case = Reports["CaseContext"];

/** Takes what holds in every case out into a first entry, whose `case` is null, so that the rest show only differences. */
export function factored(cases: Case[]): Case[] {
  const [first] = cases;
  if (!first || cases.length === 1) return cases;
  const known = cases.map(
    ({ variables, facts }) => new Set([...variables, ...facts].map((item) => JSON.stringify(item))),
  );
  const isShared = (item: unknown): boolean => known.every((set) => set.has(JSON.stringify(item)));
  const part = ({ variables, facts }: Case, shared: boolean): Omit<Case, "case"> => ({
    variables: variables.filter((variable) => isShared(variable) === shared),
    facts: facts.filter((fact) => isShared(fact) === shared),
  });
  return [{ case: null, ...part(first, true) }, ...cases.map((each) => ({ case: each.case, ...part(each, false) }))];
}
