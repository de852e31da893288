import { example, LEAK_UNDER_A_HOLE } from "./ide.js";

/** Brings up each view of the IDE in turn, and yields its name. */
export async function* everyView(ide) {
  const settled = () => ide.page.getByText("Loading…").waitFor({ state: "hidden" });
  await ide.live("Proved secure");
  yield "start";
  await ide.openExample("Signed Diffie-Hellman");
  await ide.run();
  await ide.select("adec(key, sealed)");
  await ide.press("ArrowLeft");
  for (const tab of ["Context", "Diagram", "Code", "Outline", "Benchmarks", "Crate", "Log", "History"]) {
    await ide.tab(tab);
    await settled();
    yield tab;
  }
  for (const button of ["Examples", "Guide", "Suite", "Share", /^Projects/, /^Commands/, "New file"]) {
    await ide.button(button).click();
    await settled();
    yield await ide.dialog.getAttribute("aria-label");
    await ide.press("Escape");
  }
  await ide.tab("README.md");
  await ide.editor.getByRole("heading").first().waitFor();
  yield "readme";
  await ide.tab("main.owl");
  await ide.tab("Problems");
  await ide.tab("Security");
  await ide.setText(example("flawed/hashed-receipt"));
  await ide.live("Not proved");
  yield "stale";
  await ide.button("Show it").click();
  await ide.page.getByRole("region", { name: "Text of the run" }).locator(".view-line").first().waitFor();
  yield "earlier run";
  await ide.button("Back to the editor").click();
  await ide.button(/^Explain/).click();
  await ide.dialog.getByText("The diagnostic code").waitFor();
  yield "explanation";
  await ide.press("Escape");
  await ide.setText(LEAK_UNDER_A_HOLE);
  await ide.live("1 hole");
  yield "hole";
  await ide.button("Allow in Owl.toml").click();
  await ide.live("assuming");
  yield "assuming";
  await ide.openExample("Needham-Schroeder, before Lowe's fix");
  await ide.button("Next step").click();
  yield "attack";
  await ide.tab("Security");
  yield "broken goals";
  await ide.button("Tutorial").click();
  await ide.button("Show me").waitFor();
  await ide.live("Not proved");
  yield "tutorial";
  await ide.openExample("WireGuard");
  await ide.live("Proved secure");
  yield "wireguard";
}
