import { expect, test } from "vitest";
import { sequenceOf } from "./sequence";

test("a party with no step ran nothing, though the first release's traces call it completed", () => {
  const parties = [
    { name: "bystander", outcome: "completed", steps: [] },
    { name: "ben", outcome: "blocked", steps: [{}] },
    { name: "ann", outcome: "completed", steps: [{}] },
  ];
  const messages = [{ from: "ann", to: null, format: null, fields: [], length: 1, received: null }];
  const { lanes, rows } = sequenceOf({ scenario: "honest run", parties, messages });
  expect(lanes.map(({ name, ending }) => [name, ending?.words, ending?.tone])).toEqual([
    ["ann", "completed", "good"],
    ["(network)", undefined, undefined],
    ["bystander", "ran nothing", "muted"],
    ["ben", "blocked", "bad"],
  ]);
  expect(rows).toEqual([{ from: "ann", to: "(network)", label: "1. bytes", note: "1 B, never read", dashed: true }]);
});
