//! A secrecy goal tests a handover in the final set of corrupt names, and not in the smaller set
//! where it applied. So what it tests must not turn false as that set grows.

use crate::env::Scope;
use crate::rules::types;
use crate::term::{Prop, PropKind, Sorted, Term};

/// Follows from the proposition, and stays true if more names are corrupt.
pub fn lasting_part(scope: Scope, prop: Prop) -> Prop {
    bound(types::unfolded(scope, prop), true)
}

/// Implies the proposition, and stays true if fewer names are corrupt.
pub fn held_all_along(scope: Scope, prop: Prop) -> Prop {
    bound(types::unfolded(scope, prop), false)
}

fn bound(prop: Prop, is_weaker: bool) -> Prop {
    let may_depend_on_labels = |term: Term| {
        use PropKind::{Flows, InOdh, Predicate};
        let Term::Prop(part) = term else { return false };
        matches!(part.kind(), Flows { .. } | InOdh { .. } | Predicate { .. })
    };
    match *prop.kind() {
        _ if !prop.contains(may_depend_on_labels) => prop,
        PropKind::And { left, right } => bound(left, is_weaker).and(bound(right, is_weaker)),
        PropKind::Or { left, right } => bound(left, is_weaker).or(bound(right, is_weaker)),
        PropKind::Not { inner } => bound(inner, !is_weaker).negated(),
        PropKind::Flows { target, .. } if is_weaker && target.is_adv() => prop,
        _ => Prop::truth(is_weaker),
    }
}
