//! Decides `Γ ⊨ P`, the one judgement that goes to the solver. "No" always means "not proved",
//! which is safe.

use std::time::{Duration, Instant};

use owl_resolve::suite::Group;
use owl_smt::{Answer, Pool};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Prover;
use super::audit::{Doubt, confirm};
use super::fuel::{Fault, Fuel};
use super::lemmas::Lemmas;
use super::precedents::Precedents;
use super::shortcuts::{Failure, Memory, Reply};
use crate::context::Context;
use crate::env::Scope;
use crate::term::{Name, Prop, Sorted};
use crate::{DEFAULT_BUDGET, Options};

/// Most questions are tests whose answer is no, so they get this fraction of the budget at first.
const FIRST_TRY: u32 = 20;

/// What is done when a first try does not prove a goal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// Nothing.
    Quick,
    /// What the long-lived solver runs out of budget on is asked again in a new one, with the whole
    /// budget.
    Patient,
    /// What the long-lived solver does not prove is asked again in a new one, with the whole
    /// budget.
    Thorough,
}

/// One run of the rules over a task. A lost proof may lead a rule to a weaker type, and so to an
/// error far away. So a task with an error gets the [next pass](Reasoner::next_pass), if that could
/// prove more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// First tries leave out distant facts, and presume failures from precedents.
    Quick,
    /// The same, with [`Effort::Patient`].
    Patient,
    /// With [`Effort::Patient`], and nothing left out or presumed.
    Complete,
}

/// All that a goal may follow from.
#[derive(Clone, Copy)]
pub struct Hypotheses<'a> {
    /// The declarations, for their axioms.
    pub scope: Scope<'a, 'a>,
    /// The facts.
    pub context: &'a Context<'a>,
}

/// A goal that went to the solver, and what came of it.
#[derive(Clone, Copy)]
pub struct Exchange {
    /// `False` for a question of the audit.
    pub goal: Prop,
    /// About the goal's negation.
    pub answer: Answer,
    /// Whether it had every fact and the whole budget.
    pub is_retry: bool,
    /// By the clock.
    pub time: Duration,
}

/// How many proofs a task may have lost so far.
#[derive(Clone, Copy)]
pub struct Losses {
    doubts: usize,
    was_cut_short: bool,
}

/// One task's solver, with the answers that it has given and the limits that it has met.
pub struct Reasoner<'p> {
    /// Z3's resource count for one needed proof.
    pub budget: u32,
    /// What is done about the goals that are asked now.
    pub effort: Effort,
    /// Whether the solver is told that different elements have different powers, though the
    /// suite's group may differ.
    pub idealises_group: bool,
    /// Whether the solver is given the standard lemmas. Set it before the first question.
    pub lemmas: Lemmas,
    /// Whether any of them would have spoken of a term in some question so far.
    pub has_met_lemma: bool,
    /// Set when a try with the whole budget runs out of it. Clear it to learn that of one rule.
    pub ran_out: bool,
    /// The work that the task may still do.
    pub fuel: Fuel<'p>,

    /// `None` outside a task, where no later pass can follow.
    pass: Option<Pass>,
    solvers: &'p Pool,
    prover: Option<Prover<'p>>,
    pub(super) memory: Memory,
    pub(super) precedents: Precedents,
    /// The presumed failures that no audit has seen, and the largest budget that any of them had.
    doubts: Vec<Doubt>,
    doubts_budget: u32,
    retried: FxHashMap<(Prop, usize), Answer>,
    /// Those not yet taken. `None` if nobody wants them.
    exchanges: Option<Vec<Exchange>>,
    /// Whether a first try ran out of its budget, and had no second.
    was_cut_short: bool,
    is_in_doubt: bool,
}

impl<'p> Reasoner<'p> {
    /// One that knows no answer yet. It starts a solver when it first needs one.
    pub fn new(options: &'p Options) -> Self {
        Self {
            budget: options.budget.unwrap_or(DEFAULT_BUDGET).try_into().unwrap_or(u32::MAX),
            effort: Effort::Quick,
            idealises_group: false,
            lemmas: Lemmas::Written,
            has_met_lemma: false,
            fuel: Fuel::new(&options.cancel),
            pass: None,
            solvers: &options.solvers,
            prover: None,
            memory: Memory::default(),
            precedents: Precedents::default(),
            doubts: Vec::new(),
            doubts_budget: 0,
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
            precedents: self.precedents.clone(),
            doubts: Vec::new(),
            retried: FxHashMap::default(),
            exchanges: self.exchanges.as_ref().map(|_| Vec::new()),
            was_cut_short: false,
            ..*self
        }
    }

    /// Drops the answers, which were given under other axioms.
    pub fn forget(&mut self) {
        (self.memory, self.precedents, self.doubts) = Default::default();
        (self.retried, self.is_in_doubt) = Default::default();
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

    /// Sets how the goals of this task are tried. Call it before the first.
    pub fn begin(&mut self, pass: Pass) {
        self.pass = Some(pass);
        self.effort = if pass == Pass::Quick { Effort::Quick } else { Effort::Patient };
    }

    /// Take it before a rule that may be applied again.
    pub fn mark(&self) -> Losses {
        Losses { doubts: self.doubts.len(), was_cut_short: self.was_cut_short }
    }

    /// Forgets the proofs that may have been lost since the mark, by a rule whose result is dropped.
    pub fn rewind(&mut self, mark: Losses) {
        self.doubts.truncate(mark.doubts);
        self.was_cut_short = mark.was_cut_short;
    }

    /// The pass that might prove a goal which this one did not. `None` if this one's errors stand.
    pub fn next_pass(&mut self, given: Hypotheses) -> Option<Pass> {
        match self.pass.filter(|_| self.fuel.fault().is_none())? {
            Pass::Quick if self.was_cut_short => Some(Pass::Patient),
            Pass::Quick | Pass::Patient => (!self.audit(given)).then_some(Pass::Complete),
            Pass::Complete => None,
        }
    }

    /// Whether the solver, given every fact, confirms each failure that was presumed.
    fn audit(&mut self, given: Hypotheses) -> bool {
        let (mut doubts, mut seen) = (std::mem::take(&mut self.doubts), FxHashSet::default());
        doubts.retain(|doubt| seen.insert((doubt.goal, doubt.node)));
        let (mut prover, attempt) =
            (None, Attempt { is_selective: false, budget: self.doubts_budget });
        confirm(&doubts, given.context, &mut |context, goal| {
            if self.fuel.spend(10).is_err() {
                return Answer::OutOfBudget;
            }
            let exchange =
                self.ask_solver(&mut prover, attempt, Hypotheses { context, ..given }, goal);
            self.note(Exchange { goal: Prop::truth(false), ..exchange });
            exchange.answer
        })
    }

    fn presumes(&self) -> bool {
        matches!(self.pass, Some(Pass::Quick | Pass::Patient))
    }

    /// Whether a try with the whole budget ran out. A rule may then have taken a weaker type, so no
    /// error is certain.
    pub fn is_in_doubt(&self) -> bool {
        self.is_in_doubt
    }

    /// Whether the proposition is proved from the hypotheses.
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
            let first = !self.expects_false(given.context, prop);
            [first, !first].into_iter().find(|&value| self.proves(given, prop.is_exactly(value)))
        })
    }

    /// A proof costs a fraction of a failure, so the likelier side is asked first. The order shows
    /// only in a contradictory context, where the answer should be `true`.
    fn expects_false(&self, context: &Context, prop: Prop) -> bool {
        let is_likely = prop.corrupted_name().is_some_and(Name::is_derived)
            || self.memory.has_ever_proved(prop.negated());
        is_likely && self.presumes() && self.precedents.suggest_consistency(context)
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
        let mut reply = self.first_try(given, goal);
        let deserves_retry = match self.effort {
            Effort::Quick => false,
            Effort::Patient => reply == Err(Failure::OutOfBudget),
            Effort::Thorough => reply.is_err(),
        };
        if deserves_retry {
            reply = self.second_try(given, goal);
        } else {
            self.was_cut_short |= reply == Err(Failure::OutOfBudget);
        }
        if reply == Err(Failure::Presumed) {
            self.doubts.push(Doubt::new(context, goal));
            self.doubts_budget = self.doubts_budget.max(self.budget);
        }
        self.memory.record(context, goal, reply);
        reply.is_ok()
    }

    /// From an earlier answer if there is one, or else from the long-lived solver.
    fn first_try(&mut self, given: Hypotheses, goal: Prop) -> Reply {
        let (context, is_complete) = (given.context, self.pass == Some(Pass::Complete));
        match self.memory.failure(context, goal) {
            Some(Failure::Presumed) if is_complete => {}
            Some(failure) => return Err(failure),
            None if self.presumes() && self.precedents.speak_against(context, goal) => {
                return Err(Failure::Presumed);
            }
            None => {}
        }
        let mut prover = self.prover.take();
        let attempt = Attempt { is_selective: !is_complete, budget: self.budget / FIRST_TRY };
        let exchange = self.ask_solver(&mut prover, attempt, given, goal);
        let has_left_out = prover.as_ref().is_some_and(Prover::has_left_out);
        self.prover = prover;
        self.note(Exchange { is_retry: false, ..exchange });
        if exchange.answer == Answer::Open {
            self.precedents.record(context, goal);
        }
        reply(exchange.answer, has_left_out)
    }

    /// In a new solver, with every fact and the whole budget.
    fn second_try(&mut self, given: Hypotheses, goal: Prop) -> Reply {
        let question = (goal, given.context.top());
        let answer = self.retried.get(&question).copied().unwrap_or_else(|| {
            let attempt = Attempt { is_selective: false, budget: self.budget };
            let exchange = self.ask_solver(&mut None, attempt, given, goal);
            self.note(exchange);
            exchange.answer
        });
        self.retried.insert(question, answer);
        self.ran_out |= answer == Answer::OutOfBudget;
        self.is_in_doubt |= answer == Answer::OutOfBudget;
        reply(answer, false)
    }

    /// Starts a prover if there is none. One that fails is dropped, and the fuel keeps the fault.
    fn ask_solver(
        &mut self,
        prover: &mut Option<Prover<'p>>,
        Attempt { is_selective, budget }: Attempt,
        given: Hypotheses,
        goal: Prop,
    ) -> Exchange {
        let start = Instant::now();
        let group =
            if self.idealises_group { Group::PrimeOrder } else { given.scope.suite().group };
        let fresh = || Prover::new(self.solvers, group, is_selective);
        let answer = prover
            .take()
            .map_or_else(|| fresh().map(|it| it.with_lemmas(self.lemmas)), Ok)
            .and_then(|mut started| {
                let answer = started.ask(given.scope, given.context, goal, budget)?;
                self.has_met_lemma |= started.has_met_lemma();
                *prover = Some(started);
                Ok(answer)
            });
        let answer = answer.unwrap_or_else(|error| {
            self.fuel.fail(Fault::Solver(error));
            Answer::OutOfBudget
        });
        Exchange { goal, answer, is_retry: true, time: start.elapsed() }
    }

    fn note(&mut self, exchange: Exchange) {
        if let (Some(exchanges), None) = (&mut self.exchanges, self.fuel.fault()) {
            exchanges.push(exchange);
        }
    }
}

/// How one question is put to the solver.
#[derive(Clone, Copy)]
struct Attempt {
    is_selective: bool,
    budget: u32,
}

fn reply(answer: Answer, has_left_out: bool) -> Reply {
    match answer {
        Answer::Unsatisfiable => Ok(()),
        Answer::Open if has_left_out => Err(Failure::Presumed),
        Answer::Open => Err(Failure::Open),
        Answer::OutOfBudget => Err(Failure::OutOfBudget),
    }
}
