// Files that enter or leave the page.
import { slug } from "../ui/format";
import { saveFile } from "../ui/saveFile";
import { notify } from "../ui/toasts";
import { decodeSource, unzipFiles, zipFiles } from "./archive";
import { checkLimits, checkPath, type Files, mergeFiles } from "./files";
import { createProject } from "./navigation";
import { change, currentProject } from "./store";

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
