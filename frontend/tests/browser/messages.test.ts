import { test, textOf } from "../support/fixtures.js";

test("a mistyped share link is met with a plain sentence", async ({ ide }) => {
  const notices = ide.page.getByRole("region", { name: "Notices" });
  for (const address of ["s/0123abcd).", "s/0123abcd", "s/"]) {
    await ide.open(`${ide.url}/#/${address}`);
    await textOf(notices).toMatch(/^No shared snapshot has this link\. Check that you copied all of it, [\w ]+\.$/);
    await ide.button("Dismiss").click();
  }
});
