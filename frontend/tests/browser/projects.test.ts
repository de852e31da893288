import { strFromU8, unzipSync } from "fflate";
import { expect } from "vitest";
import { countOf, test, textOf } from "../support/fixtures.js";
import { example, Ide } from "../support/ide.js";

const fileTabs = (ide) => ide.page.getByRole("tablist", { name: "Files" }).getByRole("tab");

test("files are created, renamed and deleted, and a bad name is refused", async ({ ide }) => {
  await ide.button("New file").click();
  await ide.answer("../outside");
  await textOf(ide.dialog.getByRole("alert")).toContain("not a path inside the project");
  await ide.answer("main");
  await textOf(ide.dialog.getByRole("alert")).toContain("exists already");
  await ide.answer("lib/extra");
  await textOf(fileTabs(ide)).toBe("main.owl\nlib/extra.owl\nOwl.toml\nREADME.md");
  await ide.button("Delete file").click();
  await ide.button("Delete", ide.dialog).click();

  await ide.button("Rename file").click();
  await ide.answer("channel.owl");
  await textOf(fileTabs(ide)).toBe("channel.owl\nOwl.toml\nREADME.md");
  await ide.live("Proved secure");
  await ide.tab("Owl.toml");
  expect(await ide.text()).toBe('entry = "channel.owl"\n');
});

test("a file that the entry does not include says so, and can become the entry", async ({ ide }) => {
  await ide.drop({ "flawed.owl": example("flawed/hashed-receipt") });
  await textOf(ide.editor).toContain("This file is not checked: main.owl does not use it.");
  await ide.button("Make it the entry").click();
  await ide.markers.first().waitFor();
  await textOf(ide.editor).not.toContain("This file is not checked");
});

test("a project exports as a zip, which can be dropped back in", async ({ ide }) => {
  await ide.drop({ "main.owl": "locality dropped\n" });
  await textOf(fileTabs(ide)).toBe("main.owl\nmain-2.owl\nOwl.toml\nREADME.md");
  await ide.button(/^Projects/).click();
  const { name, content } = await ide.download(ide.button("Export as zip"));
  expect(name).toBe("encrypted-channel.zip");
  expect(strFromU8(unzipSync(content)["encrypted-channel/main-2.owl"])).toBe("locality dropped\n");
  await ide.press("Escape");

  await ide.drop({ "broken.zip": "text" });
  await ide.page.getByText(/not a readable zip/).waitFor();
  await ide.drop({ "returned.zip": content });
  await ide.button("Projects: returned").waitFor();
  await countOf(fileTabs(ide)).toBe(4);
});

test("typing survives an immediate reload, and a second tab follows it", async ({ ide }) => {
  await ide.setText("// first");
  await ide.page.reload();
  await textOf(ide.editor).toContain("// first");

  const second = await new Ide(await ide.page.context().newPage(), ide.url).open();
  await second.press("Control+End");
  await second.page.keyboard.type(" second");
  await textOf(ide.editor).toContain("// first second");
  await ide.press("Alt+0", "Control+End");
  await ide.page.keyboard.type(" third");
  await textOf(second.editor).toContain("// first second third");
  await second.saved();
});

test("a share link opens a snapshot that later edits do not change", async ({ ide, visit }) => {
  await ide.setText("// shared");
  await ide.button("Share").click();
  const link = await ide.dialog.locator("pre").innerText();
  await ide.press("Escape");
  await ide.setText("// private");

  const friend = await visit();
  await friend.open(link);
  await textOf(friend.editor).toContain("// shared");
  await friend.setText("// the friend's own");
  await friend.open(link);
  await textOf(friend.editor).toContain("// shared");
  await friend.open(`${link}x`);
  await textOf(friend.page.getByRole("region", { name: "Notices" })).toMatch(/no (such )?share/i);
});
