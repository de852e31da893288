//! Which keys protect which names, at any indices.

use std::collections::{BTreeMap, BTreeSet};

use owl_diagnostics::Span;
use owl_resolve::ir::{MemberId, Slice, Strictness};
use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Control, Dfs, DfsEvent, Reversed, Visitable, Walker, depth_first_search};
use rustc_hash::FxHashSet;

use crate::checker::{Judge, Scopes};
use crate::env::{Entry, Scope};
use crate::rules::types;
use crate::term::{
    Field, KdfInputs, Label, LabelKind, Name, NameKind, NameType, Table, Term, Value, ValueKind,
};

/// A name at any indices, or the label of a type; or what the KDF makes of it, by the outputs taken
/// in turn.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Secret {
    pub root: MemberId,
    pub picks: Vec<usize>,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub span: Span,
    /// Whether the source is a key, and the target part of its payload.
    pub exposes: bool,
}

/// An edge leads from a key to what it protects or derives, and from a type to what its values
/// depend on.
#[derive(Default)]
pub struct Protection {
    pub edges: BTreeMap<Secret, BTreeMap<Secret, Edge>>,
    /// The outputs marked `strict`: one is corrupt only if what it is derived from is.
    pub strict: BTreeSet<Secret>,
    /// The other outputs. One secret can be among both, since cases are not told apart.
    pub stealable: BTreeSet<Secret>,
    /// Those of the others that are marked `public`.
    pub public: BTreeSet<Secret>,
    derived: BTreeSet<Secret>,
}

impl Protection {
    fn connect(&mut self, from: &[Secret], to: &[Secret], edge: Edge) {
        for (from, to) in from.iter().flat_map(|from| to.iter().map(move |to| (from, to))) {
            self.edges
                .entry(from.clone())
                .or_default()
                .entry(to.clone())
                .or_insert(edge)
                .exposes |= edge.exposes;
        }
    }

    /// What is corrupt whenever this secret is: itself, and what it is strictly derived from.
    pub fn implied_by(&self, secret: &Secret) -> impl Iterator<Item = Secret> {
        std::iter::successors(Some(secret.clone()), |secret| {
            let (_, earlier) =
                secret.picks.split_last().filter(|_| self.strict.contains(secret))?;
            Some(Secret { root: secret.root, picks: earlier.to_vec() })
        })
    }

    /// The edges between the chosen secrets.
    fn graph(&self, is_chosen: impl Fn(&Secret) -> bool) -> DiGraphMap<&Secret, Edge> {
        let edges = self
            .edges
            .iter()
            .flat_map(|(from, targets)| targets.iter().map(move |(to, &edge)| (from, to, edge)));
        edges.filter(|(from, to, _)| is_chosen(from) && is_chosen(to)).collect()
    }

    /// The secrets that lie on a cycle, or between two.
    pub fn cyclic_part(&self) -> BTreeSet<&Secret> {
        let graph = self.graph(|_| true);
        let is_cycle = |part: &Vec<_>| part.len() > 1 || graph.contains_edge(part[0], part[0]);
        let on_cycles: Vec<_> = tarjan_scc(&graph).into_iter().filter(is_cycle).flatten().collect();
        let from_cycles = || Dfs::from_parts(on_cycles.clone(), graph.visit_map());
        let after: BTreeSet<_> = from_cycles().iter(&graph).collect();
        from_cycles().iter(Reversed(&graph)).filter(|secret| after.contains(secret)).collect()
    }

    /// One cycle among the chosen secrets, as its edges in order.
    pub fn cycle(
        &self,
        is_chosen: impl Fn(&Secret) -> bool,
    ) -> Option<Vec<(&Secret, &Secret, Edge)>> {
        let (graph, mut path) = (self.graph(is_chosen), Vec::new());
        let starts = self.edges.keys().filter(|start| graph.contains_node(start));
        let search = depth_first_search(&graph, starts, |event| {
            match event {
                DfsEvent::Discover(secret, _) => path.push(secret),
                DfsEvent::Finish(..) => drop(path.pop()),
                DfsEvent::BackEdge(_, first) => return Control::Break(first),
                DfsEvent::TreeEdge(..) | DfsEvent::CrossForwardEdge(..) => {}
            }
            Control::Continue
        });
        let first = search.break_value()?;
        let cycle: Vec<_> =
            path.into_iter().skip_while(|&secret| secret != first).chain([first]).collect();
        Some(cycle.windows(2).map(|link| (link[0], link[1], graph[(link[0], link[1])])).collect())
    }

    /// Learns of the derived names that a corruption rule speaks of, though no table may give them.
    pub fn add_rule_subjects(&mut self, scope: Scope, label: Label) {
        self.derived.extend(
            sources(scope, label).known.into_iter().filter(|secret| !secret.picks.is_empty()),
        );
    }

    /// The secrets that a label is made of. What is derived from unknown bytes may be any derived
    /// key.
    pub fn secrets_in(&self, scope: Scope, label: Label) -> Vec<Secret> {
        self.secrets(scope, label, false)
    }

    /// In a table, a free variable beside a KDF key is the other input of that key's own table.
    fn secrets(&self, scope: Scope, label: Label, is_in_table: bool) -> Vec<Secret> {
        let mut found = BTreeSet::new();
        for atom in label.atoms() {
            let Sources { known, unknown } = sources(scope, atom);
            let has_table = is_in_table && known.iter().any(|secret| self.derived.contains(secret));
            for Unknown { pick, .. } in
                unknown.into_iter().filter(|unknown| unknown.is_bound || !has_table)
            {
                found.extend(
                    self.derived
                        .iter()
                        .filter(|secret| secret.picks.last() == Some(&pick))
                        .cloned(),
                );
            }
            found.extend(known);
        }
        found.into_iter().collect()
    }
}

/// Adds what a name, an `odh` or a type protects. Every forward declaration must be complete.
pub fn add_protection(cx: &mut Judge, graph: &mut Protection, id: MemberId, span: Span) {
    cx.scoped(|cx| match cx.scope().get(id) {
        &Entry::BaseName { ty, .. } => {
            let indices = cx.context.fresh_indices(ty.indices);
            add_key(cx, graph, Name::declared(id, &indices).value(), ty.at(&indices), span);
        }
        Entry::Odh(odh) => {
            let odh = odh.clone();
            let indices = cx.context.fresh_indices(odh.names.indices);
            let [first, second] = odh.names.at(&indices);
            add_table(cx, graph, first.shared_with(second), &odh.table.at(&indices), span);
        }
        &Entry::TypeAlias(ty) => {
            let (own, label) =
                (Secret { root: id, picks: Vec::new() }, types::covering_label(cx, ty));
            let mut covered = graph.secrets_in(cx.scope(), label);
            covered.retain(|secret| *secret != own);
            graph.connect(&[own], &covered, Edge { span, exposes: false });
        }
        _ => {}
    });
}

fn add_key(cx: &mut Judge, graph: &mut Protection, key: Value, ty: NameType, span: Span) {
    if let Some(payload) = ty.payload() {
        let label = types::covering_label(cx, payload);
        let protected = graph.secrets(cx.scope(), label, true);
        graph.connect(&sources(cx.scope(), key).known, &protected, Edge { span, exposes: true });
    } else if let Some(table) = ty.table() {
        add_table(cx, graph, key, table, span);
    }
}

fn add_table(cx: &mut Judge, graph: &mut Protection, key: Value, table: &Table, span: Span) {
    if cx.spend(100).is_err() {
        return;
    }
    let own = sources(cx.scope(), key).known;
    let [other, info] = cx.context.fresh_ghosts();
    for case in table.cases_for(other, info, key).iter() {
        let case = case.at(&cx.context.fresh_indices(case.indices));
        for (pick, output) in case.row.iter().enumerate() {
            let derived = case.name(pick, table.position.inputs(key, other, info)).value();
            let secrets = sources(cx.scope(), derived).known;
            graph.connect(&own, &secrets, Edge { span, exposes: false });
            match output.strictness {
                Strictness::Strict => graph.strict.extend(secrets.iter().cloned()),
                Strictness::Unmarked => graph.stealable.extend(secrets.iter().cloned()),
                Strictness::Public => {
                    graph.stealable.extend(secrets.iter().cloned());
                    graph.public.extend(secrets.iter().cloned());
                }
            }
            graph.derived.extend(secrets);
            add_key(cx, graph, derived, output.ty, span);
        }
    }
}

/// What a term is made from.
#[derive(Default)]
struct Sources {
    known: Vec<Secret>,
    unknown: Vec<Unknown>,
}

/// A key that is derived from a variable.
struct Unknown {
    is_bound: bool,
    /// Which output it is.
    pick: usize,
}

fn sources(scope: Scope, term: impl Into<Term>) -> Sources {
    let (mut found, mut seen) = (Sources::default(), FxHashSet::default());
    let mut waiting = vec![(term.into(), Vec::new())];
    while let Some((term, mut picks)) = waiting.pop() {
        if !seen.insert((term, picks.clone())) {
            continue;
        }
        if let Some(variable) = term.as_variable() {
            found.unknown.extend(
                picks.last().map(|&pick| Unknown { is_bound: variable.distance().is_some(), pick }),
            );
            continue;
        }
        // The info of a KDF call is public.
        let mut keys_of = |slice: &Slice, inputs: &KdfInputs| {
            picks.insert(0, slice.pick);
            [inputs.salt, inputs.ikm].terms()
        };
        let parts = match term {
            Term::Name(name) => match scope.follow(name).kind() {
                NameKind::Declared { id, .. } => {
                    found.known.push(Secret { root: *id, picks });
                    continue;
                }
                NameKind::Derived { slice, inputs, .. } => keys_of(slice, inputs),
            },
            Term::Label(label) if let LabelKind::OfType { id } = *label.kind() => {
                found.known.push(Secret { root: id, picks });
                continue;
            }
            Term::Value(value) if let ValueKind::Gkdf { slice, inputs } = value.kind() => {
                keys_of(slice, inputs)
            }
            Term::Value(value) if let ValueKind::Apply { args, .. } = value.kind() => args.terms(),
            _ => term.parts(),
        };
        waiting.extend(parts.into_iter().map(|part| (part, picks.clone())));
    }
    found
}
