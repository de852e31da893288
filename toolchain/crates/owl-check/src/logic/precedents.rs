//! Presumes that a goal is not proved, because a question much like it was not.
//!
//! When the solver fails to prove `G` from `Γ`, it has found no contradiction in `Γ, !G`. It is then
//! unlikely to find one in a part of that set, or after a `let` has described a new variable that
//! the part does not mention. So one failure answers the same case split in the next statement,
//! whatever the order of its cases.
//!
//! This is sound, since "not proved" is always safe. It can lose a proof, so `audit.rs` confirms
//! each presumption before an error is believed.

use rustc_hash::FxHashMap;

use crate::context::{Context, Fact};
use crate::term::{Prop, PropKind, Sorted};

/// How many of the latest precedents are compared with a question.
const CANDIDATES: usize = 32;
/// In how many facts the two contexts may differ.
const REACH: usize = 128;
/// Under how many of its latest facts a precedent is filed. Those are its innermost cases.
const FILED_FACTS: usize = 8;

/// Facts among which the solver found no contradiction.
#[derive(Clone)]
struct Precedent {
    node: usize,
    /// The conjuncts of the goal's negation.
    denial: Vec<Prop>,
}

/// The goals that the solver has failed to prove within its budget.
#[derive(Clone, Default)]
pub struct Precedents {
    all: Vec<Precedent>,
    /// Positions in `all`, by the propositions that each holds.
    holding: FxHashMap<Prop, Vec<usize>>,
}

impl Precedents {
    /// Notes that the solver's search for a proof of this goal ended without one.
    pub fn record(&mut self, context: &Context, goal: Prop) {
        let denial = goal.negated().conjuncts();
        let latest = context.spine()[1..].iter().rev().take(FILED_FACTS);
        for prop in latest.map(|&node| context.fact(node).prop).chain(denial.iter().copied()) {
            self.holding.entry(prop).or_default().push(self.all.len());
        }
        self.all.push(Precedent { node: context.top(), denial });
    }

    /// Whether the goal is presumed not to follow from the context.
    pub fn speak_against(&self, context: &Context, goal: Prop) -> bool {
        let denial = goal.negated().conjuncts();
        // `False` is asked in order to find a contradiction anywhere, so no fact is beside the point.
        let Some(first) = denial.first() else { return self.suggest(context, usize::MAX) };
        let positions = self.holding.get(first).map_or(&[][..], Vec::as_slice);
        let mut latest = positions.iter().rev().take(CANDIDATES);
        latest.any(|&position| self.all[position].covers(context, &denial, value_level(goal)))
    }

    /// Whether the context is presumed to hold no contradiction.
    pub fn suggest_consistency(&self, context: &Context) -> bool {
        self.suggest(context, 0)
    }

    fn suggest(&self, context: &Context, level: usize) -> bool {
        self.all.iter().rev().take(CANDIDATES).any(|it| it.covers(context, &[], level))
    }
}

impl Precedent {
    /// Whether it holds `denial`, and each fact of the context that bears on the first `level`
    /// variables.
    fn covers(&self, context: &Context, denial: &[Prop], mut level: usize) -> bool {
        let (mut needed, mut held) = (denial.to_vec(), self.denial.clone());
        let (mut ours, mut theirs) = (context.top(), self.node);
        for _ in 0..REACH {
            if ours == theirs {
                return needed.iter().all(|prop| held.contains(prop));
            }
            let (own, other) = (context.fact(ours), context.fact(theirs));
            if own.depth < other.depth {
                held.push(other.prop);
                theirs = other.parent;
                continue;
            }
            if bears_on(own, level) {
                needed.push(own.prop);
                level = level.max(value_level(own.prop));
            }
            ours = own.parent;
        }
        false
    }
}

/// Its level, or 0 if it speaks of names and indices alone.
fn value_level(prop: Prop) -> usize {
    if prop.has_values() { prop.level() } else { 0 }
}

/// Whether the fact may say something of the names, or of the first `level` variables.
fn bears_on(fact: Fact, level: usize) -> bool {
    let is_aside = fact.is_description || matches!(fact.prop.kind(), PropKind::Happened { .. });
    let is_about_later_value = value_level(fact.prop) > level;
    !(fact.prop.is_mention() || (is_aside && is_about_later_value))
}
