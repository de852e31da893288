//! What every rule needs: the declarations, the context, and the solver's word on side conditions.

use std::sync::Arc;

use owl_diagnostics::{Code, Diagnostic, Span};
use owl_resolve::ir::{MemberId, Sort};
use rustc_hash::FxHashMap;

use super::pending::Splits;
use super::{Checked, Job, Undecided};
use crate::context::Context;
use crate::env::{Env, Reads, Scope, Viewpoint};
use crate::logic::{Effort, Exchange, Fault, Hypotheses, Pass, Reasoner};
use crate::origins::Origins;
use crate::print::{Printer, without_identities};
use crate::site::Site;
use crate::term::{Bind, Label, Prop, PropKind, Sorted, Term, Type};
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
        let mut parts = Vec::from_iter(cases.map(|it| self.show_case(it.prop, it.value)));
        let last = parts.pop()?;
        Some(if parts.is_empty() {
            format!("when {last}")
        } else {
            format!("when {} and {last}", parts.join(", "))
        })
    }

    /// An index that the program has no word for is a witness that a `kdf` call bound. Its own
    /// condition holds of it just if it holds of any, and is shown so.
    fn show_case(&self, mut prop: Prop, value: bool) -> String {
        let unnamed = |prop: Prop| {
            let slots = self.context.variables().iter().filter(|slot| slot.name.is_empty());
            let indices = slots.map(|slot| slot.variable).filter(|it| it.sort() == Sort::Index);
            Vec::from_iter(indices.filter(|&index| prop.mentions(index)))
        };
        let closed = prop.for_some(&unnamed(prop));
        if self.context.holds(closed.implies(prop)) {
            prop = closed;
        }
        let case = match prop.corrupted_name() {
            Some(name) => {
                format!("`{}` is {}", self.show(name), if value { "corrupt" } else { "secret" })
            }
            None => format!("`{}` holds", self.show(without_truisms(prop).is_exactly(value))),
        };
        let witnesses = unnamed(prop).into_iter().map(|index| format!("`{}`", self.show(index)));
        match Vec::from_iter(witnesses).join(", ") {
            none if none.is_empty() => case,
            witnesses => format!("{case} for some {witnesses}"),
        }
    }

    /// An error in the current corruption case.
    pub fn error(&self, code: Code, span: Span, message: String) -> Box<Diagnostic> {
        Box::new(Diagnostic { case: self.case(), ..Diagnostic::error(code, span, message) })
    }
}

/// Without conjuncts such as `"key" == "key"`, which a KDF case leaves in an inferred split.
fn without_truisms(prop: Prop) -> Prop {
    let shorter = match *prop.kind() {
        PropKind::Not { inner } => without_truisms(inner).negated(),
        PropKind::Or { left, right } => without_truisms(left).or(without_truisms(right)),
        PropKind::And { .. } => {
            let others = prop.conjuncts().into_iter().filter(|&part| part.swapped() != Some(part));
            Prop::all(others.map(without_truisms))
        }
        PropKind::Exists { sort, body } => {
            let body = Bind { body: without_truisms(body.body), ..body };
            Prop::new(PropKind::Exists { sort, body })
        }
        _ => prop,
    };
    if shorter.as_truth().is_some() { prop } else { shorter }
}
