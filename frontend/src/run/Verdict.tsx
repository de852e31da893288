import { Download, Shield, ShieldAlert, ShieldCheck, ShieldX } from "lucide-react";
import type { ReactNode } from "react";
import { type Assumption, artifactUrl, type Job } from "../api/client";
import { useLive, useLiveResult } from "../lsp/live";
import { useFiles } from "../projects/store";
import { listed } from "../ui/format";
import { Message } from "../ui/Prose";
import { Assumptions } from "./Assumptions";
import { useRun, useStale } from "./store";
import { type Claim, claimOfCheck, claimOfJob, hangsOnHoles, proofOn } from "./wording";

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

/** `job` is the run of the editor's text, if there is one. */
function useClaim(job?: Job): { claim: Claim; assumptions?: Assumption[] } {
  const error = useRun((state) => state.error);
  const reconnecting = useRun((state) => state.reconnecting);
  const online = useLive((state) => state.online);
  const result = useLiveResult();
  if (error) return { claim: { tone: "bad", headline: "Could not run", detail: error } };
  if (reconnecting) return { claim: RECONNECTING };
  const judged = job ?? result;
  if (!judged) return { claim: online ? PROVING : UNCHECKED };
  const [claim, outcome] =
    "status" in judged ? [claimOfJob(judged), judged.status] : [claimOfCheck(judged), judged.verdict];
  const restsOnThem = outcome === "succeeded" || outcome === "accepted" || hangsOnHoles(judged);
  const isListed = restsOnThem && proofOn(judged.assumptions) !== "empty";
  return { claim, assumptions: isListed ? judged.assumptions : undefined };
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

function StaleRun({ job }: { job: Job }): ReactNode {
  const { tone, headline } = claimOfJob(job);
  return (
    <div className="row stale-run">
      <span className="badge warn">Stale</span>
      <p className="grow muted">
        The run below is of older text: {tone === "good" ? job.status : headline.toLowerCase()}.
      </p>
      <DownloadCrate job={job} />
    </div>
  );
}

/** The headline is always about the text in the editor, so an old success never stands over a broken protocol. */
export function Verdict(): ReactNode {
  const job = useRun((state) => state.run?.job);
  const stale = useStale();
  const files = useFiles();
  const { claim, assumptions } = useClaim(stale ? undefined : job);
  const Icon = SHIELDS[claim.tone];
  return (
    <section aria-label="Verdict">
      <div className="verdict stack" data-tone={claim.tone}>
        <div className="row">
          <Icon />
          <h2 className="grow" aria-live="polite">
            {claim.headline}
          </h2>
          {job && !stale && <DownloadCrate job={job} />}
        </div>
        <p className="muted">
          <Message text={claim.detail} />
        </p>
        {assumptions && <Assumptions assumptions={assumptions} files={files} />}
        {assumptions && <UncheckedFiles />}
      </div>
      {job && stale && <StaleRun job={job} />}
    </section>
  );
}
