use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{Code, Diagnostic, Severity, SourceMap, Span};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const NOT_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// A SARIF 2.1.0 log of one run. The run's properties are the command's JSON `report`, less its
/// diagnostics. `page` gives the Markdown that explains a code.
pub fn sarif(
    diagnostics: &[Diagnostic],
    sources: &SourceMap,
    page: fn(Code) -> &'static str,
    report: impl Serialize,
) -> Value {
    let mut properties = owl_json::to_value(report);
    properties.as_object_mut().expect("a report is a struct").remove("diagnostics");
    let codes: BTreeSet<_> = diagnostics.iter().map(|diagnostic| diagnostic.code).collect();
    let rules = Vec::from_iter(codes.into_iter().map(|code| rule(code, page(code))));
    let results = Vec::from_iter(diagnostics.iter().map(|diagnostic| result(diagnostic, sources)));
    let driver = json!({"name": "owl", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": driver},
            "columnKind": "unicodeCodePoints",
            "results": results,
            "properties": properties,
        }],
    })
}

/// A page's first line is its title, and its first paragraph sums it up.
fn rule(code: Code, page: &str) -> Value {
    let mut paragraphs =
        page.split("\n\n").map(|paragraph| Vec::from_iter(paragraph.split_whitespace()).join(" "));
    let title = paragraphs.next().unwrap_or_default();
    json!({
        "id": code,
        "shortDescription": {"text": title.trim_start_matches("# ")},
        "fullDescription": {"text": paragraphs.next()},
        "help": {"text": page, "markdown": page},
    })
}

fn result(diagnostic: &Diagnostic, sources: &SourceMap) -> Value {
    let location = |span| {
        let (artifact, region) = (artifact(span, sources), region(span, sources));
        json!({"artifactLocation": artifact, "region": region})
    };
    let related = diagnostic.steps.iter().enumerate().map(|(id, step)| {
        let message = json!({"text": step.message});
        json!({"id": id, "physicalLocation": location(step.span), "message": message})
    });
    let fixes = diagnostic.fix.iter().map(|fix| {
        let replacement = json!({
            "deletedRegion": region(fix.span, sources),
            "insertedContent": {"text": fix.text},
        });
        json!({
            "description": {"text": fix.title},
            "artifactChanges": [{
                "artifactLocation": artifact(fix.span, sources),
                "replacements": [replacement],
            }],
        })
    });
    json!({
        "ruleId": diagnostic.code,
        "level": owl_json::Severity::from(diagnostic.severity),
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
    json!({
        "startLine": place.line,
        "startColumn": place.column,
        "endLine": place.end_line,
        "endColumn": place.end_column,
    })
}
