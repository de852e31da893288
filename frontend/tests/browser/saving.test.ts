import { cpSync, rmSync } from "node:fs";
import { expect } from "vitest";
import { test, textOf } from "../support/fixtures.js";
import { anotherTab, append, loseReplies, notices, PROJECT_ROUTE, savedProjects } from "../support/saving.js";
import { Server } from "../support/server.js";

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

test("100 words typed beside an idle tab, on a slow network, are saved exactly and once", async ({ ide }) => {
  await ide.setText("//");
  await ide.saved();
  const idle = await anotherTab(ide);
  const idleSaves = [];
  idle.page.on("request", (request) => request.method() === "PUT" && idleSaves.push(request.url()));
  await ide.page.route(PROJECT_ROUTE, (route) => pause(700).then(() => route.continue()));
  const words = Array.from({ length: 100 }, (_, word) => ` w${word}`).join("");
  await append(ide, words);
  await ide.saved();
  await idle.saved();
  expect(await savedProjects(ide)).toEqual({ "Encrypted channel": `//${words}` });
  expect([await ide.text(), await idle.text(), idleSaves]).toEqual([`//${words}`, `//${words}`, []]);
});

test("a conflict is told to both browsers, and each keeps its text and its cursor", async ({ ide, visit }) => {
  await ide.setText("// both");
  await ide.saved();
  const first = await visit();
  await first.open(ide.page.url());
  await textOf(first.editor).toContain("// both");
  await ide.page.route(PROJECT_ROUTE, (route) => route.abort());
  await append(ide, " offline");
  await ide.saved(/cannot be reached/);
  await append(first, " first");
  await first.saved();

  await ide.page.bringToFront();
  await ide.page.unroute(PROJECT_ROUTE);
  await textOf(notices(ide)).toContain('Your text goes on as "Encrypted channel (other version)"');
  await ide.page.keyboard.type(" again");
  await ide.saved();
  await textOf(notices(first)).toContain('kept in your projects as "Encrypted channel (other version)"');
  expect(await first.text()).toBe("// both first");
  expect(await savedProjects(ide)).toEqual({
    "Encrypted channel": "// both first",
    "Encrypted channel (other version)": "// both offline again",
  });
  await ide.page.reload();
  await textOf(ide.editor).toContain("// both offline again");
});

test("a lost reply is no conflict, a hung request holds up nothing, and any name is saved", async ({ ide }) => {
  const stopLosing = await loseReplies(ide);
  await ide.setText("// lost");
  await ide.saved(/cannot be reached/);
  await append(ide, " and found");
  await stopLosing();
  await ide.saved();
  expect(await savedProjects(ide)).toEqual({ "Encrypted channel": "// lost and found" });

  const hanging = ide.page.url().replace("#/p", "api/v1/projects");
  let isHanging = true;
  await ide.page.route(hanging, (route) => isHanging || route.continue());
  await append(ide, " and hung");
  await ide.command("New project");
  await ide.command("Rename project");
  await ide.answer(`a\t${"🦉".repeat(300)}`);
  await ide.saved();
  for (const [name, reason] of [
    ["x".repeat(300), "at most 240 bytes"],
    ["main.owl/inner", "both a file and a folder"],
  ]) {
    await ide.command("New file");
    await ide.answer(name);
    await textOf(ide.dialog.getByRole("alert")).toContain(reason);
    await ide.press("Escape");
  }
  await ide.page.goBack();
  await ide.saved(/does not answer/);
  isHanging = false;
  await ide.saved();
  const saved = await savedProjects(ide);
  expect(Object.keys(saved).sort()).toEqual(["Encrypted channel", `a ${"🦉".repeat(198)}`]);
  expect(saved["Encrypted channel"]).toBe("// lost and found and hung");
});

test("a deletion shows wherever the project is open, and later edits overwrite nothing", async ({ ide, visit }) => {
  await ide.command("Rename project");
  await ide.answer("Doomed");
  await ide.setText("// old");
  await ide.saved();
  const [tab, other] = [await anotherTab(ide), await visit()];
  await other.open(ide.page.url());
  await other.button("Projects: Doomed").waitFor();
  await ide.button(/^Projects/).click();
  await ide.button("Delete Doomed").click();
  await ide.button("Delete", ide.dialog).click();
  await ide.button("Projects: Encrypted channel").waitFor();
  for (const holder of [tab, other]) {
    await holder.page.bringToFront();
    await holder.saved("Deleted elsewhere");
    await textOf(notices(holder)).toContain('"Doomed" was deleted elsewhere');
  }
  expect([await savedProjects(ide), await notices(ide).innerText()]).toEqual([{}, ""]);

  await other.page.route(PROJECT_ROUTE, (route) => route.abort());
  await append(tab, " tab");
  await tab.saved();
  await textOf(notices(tab)).toContain("brought it back");
  await append(other, " other");
  await other.page.unroute(PROJECT_ROUTE);
  await other.button("Projects: Doomed (other version)").waitFor();
  await other.saved();
  expect(await savedProjects(ide)).toEqual({ Doomed: "// old tab", "Doomed (other version)": "// old other" });
});

test("after a restore from backup, browsers put back what is missing and overwrite nothing", async ({
  visit,
  onTestFinished,
}) => {
  const server = await new Server().start();
  const backup = `${server.data}-backup`;
  onTestFinished(() => server.remove().then(() => rmSync(backup, { recursive: true, force: true })));
  const one = await visit(server.url);
  await one.setText("// backed up");
  await one.saved();
  const other = await visit(server.url);
  await other.open(one.page.url());
  await textOf(other.editor).toContain("// backed up");
  await other.page.route("**/api/v1/projects**", (route) => route.abort());
  await other.page.route(PROJECT_ROUTE, (route) => route.abort());
  cpSync(server.data, backup, { recursive: true, filter: (path) => /owlery-ide-\w+$|owlery\.db/.test(path) });
  await append(one, ", then lost");
  await one.saved();
  const address = one.page.url();
  await one.page.goto("about:blank");

  await server.stop();
  rmSync(server.data, { recursive: true });
  cpSync(backup, server.data, { recursive: true });
  await server.start();
  await append(other, ", then rival");
  await other.page.unrouteAll();
  await other.saved();
  await one.open(address);
  await textOf(notices(one)).toContain("was also changed elsewhere");
  await one.saved();
  expect(await savedProjects(one)).toEqual({
    "Encrypted channel": "// backed up, then rival",
    "Encrypted channel (other version)": "// backed up, then lost",
  });
});

test("an older tab keeps the tutorial's ticks, and adds its own", async ({ ide }) => {
  const older = await anotherTab(ide);
  for (const [tab, step] of [
    [ide, 1],
    [older, 2],
  ]) {
    await tab.page.bringToFront();
    await tab.button("Tutorial").click();
    await tab.button(new RegExp(`^Projects: Tutorial ${step}`)).waitFor();
    await tab.button("Show me").click();
    await tab.button("Next step").waitFor();
  }
  await ide.command("Switch between light and dark");
  await ide.page.reload();
  await ide.button("Tutorial").click();
  await ide.button(/^Projects: Tutorial 3/).waitFor();
});

test("with storage full, the page says so until the server has the text", async ({ ide }) => {
  await ide.page.evaluate(() => {
    for (let size = 2 ** 22, key = 0; size >= 1; key += 1) {
      try {
        localStorage.setItem(`filler ${key}`, "x".repeat(size));
      } catch {
        size /= 2;
      }
    }
  });
  await ide.page.route(PROJECT_ROUTE, (route) => route.abort());
  const text = `// ${"long ".repeat(1000)}`;
  await ide.setText(text);
  await ide.saved(/Not saved yet/);
  await ide.page.unroute(PROJECT_ROUTE);
  await ide.saved();
  expect(await savedProjects(ide)).toEqual({ "Encrypted channel": text });
});
