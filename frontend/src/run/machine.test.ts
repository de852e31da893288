import { describe, expect, test } from "vitest";
import { isRunning, step } from "./machine";
import { shownOf } from "./shown";

const text = (source) => ({ "main.owl": source });
const request = (source, fresh = false) => ({ files: text(source), fresh });
const runOf = (id, source, status = "running") => ({ job: { id, status }, sources: text(source) });

const press = (source, fresh = false) => ({ type: "run", request: request(source, fresh) });
const accepted = (...run) => ({ type: "accepted", run: runOf(...run) });
const progress = (...run) => ({ type: "progress", run: runOf(...run) });
const refused = (transient) => ({ type: "refused", reason: "No.", transient });
const [CANCEL, DISMISS, RETRY] = ["cancel", "dismiss", "retry"].map((type) => ({ type }));
const RUNNING_A = [press("a"), accepted("1", "a")];

function describeEffect({ type, job, request, replacing }) {
  const words = [type, job, request?.files["main.owl"], request?.fresh && "afresh", replacing && `over ${replacing}`];
  return words.filter(Boolean).join(" ");
}

/** The state after these inputs, and all that the machine asked for. */
function play(...inputs) {
  let state = {};
  const done = inputs.flatMap((input) => {
    const [next, ...effects] = step(state, input);
    state = next;
    return effects.map(describeEffect);
  });
  return { state, done };
}

describe("pressing Run", () => {
  test("twice makes one job, whether or not the server has answered in between", () => {
    for (const inputs of [
      [press("a"), press("a"), accepted("1", "a")],
      [...RUNNING_A, press("a")],
    ]) {
      const { state, done } = play(...inputs);
      expect([done, isRunning(state, text("a"))]).toEqual([["submit a", "follow 1"], true]);
    }
  });

  test("on new text replaces the job that is under way, and leaves one that has ended", () => {
    expect(play(...RUNNING_A, press("b")).done.at(-1)).toBe("submit b over 1");
    expect(play(...RUNNING_A, progress("1", "a", "rejected"), press("b")).done.at(-1)).toBe("submit b");
  });

  test("before the server has answered replaces that job with the last text only", () => {
    expect(play(press("a"), press("b"), press("c"), accepted("1", "a")).done).toEqual([
      "submit a",
      "follow 1",
      "submit c over 1",
    ]);
    expect(play(press("a"), press("b"), press("a"), accepted("1", "a")).done).toEqual(["submit a", "follow 1"]);
  });

  test("just after a reload replaces a job of which only the id is known", () => {
    expect(play({ type: "found", job: "1" }, press("b")).done).toEqual(["follow 1", "submit b over 1"]);
  });

  test("just after Cancel runs the same text again", () => {
    expect(play(...RUNNING_A, CANCEL, press("a")).done.slice(2)).toEqual(["cancel 1", "submit a over 1"]);
    expect(play(...RUNNING_A, CANCEL, { type: "notCancelled" }, press("a")).done.slice(2)).toEqual(["cancel 1"]);
  });

  test("afresh is passed on", () => {
    expect(play(press("a"), accepted("1", "a", "succeeded"), press("a", true)).done.at(-1)).toBe("submit a afresh");
  });
});

test("Cancel before the server has answered cancels the job that it names", () => {
  expect(play(press("a"), CANCEL, accepted("1", "a")).done).toEqual(["submit a", "follow 1", "cancel 1"]);
});

test("news of a replaced job changes nothing", () => {
  const { state } = play(...RUNNING_A, press("b"), accepted("2", "b"), progress("1", "a", "cancelled"));
  expect(state.run).toEqual(runOf("2", "b"));
});

describe("a failure", () => {
  test.each([[DISMISS], [CANCEL], [press("a")], [{ type: "found", job: "1" }]])("is cleared by %j", (input) => {
    expect(play(press("a"), refused(false)).state.failure.reason).toBe("No.");
    expect(play(press("a"), refused(false), input).state.failure).toBeUndefined();
  });

  test("that may pass is tried again, and goes with its cause", () => {
    const { state, done } = play(press("a"), refused(true), RETRY, refused(true), RETRY, accepted("1", "a"));
    expect(done).toEqual(["submit a", "wait", "submit a", "wait", "submit a", "follow 1"]);
    expect(state.failure).toBeUndefined();
  });

  test("is not tried again if it is final, or once it is dismissed", () => {
    expect(play(press("a"), refused(false), RETRY).done).toEqual(["submit a"]);
    expect(play(press("a"), refused(true), DISMISS, RETRY).done).toEqual(["submit a", "wait"]);
    const { state, done } = play(press("a"), refused(true), RETRY, DISMISS, refused(true));
    expect([done, state.failure]).toEqual([["submit a", "wait", "submit a"], undefined]);
  });

  test("of text that has been replaced is not shown", () => {
    const { state, done } = play(press("a"), press("b"), refused(false));
    expect([done, state.failure]).toEqual([["submit a", "submit b"], undefined]);
  });

  test("is made of a job that is lost on its way, and not of an old one that has gone", () => {
    const lost = { type: "lost", reason: "Gone." };
    expect(play(...RUNNING_A, lost).state).toEqual({ failure: { reason: "Gone.", tries: 0 } });
    expect(play({ type: "found", job: "1" }, lost).state).toEqual({});
  });
});

describe("what is on show", () => {
  const live = { verdict: "accepted" };
  const [ofA, ofB] = [runOf("1", "a"), runOf("2", "b")];
  const files = { ...text("b"), "README.md": "No run reads this." };

  test("is the editor's text, with the latest run only if that is of this text", () => {
    expect(shownOf(files, { live, latest: ofB })).toEqual({ editable: true, files, live, run: ofB });
    expect(shownOf(files, { live, latest: ofA })).toEqual({ editable: true, files, live });
  });

  test("has nothing of the editor's if a run of other text is picked", () => {
    expect(shownOf(files, { live, latest: ofB, picked: ofA })).toEqual({ editable: false, files: text("a"), run: ofA });
  });

  test("has no run that started from another file than the editor's check does", () => {
    const ofLibrary = { ...ofB, job: { ...ofB.job, entry: "library.owl" } };
    expect(shownOf(files, { live, entry: "library.owl", latest: ofLibrary }).run).toBe(ofLibrary);
    for (const entry of ["main.owl", undefined]) {
      expect(shownOf(files, { live, entry, latest: ofLibrary }).run).toBeUndefined();
      expect(shownOf(files, { live, entry, picked: ofLibrary }).editable).toBe(false);
    }
  });

  test("stays editable if the picked run is of the editor's text", () => {
    expect(shownOf(files, { live, latest: ofA, picked: ofB })).toEqual({ editable: true, files, live, run: ofB });
  });
});
