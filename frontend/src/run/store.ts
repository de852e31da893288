import { create } from "zustand";
import { backoffMs } from "../api/backoff";
import { ApiError, api, call, type Job } from "../api/client";
import { entryOf, type Files, sameFiles, submitted } from "../projects/files";
import { change, currentProject, findProject, keep, useFiles, useWorkspace } from "../projects/store";
import { messageOf } from "../ui/failures";
import { slug } from "../ui/format";
import { applyEvents, isFinal, type JobEvent, type Run, rewound } from "./events";

/** Events are shown in batches, so that a flood of them costs a few renders. */
const BATCH_MS = 40;

interface RunState {
  run?: Run;
  submitting: boolean;
  reconnecting: boolean;
  /** Why the run could not be started or shown. */
  error?: string;
}

const IDLE: RunState = { run: undefined, submitting: false, reconnecting: false, error: undefined };

export const useRun = create<RunState>(() => IDLE);

export const isBusy = ({ run, submitting }: RunState): boolean => submitting || (!!run && !isFinal(run.job.status));

/** Whether the results on show are of other text than the editor's. */
export function useStale(): boolean {
  const files = useFiles();
  return useRun(({ run }) => run !== undefined && !sameFiles(run.sources, submitted(files)));
}

export const jobParams = (id: string): { params: { path: { id: string } } } => ({
  params: { path: { id } },
});

let following = new AbortController();

function stopFollowing(): AbortSignal {
  following.abort();
  following = new AbortController();
  return following.signal;
}

/** Reads the stream from `after` until it ends or breaks, and gives the last id seen. */
function readEvents(id: string, after: number, signal: AbortSignal): Promise<number> {
  const source = new EventSource(`/api/v1/jobs/${id}/events?after=${after}`);
  const { promise, resolve } = Promise.withResolvers<number>();
  let last = after;
  let batch: JobEvent[] = [];
  function flush(): void {
    const { run } = useRun.getState();
    if (run && !signal.aborted && batch.length > 0) useRun.setState({ run: applyEvents(run, batch) });
    batch = [];
  }
  function finish(): void {
    source.close();
    flush();
    resolve(last);
  }
  source.onopen = () => useRun.setState({ reconnecting: false });
  source.onerror = finish;
  source.onmessage = (message: MessageEvent<string>) => {
    const event: JobEvent = JSON.parse(message.data);
    last = Number(message.lastEventId);
    if (batch.push(event) === 1) setTimeout(flush, BATCH_MS);
    if (event.type === "status" && isFinal(event.status)) finish();
  };
  signal.addEventListener("abort", finish);
  return promise;
}

/** Tries until the server answers, however long it is away. */
async function patiently<Value>(signal: AbortSignal, attempt: () => Promise<Value | undefined>): Promise<Value> {
  for (let failures = 0; ; failures += 1) {
    const value = await attempt().catch((error) => {
      if (!(error instanceof ApiError && error.transient)) throw error;
    });
    signal.throwIfAborted();
    useRun.setState({ reconnecting: value === undefined });
    if (value !== undefined) return value;
    await new Promise((resolve) => setTimeout(resolve, backoffMs(failures)));
    signal.throwIfAborted();
  }
}

const fetchJob = (id: string): Promise<Job> => call(api.GET("/api/v1/jobs/{id}", jobParams(id)));

async function follow(job: Job, sources: Files, signal: AbortSignal): Promise<void> {
  useRun.setState({ ...IDLE, run: { job: isFinal(job.status) ? job : rewound(job), sources, defs: [], log: [] } });
  let last = 0;
  const finished = await patiently(signal, async () => {
    last = await readEvents(job.id, last, signal);
    const latest = await fetchJob(job.id);
    return isFinal(latest.status) ? latest : undefined;
  });
  useRun.setState(({ run }) => ({ run: run && { ...run, job: finished } }));
}

async function guarded(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const signal = stopFollowing();
  await work(signal).catch((error) => signal.aborted || useRun.setState({ ...IDLE, error: messageOf(error) }));
}

function showJob(id: string): Promise<void> {
  return guarded(async (signal) => {
    const [job, { files }] = await patiently(signal, () =>
      Promise.all([fetchJob(id), call(api.GET("/api/v1/jobs/{id}/sources", jobParams(id)))]),
    );
    await follow(job, files, signal);
  });
}

export const selectJob = (job: string): void => keep({ ...currentProject(), job });

export async function startRun(): Promise<void> {
  if (useRun.getState().submitting) return;
  const { id, name, files } = currentProject();
  // A project with a run is worth keeping on the server, edited or not.
  if (currentProject().revision === 0) change({});
  useRun.setState({ submitting: true, error: undefined });
  try {
    // The folder of an exported zip has this name, so `owl compile` there names the crate as this job does.
    const body = { files: submitted(files), entry: entryOf(files), name: slug(name).slice(0, 200), project: id };
    const job = await call(api.POST("/api/v1/jobs", { body }));
    if (id === currentProject().id) void guarded((signal) => follow(job, body.files, signal));
    const project = findProject(id);
    if (project) keep({ ...project, job: job.id });
  } catch (error) {
    useRun.setState({ submitting: false, error: messageOf(error) });
  }
}

export async function cancelRun(): Promise<void> {
  const { run } = useRun.getState();
  if (run) await call(api.POST("/api/v1/jobs/{id}/cancel", jobParams(run.job.id)));
}

/** The project remembers its run, so a reload or a second tab picks the same stream up. */
export function followProjectRuns(): void {
  useWorkspace.subscribe(({ project }, before) => {
    const switched = project.id !== before.project.id;
    if (!switched && (project.job === before.project.job || project.job === useRun.getState().run?.job.id)) return;
    stopFollowing();
    useRun.setState(IDLE);
    if (project.job) void showJob(project.job);
  });
}
