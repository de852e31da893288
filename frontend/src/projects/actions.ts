// What the user can do to the open project and its files.
import { useLive } from "../lsp/live";
import { ask } from "../ui/ask";
import { Refusal } from "../ui/failures";
import { checkFiles, type Files, MANIFEST } from "./files";
import { withSetting } from "./manifest";
import { change, currentProject, useWorkspace, writeFile } from "./store";

function withFile(files: Files, path: string, text: string): Files {
  if (Object.hasOwn(files, path)) throw new Refusal(`"${path}" exists already.`);
  const extended = { ...files, [path]: text };
  checkFiles(extended);
  return extended;
}

const withExtension = (path: string): string => (/\.\w+$/.test(path) ? path : `${path}.owl`);

export function newFile(): void {
  ask({
    title: "New file",
    field: { label: "File name", initial: "" },
    action: "Create",
    submit: (name) => change({ files: withFile(currentProject().files, withExtension(name), "") }, withExtension(name)),
  });
}

export function renameFile(): void {
  const { path } = useWorkspace.getState();
  ask({
    title: `Rename ${path}`,
    field: { label: "File name", initial: path },
    action: "Rename",
    submit(name) {
      const target = withExtension(name);
      const { [path]: text = "", ...others } = currentProject().files;
      const files = withFile(others, target, text);
      if (path === useLive.getState().entry && target !== path) {
        files[MANIFEST] = withSetting(files[MANIFEST] ?? "", "entry", target);
      }
      change({ files }, target);
    },
  });
}

export function deleteFile(): void {
  const { path } = useWorkspace.getState();
  ask({
    title: `Delete ${path}?`,
    warning: "Its text will be gone from this project. Earlier runs in History keep their own copy.",
    action: "Delete",
    submit() {
      const { [path]: _, ...files } = currentProject().files;
      if (Object.keys(files).length === 0) throw new Refusal("A project needs at least one file.");
      change({ files });
    },
  });
}

export function makeEntry(): void {
  const { path, project } = useWorkspace.getState();
  writeFile(MANIFEST, withSetting(project.files[MANIFEST] ?? "", "entry", path));
}

export function renameProject(): void {
  ask({
    title: "Rename project",
    field: { label: "Project name", initial: currentProject().name },
    action: "Rename",
    submit: (name) => name && change({ name }),
  });
}
