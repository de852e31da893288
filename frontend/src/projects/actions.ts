// What the user can do to the open project and its files.
import { ask } from "../ui/ask";
import { slug } from "../ui/format";
import { saveFile } from "../ui/saveFile";
import { notify } from "../ui/toasts";
import { decodeSource, unzipFiles, zipFiles } from "./archive";
import { checkFiles, checkLimits, checkPath, entryOf, type Files, MANIFEST, mergeFiles } from "./files";
import { withSetting } from "./manifest";
import { createProject } from "./navigation";
import { change, currentProject, useWorkspace, writeFile } from "./store";

function withFile(files: Files, path: string, text: string): Files {
  if (Object.hasOwn(files, path)) throw new Error(`"${path}" exists already.`);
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
      if (path === entryOf(currentProject().files) && target !== path) {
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
      if (Object.keys(files).length === 0) throw new Error("A project needs at least one file.");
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

export function exportZip(): void {
  const { name, files } = currentProject();
  saveFile(`${slug(name)}.zip`, zipFiles(slug(name), files), "application/zip");
}

/** A zip becomes a project of its own. Other files join the open one. */
export async function importFiles(picked: File[]): Promise<void> {
  const isZip = (file: File): boolean => /\.zip$/i.test(file.name);
  const loose = picked.filter((file) => !isZip(file));
  const added: Files = {};
  checkLimits(loose.length, new Blob(loose).size);
  for (const file of loose) {
    checkPath(file.name);
    added[file.name] = decodeSource(file.name, new Uint8Array(await file.arrayBuffer()));
  }
  if (loose.length > 0) {
    const { files, paths } = mergeFiles(currentProject().files, added);
    change({ files }, paths[0]);
    notify(`Added ${paths.join(", ")}.`);
  }
  for (const zip of picked.filter(isZip)) {
    createProject(zip.name.slice(0, -4), unzipFiles(new Uint8Array(await zip.arrayBuffer())));
    change({});
    notify(`Opened ${zip.name} as a new project.`);
  }
}

export function pickFiles(): Promise<void> {
  const input = Object.assign(document.createElement("input"), {
    type: "file",
    multiple: true,
    accept: ".owl,.owli,.toml,.md,.zip",
  });
  input.click();
  return new Promise((resolve) =>
    input.addEventListener("change", () => resolve(importFiles([...(input.files ?? [])]))),
  );
}
