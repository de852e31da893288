// Joins what the language server and the run on show have found into what the editor shows.
import { create } from "zustand";
import type { Assumption, Diagnostic } from "../api/client";
import { useLive } from "../lsp/live";
import { type Files, sameFiles, submitted } from "../projects/files";
import { currentProject, useWorkspace } from "../projects/store";
import type { DefState } from "../run/events";
import { useShown } from "../run/shown";
import { holesIn } from "../run/wording";

export interface Findings {
  diagnostics: Diagnostic[];
  /** Whether they are of older text. */
  diagnosticsStale: boolean;
  defs: DefState[];
  defsStale: boolean;
  /** Those in the proof of the editor's text, allowed or not. */
  holes: Assumption[];
}

const NONE: Findings = { diagnostics: [], diagnosticsStale: true, defs: [], defsStale: true, holes: [] };

export const useFindings = create<Findings>(() => NONE);

const identity = ({ code, file, line, column, message }: Diagnostic): string =>
  [code, file, line, column, message].join("\n");

/** Keeps the old array when nothing in it has changed, so that nothing is drawn again. */
function stable<Item>(old: Item[], next: Item[]): Item[] {
  return old.length === next.length && old.every((item, index) => item === next[index]) ? old : next;
}

function update(): void {
  const files = submitted(currentProject().files);
  const current = <Source extends { files: Files }>(source?: Source): Source | undefined =>
    source && sameFiles(source.files, files) ? source : undefined;
  const live = useLive.getState();
  const { run } = useShown.getState();
  const ran = current(
    run && { files: run.sources, defs: run.defs, found: run.job.diagnostics, assumptions: run.job.assumptions },
  );
  const typed = current(live.diagnostics);
  const defs = (current(live.progress) ?? ran)?.defs;
  const found = new Map(
    [...(ran?.found ?? []), ...(typed?.found ?? [])].map((diagnostic) => [identity(diagnostic), diagnostic]),
  );
  const old = useFindings.getState();
  useFindings.setState({
    diagnostics: typed || ran ? stable(old.diagnostics, [...found.values()]) : old.diagnostics,
    diagnosticsStale: !typed && !ran,
    defs: defs ?? old.defs,
    defsStale: !defs,
    holes: stable(old.holes, holesIn(current(live.checked)?.result.assumptions ?? ran?.assumptions ?? [])),
  });
}

export function collectFindings(): void {
  useLive.subscribe(update);
  useShown.subscribe(update);
  useWorkspace.subscribe(({ project }, before) => {
    if (project.id !== before.project.id) useFindings.setState(NONE);
    if (project.files !== before.project.files) update();
  });
}
