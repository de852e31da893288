//! Definitions and references.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use owl_diagnostics::{FileId, Span};
use owl_resolve::{Project, Reference, SymbolKind};
use owl_syntax::Kind;
use owl_syntax::ast::Ident;
use serde_json::{Value, json};

use super::Query;
use crate::protocol;
use crate::workspace::file_in;

/// The resolver's references, and one from each `case` arm or goal to every variant of the spelling
/// that it matches.
pub fn references_in(project: &Project) -> Vec<Reference> {
    let symbols = &project.symbols;
    let mut variants = BTreeMap::<_, Vec<Span>>::new();
    for (&span, _) in
        symbols.definitions.iter().filter(|(_, symbol)| symbol.kind == SymbolKind::Variant)
    {
        variants.entry(project.sources.text(span)).or_default().push(span);
    }
    // The `_` that `;` binds has no definition to go to.
    let declared = symbols
        .references
        .iter()
        .filter(|reference| symbols.definitions.contains_key(&reference.target));
    let mut references: Vec<_> = declared.copied().collect();
    for (file, tree) in (0..).map(FileId).zip(&project.trees) {
        // An arm that is still being typed has its variant already.
        let arms =
            tree.descendants().filter(|node| matches!(node.kind, Kind::Arm | Kind::Completion));
        for span in arms.filter_map(|arm| arm.find::<Ident>()).map(|ident| ident.span(file)) {
            let targets = variants.get(project.sources.text(span)).into_iter().flatten();
            references.extend(targets.map(|&target| Reference { span, target }));
        }
    }
    references
}

/// The identifier at the cursor, and what it may denote. A declaration that completes no other
/// denotes itself.
pub fn symbol_at(query: Query) -> Option<(Span, Vec<Span>)> {
    let mut here = references_in(query.project);
    here.retain(|reference| query.touches(reference.span));
    let Some(span) = here.iter().map(|reference| reference.span).max() else {
        let own = *query.project.symbols.definitions.keys().find(|&&span| query.touches(span))?;
        return Some((own, vec![own]));
    };
    let mut seen = BTreeSet::new();
    here.retain(|reference| reference.span == span && seen.insert(reference.target));
    Some((span, here.iter().map(|reference| reference.target).collect()))
}

pub fn definition(query: Query) -> Value {
    let workspace = &query.snapshot.workspace;
    if let Some((_, path)) =
        query.project.symbols.includes.iter().find(|(span, _)| query.touches(*span))
    {
        return json!([{"uri": workspace.uri(path), "range": protocol::Range::default()}]);
    }
    let targets = symbol_at(query).into_iter().flat_map(|(_, targets)| targets);
    targets.map(|target| workspace.location(query.project, target)).collect()
}

/// Every identifier that must be spelled like the one at the cursor, in each project that has one.
pub struct Occurrences {
    pub projects: Vec<Project>,
    /// By file and offset: a project, and the identifier's span there.
    pub places: BTreeMap<(PathBuf, u32), (usize, Span)>,
}

pub fn occurrences(query: Query) -> Option<Occurrences> {
    let (_, targets) = symbol_at(query)?;
    let home = &query.project.sources.file(targets[0].file).path;
    let mut projects = query.snapshot.workspace.projects_near(home);
    projects.retain(|project| file_in(project, home).is_some());
    let mut places = BTreeMap::new();
    for (position, project) in projects.iter().enumerate() {
        let start = Span { file: file_in(project, home)?, ..targets[0] };
        for span in linked(project, start) {
            places
                .entry((project.sources.file(span.file).path.clone(), span.start))
                .or_insert((position, span));
        }
    }
    Some(Occurrences { projects, places })
}

/// Follows references both ways, so that a completion goes with its forward declaration, and a
/// member with the member of a module type that it meets.
fn linked(project: &Project, start: Span) -> BTreeSet<Span> {
    let mut neighbours = BTreeMap::<Span, Vec<Span>>::new();
    for Reference { span, target } in references_in(project) {
        neighbours.entry(span).or_default().push(target);
        neighbours.entry(target).or_default().push(span);
    }
    let (mut found, mut pending) = (BTreeSet::new(), vec![start]);
    while let Some(span) = pending.pop() {
        found.insert(span);
        pending.extend(neighbours.remove(&span).unwrap_or_default());
    }
    found
}

pub fn references(query: Query, with_declarations: bool) -> Value {
    let Some(Occurrences { projects, places }) = occurrences(query) else { return Value::Null };
    let places = places.into_values().map(|(position, span)| (&projects[position], span));
    let wanted = places.filter(|(project, span)| {
        with_declarations || !project.symbols.definitions.contains_key(span)
    });
    wanted.map(|(project, span)| query.snapshot.workspace.location(project, span)).collect()
}
