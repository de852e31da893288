//! Which keys protect which names, at any indices.

use std::collections::{BTreeMap, BTreeSet};

use owl_diagnostics::Span;
use owl_resolve::ir::MemberId;
use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Control, Dfs, DfsEvent, Reversed, Visitable, Walker, depth_first_search};
use rustc_hash::FxHashSet;

use super::derivations::{Derivations, Key, Secret, Sources};
use crate::checker::{Judge, Scopes};
use crate::env::{Entry, Scope};
use crate::rules::types;
use crate::term::{Label, Type};

/// Why one secret leads to another.
#[derive(Clone, Copy)]
pub struct Edge {
    /// The declaration that says so.
    pub span: Span,
    /// Whether the source is a key, and the target part of its payload.
    pub exposes: bool,
    /// Whether one such key is not `strict`, so that the adversary can take it by itself.
    pub is_by_theft: bool,
}

impl Edge {
    fn plain(span: Span) -> Self {
        Self { span, exposes: false, is_by_theft: false }
    }
}

/// An edge leads from a key to what it protects or derives, and from a type to what its values
/// depend on.
#[derive(Default)]
pub struct Protection {
    /// By their source, and then by their target.
    pub edges: BTreeMap<Secret, BTreeMap<Secret, Edge>>,
    /// What the tables say of each derived key.
    pub derivations: Derivations,
    derived: BTreeSet<Secret>,
}

impl Protection {
    /// The graph of these names, `odh`s and types. Every forward declaration must be complete. An
    /// edge has the place of the first declaration that gives it.
    pub fn of(cx: &mut Judge, declarations: impl Iterator<Item = (MemberId, Span)>) -> Self {
        let mut seen = FxHashSet::default();
        let (ids, spans): (Vec<_>, Vec<_>) =
            declarations.filter(|(id, _)| seen.insert(*id)).unzip();
        cx.scoped(|cx| {
            let (derivations, keys) = Derivations::of(cx, &ids);
            let mut graph = Self { derivations, ..Self::default() };
            // First all the derived keys, since a label may stand for any of them.
            for &key in &keys {
                graph.add_outputs(cx.scope(), key, spans[key.declaration]);
            }
            for &key in &keys {
                graph.add_payload(cx, key, spans[key.declaration]);
            }
            for (&id, &span) in ids.iter().zip(&spans) {
                if let &Entry::TypeAlias(definition) = cx.scope().get(id) {
                    let ty = definition.at(&cx.context.fresh_indices(definition.indices));
                    graph.add_type(cx, Secret::declared(id), ty, span);
                }
            }
            graph
        })
    }

    fn add_outputs(&mut self, scope: Scope, key: Key, span: Span) {
        let Some(table) = key.ty.table() else { return };
        let own = self.derivations.sources(scope, key.value).known;
        let width = table.cases.body.iter().map(|case| case.body.row.len()).max().unwrap_or(0);
        let places = own.iter().flat_map(|&key| (0..width).map(move |pick| (key, pick)));
        let outputs: Vec<_> =
            places.map(|(key, pick)| self.derivations.output(key, pick)).collect();
        self.connect(own, &outputs, Edge::plain(span));
        self.derived.extend(outputs);
    }

    fn add_payload(&mut self, cx: &mut Judge, key: Key, span: Span) {
        let Some(payload) = key.ty.payload() else { return };
        let label = types::covering_label(cx, payload);
        let own = self.derivations.sources(cx.scope(), key.value).known;
        let edge = Edge { span, exposes: true, is_by_theft: !key.is_strict };
        self.connect(own, &self.secrets(cx.scope(), label, true), edge);
    }

    fn add_type(&mut self, cx: &mut Judge, own: Secret, ty: Type, span: Span) {
        let label = types::covering_label(cx, ty);
        let mut covered = self.secrets_in(cx.scope(), label);
        covered.retain(|secret| *secret != own);
        self.connect([own], &covered, Edge::plain(span));
    }

    fn connect(&mut self, from: impl IntoIterator<Item = Secret>, to: &[Secret], edge: Edge) {
        for (from, &to) in from.into_iter().flat_map(|from| to.iter().map(move |to| (from, to))) {
            let known = self.edges.entry(from).or_default().entry(to).or_insert(edge);
            known.exposes |= edge.exposes;
            known.is_by_theft |= edge.is_by_theft;
        }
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
        let subjects = self.derivations.sources(scope, label).known;
        self.derived.extend(subjects.into_iter().filter(|secret| secret.is_derived()));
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
            let Sources { known, unknown } = self.derivations.sources(scope, atom);
            let has_table = is_in_table && known.iter().any(|secret| secret.is_in_table());
            for unknown in unknown.into_iter().filter(|unknown| unknown.is_bound || !has_table) {
                found.extend(self.derived.iter().filter(|secret| secret.pick() == unknown.pick));
            }
            found.extend(known);
        }
        found.into_iter().collect()
    }
}
