use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::{Diagnostic, Severity, SourceMap, Span, Verdict};

const NOT_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// A SARIF 2.1.0 log of one run. `properties` carries what SARIF has no place for, and gains the verdict.
pub fn sarif(diagnostics: &[Diagnostic], sources: &SourceMap, mut properties: Value) -> Value {
    properties["verdict"] = Verdict::of(diagnostics).word().into();
    let codes: BTreeSet<_> = diagnostics.iter().map(|diagnostic| diagnostic.code).collect();
    let rules = codes.iter().map(|code| json!({"id": code, "help": {"text": format!("Run `owl explain {code}`.")}}));
    json!({
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "owl", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Vec<_>>()}},
            "columnKind": "unicodeCodePoints",
            "results": diagnostics.iter().map(|diagnostic| result(diagnostic, sources)).collect::<Vec<_>>(),
            "properties": properties,
        }],
    })
}

fn result(diagnostic: &Diagnostic, sources: &SourceMap) -> Value {
    let location = |span| json!({"artifactLocation": artifact(span, sources), "region": region(span, sources)});
    let related = diagnostic.steps.iter().enumerate().map(
        |(id, step)| json!({"id": id, "physicalLocation": location(step.span), "message": {"text": step.message}}),
    );
    let fixes = diagnostic.fix.iter().map(|fix| {
        let replacement = json!({"deletedRegion": region(fix.span, sources), "insertedContent": {"text": fix.text}});
        json!({
            "description": {"text": fix.title},
            "artifactChanges": [{"artifactLocation": artifact(fix.span, sources), "replacements": [replacement]}],
        })
    });
    json!({
        "ruleId": diagnostic.code,
        "level": diagnostic.severity.level(),
        "message": {"text": super::plain(diagnostic)},
        "locations": [{"physicalLocation": location(diagnostic.span)}],
        "relatedLocations": related.collect::<Vec<_>>(),
        "fixes": fixes.collect::<Vec<_>>(),
        "properties": {"undecided": diagnostic.severity == Severity::Undecided},
    })
}

fn artifact(span: Span, sources: &SourceMap) -> Value {
    json!({"uri": utf8_percent_encode(&sources.file(span.file).name, NOT_IN_PATHS).to_string()})
}

fn region(span: Span, sources: &SourceMap) -> Value {
    let place = sources.place(span);
    json!({"startLine": place.line, "startColumn": place.column, "endLine": place.end_line, "endColumn": place.end_column})
}
