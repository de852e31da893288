// Files that enter or leave the page.
import { strToU8, zipSync } from "fflate";
import { api, call } from "../api/client";
import { Refusal } from "../ui/failures";
import { slug } from "../ui/format";
import { saveFile } from "../ui/saveFile";
import { notify } from "../ui/toasts";
import { checkLimits, checkPath, type Files, mergeFiles } from "./files";
import { createProject } from "./navigation";
import { change, currentProject } from "./store";

const ARCHIVE = /\.(zip|tar|tar\.gz|tgz)$/i;

export function exportZip(): void {
  const { name, files } = currentProject();
  const entries = Object.entries(files).map(([path, text]) => [`${slug(name)}/${path}`, strToU8(text)]);
  saveFile(`${slug(name)}.zip`, new Uint8Array(zipSync(Object.fromEntries(entries))), "application/zip");
}

async function textOf(file: File): Promise<string> {
  const content = await file.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(content);
  } catch {
    throw new Refusal(`"${file.name}" is not UTF-8 text. Save it again as UTF-8.`);
  }
}

/** The server unpacks it, so the page takes just the archives that the API takes, and reads them alike. */
async function openArchive(archive: File): Promise<void> {
  const headers = { "Content-Type": "application/octet-stream" };
  const request = api.POST("/api/v1/archives", { body: "", bodySerializer: () => archive, headers });
  const { files, entry, left_out = {} } = await call(request);
  createProject(archive.name.replace(ARCHIVE, ""), files);
  change({}, entry ?? undefined);
  const unused = Object.keys(left_out).map((path) => ` Left out ${path}, which it does not use: ${left_out[path]}`);
  notify(
    `Opened ${archive.name} as a new project.${unused.slice(0, 3).join("")}${unused.length > 3 ? ` And ${unused.length - 3} more.` : ""}`,
  );
}

/** An archive becomes a project of its own. Other files join the open one. */
export async function importFiles(picked: File[]): Promise<void> {
  const loose = picked.filter((file) => !ARCHIVE.test(file.name));
  const added: Files = {};
  checkLimits(loose.length, new Blob(loose).size);
  for (const file of loose) {
    checkPath(file.name);
    added[file.name] = await textOf(file);
  }
  if (loose.length > 0) {
    const { files, paths } = mergeFiles(currentProject().files, added);
    change({ files }, paths[0]);
    notify(`Added ${paths.join(", ")}.`);
  }
  for (const file of picked) if (!loose.includes(file)) await openArchive(file);
}

export function pickFiles(): Promise<void> {
  const input = Object.assign(document.createElement("input"), {
    type: "file",
    multiple: true,
  });
  input.click();
  return new Promise((resolve) =>
    input.addEventListener("change", () => resolve(importFiles([...(input.files ?? [])]))),
  );
}
