import { parse } from "smol-toml";
import { expect, test, vi } from "vitest";
import { call } from "../api/client";
import { messageOf, Refusal } from "./failures";

const said = (work: () => unknown): Promise<unknown> => Promise.resolve().then(work).catch(messageOf);

test("an exception's own text goes to the console, and only a refusal's to the user", async () => {
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  expect(await said(() => JSON.parse("{"))).toMatch(/^Something went wrong in the page. Try again/);
  expect(logged).toHaveBeenCalledWith(expect.any(SyntaxError));
  expect(messageOf(new Error("invalid distance"))).not.toContain("distance");
  expect(messageOf(undefined)).not.toContain("undefined");
  expect(messageOf(new DOMException("Failed to execute 'setItem'", "QuotaExceededError"))).toContain("storage is full");
  expect(await said(() => parse("a = 1\nb ="))).toBe("Mend Owl.toml in the editor first: line 2 is not valid TOML.");
  expect(messageOf(new Refusal("Choose another name."))).toBe("Choose another name.");
  logged.mockRestore();
});

test.each([
  [502, "<html>Bad Gateway</html>", "Try again in a moment"],
  [413, "<html>Request Entity Too Large</html>", "Remove some files"],
  [403, { message: "RBAC: access denied" }, "Reload the page"],
])("a proxy's %i is put in plain words", async (status, error, advice) => {
  expect(await said(() => call(Promise.resolve({ error, response: new Response(null, { status }) })))).toContain(
    advice,
  );
});
