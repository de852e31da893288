import { expect, test } from "vitest";
import { pictureOf, reachOf, wrapped } from "./layout";
import type { Row } from "./sequence";

const LANES = ["ann", "eve", "ben"].map((name) => ({ name }));
const LONG = `sign(key, ${"pair(first_field, second_field), ".repeat(6)}0x${"ab".repeat(90)})`;
const row = (from: string, to: string | undefined, label = "m", note = ""): Row => ({ from, to, label, note });

test("a row reaches from lane to lane, and a box stays on its own", () => {
  const rows = [row("ann", "ben"), row("ben", "eve"), row("eve", undefined), row("ben", "ben")];
  expect(rows.map((one) => Object.values(reachOf(one, LANES)))).toEqual([
    [0, 2],
    [2, 1],
    [1, 1],
    [2, 2.4],
  ]);
});

test("a term breaks after a bracket or a space, and inside a word only if it must", () => {
  expect(wrapped("aenc(key, pair(left, right))", 16)).toEqual(["aenc(key, pair(", "left, right))"]);
  expect(wrapped("f(None())", 7)).toEqual(["f(", "None())"]);
  expect(wrapped("🦉🦉🦉", 2)).toEqual(["🦉🦉", "🦉"]);
  const lines = wrapped(LONG, 40);
  expect(lines.join("")).toBe(LONG);
  expect(Math.max(...lines.map((line) => line.length))).toBe(40);
});

test("in a file each label has room: over its arrow, inside the picture, and clear of the next row", () => {
  const rows = [
    row("ann", undefined, LONG),
    row("ann", "eve", LONG, LONG),
    row("ben", "ben"),
    row("ben", undefined, LONG),
  ];
  const picture = pictureOf({ title: "", lanes: LANES, rows });
  for (const [position, { from, to, room, top, label, note }] of picture.rows.entries()) {
    if (from !== to) expect(room).toBeLessThanOrEqual(Math.abs(to - from));
    expect((from + to - room) / 2).toBeGreaterThan(0);
    expect((from + to + room) / 2).toBeLessThan(picture.width);
    expect(picture.rows[position + 1]?.top ?? picture.foot).toBeGreaterThan(top + 15 * (label.length + note.length));
  }
  expect(picture.rows[1]).toMatchObject({ from: picture.lanes[0]?.x, to: picture.lanes[1]?.x });
  expect(picture.width).toBeLessThan(2500);
});
