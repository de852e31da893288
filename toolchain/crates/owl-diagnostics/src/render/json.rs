use serde_json::{Value, json};

use crate::{Diagnostic, Severity, SourceMap, Span, Verdict};

/// Adds `file`, `line`, `column`, `end_line` and `end_column` to an object.
pub fn placed(mut object: Value, span: Span, sources: &SourceMap) -> Value {
    if let (Value::Object(fields), Value::Object(place)) = (&mut object, json!(sources.place(span)))
    {
        fields.extend(place);
    }
    object
}

/// A command's whole result: the object `fields`, with the verdict and the diagnostics added.
pub fn result(diagnostics: &[Diagnostic], sources: &SourceMap, mut fields: Value) -> Value {
    fields["verdict"] = Verdict::of(diagnostics).word().into();
    fields["diagnostics"] =
        diagnostics.iter().map(|diagnostic| json(diagnostic, sources)).collect();
    fields
}

pub fn json(diagnostic: &Diagnostic, sources: &SourceMap) -> Value {
    let steps = diagnostic
        .steps
        .iter()
        .map(|step| placed(json!({"message": step.message}), step.span, sources));
    let fix = diagnostic.fix.as_ref().map(|fix| {
        placed(json!({"title": fix.title, "text": fix.laid_out(sources)}), fix.span, sources)
    });
    let object = json!({
        "code": diagnostic.code,
        "severity": diagnostic.severity.level(),
        "undecided": diagnostic.severity == Severity::Undecided,
        "message": diagnostic.message,
        "case": diagnostic.case,
        "steps": steps.collect::<Vec<_>>(),
        "notes": diagnostic.notes,
        "help": diagnostic.help,
        "fix": fix,
    });
    placed(object, diagnostic.span, sources)
}
