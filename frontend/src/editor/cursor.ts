import { flushSync } from "react-dom";
import { create } from "zustand";
import { showFile } from "../projects/store";
import { showEditor } from "../run/shown";
import type { monaco } from "./monaco";
import { moveCursor } from "./textArea";

/** Lines and columns count from 1. */
export interface Location {
  file: string;
  line: number;
  column?: number | null;
}

interface Cursor {
  editor?: monaco.editor.IStandaloneCodeEditor;
  /** What stands in for `editor` until Monaco has arrived. */
  plain?: HTMLTextAreaElement;
  line: number;
  column: number;
}

export const useCursor = create<Cursor>(() => ({ line: 1, column: 1 }));

export function focusEditor(): void {
  showEditor();
  const { editor, plain } = useCursor.getState();
  (editor ?? plain)?.focus();
}

export function reveal({ file, line, column }: Location): void {
  flushSync(() => showFile(file));
  const { editor, plain } = useCursor.getState();
  if (plain) {
    moveCursor(plain, line, column ?? 1);
    useCursor.setState({ line, column: column ?? 1 });
  }
  editor?.setPosition({ lineNumber: line, column: column ?? 1 });
  editor?.revealLineInCenterIfOutsideViewport(line);
  focusEditor();
}

export function runEditorAction(id: string): void {
  focusEditor();
  useCursor.getState().editor?.trigger("palette", id, undefined);
}
