import { Ide } from "./ide.js";

export const PROJECT_ROUTE = "**/api/v1/projects/*";

export const notices = (ide) => ide.page.getByRole("region", { name: "Notices" });

/** A second tab of the same browser, on the same project. */
export async function anotherTab(ide) {
  const tab = new Ide(await ide.page.context().newPage(), ide.url);
  tab.faults = ide.faults;
  return tab.open(ide.page.url());
}

export async function append(ide, text) {
  await ide.page.bringToFront();
  await ide.press("Alt+0", "Control+End");
  await ide.page.keyboard.type(text);
}

/**
 * Lets requests about projects reach the server, and loses the replies. Gives the function that ends this.
 * A route cannot do it, since Firefox's driver does not pass on a request's body.
 */
export async function loseReplies(ide) {
  await ide.page.addInitScript(() => {
    const realFetch = fetch;
    window.fetch = async (...request) => {
      const reply = await realFetch(...request);
      if (window.losing && reply.url.includes("/projects/")) throw new TypeError("The reply was lost.");
      return reply;
    };
  });
  await ide.open();
  await ide.page.evaluate("window.losing = true");
  return () => ide.page.evaluate("window.losing = false");
}

/** The text of each `main.owl` on the server, by its project's name. */
export async function savedProjects({ url }, token) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const get = async (path) => (await fetch(`${url}/api/v1/projects${path}`, { headers })).json();
  const projects = await Promise.all((await get("")).map(({ id }) => get(`/${id}`)));
  const texts = Object.fromEntries(projects.map(({ name, files }) => [name, files["main.owl"]]));
  if (Object.keys(texts).length < projects.length) throw new Error("Two projects have one name.");
  return texts;
}

/** Answers the open dialog, and waits for the page that follows. */
export async function signIn(ide, token) {
  await ide.dialog.getByLabel("Token").fill(token);
  await Promise.all([ide.page.waitForEvent("load"), ide.press("Enter")]);
  await ide.button("Sign out").waitFor();
  await ide.editor.locator(".view-line").first().waitFor();
}

export async function signOut(ide) {
  await ide.button("Sign out").click();
  await ide.dialog.getByLabel("Token").waitFor();
}

export async function listedProjects(ide) {
  await ide.button(/^Projects/).click();
  const names = await ide.dialog.getByRole("listitem").locator(".clip").allInnerTexts();
  await ide.press("Escape");
  return names.sort();
}
