import { expect, test } from "vitest";
import { keepsItsPurpose, STEPS, solved } from "./steps";

test.each(STEPS)("$title: the solution counts, but not inside a comment", (step) => {
  expect(solved(step)).not.toBe(step.start);
  expect(keepsItsPurpose(step, solved(step))).toBe(true);
  expect(keepsItsPurpose(step, `/* ${solved(step)} */`)).toBe(false);
});
