//! Quick fixes and formatting.

use owl_diagnostics::{Fix, SourceFile, Span};
use serde_json::{Value, json};

use super::Query;
use crate::progress::Progress;
use crate::protocol::{self, Range};

/// The fixes of the diagnostics on the lines of `range`.
pub fn quick_fixes(query: Query, range: Range, progress: &Progress) -> Value {
    let mut fixes: Vec<&Fix> = Vec::new();
    for diagnostic in progress.diagnostics(query.snapshot, query.position) {
        let (span, line) = (diagnostic.span, |offset| query.source.line_of(offset));
        let is_near =
            span.file == query.file && line(span.start) <= range.end.line && range.start.line <= line(span.end);
        fixes.extend(diagnostic.fix.as_ref().filter(|fix| is_near && !fixes.contains(fix)));
    }
    let action = |fix: &Fix| {
        let file = query.project.sources.file(fix.span.file);
        let edit = json!({"range": protocol::range(file, fix.span), "newText": laid_out(fix, file)});
        let changes = json!({query.snapshot.workspace.uri(&file.path): [edit]});
        json!({"title": fix.title, "kind": "quickfix", "isPreferred": true, "edit": {"changes": changes}})
    };
    fixes.into_iter().map(action).collect()
}

/// A statement or an arm that is inserted at the start of a line gets a line of its own.
fn laid_out(fix: &Fix, file: &SourceFile) -> String {
    let (_, before) = file.locate(fix.span.start);
    let lead = before.trim_start();
    match fix.text.strip_suffix(&format!(" {lead}")) {
        Some(text) if fix.span.start == fix.span.end => format!("{text}\n{before}"),
        _ => fix.text.clone(),
    }
}

/// A document with a syntax error is left alone.
pub fn format(query: Query) -> Option<Value> {
    let text = owl_syntax::format(query.file, &query.source.text).ok()?;
    let whole = Span { file: query.file, start: 0, end: query.source.text.len() as u32 };
    let edit = json!({"range": protocol::range(query.source, whole), "newText": text});
    Some((text != query.source.text).then_some(edit).into_iter().collect())
}
