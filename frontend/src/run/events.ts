import type { Job, Schemas } from "../api/client";
import type { Files } from "../projects/files";
import { milliseconds } from "../ui/format";

export type JobEvent = Schemas["JobEvent"];
export type DefState = Omit<Extract<JobEvent, { type: "def" }>, "type">;

export interface LogLine {
  stage: string;
  text: string;
}

/** A job, with the text that it ran on and what its stream has said so far. */
export interface Run {
  job: Job;
  sources: Files;
  defs: DefState[];
  log: LogLine[];
  /** Whether Run was answered with a job that had ended already. */
  replayed?: boolean;
  /** Whether its stream has broken off. */
  reconnecting?: boolean;
}

export const isFinal = (status: Job["status"]): boolean => status !== "queued" && status !== "running";

/** The job as it was before its first event. */
function rewound(job: Job): Job {
  const stages = job.stages.map((stage) => ({ ...stage, status: "pending" as const, ms: null, detail: null }));
  return { ...job, status: "queued", stages, diagnostics: [], artifacts: [], goals: [], search: null };
}

/** A run whose events are yet to be read. */
export function runOf(job: Job, sources: Files): Run {
  return { job: isFinal(job.status) ? job : rewound(job), sources, defs: [], log: [] };
}

function advance(job: Job, event: JobEvent): Job {
  switch (event.type) {
    case "status":
      // A final status arrives only with the whole job, so that no verdict is ever shown without its assumptions.
      if (isFinal(event.status)) return job;
      return event.status === "queued" ? rewound(job) : { ...job, status: event.status, search: event.search };
    case "stage":
      return { ...job, stages: job.stages.map((stage) => (stage.name === event.stage.name ? event.stage : stage)) };
    case "diagnostic":
      return { ...job, diagnostics: [...job.diagnostics, event.diagnostic] };
    case "artifact":
      return { ...job, artifacts: [...job.artifacts, event.artifact] };
    default:
      return job;
  }
}

function outcome({ status, ms, detail }: { status: string; ms?: number | null; detail?: string | null }): string {
  return `${status} after ${milliseconds(ms ?? 0)}${detail ? `: ${detail}` : ""}`;
}

export function applyEvents(run: Run, events: JobEvent[]): Run {
  let { job, defs } = run;
  let log = [...run.log];
  for (const event of events) {
    if (!isFinal(job.status)) job = advance(job, event);
    if (event.type === "log") {
      for (const text of event.lines) log.push({ stage: event.stage, text });
    } else if (event.type === "def") {
      const others = defs.filter(
        ({ name, file, line }) => name !== event.name || file !== event.file || line !== event.line,
      );
      defs = [...others, event];
      if (event.ms != null && event.status !== "waiting" && event.status !== "proving")
        log.push({ stage: "check", text: `${event.name} ${outcome(event)}` });
    } else if (event.type === "stage" && event.stage.ms != null) {
      log.push({ stage: event.stage.name, text: outcome(event.stage) });
    } else if (event.type === "status" && event.search) {
      log.push({ stage: "check", text: event.search.summary });
    } else if (event.type === "status" && event.status === "queued") {
      defs = [];
      log = [];
    }
  }
  return { ...run, job, defs, log };
}
