// Between LSP, which counts from 0, and Monaco, which counts from 1.
import type * as lsp from "vscode-languageserver-types";
import { monaco } from "../editor/monaco";

type Model = monaco.editor.ITextModel;

export const documentOf = (model: Model): { textDocument: lsp.TextDocumentIdentifier } => ({
  textDocument: { uri: model.uri.toString() },
});

export const lspPosition = ({ lineNumber, column }: monaco.IPosition): lsp.Position => ({
  line: lineNumber - 1,
  character: column - 1,
});

export const lspRange = (range: monaco.Range): lsp.Range => ({
  start: lspPosition(range.getStartPosition()),
  end: lspPosition(range.getEndPosition()),
});

export const placeIn = (model: Model, position: monaco.IPosition): object => ({
  ...documentOf(model),
  position: lspPosition(position),
});

export const range = ({ start, end }: lsp.Range): monaco.Range =>
  new monaco.Range(start.line + 1, start.character + 1, end.line + 1, end.character + 1);

export const location = (place: lsp.Location): monaco.languages.Location => ({
  uri: monaco.Uri.parse(place.uri),
  range: range(place.range),
});

export const textEdit = (edit: lsp.TextEdit): monaco.languages.TextEdit => ({
  range: range(edit.range),
  text: edit.newText,
});

export function markdown(content?: string | lsp.MarkupContent): monaco.IMarkdownString | string | undefined {
  return typeof content === "object" ? { value: content.value } : content;
}

export function workspaceEdit(edit?: lsp.WorkspaceEdit | null): monaco.languages.WorkspaceEdit {
  const edits = Object.entries(edit?.changes ?? {}).flatMap(([uri, changes]) =>
    changes.map((change) => ({ resource: monaco.Uri.parse(uri), textEdit: textEdit(change), versionId: undefined })),
  );
  return { edits };
}

export function symbol(found: lsp.DocumentSymbol): monaco.languages.DocumentSymbol {
  return {
    name: found.name,
    detail: found.detail ?? "",
    kind: found.kind - 1,
    tags: [],
    range: range(found.range),
    selectionRange: range(found.selectionRange),
    children: found.children?.map(symbol),
  };
}

// In the order of LSP's numbers, which is not Monaco's.
const COMPLETION_KINDS =
  `Text Method Function Constructor Field Variable Class Interface Module Property Unit Value Enum
  Keyword Snippet Color File Reference Folder EnumMember Constant Struct Event Operator TypeParameter`.split(
    /\s+/,
  ) as (keyof typeof monaco.languages.CompletionItemKind)[];
const SNIPPET_FORMAT = 2;

export function completion(item: lsp.CompletionItem, word: monaco.IRange): monaco.languages.CompletionItem {
  return {
    label: item.label,
    kind: monaco.languages.CompletionItemKind[COMPLETION_KINDS[(item.kind ?? 1) - 1] ?? "Text"],
    detail: item.detail,
    documentation: markdown(item.documentation),
    sortText: item.sortText,
    insertText: item.textEdit?.newText ?? item.insertText ?? item.label,
    insertTextRules:
      item.insertTextFormat === SNIPPET_FORMAT
        ? monaco.languages.CompletionItemInsertTextRule.InsertAsSnippet
        : undefined,
    range: item.textEdit && "range" in item.textEdit ? range(item.textEdit.range) : word,
  };
}
