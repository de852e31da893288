import type { Diagnostic } from "../api/client";
import { rangeOf } from "./annotations";
import { reveal } from "./cursor";
import { editAsOneStep } from "./linkedEdits";
import { modelOf } from "./models";

export function applyFix(fix: NonNullable<Diagnostic["fix"]>): void {
  const model = modelOf(fix.file);
  if (model) editAsOneStep(model, [{ range: rangeOf(fix, model), text: fix.text }]);
  reveal(fix);
}
