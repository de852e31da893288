import { expect, test } from "vitest";
import { withEdit } from "./fileEdits";

const replace = (line: number, from: number, to: number, newText: string) => ({
  range: { start: { line, character: from }, end: { line, character: to } },
  newText,
});

test("edits land after a byte-order mark, an emoji and each kind of line end", () => {
  const edits = [replace(0, 0, 1, "A"), replace(3, 0, 1, "DD"), replace(1, 3, 4, "BB"), replace(2, 0, 1, "")];
  const files = { "my keys.owl": "\ufeffa\r\n🦉 b\rc\nd", "main.owl": "\nx" };
  const changes = { "file:///project/my%20keys.owl": edits, "file:///project/main.owl": [replace(1, 0, 1, "y")] };
  expect(withEdit(files, { changes })).toEqual({ "my keys.owl": "\ufeffA\r\n🦉 BB\r\nDD", "main.owl": "\ny" });
});
