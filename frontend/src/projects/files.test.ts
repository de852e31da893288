import { describe, expect, test } from "vitest";
import { checkPath, mergeFiles, sameFiles, submitted } from "./files";

describe("files", () => {
  test.each(["../a.owl", "/a.owl", "a//b.owl", "a\\b.owl", "./a.owl", "a\n.owl"])("%j is refused", (path) => {
    expect(() => checkPath(path)).toThrow(path);
  });

  test("merging never overwrites", () => {
    const { files, paths } = mergeFiles({ "a.owl": "1", "a-2.owl": "2", "b.owl": "3" }, { "a.owl": "4", "b.owl": "3" });
    expect(files).toEqual({ "a.owl": "1", "a-2.owl": "2", "a-3.owl": "4", "b.owl": "3" });
    expect(paths).toEqual(["a-3.owl", "b.owl"]);
  });

  test.each([
    ["LICENSE", "LICENSE-2"],
    ["notes.c++", "notes-2.c++"],
    [".gitignore", ".gitignore-2"],
  ])("merging numbers %s too", (path, numbered) => {
    expect(mergeFiles({ [path]: "1" }, { [path]: "2" }).files).toEqual({ [path]: "1", [numbered]: "2" });
  });

  test("merging takes a name that every object has", () => {
    expect(mergeFiles({}, { constructor: "1" }).paths).toEqual(["constructor"]);
  });

  test("notes do not make results stale, but the manifest does", () => {
    expect(sameFiles(submitted({ "a.owl": "", "README.md": "new" }), { "a.owl": "" })).toBe(true);
    expect(sameFiles(submitted({ "a.owl": "", "Owl.toml": "" }), { "a.owl": "" })).toBe(false);
  });

  test("a check is given whatever it might read", () => {
    const read = { "a.owl": 'include "lib/k.inc"', "lib/k.inc": "", "sub/owl.toml": "" };
    expect(submitted({ ...read, "notes.txt": "", "README.md": 'See "notes.txt"' })).toEqual(read);
  });
});
