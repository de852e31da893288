import { strToU8, unzipSync, zipSync } from "fflate";
import { Refusal } from "../ui/failures";
import { checkFiles, checkLimits, type Files, isProjectFile } from "./files";

export function decodeSource(path: string, content: Uint8Array): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(content);
  } catch {
    throw new Refusal(`"${path}" is not UTF-8 text.`);
  }
}

export function zipFiles(folder: string, files: Files): Uint8Array<ArrayBuffer> {
  const entries = Object.entries(files).map(([path, text]) => [`${folder}/${path}`, strToU8(text)]);
  return new Uint8Array(zipSync(Object.fromEntries(entries)));
}

/** The project files in a zip, less the one folder that holds them all. Limits apply before anything is inflated. */
export function unzipFiles(archive: Uint8Array): Files {
  let count = 0;
  let size = 0;
  if (archive[0] !== 0x50 || archive[1] !== 0x4b) throw new Refusal("That file is not a zip.");
  const entries = unzipSync(archive, {
    filter({ name, originalSize }) {
      if (!isProjectFile(name) || name.startsWith("__MACOSX/")) return false;
      count += 1;
      size += originalSize;
      checkLimits(count, size);
      return true;
    },
  });
  const paths = Object.keys(entries);
  if (!paths.some((path) => path.endsWith(".owl"))) throw new Refusal("The zip holds no .owl file.");
  const top = paths[0]?.match(/^[^/.][^/]*\//)?.[0] ?? "";
  const skip = paths.every((path) => path.startsWith(top)) ? top.length : 0;
  const files = Object.fromEntries(
    Object.entries(entries).map(([path, content]) => [path.slice(skip), decodeSource(path, content)]),
  );
  checkFiles(files);
  return files;
}
