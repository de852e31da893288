import { parseTarGzip } from "nanotar";
import { expect } from "vitest";
import { countOf, lineOf, test, textOf } from "../support/fixtures.js";
import { ENDLESS, example } from "../support/ide.js";

const CHANNEL = example("encrypted-channel");
const SEND = "output record(0x01, sealed) to endpoint(server)";
const LEAK = "output get(question) to endpoint(server)";

const stageStatuses = (ide) =>
  ide.page
    .getByRole("list", { name: "Stages" })
    .getByRole("img")
    .evaluateAll((icons) => icons.map((icon) => icon.ariaLabel));

test("break the example, see the marker, mend it, run, and download the crate", async ({ ide }) => {
  expect(await ide.text()).toBe(CHANNEL);
  await ide.replace(SEND, LEAK);
  await ide.markers.first().waitFor();
  await textOf(ide.problems).toContain(`main.owl:${lineOf(CHANNEL, SEND)}`);
  expect(await ide.run()).toContain("Rejected");
  expect(await stageStatuses(ide)).toEqual(["rejected", "skipped", "skipped", "skipped", "skipped"]);
  await countOf(ide.page.getByRole("link", { name: "Download crate" })).toBe(0);

  await ide.replace(LEAK, SEND);
  await countOf(ide.markers).toBe(0);
  await textOf(ide.verdict).toMatch(/^Proved secure\n[\s\S]*Stale\s+The last run was of older text: rejected/);
  expect(await ide.run()).toMatch(/Proved secure and verified[\s\S]*built-in validator/);
  expect(await stageStatuses(ide)).toEqual(Array(5).fill("succeeded"));

  const crate = await ide.download(ide.page.getByRole("link", { name: "Download crate" }));
  const paths = (await parseTarGzip(crate.content)).map(({ name }) => name.replace(/^[^/]+\//, ""));
  expect(paths).toEqual(expect.arrayContaining(["Cargo.toml", "src/spec.rs", "src/code.rs"]));
});

test("a run shows its progress and log live, is picked up again after a reload, and can be cancelled", async ({
  ide,
}) => {
  await ide.setText(ENDLESS);
  await ide.button("Run").click();
  const stages = ide.page.getByRole("list", { name: "Stages" });
  await textOf(stages).toContain("1 of 2 defs");
  await ide.page.reload();
  await textOf(stages).toContain("1 of 2 defs");
  expect(await stageStatuses(ide)).toEqual(["running", "pending", "pending", "pending", "pending"]);
  await textOf(await ide.tab("Log")).toContain("quick proved");
  await ide.button("Cancel").click();
  expect(await ide.ended()).toContain("Cancelled");
});

test("the benchmarks stand beside the previous run's, and the history keeps each run's text", async ({ ide }) => {
  await ide.run();
  await ide.setText(`${CHANNEL}// reloaded\n`);
  await ide.button("Run").click();
  await ide.verdict.getByText("Stale").waitFor({ state: "hidden" });
  await ide.page.reload();
  expect(await ide.ended()).toContain("Proved secure and verified");

  const benchmarks = await ide.tab("Benchmarks");
  await textOf(benchmarks).toMatch(/Previous run[\s\S]*client: ask[\s\S]*\d [nµm]s\s+was [\d.]+ [nµm]s/);

  const runs = (await ide.tab("History")).getByRole("listitem");
  await countOf(runs).toBe(2);
  await ide.button(/succeeded/, runs.last()).click();
  await textOf(ide.verdict).toContain("Stale");
  await ide.button("Open its text", runs.last()).click();
  await ide.button(/Projects: Encrypted channel, as of/).waitFor();
  expect(await ide.text()).toBe(CHANNEL);
});
