import { afterAll, beforeAll, expect } from "vitest";
import { test, textOf } from "../support/fixtures.js";
import {
  anotherTab,
  append,
  listedProjects,
  notices,
  PROJECT_ROUTE,
  savedProjects,
  signIn,
  signOut,
} from "../support/saving.js";
import { Server } from "../support/server.js";

const server = new Server();
beforeAll(() => server.start({ OWLERY_ACCESS: "token" }));
afterAll(() => server.remove());

test("each user of a browser sees only their own, and unsent edits wait for their owner", async ({ visit }) => {
  const [ada, bea] = [server.createToken("ada"), server.createToken("bea")];
  const ide = await visit(server.url);
  await signIn(ide, ada);
  await ide.button("Tutorial").click();
  await ide.button("Show me").click();
  await ide.button("Next step").waitFor();
  await ide.setText("// ada");
  await ide.saved();
  const older = await anotherTab(ide);
  await ide.page.context().route(PROJECT_ROUTE, (route) => route.abort());
  await append(ide, " unsent");
  await signOut(ide);
  await older.dialog.getByLabel("Token").waitFor();
  await ide.page.context().unroute(PROJECT_ROUTE);

  await signIn(ide, bea);
  await older.button("Sign out").waitFor();
  for (const tab of [older, ide]) expect(await listedProjects(tab)).toEqual(["Encrypted channel"]);
  await ide.button("Tutorial").click();
  await ide.button(/^Projects: Tutorial 1/).waitFor();
  await textOf(ide.editor).toContain("locality");
  await ide.setText("// bea");
  await ide.saved();
  expect(Object.values(await savedProjects(ide, ada))).toEqual(["// ada"]);

  await signOut(ide);
  await signIn(ide, ada);
  await textOf(ide.editor).toContain("// ada unsent");
  await ide.saved();
  expect(Object.values(await savedProjects(ide, ada))).toEqual(["// ada unsent"]);
  expect(Object.values(await savedProjects(ide, bea))).toEqual(["// bea"]);

  // The cookie changes with no word to any tab.
  await older.page.close();
  await ide.page.route(PROJECT_ROUTE, (route) => route.abort());
  await append(ide, " twice");
  await ide.page.context().addCookies([{ name: "owlery_token", value: bea, url: server.url }]);
  await ide.page.unroute(PROJECT_ROUTE);
  await textOf(ide.editor).toContain("// bea");
  expect(Object.values(await savedProjects(ide, bea))).toEqual(["// bea"]);
});

test("a guest's text goes with them as they sign in, and a revoked token fails honestly", async ({ visit }) => {
  const [revoked, spare] = [server.createToken("cleo"), server.createToken("cleo")];
  const ide = await visit(server.url);
  await ide.press("Escape");
  await ide.setText("// earlier");
  await ide.command("New project");
  await ide.setText("// guest");
  await ide.button("Run").click();
  await signIn(ide, revoked);
  await textOf(ide.editor).toContain("// guest");
  await textOf(notices(ide)).toContain("belongs to no account");
  await ide.button(/^Projects/).click();
  await ide.button("Add to my account").click();
  await ide.press("Escape");
  const both = { "Encrypted channel": "// earlier", "Untitled protocol": "// guest" };
  await expect.poll(() => savedProjects(ide, spare)).toEqual(both);

  server.revokeToken(revoked);
  await append(ide, " revoked");
  await ide.saved(/Saved in this browser. You are no longer signed in/);
  await ide.button("Sign in again").waitFor();
  await ide.button(/^Projects/).click();
  await ide.button("Delete Untitled protocol").click();
  await ide.button("Delete", ide.dialog).click();
  await ide.dialog.getByText("That was not done").waitFor();
  expect(await savedProjects(ide, spare)).toEqual(both);
  await signIn(ide, spare);
  await ide.saved();
  expect(await savedProjects(ide, spare)).toEqual({ ...both, "Untitled protocol": "// guest revoked" });
  await signOut(ide);
  await ide.press("Escape");
  await textOf(ide.editor).not.toMatch(/guest|earlier/);
});
