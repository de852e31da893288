import { execFileSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { countOf, test, textOf } from "../support/fixtures.js";
import { newIde } from "../support/ide.js";
import { listedProjects, notices, savedProjects, signIn, signOut } from "../support/saving.js";
import { CHECKOUT, Server } from "../support/server.js";

const STORED = join(CHECKOUT, "tests/stored");
const stored = (name) => JSON.parse(readFileSync(join(STORED, name), "utf8"));
const { tokens } = stored("handed-out.json");
const ADAS = ["Edited offline", "Encrypted channel", "Never sent", "Tutorial 1: A leaked nonce"];

/** The first release's data folder and browser store, under today's server and page. */
async function upgrade(browser, store, access, cookie?: string) {
  const server = new Server();
  cpSync(join(STORED, "artifacts"), join(server.data, "artifacts"), { recursive: true });
  execFileSync("sqlite3", [join(server.data, "owlery.db")], { input: readFileSync(join(STORED, "owlery.sql")) });
  await server.start({ OWLERY_ACCESS: access, OWLERY_RETENTION_DAYS: "36500" });
  const ide = await newIde(browser, server.url);
  onTestFinished(async () => {
    await ide.page.context().close();
    await server.remove();
    expect(ide.faults).toEqual([]);
  });
  await ide.page.goto(`${server.url}/api/v1/attestation-keys`);
  await ide.page.evaluate((records) => void Object.assign(localStorage, records), stored(store));
  if (cookie) await ide.page.context().addCookies([{ name: "owlery_token", value: cookie, url: server.url }]);
  return ide.open();
}

async function expectAdasWork(ide) {
  await textOf(ide.editor).toMatch(/sent: é.* unsent/);
  expect(await listedProjects(ide)).toEqual(ADAS);
  await expect
    .poll(() => savedProjects(ide, tokens.ada))
    .toEqual({
      "Edited offline": "// sent: é🦉 unsent",
      "Never sent": "// never sent",
      "Tutorial 1: A leaked nonce": expect.stringContaining("aenc"),
    });
  expect(await ide.page.locator("html").getAttribute("data-theme")).toBe("dark");
  await ide.button("Tutorial").click();
  await ide.button(/^Projects: Tutorial 2/).waitFor();
}

test("a browser store of the first release opens whole, with its unsent edit and its run", async ({ browser }) => {
  const ide = await upgrade(browser, "browser-local.json", "auto");
  await textOf(ide.editor).toContain("// unsent");
  await textOf(ide.verdict).toContain("Proved secure");
  await ide.saved();
  const saved = await savedProjects(ide);
  expect([Object.keys(saved).sort(), saved.proved]).toEqual([
    ["empty", "hole", "proved", "vacuous"],
    expect.stringMatching(/\/\/ unsent$/),
  ]);
});

test("it opens whole for the user who is still signed in", async ({ browser }) => {
  await expectAdasWork(await upgrade(browser, "browser-ada.json", "token", tokens.ada));
});

test("it reaches no other user, and waits for its owner", async ({ browser }) => {
  const ide = await upgrade(browser, "browser-ada.json", "token", tokens.bea);
  expect(await listedProjects(ide)).toEqual(["Encrypted channel"]);
  await ide.button(/^Projects/).click();
  await countOf(ide.button("Add to my account")).toBe(0);
  await ide.press("Escape");
  await ide.button("Tutorial").click();
  await ide.button("Show me").waitFor();
  await ide.button(/^Projects: Tutorial 1/).waitFor();
  await signOut(ide);
  await signIn(ide, tokens.ada);
  await textOf(notices(ide)).toContain("belongs to no account");
  await ide.button(/^Projects/).click();
  await ide.button("Add to my account").click();
  await ide.press("Escape");
  await expectAdasWork(ide);
  expect(await savedProjects(ide, tokens.bea)).toEqual({});
});
