// A project's latest run, as a state machine. It does no I/O: each step says what should be done next.
import { type Files, sameFiles, submitted } from "../projects/files";
import { isFinal, type Run } from "./events";

export interface Request {
  /** The project's name and files, as they were when Run was pressed. */
  name: string;
  files: Files;
  /** Whether to run even if the server could replay an earlier job. */
  fresh: boolean;
}

export interface State {
  /** The latest job's id. After a reload it is known before `run` is. */
  job?: string;
  run?: Run;
  /** Whether the server has been asked to cancel that job. */
  stopping?: boolean;
  /** The request that the server has not answered yet. */
  sending?: Request;
  /** What the user has asked for since. It waits for the answer, which names the job to cancel. */
  afterwards?: Request | "cancel";
  /** Why the last request did not run, and the request itself if the cause may pass. */
  failure?: { reason: string; retry?: Request; tries: number };
}

export type Input =
  | { type: "run"; request: Request }
  | { type: "cancel" }
  /** The user has closed the failure, or has edited the text that it was about. */
  | { type: "dismiss" }
  | { type: "retry" }
  | { type: "accepted"; run: Run }
  | { type: "refused"; reason: string; transient: boolean }
  | { type: "notCancelled" }
  /** The project names a job that was started before a reload, or in another tab. */
  | { type: "found"; job: string }
  | { type: "progress"; run: Run }
  | { type: "lost"; reason: string };

export type Effect =
  | { type: "submit"; request: Request; replacing?: string }
  | { type: "cancel"; job: string }
  | { type: "follow"; job: string; run?: Run }
  | { type: "wait"; tries: number };

type Step = [State, ...Effect[]];

const sameProgram = (left: Files, right: Files): boolean => sameFiles(submitted(left), submitted(right));

/** The job that may still hold a worker. */
export const activeJob = ({ job, run }: State): string | undefined =>
  run && isFinal(run.job.status) ? undefined : job;

/** Whether these files are on their way to a verdict already. */
export function isRunning(state: State, files: Files): boolean {
  const { sending, afterwards, run, stopping } = state;
  const wanted = afterwards ?? sending;
  if (wanted) return wanted !== "cancel" && sameProgram(wanted.files, files);
  return !!run && !!activeJob(state) && !stopping && sameProgram(run.sources, files);
}

function submit(state: State, request: Request): Step {
  const replacing = activeJob(state);
  return [
    { ...state, sending: request },
    { type: "submit", request, replacing },
  ];
}

function start(state: State, request: Request): Step {
  const cleared = { ...state, failure: undefined };
  if (!state.sending) return isRunning(state, request.files) ? [cleared] : submit(cleared, request);
  return [{ ...cleared, afterwards: sameProgram(state.sending.files, request.files) ? undefined : request }];
}

function cancel(state: State): Step {
  const cleared = { ...state, failure: undefined };
  if (state.sending) return [{ ...cleared, afterwards: "cancel" }];
  const job = activeJob(state);
  if (!job) return [cleared];
  return [
    { ...cleared, stopping: true },
    { type: "cancel", job },
  ];
}

/** Ends a submission, and does what was asked for while it was on its way. */
function answered(state: State, afterwards: State["afterwards"]): Step {
  const idle = { ...state, sending: undefined, afterwards: undefined };
  if (!afterwards) return [idle];
  return afterwards === "cancel" ? cancel(idle) : start(idle, afterwards);
}

/** A request that is being tried again is given up with its failure. */
function dismiss(state: State): Step {
  return state.failure && state.sending ? cancel(state) : [{ ...state, failure: undefined }];
}

export function step(state: State, input: Input): Step {
  switch (input.type) {
    case "run":
      return start(state, input.request);
    case "cancel":
      return cancel(state);
    case "dismiss":
      return dismiss(state);
    case "retry":
      return state.failure?.retry && !state.sending ? submit(state, state.failure.retry) : [state];
    case "accepted": {
      const { run } = input;
      const [next, ...effects] = answered({ job: run.job.id, run }, state.afterwards);
      return [next, { type: "follow", job: run.job.id, run }, ...effects];
    }
    case "refused": {
      if (state.afterwards) return answered(state, state.afterwards);
      const tries = (state.failure?.tries ?? 0) + 1;
      const failure = { reason: input.reason, retry: input.transient ? state.sending : undefined, tries };
      const next = { ...state, sending: undefined, failure };
      return input.transient ? [next, { type: "wait", tries }] : [next];
    }
    case "notCancelled":
      return [{ ...state, stopping: false }];
    case "found":
      if (input.job === state.job) return [state];
      return [
        { job: input.job, sending: state.sending, afterwards: state.afterwards },
        { type: "follow", job: input.job },
      ];
    case "progress":
      return [input.run.job.id === state.job ? { ...state, run: input.run } : state];
    case "lost": {
      // An old job that has gone is no failure, but one that the user was waiting for is.
      const failure = state.run && activeJob(state) ? { reason: input.reason, tries: 0 } : state.failure;
      return [{ sending: state.sending, afterwards: state.afterwards, failure }];
    }
  }
}
