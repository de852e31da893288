// Monaco's undo knows only the text of one file, so the renaming of a file is undone and redone here.
import { type Files, sameFiles } from "../projects/files";
import { change, currentProject, useWorkspace } from "../projects/store";

interface Side {
  files: Files;
  path: string;
}

let latest: { visit: unknown; undo: Side; redo: Side } | undefined;

export function renameTo(files: Files, path: string): void {
  const { visit, project, path: old } = useWorkspace.getState();
  latest = { visit, undo: { files: project.files, path: old }, redo: { files, path } };
  change({ files }, path);
}

/** False unless the project is just as the latest rename left it, or found it. `stepText` moves one file's history. */
export function stepRename(direction: "undo" | "redo", stepText: (path: string) => void): boolean {
  if (!latest || latest.visit !== useWorkspace.getState().visit) return false;
  const [from, to] = direction === "undo" ? [latest.redo, latest.undo] : [latest.undo, latest.redo];
  if (!sameFiles(from.files, currentProject().files)) return false;
  for (const [path, text] of Object.entries(from.files)) if ((to.files[path] ?? text) !== text) stepText(path);
  change({ files: to.files }, to.path);
  return true;
}
