//! The questions that typing rules ask. "No" always means "not proved", which is safe.

use owl_resolve::suite::Group;
use owl_smt::Answer;

use super::Prover;
use crate::checker::{Checker, Fault};
use crate::env::Scope;
use crate::term::{Op, Term};

/// Most questions are tests whose answer is no, so they get this fraction of the budget at first.
const FIRST_TRY: u32 = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    Quick,
    /// What the long-lived solver runs out of budget on is asked again in a new one, with the whole budget.
    Patient,
    /// What the long-lived solver does not prove is asked again in a new one, with the whole budget.
    Thorough,
}

impl Checker<'_> {
    pub fn proves(&mut self, prop: Term) -> bool {
        if self.memory.is_contradictory(&self.context) {
            return true;
        }
        let goal = self.memory.reduce(&self.context, self.simplify(prop));
        match goal.op() {
            Op::True => true,
            Op::False if self.effort != Effort::Thorough => false,
            _ => self.ask(goal),
        }
    }

    /// Whether the context is proved to hold a contradiction.
    pub fn is_unreachable(&mut self) -> bool {
        self.memory.is_contradictory(&self.context) || self.ask(Op::False.leaf())
    }

    /// `None` if neither the proposition nor its negation is proved.
    pub fn decide(&mut self, prop: Term) -> Option<bool> {
        match self.memory.reduce(&self.context, self.simplify(prop)).op() {
            Op::True => Some(true),
            Op::False => Some(false),
            _ => [true, false].into_iter().find(|&value| self.proves(prop.is_exactly(value))),
        }
    }

    pub fn flows(&mut self, from: Term, to: Term) -> bool {
        self.proves(from.flows_to(to))
    }

    fn ask(&mut self, goal: Term) -> bool {
        assert!(goal.is_closed() && goal.level() <= self.context.variables().len(), "a goal speaks of the context");
        if goal.is_too_large() {
            self.fault.get_or_insert(Fault::TooLarge);
        }
        if self.spend(10).is_err() {
            return false;
        }
        let attempt = (goal, self.context.top());
        let mut answer = self.memory.failure(&self.context, goal).unwrap_or_else(|| self.ask_solver(goal, false));
        self.was_cut_short |= answer == Answer::OutOfBudget;
        let deserves_retry = match self.effort {
            Effort::Quick => false,
            Effort::Patient => answer == Answer::OutOfBudget,
            Effort::Thorough => answer != Answer::Unsatisfiable,
        };
        if deserves_retry {
            answer = self.retried.get(&attempt).copied().unwrap_or_else(|| self.ask_solver(goal, true));
            self.retried.insert(attempt, answer);
            self.ran_out |= answer == Answer::OutOfBudget;
            self.is_in_doubt |= answer == Answer::OutOfBudget;
        }
        self.memory.record(&self.context, goal, answer);
        answer == Answer::Unsatisfiable
    }

    fn ask_solver(&mut self, goal: Term, afresh: bool) -> Answer {
        let scope = Scope::new(&self.env, self.moment, &self.reads);
        let budget = if afresh { self.budget } else { self.budget / FIRST_TRY };
        let group = if self.idealises_group { Group::PrimeOrder } else { scope.suite().group };
        let kept = if afresh { None } else { self.prover.take() };
        let answer = kept
            .map_or_else(|| Prover::new(&self.job.options.solvers, group, !afresh && self.is_selective), Ok)
            .and_then(|mut prover| {
                let answer = prover.ask(scope, &self.context, goal, budget)?;
                if !afresh {
                    self.prover = Some(prover);
                }
                Ok(answer)
            });
        answer.unwrap_or_else(|error| {
            self.fault.get_or_insert(Fault::Solver(error));
            Answer::Open
        })
    }
}
