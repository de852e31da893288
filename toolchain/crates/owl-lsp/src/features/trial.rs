//! Questions about the whole project, by which a client can tell what a program proves and what it
//! does.

use owl_check::Options;
use owl_diagnostics::FileId;
use owl_json::{CheckReport, Rehearsal};

use crate::workspace::Snapshot;

/// What a check would give with these declarations at the end of the entry file. No document
/// changes.
pub fn trial(snapshot: &Snapshot, declarations: &str, options: Options) -> Option<CheckReport> {
    let project = &snapshot.units.first()?.project;
    let entry = project.tree(FileId(0)).map(|_| project.sources.file(FileId(0)))?;
    let mut workspace = snapshot.workspace.clone();
    workspace.texts.0.insert(entry.path.clone(), format!("{}\n{declarations}", entry.text));
    let extended = Snapshot::of(&workspace);
    let project = &extended.units.first()?.project;
    let outcome = owl_report::check(project, &options, &|_| {});
    Some(owl_report::json::check(&outcome, &project.sources))
}

pub fn rehearsal(snapshot: &Snapshot) -> Option<Rehearsal> {
    let project = &snapshot.units.first()?.project;
    let program = project.program.as_ref().filter(|_| !project.has_errors())?;
    Some(owl_rehearsal::rehearse(program, &project.sources))
}
