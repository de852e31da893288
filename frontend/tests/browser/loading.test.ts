import { cpSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, inject, onTestFinished } from "vitest";
import { MAX_SCRIPT_BYTES, scriptBeforeFirstPaint } from "../support/firstPaint.js";
import { countOf, test, textOf } from "../support/fixtures.js";
import { example } from "../support/ide.js";
import { CHECKOUT, Server } from "../support/server.js";

const CHANNEL = example("encrypted-channel");
const MONACO = /\/assets\/engine-/;
const GUIDE_AND_WORKER = /\/assets\/(readers|editor\.worker|editorWebWorkerMain)-/;

const blankTab = (visit) => visit(inject("url"), { blank: true });
const plainEditor = (ide) => ide.editor.getByRole("textbox", { name: "Owl source, as plain text" });

test("at most 1 MB of script comes before the first paint", async ({ visit }) => {
  const bytes = await scriptBeforeFirstPaint(await blankTab(visit));
  expect(bytes).toBeGreaterThan(0);
  expect(bytes).toBeLessThanOrEqual(MAX_SCRIPT_BYTES);
});

test("the page works before Monaco arrives, which takes over the text, the selection and the errors", async ({
  visit,
}) => {
  const ide = await blankTab(visit);
  let release = () => {};
  const released = new Promise((resolve) => {
    release = resolve;
  });
  await ide.page.route(MONACO, (route) => released.then(() => route.continue()));
  await ide.page.goto(ide.url, { waitUntil: "commit" });
  expect(await plainEditor(ide).inputValue()).toBe(CHANNEL);
  await ide.live("Proved secure");
  await ide.page.keyboard.type("// early\nstray word\n");
  await ide.live("Not proved");
  await ide.press("ArrowLeft", ...Array(4).fill("Shift+ArrowLeft"), "Control+k");
  await ide.dialog.waitFor();

  release();
  await ide.markers.first().waitFor();
  await ide.press("Escape");
  await ide.editor.locator(".monaco-editor.focused").waitFor();
  await ide.paste("text");
  expect(await ide.text()).toBe(`// early\nstray text\n${CHANNEL}`);
});

test("no key is lost while Monaco takes over", async ({ visit }) => {
  const ide = await blankTab(visit);
  await ide.page.goto(ide.url, { waitUntil: "commit" });
  await ide.editor.locator(":focus").waitFor();
  let typed = "";
  for (let keysAfter = 0; keysAfter < 5; keysAfter += await ide.editor.locator(".view-lines").count()) {
    const key = String(typed.length % 10);
    await ide.press(key);
    typed += key;
  }
  expect(await ide.text()).toBe(typed + CHANNEL);
});

test("without Monaco the IDE edits and runs, and a retry brings Monaco into the same page", async ({ visit }) => {
  const ide = await blankTab(visit);
  await ide.page.route(MONACO, (route) => route.abort());
  await ide.page.goto(ide.url);
  await textOf(ide.editor.getByRole("alert")).toContain("The full editor could not be downloaded");
  await plainEditor(ide).fill("locality a\ndef broken(");
  expect(await ide.run()).toContain("Rejected");
  await ide.button(/main.owl:2/, ide.problems).click();
  await ide.cursorAt(2);
  const log = await ide.tab("Log");
  await textOf(log).toContain("could not be downloaded");

  await ide.page.unroute(MONACO);
  await ide.button("Try again", log).click();
  await textOf(log.locator(".view-lines")).toContain("check");
  await countOf(ide.editor.getByRole("alert")).toBe(0);
  expect(await ide.text()).toBe("locality a\ndef broken(");
});

test("a part that fails to download says so in its own place, and the rest goes on", async ({ visit }) => {
  const ide = await blankTab(visit);
  await ide.page.route(GUIDE_AND_WORKER, (route) => route.abort());
  await ide.open();
  await ide.button("Guide").click();
  await textOf(ide.dialog).toContain("could not be downloaded");
  await ide.press("Escape");
  await ide.setText("locality    alice\n");
  await ide.live("nothing to prove");
  await ide.command("Format the file");
  await textOf(ide.editor).toContain("locality alice");
  await textOf(ide.page.getByRole("region", { name: "Notices" })).toBe("");
  // Monaco logs the loss of its worker by throwing, and then does that work in the page.
  ide.faults.length = 0;

  await ide.button("Guide").click();
  await textOf(ide.dialog).toContain("could not be downloaded");
  await ide.page.unroute(GUIDE_AND_WORKER);
  await ide.button("Try again", ide.dialog).click();
  await ide.dialog.locator(".prose p").first().waitFor();
});

/** Gives every script another name, as a new build does. */
function upgrade(folder) {
  const renamed = (text) => text.replaceAll(/(-[\w-]{8})\.js\b/g, "$1-next.js");
  const scripts = readdirSync(join(folder, "assets")).filter((name) => name.endsWith(".js"));
  for (const file of ["index.html", ...scripts.map((name) => join("assets", name))]) {
    writeFileSync(join(folder, file), renamed(readFileSync(join(folder, file), "utf8")));
    renameSync(join(folder, file), join(folder, renamed(file)));
  }
}

test("after an upgrade a retry loads the new IDE, with the text; while the server is away it stays", async ({
  visit,
}) => {
  const folder = mkdtempSync(join(tmpdir(), "owlery-dist-"));
  cpSync(join(CHECKOUT, "frontend/dist"), folder, { recursive: true });
  const server = await new Server().start({ OWLERY_FRONTEND_DIR: folder });
  onTestFinished(() => server.remove().then(() => rmSync(folder, { recursive: true })));
  const ide = await visit(server.url);
  await server.stop();
  await ide.setText("// kept");
  await ide.button("Guide").click();
  const probed = ide.page.waitForEvent("requestfailed", (request) => request.url() === `${server.url}/`);
  await ide.button("Try again", ide.dialog).click();
  await probed;
  await textOf(ide.dialog).toContain("could not be downloaded");

  upgrade(folder);
  await server.start({ OWLERY_FRONTEND_DIR: folder });
  await ide.button("Try again", ide.dialog).click();
  await ide.dialog.waitFor({ state: "hidden" });
  await textOf(ide.editor.locator(".view-lines")).toBe("// kept");
  await ide.button("Guide").click();
  await ide.dialog.locator(".prose p").first().waitFor();
});

test("a pane or a dialog that throws says so in its own place, and can be tried again", async ({ ide }) => {
  const lists = /\/api\/v1\/(examples|jobs\?.*)$/;
  await ide.run();
  await ide.page.route(lists, (route) =>
    route.fulfill({ json: route.request().url().endsWith("examples") ? [null] : { items: [null] } }),
  );
  const history = await ide.tab("History");
  await textOf(history).toContain("Could not show this");
  await ide.button("Examples").click();
  await textOf(ide.dialog).toContain("Could not show this");

  await ide.page.unroute(lists);
  await ide.button("Try again", ide.dialog).click();
  await textOf(ide.dialog).toContain("Signed Diffie-Hellman");
  await ide.press("Escape");
  await ide.button("Try again", history).click();
  await countOf(history.getByRole("listitem")).toBe(1);
});

test("a page whose own script fails to arrive says what to do", async ({ visit }) => {
  const ide = await blankTab(visit);
  await ide.page.route(/\.js$/, (route) => route.abort());
  await ide.page.goto(ide.url);
  await ide.page.getByText("reload the page").waitFor();
});
