import { monaco } from "./monaco";

type Editor = monaco.editor.IStandaloneCodeEditor;

/** Lights whole lines, and gives back the function that puts them out. */
export function light(editor: Editor, lines: number[], scroll: boolean): () => void {
  const lit = editor.createDecorationsCollection(
    lines.map((line) => ({
      range: new monaco.Range(line, 1, line, 1),
      options: { isWholeLine: true, className: "lit" },
    })),
  );
  if (scroll && lines.length > 0)
    editor.revealLineInCenterIfOutsideViewport(Math.min(...lines), monaco.editor.ScrollType.Immediate);
  return () => lit.clear();
}

/** Reports the line under the mouse, or under the cursor for those who use the keyboard. */
export function onPointing(editor: Editor, point: (line: number) => void): void {
  editor.onMouseMove(({ target }) => target.position && point(target.position.lineNumber));
  editor.onDidChangeCursorPosition(({ position }) => editor.hasTextFocus() && point(position.lineNumber));
}
