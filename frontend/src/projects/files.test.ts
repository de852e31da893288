import { describe, expect, test } from "vitest";
import { checkPath, mergeFiles, sameFiles, submitted } from "./files";
import { choiceIn, withHole } from "./manifest";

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

describe("manifest", () => {
  test.each([
    ["", 'suite = "hpke"\n'],
    ['# ours\nsuite = "default" # why\n', '# ours\nsuite = "hpke" # why\n'],
    ['entry = "a.owl"\n\n[host]\nsuite = "x"\n', 'entry = "a.owl"\nsuite = "hpke"\n\n[host]\nsuite = "x"\n'],
    ['[suite]\naead = "aes" # why\n', '[suite]\naead = "aes" # why\nbase = "hpke"\n'],
    ['suite = { base = "default" }', '[suite]\nbase = "hpke"\n'],
  ])("setting the suite in %j", (before, after) => {
    expect(choiceIn(before, "suite").choose("hpke")).toBe(after);
  });

  test.each([
    ["", 'holes = [\n    "new",\n]\n'],
    ['holes = [\n    "old", # why\n]\n', 'holes = [\n    "new",\n    "old", # why\n]\n'],
    ['# ours\n[host]\nf = "x"\n', '# ours\nholes = [\n    "new",\n]\n\n[host]\nf = "x"\n'],
    ['holes = ["new"]', 'holes = ["new"]'],
  ])("allowing a hole in %j", (before, after) => {
    expect(withHole(before, "new")).toBe(after);
  });
});
