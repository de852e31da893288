// The language features that change text: rename, quick fixes and formatting.
import type * as lsp from "vscode-languageserver-types";
import { editTogether } from "../editor/linkedEdits";
import { modelOf } from "../editor/models";
import { monaco } from "../editor/monaco";
import { currentProject } from "../projects/store";
import { messageOf, Refusal } from "../ui/failures";
import { notify } from "../ui/toasts";
import * as convert from "./convert";
import { editsByPath } from "./fileEdits";
import { request } from "./session";

const { languages } = monaco;

/** Makes the edit itself, since Monaco would make a separate step of undo in each file. */
async function rename(place: object, newName: string, token: monaco.CancellationToken): Promise<void> {
  const { files } = currentProject();
  const edit = await request<lsp.WorkspaceEdit>("textDocument/rename", { ...place, newName });
  if (!edit || token.isCancellationRequested || files !== currentProject().files)
    throw new Refusal("It was interrupted. Try again.");
  const edits = editsByPath(edit).flatMap(([path, own]) => {
    const model = modelOf(path);
    return model ? [[model, own.map(convert.textEdit)] as const] : [];
  });
  editTogether(new Map(edits));
}

/** Monaco sends the reason of a refusal only to the console. */
const tell = (outcome: string) => (error: unknown) => notify(`${outcome} ${messageOf(error)}`);

export function editing(): monaco.IDisposable[] {
  return [
    languages.registerRenameProvider("owl", {
      resolveRenameLocation: (model, position) =>
        request<lsp.Range>("textDocument/prepareRename", convert.placeIn(model, position)).then(
          (found) => found && { range: convert.range(found), text: model.getValueInRange(convert.range(found)) },
          (error) => ({
            range: monaco.Range.fromPositions(position),
            text: "",
            rejectReason: messageOf(error).replaceAll("`", ""),
          }),
        ),
      async provideRenameEdits(model, position, newName, token) {
        await rename(convert.placeIn(model, position), newName, token).catch(tell("Not renamed."));
        return { edits: [] };
      },
    }),
    languages.registerCodeActionProvider("owl", {
      async provideCodeActions(model, range) {
        const params = { ...convert.documentOf(model), range: convert.lspRange(range), context: { diagnostics: [] } };
        const found = (await request<lsp.CodeAction[]>("textDocument/codeAction", params)) ?? [];
        const actions = found.map(({ title, kind, isPreferred, edit }) => ({
          title: title.replaceAll("`", ""),
          kind,
          isPreferred,
          edit: convert.workspaceEdit(edit),
        }));
        return { actions, dispose(): void {} };
      },
    }),
    languages.registerDocumentFormattingEditProvider("owl", {
      async provideDocumentFormattingEdits(model, options) {
        const params = { ...convert.documentOf(model), options };
        const edits = await request<lsp.TextEdit[]>("textDocument/formatting", params).catch(tell("Not formatted."));
        return edits ? edits.map(convert.textEdit) : [];
      },
    }),
  ];
}
