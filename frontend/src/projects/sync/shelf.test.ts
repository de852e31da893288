import { expect, test } from "vitest";
import { Shelf } from "./shelf";

test("a damaged record hides no other, and is left where it is", () => {
  const snapshot = { id: "a", name: "A", files: { "main.owl": "x" }, updatedAt: 1, lineage: ["s.1"] };
  const records = [null, { ...snapshot, lineage: [] }, { ...snapshot, files: { a: 1 } }, snapshot];
  const texts = ["{", ...records.map((record) => JSON.stringify(record))];
  const stored = new Map(texts.map((text, index) => [`owlery.2/ada/project/a/s.${index}`, text]));
  const storage = {
    keys: () => [...stored.keys()],
    get: (key) => stored.get(key),
    set: (key, value) => !!stored.set(key, value),
    remove: (key) => void stored.delete(key),
  };
  expect(new Shelf(storage, "ada").snapshots()).toEqual([snapshot]);
  expect([...stored.values()]).toEqual(texts);
});
