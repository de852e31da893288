import { expect } from "vitest";
import { lineOf, test, textOf } from "../support/fixtures.js";
import { example, talkative } from "../support/ide.js";

const CHANNEL = example("encrypted-channel");

/** The text of the lines that are lit in an editor. */
const litText = (pane) =>
  expect.poll(() =>
    pane.evaluate((element) => {
      const tops = [...element.querySelectorAll(".lit")].map((lit) => lit.parentElement.style.top);
      const lines = [...element.querySelectorAll(".view-line")].filter((line) => tops.includes(line.style.top));
      return lines.map((line) => line.textContent.replaceAll("\u00a0", " ")).join("\n");
    }),
  );

test("pointing at a line lights its counterparts", async ({ ide }) => {
  await ide.run();
  await ide.tab("Code");
  const specification = ide.page.getByRole("region", { name: "Specification" });
  const rust = ide.page.getByRole("region", { name: "Rust" });
  await rust.locator(".lit").first().waitFor();
  await ide.select("output record(0x01, sealed) to endpoint(server)");
  await ide.press("Home");
  await litText(specification).toContain("send(");
  await litText(rust).toContain("io.send(");
  await rust
    .locator(".view-line", { hasText: "io.receive(" })
    .first()
    .hover({ position: { x: 60, y: 8 } });
  await litText(ide.editor).toContain("input packet");
  await litText(specification).toContain("receive(");
});

test("the diagram shows the real messages, leads to their source, and exports", async ({ ide }) => {
  await ide.run();
  const diagram = await ide.tab("Diagram");
  await ide.button(/^2\. record/).click();
  const message = diagram.getByRole("region", { name: "Selected message" });
  await textOf(message).toContain("Message 2: server to client");
  await textOf(message).toMatch(/version\s+1 B\s+01\s+body\s+\d+ B\s+[0-9a-f ]{40,}/);
  await message.getByRole("button").first().click();
  await ide.cursorAt(lineOf(CHANNEL, "to endpoint(client)"));
  const { name, content } = await ide.download(ide.button("Export SVG"));
  expect(name).toBe("honest-run.svg");
  expect(content.toString()).toMatch(/^<svg [^>]*xmlns=.*2\. record\(version, body\)/s);
});

test("ticking a key as stolen shows what falls, and assumptions stand beside the verdict", async ({ ide }) => {
  await ide.setText(example("signed-diffie-hellman"));
  expect(await ide.run()).toContain("Proved secure and verified");
  await ide.button("corr [bob_id] ==> [letter]", ide.verdict).click();
  await ide.cursorAt(lineOf(example("signed-diffie-hellman"), "corr [bob_id] ==> [letter]"));
  const letter = ide.page.getByRole("row").filter({ has: ide.page.getByRole("checkbox", { name: "letter" }) });
  await ide.page.getByRole("checkbox", { name: "alice_id" }).check();
  await textOf(letter).toMatch(/secret$/);
  await ide.page.getByRole("checkbox", { name: "bob_id" }).check();
  await textOf(letter).toMatch(/falls with bob_id$/);
});

test("the crate's files, its lines for Cargo and CI, and the log", async ({ ide }) => {
  await ide.run();
  const crate = await ide.tab("Crate");
  await textOf(crate).toMatch(/cargo add --path vendor\/encrypted-channel-protocol/);
  await textOf(crate).toContain(`--server ${ide.url}`);
  await textOf(crate.getByRole("row", { name: /^aenc/ })).toMatch(/\tverified$/);
  await textOf(crate.getByRole("row", { name: /^pkenc/ })).toMatch(/\tnot verified$/);
  await ide.button("Cargo.toml", crate).click();
  await textOf(crate.locator(".view-lines")).toContain("[package]");
  await textOf((await ide.tab("Log")).locator(".view-lines")).toMatch(/build +│ /);
});

test("before a run, and after a rejected one, each pane says what it lacks", async ({ ide }) => {
  const panes = ["Diagram", "Code", "Benchmarks", "Crate"];
  for (const pane of panes) await textOf(await ide.tab(pane)).toContain("Nothing has run yet");
  await textOf(await ide.tab("History")).toContain("No runs yet");
  await ide.setText(example("flawed/hashed-receipt"));
  await ide.run();
  for (const pane of panes) await textOf(await ide.tab(pane)).toContain("did not pass");
  await textOf(await ide.tab("Security")).toContain("Nothing is proved yet");
});

test("a log of 10,000 lines arrives whole, and only the lines in view are drawn", async ({ ide }) => {
  await ide.setText(talkative(10_000));
  const log = await ide.tab("Log");
  await ide.run();
  await textOf(log).toMatch(/bench +│ succeeded/);
  expect(await log.locator(".view-line").count()).toBeLessThan(100);
  await log.locator(".view-lines").click();
  await ide.press("Control+a", "Control+c");
  const copied = await ide.page.evaluate(() => navigator.clipboard.readText());
  expect(new Set(copied.match(/line \d+\.\d+/g)).size).toBe(10_000);
});

test("a new project becomes a crate, and a def that takes a payload is charted by its size", async ({ ide }) => {
  await ide.command("New project");
  await ide.button("Projects: Untitled protocol").waitFor();
  await ide.setText("locality a\nlocality b\ndef post(m : Data<adv>) @ a : Unit = output m to endpoint(b)\n");
  expect(await ide.run()).toContain("Download crate");
  const chart = (await ide.tab("Benchmarks")).getByRole("figure", { name: "Throughput by payload size, a: post" });
  await textOf(chart).toMatch(/\d B\s[\s\S]+MB\/s[\s\S]+\d KiB\s[\s\S]+MB\/s/);
});
