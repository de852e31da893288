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
  await ide.live("nothing to prove");
  await textOf(ide.verdict).not.toContain("Could not run");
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

test("language servers are capped in number, and an idle one rests until the user returns", async ({ visit }) => {
  await server.stop();
  await server.start({ OWLERY_LSP_SERVERS: "1" });
  const first = await visit(server.url);
  await first.live("Proved secure");
  const second = await visit(server.url);
  await second.live("The server is busy");
  await first.page.close();
  await second.live("Proved secure");

  await server.stop();
  await second.live("Reconnecting");
  await server.start({ OWLERY_LSP_IDLE_SECONDS: "3" });
  await second.live("Resting");
  await expect.poll(() => server.languageServers()).toEqual([]);
  await second.setText("def broken(");
  // On a slow machine it may rest again before it has answered.
  await expect.poll(() => second.press("Shift").then(() => second.markers.count())).toBeGreaterThan(0);
});

test("a language server past its memory is stopped, and the page says so and can still run", async ({ visit }) => {
  await server.stop();
  await server.start({ OWLERY_LSP_MEMORY_MIB: "1" });
  const ide = await visit(server.url);
  await ide.live(/memory|stopped/);
  await ide.setText("def broken(");
  expect(await ide.run()).toContain("Rejected");
  await ide.markers.first().waitFor();
});
