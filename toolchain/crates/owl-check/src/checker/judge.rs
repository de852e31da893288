//! What every rule needs: the declarations, the context, and the solver's word on side conditions.

use std::sync::Arc;

use owl_diagnostics::{Code, Diagnostic, Span};
use owl_resolve::ir::MemberId;
use rustc_hash::FxHashMap;

use super::pending::Splits;
use super::{Checked, Job, Undecided};
use crate::context::Context;
use crate::env::{Env, Reads, Scope, Viewpoint};
use crate::logic::{Effort, Exchange, Fault, Hypotheses, Pass, Reasoner};
use crate::origins::Origins;
use crate::print::{Printer, without_identities};
use crate::site::Site;
use crate::term::{Label, Prop, Sorted, Term, Type};
use crate::{Event, SolverQuestion};

/// Decides judgements in a context. A rule that holds only this can extend the context, ask the
/// solver and return an error. It cannot declare, report, or record anything.
pub struct Judge<'p> {
    /// The `Γ` of the rules.
    pub context: Context<'p>,
    /// The labels of the struct types met so far.
    pub struct_labels: FxHashMap<Type, Labels>,
    /// Why the latest subtyping failed.
    pub mismatch: Option<Mismatch>,
    pub(super) job: &'p Job<'p>,
    pub(super) declarations: Viewpoint<'p>,
    pub(super) site: Site<'p>,
    pub(super) reasoner: Reasoner<'p>,
    pub(super) origins: Origins<'p>,
    pub(super) splits: Splits,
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

impl<'p> Judge<'p> {
    pub(super) fn new(job: &'p Job<'p>, env: Arc<Env<'p>>) -> Self {
        Self {
            context: Context::default(),
            struct_labels: FxHashMap::default(),
            mismatch: None,
            job,
            declarations: Viewpoint { env, moment: 0, reads: Reads::default() },
            site: Site::new(job.options.lax),
            reasoner: Reasoner::new(job.options),
            origins: Origins::default(),
            splits: Splits::default(),
        }
    }

    pub(super) fn fork(&self) -> Self {
        Self {
            context: self.context.clone(),
            struct_labels: FxHashMap::default(),
            mismatch: None,
            job: self.job,
            declarations: self.declarations.clone(),
            site: self.site.clone(),
            reasoner: self.reasoner.fork(),
            origins: self.origins.clone(),
            splits: self.splits.fork(),
        }
    }

    /// The declarations that are visible here.
    pub fn scope(&self) -> Scope<'_, 'p> {
        self.declarations.scope()
    }

    /// Where in the program the check stands.
    pub fn site(&self) -> &Site<'p> {
        &self.site
    }

    /// Where the values in scope came from.
    pub fn origins(&self) -> &Origins<'p> {
        &self.origins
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
}

/// Side conditions.
impl<'p> Judge<'p> {
    fn reason<T>(&mut self, ask: impl FnOnce(&mut Reasoner<'p>, Hypotheses) -> T) -> T {
        let result = ask(
            &mut self.reasoner,
            Hypotheses { scope: self.declarations.scope(), context: &self.context },
        );
        self.report_questions();
        result
    }

    fn report_questions(&mut self) {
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
    }

    /// `Γ ⊨ prop`, with no further split.
    pub(super) fn follows(&mut self, prop: Prop) -> bool {
        self.wanted_split().is_none() && self.reason(|reasoner, given| reasoner.proves(given, prop))
    }

    /// `Γ ⊨ prop`. If that is not proved, this asks for a pending split that could help.
    pub fn proves(&mut self, prop: Prop) -> bool {
        self.ask_for_split_required_by(prop);
        let is_proved = self.follows(prop);
        if !is_proved {
            self.ask_for_split_towards(prop);
            self.note_undecided(Undecided::Goal(prop));
        }
        is_proved
    }

    /// `Γ ⊨ False`
    pub fn is_unreachable(&mut self) -> bool {
        self.wanted_split().is_none() && self.reason(Reasoner::is_unreachable)
    }

    /// `None` if neither the proposition nor its negation is proved. This then asks for a pending
    /// split that could help.
    pub fn decide(&mut self, prop: Prop) -> Option<bool> {
        self.ask_for_split_required_by(prop);
        self.yield_to_split().ok()?;
        let value = self.reason(|reasoner, given| reasoner.decide(given, prop));
        if value.is_none() {
            self.ask_for_split_towards_any(&[prop, prop.negated()]);
        }
        value
    }

    /// Fails unless the proposition is proved, or side conditions are taken on trust.
    pub fn require(
        &mut self,
        prop: Prop,
        error: impl FnOnce(&mut Self) -> Box<Diagnostic>,
    ) -> Checked<()> {
        if self.site.is_trusting || self.proves(prop) { Ok(()) } else { Err(error(self)) }
    }

    /// For a task that has ended with an error: the pass that might do better, if any.
    pub fn next_pass(&mut self) -> Option<Pass> {
        self.reason(Reasoner::next_pass)
    }

    /// How hard the solver tries at present.
    pub fn effort(&self) -> Effort {
        self.reasoner.effort
    }
}

/// Messages.
impl<'p> Judge<'p> {
    /// Prints terms with the program's own words for the variables in scope.
    pub fn printer(&self) -> Printer<'_> {
        Printer::new(self.scope(), &self.context)
    }

    /// A term, as the program would write it.
    pub fn show(&self, term: impl Into<Term>) -> String {
        self.printer().show(term)
    }

    /// Without the refinements that only say which value an operand is.
    pub fn show_type(&self, ty: Type) -> String {
        self.show(without_identities(ty))
    }

    /// The name of a declaration, with its modules.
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
                None => {
                    let case = without_truisms(branch.prop).is_exactly(branch.value);
                    format!("`{}` holds", self.show(case))
                }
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
}

/// Without conjuncts such as `"key" == "key"`, which a KDF case leaves in an inferred split.
fn without_truisms(prop: Prop) -> Prop {
    let is_truism = |part: &Prop| part.swapped() == Some(*part);
    let (truisms, others): (Vec<_>, Vec<_>) = prop.conjuncts().into_iter().partition(is_truism);
    if truisms.is_empty() || others.is_empty() { prop } else { Prop::all(others) }
}
