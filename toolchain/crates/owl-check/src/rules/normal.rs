//! Normal forms: propositions and types, simplified by the case splits that led here.

use crate::checker::Checker;
use crate::term::{Op, Term};

impl Checker<'_> {
    /// Syntactic: it asks the solver nothing.
    pub fn simplify(&self, prop: Term) -> Term {
        if let Some(value) = self.context.on_path(prop) {
            return Term::truth(value);
        }
        let rewritten = match prop.view() {
            (Op::Not, &[inner]) => self.simplify(inner).negated(),
            (Op::And, &[left, right]) => self.simplify(left).and(self.simplify(right)),
            (Op::Or, &[left, right]) => self.simplify(left).or(self.simplify(right)),
            (Op::Implies, &[left, right]) => self.simplify(left).implies(self.simplify(right)),
            (quantifier @ (Op::Forall(_) | Op::Exists(_)), &[bind]) => {
                let body = self.simplify(bind.args()[0]);
                // Only `forall` distributes over a conjunction.
                let parts = if matches!(quantifier, Op::Forall(_)) && body.is(&Op::And) {
                    body.conjuncts()
                } else {
                    vec![body]
                };
                let quantify =
                    |part: Term| if part.is_closed() { part } else { prop.with_args(&[bind.with_args(&[part])]) };
                Term::all(parts.into_iter().map(quantify))
            }
            _ => return prop,
        };
        self.context.on_path(rewritten).map_or(rewritten, Term::truth)
    }

    /// Asks the solver only whether a half of a shared secret is corrupt.
    pub fn normal(&mut self, ty: Term) -> Term {
        if self.spend(1).is_err() {
            return ty;
        }
        let ty = self.scope().expand(ty);
        match ty.view() {
            (Op::Refined, &[base, fact]) => self.normal(base).refined(fact.with_args(&[self.simplify(fact.args()[0])])),
            (Op::If, &[condition, then, otherwise]) => match self.simplify(condition) {
                condition if condition.is(&Op::True) || then == otherwise => self.normal(then),
                condition if condition.is(&Op::False) => self.normal(otherwise),
                condition => {
                    let then = self.on_path(condition, true, |this| this.normal(then));
                    Term::conditional(condition, then, self.on_path(condition, false, |this| this.normal(otherwise)))
                }
            },
            (Op::SharedSecret, &[first, second]) if self.proves(first.corrupt()) || self.proves(second.corrupt()) => {
                Term::public_data().such_that(|value| value.equals(first.shared_with(second)))
            }
            (Op::Name, &[name]) => Op::Name.of(&[self.scope().follow(name)]),
            (Op::Option, &[payload]) => self.normal(payload).option(),
            (Op::Packed, &[bind]) => self.scoped(|this| {
                let index = this.fresh_index();
                Op::Packed.of(&[this.normal(bind.apply(&[index])).bind(&[index])])
            }),
            _ => ty,
        }
    }
}
