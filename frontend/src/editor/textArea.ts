// Between a text area's offsets, and lines and columns that count from 1.
import type { monaco } from "./monaco";

function placeOf(text: string, offset: number): [line: number, column: number] {
  const lines = text.slice(0, offset).split("\n");
  return [lines.length, (lines.at(-1)?.length ?? 0) + 1];
}

export function selectionIn(area: HTMLTextAreaElement): monaco.ISelection {
  const { value, selectionStart: start, selectionEnd: end } = area;
  const [anchor, cursor] = area.selectionDirection === "backward" ? [end, start] : [start, end];
  const [selectionStartLineNumber, selectionStartColumn] = placeOf(value, anchor);
  const [positionLineNumber, positionColumn] = placeOf(value, cursor);
  return { selectionStartLineNumber, selectionStartColumn, positionLineNumber, positionColumn };
}

export function moveCursor(area: HTMLTextAreaElement, line: number, column: number): void {
  const above = area.value.split("\n").slice(0, line - 1);
  const offset = above.reduce((sum, text) => sum + text.length + 1, column - 1);
  area.setSelectionRange(offset, offset);
}
