import type { Diagnostic } from "../api/client";
import { useFindings } from "../editor/findings";
import { useShown } from "../run/shown";

/** The problems of the text on show. While they are `stale`, that text has not been checked. */
export function useProblems(): { diagnostics: Diagnostic[]; stale: boolean; fixable: boolean } {
  const job = useShown((shown) => (shown.editable ? undefined : shown.run.job));
  const diagnostics = useFindings((findings) => findings.diagnostics);
  const stale = useFindings((findings) => findings.diagnosticsStale);
  if (!job) return { diagnostics, stale, fixable: !stale };
  const isChecked = job.diagnostics.length > 0 || job.stages[0]?.status === "succeeded";
  return { diagnostics: job.diagnostics, stale: !isChecked, fixable: false };
}
