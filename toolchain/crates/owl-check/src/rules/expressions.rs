//! Expressions: checking and inference, and binding.
//!
//! An expression may leave variables and facts in the context. That is how the `let`s at the head of a right side
//! float out of it; every other construct encloses its parts.

use owl_diagnostics::Span;
use owl_resolve::ir::{Atomic, AtomicKind, Expr, ExprKind, Function, Type, Var};

use crate::checker::{Checked, Checker, Mode, Value};
use crate::term::{Func, Op, Term};

/// The type of an expression, and its value if it ends in an atomic expression.
#[derive(Clone, Copy)]
pub struct Typed {
    pub ty: Term,
    pub term: Option<Term>,
}

impl<'p> Checker<'p> {
    /// A branch or body, in a scope of its own.
    pub fn block(&mut self, expr: &'p Expr, expected: Option<Term>) -> Checked<Term> {
        self.enclosed(expected, expr.span, |this| Ok(this.statement(expr, expected)?.ty))
    }

    fn statement(&mut self, expr: &'p Expr, expected: Option<Term>) -> Checked<Typed> {
        self.statement = expr.span;
        self.origins.read.clear();
        self.expression(expr, expected)
    }

    /// Checks against the expected type if there is one, and infers otherwise. An error in checking is reported here,
    /// and what follows is checked as if there had been none.
    pub fn expression(&mut self, expr: &'p Expr, expected: Option<Term>) -> Checked<Typed> {
        self.spend(1)?;
        self.node = expr.id;
        if self.inspected == Some(expr.id) {
            self.take_view();
        }
        let typed = match &*expr.kind {
            ExprKind::Atomic(atomic) => self.insist(|this| this.atomic(atomic, expected)),
            ExprKind::Let { var, annotation, value, body } => {
                self.let_binding(*var, annotation.as_ref(), value).and_then(|()| self.statement(body, expected))
            }
            _ => self.compound(expr, expected).map(|ty| Typed { ty, term: None }),
        };
        match expected {
            Some(ty) => Ok(self.recover(typed, Typed { ty, term: None })),
            None => typed,
        }
    }

    pub fn recover<T>(&mut self, result: Checked<T>, instead: T) -> T {
        result.unwrap_or_else(|error| {
            if !self.origins.has_read_spoilt() {
                self.report(*error);
            }
            instead
        })
    }

    fn compound(&mut self, expr: &'p Expr, expected: Option<Term>) -> Checked<Term> {
        use ExprKind::*;
        let span = expr.span;
        match &*expr.kind {
            Atomic(_) | Let { .. } => unreachable!("these may have a value, and are handled by the caller"),
            Block(body) => self.block(body, expected),
            Proof(body) => self.proof_block(body, expected, span),
            LetGhost { var, value, body } => self.enclosed(expected, span, |this| {
                this.ghost_binding(*var, value)?;
                this.block(body, expected)
            }),
            If { condition, then, otherwise } => self.if_else(condition, then, otherwise, expected),
            Guard { condition, body } => self.guard(condition, body, expected, span),
            Pack { index, value } => self.pack(*index, value, expected, span),
            Unpack { index, var, value, body } => self.unpack(*index, *var, value, body, expected),
            Case { subject, annotation, arms } => {
                let expected = self.require_expected(expected, "case", span)?;
                self.case_of(subject, annotation.as_ref(), arms, expected, span).map(|()| expected)
            }
            Parse { subject, ty, fields, body, otherwise } => {
                let expected = self.require_expected(expected, "parse", span)?;
                self.parse(subject, ty, fields, body, otherwise.as_ref(), expected).map(|()| expected)
            }
            Input { var, body, .. } => self.enclosed(expected, span, |this| {
                this.require_running("`input`", span)?;
                this.bind(*var, Term::public_data());
                this.block(body, expected)
            }),
            Output { .. } | Call { .. } | GetCounter(_) | IncCounter(_) | Lookup { .. } | Write { .. } => {
                self.effect(expr, expected)
            }
            Operation(operation, args) => {
                let ty = self.insist(|this| this.operation(operation, args, span))?;
                self.record_secrecy(expr.id, ty);
                self.conclude(ty, expected, span)
            }
            Lemma(lemma, args) => {
                let fact = self.insist(|this| this.lemma(lemma, args, span))?;
                self.conclude(fact.lemma(), expected, span)
            }
            _ => self.proof_step(expr, expected),
        }
    }

    fn require_expected(&self, expected: Option<Term>, keyword: &str, span: Span) -> Checked<Term> {
        expected.ok_or_else(|| {
            let error = self.error("needs-annotation", span, format!("the type of this `{keyword}` must be given"));
            Box::new(error.with_help(format!("make it the last expression, or write `let x : T = {keyword} … in`")))
        })
    }

    /// Ends a rule with this type, which must meet the expected one if there is one.
    pub fn conclude(&mut self, ty: Term, expected: Option<Term>, span: Span) -> Checked<Term> {
        let Some(expected) = expected else { return Ok(ty) };
        self.insist(|this| {
            this.scoped(|this| {
                let term = this.fresh_value(ty);
                this.require_subtype(Value { term, ty, span, origin: None }, expected, "this")
            })
        })?;
        Ok(expected)
    }

    fn atomic(&mut self, atomic: &'p Atomic, expected: Option<Term>) -> Checked<Typed> {
        let option = expected.map(|ty| self.normal(ty).core()).filter(|ty| ty.is(&Op::Option));
        let value = match (&atomic.kind, option) {
            (AtomicKind::Apply(Function::None(None), _), Some(ty)) => {
                let term = Term::call(Func::None, ty.args(), &[]);
                self.take_operand(atomic, Value { term, ty, span: atomic.span, origin: None })?
            }
            _ => self.operand(atomic)?,
        };
        if let Some(expected) = expected {
            self.require_subtype(value, expected, "this")?;
        }
        Ok(Typed { ty: expected.unwrap_or(value.ty), term: Some(value.term) })
    }

    fn let_binding(&mut self, var: Var, annotation: Option<&'p Type>, value: &'p Expr) -> Checked<()> {
        let annotation = annotation.map(|ty| self.insist(|this| this.ty(ty))).transpose()?;
        let typed = self.expression(value, annotation).map(Some);
        let Some(Typed { ty, term }) = self.recover(typed, None) else {
            self.origins.spoil(value.span);
            self.bind(var, Op::Admit.leaf());
            return self.spend(1);
        };
        let ty = self.normal(ty);
        match (term, annotation) {
            (Some(term), None) => self.define(var, term, ty),
            (Some(term), Some(_)) => drop(self.bind(var, ty.such_that(|this| this.equals(term)))),
            (None, _) if ty.core().is(&Op::Unit) => {
                self.assume_type(Op::UnitValue.leaf(), ty);
                self.define(var, Op::UnitValue.leaf(), ty);
            }
            (None, _) => drop(self.bind(var, ty)),
        }
        Ok(())
    }

    /// The variable stands for the value, and keeps only the outermost refinement of its type.
    fn ghost_binding(&mut self, var: Var, value: &'p Atomic) -> Checked<()> {
        let value = self.insist(|this| this.scoped(|this| this.in_mode(Mode::Spec, |this| this.operand(value))))?;
        let ty = Op::Ghost.leaf().refined(value.ty.args()[1]);
        self.assume_type(value.term, ty);
        self.define(var, value.term, ty);
        Ok(())
    }

    /// Only ghost values leave a proof.
    fn proof_block(&mut self, body: &'p Expr, expected: Option<Term>, span: Span) -> Checked<Term> {
        if let Some(expected) = expected.filter(|&ty| !matches!(self.scope().head(ty).op(), Op::Unit | Op::Ghost)) {
            let message = format!("a proof gives only a ghost value, but `{}` is expected", self.show(expected));
            return Err(self.error("ghost-in-running-code", span, message));
        }
        let mode = if self.mode == Mode::Spec { Mode::Spec } else { Mode::Proof };
        let ty = self.in_mode(mode, |this| this.block(body, expected))?;
        if expected.is_some() || ty.core().is(&Op::Unit) {
            return Ok(ty);
        }
        Ok(self.scoped(|this| {
            let value = this.fresh_value(ty);
            Op::Ghost.leaf().refined(this.facts(ty, value).bind(&[value]))
        }))
    }
}
