//! Which keys protect which names, at any indices.

use std::collections::{BTreeMap, BTreeSet};

use owl_diagnostics::Span;
use owl_resolve::ir::{MemberId, Strictness};
use rustc_hash::FxHashSet;

use super::name_types::{Case, cases_of};
use crate::checker::Checker;
use crate::env::Entry;
use crate::term::{Op, Term};

/// A name at any indices, or the label of a type; or what the KDF makes of it, by the outputs taken in turn.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
            self.edges.entry(from.clone()).or_default().entry(to.clone()).or_insert(edge).exposes |= edge.exposes;
        }
    }

    /// What is corrupt whenever this secret is: itself, and what it is strictly derived from.
    pub fn implied_by(&self, secret: &Secret) -> impl Iterator<Item = Secret> {
        std::iter::successors(Some(secret.clone()), |secret| {
            let (_, earlier) = secret.picks.split_last().filter(|_| self.strict.contains(secret))?;
            Some(Secret { root: secret.root, picks: earlier.to_vec() })
        })
    }

    /// What is left when every secret that nothing protects, or that protects nothing, is taken away in turn.
    pub fn cyclic_part(&self) -> BTreeSet<&Secret> {
        let mut left: BTreeSet<_> = self.edges.keys().collect();
        loop {
            let links = left.iter().flat_map(|&from| self.edges[from].keys().map(move |to| (from, to)));
            let (sources, targets): (BTreeSet<_>, BTreeSet<_>) = links.filter(|(_, to)| left.contains(to)).unzip();
            let rest = &sources & &targets;
            if rest == left {
                return left;
            }
            left = rest;
        }
    }

    /// One cycle among the chosen secrets, as its edges in order.
    pub fn cycle(&self, is_chosen: impl Fn(&Secret) -> bool) -> Option<Vec<(&Secret, &Secret, Edge)>> {
        let mut done = BTreeSet::new();
        let targets = |secret| self.edges.get(secret).into_iter().flatten().filter(|(to, _)| is_chosen(to));
        for start in self.edges.keys().filter(|start| is_chosen(start)) {
            let (mut stack, mut open) = (vec![(start, targets(start))], BTreeSet::from([start]));
            while let Some((secret, rest)) = stack.last_mut() {
                match rest.next() {
                    Some((next, _)) if open.contains(next) => {
                        let path = stack.iter().map(|step| step.0).skip_while(|&secret| secret != next);
                        let path: Vec<_> = path.chain([next]).collect();
                        return Some(path.windows(2).map(|p| (p[0], p[1], self.edges[p[0]][p[1]])).collect());
                    }
                    Some((next, _)) if !done.contains(next) => {
                        open.insert(next);
                        stack.push((next, targets(next)));
                    }
                    Some(_) => {}
                    None => {
                        open.remove(*secret);
                        done.insert(*secret);
                        stack.pop();
                    }
                }
            }
        }
        None
    }
}

impl Checker<'_> {
    /// Adds what a name, an `odh` or a type protects. Every forward declaration must be complete.
    pub fn add_protection(&mut self, graph: &mut Protection, id: MemberId, span: Span) {
        self.scoped(|this| match *this.scope().get(id) {
            Entry::BaseName { ty, .. } => {
                let indices = this.fresh_indices(ty.binders());
                this.protect(graph, Op::Declared(id).of(&indices).value(), ty.apply(&indices), span);
            }
            Entry::Odh(odh) => {
                let indices = this.fresh_indices(odh.names.binders());
                let names = odh.names.apply(&indices).args();
                this.protect(graph, names[0].shared_with(names[1]), odh.table.apply(&indices), span);
            }
            Entry::TypeAlias(ty) => {
                let (own, cover) = (Secret { root: id, picks: Vec::new() }, this.cover(ty));
                let covered: Vec<_> =
                    this.secrets_in(graph, cover).into_iter().filter(|secret| *secret != own).collect();
                graph.connect(&[own], &covered, Edge { span, exposes: false });
            }
            _ => {}
        });
    }

    fn protect(&mut self, graph: &mut Protection, key: Term, ty: Term, span: Span) {
        let own = self.sources(key).0;
        if let Some(payload) = ty.payload() {
            let cover = self.cover(payload);
            graph.connect(&own, &self.secrets(graph, cover, true), Edge { span, exposes: true });
        } else if matches!(ty.op(), Op::Kdf | Op::DualKdf) && self.spend(100).is_ok() {
            let [other, info] = self.fresh_ghosts();
            let inputs = if ty.is(&Op::Kdf) { [key, other, info] } else { [other, key, info] };
            for &case in cases_of(ty, other, info, key) {
                let case = Case::open(case, &self.fresh_indices(case.binders()));
                for (pick, output) in case.row.iter().enumerate() {
                    let derived = case.name(pick, inputs).value();
                    let secrets = self.sources(derived).0;
                    graph.connect(&own, &secrets, Edge { span, exposes: false });
                    if output.is(&Op::Output(Strictness::Strict)) {
                        graph.strict.extend(secrets.iter().cloned());
                    } else {
                        graph.stealable.extend(secrets.iter().cloned());
                    }
                    if output.is(&Op::Output(Strictness::Public)) {
                        graph.public.extend(secrets.iter().cloned());
                    }
                    graph.derived.extend(secrets);
                    self.protect(graph, derived, output.args()[0], span);
                }
            }
        }
    }

    /// Lets the graph know the derived names that a corruption rule speaks of, though no table may give them.
    pub fn add_rule_subjects(&self, graph: &mut Protection, label: Term) {
        graph.derived.extend(self.sources(label).0.into_iter().filter(|secret| !secret.picks.is_empty()));
    }

    /// The secrets that a label is made of. What is derived from unknown bytes may be any derived key.
    pub fn secrets_in(&self, graph: &Protection, label: Term) -> Vec<Secret> {
        self.secrets(graph, label, false)
    }

    /// In a table, a free variable beside a KDF key is the other input of that key's own table.
    fn secrets(&self, graph: &Protection, term: Term, is_in_table: bool) -> Vec<Secret> {
        let mut found = BTreeSet::new();
        for atom in term.atoms() {
            let (known, unknown) = self.sources(atom);
            let has_table = is_in_table && known.iter().any(|secret| graph.derived.contains(secret));
            for (_, pick) in unknown.into_iter().filter(|&(is_bound, _)| is_bound || !has_table) {
                found.extend(graph.derived.iter().filter(|secret| secret.picks.last() == Some(&pick)).cloned());
            }
            found.extend(known);
        }
        found.into_iter().collect()
    }

    /// The secrets that a term names. Then, for each variable that a key is derived from, whether it is bound, and which output that key is.
    fn sources(&self, term: Term) -> (Vec<Secret>, Vec<(bool, usize)>) {
        let (mut known, mut unknown) = (Vec::new(), Vec::new());
        let mut seen = FxHashSet::default();
        let mut waiting = vec![(term, Vec::new())];
        while let Some((term, mut picks)) = waiting.pop() {
            if !seen.insert((term, picks.clone())) {
                continue;
            }
            let parts = match self.scope().follow(term).view() {
                (&(Op::Declared(root) | Op::TypeLabel(root)), _) => {
                    known.push(Secret { root, picks });
                    continue;
                }
                (op @ (Op::Bound(_) | Op::Free(..)), _) => {
                    unknown.extend(picks.last().map(|&pick| (matches!(op, Op::Bound(_)), pick)));
                    continue;
                }
                (Op::Derived(slice), [_, inputs @ .., _]) | (Op::Gkdf(slice), [inputs @ .., _]) => {
                    picks.insert(0, slice.pick);
                    inputs
                }
                (Op::Apply(_), [_, parts @ ..]) | (_, parts) => parts,
            };
            waiting.extend(parts.iter().map(|&part| (part, picks.clone())));
        }
        (known, unknown)
    }
}
