//! What an acceptance takes on trust, beyond the steps of proofs.

use owl_resolve::ir::{Decl, DeclKind, Def, MemberId, NameBody, Strictness};
use petgraph::algo::has_path_connecting;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxHashSet;

use crate::Assumption;
use crate::env::{Entry, Scope};
use crate::findings::Trust;
use crate::reading::Reading;
use crate::term::{Field, NameType, NameTypeKind, Table, Term, is_short};
use crate::walk::callees;

/// Its nodes are the running defs that have a body.
type CallGraph = DiGraphMap<MemberId, ()>;

/// What the declarations of the running program take on trust.
pub fn of_declarations(reading: &Reading) -> Vec<Assumption> {
    let scope = reading.checker.scope();
    let calls = call_graph(reading);
    let (payloads, mut found) = (payload_types(reading), Vec::new());
    for decl in reading.program.concrete_decls() {
        let trusted = match &decl.kind {
            DeclKind::Def(def) => trusted_of_def(scope, def, &calls).into_iter().collect(),
            _ => trusted_of(scope, decl, &payloads),
        };
        found.extend(trusted.into_iter().map(|(trust, message)| trust.at(decl.span, message)));
    }
    let rules = reading.assumed.iter();
    found.extend(rules.map(|(words, span)| Trust::CorruptionRule.at(*span, words.clone())));
    for &id in &reading.unapplied_functors {
        let message = format!(
            "the functor `{}` is never applied: some modules meet its parameters",
            scope.path(id)
        );
        found.push(Trust::Instance.at(reading.program.member(id).span, message));
    }
    found
}

fn call_graph(reading: &Reading) -> CallGraph {
    let (running, mut calls) =
        (reading.bodies.iter().filter(|body| body.is_concrete), CallGraph::new());
    for body in running.clone() {
        calls.add_node(body.def.id);
    }
    for body in running {
        let known: Vec<_> =
            callees(body.expr).filter(|&callee| calls.contains_node(callee)).collect();
        calls.extend(known.into_iter().map(|callee| (body.def.id, callee)));
    }
    calls
}

fn calls_itself(def: MemberId, calls: &CallGraph) -> bool {
    calls.neighbors(def).any(|callee| has_path_connecting(calls, callee, def, None))
}

/// The structs and enums that some key's payload holds, at any depth. Their receiver has only the
/// bytes.
fn payload_types(reading: &Reading) -> FxHashSet<MemberId> {
    let scope = reading.checker.scope();
    let key_type = |decl: &Decl| match scope.get(decl.member()?) {
        Entry::BaseName { ty, .. } => Some(ty.terms()),
        Entry::Odh(odh) => {
            Some(NameType::new(NameTypeKind::Kdf { table: odh.table.body.clone() }).terms())
        }
        _ => None,
    };
    let mut waiting: Vec<_> =
        reading.program.concrete_decls().into_iter().filter_map(key_type).flatten().collect();
    let (mut found, mut seen) = (FxHashSet::default(), FxHashSet::default());
    while let Some(ty) = waiting.pop() {
        let aliases = ty.aliases().into_iter().filter(|&id| seen.insert(id));
        waiting.extend(aliases.map(|id| Term::from(scope.name_type_alias(id).definition.body)));
        ty.visit(&mut |term| {
            if let Term::Type(part) = term
                && let Some(id) = part.declaration()
                && found.insert(id)
            {
                match scope.get(id) {
                    Entry::TypeAlias(definition) => waiting.extend(definition.terms()),
                    Entry::Struct(declared) => {
                        waiting.extend(declared.fields.iter().flat_map(Field::terms))
                    }
                    Entry::Enum(declared) => waiting.extend(
                        declared.variants.iter().flat_map(|it| &it.payload).flat_map(Field::terms),
                    ),
                    _ => {}
                }
            }
            true
        });
    }
    found
}

fn trusted_of_def(scope: Scope, def: &Def, calls: &CallGraph) -> Option<(Trust, String)> {
    let (Some(_), Entry::Def(_)) = (&def.signature, scope.get(def.id)) else { return None };
    let name = scope.path(def.id);
    if !calls.contains_node(def.id) {
        return Some((
            Trust::AbstractDef,
            format!("`{name}` has no body: its code meets the signature, and leaks nothing"),
        ));
    }
    // Only a signature that comes before the body lets a call lead back.
    let is_recursive = def.body.is_none() && calls_itself(def.id, calls);
    is_recursive.then(|| (Trust::Recursion, format!("`{name}` is recursive: it ends")))
}

fn trusted_of(scope: Scope, decl: &Decl, payloads: &FxHashSet<MemberId>) -> Vec<(Trust, String)> {
    let about = |trust, id: &MemberId, text| vec![(trust, format!("`{}` {text}", scope.path(*id)))];
    match &decl.kind {
        DeclKind::Struct { id, .. } => match scope.get(*id) {
            Entry::Struct(declared) if declared.layout.is_ambiguous && payloads.contains(id) => {
                about(
                    Trust::StructEncoding,
                    id,
                    "is a key's payload, and nothing marks where its fields end: the receiver \
                     splits it as the sender did",
                )
            }
            _ => Vec::new(),
        },
        DeclKind::UninterpretedFunc { id, .. } => {
            about(Trust::UninterpretedFunc, id, "is deterministic and efficient, and uses no name")
        }
        DeclKind::Name { id, body: NameBody::Abstract, .. }
        | DeclKind::Type { id, definition: None, .. } => match scope.get(*id) {
            Entry::AbstractName | Entry::AbstractType => {
                about(Trust::Instance, id, "is abstract: it can be filled in")
            }
            _ => Vec::new(),
        },
        DeclKind::Name { id, .. } | DeclKind::Odh { id, .. } => match scope.get(*id) {
            Entry::BaseName { ty, .. } => trusted_of_name_type(scope, scope.path(*id), ty.body),
            Entry::Odh(odh) => trusted_of_table(scope, scope.path(*id), &odh.table.body),
            _ => Vec::new(),
        },
        // A table's entries are the boundary's concern, a def is `trusted_of_def`'s, and a rule is
        // put into words where it is read.
        DeclKind::Table { .. }
        | DeclKind::Corr { .. }
        | DeclKind::CorrGroup { .. }
        | DeclKind::Def(_)
        | DeclKind::Goal(_)
        | DeclKind::SetOption { .. }
        | DeclKind::Locality { .. }
        | DeclKind::NameType { .. }
        | DeclKind::Counter { .. }
        | DeclKind::Type { definition: Some(_), .. }
        | DeclKind::StandsForAbstractType(_)
        | DeclKind::Enum { .. }
        | DeclKind::Macro { .. }
        | DeclKind::Predicate { .. } => Vec::new(),
    }
}

fn trusted_of_name_type(scope: Scope, name: &str, ty: NameType) -> Vec<(Trust, String)> {
    ty.table().map_or_else(
        || short_nonce(name, ty).into_iter().collect(),
        |table| trusted_of_table(scope, name, table),
    )
}

fn trusted_of_table(scope: Scope, name: &str, table: &Table) -> Vec<(Trust, String)> {
    let trusted =
        scope.all_outputs(table).into_iter().filter_map(|output| match output.strictness {
            Strictness::Public => Some((
                Trust::PublicOutput,
                format!("the outputs of `{name}` marked `public` may be revealed"),
            )),
            Strictness::Strict | Strictness::Unmarked => short_nonce(name, scope.shape(&output.ty)),
        });
    trusted.collect()
}

fn short_nonce(name: &str, ty: NameType) -> Option<(Trust, String)> {
    let NameTypeKind::Nonce { length } = *ty.kind() else { return None };
    let text =
        format!("`|{}|` bytes of `{name}` are never guessed, and never collide", length.spelling());
    is_short(length).then_some((Trust::ShortValue, text))
}
