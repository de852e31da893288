import type * as lsp from "vscode-languageserver-types";
import type { Files } from "../projects/files";
import { pathOfUri } from "./uris";

/** The edits to each file, by its path. */
export function editsByPath(edit: lsp.WorkspaceEdit): [string, lsp.TextEdit[]][] {
  const listed = (edit.documentChanges ?? []).filter((change) => "edits" in change);
  return [
    ...Object.entries(edit.changes ?? {}),
    ...listed.map(({ textDocument, edits }) => [textDocument.uri, edits.filter((one) => "newText" in one)] as const),
  ].map(([uri, edits]) => [pathOfUri(uri), edits]);
}

function edited(text: string, edits: lsp.TextEdit[]): string {
  const ends = [...text.matchAll(/\r\n?|\n/g)].map((end) => end.index + end[0].length);
  const starts = [text.startsWith("\ufeff") ? 1 : 0, ...ends];
  const offset = ({ line, character }: lsp.Position): number => (starts[line] ?? text.length) + character;
  return edits
    .toSorted((left, right) => offset(right.range.start) - offset(left.range.start))
    .reduce(
      (done, { range, newText }) => done.slice(0, offset(range.start)) + newText + done.slice(offset(range.end)),
      text,
    );
}

/** The files after the server's edit. One that is not there yet starts empty. */
export function withEdit(files: Files, edit: lsp.WorkspaceEdit): Files {
  const changed = editsByPath(edit).map(([path, edits]) => [path, edited(files[path] ?? "", edits)]);
  return { ...files, ...Object.fromEntries(changed) };
}
