//! Renaming a symbol. The edit is tried first, and refused unless every identifier still means what
//! it did.

use std::collections::{BTreeMap, BTreeSet};

use owl_check::Options;
use owl_diagnostics::{Code, FileId, Severity};
use owl_resolve::Project;
use serde_json::json;

use super::draft::Draft;
use super::manifest::Renaming;
use crate::features::navigation::{Occurrences, occurrences, symbol_at};
use crate::features::{Query, mend_first, refused};
use crate::protocol::{self, Answer};

const NOTHING: &str = "There is nothing here that can be renamed.";

/// The word that a rename would change.
pub fn prepare(query: Query) -> Answer {
    refuse_syntax_errors(query.project)?;
    let (span, _) = symbol_at(query).ok_or_else(|| refused(NOTHING))?;
    Ok(json!(protocol::range(query.source, span)))
}

pub fn rename(query: Query, new_name: &str, options: &Options) -> Answer {
    if !owl_syntax::is_identifier(new_name) {
        return Err(refused(format!("`{new_name}` is a reserved word, or is not an identifier.")));
    }
    let Occurrences { projects, places } = occurrences(query).ok_or_else(|| refused(NOTHING))?;
    projects.iter().try_for_each(refuse_syntax_errors)?;
    let (mut draft, mut old_name) = (Draft::default(), "");
    for &(position, span) in places.values() {
        old_name = projects[position].sources.text(span);
        draft.replace(&projects[position], span, new_name.into());
    }
    let renamed = draft.applied_to(&query.snapshot.workspace);
    for before in &projects {
        let after = &renamed.load(&before.sources.file(FileId(0)).path);
        if errors(after) > errors(before) || bindings(after) != bindings(before) {
            return Err(refused(format!(
                "`{new_name}` would clash with another use of that word."
            )));
        }
        Renaming { before, after, old_name }.follow_in_manifest(options, &mut draft)?;
    }
    Ok(draft.finish(&query.snapshot.workspace))
}

fn refuse_syntax_errors(project: &Project) -> Result<(), lsp_server::ResponseError> {
    let error = project.diagnostics.iter().find(|diagnostic| diagnostic.code == Code::Syntax);
    error.map_or(Ok(()), |error| Err(mend_first(project, error)))
}

fn errors(project: &Project) -> usize {
    project.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count()
}

/// Which identifier refers to which, by their order in the text.
fn bindings(project: &Project) -> Vec<[usize; 2]> {
    let references = &project.symbols.references;
    let spans: BTreeSet<_> =
        references.iter().flat_map(|reference| [reference.span, reference.target]).collect();
    let ranks: BTreeMap<_, _> = spans.into_iter().zip(0..).collect();
    references.iter().map(|reference| [ranks[&reference.span], ranks[&reference.target]]).collect()
}
