import { strToU8, zipSync } from "fflate";
import { expect } from "vitest";
import { test, textOf } from "../support/fixtures.js";
import { example } from "../support/ide.js";

const SECURE = strToU8(example("encrypted-channel"));
const FLAWED = strToU8(example("flawed/hashed-receipt"));

test("a flawed project that is zipped too deep, on another system, is not called proved", async ({ ide }) => {
  await ide.drop({
    "deep.zip": zipSync({
      "./top\\inner\\Owl.toml": strToU8('entry = "z.owl"'),
      "./top\\inner\\a.owl": SECURE,
      "./top\\inner\\z.owl": FLAWED,
      "./top\\inner\\._z.owl": new Uint8Array([0, 0xff]),
      "./top\\inner\\README.md": new Uint8Array([0xe9]),
    }),
  });
  await ide.page.getByText(/Left out top\/inner\/README.md/).waitFor();
  await ide.markers.first().waitFor();
  expect(await ide.run()).toContain("Rejected");
});

test("the entry is not guessed, and mistakes in Owl.toml show while typing", async ({ ide }) => {
  await ide.drop({ "two.zip": zipSync({ "a.owl": SECURE, "z.owl": FLAWED }) });
  await textOf(ide.problems).toContain("several .owl files");
  expect(await ide.run()).toContain("several .owl files");
  await ide.button("Make it the entry").click();
  await ide.live("Proved secure");

  await ide.tab("Owl.toml");
  await ide.setText('entry = "a.owl"\nsuit = "hpke"\n');
  await textOf(ide.problems).toContain("unknown field suit");
  await ide.setText('entry = "a.owl"\n[[scenario]]\nname = "one"\nsteps = ["renamed()"]\n');
  await textOf(ide.problems).toContain("no def renamed");
  await ide.markers.first().waitFor();
});
