import { type ComponentProps, type ReactNode, useEffect, useEffectEvent, useState } from "react";
import type { Diagnostic } from "../api/client";
import { markerOf } from "./annotations";
import { inCharacters, inUnits, lineOf } from "./columns";
import type { Location } from "./cursor";
import { MonacoView } from "./MonacoView";
import { monaco } from "./monaco";
import { owlTokens } from "./owlLanguage";

// Owl's colours without the language server, which knows only the editor's text.
const OWL_COPY = "owl-copy";
monaco.languages.register({ id: OWL_COPY });
monaco.languages.setMonarchTokensProvider(OWL_COPY, owlTokens);

interface Props extends ComponentProps<typeof MonacoView> {
  diagnostics: Diagnostic[];
  /** Each new one takes the cursor and the focus. */
  target?: Location;
  onCursor: (cursor: { line: number; column: number }) => void;
}

/** One source file that is not the editor's, read-only, with its own diagnostics. */
export function SourceCopy({ diagnostics, target, onCursor, ...view }: Props): ReactNode {
  const [editor, setEditor] = useState<monaco.editor.IStandaloneCodeEditor>();
  const { path, text } = view;
  const moved = useEffectEvent(({ lineNumber, column }: monaco.IPosition) =>
    onCursor({ line: lineNumber, column: inCharacters(lineOf(text, lineNumber), column) }),
  );
  const positionOf = useEffectEvent(({ line, column }: Location) => ({
    lineNumber: line,
    column: inUnits(lineOf(text, line), column ?? 1),
  }));

  useEffect(() => {
    moved({ lineNumber: 1, column: 1 });
    editor?.updateOptions({ renderLineHighlight: "all", renderValidationDecorations: "on" });
    editor?.onDidChangeCursorPosition(({ position }) => moved(position));
  }, [editor]);

  useEffect(() => {
    const model = editor?.getModel();
    if (!model) return;
    // A marker's steps would lead into the editor's files.
    const markers = diagnostics
      .filter(({ file }) => file === path)
      .map((found) => markerOf({ ...found, steps: [] }, model));
    monaco.editor.setModelMarkers(model, "owl", markers);
    return () => monaco.editor.setModelMarkers(model, "owl", []);
  }, [editor, diagnostics, path]);

  useEffect(() => {
    if (!editor || !target) return;
    editor.setPosition(positionOf(target));
    editor.revealLineInCenterIfOutsideViewport(target.line, monaco.editor.ScrollType.Immediate);
    editor.focus();
  }, [editor, target]);

  return <MonacoView {...view} language={/\.owli?$/.test(path) ? OWL_COPY : undefined} onReady={setEditor} />;
}
