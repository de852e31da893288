//! Renaming. The edit is tried first, and refused unless every identifier still means what it did.

use std::collections::{BTreeMap, BTreeSet};

use lsp_server::ErrorCode;
use owl_diagnostics::{FileId, Severity};
use owl_resolve::Project;
use serde_json::{Value, json};

use super::Query;
use super::navigation::{Occurrences, occurrences};
use crate::protocol::{self, Answer, refusal};

pub fn rename(query: Query, new_name: &str) -> Answer {
    let refuse = |message: String| Err(refusal(ErrorCode::RequestFailed, message));
    if !owl_syntax::is_identifier(new_name) {
        return refuse(format!("`{new_name}` is a reserved word, or is not an identifier."));
    }
    let Some(Occurrences { projects, places }) = occurrences(query) else {
        return refuse("There is nothing here that can be renamed.".into());
    };
    for project in &projects {
        if let Some(error) = project.diagnostics.iter().find(|diagnostic| diagnostic.code == "syntax") {
            return refuse(format!("Mend the syntax error at {} first.", project.sources.place(error.span)));
        }
    }
    let mut renamed = query.snapshot.workspace.clone();
    let mut changes = BTreeMap::<String, Vec<Value>>::new();
    for ((path, _), &(position, span)) in places.iter().rev() {
        let file = projects[position].sources.file(span.file);
        let text = renamed.texts.0.entry(path.clone()).or_insert_with(|| file.text.clone());
        text.replace_range(span.start as usize..span.end as usize, new_name);
        let edit = json!({"range": protocol::range(file, span), "newText": new_name});
        changes.entry(renamed.uri(path)).or_default().push(edit);
    }
    for before in &projects {
        let after = renamed.load(&before.sources.file(FileId(0)).path);
        if errors(&after) > errors(before) || bindings(&after) != bindings(before) {
            return refuse(format!("`{new_name}` would clash with another use of that word."));
        }
    }
    Ok(json!({"changes": changes}))
}

fn errors(project: &Project) -> usize {
    project.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count()
}

/// Which identifier refers to which, by their order in the text.
fn bindings(project: &Project) -> Vec<[usize; 2]> {
    let references = &project.symbols.references;
    let spans: BTreeSet<_> = references.iter().flat_map(|reference| [reference.span, reference.target]).collect();
    let ranks: BTreeMap<_, _> = spans.into_iter().zip(0..).collect();
    references.iter().map(|reference| [ranks[&reference.span], ranks[&reference.target]]).collect()
}
