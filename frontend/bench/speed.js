// The IDE's speed figures, in Chromium against a real server. Prints: name, value, target, met or short.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ide, launchChromium, openIde, talkative } from "../tests/support/ide.js";
import { CHECKOUT, Server } from "../tests/support/server.js";

const PROGRAMS = join(CHECKOUT, "../shared/conformance/programs");
const EDITS = 5;
const LOG_LINES = 10_000;

const median = (values) => values.toSorted((left, right) => left - right)[values.length >> 1];

function report(name, ms, target) {
  console.log([`ide: ${name}`, `${Math.round(ms)} ms`, `under ${target} ms`, ms < target ? "met" : "short"].join("\t"));
}

/** Runs in the page: the time, since navigation began, of the first frame that shows `selector`. */
function whenShown(selector) {
  window.shown = new Promise((resolve) => {
    const poll = () => (document.querySelector(selector) ? resolve(performance.now()) : requestAnimationFrame(poll));
    poll();
  });
}

async function firstLoad(browser, url) {
  const context = await browser.newContext();
  const ide = new Ide(await context.newPage(), url);
  await ide.page.addInitScript(whenShown, ".monaco-editor.focused .view-line");
  await ide.open();
  const ms = await ide.page.evaluate(() => window.shown);
  await context.close();
  return ms;
}

/** Puts a false assertion, a new one each time, at the head of the last def whose signature ends a line. */
async function markerDelays(ide, source) {
  const line =
    source.split("\n").findLastIndex((text) => /(^|[^=])=\s*$/.test(text) && !/\b(let|func|type)\b/.test(text)) + 1;
  const delays = [];
  await ide.press("Alt+0", "Control+g");
  await ide.page.keyboard.insertText(String(line));
  await ide.press("Enter", "End");
  for (let edit = 1; edit <= EDITS; edit += 1) {
    await ide.live("Proved secure");
    await ide.markers.waitFor({ state: "hidden" });
    await ide.page.evaluate(whenShown, ".squiggly-error");
    await ide.paste(` assert 0x00 == 0x0${edit};`);
    await ide.markers.first().waitFor();
    delays.push(
      await ide.page.evaluate(
        async () => (await window.shown) - performance.getEntriesByName("owlery:debounced").at(-1).startTime,
      ),
    );
    await ide.press("Control+z");
  }
  return delays;
}

async function classics(ide) {
  const folder = join(PROGRAMS, "success/toy_examples");
  const delays = [];
  for (const name of readdirSync(folder)) {
    const source = readFileSync(join(folder, name), "utf8");
    await ide.setText(source);
    const own = await markerDelays(ide, source);
    console.error(`${name}: ${own.map(Math.round).join(" ")} ms`);
    delays.push(...own);
  }
  return median(delays);
}

async function wireGuard(ide) {
  const [definitions, transport] = ["defs.owl", "transp.owl"].map((name) =>
    readFileSync(join(PROGRAMS, "wip/wg", name), "utf8"),
  );
  await ide.setText(transport);
  await ide.drop({ "defs.owl": definitions });
  await ide.page.getByRole("tab", { name: "defs.owl", selected: true }).waitFor();
  await ide.tab("main.owl");
  return median(await markerDelays(ide, transport));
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
const browser = await launchChromium();
async function inNewTab(measure) {
  const ide = await openIde(browser, server.url);
  ide.page.setDefaultTimeout(300_000);
  return measure(ide).finally(() => ide.page.context().close());
}
try {
  const loads = [];
  for (let load = 0; load < 5; load += 1) loads.push(await firstLoad(browser, server.url));
  report("first load to a usable editor, median", median(loads), 1500);
  if (existsSync(PROGRAMS)) {
    report("debounce to marker, classic examples, median", await inNewTab(classics), 100);
    report("debounce to marker, WireGuard transport def, median", await inNewTab(wireGuard), 2000);
  } else {
    console.error("Skipped the times to the marker: they use the programs in ../shared.");
  }
  report("longest frame during 10,000 log lines", await inNewTab(longestStall), 200);
} finally {
  await browser.close();
  await server.remove();
}
