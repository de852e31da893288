import { expect, test } from "vitest";
import { choiceIn } from "./manifest";
import { lineOfSetting, withChoice, withHole, withoutSetting } from "./manifestEditor";

test.each([
  ["", 'suite = "hpke"\n'],
  ['# ours\nsuite = "default" # why\n', '# ours\nsuite = "hpke" # why\n'],
  ['entry = "a.owl"\n\n[host]\nsuite = "x"\n', 'entry = "a.owl"\nsuite = "hpke"\n\n[host]\nsuite = "x"\n'],
  ['[suite]\naead = "aes" # why\n', '[suite]\naead = "aes" # why\nbase = "hpke"\n'],
  ['suite = { base = "default" } # why', 'suite = { base = "hpke" } # why'],
  ['suite.aead = "aes" # why\n', 'suite.aead = "aes" # why\nsuite.base = "hpke"\n'],
  ["'suite' = 'default' # why\r\n", "'suite' = 'hpke' # why\r\n"],
  ['x = """\nsuite = "no"\n""" # why\n', 'x = """\nsuite = "no"\n""" # why\nsuite = "hpke"\n'],
  ["[[scenario]]\nsteps = [ 'a()' ] # why\n", "suite = \"hpke\"\n\n[[scenario]]\nsteps = [ 'a()' ] # why\n"],
])("setting the suite in %j", (before, after) => {
  expect(withChoice(before, "suite", "hpke")).toBe(after);
  expect(choiceIn(after, "suite")).toBe("hpke");
});

test.each([
  ["", 'holes = [\n    "new",\n]\n'],
  ['holes = [\n    "old", # why\n]\n', 'holes = [\n    "old", # why\n    "new",\n]\n'],
  ['holes = ["old"] # why\n', 'holes = ["old", "new"] # why\n'],
  ['# ours\n[host]\nf = "x"\n', '# ours\nholes = [\n    "new",\n]\n[host]\nf = "x"\n'],
  ['holes = ["new"]', 'holes = ["new"]'],
])("allowing a hole in %j", (before, after) => {
  expect(withHole(before, "new")).toBe(after);
});

test.each([
  ['name = "a"\n', 1, ""],
  ['# ours é\n"name" = "a" # why\nentry = "b"\n', 2, '# ours é\n# why\nentry = "b"\n'],
  ['\ufeffentry = "b"\r\nname = "a"\r\n', 2, '\ufeffentry = "b"\r\n'],
  ['\ufeffname = "a"# why\n', 1, "\ufeff# why\n"],
  ['name = """\na"""\nentry = "b"', 1, 'entry = "b"'],
  ['[[scenario]]\nname = "a"\n', undefined, '[[scenario]]\nname = "a"\n'],
])("finding and removing the name in %j", (before, line, after) => {
  expect(lineOfSetting(before, "name")).toBe(line);
  expect(withoutSetting(before, "name")).toBe(after);
});
