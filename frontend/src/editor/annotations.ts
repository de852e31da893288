// Draws the findings in the editor: markers for diagnostics, and the gutter for defs.
import type { Assumption, Diagnostic } from "../api/client";
import { useWorkspace } from "../projects/store";
import type { DefState } from "../run/events";
import { milliseconds } from "../ui/format";
import { inUnits } from "./columns";
import { type Findings, useFindings } from "./findings";
import { modelOf, pathOf, projectModels, uriOf } from "./models";
import { monaco } from "./monaco";

type Model = monaco.editor.ITextModel;
type Span = Pick<Diagnostic, "line" | "column" | "end_line" | "end_column">;

export function rangeOf({ line, column, end_line, end_column }: Span, model: Model | null): monaco.Range {
  const at = (lineNumber: number, characters: number): monaco.IPosition => ({
    lineNumber,
    column: inUnits(model && lineNumber <= model.getLineCount() ? model.getLineContent(lineNumber) : "", characters),
  });
  return monaco.Range.fromPositions(at(line, column), at(end_line ?? line, end_column ?? column));
}

export function markerOf(diagnostic: Diagnostic, model: Model): monaco.editor.IMarkerData {
  const { code, severity, message, help, steps } = diagnostic;
  return {
    ...rangeOf(diagnostic, model),
    code,
    severity: severity === "error" ? monaco.MarkerSeverity.Error : monaco.MarkerSeverity.Warning,
    message: [message, diagnostic.case, help].filter(Boolean).join("\n"),
    relatedInformation: steps?.map((step) => ({
      ...rangeOf(step, modelOf(step.file)),
      resource: uriOf(step.file),
      message: step.message,
    })),
  };
}

function decorationsOf(
  model: Model,
  first: number,
  last: number,
  status: string,
  ms?: number | null,
): monaco.editor.IModelDeltaDecoration[] {
  const words = status === "assuming" ? "proved, assuming a hole" : status;
  const caption = ms == null ? words : `${words} · ${milliseconds(ms)}`;
  const stickiness = monaco.editor.TrackedRangeStickiness.NeverGrowsWhenTypingAtEdges;
  return [
    {
      range: model.validateRange(new monaco.Range(first, 1, last, Number.MAX_SAFE_INTEGER)),
      options: { linesDecorationsClassName: `def-bar ${status}`, stickiness },
    },
    {
      range: model.validateRange(new monaco.Range(first, 1, first, 1)),
      options: { glyphMarginClassName: `def-glyph ${status}`, glyphMarginHoverMessage: { value: caption }, stickiness },
    },
    {
      range: model.validateRange(new monaco.Range(first, 1, first, Number.MAX_SAFE_INTEGER)),
      options: {
        after: {
          content: caption,
          inlineClassName: `def-caption ${status}`,
          cursorStops: monaco.editor.InjectedTextCursorStops.None,
        },
      },
    },
  ];
}

const drawn = new WeakMap<Model, string[]>();

function statusOf({ status, file, line, end_line }: DefState, holes: Assumption[]): string {
  const own = holes.filter((hole) => hole.file === file && line <= hole.line && hole.line <= (end_line ?? line));
  if (status !== "proved" || own.length === 0) return status;
  return own.every(({ allowed }) => allowed) ? "assuming" : "undecided";
}

function drawGutter(model: Model, defs: DefState[], holes: Assumption[], stale: boolean): void {
  const old = drawn.get(model) ?? [];
  // A stale def's line numbers are out of date, but its bar has moved with the edits, unless they removed the def.
  const bars = old
    .filter((id) => model.getDecorationOptions(id)?.linesDecorationsClassName)
    .flatMap((id) => model.getDecorationRange(id) ?? [])
    .filter((bar) => /\bdef\b/.test(model.getLineContent(bar.startLineNumber)));
  const decorations = stale
    ? bars.flatMap((bar) => decorationsOf(model, bar.startLineNumber, bar.endLineNumber, "stale"))
    : defs
        .filter(({ file }) => file === pathOf(model.uri))
        .flatMap((def) => decorationsOf(model, def.line, def.end_line ?? def.line, statusOf(def, holes), def.ms));
  drawn.set(model, model.deltaDecorations(old, decorations));
}

function annotate({ diagnostics, defs, defsStale, holes }: Findings, before?: Findings): void {
  for (const model of projectModels()) {
    if (diagnostics !== before?.diagnostics) {
      monaco.editor.setModelMarkers(
        model,
        "owl",
        diagnostics.filter(({ file }) => file === pathOf(model.uri)).map((found) => markerOf(found, model)),
      );
    }
    if (defs !== before?.defs || defsStale !== before.defsStale || holes !== before.holes)
      drawGutter(model, defs, holes, defsStale);
  }
}

export function annotateModels(): void {
  annotate(useFindings.getState());
  useFindings.subscribe(annotate);
  // The findings hear of new text before the models do, so those of that very text are drawn again.
  useWorkspace.subscribe(({ project }, before) => {
    const findings = useFindings.getState();
    if (project.files !== before.project.files && !(findings.diagnosticsStale && findings.defsStale))
      annotate(findings);
  });
}
