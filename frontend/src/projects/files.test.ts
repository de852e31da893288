import { strToU8, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { unzipFiles, zipFiles } from "./archive";
import { checkPath, entryOf, MAX_BYTES, mergeFiles, sameFiles, submitted } from "./files";
import { choiceIn, withHole } from "./manifest";
import { decodeProject, encodeProject } from "./storage";

describe("files", () => {
  test.each(["../a.owl", "/a.owl", "a//b.owl", "a\\b.owl", "./a.owl", "a\n.owl", "a.rs"])("%j is refused", (path) => {
    expect(() => checkPath(path)).toThrow(path);
  });

  test("the entry is the manifest's, else main.owl, else the only source", () => {
    expect(entryOf({ "Owl.toml": 'entry = "b.owl"', "main.owl": "", "b.owl": "" })).toBe("b.owl");
    expect(entryOf({ "Owl.toml": "entry = ", "a.owl": "", "main.owl": "" })).toBe("main.owl");
    expect(entryOf({ "A.md": "", "z.owl": "" })).toBe("z.owl");
  });

  test("merging never overwrites", () => {
    const { files, paths } = mergeFiles({ "a.owl": "1", "a-2.owl": "2", "b.owl": "3" }, { "a.owl": "4", "b.owl": "3" });
    expect(files).toEqual({ "a.owl": "1", "a-2.owl": "2", "a-3.owl": "4", "b.owl": "3" });
    expect(paths).toEqual(["a-3.owl", "b.owl"]);
  });

  test("notes do not make results stale, but the manifest does", () => {
    expect(sameFiles(submitted({ "a.owl": "", "README.md": "new" }), { "a.owl": "" })).toBe(true);
    expect(sameFiles(submitted({ "a.owl": "", "Owl.toml": "" }), { "a.owl": "" })).toBe(false);
  });
});

describe("zip", () => {
  test("a project survives the round trip", () => {
    const files = { "main.owl": "// é\r\n", "lib/keys.owl": "", "Owl.toml": "" };
    expect(unzipFiles(zipFiles("project", files))).toEqual(files);
  });

  test.each([
    [{ "../main.owl": strToU8("") }, "not a path inside"],
    [{ "main.owl": new Uint8Array(MAX_BYTES + 1) }, "4 MiB"],
    [{ "main.owl": new Uint8Array([0xff]) }, "not UTF-8"],
    [{ "photo.png": strToU8("") }, "no .owl file"],
  ])("a bad archive is refused by its cause (%#)", (entries, cause) => {
    expect(() => unzipFiles(zipSync(entries))).toThrow(cause);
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

describe("stored projects", () => {
  const project = { id: "a", name: "A", files: { "main.owl": "x" }, updatedAt: 1, revision: 2, unsent: true };

  test("version 1 stays readable", () => {
    const stored = `{"version":1,"project":{"id":"a","name":"A","files":{"main.owl":"x"},"updatedAt":1,"revision":2,"unsent":true}}`;
    expect(decodeProject(stored)).toEqual(project);
    expect(decodeProject(encodeProject(project))).toEqual(project);
  });

  test.each([
    null,
    "{",
    "null",
    JSON.stringify({ version: 2, project }),
    JSON.stringify({ version: 1, project: { ...project, files: { a: 1 } } }),
  ])("%s is refused", (stored) => expect(decodeProject(stored)).toBeUndefined());
});
