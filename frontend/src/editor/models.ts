// One Monaco model for each file of the open project, kept equal to the store in both directions.
import { documentUri, pathOfUri } from "../lsp/uris";
import type { Files } from "../projects/files";
import { useWorkspace, writeFile } from "../projects/store";
import { monaco, plainBrackets } from "./monaco";

export const uriOf = (path: string): monaco.Uri => monaco.Uri.parse(documentUri(path));
export const pathOf = (uri: monaco.Uri | string): string => pathOfUri(uri.toString());
export const modelOf = (path: string): monaco.editor.ITextModel | null => monaco.editor.getModel(uriOf(path));
export const projectModels = (): monaco.editor.ITextModel[] =>
  monaco.editor.getModels().filter(({ uri }) => uri.scheme === "file");

/** The text that each model and the store last agreed on. Monaco changes line ends, so its own value will not do. */
const agreed = new WeakMap<monaco.editor.ITextModel, string>();
let applying = false;

function createModel(path: string, text: string): void {
  const model = monaco.editor.createModel(text, undefined, uriOf(path));
  model.updateOptions({
    tabSize: 4,
    insertSpaces: true,
    ...plainBrackets,
  });
  agreed.set(model, text);
  model.onDidChangeContent(() => {
    if (applying) return;
    agreed.set(model, model.getValue());
    writeFile(path, model.getValue());
  });
}

/** Replaces only what differs, as one step of undo, so that the cursor stays put. */
function replaceText(model: monaco.editor.ITextModel, text: string): void {
  const old = model.getValue();
  const shorter = Math.min(old.length, text.length);
  let head = 0;
  let tail = 0;
  while (head < shorter && old[head] === text[head]) head += 1;
  while (head + tail < shorter && old.at(-1 - tail) === text.at(-1 - tail)) tail += 1;
  const range = monaco.Range.fromPositions(model.getPositionAt(head), model.getPositionAt(old.length - tail));
  agreed.set(model, text);
  applying = true;
  model.pushStackElement();
  model.pushEditOperations(null, [{ range, text: text.slice(head, text.length - tail) }], () => null);
  // Monaco widens an edit that would split a character or a line end.
  if (model.getValue() !== text)
    model.pushEditOperations(null, [{ range: model.getFullModelRange(), text }], () => null);
  model.pushStackElement();
  applying = false;
}

function mirror(files: Files): void {
  for (const model of projectModels()) if (!Object.hasOwn(files, pathOf(model.uri))) model.dispose();
  for (const [path, text] of Object.entries(files)) {
    const model = modelOf(path);
    if (!model) createModel(path, text);
    else if (agreed.get(model) !== text) replaceText(model, text);
  }
}

export function mirrorFilesInModels(): void {
  mirror(useWorkspace.getState().project.files);
  useWorkspace.subscribe(({ project, visit }, before) => {
    if (visit !== before.visit) mirror({});
    if (visit !== before.visit || project.files !== before.project.files) mirror(project.files);
  });
}
