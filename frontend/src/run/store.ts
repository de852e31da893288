// Drives the state machine of the open project's latest run against the server.
import { create } from "zustand";
import { backoffMs } from "../api/backoff";
import { ApiError, api, call, hasStatus } from "../api/client";
import { useSearching } from "../attack/live";
import { sameFiles, submitted } from "../projects/files";
import { currentProject, keepOnServer, rememberRun, useWorkspace } from "../projects/store";
import { messageOf } from "../ui/failures";
import { slug } from "../ui/format";
import { reportError } from "../ui/toasts";
import { isFinal, type Run, runOf } from "./events";
import { fetchRun, follow, jobParams, patiently } from "./follow";
import { type Effect, type Input, type Request, type State, step } from "./machine";
import { dropPick } from "./picked";

/** For the controls that start and stop runs. A view of results reads `useShown`. */
export const useLatest = create<State>(() => ({}));

export async function cancelJob(id: string): Promise<void> {
  await call(api.POST("/api/v1/jobs/{id}/cancel", jobParams(id))).catch((error) => {
    if (!hasStatus(error, 404)) throw error;
  });
}

/** One project's machine. Once the project is closed, it only sees its last submission through. */
class Runner {
  private state: State = {};
  private isOpen = true;
  private following = new AbortController();
  private timer?: ReturnType<typeof setTimeout>;

  constructor(private readonly project: string) {}

  send(input: Input): void {
    const [state, ...effects] = step(this.state, input);
    this.state = state;
    if (this.isOpen) useLatest.setState(state, true);
    for (const effect of effects) void this.perform(effect);
  }

  close(): void {
    this.isOpen = false;
    this.following.abort();
    clearTimeout(this.timer);
  }

  private async perform(effect: Effect): Promise<void> {
    switch (effect.type) {
      case "submit":
        return this.submit(effect.request, effect.replacing).catch((error) =>
          this.send({
            type: "refused",
            reason: messageOf(error),
            transient: error instanceof ApiError && error.transient,
          }),
        );
      case "cancel":
        return cancelJob(effect.job).catch((error) => {
          this.send({ type: "notCancelled" });
          reportError(error);
        });
      case "follow":
        return this.isOpen ? this.follow(effect.job, effect.run) : undefined;
      case "wait":
        clearTimeout(this.timer);
        if (this.isOpen) this.timer = setTimeout(() => this.send({ type: "retry" }), backoffMs(effect.tries));
    }
  }

  private async submit({ name, files, fresh }: Request, replacing?: string): Promise<void> {
    // The folder of an exported zip has this name, so `owl compile` there names the crate as this job does.
    const folder = slug(name).slice(0, 200);
    const { sessions } = useSearching.getState();
    const body = { files: submitted(files), name: folder, fresh, sessions, project: this.project };
    if (replacing) await cancelJob(replacing);
    const job = await call(api.POST("/api/v1/jobs", { body }));
    this.send({ type: "accepted", run: { ...runOf(job, body.files), replayed: isFinal(job.status) } });
    rememberRun(this.project, job.id);
  }

  private async follow(job: string, known?: Run): Promise<void> {
    this.following.abort();
    this.following = new AbortController();
    const { signal } = this.following;
    try {
      const start = known ?? (await patiently(() => fetchRun(job), signal));
      await follow(start, (run) => this.send({ type: "progress", run }), signal);
    } catch (error) {
      if (!signal.aborted) this.send({ type: "lost", reason: messageOf(error) });
    }
  }
}

let runner: Runner | undefined;

function run(fresh: boolean): void {
  // A project with a run is worth keeping on the server, edited or not.
  keepOnServer();
  dropPick();
  const { name, files } = currentProject();
  runner?.send({ type: "run", request: { name, files, fresh } });
}

export const startRun = (): void => run(false);
export const runAfresh = (): void => run(true);
export const cancelRun = (): void => runner?.send({ type: "cancel" });
export const dismissFailure = (): void => runner?.send({ type: "dismiss" });

/** The project remembers its latest job, so a reload or a second tab picks the same stream up. */
export function followProjectRuns(): void {
  useWorkspace.subscribe(({ project }, { project: before }) => {
    const switched = project.id !== before.id;
    if (switched) {
      runner?.close();
      runner = new Runner(project.id);
      useLatest.setState({}, true);
    } else if (useLatest.getState().failure && !sameFiles(project.files, before.files)) dismissFailure();
    if (project.job && (switched || project.job !== before.job)) runner?.send({ type: "found", job: project.job });
  });
}
