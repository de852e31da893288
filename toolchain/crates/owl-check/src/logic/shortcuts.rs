//! Answers that need no solver: from the form of a goal, from facts that are held, and from earlier
//! answers.

use rustc_hash::FxHashMap;

use crate::context::Context;
use crate::term::{Label, Prop, PropKind};

/// How the solver failed to prove a goal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Failure {
    /// Its search ended, with every fact in view.
    Open,
    /// Its search ended, but with facts left out or on another question.
    Presumed,
    /// Its search met a limit.
    OutOfBudget,
}

/// `Ok` if the goal is proved.
pub type Reply = Result<(), Failure>;

/// What the solver has answered so far.
#[derive(Clone, Default)]
pub struct Memory {
    /// For each proved goal, the contexts in which it was.
    proved: FxHashMap<Prop, Vec<usize>>,
    /// Goals that were not, each with the last fact that could have helped.
    unproved: FxHashMap<(Prop, usize), Failure>,
}

/// How many of a goal's latest proofs are tried.
const RECENT: usize = 8;

impl Memory {
    /// Notes what came of a goal in the context as it is now.
    pub fn record(&mut self, context: &Context, goal: Prop, reply: Reply) {
        match reply {
            Ok(()) => {
                for part in goal.conjuncts() {
                    self.proved.entry(part).or_default().push(context.top());
                }
            }
            Err(failure) => {
                self.unproved.insert((goal, context.fact(context.top()).informative), failure);
            }
        }
    }

    /// Whether the solver has been asked nothing.
    pub fn is_empty(&self) -> bool {
        self.proved.is_empty() && self.unproved.is_empty()
    }

    /// Whether the goal was proved in any context at all.
    pub fn has_ever_proved(&self, goal: Prop) -> bool {
        self.proved.contains_key(&goal)
    }

    /// How the goal failed, if it was asked with the very facts that are held now.
    pub fn failure(&self, context: &Context, goal: Prop) -> Option<Failure> {
        self.unproved.get(&(goal, context.fact(context.top()).informative)).copied()
    }

    fn knows(&self, context: &Context, prop: Prop) -> bool {
        let proofs = self.proved.get(&prop).map_or(&[][..], Vec::as_slice);
        context.holds(prop) || proofs.iter().rev().take(RECENT).any(|&node| context.includes(node))
    }

    /// Whether `False` is held, or was proved from facts that are.
    pub fn is_contradictory(&self, context: &Context) -> bool {
        self.knows(context, Prop::truth(false))
    }

    /// A proposition that is equivalent to `prop` in this context, with the known parts taken out.
    pub fn reduce(&self, context: &Context, prop: Prop) -> Prop {
        if self.knows(context, prop) {
            return Prop::truth(true);
        }
        if self.knows(context, prop.negated()) {
            return Prop::truth(false);
        }
        let reduce = |part| self.reduce(context, part);
        match *prop.kind() {
            PropKind::Not { inner } => reduce(inner).negated(),
            PropKind::And { left, right } => reduce(left).and(reduce(right)),
            PropKind::Or { left, right } => reduce(left).or(reduce(right)),
            PropKind::Implies { premise, conclusion } => {
                reduce(premise).implies(reduce(conclusion))
            }
            PropKind::Flows { atom, target } if target.atoms().contains(&Label::adv()) => {
                if self.knows(context, atom.is_public()) { Prop::truth(true) } else { prop }
            }
            _ if prop
                .swapped()
                .is_some_and(|swapped| swapped == prop || context.holds(swapped)) =>
            {
                Prop::truth(true)
            }
            _ => prop,
        }
    }
}
