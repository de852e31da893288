//! The state of one check, and the ways in which rules branch, retry and fail.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use owl_diagnostics::{Diagnostic, Severity, Span};
use owl_resolve::ir::{BodyId, Decl, NodeId, Sort, Var, VarInfo};
use owl_smt::{Answer, Cache, SolverError};
use rustc_hash::FxHashMap;

use crate::context::{Binding, Context};
use crate::env::{Env, Moment, Reads, Scope};
use crate::explain::{Mismatch, Origins};
use crate::findings::Findings;
use crate::logic::{Effort, Memory, Prover};
use crate::schedule::Task;
use crate::term::{Op, Printer, Term, VarKind};
use crate::{DEFAULT_BUDGET, Event, Options};

/// How many steps one task may take. Only a program whose cases multiply without end comes near it.
const FUEL: u64 = 20_000_000;

pub type Checked<T> = Result<T, Box<Diagnostic>>;

/// What all the tasks of one check share. The program is not here: rules read it through a [`Scope`].
pub struct Job<'p> {
    pub options: &'p Options,
    pub listener: &'p (dyn Fn(Event) + Sync),
    pub cache: Option<Cache>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// At this locality.
    Run(Term),
    Proof,
    Spec,
}

/// Why a check cannot go on. Whatever else it found, its verdict is then undecided.
#[derive(Clone)]
pub enum Fault {
    Solver(SolverError),
    TooLarge,
    Cancelled,
}

/// A typed operand.
#[derive(Clone, Copy)]
pub struct Value {
    pub term: Term,
    pub ty: Term,
    pub span: Span,
    /// Where it came from, for explaining a leak.
    pub origin: Option<usize>,
}

pub struct Checker<'p> {
    pub job: &'p Job<'p>,
    pub env: Arc<Env<'p>>,
    pub reads: Reads,
    pub moment: Moment,
    /// The declaration being checked, its module, its variables, and what they stand for.
    pub decl: Option<&'p Decl>,
    pub body: BodyId,
    pub vars: &'p [VarInfo],
    pub locals: Vec<Option<Value>>,
    pub context: Context<'p>,
    pub mode: Mode,
    /// The expression being checked, and the start of the statement that holds it.
    pub node: NodeId,
    pub statement: Span,
    /// The expression to take views at.
    pub inspected: Option<NodeId>,
    /// Whether side conditions are taken as proved: the cache has them, or the check is lax.
    pub is_trusting: bool,

    pub memory: Memory,
    pub prover: Option<Prover<'p>>,
    pub budget: u32,
    pub effort: Effort,
    /// Whether a first try may leave out distant facts.
    pub is_selective: bool,
    pub retried: FxHashMap<(Term, usize), Answer>,
    /// Whether a first try, or a try with the whole budget, ran out of it.
    pub was_cut_short: bool,
    pub ran_out: bool,
    /// Whether any try with the whole budget ran out. A rule may then have taken a weaker type, so no error is certain.
    pub is_in_doubt: bool,
    /// Whether the solver is told that different elements have different powers, though the suite's group may differ.
    pub idealises_group: bool,
    pub fault: Option<Fault>,
    fuel: u64,

    /// The covering and length labels of types without value variables.
    pub labels: FxHashMap<Term, (Term, Term)>,
    pub origins: Origins<'p>,
    pub mismatch: Option<Mismatch>,
    pub findings: Findings,
    /// Branches left to other tasks, and how many times that happened on the way here.
    pub deferred: Vec<Task<'p>>,
    pub fork_depth: usize,
}

/// The results of the two sides of a case split, as one.
pub trait Merge {
    fn merge(condition: Term, then: Self, otherwise: Self) -> Self;
}

impl Merge for Term {
    fn merge(condition: Term, then: Term, otherwise: Term) -> Term {
        Term::conditional(condition, then, otherwise)
    }
}

impl Merge for Vec<Term> {
    fn merge(condition: Term, then: Self, otherwise: Self) -> Self {
        then.into_iter().zip(otherwise).map(|(then, otherwise)| Term::merge(condition, then, otherwise)).collect()
    }
}

impl Merge for () {
    fn merge(_: Term, (): (), (): ()) {}
}

type Rule<'a, 'p, A, R> = &'a mut dyn FnMut(&mut Checker<'p>, A) -> Checked<R>;

impl<'p> Checker<'p> {
    pub fn new(job: &'p Job<'p>, env: Arc<Env<'p>>) -> Self {
        Self {
            job,
            env,
            reads: Reads::default(),
            moment: 0,
            decl: None,
            body: BodyId::default(),
            vars: &[],
            locals: Vec::new(),
            context: Context::default(),
            mode: Mode::Spec,
            node: NodeId(0),
            statement: Span::default(),
            inspected: None,
            is_trusting: job.options.lax,
            memory: Memory::default(),
            prover: None,
            budget: job.options.budget.unwrap_or(DEFAULT_BUDGET).try_into().unwrap_or(u32::MAX),
            effort: Effort::Quick,
            is_selective: true,
            retried: FxHashMap::default(),
            was_cut_short: false,
            ran_out: false,
            is_in_doubt: false,
            idealises_group: false,
            fault: None,
            fuel: FUEL,
            labels: FxHashMap::default(),
            origins: Origins::default(),
            mismatch: None,
            findings: Findings::default(),
            deferred: Vec::new(),
            fork_depth: 0,
        }
    }

    /// A checker that goes on from here with a solver of its own, and has found nothing yet.
    pub fn fork(&self) -> Self {
        Self {
            locals: self.locals.clone(),
            context: self.context.clone(),
            memory: self.memory.clone(),
            origins: self.origins.clone(),
            env: Arc::clone(&self.env),
            reads: self.reads.clone(),
            prover: None,
            retried: FxHashMap::default(),
            was_cut_short: false,
            fault: None,
            labels: FxHashMap::default(),
            mismatch: None,
            findings: Findings::default(),
            deferred: Vec::new(),
            ..*self
        }
    }

    /// Starts on a declaration.
    pub fn enter(&mut self, decl: &'p Decl, body: BodyId, moment: Moment) {
        (self.vars, self.statement, self.body, self.moment) = (&decl.vars, decl.span, body, moment);
        self.decl = Some(decl);
        self.locals = vec![None; decl.vars.len()];
        self.forget();
    }

    /// Nothing learnt under other axioms is kept.
    pub fn forget(&mut self) {
        (self.context, self.memory, self.origins, self.retried, self.labels, self.is_in_doubt) = Default::default();
    }

    /// Takes what was found. After a fault, no error can be believed.
    pub fn conclusion(&mut self) -> Findings {
        let mut findings = std::mem::take(&mut self.findings);
        if let Some(fault) = &self.fault {
            findings.diagnostics = vec![fault.diagnostic(self.statement)];
        }
        findings
    }

    pub fn trusting<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_trusting, true);
        let result = work(self);
        self.is_trusting = outer;
        result
    }

    pub fn scope(&self) -> Scope<'_, 'p> {
        Scope::new(&self.env, self.moment, &self.reads)
    }

    pub fn show(&self, term: Term) -> String {
        Printer::new(self.scope(), &self.context).show(term)
    }

    pub fn spend(&mut self, steps: u64) -> Checked<()> {
        self.fuel = self.fuel.saturating_sub(steps);
        if self.fuel == 0 {
            self.fault.get_or_insert(Fault::TooLarge);
        }
        if self.job.options.cancel.load(Ordering::Relaxed) {
            self.fault.get_or_insert(Fault::Cancelled);
        }
        self.fault.as_ref().map_or(Ok(()), |fault| Err(Box::new(fault.diagnostic(self.statement))))
    }

    /// Passes on a term that can safely be walked.
    pub fn bounded(&mut self, term: Term) -> Checked<Term> {
        if term.is_too_large() {
            self.fault.get_or_insert(Fault::TooLarge);
        }
        self.spend(1).map(|()| term)
    }

    /// An error in the current corruption case.
    pub fn error(&self, code: &'static str, span: Span, message: String) -> Box<Diagnostic> {
        Box::new(Diagnostic { case: self.case(), ..Diagnostic::error(code, span, message) })
    }

    /// Drops the variables, facts and path entries that `work` adds.
    pub fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.context.mark();
        let result = work(self);
        self.context.rewind(mark);
        result
    }

    pub fn in_mode<T>(&mut self, mode: Mode, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.mode, mode);
        let result = work(self);
        self.mode = outer;
        result
    }

    pub fn with_effort<T>(&mut self, effort: Effort, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.effort, effort);
        let result = work(self);
        self.effort = outer;
        result
    }

    /// Applies a rule and, before its failure can reject the program, applies it again with all the solver's effort.
    pub fn insist<T>(&mut self, mut rule: impl FnMut(&mut Self) -> Checked<T>) -> Checked<T> {
        let (context, findings) = (self.context.mark(), self.findings.mark());
        match rule(self) {
            Err(error) if self.fault.is_none() && !self.findings.has(&error) => {
                self.context.rewind(context);
                self.findings.rewind(findings);
            }
            result => return result,
        }
        let ran_out_before = std::mem::take(&mut self.ran_out);
        self.is_unreachable();
        let mut result = self.with_effort(Effort::Thorough, rule);
        if let (Err(error), true) = (&mut result, self.ran_out) {
            self.blame_budget(error);
        }
        self.ran_out = ran_out_before;
        result
    }

    /// Reports a diagnostic. An error counts as undecided if a limit of the solver may have caused it.
    pub fn report(&mut self, mut diagnostic: Diagnostic) {
        if self.is_in_doubt {
            self.blame_budget(&mut diagnostic);
        }
        self.findings.report_in(self.decl.and_then(|decl| decl.application.as_ref()), diagnostic);
    }

    fn blame_budget(&self, error: &mut Diagnostic) {
        if error.severity == Severity::Error {
            let unproved =
                std::mem::replace(&mut error.message, "the solver's budget ran out on a needed proof".into());
            error.notes.insert(0, format!("without that proof: {unproved}"));
            error.help = Some(format!(
                "raise the budget with `--budget {0}` or `set_option \":rlimit\" \"{0}\"`, or add an `assert` as a step",
                u64::from(self.budget) * 4
            ));
            (error.severity, error.code, error.fix) = (Severity::Undecided, "budget-exhausted", None);
        }
    }

    pub fn local(&self, var: Var) -> Value {
        self.locals[var.0 as usize].expect("the resolver binds each variable before its use")
    }

    pub fn terms_of(&self, vars: impl IntoIterator<Item = Var>) -> Vec<Term> {
        vars.into_iter().map(|var| self.local(var).term).collect()
    }

    /// Lets a variable of the program stand for a term.
    pub fn define(&mut self, var: Var, term: Term, ty: Term) {
        let VarInfo { name, span } = &self.vars[var.0 as usize];
        let mut origin = None;
        if term.sort() == Sort::Bytes {
            origin = Some(self.origins.add_variable(name, *span, ty));
            self.context.add_binding(Binding { name, span: *span, term, ty });
            self.note_focus(name, *span, ty);
        }
        self.locals[var.0 as usize] = Some(Value { term, ty, span: *span, origin });
    }

    /// Binds a variable of the program to an unknown value of this type.
    pub fn bind(&mut self, var: Var, ty: Term) -> Term {
        let term = self.context.add_variable(&self.vars[var.0 as usize].name, VarKind::Value, ty);
        self.assume_type(term, ty);
        self.define(var, term, ty);
        term
    }

    pub fn bind_index(&mut self, var: Var, kind: VarKind) -> Term {
        let term = self.context.add_variable(&self.vars[var.0 as usize].name, kind, Op::Ghost.leaf());
        self.define(var, term, Op::Ghost.leaf());
        term
    }

    /// Binds a ghost index, or a value of type `Ghost`.
    pub fn bind_ghost(&mut self, var: Var, sort: Sort) -> Term {
        if sort == Sort::Index { self.bind_index(var, VarKind::GhostIndex) } else { self.bind(var, Op::Ghost.leaf()) }
    }

    pub fn fresh_index(&mut self) -> Term {
        self.context.add_variable("", VarKind::GhostIndex, Op::Ghost.leaf())
    }

    pub fn fresh_indices(&mut self, count: usize) -> Vec<Term> {
        (0..count).map(|_| self.fresh_index()).collect()
    }

    /// An unknown value of this type, whose facts are not assumed.
    pub fn fresh_value(&mut self, ty: Term) -> Term {
        self.context.add_variable("", VarKind::Value, ty)
    }

    pub fn fresh_ghosts<const N: usize>(&mut self) -> [Term; N] {
        std::array::from_fn(|_| self.fresh_value(Op::Ghost.leaf()))
    }

    pub fn assume_type(&mut self, value: Term, ty: Term) {
        let facts = self.facts(ty, value);
        if let Ok(facts) = self.bounded(facts) {
            self.context.assume(facts);
        }
    }

    /// Works in one side of a case split.
    pub fn in_case<T>(&mut self, prop: Term, value: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|this| {
            let simplified = this.simplify(prop);
            this.context.assume(prop.is_exactly(value));
            this.context.add_to_path(simplified, value, true);
            work(this)
        })
    }

    /// Works with a proposition on the path, but not among the facts.
    pub fn on_path<T>(&mut self, prop: Term, value: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|this| {
            this.context.add_to_path(this.simplify(prop), value, false);
            work(this)
        })
    }

    /// Applies a rule under each truth value that a proposition can have.
    pub fn split<R: Merge>(&mut self, prop: Term, rule: Rule<'_, 'p, bool, R>) -> Checked<R> {
        self.spend(1)?;
        let prop = self.simplify(prop);
        // Leaving it undecided only means checking both sides, so this is never worth a second try.
        if let Some(value) = self.with_effort(Effort::Quick, |this| this.decide(prop)) {
            return self.on_path(prop, value, |this| rule(this, value));
        }
        let then = self.in_case(prop, true, |this| rule(this, true))?;
        let otherwise = self.in_case(prop, false, |this| rule(this, false))?;
        Ok(R::merge(prop, then, otherwise))
    }

    /// Applies a rule to each leaf of a conditional type.
    pub fn open<R: Merge>(&mut self, ty: Term, rule: Rule<'_, 'p, Term, R>) -> Checked<R> {
        let ty = self.scope().expand(ty);
        match ty.view() {
            (Op::If, &[condition, then, otherwise]) => {
                self.split(condition, &mut |this, value| this.open(if value { then } else { otherwise }, rule))
            }
            (Op::Refined, &[base, fact]) => self.open(base, &mut |this, leaf| rule(this, leaf.refined(fact))),
            (Op::SharedSecret, _) => {
                let leaf = self.normal(ty);
                rule(self, leaf)
            }
            _ => rule(self, ty),
        }
    }

    /// Applies a rule to each combination of the leaves of several values' types.
    pub fn open_all<R: Merge>(
        &mut self,
        values: &[Value],
        rule: &mut dyn FnMut(&mut Self, &[Value]) -> Checked<R>,
    ) -> Checked<R> {
        self.open_from(0, &mut values.to_vec(), values, rule)
    }

    fn open_from<R: Merge>(
        &mut self,
        position: usize,
        leaves: &mut Vec<Value>,
        values: &[Value],
        rule: &mut dyn FnMut(&mut Self, &[Value]) -> Checked<R>,
    ) -> Checked<R> {
        let Some(value) = values.get(position) else { return rule(self, leaves) };
        self.open(value.ty, &mut |this, leaf| {
            leaves[position].ty = leaf;
            this.open_from(position + 1, leaves, values, rule)
        })
    }
}

impl Fault {
    pub fn diagnostic(&self, span: Span) -> Diagnostic {
        match self {
            Self::Solver(error) => Diagnostic::undecided("solver-failed", span, error.to_string())
                .with_help("Z3 4.12.5 must be beside `owl`, on PATH, or named by OWL_Z3"),
            Self::TooLarge => Diagnostic::undecided("too-complex", span, "this has too many cases or parts to check")
                .with_help("move part of it to a def of its own, whose signature says what the rest needs"),
            Self::Cancelled => Diagnostic::undecided("partial-check", span, "the check was cancelled"),
        }
    }
}
