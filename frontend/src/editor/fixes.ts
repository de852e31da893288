import type { Diagnostic } from "../api/client";
import { rangeOf } from "./annotations";
import { reveal } from "./cursor";
import { modelOf } from "./models";

export function applyFix(fix: NonNullable<Diagnostic["fix"]>): void {
  const model = modelOf(fix.file);
  model?.pushStackElement();
  model?.pushEditOperations(null, [{ range: rangeOf(fix), text: fix.text }], () => null);
  model?.pushStackElement();
  reveal(fix);
}
