import { execFileSync } from "node:child_process";
import { expect, inject } from "vitest";
import { countOf, lineOf, test, textOf } from "../support/fixtures.js";
import { ENDLESS } from "../support/ide.js";

const LONG_LABEL = "1. envelope_for_the_reader(first_part_of_the_message, second_part_of_the_message)";
const LEAKY = `locality card
locality reader
name pin : nonce @ card
corr adv ==> [pin]
struct envelope_for_the_reader {
    first_part_of_the_message : Name(pin),
    second_part_of_the_message : Data<adv>
}
def present() @ card : Unit =
    output envelope_for_the_reader(get(pin), 0x01) to endpoint(reader)
def listen() @ reader : Unit = input packet in ()
`;
const BROKEN = LEAKY.replace("corr adv ==> [pin]\n", "");
const SILENT = `// Its lines are not where they were.\n\n\n\n${BROKEN.replace(/output .*/, "output 0x00 to endpoint(reader)")}`;
const SCENARIOS = `[[scenario]]
name = "at the till"
steps = ["present()", "listen()"]
[[scenario]]
name = "nobody listens"
steps = ["present()"]
`;

const rowOf = (ide, name) => ide.page.getByRole("row").filter({ has: ide.page.getByRole("checkbox", { name }) });

async function pick(ide, outcome) {
  const history = await ide.tab("History");
  await ide.button(outcome, history).click();
  await ide.button(outcome, history).getByText("on show").waitFor();
}

/** The share of each kind of pixel in an SVG, as a program other than a browser draws it. */
function pixelsOf(ide, svg) {
  return ide.page.evaluate(
    async (png) => {
      const image = await createImageBitmap(new Blob([new Uint8Array(png)]));
      const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
      context.drawImage(image, 0, 0);
      const { data } = context.getImageData(0, 0, image.width, image.height);
      const shares = { clear: 0, paper: 0, ink: 0, green: 0, other: 0 };
      for (let at = 0; at < data.length; at += 4) {
        const [red, green, blue, alpha] = data.slice(at, at + 4);
        const kinds = { clear: alpha < 255, paper: blue > 230, green: green > red + 40, ink: green < 90, other: true };
        shares[Object.keys(kinds).find((kind) => kinds[kind])] += 4 / data.length;
      }
      return shares;
    },
    [...execFileSync("rsvg-convert", { input: svg })],
  );
}

test("an old run shows its own text, report, errors and diagram, and the editor's are kept", async ({ ide }) => {
  await ide.setText(BROKEN);
  expect(await ide.run()).toContain("Rejected");
  await ide.setText(LEAKY);
  await ide.page.getByRole("tab", { name: "Owl.toml" }).click();
  await ide.setText(SCENARIOS);
  await ide.page.getByRole("tab", { name: "main.owl" }).click();
  expect(await ide.run()).toContain("Download crate");
  await ide.setText(SILENT);
  await textOf(rowOf(ide, "pin")).toMatch(/secret$/);
  await ide.page.getByRole("checkbox", { name: "pin" }).check();
  await countOf(ide.page.getByRole("link", { name: "Download crate" })).toBe(0);
  await textOf(await ide.tab("Crate")).toContain("The last run was of other text");

  const text = ide.page.getByRole("region", { name: "Text of the run" });
  await pick(ide, /succeeded/);
  await textOf(text).toContain("corr adv ==> [pin]");
  await textOf(ide.verdict).toContain("Download crate");
  await ide.tab("Security");
  await textOf(rowOf(ide, "pin")).toMatch(/public$/);
  await countOf(ide.page.getByRole("checkbox", { checked: true })).toBe(0);

  const diagram = await ide.tab("Diagram");
  await diagram.getByRole("region", { name: "Selected message" }).getByRole("button").first().click();
  await ide.cursorAt(lineOf(LEAKY, "output "));
  await ide.page.keyboard.type("typed");
  await countOf(text.getByText("typed")).toBe(0);
  await textOf(diagram).toContain(LONG_LABEL);
  await ide.button(/nobody listens/, diagram).click();
  await textOf(diagram.getByRole("row", { name: /reader/ }).last()).toContain("ran nothing");

  await ide.command("Switch between light and dark");
  const { name, content } = await ide.download(ide.button("Export SVG"));
  expect(name).toBe("nobody-listens.svg");
  expect(content.toString().match(/>(completed|ran nothing|1\. [^<]*)</g)).toEqual(
    ["completed", "ran nothing", LONG_LABEL].map((words) => `>${words}<`),
  );
  const pixels = await pixelsOf(ide, content);
  expect([pixels.clear, pixels.paper > 0.9, pixels.ink > 0.004, pixels.green > 0.0005]).toEqual([0, true, true, true]);

  await pick(ide, /rejected/);
  await text.locator(".squiggly-error").first().waitFor();
  await textOf(ide.problems).toContain(`main.owl:${lineOf(BROKEN, "output ")}`);
  await ide.button(/^Go to the error/).click();
  await ide.cursorAt(lineOf(BROKEN, "output "));
  await textOf(await ide.tab("Security")).toContain("Nothing is proved yet");

  await ide.button("Back to the editor").click();
  await textOf(rowOf(ide, "pin")).toMatch(/stolen$/);
  await countOf(ide.problems).toBe(0);
  expect(await ide.text()).toBe(SILENT);

  await ide.command("New project");
  await ide.button("Projects: Untitled protocol").waitFor();
  await ide.setText(SILENT);
  await textOf(rowOf(ide, "pin")).toMatch(/secret$/);
});

test("Run starts one job, replaces the one under way, leads to its error, and owns up to a replay", async ({ ide }) => {
  const started = [];
  ide.page.on("response", (response) => response.status() === 202 && started.push(response.headers().location));
  const statuses = () => Promise.all(started.map(async (job) => (await (await fetch(ide.url + job)).json()).status));
  await ide.setText(ENDLESS);
  await ide.button("Run").dblclick({ delay: 100 });
  await ide.press("Control+Enter");
  await textOf(ide.page.getByRole("list", { name: "Stages" })).toContain("1 of 2 defs");
  expect(await statuses()).toEqual(["running"]);

  const flawed = `// Not the text of another test.\n${BROKEN}`;
  await ide.setText(flawed);
  await textOf(ide.verdict).toContain("A run of other text is running");
  await ide.press("Control+Enter");
  await expect.poll(statuses).toEqual(["cancelled", "rejected"]);
  await textOf(ide.verdict).toMatch(/^Rejected/);
  await ide.tab("Outline");
  await ide.button(/^Go to the error/).click();
  await ide.cursorAt(lineOf(flawed, "output "));
  await ide.problems.waitFor();

  await ide.button("Run").click();
  await textOf(ide.verdict).toMatch(/Replayed\s+This text was run on/);
  await ide.button("Run it again").click();
  await expect.poll(statuses).toEqual(["cancelled", "rejected", "rejected"]);
  await textOf(ide.verdict).not.toContain("Replayed");

  // A pipeline's job is in the history too, and can be stopped from there.
  const project = ide.page.url().match(/[\w-]+$/)[0];
  const body = JSON.stringify({ files: { "main.owl": ENDLESS }, project });
  const headers = { "Content-Type": "application/json" };
  started.push((await fetch(`${ide.url}/api/v1/jobs`, { method: "POST", headers, body })).headers.get("Location"));
  await pick(ide, /queued|running/);
  await ide.button("Cancel").click();
  await textOf(await ide.tab("Crate")).toContain("This run was cancelled");
  expect((await statuses()).at(-1)).toBe("cancelled");

  await ide.setText(`def deep() @ here : Unit = ${"(".repeat(300)}`);
  await ide.button("Run").click();
  await textOf(ide.verdict).toContain("Could not run");
  await ide.setText(flawed);
  await textOf(ide.verdict).not.toContain("Could not run");
});

test("at 1024 px, all of WireGuard's security report is inside its pane", async ({ visit }) => {
  const ide = await visit(inject("url"), { viewport: { width: 1024, height: 720 } });
  await ide.openExample("WireGuard");
  const security = await ide.tab("Security");
  await security.getByRole("checkbox", { name: "responder_static" }).check();
  const overflowing = await security.evaluate((pane) =>
    [pane, ...pane.querySelectorAll("th, td")]
      .filter((part) => part.scrollWidth > part.clientWidth || part.getBoundingClientRect().right > innerWidth)
      .map((part) => part.textContent),
  );
  expect(overflowing).toEqual([]);
});
