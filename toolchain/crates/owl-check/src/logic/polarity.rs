//! How the truth of a proposition can change as events happen. `rules/types/stability.rs` says why
//! that matters.

use owl_resolve::ir::Sort;
use rustc_hash::FxHashSet;

use crate::env::{Entry, Scope};
use crate::term::{Prop, PropKind};

/// With which signs events occur in a proposition.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Polarity {
    /// It can become true.
    pub positive: bool,
    /// It can become false.
    pub negative: bool,
}

/// With `counts_ciphertexts`, every `honest_pk_enc` is an event.
pub fn polarity(scope: Scope, prop: Prop, counts_ciphertexts: bool) -> Polarity {
    let (mut found, mut seen) = (Polarity::default(), FxHashSet::default());
    let mut waiting = vec![(prop, true, counts_ciphertexts)];
    while let Some(place @ (prop, sign, counts_ciphertexts)) = waiting.pop() {
        if !seen.insert(place) {
            continue;
        }
        let part = |part, sign| (part, sign, counts_ciphertexts);
        match *prop.kind() {
            PropKind::Honest { .. } if !counts_ciphertexts => {}
            PropKind::Happened { .. } | PropKind::Honest { .. } if sign => found.positive = true,
            PropKind::Happened { .. } | PropKind::Honest { .. } => found.negative = true,
            PropKind::Not { inner } => waiting.push(part(inner, !sign)),
            PropKind::Implies { premise, conclusion } => {
                waiting.extend([part(premise, !sign), part(conclusion, sign)])
            }
            PropKind::And { left, right } | PropKind::Or { left, right } => {
                waiting.extend([part(left, sign), part(right, sign)]);
            }
            PropKind::Forall { sort, body } | PropKind::Exists { sort, body } => {
                waiting.push((body.body, sign, counts_ciphertexts || sort == Sort::Bytes));
            }
            PropKind::Defined { meaning, .. } => waiting.push(part(meaning.body, sign)),
            PropKind::Predicate { id, .. } => {
                if let Entry::Predicate(definition) = scope.get(id) {
                    waiting.push(part(definition.body, sign));
                }
            }
            PropKind::True
            | PropKind::False
            | PropKind::Equal { .. }
            | PropKind::SameIndex { .. }
            | PropKind::SameSalt { .. }
            | PropKind::Flows { .. }
            | PropKind::InOdh { .. }
            | PropKind::Constant { .. }
            | PropKind::Drawn { .. }
            | PropKind::HasTag { .. }
            | PropKind::Tagged { .. }
            | PropKind::Known { .. }
            | PropKind::Mention { .. } => {}
        }
    }
    found
}

/// Whether it has one truth value throughout a run.
pub fn is_timeless(scope: Scope, prop: Prop) -> bool {
    polarity(scope, prop, false) == Polarity::default()
}
