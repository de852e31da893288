//! The steps of a proof. None has any effect at run time.

use owl_diagnostics::{Diagnostic, Span};
use owl_resolve::ir::{Atomic, Expr, ExprKind, Prop, Sort, Var};

use crate::checker::{Checked, Checker, Mode, Value};
use crate::findings::Trust;
use crate::term::{Op, Term};
use crate::walk::has_effects;

impl<'p> Checker<'p> {
    pub fn proof_step(&mut self, expr: &'p Expr, expected: Option<Term>) -> Checked<Term> {
        let span = expr.span;
        let ty = match &*expr.kind {
            ExprKind::Assert(prop) => {
                let prop = self.well_formed(prop)?;
                let proved = self.insist(|this| this.require_fact(prop, "unproved-assertion", "this asserts", span));
                self.recover(proved, ());
                self.stable_part(prop).lemma()
            }
            ExprKind::Assume(prop) => self.assume(prop, span)?.lemma(),
            ExprKind::Admit => {
                self.trust(Trust::Admit, "`admit` stands for a value of the expected type, with all its refinements");
                Op::Admit.leaf()
            }
            ExprKind::Forall { sort, var, assuming, body } => {
                self.generalise(*sort, *var, assuming.as_ref(), body)?.lemma()
            }
            ExprKind::Debug(command) => {
                self.insist(|this| this.debug(command, span))?;
                Op::Unit.leaf()
            }
            _ => return self.step_with_body(expr, expected),
        };
        self.conclude(ty, expected, span)
    }

    fn step_with_body(&mut self, expr: &'p Expr, expected: Option<Term>) -> Checked<Term> {
        match &*expr.kind {
            ExprKind::Split { on, only, when, body } => {
                let prop = self.well_formed(on)?;
                // One side would hold a fact that an effect can undo, or give a type that depends on the time.
                let is_sound = self.is_timeless(prop) || (expected.is_some() && !has_effects(body));
                if !is_sound {
                    self.warn_of_unstable_fact(prop, on.span);
                }
                self.case_split(is_sound.then_some(prop), *only, when.as_ref(), body, expected)
            }
            ExprKind::SplitOnNameOf { value, when, body } => {
                let on = self.spoken_type(value)?.named_by(&Op::Name).map(Term::corrupt);
                self.case_split(on, None, when.as_ref(), body, expected)
            }
            ExprKind::FalseElim { when, body } => match self.applies(when.as_ref())? && self.is_unreachable() {
                true => Ok(expected.unwrap_or_else(|| Op::Admit.leaf())),
                false => self.block(body, expected),
            },
            ExprKind::OpenTypeOf { value, body } => {
                let ty = self.spoken_type(value)?;
                self.open(ty, &mut |this, _| this.block(body, expected))
            }
            ExprKind::Choose { sort, var, such_that, body } => self.enclosed(expected, expr.span, |this| {
                let witness = this.bind_ghost(*var, *sort);
                let prop = this.well_formed(such_that)?;
                if this.proves(prop.for_some(&[witness])) {
                    let kept = this.keep_stable_part(prop, such_that.span);
                    this.context.assume(kept);
                }
                this.block(body, expected)
            }),
            ExprKind::SetOption { key, value, body } => {
                let outer = self.budget;
                let ty = self.set_option(key, value, expr.span).and_then(|()| self.block(body, expected));
                self.budget = outer;
                ty
            }
            _ => unreachable!("only proof steps come here"),
        }
    }

    fn well_formed(&mut self, prop: &'p Prop) -> Checked<Term> {
        self.insist(|this| this.prop(prop))
    }

    fn spoken_type(&mut self, value: &'p Atomic) -> Checked<Term> {
        Ok(self.insist(|this| this.scoped(|this| this.in_mode(Mode::Spec, |this| this.operand(value))))?.ty)
    }

    fn applies(&mut self, when: Option<&'p Prop>) -> Checked<bool> {
        let condition = when.map(|prop| self.well_formed(prop)).transpose()?;
        Ok(condition.is_none_or(|condition| self.proves(condition)))
    }

    /// `claim` starts the message, as in "this asserts". Even a lax check proves these.
    pub fn require_fact(&mut self, prop: Term, code: &'static str, claim: &str, span: Span) -> Checked<()> {
        if self.proves(prop) {
            return Ok(());
        }
        let missing = prop.conjuncts().into_iter().find(|&part| !self.proves(part));
        let Some(missing) = missing else { return Ok(()) };
        let mut error = self.error(code, span, format!("{claim} `{}`, which could not be proved", self.show(missing)));
        if self.decide(missing) == Some(false) {
            error.notes.push("it is false here".to_owned());
        }
        Err(error)
    }

    fn assume(&mut self, prop: &'p Prop, span: Span) -> Checked<Term> {
        let prop = self.well_formed(prop)?;
        self.trust(Trust::Assume, format!("`{}` is assumed", self.show(prop)));
        if self.proves(prop.negated()) && !self.is_unreachable() {
            let message = "this assumption contradicts what is known, so everything after it is proved vacuously";
            self.findings.report(Diagnostic { case: self.case(), ..Diagnostic::warning("vacuous", span, message) });
        }
        Ok(self.keep_stable_part(prop, span))
    }

    /// Only limits and seeds may be set. A limit can raise the budget, but never lowers it: it was tuned for another
    /// encoding. A seed is ignored, so that verdicts are the same everywhere.
    pub fn set_option(&mut self, key: &str, value: &str, span: Span) -> Checked<()> {
        let is_seed = matches!(key, ":random-seed" | ":smt.random_seed" | ":sat.random_seed");
        match value.parse::<u64>() {
            Ok(limit) if key == ":rlimit" => self.budget = self.budget.max(limit.try_into().unwrap_or(u32::MAX)),
            Ok(_) if is_seed => {}
            _ => {
                let error =
                    self.error("solver-option", span, format!("the solver option `{key} {value}` is not allowed"));
                return Err(Box::new(
                    error.with_help("only `:rlimit` and `:random-seed` may be set, each to a number"),
                ));
            }
        }
        Ok(())
    }

    /// `pcase`: checks the body once for each side that is not contradictory.
    fn case_split(
        &mut self,
        on: Option<Term>,
        only: Option<bool>,
        when: Option<&'p Prop>,
        body: &'p Expr,
        expected: Option<Term>,
    ) -> Checked<Term> {
        let applies = self.applies(when)?;
        let Some(prop) = on.filter(|_| applies) else { return self.block(body, expected) };
        let dead = expected.unwrap_or_else(|| Op::Admit.leaf());
        if let Some(side) = only {
            self.trust(
                Trust::SkippedBranch,
                format!("the case `{}` is not checked", self.show(prop.is_exactly(!side))),
            );
        }
        if let Some(value) = self.decide(prop) {
            if only == Some(!value) || self.is_unreachable() {
                return Ok(dead);
            }
            return self.on_path(prop, value, |this| {
                this.context.assume(prop.is_exactly(value));
                this.block(body, expected)
            });
        }
        let mut side = |value: bool| match expected {
            _ if only == Some(!value) => Ok(dead),
            Some(expected) => self.in_case(prop, value, |this| this.check_or_defer(body, expected)),
            None => self.in_case(prop, value, |this| this.block(body, None)),
        };
        let (then, otherwise) = (side(true)?, side(false)?);
        Ok(Term::conditional(prop, then, otherwise))
    }

    /// `forall`: what the body proves of an arbitrary value holds of all. A lemma fails with negligible probability, so
    /// it may be used for all indices, which are polynomially many, but not for all byte strings.
    fn generalise(&mut self, sort: Sort, var: Var, assuming: Option<&'p Prop>, body: &'p Expr) -> Checked<Term> {
        let mode = if sort == Sort::Bytes || self.mode == Mode::Spec { Mode::Spec } else { Mode::Proof };
        self.scoped(|this| {
            let variable = this.bind_ghost(var, sort);
            let given = assuming.map_or(Ok(Op::True.leaf()), |prop| this.well_formed(prop))?;
            this.context.assume(given);
            let ty = this.in_mode(mode, |this| this.block(body, None))?;
            let fact = this.stated_fact(Value { term: Op::UnitValue.leaf(), ty, span: body.span, origin: None })?;
            Ok(this.keep_stable_part(given.implies(fact).for_all(&[variable]), body.span))
        })
    }
}
