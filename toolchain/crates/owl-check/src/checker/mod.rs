//! The state of one check, in three layers. Each rule takes the lowest that serves it, as `cx`, and
//! cannot reach the others. No typing rule is here.
//!
//! | Layer | Adds the power to | Held by |
//! | --- | --- | --- |
//! | [`Judge`] | Read declarations, extend the context, ask the solver | Types, values, subtyping |
//! | [`Elaborator`] | Bind the program's variables, record evidence | Formation, primitives |
//! | [`Checker`] | Report, retry, recover, declare, start tasks | Expressions, declarations |
//!
//! A layer dereferences to the one below, so a rule hands `cx` to a lower rule as it is.

mod elaborator;
mod hoisting;
mod judge;
mod lemmas;
mod pending;
mod scopes;
mod search;

pub use elaborator::Elaborator;
pub use judge::{Judge, Labels, Mismatch};
pub use scopes::{Merge, PerCase, Scopes};
pub use search::Undecided;

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use owl_diagnostics::{Code, Diagnostic, Severity};
use owl_resolve::ir::{BodyId, Decl, Expr};
use owl_smt::Cache;

use crate::env::{Env, Moment, Viewpoint};
use crate::findings::Findings;
use crate::logic::{Effort, Fault, Reasoner};
use crate::site::Site;
use crate::term::Type;
use crate::{Event, Options};

/// The result of a rule.
pub type Checked<T> = Result<T, Box<Diagnostic>>;

/// What all the tasks of one check share. The program is not here: rules read it through a
/// [`Scope`](crate::env::Scope).
pub struct Job<'p> {
    pub options: &'p Options,
    pub listener: &'p (dyn Fn(Event) + Sync),
    pub cache: Option<Cache>,
}

/// An [`Elaborator`] that also steers the check.
pub struct Checker<'p> {
    elaborator: Elaborator<'p>,
    /// Branches left to other tasks.
    pub deferred: Vec<Task<'p>>,
    /// Whether the task that this one was forked from had an error by then.
    follows_error: bool,
}

/// An expression that is still to be checked against a type.
pub struct Task<'p> {
    pub checker: Checker<'p>,
    pub body: &'p Expr,
    pub expected: Type,
}

/// The life of a check.
impl<'p> Checker<'p> {
    /// One that sees no declaration yet.
    pub fn new(job: &'p Job<'p>, env: Arc<Env<'p>>) -> Self {
        Self::around(Judge::new(job, env))
    }

    /// A checker that goes on from here with a solver of its own, and has found nothing yet.
    pub fn fork(&self) -> Self {
        Self { follows_error: self.has_failed(), ..Self::around(self.judge.fork()) }
    }

    fn around(judge: Judge<'p>) -> Self {
        let elaborator = Elaborator { judge, findings: Findings::default() };
        Self { elaborator, deferred: Vec::new(), follows_error: false }
    }

    /// Starts on a declaration.
    pub fn enter(&mut self, decl: &'p Decl, module: BodyId, moment: Moment) {
        self.site.enter(decl, module);
        self.declarations.moment = moment;
        self.forget();
    }

    /// Nothing learnt under other axioms is kept.
    pub fn forget(&mut self) {
        let judge = self.judge();
        (judge.context, judge.origins, judge.struct_labels) = Default::default();
        self.reasoner.forget();
    }

    /// Takes what was found. After a fault, no error can be believed.
    pub fn conclusion(&mut self) -> Findings {
        let mut findings = std::mem::take(&mut self.findings);
        if let Some(fault) = self.reasoner.fuel.fault() {
            findings.wants_lemmas = matches!(fault, Fault::WantsLemmas);
            findings.diagnostics = vec![fault.diagnostic(self.site.statement)];
        }
        findings
    }
}

/// The parts that the lower layers keep from their rules.
impl<'p> Checker<'p> {
    /// What all the tasks share.
    pub fn job(&self) -> &'p Job<'p> {
        self.job
    }

    /// The declarations, and the moment from which they are seen.
    pub fn declarations(&self) -> &Viewpoint<'p> {
        &self.declarations
    }

    /// To add declarations, or move to another moment.
    pub fn declarations_mut(&mut self) -> &mut Viewpoint<'p> {
        &mut self.declarations
    }

    /// To move to another place in the program.
    pub fn site_mut(&mut self) -> &mut Site<'p> {
        &mut self.site
    }

    /// The solver, with its settings and the limits that it has met.
    pub fn reasoner(&mut self) -> &mut Reasoner<'p> {
        &mut self.reasoner
    }

    /// All that this task has found so far.
    pub fn findings(&mut self) -> &mut Findings {
        &mut self.findings
    }
}

/// Trust, retries and errors.
impl<'p> Checker<'p> {
    /// Takes the side conditions of `work` on trust.
    pub fn trusting<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.site.is_trusting, true);
        let result = work(self);
        self.site.is_trusting = outer;
        result
    }

    /// Applies a rule and, before its failure can reject the program, applies it again with all the
    /// solver's effort. If that fails too, it searches for a split that would mend it.
    pub fn with_retry<T>(&mut self, mut rule: impl FnMut(&mut Self) -> Checked<T>) -> Checked<T> {
        let (context, findings) = (self.context.mark(), self.findings.mark());
        let (losses, earlier) = (self.reasoner.mark(), self.splits.undecided.len());
        let first = rule(self);
        let undecided = self.splits.undecided.split_off(earlier);
        match first {
            result if self.wanted_split().is_some() || self.site.is_probe => return result,
            Err(error) if self.reasoner.fuel.fault().is_none() && !self.findings.has(&error) => {
                self.context.rewind(context);
                self.findings.rewind(findings);
                self.reasoner.rewind(losses);
            }
            result => return result,
        }
        let ran_out_before = std::mem::take(&mut self.reasoner.ran_out);
        self.is_unreachable();
        let mut result = self.with_effort(Effort::Thorough, &mut rule);
        if result.is_err() {
            result = self.try_witnesses(&mut rule).map_or(result, Ok);
        }
        self.splits.undecided.truncate(earlier);
        if let (Err(error), true) = (&mut result, self.reasoner.ran_out) {
            self.blame_budget(error);
        }
        self.reasoner.ran_out = ran_out_before;
        if let Err(error) = &mut result
            && self.wanted_split().is_none()
            && !self.is_echo()
        {
            self.search_for_split(&undecided, rule, error);
        }
        result
    }

    /// Reports a diagnostic. An error counts as undecided if a limit of the solver may have caused
    /// it.
    pub fn report(&mut self, mut diagnostic: Diagnostic) {
        if diagnostic.severity != Severity::Warning {
            self.stop_for_lemmas();
        }
        if self.reasoner.is_in_doubt() {
            self.blame_budget(&mut diagnostic);
        }
        if self.site.is_probe && diagnostic.severity != Severity::Warning {
            self.reasoner.fuel.fail(Fault::Cancelled);
        }
        let application = self.site.decl.and_then(|decl| decl.application.as_ref());
        self.findings.report_in(application, diagnostic);
    }

    /// Reports the error, and goes on with `instead`. It reports nothing that may be the echo of an
    /// earlier error, or that a split may yet mend. So an error is dropped only from a def that is
    /// rejected anyway, or from a statement that will be checked again.
    pub fn recover<T>(&mut self, result: Checked<T>, instead: T) -> T {
        result.unwrap_or_else(|error| {
            if self.is_echo() {
                return instead;
            }
            if !self.findings.has(&error) {
                self.ask_for_split_that_refutes();
            }
            if self.wanted_split().is_none() {
                self.report(*error);
            }
            instead
        })
    }

    /// Whether an error in the present statement may only follow from an earlier one.
    fn is_echo(&self) -> bool {
        self.origins.has_read_poisoned() && self.has_failed()
    }

    fn has_failed(&self) -> bool {
        self.follows_error || self.findings.has_errors()
    }

    fn blame_budget(&self, error: &mut Diagnostic) {
        if error.severity == Severity::Error {
            let unproved = std::mem::replace(
                &mut error.message,
                "the solver's budget ran out on a needed proof".into(),
            );
            error.notes.insert(0, format!("without that proof: {unproved}"));
            error.help = Some(format!(
                "raise the budget with `--budget {0}` or `set_option \":rlimit\" \"{0}\"`, or add \
                 an `assert` as a step",
                u64::from(self.reasoner.budget) * 4
            ));
            (error.severity, error.code, error.fix) =
                (Severity::Undecided, Code::BudgetExhausted, None);
        }
    }
}

impl<'p> Deref for Checker<'p> {
    type Target = Elaborator<'p>;

    fn deref(&self) -> &Elaborator<'p> {
        &self.elaborator
    }
}

impl DerefMut for Checker<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.elaborator
    }
}
