//! Decides `Γ ⊨ P`, the one judgement that goes to the solver. "No" always means "not proved",
//! which is safe.

use std::time::{Duration, Instant};

use owl_resolve::suite::Group;
use owl_smt::{Answer, Pool};
use rustc_hash::FxHashMap;

use super::Prover;
use super::fuel::{Fault, Fuel};
use super::shortcuts::Memory;
use crate::context::Context;
use crate::env::Scope;
use crate::term::{Prop, Sorted};
use crate::{DEFAULT_BUDGET, Options};

/// Most questions are tests whose answer is no, so they get this fraction of the budget at first.
const FIRST_TRY: u32 = 20;

/// What is done when a first try does not prove a goal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    Quick,
    /// What the long-lived solver runs out of budget on is asked again in a new one, with the whole
    /// budget.
    Patient,
    /// What the long-lived solver does not prove is asked again in a new one, with the whole
    /// budget.
    Thorough,
}

/// All that a goal may follow from.
#[derive(Clone, Copy)]
pub struct Hypotheses<'a> {
    pub scope: Scope<'a, 'a>,
    pub context: &'a Context<'a>,
}

/// A goal that went to the solver, and what came of it.
pub struct Exchange {
    pub goal: Prop,
    pub answer: Answer,
    pub is_retry: bool,
    pub time: Duration,
}

/// One task's solver, with the answers that it has given and the limits that it has met.
pub struct Reasoner<'p> {
    /// Z3's resource count for one needed proof.
    pub budget: u32,
    pub effort: Effort,
    /// Whether a first try may leave out distant facts.
    pub is_selective: bool,
    /// Whether the solver is told that different elements have different powers, though the
    /// suite's group may differ.
    pub idealises_group: bool,
    /// Set when a try with the whole budget runs out of it. Clear it to learn that of one rule.
    pub ran_out: bool,
    pub fuel: Fuel<'p>,

    solvers: &'p Pool,
    prover: Option<Prover<'p>>,
    pub(super) memory: Memory,
    retried: FxHashMap<(Prop, usize), Answer>,
    /// Those not yet taken. `None` if nobody wants them.
    exchanges: Option<Vec<Exchange>>,
    was_cut_short: bool,
    is_in_doubt: bool,
}

impl<'p> Reasoner<'p> {
    pub fn new(options: &'p Options) -> Self {
        Self {
            budget: options.budget.unwrap_or(DEFAULT_BUDGET).try_into().unwrap_or(u32::MAX),
            effort: Effort::Quick,
            is_selective: true,
            idealises_group: false,
            fuel: Fuel::new(&options.cancel),
            solvers: &options.solvers,
            prover: None,
            memory: Memory::default(),
            retried: FxHashMap::default(),
            exchanges: options.report_questions.then(Vec::new),
            was_cut_short: false,
            ran_out: false,
            is_in_doubt: false,
        }
    }

    /// One that knows the same answers, and will start a solver of its own.
    pub fn fork(&self) -> Self {
        Self {
            fuel: self.fuel.fork(),
            prover: None,
            memory: self.memory.clone(),
            retried: FxHashMap::default(),
            exchanges: self.exchanges.as_ref().map(|_| Vec::new()),
            was_cut_short: false,
            ..*self
        }
    }

    /// Drops the answers, which were given under other axioms.
    pub fn forget(&mut self) {
        (self.memory, self.retried, self.is_in_doubt) = Default::default();
    }

    /// Returns the solver to the pool.
    pub fn release_solver(&mut self) {
        self.prover = None;
    }

    /// What went to the solver since the last call, if the options ask for that.
    pub fn take_exchanges(&mut self) -> Vec<Exchange> {
        self.exchanges.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Whether any goal has needed the solver.
    pub fn has_asked(&self) -> bool {
        !self.memory.is_empty()
    }

    /// Whether a first try ran out of its budget.
    pub fn was_cut_short(&self) -> bool {
        self.was_cut_short
    }

    /// Whether a try with the whole budget ran out. A rule may then have taken a weaker type, so no
    /// error is certain.
    pub fn is_in_doubt(&self) -> bool {
        self.is_in_doubt
    }

    pub fn proves(&mut self, given: Hypotheses, prop: Prop) -> bool {
        if self.memory.is_contradictory(given.context) {
            return true;
        }
        let goal = self.reduce(given.context, prop);
        match goal.as_truth() {
            Some(true) => true,
            Some(false) if self.effort != Effort::Thorough => false,
            _ => self.ask(given, goal),
        }
    }

    /// Whether the hypotheses are proved to contradict each other.
    pub fn is_unreachable(&mut self, given: Hypotheses) -> bool {
        self.memory.is_contradictory(given.context) || self.ask(given, Prop::truth(false))
    }

    /// `None` if neither the proposition nor its negation is proved.
    pub fn decide(&mut self, given: Hypotheses, prop: Prop) -> Option<bool> {
        let known = self.reduce(given.context, prop).as_truth();
        known.or_else(|| {
            [true, false].into_iter().find(|&value| self.proves(given, prop.is_exactly(value)))
        })
    }

    fn reduce(&self, context: &Context, prop: Prop) -> Prop {
        self.memory.reduce(context, context.simplify(prop))
    }

    fn ask(&mut self, given: Hypotheses, goal: Prop) -> bool {
        let context = given.context;
        assert!(
            goal.is_closed() && goal.level() <= context.variables().len(),
            "a goal speaks of the context"
        );
        if goal.is_too_large() {
            self.fuel.fail(Fault::TooLarge);
        }
        if self.fuel.spend(10).is_err() {
            return false;
        }
        let attempt = (goal, context.top());
        let mut answer = self
            .memory
            .failure(context, goal)
            .unwrap_or_else(|| self.ask_solver(given, goal, false));
        self.was_cut_short |= answer == Answer::OutOfBudget;
        let deserves_retry = match self.effort {
            Effort::Quick => false,
            Effort::Patient => answer == Answer::OutOfBudget,
            Effort::Thorough => answer != Answer::Unsatisfiable,
        };
        if deserves_retry {
            answer = self
                .retried
                .get(&attempt)
                .copied()
                .unwrap_or_else(|| self.ask_solver(given, goal, true));
            self.retried.insert(attempt, answer);
            self.ran_out |= answer == Answer::OutOfBudget;
            self.is_in_doubt |= answer == Answer::OutOfBudget;
        }
        self.memory.record(context, goal, answer);
        answer == Answer::Unsatisfiable
    }

    fn ask_solver(&mut self, given: Hypotheses, goal: Prop, afresh: bool) -> Answer {
        let start = Instant::now();
        let budget = if afresh { self.budget } else { self.budget / FIRST_TRY };
        let group =
            if self.idealises_group { Group::PrimeOrder } else { given.scope.suite().group };
        let kept = if afresh { None } else { self.prover.take() };
        let answer = kept
            .map_or_else(|| Prover::new(self.solvers, group, !afresh && self.is_selective), Ok)
            .and_then(|mut prover| {
                let answer = prover.ask(given.scope, given.context, goal, budget)?;
                if !afresh {
                    self.prover = Some(prover);
                }
                Ok(answer)
            });
        if let (Some(exchanges), &Ok(answer)) = (&mut self.exchanges, &answer) {
            exchanges.push(Exchange { goal, answer, is_retry: afresh, time: start.elapsed() });
        }
        answer.unwrap_or_else(|error| {
            self.fuel.fail(Fault::Solver(error));
            Answer::Open
        })
    }
}
