//! `if`, `guard`, `pack` and `unpack`. Branching is always on public data, so there is no program-counter label.

use owl_diagnostics::Span;
use owl_resolve::ir::{Atomic, Expr, Var};

use crate::checker::{Checked, Checker, Value};
use crate::term::{Op, Term, VarKind};

impl<'p> Checker<'p> {
    /// The proposition that a public condition holds.
    fn condition(&mut self, condition: &'p Atomic) -> Checked<Term> {
        let checked = self.insist(|this| {
            let value = this.operand(condition)?;
            this.require_public(value, "a condition").map(|()| Some(value.term))
        });
        self.recover(checked, None).map_or_else(|| self.term(condition), Ok).map(Term::is_true)
    }

    fn assuming(&mut self, prop: Term, body: &'p Expr, expected: Option<Term>) -> Checked<Term> {
        self.scoped(|this| {
            this.context.assume(prop);
            this.block(body, expected)
        })
    }

    pub fn if_else(
        &mut self,
        condition: &'p Atomic,
        then: &'p Expr,
        otherwise: &'p Expr,
        expected: Option<Term>,
    ) -> Checked<Term> {
        let holds = self.condition(condition)?;
        let ty = self.assuming(holds, then, expected)?;
        let other = self.assuming(holds.negated(), otherwise, expected)?;
        if ty.is(&Op::Admit) {
            return Ok(other);
        }
        self.conclude(other, Some(ty), otherwise.span).map_err(|error| {
            Box::new(
                error.with_help("without an annotation, `else` must have the type of `then`; write `let x : T = if …`"),
            )
        })
    }

    pub fn guard(
        &mut self,
        condition: &'p Atomic,
        body: &'p Expr,
        expected: Option<Term>,
        span: Span,
    ) -> Checked<Term> {
        self.require_running("`guard`", span)?;
        // Even a lax check tests this condition.
        let was_trusting = std::mem::take(&mut self.is_trusting);
        let holds = self.condition(condition);
        self.is_trusting = was_trusting;
        let holds = holds?;
        let ty = self.assuming(holds, body, expected)?;
        if self.normal(ty).is(&Op::Option) {
            return Ok(ty);
        }
        let message = format!("a failed `guard` gives `None()`, which does not have the type `{}`", self.show(ty));
        Err(self.error("type-mismatch", span, message))
    }

    pub fn pack(&mut self, index: Var, value: &'p Expr, expected: Option<Term>, span: Span) -> Checked<Term> {
        let index = self.local(index).term;
        let value = self.named(value)?;
        if let Some(packed) = expected.map(|ty| self.normal(ty)).filter(|ty| ty.is(&Op::Packed)) {
            let opened = packed.args()[0].apply(&[index]);
            let direct = self.insist(|this| this.require_subtype(value, opened, "what is packed"));
            let general = Op::Packed.of(&[value.ty.bind(&[index])]);
            if direct.is_err() && !self.includes(general, packed) {
                direct?;
            }
            return Ok(packed);
        }
        self.conclude(Op::Packed.of(&[value.ty.bind(&[index])]), expected, span)
    }

    /// Infers an expression, and gives its value a variable unless it is atomic.
    pub fn named(&mut self, expr: &'p Expr) -> Checked<Value> {
        let typed = self.expression(expr, None)?;
        let ty = self.normal(typed.ty);
        let term = typed.term.unwrap_or_else(|| self.fresh_value(ty));
        self.assume_type(term, ty);
        Ok(Value { term, ty, span: expr.span, origin: None })
    }

    pub fn unpack(
        &mut self,
        index: Var,
        var: Var,
        value: &'p Atomic,
        body: &'p Expr,
        expected: Option<Term>,
    ) -> Checked<Term> {
        let packed = self.insist(|this| this.operand(value))?;
        self.enclosed(expected, value.span, |this| {
            let index = this.bind_index(index, VarKind::GhostIndex);
            let ty = this.open(packed.ty, &mut |_, leaf| {
                let inner = leaf.named_by(&Op::Packed).map(|bind| bind.apply(&[index]));
                Ok(inner.map_or(leaf, |inner| inner.such_that(|this| this.equals(packed.term))))
            })?;
            let ty = this.normal(ty);
            this.bind(var, ty);
            this.block(body, expected)
        })
    }
}
