// Reading one run from the server, to its end.
import { backoffMs } from "../api/backoff";
import { ApiError, api, call, type Job } from "../api/client";
import { applyEvents, isFinal, type JobEvent, type Run, runOf } from "./events";

/** Events are shown in batches, so that a flood of them costs a few renders. */
const BATCH_MS = 40;

export const jobParams = (id: string): { params: { path: { id: string } } } => ({
  params: { path: { id } },
});

const fetchJob = (id: string): Promise<Job> => call(api.GET("/api/v1/jobs/{id}", jobParams(id)));

export async function fetchRun(id: string): Promise<Run> {
  const [job, { files }] = await Promise.all([fetchJob(id), call(api.GET("/api/v1/jobs/{id}/sources", jobParams(id)))]);
  return runOf(job, files);
}

/** Reads the stream from `after` until it ends or breaks, and gives the last id seen. It opens with an empty batch. */
function readEvents(
  id: string,
  after: number,
  take: (batch: JobEvent[]) => void,
  signal: AbortSignal,
): Promise<number> {
  const source = new EventSource(`/api/v1/jobs/${id}/events?after=${after}`);
  const { promise, resolve } = Promise.withResolvers<number>();
  let last = after;
  let batch: JobEvent[] = [];
  function flush(): void {
    if (batch.length > 0) take(batch);
    batch = [];
  }
  function finish(): void {
    source.close();
    flush();
    resolve(last);
  }
  source.onopen = () => take([]);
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
export async function patiently<Value>(
  attempt: () => Promise<Value | undefined>,
  signal: AbortSignal,
  onSilence?: () => void,
): Promise<Value> {
  for (let failures = 0; ; failures += 1) {
    signal.throwIfAborted();
    const value = await attempt().catch((error) => {
      if (!(error instanceof ApiError && error.transient)) throw error;
    });
    signal.throwIfAborted();
    if (value !== undefined) return value;
    onSilence?.();
    await new Promise((resolve) => setTimeout(resolve, backoffMs(failures)));
  }
}

/** Reports the run as it starts and after each change, and never once `signal` is aborted. */
export async function follow(start: Run, report: (run: Run) => void, signal: AbortSignal): Promise<void> {
  const { id } = start.job;
  let run = start;
  let last = 0;
  function update(next: Run): void {
    run = next;
    if (!signal.aborted) report(run);
  }
  async function readToTheEnd(): Promise<Job | undefined> {
    last = await readEvents(id, last, (batch) => update({ ...applyEvents(run, batch), reconnecting: false }), signal);
    const latest = await fetchJob(id);
    return isFinal(latest.status) ? latest : undefined;
  }
  update(start);
  const job = await patiently(readToTheEnd, signal, () => update({ ...run, reconnecting: !isFinal(run.job.status) }));
  update({ ...run, job, reconnecting: false });
}
