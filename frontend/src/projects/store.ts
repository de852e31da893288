import { create } from "zustand";
import { type Files, orderedPaths } from "./files";
import { decodeProject, type Project, readProject, storageKey, writeProject } from "./storage";

interface Workspace {
  project: Project;
  /** The file in the editor. */
  path: string;
  /** False when this browser's storage has refused the latest change. */
  stored: boolean;
}

const NO_PROJECT: Project = { id: "", name: "", files: {}, updatedAt: 0, revision: 0, unsent: false };

export const useWorkspace = create<Workspace>(() => ({ project: NO_PROJECT, path: "", stored: true }));

export const currentProject = (): Project => useWorkspace.getState().project;
export const useFiles = (): Files => useWorkspace((state) => state.project.files);

/** Projects that storage had no room for. They stay here, and go to the server, even when another is opened. */
export const overflow = new Map<string, Project>();

export const findProject = (id: string): Project | undefined =>
  id === currentProject().id ? currentProject() : (overflow.get(id) ?? readProject(id));

function show(project: Project, wanted: string): void {
  const path = [wanted, ...orderedPaths(project.files)].find((path) => Object.hasOwn(project.files, path));
  useWorkspace.setState({ project, path: path ?? "", stored: !overflow.has(project.id) });
}

/** Writes to storage at once, so that no reload can come between a keystroke and its saving. */
export function keep(project: Project, path = useWorkspace.getState().path): void {
  if (writeProject(project)) overflow.delete(project.id);
  else overflow.set(project.id, project);
  if (project.id === currentProject().id) show(project, path);
}

export function enter(project: Project): void {
  keep(project);
  show(project, "");
}

export function change(changes: Partial<Project>, path?: string): void {
  keep({ ...currentProject(), ...changes, updatedAt: Date.now(), unsent: true }, path);
}

export function writeFile(path: string, text: string): void {
  change({ files: { ...currentProject().files, [path]: text } });
}

export const showFile = (path: string): void => show(currentProject(), path);

export function followOtherTabs(): void {
  addEventListener("storage", ({ key }) => {
    // An event's own value may be older than a keystroke made here since, so read what is stored now.
    const project = key === storageKey(currentProject().id) && decodeProject(localStorage.getItem(key));
    if (project) show(project, useWorkspace.getState().path);
  });
}
