import { expect, test } from "vitest";
import { fallen } from "./corruption";

const names = [
  { name: "message", falls_with: [["session"]] },
  {
    name: "session",
    falls_with: [
      ["x", "y"],
      ["root", "id"],
    ],
  },
  { name: "id", always_public: true, falls_with: [] },
];
const lost = (...stolen) => [...fallen(names, stolen).keys()].sort();

test("a name falls only with a whole set", () => {
  expect(lost("x")).toEqual(["id", "x"]);
});

test("a loss spreads, and public names count as lost", () => {
  expect(lost("root")).toEqual(["id", "message", "root", "session"]);
  expect(fallen(names, ["x", "y"]).get("session")).toEqual(["x", "y"]);
});
