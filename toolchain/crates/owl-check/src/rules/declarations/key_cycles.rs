//! Key cycles. The cryptographic assumptions say nothing of a key that protects itself.
//!
//! [`Protection`] has one node for all instances of a name. A cycle there is an error unless the
//! indices rule it out. They do if every chain of keys that the payload types allow comes to an
//! end: `k<i, j>` may protect `k<i, i>` where `i` and `j` differ. The chains that are followed are
//! those of declared keys that hold each other as `Name(…)`. A label such as `Data<[k]>` admits
//! whatever flows to it, on any condition, so a cycle through one always counts.

use std::collections::BTreeSet;

use owl_diagnostics::{Code, Diagnostic};
use owl_resolve::ir::MemberId;

use super::derivations::Secret;
use super::protection::Protection;
use crate::checker::{Judge, Scopes};
use crate::env::Entry;
use crate::rules::types;
use crate::term::{Name, NameType, Type, TypeKind};

/// A chain that goes on for this many links beyond one for each key on a cycle is taken never to
/// end.
const SPARE_LINKS: usize = 8;
/// The steps of fuel that one link costs, so that chains which multiply end as too complex.
const LINK_COST: u64 = 2_000;

struct Chains<'g> {
    graph: &'g Protection,
    /// What lies on a cycle, or between two.
    cyclic: BTreeSet<&'g Secret>,
}

/// The error, and the keys on the cycle.
pub fn key_cycle(cx: &mut Judge, graph: &Protection) -> Option<(Diagnostic, BTreeSet<MemberId>)> {
    let cycle = graph.cycle(|_| true)?;
    let chains = Chains { graph, cyclic: graph.cyclic_part() };
    let endless: BTreeSet<_> =
        chains.cyclic.iter().filter(|key| !every_chain_ends(cx, key, &chains)).collect();
    if endless.is_empty() {
        return None;
    }
    let cycle = graph.cycle(|secret| endless.contains(&secret)).unwrap_or(cycle);
    let show = |secret: &Secret| match secret.is_derived() {
        false => format!("`{}`", cx.path(secret.root)),
        true => format!("a key derived from `{}`", cx.path(secret.root)),
    };
    let (first, _, last) =
        *cycle.iter().max_by_key(|(from, _, edge)| (edge.span, !from.is_derived()))?;
    let error = Diagnostic::error(
        Code::KeyCycle,
        last.span,
        format!("{} is among what it protects", show(first)),
    );
    let error = error
        .with_help("no cryptographic assumption covers a key cycle; use another key for one link");
    let error = cycle.iter().fold(error, |error, (from, to, edge)| {
        error.with_step(edge.span, format!("{} protects {}", show(from), show(to)))
    });
    Some((error, cycle.iter().map(|(from, ..)| from.root).collect()))
}

fn every_chain_ends(cx: &mut Judge, key: &Secret, chains: &Chains) -> bool {
    let (&Entry::BaseName { ty, .. }, false) = (cx.scope().get(key.root), key.is_derived()) else {
        return false;
    };
    cx.scoped(|cx| {
        let name = Name::declared(key.root, &cx.context.fresh_indices(ty.indices));
        ends_from_key(cx, name, chains.cyclic.len() + SPARE_LINKS, chains)
    })
}

fn ends_from_key(cx: &mut Judge, key: Name, links: usize, chains: &Chains) -> bool {
    let payload = cx.scope().name_type(key).and_then(NameType::payload);
    cx.spend(LINK_COST).is_ok()
        && (cx.is_unreachable()
            || (links > 0
                && payload.is_some_and(|payload| ends_from_type(cx, payload, links - 1, chains))))
}

fn ends_from_type(cx: &mut Judge, ty: Type, links: usize, chains: &Chains) -> bool {
    let label = types::covering_label(cx, ty);
    if !chains
        .graph
        .secrets_in(cx.scope(), label)
        .iter()
        .any(|secret| chains.cyclic.contains(secret))
    {
        return true;
    }
    let ty = cx.scope().expand(ty);
    cx.scoped(|cx| match *ty.kind() {
        TypeKind::Name { name } if !cx.scope().follow(name).is_derived() => {
            ends_from_key(cx, name, links, chains)
        }
        TypeKind::If { condition, then, otherwise } => {
            [(true, then), (false, otherwise)].into_iter().all(|(value, arm)| {
                cx.in_case(condition, value, |cx| ends_from_type(cx, arm, links, chains))
            })
        }
        TypeKind::Refined { base, fact } => {
            let value = cx.context.fresh_value(base);
            cx.context.assume(fact.of(value));
            ends_from_type(cx, base, links, chains)
        }
        _ => {
            let parts = types::components(cx, ty);
            !parts.is_empty()
                && parts.into_iter().all(|part| ends_from_type(cx, part, links, chains))
        }
    })
}
