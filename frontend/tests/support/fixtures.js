import { test as base, expect, inject } from "vitest";
import { launchBrowser } from "./browsers.js";
import { newIde, openIde } from "./ide.js";

/** The server is shared, and a project left on it, such as a solved tutorial step, would reach the next test. */
async function deleteProjects(url) {
  const projects = await (await fetch(`${url}/api/v1/projects`)).json();
  for (const { id } of projects) await fetch(`${url}/api/v1/projects/${id}`, { method: "DELETE" });
}

export const test = base.extend({
  browser: [
    // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
    async ({}, use) => {
      const browser = await launchBrowser();
      await use(browser);
      await browser.close();
    },
    { scope: "file" },
  ],

  /**
   * Opens the IDE as a first-time visitor, or with `blank` only the tab.
   * The test fails if any page that it opened had a fault.
   */
  async visit({ browser }, use) {
    const opened = [];
    await deleteProjects(inject("url"));
    await use(async (url = inject("url"), { blank, ...options } = {}) => {
      opened.push(await (blank ? newIde : openIde)(browser, url, options));
      return opened.at(-1);
    });
    for (const { page } of opened) await page.context().close();
    expect(opened.flatMap(({ faults }) => faults)).toEqual([]);
  },

  async ide({ visit }, use) {
    await use(await visit());
  },
});

/** Waits for an element's text to match. */
export const textOf = (locator) =>
  expect.poll(async () => (await locator.allInnerTexts()).join("\n").replaceAll("\u00a0", " "));

export const countOf = (locator) => expect.poll(() => locator.count());

export const lineOf = (source, text) => source.slice(0, source.indexOf(text)).split("\n").length;
