// The IDE's speed figures, in Chromium against a real server. Prints: name, value, target, met or short.
import { launchBrowser } from "../tests/support/browsers.js";
import { MAX_SCRIPT_BYTES, scriptBeforeFirstPaint, whenShown } from "../tests/support/firstPaint.js";
import { newIde, openIde, talkative } from "../tests/support/ide.js";
import { Server } from "../tests/support/server.js";

const MODERN = ["hpke", "noise-nk", "wireguard", "x3dh"];
const ACCEPTED = /Proved/;
const LOG_LINES = 10_000;

const median = (values) => values.toSorted((left, right) => left - right)[values.length >> 1];

function report(name, value, target, unit = "ms") {
  const verdict = value < target ? "met" : "short";
  console.log([`ide: ${name}`, `${Math.round(value)} ${unit}`, `under ${target} ${unit}`, verdict].join("\t"));
}

const timeTo = (selector) => async (ide) => {
  await ide.page.addInitScript(whenShown, selector);
  await ide.open();
  return ide.page.evaluate(() => window.shown);
};

/** The line on which the signature of the last def that matches `name` ends. */
function headOfDef(source, name) {
  const start = [...source.matchAll(new RegExp(`^def ${name}`, "gm"))].at(-1).index;
  return source.slice(0, start + source.slice(start).search(/ =$/m)).split("\n").length;
}

/** Opens an example, and puts a false assertion, a new one each time, at the head of a def. */
async function markerDelays(ide, { title, files }, { file, def, edits }) {
  await ide.openExample(title);
  await ide.tab(file);
  await ide.press("Alt+0", "Control+g");
  await ide.page.keyboard.insertText(String(headOfDef(files[file], def)));
  await ide.press("Enter", "End", "End");
  const delays = [];
  for (let edit = 1; edit <= edits; edit += 1) {
    await ide.live(ACCEPTED);
    await ide.markers.first().waitFor({ state: "hidden" });
    await ide.page.evaluate(whenShown, ".squiggly-error");
    await ide.paste(` assert 0x00 == 0x0${edit};`);
    await ide.problems
      .getByText(/assert/)
      .first()
      .waitFor();
    delays.push(
      await ide.page.evaluate(
        async () => (await window.shown) - performance.getEntriesByName("owlery:sent")[0].startTime,
      ),
    );
    await ide.press("Control+z");
  }
  console.error(`${title}: ${delays.map(Math.round).join(" ")} ms`);
  return delays;
}

async function classics(ide) {
  const delays = [];
  for (const example of examples.filter(({ id, flawed }) => !flawed && !MODERN.includes(id))) {
    delays.push(...(await markerDelays(ide, example, { file: "main.owl", def: "", edits: 3 })));
  }
  return median(delays);
}

async function wireGuard(ide) {
  const example = examples.find(({ id }) => id === "wireguard");
  return median(await markerDelays(ide, example, { file: "responder.owl", def: "receive_request", edits: 5 }));
}

/** The longest gap between two frames while a run prints its log into the open pane. */
async function longestStall(ide) {
  await ide.setText(talkative(LOG_LINES));
  await ide.live("Proved secure");
  const log = await ide.tab("Log");
  await ide.page.evaluate(() => {
    window.stall = 0;
    const watch = (last) =>
      requestAnimationFrame((now) => {
        window.stall = Math.max(window.stall, now - last);
        watch(now);
      });
    watch(performance.now());
  });
  await ide.run();
  const stall = await ide.page.evaluate(() => window.stall);
  const lines = Math.max(...(await log.locator(".line-numbers").allInnerTexts()).map(Number));
  if (!(lines >= LOG_LINES)) throw new Error(`The log shows only ${lines} lines.`);
  return stall;
}

const server = await new Server().start();
const examples = await (await fetch(`${server.url}/api/v1/examples`)).json();
const browser = await launchBrowser();
async function inNewTab(measure) {
  const ide = await openIde(browser, server.url);
  return measure(ide).finally(() => ide.page.context().close());
}
async function inFirstLoads(measure) {
  const values = [];
  for (let load = 0; load < 5; load += 1) {
    const ide = await newIde(browser, server.url);
    values.push(await measure(ide).finally(() => ide.page.context().close()));
  }
  return median(values);
}
try {
  report("script before the first paint", await inFirstLoads(scriptBeforeFirstPaint), MAX_SCRIPT_BYTES, "bytes");
  report("first load to text that can be edited, median", await inFirstLoads(timeTo(".plain-editor:focus")), 1500);
  report(
    "first load to a usable editor, median",
    await inFirstLoads(timeTo(".monaco-editor.focused .view-line")),
    1500,
  );
  report("debounce to marker, classic examples, median", await inNewTab(classics), 30);
  report("debounce to marker, WireGuard transport def, median", await inNewTab(wireGuard), 2000);
  report("longest frame during 10,000 log lines", await inNewTab(longestStall), 200);
} finally {
  await browser.close();
  await server.remove();
}
