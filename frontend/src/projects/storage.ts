import type { Files } from "./files";

const VERSION = 1;
const PREFIX = "owlery.project.";

/** A project as this browser keeps it. The server holds a second copy. */
export interface Project {
  id: string;
  name: string;
  files: Files;
  updatedAt: number;
  /** The server's revision that this copy grew from; 0 if it has never been there. */
  revision: number;
  /** Whether it has changes that the server lacks. */
  unsent: boolean;
  /** The run whose results are on show. */
  job?: string;
}

export const storageKey = (id: string): string => PREFIX + id;

export const encodeProject = (project: Project): string => JSON.stringify({ version: VERSION, project });

/** Refuses a record that is damaged or from another version. Such a record is left where it is. */
export function decodeProject(text: string | null): Project | undefined {
  try {
    const { version, project } = JSON.parse(text ?? "");
    const texts = [project.id, project.name, ...Object.values(project.files)];
    const sound = texts.every((value) => typeof value === "string") && Number.isInteger(project.revision);
    return version === VERSION && sound ? project : undefined;
  } catch {
    return undefined;
  }
}

export const readProject = (id: string): Project | undefined => decodeProject(localStorage.getItem(storageKey(id)));

export const eraseProject = (id: string): void => localStorage.removeItem(storageKey(id));

/** Newest first. */
export function storedProjects(): Project[] {
  return Object.keys(localStorage)
    .filter((key) => key.startsWith(PREFIX))
    .flatMap((key) => decodeProject(localStorage.getItem(key)) ?? [])
    .sort((left, right) => right.updatedAt - left.updatedAt);
}

/** When storage is full, makes room by dropping copies of what the server holds. False if that is not enough. */
export function writeProject(project: Project): boolean {
  try {
    localStorage.setItem(storageKey(project.id), encodeProject(project));
    return true;
  } catch {
    const spare = storedProjects().findLast(({ id, unsent, revision }) => id !== project.id && !unsent && revision > 0);
    if (!spare) return false;
    eraseProject(spare.id);
    return writeProject(project);
  }
}
