//! Failed side conditions as errors that teach: the corruption case, the chain of a leak, and the likely cure.

use owl_diagnostics::{Diagnostic, Fix, Span, Step};

use crate::checker::{Checked, Checker, Value};
use crate::logic::Effort;
use crate::rules::layouts::Split;
use crate::term::{Op, Printer, Term};

/// A variable, or a use of `get`, with the values that it was computed from.
#[derive(Clone)]
struct Origin<'p> {
    /// `None` for `get`.
    name: Option<&'p str>,
    span: Span,
    ty: Term,
    parents: Vec<usize>,
    /// Whether an error left its true type unknown.
    is_spoilt: bool,
}

#[derive(Clone, Default)]
pub struct Origins<'p> {
    all: Vec<Origin<'p>>,
    /// What the statement being checked has read so far.
    pub read: Vec<usize>,
}

impl<'p> Origins<'p> {
    pub fn add_variable(&mut self, name: &'p str, span: Span, ty: Term) -> usize {
        self.all.push(Origin {
            name: Some(name),
            span,
            ty,
            parents: self.read.clone(),
            is_spoilt: self.has_read_spoilt(),
        });
        self.all.len() - 1
    }

    pub fn add_source(&mut self, span: Span, ty: Term) -> usize {
        self.all.push(Origin { name: None, span, ty, parents: Vec::new(), is_spoilt: false });
        self.all.len() - 1
    }

    /// Spoils the variables that the current statement binds. Call it only once its error is reported.
    pub fn spoil(&mut self, span: Span) {
        self.read.push(self.all.len());
        self.all.push(Origin { name: None, span, ty: Op::Admit.leaf(), parents: Vec::new(), is_spoilt: true });
    }

    /// If so, an error in the current statement may only be the echo of an earlier one.
    pub fn has_read_spoilt(&self) -> bool {
        self.read.iter().any(|&origin| self.all[origin].is_spoilt)
    }
}

/// The innermost reason why a subtyping failed, put into words while its case is still open.
pub struct Mismatch {
    case: Option<String>,
    note: String,
    cure: Option<String>,
}

impl Checker<'_> {
    /// As in "when `k` is corrupt and `X` is secret".
    pub fn case(&self) -> Option<String> {
        let cases = self.context.path().iter().filter(|branch| branch.is_case);
        let mut parts: Vec<_> = cases
            .map(|branch| match branch.prop.corrupted_name() {
                Some(name) => format!("`{}` is {}", self.show(name), if branch.value { "corrupt" } else { "secret" }),
                None => format!("`{}` holds", self.show(branch.prop.is_exactly(branch.value))),
            })
            .collect();
        let last = parts.pop()?;
        Some(if parts.is_empty() { format!("when {last}") } else { format!("when {} and {last}", parts.join(", ")) })
    }

    pub fn show_type(&self, ty: Term) -> String {
        self.show(ty.without_identities())
    }

    pub fn require(&mut self, prop: Term, error: impl FnOnce(&mut Self) -> Box<Diagnostic>) -> Checked<()> {
        if self.is_trusting || self.proves(prop) { Ok(()) } else { Err(error(self)) }
    }

    /// `what` names the value's role, as in "the value that is sent".
    pub fn require_public(&mut self, value: Value, what: &str) -> Checked<()> {
        if self.is_trusting || self.is_public(value.ty) { Ok(()) } else { Err(self.leak(value, what)) }
    }

    pub fn leak(&mut self, value: Value, what: &str) -> Box<Diagnostic> {
        let atoms = self.cover(value.ty).atoms();
        let secret = atoms.into_iter().find(|&atom| !self.flows(atom, Term::adv())).unwrap_or_else(Term::adv);
        let reason = match secret.view() {
            (Op::LabelOf, &[name]) => format!("it depends on `{}`", self.show(name)),
            (Op::GhostLabel, _) if self.is_ambiguous_in_memory(value.ty) => {
                "its bytes do not determine its fields, which the program speaks of".to_owned()
            }
            (Op::GhostLabel, _) => "it is a ghost value, which exists only in the proof".to_owned(),
            _ => format!("it has the label `{}`", self.show(secret)),
        };
        let mut error = self.error("leak", value.span, format!("{what} must be public, but {reason}"));
        error.steps = self.chain(secret);
        error.steps.push(Step { span: value.span, message: "and it must be public here".to_owned() });
        error.help = secret.named_by(&Op::LabelOf).and_then(|name| self.suggest_rule(name));
        error.notes.push(format!("its type is `{}`", self.show_type(value.ty.core())));
        // A split helps only if the type differs between the cases.
        if self.scope().head(value.ty).is(&Op::If) {
            let name = self.undecided_name(&[value.ty]);
            self.suggest_split(&mut error, name);
        }
        error
    }

    fn is_ambiguous_in_memory(&self, ty: Term) -> bool {
        let declared = self.scope().as_struct(self.scope().head(ty));
        declared.is_some_and(|(_, it)| it.layout.is_ambiguous && it.layout.split == Split::Hidden)
    }

    /// From where the secret enters to the last variable that carries it.
    fn chain(&mut self, secret: Term) -> Vec<Step> {
        let mut steps = Vec::new();
        let mut candidates = self.origins.read.clone();
        loop {
            let carrier = candidates.iter().copied().find(|&candidate| {
                let ty = self.origins.all[candidate].ty;
                ty.level() <= self.context.variables().len() && self.cover(ty).atoms().contains(&secret)
            });
            let Some(origin) = carrier.map(|carrier| self.origins.all[carrier].clone()) else { break };
            let message = match origin.name {
                None => format!("the secret `{}` is read here", self.show(*secret.args().first().unwrap_or(&secret))),
                Some(name) => format!("`{name}` carries it, as `{}`", self.show_type(origin.ty.core())),
            };
            steps.push(Step { span: origin.span, message });
            candidates = origin.parents;
        }
        steps.reverse();
        steps
    }

    /// A name whose corruption these terms turn on, and which the program has not split on.
    pub fn undecided_name(&mut self, terms: &[Term]) -> Option<Term> {
        let mut conditions = Vec::new();
        for term in terms {
            term.visit(&mut |inner| {
                conditions.extend(inner.corrupted_name().filter(|name| name.is_closed() && !name.is_derived()));
                true
            });
        }
        self.with_effort(Effort::Quick, |this| {
            conditions.into_iter().find(|name| this.decide(name.corrupt()).is_none())
        })
    }

    /// `subject` is a name, or a value that is a derived name's.
    pub fn suggest_split(&self, error: &mut Diagnostic, subject: Option<Term>) {
        let (Some(subject), Some(decl)) = (subject, self.decl) else { return };
        let Some(member) = decl.member() else { return };
        let shown = Printer::new(self.scope(), &self.context).within(member).show(subject);
        let name = if let Op::Declared(_) = subject.op() { shown } else { format!("nameOf({shown})") };
        let text = format!("corr_case {name} in ");
        error.help = Some(format!("if this depends on whether `{name}` is corrupt, put `{}` before it", text.trim()));
        // A split stands only in a def's body. An application knows a name by a path that its functor cannot spell.
        if self.statement != decl.span && decl.application.is_none() && self.can_be_written(subject) {
            let span = Span { end: self.statement.start, ..self.statement };
            error.fix = Some(Fix { title: format!("Split on whether `{name}` is corrupt"), span, text });
        }
    }

    /// Whether the program has a word for each variable in the term.
    fn can_be_written(&self, term: Term) -> bool {
        let is_nameless = |part: Term| match *part.op() {
            Op::Free(level, _) => self.context.variable(level).is_none_or(|variable| variable.name.is_empty()),
            _ => false,
        };
        self.context.alias_of(term).is_some() || !term.contains(is_nameless)
    }

    /// The corruption rule that would let a secret be public in this case.
    fn suggest_rule(&self, secret: Term) -> Option<String> {
        let is_plain = |name: &Term| !name.is_derived();
        let stolen = self.context.path().iter().filter(|branch| branch.is_case && branch.value);
        let stolen =
            stolen.filter_map(|branch| branch.prop.corrupted_name()).rfind(is_plain).filter(|_| is_plain(&secret))?;
        let mut indices: Vec<_> =
            [stolen.args(), secret.args()].concat().into_iter().map(|index| self.show(index)).collect();
        indices.sort();
        indices.dedup();
        let binders = if indices.is_empty() { String::new() } else { format!("<{}>", indices.join(",")) };
        let (secret, stolen) = (self.show(secret), self.show(stolen));
        Some(format!(
            "if `{secret}` is meant to fall with `{stolen}`, declare `corr{binders} [{stolen}] ==> [{secret}]`"
        ))
    }

    /// Whether the key is corrupt; an error if the program has not settled that.
    pub fn settle_corruption(&mut self, name: Term, key: Value) -> Checked<bool> {
        if let Some(is_corrupt) = self.decide(name.corrupt()) {
            return Ok(is_corrupt);
        }
        let subject = if name.is_derived() { key.term } else { name };
        let message = format!("this operation needs to know whether its key `{}` is corrupt", self.show(name));
        let mut error = self.error("inconclusive", key.span, message);
        self.suggest_split(&mut error, Some(subject));
        Err(error)
    }

    /// Called where a subtyping fails for good. `unproved` is the fact or flow that was missing, if the shapes fit.
    pub fn note_mismatch(&mut self, found: Term, expected: Term, unproved: Option<Term>) {
        if self.effort != Effort::Thorough {
            return;
        }
        let missing = unproved.and_then(|prop| prop.conjuncts().into_iter().find(|&part| !self.proves(part)));
        let note = match missing {
            Some(part) => format!("`{}` could not be proved", self.show(part)),
            None => format!("`{}` is not a subtype of `{}`", self.show_type(found), self.show_type(expected)),
        };
        let cure = missing.and_then(Term::corrupted_name).and_then(|name| self.suggest_rule(name));
        self.mismatch = Some(Mismatch { case: self.case(), note, cure });
    }

    /// Adds why the latest subtyping failed.
    pub fn explain_mismatch(&mut self, error: &mut Diagnostic) {
        if let Some(Mismatch { case, note, cure }) = self.mismatch.take() {
            error.case = case;
            error.notes.push(note);
            error.help = cure;
        }
    }

    /// `what` names the value's role, as in "the argument `m`".
    pub fn require_subtype(&mut self, value: Value, expected: Term, what: &str) -> Checked<()> {
        if self.is_trusting || self.is_subtype(value.term, value.ty, expected) {
            return Ok(());
        }
        let (expected, found) = (self.show(expected), self.show_type(value.ty));
        let mut error = self.error("type-mismatch", value.span, format!("{what} must have the type `{expected}`"));
        error.notes.push(format!("its type is `{found}`"));
        self.explain_mismatch(&mut error);
        Err(error)
    }
}
