import { History } from "lucide-react";
import type { ReactNode } from "react";
import { useWorkspace } from "../projects/store";
import { Empty, Pending } from "../ui/Empty";
import { moment } from "../ui/format";
import { StatusIcon } from "../ui/StatusIcon";
import { useLoaded } from "../ui/useLoaded";
import { copyToProject, fetchHistory } from "./history";
import { pickRun } from "./picked";
import { useShown } from "./shown";
import { useLatest } from "./store";
import { outcomeOf } from "./wording";

export function HistoryPane(): ReactNode {
  const project = useWorkspace((state) => state.project.id);
  const shown = useShown(({ run }) => run?.job.id);
  const latest = useLatest(({ run }) => `${run?.job.id} ${run?.job.status}`);
  const history = useLoaded(`${project} ${latest}`, () => fetchHistory(project));
  if (!history.value) return <Pending loaded={history} />;
  if (history.value.length === 0) {
    return (
      <Empty icon={History} title="No runs yet">
        Every run is kept here, with the text that it ran on.
      </Empty>
    );
  }
  return (
    <ol className="entries history" aria-label="Runs">
      {history.value.map(({ id, status, proof, created_at, expired }) => (
        <li key={id}>
          <button type="button" className="row grow" disabled={expired} onClick={() => pickRun(id)}>
            <StatusIcon status={outcomeOf({ status, proof }).look} />
            <span className="outcome">{outcomeOf({ status, proof }).words}</span>
            <span className="muted clip">{moment(created_at)}</span>
            {id === shown && <span className="badge warn">on show</span>}
            {expired && <span className="badge">expired</span>}
          </button>
          <button
            type="button"
            className="button quiet"
            title="As a project of its own"
            disabled={expired}
            onClick={() => copyToProject({ id, created_at })}
          >
            Open its text
          </button>
        </li>
      ))}
    </ol>
  );
}
