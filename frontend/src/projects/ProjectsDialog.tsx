import { Download, FolderOpen, Pencil, Plus, Trash2, Upload } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useSession } from "../app/session";
import { ask } from "../ui/ask";
import { closeDialog, Dialog } from "../ui/Dialog";
import { counted, moment } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { useLoaded } from "../ui/useLoaded";
import { renameProject } from "./actions";
import { createBlankProject, deleteProject, heldProjects, openProject } from "./navigation";
import { compareWithServer } from "./saving";
import { currentProject } from "./store";
import { exportZip, pickFiles } from "./transfer";
import { claimUnowned, countUnowned } from "./unowned";

function closing(action: () => unknown): () => unknown {
  return () => {
    closeDialog();
    return action();
  };
}

function confirmDeletion(id: string, name: string, version?: string): void {
  ask({
    title: `Delete ${name}?`,
    warning:
      "It will be gone from this browser and from the server, with its runs' sources and crates. " +
      "Links that you have shared keep working.",
    action: "Delete",
    submit: () => deleteProject(id, version),
  });
}

export function ProjectsDialog(): ReactNode {
  const remote = useLoaded("projects", compareWithServer);
  const isSignedIn = useSession((session) => session.access === "token");
  const [unowned, setUnowned] = useState(countUnowned);
  function claim(): void {
    claimUnowned();
    setUnowned(countUnowned());
  }
  const local = heldProjects();
  const elsewhere = (remote.value ?? []).filter(({ id }) => !local.some((project) => project.id === id));
  const projects = [...local, ...elsewhere].sort((left, right) => right.updatedAt - left.updatedAt);
  return (
    <Dialog title="Projects" width={620}>
      <div className="row">
        <button type="button" className="button primary" data-autofocus onClick={closing(createBlankProject)}>
          <Plus /> New project
        </button>
        <button type="button" className="button" onClick={closing(pickFiles)}>
          <Upload /> Import files or a zip
        </button>
      </div>
      <ul className="entries" aria-label="Projects">
        {projects.map(({ id, name, updatedAt }) => (
          <li key={id}>
            <button type="button" className="row grow" onClick={closing(() => openProject(id))}>
              <FolderOpen className="muted" />
              <span className="clip">{name}</span>
              {id === currentProject().id && <span className="badge warn">open</span>}
              <span className="grow" />
              <span className="keys">{moment(updatedAt)}</span>
            </button>
            {id === currentProject().id && (
              <>
                <IconButton icon={Pencil} label="Rename project" onClick={renameProject} />
                <IconButton icon={Download} label="Export as zip" onClick={exportZip} />
              </>
            )}
            <IconButton
              icon={Trash2}
              label={`Delete ${name}`}
              onClick={() => confirmDeletion(id, name, elsewhere.find((project) => project.id === id)?.version)}
            />
          </li>
        ))}
      </ul>
      {isSignedIn && unowned > 0 && (
        <div className="row">
          <p className="muted grow">This browser also holds {counted(unowned, "project")} of no account.</p>
          <button type="button" className="button" onClick={claim}>
            Add to my account
          </button>
        </div>
      )}
      {remote.error && <p className="muted">Only this browser's projects are listed. {remote.error}</p>}
    </Dialog>
  );
}
