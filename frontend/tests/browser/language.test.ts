import { availableParallelism } from "node:os";
import { expect } from "vitest";
import { countOf, lineOf, test, textOf } from "../support/fixtures.js";
import { ENDLESS, example } from "../support/ide.js";

const CHANNEL = example("encrypted-channel");
const KEYS = "locality alice\nname token : nonce @ alice\nname lock : enckey Name(token) @ alice\n";
const MAIN =
  'include "keys.owl"\ndef send() @ alice : Unit =\n    let box = aenc(get(lock), get(token)) in\n    output box\n';

test("the gutter follows each def from proved, through stale, to failed", async ({ ide }) => {
  const captions = ide.editor.locator(".def-caption");
  await textOf(captions).toMatch(/proved · <?[\d.]+ m?s/);
  // With a declaration out of place no def is checked, so the old results stay, marked stale.
  await ide.press("Control+End");
  await ide.paste("name late : nonce @ client");
  await ide.live("Not proved");
  await textOf(captions).toContain("stale");
  await ide.press("Control+z");
  await ide.replace("aenc(get(k_up), get(question))", "get(question)");
  await countOf(ide.editor.locator(".def-glyph.failed")).toBe(1);
  await ide.press("Control+End");
  await countOf(ide.editor.locator(".def-glyph.proved")).toBe(1);
});

test("the gutter shows a check under way, and an edit cancels it", async ({ ide }) => {
  // More endless defs than the machine has threads, so that one must wait.
  const slow = ENDLESS.split("\n").at(-2);
  const more = Array.from({ length: availableParallelism() }, (_, copy) => slow.replace("slow", `slow${copy}`));
  await ide.setText(`${ENDLESS}${more.join("\n")}\ndef last() @ here : Unit = output 0x00`);
  await ide.editor.locator(".def-glyph.waiting").first().waitFor();
  await ide.press("Control+Home");
  await ide.editor.locator(".def-glyph.proving").first().waitFor();
  await ide.live("Proving…");
  await ide.setText(CHANNEL);
  await ide.live("Proved secure");
});

test("an error shows its leak path as steps, and links to its explanation", async ({ ide }) => {
  const flawed = example("flawed/hashed-receipt");
  await ide.setText(flawed);
  const steps = ide.problems.getByRole("list", { name: "Steps" });
  const line = lineOf(flawed, "crh(code)");
  await ide
    .button(new RegExp(`main.owl:${line}$`), steps)
    .first()
    .click();
  await ide.cursorAt(line);
  await ide.button(/^Explain/).click();
  await textOf(ide.dialog.locator(".prose")).toMatch(/adversary/);
});

test("hover, colours and the context pane tell secret from public", async ({ ide }) => {
  await ide.live("Proved secure");
  await ide.select("Some(asked)");
  await ide.press("ArrowRight", "ArrowLeft", "ArrowLeft");
  await ide.command("Show type and secrecy");
  await textOf(ide.page.locator(".monaco-hover")).toMatch(/Name\(question\)/);
  await textOf(ide.page.locator(".monaco-hover")).toMatch(/Data<adv>/);
  await ide.press("Escape");

  const context = await ide.tab("Context");
  await textOf(context.getByRole("heading")).toMatch(/k_up.*corrupt/);
  await textOf(context).toMatch(/asked : .*Name\(question\)/);
  await textOf(context).toMatch(/packet : .*\s+public/);
  await textOf(context).toMatch(/sec\(k_up\)\s+fact/);

  const colour = (element) => element.evaluate((found) => getComputedStyle(found).color);
  for (const [word, secrecy] of [
    ["k_down", "secret"],
    ["packet", "public"],
  ]) {
    const legend = await colour(ide.page.locator(`footer .${secrecy}`));
    await expect.poll(() => colour(ide.editor.getByText(word, { exact: true }).last())).toBe(legend);
  }
});

test("definition, references, rename and the outline work across files", async ({ ide }) => {
  await ide.setText(MAIN);
  await ide.drop({ "keys.owl": KEYS });
  await ide.page.getByRole("tab", { name: "keys.owl", selected: true }).waitFor();
  await ide.live("Proved secure");
  await ide.button(/^lock/, await ide.tab("Outline")).click();
  await ide.cursorAt(3);

  await ide.tab("main.owl");
  await ide.select("token");
  await ide.press("ArrowLeft", "F12");
  await ide.page.getByRole("tab", { name: "keys.owl", selected: true }).waitFor();
  await ide.cursorAt(2);

  await ide.press("Shift+F12");
  await textOf(ide.editor.locator(".peekview-title")).toContain("(3)");
  await ide.press("Escape", "F2");
  await ide.page.getByLabel(/^Rename input/).fill("badge");
  await ide.press("Enter");
  await textOf(ide.editor).toContain("Name(badge)");
  await ide.tab("main.owl");
  expect(await ide.text()).toBe(MAIN.replace("token", "badge"));
});

test("completion and signatures", async ({ ide }) => {
  await ide.live("Proved secure");
  // No bracket is typed: whether Monaco closes one depends on timing.
  await ide.replace("aenc(get(k_up), get(question))", "aenc(get(k_u) get(question))");
  await ide.select("aenc(get(k_u)");
  await ide.press("ArrowRight");
  await ide.page.keyboard.type(",");
  await textOf(ide.page.locator(".parameter-hints-widget")).toContain("aenc(");
  await ide.press("ArrowLeft", "ArrowLeft", "Control+Space");
  await textOf(ide.page.locator(".suggest-widget .focused")).toContain("k_up");
  await ide.press("Tab");
  expect(await ide.text()).toBe(CHANNEL);
});

test("completion offers keywords, primitives and fields", async ({ ide }) => {
  await ide.setText("locality a\nstruct pair { first : Data<adv> }\ndef f(p : pair) @ a : Unit =\n");
  await ide.live("Not proved");
  for (const [typed, offered] of [
    ["outp", "output"],
    [" dh_com", "dh_combine"],
    [" firs", "first"],
  ]) {
    await ide.page.keyboard.type(typed);
    await ide.press("Control+Space");
    await textOf(ide.page.locator(".suggest-widget .focused")).toContain(offered);
    await ide.press("Escape", ...Array(typed.trim().length).fill("Backspace"));
    if (offered === "output") await ide.paste("output");
  }
});

test("quick fixes add a missing branch and correct a misspelling", async ({ ide }) => {
  await ide.setText(CHANNEL.replace("            | None => None()\n", ""));
  await ide.button(/^Add/, ide.problems).click();
  await textOf(ide.editor).toContain("| None =>");

  await ide.setText(CHANNEL.replace("adec(get(k_up)", "adec(get(k_upp)"));
  await textOf(ide.problems).toContain("k_upp");
  await ide.press("F8", "Escape", "Control+.");
  await ide.page.locator(".action-widget").getByText(/k_up/).waitFor();
  await ide.press("Enter");
  await ide.live("Proved secure");
  expect(await ide.text()).not.toContain("k_upp");
});

test("formatting keeps comments", async ({ ide }) => {
  await ide.setText("locality    alice // ours\n");
  await ide.live("nothing to prove");
  await ide.command("Format the file");
  await textOf(ide.editor).toContain("locality alice // ours");
});
