import { flushSync } from "react-dom";
import { create } from "zustand";
import { useLive } from "../lsp/live";
import { currentProject, showFile, useWorkspace } from "../projects/store";
import { showEditor } from "../run/shown";
import { notify } from "../ui/toasts";
import { inCharacters, inUnits, lineOf } from "./columns";
import type { monaco } from "./monaco";
import { moveCursor } from "./textArea";

/** As `owl` gives it: lines and columns count from 1, columns in characters. */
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
  /** In UTF-16 units. */
  column: number;
}

export const useCursor = create<Cursor>(() => ({ line: 1, column: 1 }));

/** The cursor's place as `owl` counts it. */
export function useCursorPlace(): { line: number; column: number } {
  const { line, column } = useCursor();
  const text = useWorkspace((state) => state.project.files[state.path] ?? "");
  return { line, column: inCharacters(lineOf(text, line), column) };
}

export function focusEditor(): void {
  showEditor();
  const { editor, plain } = useCursor.getState();
  (editor ?? plain)?.focus();
}

export function reveal({ file, line, column }: Location): void {
  revealPosition(file, line, inUnits(lineOf(currentProject().files[file] ?? "", line), column ?? 1));
}

/** For a place from Monaco or from LSP, whose `column` counts UTF-16 units. */
export function revealPosition(file: string, line: number, column: number): void {
  flushSync(() => showFile(file));
  const { editor, plain } = useCursor.getState();
  if (plain) {
    moveCursor(plain, line, column);
    useCursor.setState({ line, column });
  }
  editor?.setPosition({ lineNumber: line, column });
  editor?.revealLineInCenterIfOutsideViewport(line);
  focusEditor();
}

export function runEditorAction(id: string): void {
  const { editor } = useCursor.getState();
  focusEditor();
  if (editor && editor.getAction(id)?.isSupported() !== false) editor.trigger("palette", id, undefined);
  else explainAbsence();
}

/** Says why a command of the editor cannot run. */
export function explainAbsence(): void {
  if (!useCursor.getState().editor) notify("That needs the full editor, which has not loaded yet.");
  else if (useLive.getState().online) notify("That works only in an Owl source file.");
  else notify("That works only while the live check is connected.");
}
