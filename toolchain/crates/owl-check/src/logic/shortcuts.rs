//! Answers that need no solver: from the form of a goal, from facts that are held, and from earlier answers.

use owl_smt::Answer;
use rustc_hash::FxHashMap;

use crate::context::Context;
use crate::term::{Op, Term};

#[derive(Clone, Default)]
pub struct Memory {
    /// For each proved goal, the contexts in which it was.
    proved: FxHashMap<Term, Vec<usize>>,
    /// Goals that were not, each with the last fact that could have helped.
    unproved: FxHashMap<(Term, usize), Answer>,
}

/// How many of a goal's latest proofs are tried.
const RECENT: usize = 8;

impl Memory {
    pub fn record(&mut self, context: &Context, goal: Term, answer: Answer) {
        if answer == Answer::Unsatisfiable {
            for part in goal.conjuncts() {
                self.proved.entry(part).or_default().push(context.top());
            }
        } else {
            self.unproved.insert((goal, context.fact(context.top()).informative), answer);
        }
    }

    /// Whether the solver has been asked nothing.
    pub fn is_empty(&self) -> bool {
        self.proved.is_empty() && self.unproved.is_empty()
    }

    pub fn failure(&self, context: &Context, goal: Term) -> Option<Answer> {
        self.unproved.get(&(goal, context.fact(context.top()).informative)).copied()
    }

    fn knows(&self, context: &Context, prop: Term) -> bool {
        let proofs = self.proved.get(&prop).map_or(&[][..], Vec::as_slice);
        context.holds(prop) || proofs.iter().rev().take(RECENT).any(|&node| context.includes(node))
    }

    pub fn is_contradictory(&self, context: &Context) -> bool {
        self.knows(context, Op::False.leaf())
    }

    /// A proposition that is equivalent to `prop` in this context, with the known parts taken out.
    pub fn reduce(&self, context: &Context, prop: Term) -> Term {
        if self.knows(context, prop) {
            return Op::True.leaf();
        }
        if self.knows(context, prop.negated()) {
            return Op::False.leaf();
        }
        let reduce = |part| self.reduce(context, part);
        match prop.view() {
            (Op::Not, &[inner]) => reduce(inner).negated(),
            (Op::And, &[left, right]) => reduce(left).and(reduce(right)),
            (Op::Or, &[left, right]) => reduce(left).or(reduce(right)),
            (Op::Implies, &[left, right]) => reduce(left).implies(reduce(right)),
            (op @ (Op::Equal | Op::SameIndex), &[left, right])
                if left == right || context.holds(op.clone().of(&[right, left])) =>
            {
                Op::True.leaf()
            }
            (Op::Flows, &[atom, target]) if target.atoms().contains(&Term::adv()) => {
                if self.knows(context, atom.flows_to(Term::adv())) { Op::True.leaf() } else { prop }
            }
            _ => prop,
        }
    }
}
