// An ordinary Firefox, driven through WebDriver BiDi, and what Playwright lacks on that route.
// Playwright 1.65 and later send `emulation.setMediaFeaturesOverride`, which Firefox ESR 153 refuses.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { firefox } from "playwright-core";

const DOWNLOAD_TIMEOUT_MS = 60_000;

const PREFERENCES = {
  // Firefox contacts no host of its own accord. The tests' servers have numeric addresses, and need no DNS.
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "network.trr.mode": 5,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
  "app.normandy.enabled": false,
  "browser.region.network.url": "",
  "browser.region.update.enabled": false,
  "browser.safebrowsing.update.enabled": false,
  "browser.topsites.contile.enabled": false,
  "dom.push.connection.enabled": false,
  "extensions.blocklist.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  // Firefox has no clipboard permission to grant: it asks the user at each reading.
  "dom.events.testing.asyncClipboard": true,
  // A download would open a panel, which takes the keyboard.
  "browser.download.alwaysOpenPanel": false,
};

const downloadFolders = new WeakMap();

export async function launch() {
  const downloadsPath = mkdtempSync(join(tmpdir(), "owlery-downloads-"));
  const browser = await firefox.launch({
    channel: "moz-firefox",
    executablePath: process.env.FIREFOX ?? execFileSync("which", ["firefox-esr"], { encoding: "utf8" }).trim(),
    firefoxUserPrefs: PREFERENCES,
    // Without this, a release build ignores `services.settings.server`.
    env: { ...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" },
    downloadsPath,
  });
  downloadFolders.set(browser, downloadsPath);
  return browser.on("disconnected", () => rmSync(downloadsPath, { recursive: true, force: true }));
}

/** Runs in the page. Playwright's `fill` and `insertText` assign to a field's value, which React takes for its own doing. */
function insertTextAsTyped() {
  const insert = (text) => void document.execCommand("insertText", false, text);
  Object.defineProperty(window, "__pw_bidiInsertText", { get: () => insert, set() {} });
}

export async function newContext(browser, options) {
  const context = await browser.newContext(options);
  await context.addInitScript(insertTextAsTyped);
  return context;
}

/** Playwright reports no download that a script began, so this watches the folder. */
export async function download(control) {
  const folder = downloadFolders.get(control.page().context().browser());
  await control.click();
  const deadline = Date.now() + DOWNLOAD_TIMEOUT_MS;
  while (Date.now() < deadline) {
    await sleep(50);
    // Until the end, Firefox keeps an empty file beside one that ends in ".part".
    const [name, ...others] = readdirSync(folder);
    if (!name || others.length > 0 || name.endsWith(".part") || statSync(join(folder, name)).size === 0) continue;
    const content = readFileSync(join(folder, name));
    rmSync(join(folder, name));
    return { name, content };
  }
  throw new Error("No file was downloaded.");
}
