//! The types of atomic expressions.
//!
//! An operand needs no temporary: it reaches its rule as a term with the type `T { ν == term }`, and the context
//! learns the facts of that type.

use owl_diagnostics::Span;
use owl_resolve::ir::{Atomic, AtomicKind};
use rustc_hash::FxHashMap;

use super::phrases::Callee;
use crate::checker::{Checked, Checker, Mode, Value};
use crate::term::{Op, Term};

impl<'p> Checker<'p> {
    pub fn operands(&mut self, atomics: &'p [Atomic]) -> Checked<Vec<Value>> {
        atomics.iter().map(|atomic| self.operand(atomic)).collect()
    }

    pub fn operand(&mut self, atomic: &'p Atomic) -> Checked<Value> {
        let span = atomic.span;
        let value = match &atomic.kind {
            AtomicKind::Var(var) => Value { span, ..self.local(*var) },
            AtomicKind::Apply(function, args) => match (self.callee(function, span)?, self.operands(args)?) {
                (Callee::Func(func, params), args) => self.application(func, &params, &args, span)?,
                (Callee::Macro(definition, indices), args) => {
                    self.require_real_indices(&indices, span)?;
                    let index = |term| Value { term, ty: Op::Ghost.leaf(), span, origin: None };
                    let args: Vec<_> = indices.into_iter().map(index).chain(args).collect();
                    self.infer_under(definition.args()[0], &args, span, &mut FxHashMap::default())?
                }
            },
            _ => {
                let term = self.term(atomic)?;
                self.infer(term, span)?
            }
        };
        self.take_operand(atomic, value)
    }

    /// Gives a typed atomic expression its identity, and tells the context of it.
    pub fn take_operand(&mut self, atomic: &Atomic, mut value: Value) -> Checked<Value> {
        let term = self.bounded(value.term)?;
        value.ty = self.normal(value.ty.such_that(|this| this.equals(term)));
        let name = if let AtomicKind::Var(var) = atomic.kind {
            self.vars[var.0 as usize].name.as_str()
        } else {
            self.assume_type(term, value.ty);
            ""
        };
        if term.is(&Op::Get) && value.origin.is_none() {
            value.origin = Some(self.origins.add_source(value.span, value.ty));
        }
        self.origins.read.extend(value.origin);
        self.note_focus(name, value.span, value.ty);
        self.record_secrecy(atomic.id, value.ty);
        Ok(value)
    }

    /// The type of an unfolded term, in the current mode.
    pub fn infer(&mut self, term: Term, span: Span) -> Checked<Value> {
        self.infer_under(term, &[], span, &mut FxHashMap::default())
    }

    /// `params` are the values of the term's bound variables: it may be the body of a macro.
    fn infer_under(
        &mut self,
        open: Term,
        params: &[Value],
        span: Span,
        known: &mut FxHashMap<Term, Value>,
    ) -> Checked<Value> {
        self.spend(1)?;
        if let Some(&value) = known.get(&open) {
            return Ok(value);
        }
        let close = |part: Term| {
            let terms: Vec<_> = params.iter().map(|param| param.term).collect();
            Op::Bind(terms.len() as u32).of(&[part]).apply(&terms)
        };
        let mut each = |this: &mut Self, args: &[Term]| -> Checked<Vec<Value>> {
            args.iter().map(|&arg| this.infer_under(arg, params, span, known)).collect()
        };
        let value = match open.view() {
            (&Op::Bound(index), _) => params[params.len() - 1 - index as usize],
            (&Op::Apply(func), [func_params, args @ ..]) => {
                let args = each(self, args)?;
                self.application(func, close(*func_params).args(), &args, span)?
            }
            (op, inputs) => {
                if matches!((op, self.mode), (Op::Gkdf(_), Mode::Run(_))) {
                    each(self, inputs)?;
                }
                let term = close(open);
                Value { term, ty: self.leaf_type(term, span)?, span, origin: None }
            }
        };
        known.insert(open, value);
        Ok(value)
    }

    fn leaf_type(&mut self, term: Term, span: Span) -> Checked<Term> {
        Ok(match term.view() {
            (&Op::Free(level, _), _) => self.context.variables()[level as usize].ty,
            (Op::UnitValue, _) => Op::Unit.leaf(),
            (Op::BoolValue(_), _) => Op::Bool.of(&[Term::bottom()]),
            (Op::Int(_) | Op::Bytes(_) | Op::Length(_), _) => Term::data(Term::bottom()),
            (Op::Get, &[name]) => {
                self.require_held(name, span)?;
                // Only `kdf` shows that a derived value is a name. One made of constants is a constant, as no name is.
                if self.scope().follow(name).is_derived() { Op::Ghost.leaf() } else { Op::Name.of(&[name]) }
            }
            (Op::GetVk, name) => Op::Vk.of(name),
            (Op::GetEncPk, name) => Op::EncPk.of(name),
            _ => Op::Ghost.leaf(),
        })
    }
}
