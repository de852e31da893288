import * as chromium from "./chromium.js";
import * as firefox from "./firefox.js";

const BROWSERS = { chromium, firefox };

/** The browser that the tests drive. */
export const BROWSER = process.env.TEST_BROWSER ?? "chromium";

if (!Object.hasOwn(BROWSERS, BROWSER)) throw new Error(`TEST_BROWSER must be chromium or firefox, not ${BROWSER}.`);

export const { launch: launchBrowser, newContext, download } = BROWSERS[BROWSER];
