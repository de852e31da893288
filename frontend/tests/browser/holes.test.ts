import { expect } from "vitest";
import { countOf, test, textOf } from "../support/fixtures.js";
import { LEAK_UNDER_A_HOLE } from "../support/ide.js";

test("a hole is undecided in every view, and assumed in every view once it is allowed", async ({ ide }) => {
  await ide.setText(LEAK_UNDER_A_HOLE);
  await ide.live("Undecided: the proof has 1 hole");
  expect(await ide.run()).toMatch(/^Undecided: the proof has 1 hole[\s\S]*assume corr\(pin\)/);
  await textOf(ide.editor.locator(".def-caption")).toMatch(/^undecided/);
  await textOf(await ide.tab("Security")).toContain("every hole is closed or allowed");
  await textOf(await ide.tab("Crate")).toContain("did not pass");

  await ide.button("Allow in Owl.toml", ide.verdict).click();
  await ide.live("Proved, assuming 1 hole");
  await textOf(ide.editor.locator(".def-caption")).toMatch(/^proved, assuming a hole/);
  expect(await ide.run()).toMatch(/^Proved and verified, assuming 1 hole\s+Download crate/);
  await countOf(ide.page.getByRole("list", { name: "Stages" }).getByRole("img", { name: "assuming" })).toBe(1);
  await textOf(await ide.tab("Security")).toMatch(/only if the allowed holes are true[\s\S]*secret, if the holes hold/);
  await textOf(await ide.tab("Crate")).toContain("only if the allowed holes in its proof are true");
  await textOf((await ide.tab("History")).locator(".outcome")).toMatch(/^proved, assuming holes\nundecided$/i);

  // An edit to the def renames its holes, so the allowed one is open again too.
  await ide.replace("output get(pin)", "assume corr(pin); output get(pin)");
  await ide.live("Undecided: the proof has 2 holes");
});

test("a project with no def is not proved", async ({ ide }) => {
  await ide.setText("locality alice\n");
  await ide.live("nothing to prove");
  expect(await ide.run()).toMatch(/^Undecided: nothing to prove/);
  await countOf(ide.button("Allow in Owl.toml")).toBe(0);
  await textOf(await ide.tab("Security")).toContain("Nothing is proved yet");
});

test("a hole does not finish a step of the tutorial", async ({ ide }) => {
  await ide.button("Tutorial").click();
  await ide.button("Show me").waitFor();
  await ide.setText(LEAK_UNDER_A_HOLE);
  const tutorial = ide.page.getByRole("region", { name: "Tutorial" });
  await textOf(tutorial).toContain("only because of a hole");
  await ide.button("Allow in Owl.toml").click();
  await ide.live("Proved, assuming 1 hole");
  await textOf(tutorial).toContain("only because of a hole");
  await countOf(ide.button("Next step")).toBe(0);
});

test("a protocol that deadlocks is rejected, with its line and its diagram", async ({ ide }) => {
  const party = (name) => `def ${name}_main() @ ${name} : Unit = input m in output m\n`;
  await ide.setText(`locality ann\nlocality ben\n${party("ann")}${party("ben")}`);
  expect(await ide.run()).toMatch(/^Rejected\s+The protocol does not work: .*ann waits for ever/);
  await textOf(ide.problems).toContain("main.owl:3");
  await textOf(await ide.tab("Diagram")).toContain("did not complete");
  await textOf(await ide.tab("Crate")).toContain("It has no attestation");
});
