import { create } from "zustand";
import { showFile } from "../projects/store";
import type { monaco } from "./monaco";

/** Lines and columns count from 1. */
export interface Location {
  file: string;
  line: number;
  column?: number | null;
}

export const useCursor = create<{ editor?: monaco.editor.IStandaloneCodeEditor; line: number; column: number }>(() => ({
  line: 1,
  column: 1,
}));

export function reveal({ file, line, column }: Location): void {
  showFile(file);
  const { editor } = useCursor.getState();
  editor?.setPosition({ lineNumber: line, column: column ?? 1 });
  editor?.revealLineInCenterIfOutsideViewport(line);
  editor?.focus();
}

export function runEditorAction(id: string): void {
  const { editor } = useCursor.getState();
  editor?.focus();
  editor?.trigger("palette", id, undefined);
}
