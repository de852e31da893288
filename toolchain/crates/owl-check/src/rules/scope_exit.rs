//! Leaving a scope: a type is weakened until it no longer mentions the scope's variables.

use owl_diagnostics::Span;
use owl_resolve::ir::Sort;

use crate::checker::{Checked, Checker};
use crate::term::{Op, Term};

impl Checker<'_> {
    /// Gives the type of `work` as seen from outside it. When checking, that is the expected type.
    pub fn enclosed(
        &mut self,
        expected: Option<Term>,
        span: Span,
        work: impl FnOnce(&mut Self) -> Checked<Term>,
    ) -> Checked<Term> {
        let outer = self.context.variables().len();
        self.scoped(|this| {
            let mut ty = work(this)?;
            if let Some(expected) = expected {
                return Ok(expected);
            }
            ty = this.normal(ty);
            while ty.level() > outer {
                let variable = this.context.variables()[ty.level() - 1].term;
                ty = match variable.sort() {
                    Sort::Index => Op::Packed.of(&[ty.bind(&[variable])]),
                    Sort::Bytes => this.strip(variable, ty, span)?,
                };
            }
            Ok(ty)
        })
    }

    /// A supertype that does not mention the variable.
    fn strip(&mut self, variable: Term, ty: Term, span: Span) -> Checked<Term> {
        if !ty.mentions(variable) {
            return Ok(ty);
        }
        let raise = |label: Term| {
            Term::join(
                label.atoms().into_iter().map(|atom| if atom.mentions(variable) { Op::Top.leaf() } else { atom }),
            )
        };
        Ok(match ty.view() {
            (Op::Sized, &[_, length]) if length.mentions(variable) => Term::data(raise(self.cover(ty))),
            (Op::Sized, &[content, length]) => Op::Sized.of(&[raise(content), length]),
            (Op::Data | Op::Bool, labels) => ty.with_args(&labels.iter().copied().map(raise).collect::<Vec<_>>()),
            (Op::Option, &[payload]) => self.strip(variable, payload, span)?.option(),
            (Op::Packed, &[bind]) => self.scoped(|this| {
                let index = this.fresh_index();
                this.strip(variable, bind.apply(&[index]), span).map(|inner| Op::Packed.of(&[inner.bind(&[index])]))
            })?,
            (Op::If, &[condition, then, otherwise]) if !condition.mentions(variable) => {
                Term::conditional(condition, self.strip(variable, then, span)?, self.strip(variable, otherwise, span)?)
            }
            (Op::Refined, &[base, fact]) => self.strip(variable, base, span)?.refined(weaken(variable, fact)),
            _ => {
                let (ty, variable) = (self.show_type(ty), self.show(variable));
                let message = format!("this has the type `{ty}`, which cannot outlive the variable `{variable}`");
                let error = self.error("escaping-variable", span, message);
                return Err(Box::new(
                    error.with_help("bind it with `let x : T = …`, for a type `T` that is in scope there"),
                ));
            }
        })
    }
}

/// A consequence of the proposition that does not mention the variable.
fn weaken(variable: Term, prop: Term) -> Term {
    match prop.view() {
        _ if !prop.mentions(variable) => prop,
        (Op::And, &[left, right]) => weaken(variable, left).and(weaken(variable, right)),
        (Op::Or, &[left, right]) => weaken(variable, left).or(weaken(variable, right)),
        (Op::Implies, &[left, right]) if !left.mentions(variable) => left.implies(weaken(variable, right)),
        (Op::Forall(_) | Op::Exists(_) | Op::Bind(_), &[inner]) => prop.with_args(&[weaken(variable, inner)]),
        _ => Op::True.leaf(),
    }
}
