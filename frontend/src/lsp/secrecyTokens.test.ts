import { expect, test } from "vitest";
import { secrecyTokens } from "./secrecyTokens";

test("dropping unmarked tokens keeps the positions of the rest", () => {
  const tokens = [
    [0, 2, 1, 7, 0],
    [0, 3, 4, 7, 4],
    [2, 1, 1, 7, 1],
    [0, 5, 2, 7, 3],
    [0, 4, 1, 7, 4],
  ];
  const kept = secrecyTokens(tokens.flat(), ["declaration", "public", "secret"]);
  expect([...kept]).toEqual(
    [
      [0, 5, 4, 0, 0],
      [2, 6, 2, 1, 0],
      [0, 4, 1, 0, 0],
    ].flat(),
  );
});
