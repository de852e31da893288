// What is on show. Every view of results, and every link in one, takes its text and its findings from here alone.
import { flushSync } from "react-dom";
import { create } from "zustand";
import type { CheckReport } from "../api/client";
import { resultFor, useLive } from "../lsp/live";
import { type Files, sameFiles, submitted } from "../projects/files";
import { currentProject, useWorkspace } from "../projects/store";
import type { Run } from "./events";
import { dropPick, usePicked } from "./picked";
import { useLatest } from "./store";

export type Shown =
  /** The editor's text, with the language server's check and a run, each only if it is of exactly this text. */
  | { editable: true; files: Files; live?: CheckReport; run?: Run }
  /** A run of other text, which stands in the editor's place. */
  | { editable: false; files: Files; live?: never; run: Run };

interface Found {
  live?: CheckReport;
  /** The file that `live` started from. */
  entry?: string;
  latest?: Run;
  picked?: Run;
}

export function shownOf(files: Files, { live, entry, latest, picked }: Found): Shown {
  // A job may name its own entry, and from another file the same files are another program.
  const isOfFiles = (run: Run): boolean =>
    sameFiles(run.sources, submitted(files)) && (!live || run.job.entry === entry);
  if (picked && !isOfFiles(picked)) return { editable: false, files: picked.sources, run: picked };
  return { editable: true, files, live, run: picked ?? (latest && isOfFiles(latest) ? latest : undefined) };
}

export const useShown = create<Shown>(() => ({ editable: true, files: {} }));

/** The names that are ticked as stolen, by the text that they were ticked in. */
const useTicks = create<Record<string, string[]>>(() => ({}));

/** Ticks in the editor's text outlast an edit, and reach no other run or project. */
export function useStolen(): [string[], (names: string[]) => void] {
  const text = useShown((shown) => (shown.editable ? "editor" : shown.run.job.id));
  return [useTicks((ticks) => ticks[text]) ?? [], (names) => useTicks.setState({ [text]: names })];
}

/** Puts the editor's text on show at once, so that the caller can focus it. */
export function showEditor(): void {
  if (!useShown.getState().editable) flushSync(dropPick);
}

function update(): void {
  const { files } = currentProject();
  const live = resultFor(files, useLive.getState());
  const entry = useLive.getState().checked?.entry;
  const next = shownOf(files, { live, entry, latest: useLatest.getState().run, picked: usePicked.getState().run });
  const old = useShown.getState();
  if (next.files !== old.files || next.run !== old.run || next.live !== old.live) useShown.setState(next, true);
}

export function trackShown(): void {
  useLive.subscribe(update);
  useLatest.subscribe(update);
  usePicked.subscribe(update);
  useWorkspace.subscribe(({ project }, { project: before }) => {
    const switched = project.id !== before.id;
    if (switched) useTicks.setState({}, true);
    // An edit that nobody could see would be a surprise later.
    if (switched || !sameFiles(project.files, before.files)) dropPick();
    update();
  });
}
