// The lines under the verdict that say which run it is of, and what any other is doing.
import { RotateCw, Square } from "lucide-react";
import type { ReactNode } from "react";
import { moment } from "../ui/format";
import { Message } from "../ui/Prose";
import { isFinal, type Run } from "./events";
import { dropPick, pickRun } from "./picked";
import type { Shown } from "./shown";
import { cancelRun, dismissFailure, runAfresh, useLatest } from "./store";
import { claimOfJob } from "./wording";

interface NoticeProps {
  title: string;
  text: string;
  tone?: "warn" | "bad";
  children?: ReactNode;
}

function Notice({ title, text, tone = "warn", children }: NoticeProps): ReactNode {
  return (
    <div className="row run-notice" role={tone === "bad" ? "alert" : undefined}>
      <span className={`badge ${tone}`}>{title}</span>
      <p className="grow muted">
        <Message text={text} />
      </p>
      {children}
    </div>
  );
}

function Action({ onClick, children }: { onClick: () => unknown; children: ReactNode }): ReactNode {
  return (
    <button type="button" className="button" onClick={onClick}>
      {children}
    </button>
  );
}

/** It stands apart from Run, so that a second click there cannot land on it. */
export function CancelButton({ cancel = cancelRun }: { cancel?: () => unknown }): ReactNode {
  return (
    <Action onClick={cancel}>
      <Square /> Cancel
    </Action>
  );
}

function Failure(): ReactNode {
  const failure = useLatest((latest) => latest.failure);
  if (!failure) return null;
  const { reason, retry } = failure;
  return (
    <Notice title="Could not run" tone="bad" text={retry ? `${reason} Trying again…` : reason}>
      <Action onClick={dismissFailure}>{retry ? "Stop trying" : "Dismiss"}</Action>
    </Notice>
  );
}

function OnShow({ run, editable, isLatest }: { run: Run; editable: boolean; isLatest: boolean }): ReactNode {
  const at = moment(run.job.created_at);
  if (!editable) return <Notice title="Stale" text={`This is the run of ${at}. The editor holds other text.`} />;
  if (!isLatest)
    return (
      <Notice title="From History" text={`This is the run of ${at}, on the editor's text.`}>
        <Action onClick={dropPick}>Close it</Action>
      </Notice>
    );
  if (!run.replayed) return null;
  return (
    <Notice title="Replayed" text={`This text was run on ${at}, and nothing ran now.`}>
      <Action onClick={runAfresh}>
        <RotateCw /> Run it again
      </Action>
    </Notice>
  );
}

function NotOnShow({ run: { job } }: { run: Run }): ReactNode {
  const show = <Action onClick={() => pickRun(job.id)}>Show it</Action>;
  if (!isFinal(job.status))
    return (
      <Notice title="Under way" text={`A run of other text is ${job.status}.`}>
        {show}
        <CancelButton />
      </Notice>
    );
  const { tone, headline } = claimOfJob(job);
  const outcome = tone === "good" ? job.status : headline.toLowerCase();
  return (
    <Notice title="Stale" text={`The last run was of older text: ${outcome}.`}>
      {show}
    </Notice>
  );
}

export function RunNotices({ shown: { run, editable } }: { shown: Shown }): ReactNode {
  const latest = useLatest((state) => state.run);
  const isLatest = run?.job.id === latest?.job.id;
  return (
    <>
      <Failure />
      {run && <OnShow run={run} editable={editable} isLatest={isLatest} />}
      {latest && !isLatest && (!run || !isFinal(latest.job.status)) && <NotOnShow run={latest} />}
    </>
  );
}
