import { Download, Shield, ShieldAlert, ShieldCheck, ShieldX } from "lucide-react";
import type { ReactNode } from "react";
import { type Assumption, artifactUrl, type Diagnostic, type Job } from "../api/client";
import { useView } from "../app/view";
import { SearchLine } from "../attack/SearchLine";
import { useSearch } from "../attack/useSearch";
import { goTo } from "../editor/Place";
import { useLive } from "../lsp/live";
import { listed } from "../ui/format";
import { Message } from "../ui/Prose";
import { Assumptions } from "./Assumptions";
import { isFinal } from "./events";
import { Goals } from "./Goals";
import { activeJob } from "./machine";
import { CancelButton, RunNotices } from "./RunNotices";
import type { Shown } from "./shown";
import { cancelJob, useLatest } from "./store";
import { type Claim, claimOfCheck, claimOfJob, hangsOnHoles, proofOn, REFUTED } from "./wording";

const SHIELDS = { good: ShieldCheck, warn: ShieldAlert, bad: ShieldX, muted: Shield };

const PROVING: Claim = { tone: "muted", headline: "Proving…", detail: "The checker follows your typing." };
const UNCHECKED: Claim = {
  tone: "muted",
  headline: "Not checked yet",
  detail: "Press Run to prove the protocol and compile it to verified Rust.",
};
const RECONNECTING: Claim = {
  tone: "warn",
  headline: "Reconnecting",
  detail: "The run's results will follow as soon as the server answers.",
};

function DownloadCrate({ job }: { job: Job }): ReactNode {
  const isProved = job.proof === "complete" || job.proof === "assuming";
  if (!isProved || !job.artifacts.some(({ name }) => name === "crate.tar.gz")) return null;
  return (
    <a className="button" href={artifactUrl(job.id, "crate.tar.gz")} download>
      <Download /> Download crate
    </a>
  );
}

interface Judgement {
  claim: Claim;
  /** What the claim rests on, if it is one of security. */
  assumptions?: Assumption[];
  /** The first thing to mend. A hole has its own line among the assumptions. */
  error?: Diagnostic;
}

function judgementOf({ run, live }: Shown, online: boolean): Judgement {
  if (run?.reconnecting) return { claim: RECONNECTING };
  const judged = run?.job ?? live;
  if (!judged) return { claim: online ? PROVING : UNCHECKED };
  const [claim, outcome] =
    "status" in judged ? [claimOfJob(judged), judged.status] : [claimOfCheck(judged), judged.verdict];
  const restsOnThem = outcome === "succeeded" || outcome === "accepted" || hangsOnHoles(judged);
  if (restsOnThem)
    return { claim, assumptions: proofOn(judged.assumptions) === "empty" ? undefined : judged.assumptions };
  const errors = judged.diagnostics.filter(({ severity }) => severity === "error");
  return { claim, error: errors.find(({ undecided }) => !undecided) ?? errors[0] };
}

function ErrorLink({ error }: { error: Diagnostic }): ReactNode {
  function show(): void {
    useView.setState({ inspector: "Problems" });
    goTo(error);
  }
  return (
    <button type="button" className="link" title={error.message} onClick={show}>
      Go to the error at {error.file}:{error.line}
    </button>
  );
}

function UncheckedFiles(): ReactNode {
  const unreached = useLive((live) => live.unreached);
  if (unreached.length === 0) return null;
  return (
    <p className="assumptions warn">
      Not checked, since the entry file does not include {unreached.length > 1 ? "them" : "it"}: {listed(unreached)}.
    </p>
  );
}

/** For the job on show, or the one that is about to be. An active job that is not on show has its own notice. */
function Cancel({ job }: { job?: Job }): ReactNode {
  const latest = useLatest();
  if (job && !isFinal(job.status))
    return job.id === latest.job ? <CancelButton /> : <CancelButton cancel={() => cancelJob(job.id)} />;
  return latest.sending && !latest.failure && !activeJob(latest) && <CancelButton />;
}

export function Verdict({ shown }: { shown: Shown }): ReactNode {
  const job = shown.run?.job;
  const online = useLive((live) => live.online);
  const search = useSearch(shown);
  const { assumptions, error, ...judgement } = judgementOf(shown, online);
  const claim = assumptions && search?.status === "found" ? REFUTED : judgement.claim;
  const goals = job?.goals.length ? job.goals : shown.live?.report.goals;
  const Icon = SHIELDS[claim.tone];
  return (
    <section aria-label="Verdict">
      <div className="verdict stack" data-tone={claim.tone}>
        <div className="row">
          <Icon />
          <h2 className="grow" aria-live="polite">
            {claim.headline}
          </h2>
          {job && <DownloadCrate job={job} />}
          <Cancel job={job} />
        </div>
        <p className="muted">
          <Message text={claim.detail} /> {error && <ErrorLink error={error} />}
        </p>
        <SearchLine search={search} />
        {goals && <Goals goals={goals} attacks={search?.attacks ?? []} />}
        {assumptions && <Assumptions assumptions={assumptions} shown={shown} />}
        {assumptions && shown.editable && <UncheckedFiles />}
      </div>
      <RunNotices shown={shown} />
    </section>
  );
}
