import { expect } from "vitest";
import { countOf, test, textOf } from "../support/fixtures.js";
import { example, Ide } from "../support/ide.js";

/** How far below the top of its article a heading stands. */
const depthOf = (heading) =>
  expect.poll(() =>
    heading.evaluate((it) =>
      Math.abs(it.getBoundingClientRect().top - it.closest("article").getBoundingClientRect().top),
    ),
  );

test("the Guide loads when opened, and has links, history, search and every code", async ({ ide }) => {
  const { dialog, page } = ide;
  const downloaded = () =>
    page.evaluate(() =>
      performance
        .getEntriesByType("resource")
        .map(({ name }) => name)
        .join(),
    );
  const article = dialog.getByRole("article");
  const heading = (name) => article.getByRole("heading", { name, exact: true });
  await ide.live("Proved secure");
  expect(await downloaded()).not.toMatch(/assets\/readers/);
  const address = page.url();

  await ide.button("Guide").click();
  await heading("The Owl language").waitFor();
  expect(await downloaded()).toMatch(/assets\/readers/);
  const colours = await article.locator("pre span").evaluateAll((all) => all.map((it) => getComputedStyle(it).color));
  expect(new Set(colours).size).toBeGreaterThan(3);

  await article.getByRole("link", { name: "key derivation" }).click();
  await depthOf(heading("Key derivation")).toBeLessThan(30);
  await article.getByRole("link", { name: "a hole" }).first().click();
  await depthOf(heading("Holes")).toBeLessThan(30);
  await ide.button("Back").click();
  await depthOf(article.getByRole("link", { name: "a hole" }).first()).toBeLessThan(800);
  await ide.button("Forward").click();
  await depthOf(heading("Holes")).toBeLessThan(30);
  await ide.press("Alt+ArrowLeft");
  await heading("The Owl language").waitFor();

  await dialog.getByRole("navigation").getByRole("link", { name: "Owlery", exact: true }).click();
  await expect.poll(() => article.getByRole("img").evaluate((image) => image.naturalWidth)).toBeGreaterThan(0);
  await dialog.getByRole("link", { name: "Error codes" }).click();
  await article.getByRole("link", { name: "syntax-trap" }).click();
  const link = await article.getByRole("link", { name: "docs/language.md" }).getAttribute("href");

  await ide.press("/");
  await page.keyboard.type("kdf-no-case");
  await ide.press("Enter");
  await textOf(article).toContain("The diagnostic code kdf-no-case");
  await dialog.getByRole("searchbox").fill("(no such [words");
  await textOf(dialog.getByRole("navigation")).toContain("Nothing matches");
  await ide.press("Tab", "Escape");
  expect(page.url()).toBe(address);

  await ide.setText(example("flawed/hashed-receipt"));
  await ide.button("Explain leak").click();
  await textOf(article).toContain("The diagnostic code leak");

  const other = await new Ide(await page.context().newPage(), ide.url).open(ide.url + link);
  await textOf(other.dialog.getByRole("article")).toContain("A first protocol");
});

test("a README is rendered, stays text, and can be edited", async ({ ide }) => {
  const readme = ide.editor.getByRole("article", { name: "README.md" });
  await ide.tab("README.md");
  await readme.getByRole("heading", { name: "Encrypted channel" }).waitFor();
  await ide.button("Edit").click();
  await countOf(readme).toBe(0);
  await ide.press("Control+a");
  await ide.paste(
    "# Notes\n\n[source](main.owl), [manual](../docs/proofs.md#holes), [script](javascript:alert(1))\n\n" +
      '![remote](https://example.invalid/a.png) <img src="https://example.invalid/b.png">\n',
  );
  await ide.button("Preview").click();
  await textOf(readme.getByRole("link")).toBe("source\nmanual");
  await textOf(readme).toContain('[Image: remote] <img src="https://example.invalid/b.png">');
  await readme.getByRole("link", { name: "manual" }).click();
  await depthOf(ide.dialog.getByRole("heading", { name: "Holes", exact: true })).toBeLessThan(30);
  await ide.press("Escape");
  await readme.getByRole("link", { name: "source" }).click();
  await ide.editor.getByRole("tab", { name: "main.owl", selected: true }).waitFor();
  await ide.tab("README.md");
  await readme.waitFor();
  expect(await ide.text()).toMatch(/^# Notes/);
});
