//! Quick fixes and formatting.

use owl_diagnostics::{Fix, Span};
use serde_json::{Value, json};

use super::{Query, mend_first};
use crate::progress::Progress;
use crate::protocol::{self, Answer, Range};

/// The fixes of the diagnostics on the lines of `range`.
pub fn quick_fixes(query: Query, range: Range, progress: &Progress) -> Value {
    let mut fixes: Vec<&Fix> = Vec::new();
    for diagnostic in progress.diagnostics(query.snapshot, query.position) {
        let (span, line) = (diagnostic.span, |offset| query.source.line_of(offset));
        let is_near = span.file == query.file
            && line(span.start) <= range.end.line
            && range.start.line <= line(span.end);
        fixes.extend(diagnostic.fix.as_ref().filter(|fix| is_near && !fixes.contains(fix)));
    }
    let action = |fix: &Fix| {
        let file = query.project.sources.file(fix.span.file);
        let text = fix.laid_out(&query.project.sources);
        let edit = json!({"range": protocol::range(file, fix.span), "newText": text});
        let edit = json!({"changes": {query.snapshot.workspace.uri(&file.path): [edit]}});
        json!({"title": fix.title, "kind": "quickfix", "isPreferred": true, "edit": edit})
    };
    fixes.into_iter().map(action).collect()
}

pub fn format(query: Query) -> Answer {
    let text = owl_syntax::format(query.file, &query.source.text)
        .map_err(|faults| mend_first(query.project, &faults[0]))?;
    let whole = Span { file: query.file, start: 0, end: query.source.text.len() as u32 };
    let edit = json!({"range": protocol::range(query.source, whole), "newText": text});
    Ok((text != query.source.text).then_some(edit).into_iter().collect())
}
