//! Output, calls, counters and tables.

use owl_diagnostics::Span;
use owl_resolve::ir::{Atomic, Counter, Destination, Expr, ExprKind, Indices, LengthConstant, MemberId};

use crate::checker::{Checked, Checker, Value};
use crate::env::Entry;
use crate::term::{Op, Term};

/// The type of a counter's value.
pub fn counter_type() -> Term {
    Term::public_data().of_length(Op::Length(LengthConstant::Counter).leaf())
}

impl<'p> Checker<'p> {
    pub fn effect(&mut self, expr: &'p Expr, expected: Option<Term>) -> Checked<Term> {
        let (span, unit) = (expr.span, Op::Unit.leaf());
        let typed = self.insist(|this| match &*expr.kind {
            ExprKind::Output { value, to } => this.output(value, to.as_ref(), span).map(|()| unit),
            ExprKind::Call { def, indices, args } => this.call(*def, indices, args, span),
            ExprKind::GetCounter(counter) => this.counter(counter, span).map(|_| counter_type()),
            ExprKind::IncCounter(counter) => this.counter(counter, span).map(|_| unit),
            ExprKind::Lookup { table, key } => this.table_at(*table, key, span).map(Term::option),
            ExprKind::Write { table, key, value } => {
                let (ty, value) = (this.table_at(*table, key, span)?, this.operand(value)?);
                this.require_subtype(value, ty, "a table's entry").map(|()| unit)
            }
            _ => unreachable!("only effects come here"),
        });
        let is_statement =
            matches!(*expr.kind, ExprKind::Output { .. } | ExprKind::IncCounter(_) | ExprKind::Write { .. });
        let ty = if is_statement { self.recover(typed, unit) } else { typed? };
        self.record_secrecy(expr.id, ty);
        self.conclude(ty, expected, span)
    }

    fn output(&mut self, value: &'p Atomic, to: Option<&'p Destination>, span: Span) -> Checked<()> {
        self.require_running("`output`", span)?;
        if let Some(Destination::Locality(locality)) = to {
            self.require_real_indices(self.locality(locality)?.args(), locality.span)?;
        }
        let value = self.operand(value)?;
        if self.cover(value.ty).flows_to(Term::adv()).is(&Op::True) {
            return Ok(());
        }
        self.open(value.ty, &mut |this, ty| this.require_public(Value { ty, ..value }, "the output"))
    }

    /// The indices of a counter that this code may use.
    pub fn counter(&mut self, counter: &Counter, span: Span) -> Checked<Vec<Term>> {
        let indices = self.indices(&counter.indices, span)?;
        self.require_real_indices(&indices, span)?;
        let Entry::Counter(home) = self.scope().get(counter.id) else { unreachable!("the resolver checks kinds") };
        self.require_locality(counter.id, home.apply(&indices), span)?;
        Ok(indices)
    }

    /// The type of a table's entries. Which entry is touched is public.
    fn table_at(&mut self, table: MemberId, key: &'p Atomic, span: Span) -> Checked<Term> {
        let Entry::Table { ty, locality } = *self.scope().get(table) else { unreachable!("the resolver checks kinds") };
        self.require_locality(table, locality, span)?;
        let key = self.operand(key)?;
        self.require_subtype(key, Term::public_data(), "a table's key")?;
        Ok(ty)
    }

    fn call(&mut self, def: MemberId, indices: &Indices, args: &'p [Atomic], span: Span) -> Checked<Term> {
        let Entry::Def(signature) = self.scope().get(def).clone() else { unreachable!("a callee has a signature") };
        let indices = self.indices(indices, span)?;
        self.require_real_indices(&indices, span)?;
        self.require_locality(def, signature.locality.apply(&indices), span)?;
        let args = self.operands(args)?;
        let known: Vec<_> = indices.iter().copied().chain(args.iter().map(|arg| arg.term)).collect();
        let met = self.insist(|this| {
            for (&arg, (name, ty)) in args.iter().zip(&signature.params) {
                this.require_subtype(arg, ty.apply(&known[..ty.binders()]), &format!("the argument `{name}`"))?;
            }
            let claim = format!("`{}` requires", this.path(def));
            this.require_fact(signature.requires.apply(&known), "unmet-requires", &claim, span)
        });
        // What follows may need the facts of the result.
        self.recover(met, ());
        let happened = Op::Happened(def).of(&[Op::List.of(&indices), Op::List.of(&known[indices.len()..])]);
        Ok(signature.result.apply(&known).such_that(|_| happened))
    }
}
