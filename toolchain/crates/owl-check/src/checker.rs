//! The state of one check, and the ways in which a rule asks, branches, retries and fails. It holds
//! no typing rule.

use std::sync::Arc;

use owl_diagnostics::{Code, Diagnostic, Severity, Span};
use owl_resolve::ir::{BodyId, Decl, Expr, MemberId};
use owl_smt::Cache;
use rustc_hash::FxHashMap;

use crate::context::Context;
use crate::env::{Env, Moment, Reads, Scope, Viewpoint};
use crate::findings::{Findings, Record, Trust};
use crate::logic::{Effort, Exchange, Fault, Hypotheses, Reasoner};
use crate::origins::Origins;
use crate::print::{Printer, without_identities};
use crate::site::{Mode, Site};
use crate::term::{Label, Prop, Sorted, Term, Type};
use crate::{Event, Options, SolverQuestion};

/// The result of a rule.
pub type Checked<T> = Result<T, Box<Diagnostic>>;

/// What all the tasks of one check share. The program is not here: rules read it through a
/// [`Scope`].
pub struct Job<'p> {
    pub options: &'p Options,
    pub listener: &'p (dyn Fn(Event) + Sync),
    pub cache: Option<Cache>,
}

/// What every rule is given, as `cx`.
pub struct Checker<'p> {
    pub job: &'p Job<'p>,
    pub declarations: Viewpoint<'p>,
    pub site: Site<'p>,
    pub context: Context<'p>,
    pub reasoner: Reasoner<'p>,
    /// The labels of the struct types met so far.
    pub struct_labels: FxHashMap<Type, Labels>,
    pub origins: Origins<'p>,
    pub mismatch: Option<Mismatch>,
    pub findings: Findings,
    /// Branches left to other tasks.
    pub deferred: Vec<Task<'p>>,
}

/// What the values of a type may reveal.
#[derive(Clone, Copy)]
pub struct Labels {
    /// Covers the whole value.
    pub content: Label,
    /// Covers its length.
    pub length: Label,
}

/// The innermost reason why the latest subtyping failed, put into words while its case was still
/// open.
pub struct Mismatch {
    pub case: Option<String>,
    pub note: String,
    pub help: Option<String>,
}

/// An expression that is still to be checked against a type.
pub struct Task<'p> {
    pub checker: Checker<'p>,
    pub body: &'p Expr,
    pub expected: Type,
}

/// The results of the two sides of a case split, as one.
pub trait Merge {
    fn merge(condition: Prop, then: Self, otherwise: Self) -> Self;
}

impl Merge for Type {
    fn merge(condition: Prop, then: Type, otherwise: Type) -> Type {
        Type::conditional(condition, then, otherwise)
    }
}

impl Merge for Vec<Type> {
    fn merge(condition: Prop, then: Self, otherwise: Self) -> Self {
        then.into_iter()
            .zip(otherwise)
            .map(|(then, otherwise)| Type::merge(condition, then, otherwise))
            .collect()
    }
}

impl Merge for () {
    fn merge(_: Prop, (): (), (): ()) {}
}

/// The rest of a rule, to be run once in each case.
pub type PerCase<'a, 'p, A, R> = &'a mut dyn FnMut(&mut Checker<'p>, A) -> Checked<R>;

/// The life of a check.
impl<'p> Checker<'p> {
    pub fn new(job: &'p Job<'p>, env: Arc<Env<'p>>) -> Self {
        Self {
            job,
            declarations: Viewpoint { env, moment: 0, reads: Reads::default() },
            site: Site::new(job.options.lax),
            context: Context::default(),
            reasoner: Reasoner::new(job.options),
            struct_labels: FxHashMap::default(),
            origins: Origins::default(),
            mismatch: None,
            findings: Findings::default(),
            deferred: Vec::new(),
        }
    }

    /// A checker that goes on from here with a solver of its own, and has found nothing yet.
    pub fn fork(&self) -> Self {
        Self {
            job: self.job,
            declarations: self.declarations.clone(),
            site: self.site.clone(),
            context: self.context.clone(),
            reasoner: self.reasoner.fork(),
            struct_labels: FxHashMap::default(),
            origins: self.origins.clone(),
            mismatch: None,
            findings: Findings::default(),
            deferred: Vec::new(),
        }
    }

    /// Starts on a declaration.
    pub fn enter(&mut self, decl: &'p Decl, module: BodyId, moment: Moment) {
        self.site.enter(decl, module);
        self.declarations.moment = moment;
        self.forget();
    }

    /// Nothing learnt under other axioms is kept.
    pub fn forget(&mut self) {
        (self.context, self.origins, self.struct_labels) = Default::default();
        self.reasoner.forget();
    }

    /// Takes what was found. After a fault, no error can be believed.
    pub fn conclusion(&mut self) -> Findings {
        let mut findings = std::mem::take(&mut self.findings);
        if let Some(fault) = self.reasoner.fuel.fault() {
            findings.diagnostics = vec![fault.diagnostic(self.site.statement)];
        }
        findings
    }

    /// Counts work. Fails once the check has to stop.
    pub fn spend(&mut self, steps: u64) -> Checked<()> {
        self.reasoner
            .fuel
            .spend(steps)
            .map_err(|fault| Box::new(fault.diagnostic(self.site.statement)))
    }

    /// Passes on a term that can safely be walked.
    pub fn bounded<T: Sorted>(&mut self, term: T) -> Checked<T> {
        if term.is_too_large() {
            self.reasoner.fuel.fail(Fault::TooLarge);
        }
        self.spend(1).map(|()| term)
    }

    pub fn scope(&self) -> Scope<'_, 'p> {
        self.declarations.scope()
    }
}

/// Side conditions.
impl<'p> Checker<'p> {
    fn reason<T>(&mut self, ask: impl FnOnce(&mut Reasoner<'p>, Hypotheses) -> T) -> T {
        let result = ask(
            &mut self.reasoner,
            Hypotheses { scope: self.declarations.scope(), context: &self.context },
        );
        for Exchange { goal, answer, is_retry, time } in self.reasoner.take_exchanges() {
            let (span, case, goal) = (self.site.statement, self.case(), self.show(goal));
            (self.job.listener)(Event::Question(&SolverQuestion {
                span,
                case,
                goal,
                answer,
                is_retry,
                time,
            }));
        }
        result
    }

    /// `Γ ⊨ prop`
    pub fn proves(&mut self, prop: Prop) -> bool {
        self.reason(|reasoner, given| reasoner.proves(given, prop))
    }

    /// `Γ ⊨ False`
    pub fn is_unreachable(&mut self) -> bool {
        self.reason(Reasoner::is_unreachable)
    }

    /// `None` if neither the proposition nor its negation is proved.
    pub fn decide(&mut self, prop: Prop) -> Option<bool> {
        self.reason(|reasoner, given| reasoner.decide(given, prop))
    }

    /// Fails unless the proposition is proved, or side conditions are taken on trust.
    pub fn require(
        &mut self,
        prop: Prop,
        error: impl FnOnce(&mut Self) -> Box<Diagnostic>,
    ) -> Checked<()> {
        if self.site.is_trusting || self.proves(prop) { Ok(()) } else { Err(error(self)) }
    }

    /// Takes the side conditions of `work` on trust.
    pub fn trusting<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.site.is_trusting, true);
        let result = work(self);
        self.site.is_trusting = outer;
        result
    }

    pub fn with_effort<T>(&mut self, effort: Effort, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.reasoner.effort, effort);
        let result = work(self);
        self.reasoner.effort = outer;
        result
    }

    /// Applies a rule and, before its failure can reject the program, applies it again with all the
    /// solver's effort.
    pub fn with_retry<T>(&mut self, mut rule: impl FnMut(&mut Self) -> Checked<T>) -> Checked<T> {
        let (context, findings) = (self.context.mark(), self.findings.mark());
        match rule(self) {
            Err(error) if self.reasoner.fuel.fault().is_none() && !self.findings.has(&error) => {
                self.context.rewind(context);
                self.findings.rewind(findings);
            }
            result => return result,
        }
        let ran_out_before = std::mem::take(&mut self.reasoner.ran_out);
        self.is_unreachable();
        let mut result = self.with_effort(Effort::Thorough, rule);
        if let (Err(error), true) = (&mut result, self.reasoner.ran_out) {
            self.blame_budget(error);
        }
        self.reasoner.ran_out = ran_out_before;
        result
    }
}

/// Scopes and cases.
impl<'p> Checker<'p> {
    /// Drops the variables, facts and path entries that `work` adds.
    pub fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.context.mark();
        let result = work(self);
        self.context.rewind(mark);
        result
    }

    pub fn in_mode<T>(&mut self, mode: Mode, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.site.mode, mode);
        let result = work(self);
        self.site.mode = outer;
        result
    }

    /// Works in one side of a case split.
    pub fn in_case<T>(&mut self, prop: Prop, value: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|cx| {
            let simplified = cx.context.simplify(prop);
            cx.context.assume(prop.is_exactly(value));
            cx.context.add_to_path(simplified, value, true);
            work(cx)
        })
    }

    /// Works with a proposition on the path, but not among the facts.
    pub fn on_path<T>(&mut self, prop: Prop, value: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|cx| {
            cx.context.add_to_path(cx.context.simplify(prop), value, false);
            work(cx)
        })
    }

    /// Applies a rule under each truth value that a proposition can have.
    pub fn split<R: Merge>(&mut self, prop: Prop, rule: PerCase<'_, 'p, bool, R>) -> Checked<R> {
        self.spend(1)?;
        let prop = self.context.simplify(prop);
        // Leaving it undecided only means checking both sides, so this is never worth a second try.
        if let Some(value) = self.with_effort(Effort::Quick, |cx| cx.decide(prop)) {
            return self.on_path(prop, value, |cx| rule(cx, value));
        }
        let then = self.in_case(prop, true, |cx| rule(cx, true))?;
        let otherwise = self.in_case(prop, false, |cx| rule(cx, false))?;
        Ok(R::merge(prop, then, otherwise))
    }
}

/// Messages.
impl<'p> Checker<'p> {
    pub fn printer(&self) -> Printer<'_> {
        Printer::new(self.scope(), &self.context)
    }

    pub fn show(&self, term: impl Into<Term>) -> String {
        self.printer().show(term)
    }

    /// Without the refinements that only say which value an operand is.
    pub fn show_type(&self, ty: Type) -> String {
        self.show(without_identities(ty))
    }

    pub fn path(&self, id: MemberId) -> &'p str {
        self.scope().path(id)
    }

    /// As in "when `k` is corrupt and `X` is secret".
    pub fn case(&self) -> Option<String> {
        let cases = self.context.path().iter().filter(|branch| branch.is_case);
        let mut parts: Vec<_> = cases
            .map(|branch| match branch.prop.corrupted_name() {
                Some(name) => format!(
                    "`{}` is {}",
                    self.show(name),
                    if branch.value { "corrupt" } else { "secret" }
                ),
                None => format!("`{}` holds", self.show(branch.prop.is_exactly(branch.value))),
            })
            .collect();
        let last = parts.pop()?;
        Some(if parts.is_empty() {
            format!("when {last}")
        } else {
            format!("when {} and {last}", parts.join(", "))
        })
    }

    /// An error in the current corruption case.
    pub fn error(&self, code: Code, span: Span, message: String) -> Box<Diagnostic> {
        Box::new(Diagnostic { case: self.case(), ..Diagnostic::error(code, span, message) })
    }

    /// Reports a diagnostic. An error counts as undecided if a limit of the solver may have caused
    /// it.
    pub fn report(&mut self, mut diagnostic: Diagnostic) {
        if self.reasoner.is_in_doubt() {
            self.blame_budget(&mut diagnostic);
        }
        self.findings
            .report_in(self.site.decl.and_then(|decl| decl.application.as_ref()), diagnostic);
    }

    /// Reports the error, unless it may be the echo of an earlier one, and goes on with `instead`.
    pub fn recover<T>(&mut self, result: Checked<T>, instead: T) -> T {
        result.unwrap_or_else(|error| {
            if !self.origins.has_read_spoilt() {
                self.report(*error);
            }
            instead
        })
    }

    /// Records an assumption of the current expression.
    pub fn trust(&mut self, trust: Trust, message: impl Into<String>) {
        self.findings.records.push(Record::Trusted {
            node: self.site.node.0,
            trust,
            message: message.into(),
        });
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
