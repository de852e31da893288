import { expect, test } from "vitest";
import { knownAfter, madeUp, sequenceOf } from "./story";

const step = (kind: string, party: string | null, label: string, bytes: string | null, ...learnt: string[]) => ({
  kind,
  party,
  label,
  bytes,
  learnt,
});

const ATTACK = {
  goal: "`pin` stays secret",
  stolen: ["k"],
  parties: ["attacker", "bank"],
  steps: [
    step("steal", null, "k", null, "k"),
    step("send", "attacker", "aenc(k, n)", "aa", "aenc(k, n)", "n"),
    step("deliver", "bank", "aenc(k, n)", "aa"),
    step("deliver", "bank", "aenc(k, n)", "bb"),
    step("send", "bank", "pin", "cc", "pin", "n"),
    step("violation", null, "knows pin", null),
  ],
};

test("the attacker's lane is in the middle, whatever the parties are called, and a forgery differs from a relay", () => {
  const { lanes, rows } = sequenceOf(ATTACK);
  expect(lanes.map(({ name }) => name)).toEqual(["attacker", "the attacker", "bank"]);
  expect(rows.map(({ from, to, note, tone }) => [from, to, note, tone])).toEqual([
    ["the attacker", undefined, "", undefined],
    ["attacker", "the attacker", "the attacker learns n", undefined],
    ["the attacker", "bank", "the message of step 2", undefined],
    ["the attacker", "bank", "made by the attacker", "bad"],
    ["bank", "the attacker", "the attacker learns n", undefined],
    ["the attacker", undefined, "", "bad"],
  ]);
});

test("what the attacker knows grows step by step, and nothing is known early or twice", () => {
  expect(knownAfter(ATTACK, 0)).toEqual([{ term: "k", isNew: true, isStolen: true }]);
  expect(knownAfter(ATTACK, 2).filter(({ isNew }) => isNew)).toEqual([]);
  expect(knownAfter(ATTACK, 4).map(({ term, isNew }) => [term, isNew])).toEqual([
    ["pin", true],
    ["n", false],
    ["aenc(k, n)", false],
    ["k", false],
  ]);
});

test("each value that the attacker makes up is named once", () => {
  const steps = ["f(own_1, known_2)", "g(own_12, own_1)"].map((label) => step("deliver", "bank", label, null));
  expect(madeUp({ steps })).toEqual(["own_1", "own_12"]);
});
