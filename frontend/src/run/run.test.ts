import { describe, expect, test } from "vitest";
import { applyEvents } from "./events";
import { claimOfJob, outcomeOf } from "./wording";

const job = {
  status: "running",
  stages: [{ name: "check", status: "pending" }],
  diagnostics: [],
  artifacts: [],
  assumptions: [],
  verifiers: [],
};
const run = { job, sources: {}, defs: [], log: [] };
const def = { type: "def", name: "f", file: "main.owl", line: 1 };
const checked = { type: "stage", stage: { name: "check", status: "succeeded", ms: 12 } };
const log = { type: "log", stage: "check", lines: ["one", "two"] };

describe("events", () => {
  test("stages, defs and the log advance", () => {
    const after = applyEvents(run, [{ ...def, status: "proving" }, log, { ...def, status: "proved", ms: 3 }, checked]);
    expect(after.job.stages[0].status).toBe("succeeded");
    expect(after.defs.map(({ status }) => status)).toEqual(["proved"]);
    expect(after.log.map(({ text }) => text)).toEqual(["one", "two", "f proved after 3 ms", "succeeded after 12 ms"]);
  });

  test("a job that is queued again forgets its first attempt", () => {
    const after = applyEvents(run, [def, log, checked, { type: "status", status: "queued" }]);
    expect([after.job.stages[0].status, after.defs, after.log]).toEqual(["pending", [], []]);
  });

  test("success is not taken from the stream, which lacks the assumptions", () => {
    expect(applyEvents(run, [{ type: "status", status: "succeeded" }]).job.status).toBe("running");
  });

  test("replaying a finished job's events leaves its outcome alone", () => {
    const finished = { ...run, job: { ...job, status: "rejected" } };
    expect(applyEvents(finished, [{ type: "status", status: "queued" }, checked]).job).toBe(finished.job);
  });
});

describe("the verdict", () => {
  const builtin = { name: "builtin", version: "1", verdict: "accepted" };
  const claim = (changes) => claimOfJob({ ...job, status: "succeeded", ...changes });

  test("names Verus only if Verus accepted", () => {
    expect(claim({ verifiers: [builtin] }).detail).toMatch(/by the built-in validator\. Verus did not run/);
    expect(claim({ verifiers: [builtin, { ...builtin, name: "verus" }] }).detail).toMatch(/and Verus 1\.$/);
    expect(claim({ verifiers: [builtin, { ...builtin, name: "verus", verdict: "undecided" }] }).detail).not.toMatch(
      /and Verus/,
    );
  });

  test("does not say verified without a verifier", () => {
    expect(claim({}).headline).toBe("Proved secure");
  });

  test.each([
    [{ allowed: true }, "Proved and verified, assuming 1 hole"],
    [{ allowed: false }, "Undecided: the proof has 1 hole"],
    [{ allowed: true, kind: "nothing-proved" }, "Undecided: nothing to prove"],
  ])("of a job that succeeded with the hole %j", (hole, headline) => {
    const assumptions = [{ group: "hole", ...hole }];
    expect(claim({ verifiers: [builtin], assumptions })).toMatchObject({ tone: "warn", headline });
  });

  test("does not blame a hole for a stage that was stopped", () => {
    const stopped = { status: "undecided", error: "Out of time.", assumptions: [{ group: "hole", allowed: true }] };
    expect(claim(stopped).detail).toBe("Out of time.");
  });

  test("in the history, a stored success with a hole is undecided", () => {
    expect(outcomeOf({ status: "succeeded", proof: "incomplete" })).toEqual({ look: "undecided", words: "undecided" });
  });
});
