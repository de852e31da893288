// The small things that the page remembers for one owner. Each has a key of its own, so no tab undoes another's.
import { create } from "zustand";
import { browserStorage } from "./browserStorage";
import { ownerPrefix } from "./sync/shelf";

type Notes = Record<string, string | undefined>;

export const useNotes = create<Notes>(() => ({}));

const prefixOf = (owner: string): string => `${ownerPrefix(owner)}note/`;
let prefix = "";

export function notesOf(owner: string): Notes {
  const keys = browserStorage.keys().filter((key) => key.startsWith(prefixOf(owner)));
  return Object.fromEntries(keys.map((key) => [key.slice(prefixOf(owner).length), browserStorage.get(key)]));
}

export const eraseNoteOf = (owner: string, name: string): void => browserStorage.remove(prefixOf(owner) + name);

export function openNotes(owner: string): void {
  prefix = prefixOf(owner);
  useNotes.setState(notesOf(owner), true);
}

export const noted = (name: string): string | undefined => useNotes.getState()[name];

/** With storage full, a note lasts as long as the tab. */
export function note(name: string, value: string | undefined): void {
  if (value === undefined) browserStorage.remove(prefix + name);
  else browserStorage.set(prefix + name, value);
  useNotes.setState({ [name]: value });
}

export function followNote(key: string): void {
  if (key.startsWith(prefix)) useNotes.setState({ [key.slice(prefix.length)]: browserStorage.get(key) });
}

export const LAST_OPENED = "last";
export const THEME = "theme";
export const runNote = (project: string): string => `run/${project}`;
export const tickNote = (step: number): string => `tick/${step}`;
export const isTick = (name: string): boolean => name.startsWith("tick/");

/** Where the panes keep their sizes. Until an owner has moved one, those of the whole browser apply. */
export const paneSizes: Pick<Storage, "getItem" | "setItem"> = {
  getItem: (name) => noted(name) ?? localStorage.getItem(name),
  setItem: note,
};
