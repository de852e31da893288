import { expect } from "vitest";
import { STEPS, solved } from "../../src/tutorial/steps";
import { countOf, test, textOf } from "../support/fixtures.js";
import { example } from "../support/ide.js";

test("the gallery is searchable, and opens an example", async ({ ide }) => {
  await ide.button("Examples").click();
  await ide
    .button(/^Signed Diffie-Hellman/)
    .first()
    .waitFor();
  await ide.page.keyboard.type("passcode receipt");
  await countOf(ide.dialog.getByRole("listitem")).toBe(1);
  await ide.button(/^Hashed receipt/).click();
  await ide.live("Not proved");
  expect(await ide.text()).toBe(example("flawed/hashed-receipt"));
});

test("each tutorial step starts rejected and ends proved, and the last yields a crate", async ({ ide }) => {
  const tutorial = ide.page.getByRole("region", { name: "Tutorial" });
  await ide.button("Tutorial").click();
  await tutorial.waitFor();
  await ide.setText("locality alice\nname token : nonce @ alice\n");
  await textOf(tutorial).toContain("no def left to prove");
  await ide.setText(solved(STEPS[0]).replace("output message", "output 0x00"));
  await textOf(tutorial).toContain("token is never sent to bob");
  await ide.setText(solved(STEPS[0]).replaceAll("token", "ticket").replaceAll("get(", "get( "));
  await textOf(tutorial).toContain("Well done");
  await ide.button("Start over").click();
  for (const step of STEPS) {
    await tutorial.getByRole("heading", { name: step.title }).waitFor();
    if (step.statement) {
      await textOf(tutorial).toContain("no goal says yet");
      await ide.button("Show me").click();
      await ide.button("Show the attack").click();
      await textOf(ide.page.getByRole("tabpanel", { name: "Attack" })).toContain("made by the attacker");
    }
    await ide.live("Not proved");
    await countOf(ide.problems.locator("> li")).toBe(1);
    await ide.button("Show me").click();
    await ide.button(/Next step|Build the crate/).click();
  }
  expect(await ide.ended()).toContain("Download crate");
});

test("the form writes Owl.toml, and the run obeys it", async ({ ide }) => {
  await ide.button("Suite").click();
  await ide.dialog.getByRole("radio", { name: /^Fast/ }).check();
  await textOf(ide.dialog.locator("pre")).toContain('provider = "fast"');
  await ide.dialog.getByRole("radio", { name: /^libcrux/ }).check();
  await ide.dialog.getByRole("radio", { name: /^WireGuard/ }).check();
  await ide.dialog.getByLabel("Crate name").fill("my-channel");
  await ide.press("Escape");
  await ide.tab("Owl.toml");
  expect(await ide.text()).toBe('entry = "main.owl"\nprovider = "libcrux"\nsuite = "wireguard"\nname = "my-channel"\n');
  await ide.run();
  await textOf(await ide.tab("Benchmarks")).toContain("wireguard suite, libcrux provider");
  await textOf(await ide.tab("Crate")).toContain("cargo add --path vendor/my-channel");
});
