import { Download, FolderOpen, Pencil, Plus, Trash2, Upload } from "lucide-react";
import type { ReactNode } from "react";
import { api, call } from "../api/client";
import { ask } from "../ui/ask";
import { closeDialog, Dialog } from "../ui/Dialog";
import { moment } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { useLoaded } from "../ui/useLoaded";
import { renameProject } from "./actions";
import { createBlankProject, deleteProject, openProject } from "./navigation";
import { storedProjects } from "./storage";
import { currentProject } from "./store";
import { exportZip, pickFiles } from "./transfer";

function closing(action: () => unknown): () => unknown {
  return () => {
    closeDialog();
    return action();
  };
}

function confirmDeletion(id: string, name: string): void {
  ask({
    title: `Delete ${name}?`,
    warning: "It will be gone from this browser and from the server. Links that you have shared keep working.",
    action: "Delete",
    submit: () => deleteProject(id),
  });
}

export function ProjectsDialog(): ReactNode {
  const remote = useLoaded("projects", () => call(api.GET("/api/v1/projects")));
  const local = storedProjects();
  const elsewhere = (remote.value ?? [])
    .filter(({ id }) => !local.some((project) => project.id === id))
    .map(({ id, name, updated_at }) => ({ id, name, updatedAt: Date.parse(updated_at) }));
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
            <IconButton icon={Trash2} label={`Delete ${name}`} onClick={() => confirmDeletion(id, name)} />
          </li>
        ))}
      </ul>
      {remote.error && <p className="muted">Only this browser's projects are listed. {remote.error}</p>}
    </Dialog>
  );
}
