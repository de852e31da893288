import { expect } from "vitest";
import { countOf, test, textOf } from "../support/fixtures.js";
import { example } from "../support/ide.js";

const KEYS = "locality alice\nname token : nonce @ alice\nname lock : enckey Name(token) @ alice\n";
const SEND = "def send() @ alice : Unit =\n    let box = /* 🦉🦉 */ aenc(get(lock), get(token)) in\n    output box\n";
const MAIN = `include "keys.owl"\n${SEND}`;
const MANIFEST = '[[scenario]]\nname = "once"\nsteps = ["send()"]\n';

const notices = (ide) => textOf(ide.page.getByRole("region", { name: "Notices" }));

async function textIn(ide, file) {
  await ide.tab(file);
  return ide.text();
}

async function rename(ide, word, newName) {
  await ide.select(word);
  await ide.press("ArrowLeft", "F2");
  await ide.page.getByLabel(/^Rename input/).fill(newName);
  await ide.press("Enter");
}

async function newFile(ide, name, text) {
  await ide.button("New file").click();
  await ide.answer(name);
  await ide.dialog.waitFor({ state: "hidden" });
  // No click comes between: the new file has the focus.
  await ide.paste(text);
}

test("places and fixes are right after an emoji, and a new arm makes no error", async ({ ide }) => {
  await ide.setText(KEYS + SEND.replace("get(token)", "get(tokn)"));
  await ide.button("main.owl:5", ide.problems).click();
  await ide.page.getByText("Line 5, column 44").waitFor();
  await ide.press("Shift+ArrowRight", "Control+c");
  expect(await ide.page.evaluate(() => navigator.clipboard.readText())).toBe("t");
  // Monaco replaces both elements as it draws, so they are measured together.
  const gap = (editor) => {
    const [marker, cursor] = [".squiggly-error", ".selected-text"].map((part) => editor.querySelector(part));
    return marker?.getBoundingClientRect().x - cursor?.getBoundingClientRect().x;
  };
  await expect.poll(() => ide.editor.evaluate(gap)).toBeCloseTo(0, 0);
  await ide.button(/^Change to/, ide.problems).click();
  expect(await ide.text()).toBe(KEYS + SEND);

  await ide.setText(example("encrypted-channel").replace("            | None => None()\n", ""));
  await ide.button(/^Add an arm/, ide.problems).click();
  await ide.live("Proved secure");
  expect(await ide.text()).toMatch(/^ +\| None => None\(\)$/m);
});

test("a rename reaches every file, and is undone and redone in all at once", async ({ ide }) => {
  await ide.setText(MAIN);
  await newFile(ide, "keys", KEYS);
  await ide.tab("Owl.toml");
  await ide.setText(MANIFEST);
  await ide.live("Proved secure");

  await ide.tab("main.owl");
  await rename(ide, "token", "badge");
  await textOf(ide.editor).toContain("get(badge)");
  await ide.press("Control+z");
  expect([await ide.text(), await textIn(ide, "keys.owl")]).toEqual([MAIN, KEYS]);
  await ide.press("Control+Shift+z");
  expect(await textIn(ide, "main.owl")).toBe(MAIN.replace("token", "badge"));

  await rename(ide, "send", "post");
  await textOf(ide.editor).toContain("def post");
  expect(await textIn(ide, "Owl.toml")).toBe(MANIFEST.replace("send", "post"));
  await ide.paste("# Later.\n");
  await textIn(ide, "main.owl");
  await ide.press("Control+z");
  await notices(ide).toContain("Cannot undo the rename: Owl.toml has changed since.");
  expect(await ide.text()).toContain("def post");

  for (const [file, name] of [
    ["keys.owl", "secrets"],
    ["main.owl", "start"],
  ]) {
    await ide.tab(file);
    await ide.button("Rename file").click();
    await ide.answer(name);
    await ide.page.getByRole("tab", { name, selected: true }).waitFor();
  }
  expect(await ide.text()).toContain('include "secrets.owl"');
  expect(await textIn(ide, "Owl.toml")).toContain('entry = "start.owl"');
  await ide.press("Control+z");
  await ide.page.getByRole("tab", { name: "main.owl", selected: true }).waitFor();
  expect(await textIn(ide, "Owl.toml")).not.toContain("start.owl");
  await ide.press("Control+Shift+z");
  await ide.page.getByRole("tab", { name: "start.owl", selected: true }).waitFor();
  await ide.live("Proved secure");
});

test("a lone file stays the entry when it gets company", async ({ ide }) => {
  await ide.tab("Owl.toml");
  await ide.button("Delete file").click();
  await ide.button("Delete", ide.dialog).click();
  await ide.button("Rename file").click();
  await ide.answer("channel");
  await ide.dialog.waitFor({ state: "hidden" });
  await ide.live("Proved secure");
  await newFile(ide, "notes", "// Nothing yet.");
  expect(await textIn(ide, "Owl.toml")).toBe('entry = "channel.owl"\n');
});

test("a refused rename or format says why", async ({ ide }) => {
  await ide.setText(KEYS + SEND);
  await ide.live("Proved secure");
  await rename(ide, "token", "lock");
  await notices(ide).toContain("Not renamed. lock would clash");
  await ide.select("output");
  await ide.press("ArrowLeft", "F2");
  await textOf(ide.page.locator(".monaco-editor-overlaymessage")).toContain("nothing here that can be renamed");

  await ide.setText("locality alice\nname token nonce");
  await ide.command("Format the file");
  await notices(ide).toContain("Not formatted. Mend the syntax error at main.owl:2:12 first.");
  await ide.tab("Owl.toml");
  await ide.press("Alt+0", "F2");
  await notices(ide).toContain("That works only in an Owl source file.");
});

test("Enter takes a completion, and starts a line after a whole word", async ({ ide }) => {
  const offered = ide.page.locator(".suggest-widget.visible .focused");
  await ide.setText(`${KEYS}def send() @ alice : Unit = let box = 0x00 `);
  for (const [typed, offer] of [
    ["in", /^in$/],
    ["outp", /^output$/],
  ]) {
    await ide.page.keyboard.type(typed);
    await textOf(offered).toMatch(offer);
    await ide.press("Enter");
  }
  await ide.paste(" box");
  expect(await ide.text()).toBe(`${KEYS}def send() @ alice : Unit = let box = 0x00 in\noutput box`);
});

test("the crate's name is saved as it is typed", async ({ ide }) => {
  await ide.command("Choose suite and provider");
  const [field, written] = [ide.dialog.getByLabel("Crate name"), ide.dialog.locator("pre")];
  await field.fill("");
  await field.pressSequentially("my_crate");
  await textOf(written).toContain('name = "my_crate"');
  await ide.live("Proved secure");
  await field.pressSequentially("!");
  await textOf(ide.dialog.getByRole("alert")).toContain("a crate's name is");
  await field.fill("");
  await textOf(written).not.toContain("name =");
  await countOf(ide.dialog.locator("[aria-invalid=true]")).toBe(0);
});

test("the open file's tab stays in view in a narrow window", async ({ ide }) => {
  const shown = ide.page.getByRole("tablist", { name: "Files" }).getByRole("tab", { selected: true });
  const overhang = () =>
    shown.evaluate((tab) => {
      const [own, list] = [tab, tab.parentElement].map((element) => element.getBoundingClientRect());
      return Math.max(list.left - own.left, own.right - list.right);
    });
  await ide.openExample("WireGuard");
  await ide.command("Open Owl.toml");
  await ide.page.setViewportSize({ width: 1024, height: 768 });
  await expect.poll(overhang).toBeLessThan(1);
  for (const file of ["main.owl", "responder.owl"]) {
    await ide.command(`Open ${file}`);
    await textOf(shown).toBe(file);
    await expect.poll(overhang).toBeLessThan(1);
  }
});
