import { History } from "lucide-react";
import type { ReactNode } from "react";
import { api, call } from "../api/client";
import { createProject } from "../projects/navigation";
import { currentProject, useWorkspace } from "../projects/store";
import { Empty, Pending } from "../ui/Empty";
import { moment } from "../ui/format";
import { StatusIcon } from "../ui/StatusIcon";
import { useLoaded } from "../ui/useLoaded";
import { fetchHistory } from "./history";
import { jobParams, selectJob, useRun } from "./store";
import { outcomeOf } from "./wording";

async function openSources(id: string, at: string): Promise<void> {
  const { files } = await call(api.GET("/api/v1/jobs/{id}/sources", jobParams(id)));
  createProject(`${currentProject().name}, as of ${moment(at)}`, files);
}

export function HistoryPane(): ReactNode {
  const project = useWorkspace((state) => state.project.id);
  const shown = useRun((state) => state.run?.job.id);
  const status = useRun((state) => state.run?.job.status);
  const history = useLoaded(`${project} ${shown} ${status}`, () => fetchHistory(project));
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
      {history.value.map(({ id, status, proof, created_at }) => (
        <li key={id}>
          <button type="button" className="row grow" onClick={() => selectJob(id)}>
            <StatusIcon status={outcomeOf({ status, proof }).look} />
            <span className="outcome">{outcomeOf({ status, proof }).words}</span>
            <span className="muted clip">{moment(created_at)}</span>
            {id === shown && <span className="badge warn">on show</span>}
          </button>
          <button type="button" className="button quiet" onClick={() => openSources(id, created_at)}>
            Open its text
          </button>
        </li>
      ))}
    </ol>
  );
}
