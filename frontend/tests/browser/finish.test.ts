import axe from "axe-core";
import { expect, inject } from "vitest";
import { countOf, test, textOf } from "../support/fixtures.js";
import { everyView } from "../support/views.js";

async function seriousFindings(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
}

/** The parts of the page that are too wide for their room. */
const overflowing = (page) =>
  page
    .locator(".masthead, .status-bar, .stages > li, .tab-list[aria-label=Results], .tab-panel, .dialog-body")
    .evaluateAll((parts) => parts.filter((part) => part.scrollWidth > part.clientWidth).map((part) => part.className));

for (const colorScheme of ["light", "dark"]) {
  test(`at 1024 px in the ${colorScheme} theme, every view fits and has no serious axe finding`, async ({ visit }) => {
    const ide = await visit(inject("url"), { colorScheme, viewport: { width: 1024, height: 720 } });
    for await (const view of everyView(ide)) {
      expect.soft(await seriousFindings(ide.page), view).toEqual([]);
      expect.soft(await ide.page.evaluate(() => document.documentElement.scrollWidth), view).toBe(1024);
      expect.soft(await overflowing(ide.page), view).toEqual([]);
    }
    // WireGuard's many assumptions leave half of the window to the pane below them.
    expect((await (await ide.tab("Security")).boundingBox()).height).toBeGreaterThan(360);
  });
}

test("the keyboard alone runs, changes pane and theme, resizes, and leaves the editor", async ({ ide }) => {
  await ide.press("Control+Enter");
  await ide.ended();
  await ide.press("Alt+3");
  await ide.page.getByRole("tabpanel", { name: "Diagram" }).waitFor();
  await ide.press("Control+m", "Tab");
  await ide.page.locator("[role=separator]:focus").waitFor();
  await ide.press("ArrowUp", "Tab", "ArrowRight");
  await ide.page.getByRole("tabpanel", { name: "Context" }).waitFor();
  const { height } = await ide.editor.boundingBox();

  await ide.command("Switch between light and dark");
  await ide.page.reload();
  await ide.page.locator("html[data-theme=dark] .monaco-editor.vs-dark").first().waitFor();
  expect((await ide.editor.boundingBox()).height).toBeCloseTo(height, 0);
  expect(height).toBeLessThan(540);
});

test("users' text stays text, under a strict content security policy", async ({ ide }) => {
  const markup = "<img src=x onerror=alert(1)>";
  const policy = (await ide.page.request.get(ide.url)).headers()["content-security-policy"];
  expect(policy).toMatch(/script-src 'self';/);
  await ide.command("Rename project");
  await ide.answer(markup);
  await ide.setText(`include "${markup}.owl"`);
  await textOf(ide.problems).toContain(markup);
  const comment = `${markup} ![picture](x) **loud**`;
  const source = `// ${comment}\nlocality a\ndef f() @ a : Unit = output "<b>&" to endpoint(a)\n`;
  await ide.drop({ [`${markup}.owl`]: source });
  await ide.live("Proved secure");
  await ide.select("a :");
  await ide.press("ArrowLeft");
  await ide.command("Show type and secrecy");
  await textOf(ide.page.locator(".monaco-hover")).toContain(comment);
  await ide.run();
  await textOf(await ide.tab("Diagram")).toContain(`${markup}.owl:3`);
  await ide.button(`Projects: ${markup}`).click();
  await textOf(ide.dialog).toContain(markup);
  await countOf(ide.page.locator("img[src=x], b")).toBe(0);
});
