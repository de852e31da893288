// An edit of several files is one step: undoing or redoing it in any of them does so in all.
import { notify } from "../ui/toasts";
import { pathOf } from "./models";
import type { monaco } from "./monaco";

type Model = monaco.editor.ITextModel;

/** One file's share, by the versions that its model has without it and with it. */
interface Share {
  model: Model;
  undo: number;
  redo: number;
}

type Direction = "undo" | "redo";

const opposite = (direction: Direction): Direction => (direction === "undo" ? "redo" : "undo");
const versionOf = (model: Model): number => model.getAlternativeVersionId();

export function editAsOneStep(model: Model, edits: monaco.editor.IIdentifiedSingleEditOperation[]): void {
  model.pushStackElement();
  model.pushEditOperations(null, edits, () => null);
  model.pushStackElement();
}

/** Whether the share ends up undone, or redone. If not, it is left as it was. */
function move(share: Share, direction: Direction): boolean {
  const { model } = share;
  const start = versionOf(model);
  if (start !== share[opposite(direction)]) return false;
  void model[direction]();
  if (versionOf(model) === share[direction]) return true;
  // What lay ahead in this file's history was a later edit.
  if (versionOf(model) !== start) void model[opposite(direction)]();
  return false;
}

let following = false;

/** Takes the other files where `leader` has gone. If one cannot go, all come back. */
function follow(leader: Share, shares: Share[], direction: Direction): void {
  const moved = [leader];
  following = true;
  for (const share of shares.filter((other) => other !== leader && !other.model.isDisposed())) {
    if (move(share, direction)) {
      moved.push(share);
      continue;
    }
    for (const gone of moved) move(gone, opposite(direction));
    const advice = direction === "undo" ? "Undo those changes first, or rename it back." : "Rename it again.";
    notify(`Cannot ${direction} the rename: ${pathOf(share.model.uri)} has changed since. ${advice}`);
    break;
  }
  following = false;
}

export function editTogether(edits: Map<Model, monaco.editor.IIdentifiedSingleEditOperation[]>): void {
  const shares = [...edits].map(([model, own]) => {
    const undo = versionOf(model);
    editAsOneStep(model, own);
    return { model, undo, redo: versionOf(model) };
  });
  for (const share of shares.length > 1 ? shares : []) {
    let version = share.redo;
    share.model.onDidChangeContent(({ isUndoing }) => {
      const [before, direction] = [version, isUndoing ? "undo" : "redo"] as const;
      version = versionOf(share.model);
      if (following || before !== share[opposite(direction)] || version !== share[direction]) return;
      // Monaco is still in the middle of this file's step.
      queueMicrotask(() => follow(share, shares, direction));
    });
  }
}
