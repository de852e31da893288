import { Refusal } from "../ui/failures";

export type Files = Record<string, string>;

export const MANIFEST = "Owl.toml";
const MAX_PATH_BYTES = 240;
export const MAX_FILES = 200;
export const MAX_BYTES = 4 * 1024 * 1024;

export function sameFiles(left: Files, right: Files): boolean {
  const paths = Object.keys(left);
  return paths.length === Object.keys(right).length && paths.every((path) => left[path] === right[path]);
}

/** The files that a check may read; `owl` chooses among them. Editing any other leaves its results fresh. */
export function submitted(files: Files): Files {
  const isOwl = (path: string): boolean => /\.owli?$|(^|\/)owl\.toml(\.txt)?$/i.test(path);
  const isQuoted = (path: string): boolean =>
    Object.entries(files).some(
      ([other, text]) => !other.endsWith(".md") && text.includes(`${path.split("/").at(-1)}"`),
    );
  return Object.fromEntries(Object.entries(files).filter(([path]) => isOwl(path) || isQuoted(path)));
}

/** Owl sources first, led by the usual entry. */
export function orderedPaths(files: Files): string[] {
  const rank = (path: string): number => (path === "main.owl" ? 0 : path.endsWith(".owl") ? 1 : 2);
  return Object.keys(files).sort((left, right) => rank(left) - rank(right) || left.localeCompare(right));
}

export function checkPath(path: string): void {
  if (/[\\\p{Cc}]/u.test(path) || path.split("/").some((part) => ["", ".", ".."].includes(part))) {
    throw new Refusal(`"${path}" is not a path inside the project. Write it like lib/keys.owl.`);
  }
}

export function checkLimits(count: number, size: number): void {
  if (count > MAX_FILES) throw new Refusal(`A project holds at most ${MAX_FILES} files.`);
  if (size > MAX_BYTES) throw new Refusal("A project holds at most 4 MiB in all.");
}

export function checkFiles(files: Files): void {
  for (const path of Object.keys(files)) {
    checkPath(path);
    if (new Blob([path]).size > MAX_PATH_BYTES) throw new Refusal(`A file's name has at most ${MAX_PATH_BYTES} bytes.`);
    if (Object.keys(files).some((other) => other.startsWith(`${path}/`))) {
      throw new Refusal(`"${path}" cannot be both a file and a folder. Choose another name.`);
    }
  }
  checkLimits(Object.keys(files).length, new Blob(Object.values(files)).size);
}

/** Adds files without overwriting: one whose path is taken by other text gets a numbered name. */
export function mergeFiles(files: Files, added: Files): { files: Files; paths: string[] } {
  const merged = { ...files };
  const paths = Object.entries(added).map(([wanted, text]) => {
    let path = wanted;
    for (let copy = 2; Object.hasOwn(merged, path) && merged[path] !== text; copy += 1) {
      path = wanted.replace(/(?<=[^/])(\.[^./]+)?$/, `-${copy}$&`);
    }
    merged[path] = text;
    return path;
  });
  checkFiles(merged);
  return { files: merged, paths };
}
