// The open project, as the rest of the page sees and changes it.
import { create } from "zustand";
import { type Files, orderedPaths, sameFiles } from "./files";
import { note, noted, runNote, useNotes } from "./notes";
import { replica, type Standing, useStanding } from "./saving";
import type { Content, Snapshot } from "./sync/snapshot";

export interface Project extends Content {
  id: string;
  /** The run whose results are on show. */
  job?: string;
}

interface Workspace {
  project: Project;
  /** The file in the editor. */
  path: string;
  /** Counts the projects that the user has opened. A conflict may move the open text to another id, within one visit. */
  visit: number;
}

export const useWorkspace = create<Workspace>(() => ({ project: { id: "", name: "", files: {} }, path: "", visit: 0 }));

export const currentProject = (): Project => useWorkspace.getState().project;
export const useFiles = (): Files => useWorkspace((state) => state.project.files);

/** The visit and the file to show with the next snapshot, so that they all change at once. */
let next: { visit?: number; path?: string } = {};

function projectOf({ id, name, files }: Snapshot): Project {
  const old = currentProject();
  const job = noted(runNote(id));
  const keepsFiles = old.id === id && sameFiles(old.files, files);
  return keepsFiles && old.name === name && old.job === job
    ? old
    : { id, name, files: keepsFiles ? old.files : files, job };
}

function show({ shown }: Standing): void {
  if (!shown) return;
  const before = useWorkspace.getState();
  const { visit, path: wanted } = { ...before, ...next };
  next = {};
  const project = projectOf(shown);
  const { files } = project;
  const path = [wanted, ...orderedPaths(files)].find((path) => Object.hasOwn(files, path)) ?? "";
  if (project !== before.project || path !== before.path || visit !== before.visit) {
    useWorkspace.setState({ project, path, visit });
  }
}

useStanding.subscribe(show);
useNotes.subscribe(() => show(useStanding.getState()));

export function enter(snapshot: Snapshot): void {
  const { project, visit } = useWorkspace.getState();
  if (snapshot.id !== project.id) next = { visit: visit + 1, path: "" };
  replica().open(snapshot);
}

export function change(changes: Partial<Content>, path?: string): void {
  if (path !== undefined) next = { path };
  replica().edit(changes);
}

export function writeFile(path: string, text: string): void {
  change({ files: { ...currentProject().files, [path]: text } });
}

export function showFile(path: string): void {
  next = { path };
  show(useStanding.getState());
}

/** Sends the open project to the server, though nothing in it has changed. */
export function keepOnServer(): void {
  const { shown, place } = useStanding.getState();
  if (shown?.untouched || place === "deleted") change({});
}

export const rememberRun = (project: string, job: string): void => note(runNote(project), job);
