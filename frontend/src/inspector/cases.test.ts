import { expect, test } from "vitest";
import { factored } from "./cases";

const packet = { name: "packet", type: "Data<adv>", secrecy: "public" };
const honest = { name: "m", type: "Name(n)", secrecy: "secret" };

test("only what every case knows alike is said to hold in every case", () => {
  const leaked = { ...honest, secrecy: "public" };
  const cases = [
    { case: "a", variables: [packet, honest], facts: ["p", "q"] },
    { case: "b", variables: [packet, leaked], facts: ["p"] },
  ];
  expect(factored(cases)).toEqual([
    { case: null, variables: [packet], facts: ["p"] },
    { case: "a", variables: [honest], facts: ["q"] },
    { case: "b", variables: [leaked], facts: [] },
  ]);
});

test("a lone case keeps its condition", () => {
  const cases = [{ case: "a", variables: [honest], facts: [] }];
  expect(factored(cases)).toEqual(cases);
});
