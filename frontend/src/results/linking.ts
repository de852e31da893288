import { create } from "zustand";
import type { LineMap } from "./artifacts";

export type Pointer = { pane: "owl"; file: string; line: number } | { pane: "spec" | "rust"; line: number };

interface Linking {
  /** Set while the generated code is on show. */
  map?: LineMap;
  pointed?: Pointer["pane"];
  lit: LineMap["entries"];
}

export const useLinking = create<Linking>(() => ({ lit: [] }));

export function entriesAt({ entries }: LineMap, pointer: Pointer): LineMap["entries"] {
  return entries.filter((entry) =>
    pointer.pane === "owl"
      ? entry.file === pointer.file && entry.line === pointer.line
      : entry[pointer.pane].includes(pointer.line),
  );
}

/** A line with no counterpart leaves the last match lit, so that the pointer can travel to another pane. */
export function point(pointer: Pointer): void {
  const { map, lit, pointed } = useLinking.getState();
  if (!map) return;
  const matching = entriesAt(map, pointer);
  const unchanged =
    pointed === pointer.pane && matching.length === lit.length && matching.every((entry) => lit.includes(entry));
  if (matching.length > 0 && !unchanged) useLinking.setState({ lit: matching, pointed: pointer.pane });
}

/** Lights one line of Owl, and gives back the function that puts it out. */
export function lightLine({ file, line }: { file: string; line: number }): () => void {
  useLinking.setState({ lit: [{ file, line, spec: [], rust: [] }], pointed: undefined });
  return () => useLinking.setState({ lit: [] });
}
