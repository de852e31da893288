import { afterAll, beforeAll, expect } from "vitest";
import { countOf, lineOf, test, textOf } from "../support/fixtures.js";
import { example } from "../support/ide.js";
import { anotherTab } from "../support/saving.js";
import { Server } from "../support/server.js";

const LEAK = `locality card
name pin<i> : nonce @ card
def present<i>() @ card : Unit = let read = get(pin<i>) in output read
goal pin_is_secret<i> : secret pin<i>
`;
const SILENT = LEAK.replace("output read", "output 0x00");
/** It sends a constant, under a type that says it may be secret. */
const NEEDS_HELP = SILENT.replace("output 0x00", "let zero : Data<[pin<i>]> = 0x00 in output zero");
const INDICES = Array.from({ length: 20 }, (_, index) => `i${index}`).join(", ");
const TOO_LARGE = NEEDS_HELP.replace("def", `corr<${INDICES}> [pin<i0>] ==> [pin<i0>]\ndef`);
/** Every session derives one key and counts from 0, which the checker reports as a hole. */
const REPEATS_A_NONCE = `locality hub
counter sent<s> @ hub
name root : kdf { ikm info. True -> strict st_aead Data<adv> aad a. True nonce sent } @ hub
def send<s>(text : Data<adv>) @ hub : Unit =
    let key = kdf<0;; enckey; 0>(get(root), 0x, 0x) in
    let sealed = st_aead_enc<sent<s>>(key, text, 0x) in
    output sealed
`;

const server = new Server();
beforeAll(() => server.start());
afterAll(() => server.remove());

const attackPane = (ide) => ide.page.getByRole("tabpanel", { name: "Attack" });
const stepsOf = (ide) => attackPane(ide).getByRole("list", { name: "Steps" }).getByRole("button");

test("Lowe's attack opens from the gallery, is stepped by keyboard, leads to its lines, and exports", async ({
  ide,
}) => {
  await ide.openExample("Needham-Schroeder, before Lowe's fix");
  await textOf(ide.verdict).toContain("Attack found");
  const pane = attackPane(ide);
  await textOf(pane.getByRole("list", { name: "Lanes" })).toMatch(/\nthe attacker\n/);
  const selected = pane.getByRole("region", { name: "Selected step" });
  const known = pane.getByRole("region", { name: "What the attacker knows" }).getByRole("listitem");
  const [count, atFirst] = [await stepsOf(ide).count(), await known.count()];

  await stepsOf(ide).first().focus();
  await ide.press("ArrowDown");
  await textOf(selected).toContain(`Step 2 of ${count}.`);
  await ide.press("End");
  await textOf(pane.locator("[aria-current=step]:focus")).toContain(`${count}. `);
  expect(await known.count()).toBeGreaterThan(atFirst);
  await ide.button("Previous step").click();
  await textOf(selected).toContain(`Step ${count - 1} of`);

  await stepsOf(ide).and(pane.locator("[aria-description$='to the attacker']")).first().click();
  await ide.editor.locator(".lit").first().waitFor();
  await ide.button(/^main\.owl:/, selected).click();
  await ide.cursorAt(lineOf(example("flawed/needham-schroeder"), "output first"));
  const { content } = await ide.download(ide.button("Export SVG"));
  expect(content.toString()).toMatch(/^<svg .*>the attacker<.*the message of step/s);
});

test("goals and the search follow the text, and a proved program is searched on request", async ({ ide }) => {
  await ide.setText(LEAK);
  const goals = ide.page.getByRole("region", { name: "The program's goals" });
  await textOf(goals).toMatch(/pin_is_secret<i>\s+broken/);
  await ide.verdict.getByRole("img", { name: "broken" }).waitFor();
  await ide.button("Show its attack").click();
  await textOf(attackPane(ide)).toContain("It breaks the goal at main.owl:4");

  await ide.setText(NEEDS_HELP);
  await textOf(ide.verdict).toContain("No attack within 2 sessions: the proof may need help.");
  await ide.setText(TOO_LARGE);
  await textOf(ide.verdict).toMatch(/The search for an attack is undecided: .* too many instances\./);
  await ide.setText("def broken(");
  await textOf(attackPane(ide)).toContain("does not parse");
  await textOf(ide.verdict).not.toMatch(/attack/i);

  await ide.setText(SILENT);
  await ide.verdict.getByRole("list", { name: "Goals" }).getByRole("img", { name: "proved", exact: true }).waitFor();
  await textOf(attackPane(ide)).toContain("Nothing was searched");
  await attackPane(ide).getByRole("combobox").selectOption("3");
  await ide.button("Search for an attack").click();
  await textOf(ide.verdict).toMatch(/^Proved secure[\s\S]*No attack within 3 sessions\./);
  await ide.button("pin_is_secret<i>", ide.verdict).click();
  await ide.cursorAt(4);
});

test("an attack outranks a proof that rests on a hole", async ({ ide }) => {
  await ide.setText(REPEATS_A_NONCE);
  await ide.button("Allow in Owl.toml").click();
  await ide.live("assuming");
  await ide.command("Search for an attack");
  await textOf(ide.verdict).toMatch(/^Not secure/);
});

test("a run keeps its attack: in another tab, after a restart, and beside its own text", async ({ visit }) => {
  const ide = await visit(server.url);
  const markup = "<img src=x onerror=alert(1)>";
  await ide.setText(LEAK.replace("output read", `output read ++ "${markup}"`));
  expect(await ide.run()).toMatch(/^Rejected[\s\S]*Attack found/);
  await ide.setText(SILENT);
  await ide.live("Proved secure");
  await textOf(ide.verdict).not.toContain("Attack found");
  await ide.saved();
  await server.stop();
  await server.start();

  const tab = await anotherTab(ide);
  await tab.button("Show it").click();
  await tab.button("Show the attack").click();
  await textOf(attackPane(tab)).toContain(markup);
  await countOf(tab.page.locator("img[src=x]")).toBe(0);
  await tab.button("Back to the editor").click();
  await textOf(attackPane(tab)).toContain("Nothing was searched");
});
