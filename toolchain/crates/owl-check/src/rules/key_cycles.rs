//! Key cycles. The cryptographic assumptions say nothing of a key that protects itself.
//!
//! [`Protection`] has one node for all instances of a name. A cycle there is an error unless the indices rule it out.
//! They do if every chain of keys that the payload types allow comes to an end: `k<i, j>` may protect `k<i, i>` where
//! `i` and `j` differ. The chains that are followed are those of declared keys that hold each other as `Name(…)`. A
//! label such as `Data<[k]>` admits whatever flows to it, on any condition, so a cycle through one always counts.

use std::collections::BTreeSet;

use owl_diagnostics::Diagnostic;
use owl_resolve::ir::MemberId;

use super::protection::{Protection, Secret};
use crate::checker::Checker;
use crate::env::Entry;
use crate::term::{Op, Term};

/// A chain that goes on for this many links beyond one for each key on a cycle is taken never to end.
const SPARE_LINKS: usize = 8;
/// The steps of fuel that one link costs, so that chains which multiply end as too complex.
const LINK_COST: u64 = 2_000;

struct Chains<'g> {
    graph: &'g Protection,
    /// What lies on a cycle, or between two.
    cyclic: BTreeSet<&'g Secret>,
}

impl Checker<'_> {
    /// The error, and the keys on the cycle.
    pub fn key_cycle(&mut self, graph: &Protection) -> Option<(Diagnostic, BTreeSet<MemberId>)> {
        let cycle = graph.cycle(|_| true)?;
        let chains = Chains { graph, cyclic: graph.cyclic_part() };
        let endless: BTreeSet<_> = chains.cyclic.iter().filter(|key| !self.every_chain_ends(key, &chains)).collect();
        if endless.is_empty() {
            return None;
        }
        let cycle = graph.cycle(|secret| endless.contains(&secret)).unwrap_or(cycle);
        let show = |secret: &Secret| match secret.picks[..] {
            [] => format!("`{}`", self.path(secret.root)),
            _ => format!("a key derived from `{}`", self.path(secret.root)),
        };
        let (first, _, last) = *cycle.iter().max_by_key(|(from, _, edge)| (edge.span, from.picks.is_empty()))?;
        let error = Diagnostic::error("key-cycle", last.span, format!("{} is among what it protects", show(first)));
        let error = error.with_help("no cryptographic assumption covers a key cycle; use another key for one link");
        let error = cycle.iter().fold(error, |error, (from, to, edge)| {
            error.with_step(edge.span, format!("{} protects {}", show(from), show(to)))
        });
        Some((error, cycle.iter().map(|(from, ..)| from.root).collect()))
    }

    fn every_chain_ends(&mut self, key: &Secret, chains: &Chains) -> bool {
        let (Entry::BaseName { ty, .. }, []) = (self.scope().get(key.root).clone(), &key.picks[..]) else {
            return false;
        };
        self.scoped(|this| {
            let name = Op::Declared(key.root).of(&this.fresh_indices(ty.binders()));
            this.ends_from_key(name, chains.cyclic.len() + SPARE_LINKS, chains)
        })
    }

    fn ends_from_key(&mut self, key: Term, links: usize, chains: &Chains) -> bool {
        let payload = self.scope().name_type(key).and_then(Term::payload);
        self.spend(LINK_COST).is_ok()
            && (self.is_unreachable()
                || (links > 0 && payload.is_some_and(|payload| self.ends_from_type(payload, links - 1, chains))))
    }

    fn ends_from_type(&mut self, ty: Term, links: usize, chains: &Chains) -> bool {
        let cover = self.cover(ty);
        if !self.secrets_in(chains.graph, cover).iter().any(|secret| chains.cyclic.contains(secret)) {
            return true;
        }
        let ty = self.scope().expand(ty);
        self.scoped(|this| match ty.view() {
            (Op::Name, &[name]) if !this.scope().follow(name).is_derived() => this.ends_from_key(name, links, chains),
            (Op::If, &[condition, then, otherwise]) => [(true, then), (false, otherwise)]
                .into_iter()
                .all(|(value, arm)| this.in_case(condition, value, |this| this.ends_from_type(arm, links, chains))),
            (Op::Refined, &[base, fact]) => {
                let value = this.fresh_value(base);
                this.context.assume(fact.apply(&[value]));
                this.ends_from_type(base, links, chains)
            }
            _ => {
                let parts = this.components(ty);
                !parts.is_empty() && parts.into_iter().all(|part| this.ends_from_type(part, links, chains))
            }
        })
    }
}
