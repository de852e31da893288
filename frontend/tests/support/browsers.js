import { execFileSync } from "node:child_process";
import { chromium, firefox } from "playwright-core";

/** The browser that the tests drive. */
export const BROWSER = process.env.TEST_BROWSER ?? "chromium";

const onPath = (program) => execFileSync("which", [program], { encoding: "utf8" }).trim();

const FIREFOX_PREFERENCES = {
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

const BROWSERS = {
  chromium: {
    launch: () =>
      chromium.launch({
        executablePath: process.env.CHROMIUM ?? onPath("chromium"),
        args: ["--disable-gpu", "--disable-quic"],
      }),
    permissions: ["clipboard-read", "clipboard-write"],
  },
  firefox: {
    // This channel drives an ordinary Firefox through WebDriver BiDi. The default needs Playwright's patched build.
    launch: () =>
      firefox.launch({
        channel: "moz-firefox",
        executablePath: process.env.FIREFOX ?? onPath("firefox-esr"),
        firefoxUserPrefs: FIREFOX_PREFERENCES,
        // Without this, a release build ignores `services.settings.server`.
        env: { ...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" },
      }),
  },
};

if (!Object.hasOwn(BROWSERS, BROWSER)) throw new Error(`TEST_BROWSER must be chromium or firefox, not ${BROWSER}.`);

export const { launch: launchBrowser, permissions } = BROWSERS[BROWSER];
