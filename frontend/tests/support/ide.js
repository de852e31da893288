import { readFileSync } from "node:fs";
import { join } from "node:path";
import { BROWSER, download, newContext } from "./browsers.js";
import { CHECKOUT } from "./server.js";

const STEP_TIMEOUT_MS = 60_000;
const RUN_TIMEOUT_MS = 150_000;

/** Monaco cancels as a matter of course, and Firefox reports a failed request as if the page had thrown. */
const NO_FAULT =
  /^Canceled$|^Firefox can’t establish a connection|was interrupted while the page was loading|disallowed MIME type/;

export const example = (name) => readFileSync(join(CHECKOUT, "examples", name, "main.owl"), "utf8");

const KEYS = Array.from({ length: 40 }, (_, key) => `k${key}`);

/** `quick` is proved at once. Each split in `slow` is needed and doubles the work, so its check goes on until it is stopped. */
export const ENDLESS = `locality here
${KEYS.map((key) => `name ${key} : mackey Data<adv> @ here`).join(" ")}
def quick() @ here : Unit = output 0x00
def slow() @ here : Unit = ${KEYS.map((key) => `corr_case ${key} in let _ = mac_vrfy(get(${key}), 0x, 0x) in`).join(" ")} output 0x00
`;

export const LEAK_UNDER_A_HOLE = `locality card
name pin : nonce @ card

def present() @ card : Unit =
    assume corr(pin);
    output get(pin)
`;

/** A program of ten defs whose check prints this many lines. */
export function talkative(lines) {
  const body = (def) => Array.from({ length: lines / 10 }, (_, line) => `debug "line ${def}.${line}"`).join(";\n");
  return `locality a\n${Array.from({ length: 10 }, (_, def) => `def f${def}() @ a : Unit =\n${body(def)}\n`).join("")}`;
}

/** The IDE in one tab, driven as a user would drive it. */
export class Ide {
  /** Uncaught errors, breaches of the content security policy, and requests to other hosts. */
  faults = [];

  constructor(page, url) {
    this.page = page;
    this.url = url;
    this.editor = page.getByRole("region", { name: "Editor" });
    this.verdict = page.getByRole("region", { name: "Verdict" });
    this.problems = page.getByRole("list", { name: "Problems" });
    this.dialog = page.locator("dialog");
    this.markers = this.editor.locator(".squiggly-error");
    page.on("pageerror", (error) => !NO_FAULT.test(error.message) && this.faults.push(error.stack));
    page.on(
      "console",
      (message) => /Content.Security.Policy/i.test(message.text()) && this.faults.push(message.text()),
    );
    page.on("request", (request) => new URL(request.url()).origin !== url && this.faults.push(request.url()));
  }

  async open(address = this.url) {
    await this.page.goto(address);
    await this.editor.locator(".view-line").first().waitFor();
    return this;
  }

  button(name, within = this.page) {
    return within.getByRole("button", { name, exact: typeof name === "string" });
  }

  async tab(name) {
    await this.page.getByRole("tab", { name }).click();
    return this.page.getByRole("tabpanel", { name });
  }

  async command(title) {
    await this.page.keyboard.press("Control+k");
    await this.dialog.getByRole("combobox").fill(title);
    await this.dialog.getByRole("option", { name: title, selected: true }).waitFor();
    await this.page.keyboard.press("Enter");
  }

  async openExample(title) {
    await this.button("Examples").click();
    await this.dialog.getByText(title, { exact: true }).click();
    await this.button(`Projects: ${title}`).waitFor();
  }

  async answer(text) {
    await this.dialog.getByRole("textbox").fill(text);
    await this.page.keyboard.press("Enter");
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  async paste(text) {
    await this.page.evaluate((pasted) => navigator.clipboard.writeText(pasted), text);
    await this.press("Control+v");
  }

  async setText(text) {
    await this.press("Alt+0", "Control+a");
    await this.paste(text);
  }

  /** The open file's text, by way of the clipboard. */
  async text() {
    await this.press("Alt+0", "Control+a", "Control+c", "Control+Home");
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** Selects the first occurrence of some text. */
  async select(text) {
    await this.press("Alt+0", "Control+Home", "Control+f");
    await this.editor.getByRole("textbox", { name: "Find" }).fill("");
    await this.page.keyboard.insertText(text);
    await this.editor.getByText(/^1 of \d+$/).waitFor();
    await this.press("Escape");
  }

  async replace(old, text) {
    await this.select(old);
    await this.paste(text);
  }

  async drop(files) {
    const listed = Object.entries(files).map(([name, content]) => [name, [...Buffer.from(content)]]);
    const dataTransfer = await this.page.evaluateHandle((entries) => {
      const transfer = new DataTransfer();
      for (const [name, content] of entries) transfer.items.add(new File([new Uint8Array(content)], name));
      return transfer;
    }, listed);
    await this.editor.dispatchEvent("drop", { dataTransfer });
  }

  download(control) {
    return download(control);
  }

  live(pattern) {
    return this.page.getByLabel("Live check").getByText(pattern).waitFor();
  }

  saved(pattern = /^\s*Saved$/) {
    return this.page.getByLabel("Saving").getByText(pattern).waitFor();
  }

  cursorAt(line) {
    return this.page.getByText(`Line ${line},`).waitFor();
  }

  /** Waits for the run on show to end, and gives the verdict's text. */
  async ended() {
    const final = this.verdict.getByText(/and verified|Rejected|Undecided|run failed|Cancelled|Could not run/);
    await this.verdict.getByText("Stale").waitFor({ state: "hidden" });
    await final.first().waitFor({ timeout: RUN_TIMEOUT_MS });
    return this.verdict.innerText();
  }

  async run() {
    await Promise.all([this.page.waitForResponse("**/api/v1/jobs"), this.button("Run").click()]);
    await this.button("Run").waitFor({ timeout: RUN_TIMEOUT_MS });
    return this.ended();
  }
}

/** Runs in the page. Firefox does not tell its driver of a breach, so the page does. */
function logBreaches() {
  addEventListener("securitypolicyviolation", ({ effectiveDirective, blockedURI }) =>
    console.error(`Content Security Policy: ${effectiveDirective} refused ${blockedURI}`),
  );
}

/** A blank tab in a browser profile of its own. */
export async function newIde(browser, url, options = {}) {
  const context = await newContext(browser, { viewport: { width: 1360, height: 860 }, ...options });
  context.setDefaultTimeout(STEP_TIMEOUT_MS);
  await context.addInitScript(logBreaches);
  return new Ide(await context.newPage(), url);
}

export async function openIde(browser, url, options = {}) {
  const ide = await (await newIde(browser, url, options)).open();
  // Firefox's driver cannot set the system's theme.
  if (BROWSER === "firefox" && options.colorScheme === "dark") await ide.command("Switch between light and dark");
  return ide;
}
