import { Download, Shield, ShieldAlert, ShieldCheck, ShieldX } from "lucide-react";
import type { ReactNode } from "react";
import { type Assumption, artifactUrl, type Job } from "../api/client";
import { Place } from "../editor/Place";
import { useLive, useLiveResult } from "../lsp/live";
import { Message } from "../ui/Prose";
import { useRun, useStale } from "./store";
import { type Claim, claimOfCheck, claimOfJob, holesIn } from "./wording";

const SHIELDS = { good: ShieldCheck, warn: ShieldAlert, bad: ShieldX, muted: Shield };

export function Assumptions({ assumptions }: { assumptions: Assumption[] }): ReactNode {
  if (assumptions.length === 0)
    return (
      <p className="keys assumptions">
        The program adds no assumption. Every proof assumes secure primitives and static corruption.
      </p>
    );
  const holes = holesIn(assumptions);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the list scrolls, so the keyboard must reach it
    <ul className="assumptions" aria-label="Assumptions" tabIndex={0}>
      {[...holes, ...assumptions.filter((assumption) => !holes.includes(assumption))].map((assumption) => (
        <li key={JSON.stringify(assumption)} className="row">
          <span className={assumption.group === "hole" ? "badge bad" : "badge"}>
            {assumption.group === "hole" ? "hole" : "assumes"}
          </span>
          <span className="grow">
            <Message text={assumption.message} />
          </span>
          <Place at={assumption} />
        </li>
      ))}
    </ul>
  );
}

export function DownloadCrate({ job }: { job: Job }): ReactNode {
  if (job.status !== "succeeded" || !job.artifacts.some(({ name }) => name === "crate.tar.gz")) return null;
  return (
    <a className="button" href={artifactUrl(job.id, "crate.tar.gz")} download>
      <Download /> Download crate
    </a>
  );
}

function useClaim(): { claim: Claim; assumptions?: Assumption[] } {
  const job = useRun((state) => state.run?.job);
  const error = useRun((state) => state.error);
  const reconnecting = useRun((state) => state.reconnecting);
  const online = useLive((state) => state.online);
  const result = useLiveResult();
  if (error) return { claim: { tone: "bad", headline: "Could not run", detail: error } };
  if (reconnecting)
    return {
      claim: {
        tone: "warn",
        headline: "Reconnecting",
        detail: "The run's results will follow as soon as the server answers.",
      },
    };
  if (job) return { claim: claimOfJob(job), assumptions: job.status === "succeeded" ? job.assumptions : undefined };
  if (result)
    return { claim: claimOfCheck(result), assumptions: result.verdict === "accepted" ? result.assumptions : undefined };
  if (online) return { claim: { tone: "muted", headline: "Proving…", detail: "The checker follows your typing." } };
  return {
    claim: {
      tone: "muted",
      headline: "Not checked yet",
      detail: "Press Run to prove the protocol and compile it to verified Rust.",
    },
  };
}

export function Verdict(): ReactNode {
  const { claim, assumptions } = useClaim();
  const job = useRun((state) => state.run?.job);
  const stale = useStale();
  const Icon = SHIELDS[claim.tone];
  return (
    <section className="verdict stack" aria-label="Verdict" data-tone={stale ? "muted" : claim.tone}>
      <div className="row">
        <Icon />
        <div className="grow" role="status">
          <div className="row">
            <h2>{claim.headline}</h2>
            {stale && <span className="badge warn">Stale: of older text</span>}
          </div>
          <p className="muted">
            <Message text={claim.detail} />
          </p>
        </div>
        {job && <DownloadCrate job={job} />}
      </div>
      {assumptions && <Assumptions assumptions={assumptions} />}
    </section>
  );
}
