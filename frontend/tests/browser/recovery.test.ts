import { afterAll, beforeAll, expect } from "vitest";
import { test, textOf } from "../support/fixtures.js";
import { Server } from "../support/server.js";

const server = new Server();
beforeAll(() => server.start());
afterAll(() => server.remove());

test("the page recovers when its language server dies", async ({ visit }) => {
  const ide = await visit(server.url);
  await ide.live("Proved secure");
  const doomed = server.languageServers();
  expect(doomed).toHaveLength(1);
  process.kill(doomed[0], "SIGKILL");
  await ide.setText("def broken(");
  await ide.markers.first().waitFor();
  expect(server.languageServers()).not.toEqual(doomed);
});

test("work done while the server restarts is checked and saved once it is back", async ({ visit }) => {
  const ide = await visit(server.url);
  await ide.live("Proved secure");
  await server.stop();
  await ide.setText("locality survivor\n");
  await ide.live("Reconnecting");
  await ide.button("Run").click();
  await textOf(ide.verdict).toMatch(/Could not run\s+The server cannot be reached/);
  await server.start();
  await ide.live("Proved secure");
  await ide.saved();

  const other = await visit(server.url);
  await other.open(ide.page.url());
  await textOf(other.editor).toContain("locality survivor");
});

test("a server that needs a token asks for one", async ({ visit }) => {
  await server.stop();
  await server.start({ OWLERY_ACCESS: "token" });
  const ide = await visit(server.url);
  await ide.answer("wrong");
  await textOf(ide.dialog.getByRole("alert")).toMatch(/token/);
  await ide.answer(server.createToken("ada"));
  await ide.live("Proved secure");
  await ide.button("Sign out").click();
  await ide.dialog.getByLabel("Token").waitFor();
});
