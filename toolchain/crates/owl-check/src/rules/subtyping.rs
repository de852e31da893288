//! Subtyping. The first rule whose shapes match decides, and there is no backtracking.

use owl_diagnostics::{Diagnostic, Span};

use crate::checker::{Checked, Checker, Value};
use crate::logic::Effort;
use crate::term::{Op, Term};

/// Stops a case split at the first case that fails.
fn verdict(holds: bool) -> Checked<()> {
    if holds { Ok(()) } else { Err(Box::new(Diagnostic::error("type-mismatch", Span::default(), ""))) }
}

impl Checker<'_> {
    pub fn in_every_leaf(&mut self, ty: Term, mut test: impl FnMut(&mut Self, Term) -> bool) -> bool {
        self.open(ty, &mut |this, leaf| verdict(test(this, leaf))).is_ok()
    }

    /// Whether every value of the first type has the second.
    pub fn includes(&mut self, found: Term, expected: Term) -> bool {
        self.scoped(|this| {
            let value = this.fresh_value(found);
            this.is_subtype(value, found, expected)
        })
    }

    /// Whether `value`, of the type `found`, has the type `expected`.
    pub fn is_subtype(&mut self, value: Term, found: Term, expected: Term) -> bool {
        let (found, expected) = (self.normal(found), self.normal(expected));
        found == expected || self.compare(value, found, expected, Op::True.leaf())
    }

    /// `owed` collects the refinements peeled from the expected type.
    fn compare(&mut self, value: Term, found: Term, expected: Term, owed: Term) -> bool {
        let (have, want) = (found.core(), expected.core());
        let owed = if let (Op::Refined, &[_, fact]) = expected.view() { owed.and(fact.apply(&[value])) } else { owed };
        if have != want && !want.is(&Op::Ghost) {
            if have.is(&Op::If) {
                return self.in_every_leaf(found, |this, leaf| {
                    let want = this.normal(want);
                    this.compare(value, leaf, want, owed)
                });
            }
            if want.is(&Op::If) && !have.is(&Op::Admit) {
                return self.in_every_leaf(want, |this, leaf| {
                    let found = this.normal(found);
                    this.compare(value, found, leaf, owed)
                });
            }
        }
        self.scoped(|this| {
            this.assume_type(value, found);
            // A type without values is a subtype of all. That is rare, so it is asked last.
            this.spend(1).is_ok() && (this.compare_leaves(value, have, want, owed) || this.is_unreachable())
        })
    }

    fn compare_leaves(&mut self, value: Term, have: Term, want: Term, owed: Term) -> bool {
        let adv = Term::adv();
        let unit = || (Term::data(Term::bottom()), value.equals(Op::UnitValue.leaf()));
        let goal = match (have.view(), want.view()) {
            _ if have == want || want.is(&Op::Ghost) => Some(owed),
            ((Op::Admit, _), _) => return true,
            ((Op::Option, &[have]), (Op::Option, &[want])) if self.includes(have, want) => Some(owed),
            ((Op::Option, _), (Op::Option, _)) => return false,
            ((Op::Packed, &[have]), (Op::Packed, &[want])) => {
                let index = self.fresh_index();
                let [have, want] = [have, want].map(|bind| self.normal(bind.apply(&[index])));
                self.assume_type(value, have);
                return self.compare(value, have, want, owed);
            }
            (_, (Op::Unit, _)) => return self.compare_leaves(value, have, unit().0, owed.and(unit().1)),
            ((Op::Unit, _), _) => return self.compare_leaves(value, unit().0, want, owed),
            ((Op::Bool, &[have]), (Op::Bool, &[want])) => Some(have.flows_to(want).and(owed)),
            (_, (Op::Name, &[name])) if name.is_derived() => {
                self.same_derived_name(have, name).map(|same| same.and(owed))
            }
            (_, (Op::SharedSecret, halves)) => {
                // This type is public once either half is corrupt, so the value may hold no more than either gives away.
                let found = Value { term: value, ty: have, span: self.statement, origin: None };
                let goal = self.facts(want, value).and(owed);
                return self.discharge(have, want, Some(goal))
                    && (self.exponents(found).is_ok_and(|names| names.iter().any(|name| halves.contains(name)))
                        || halves.iter().all(|half| self.flows_for_subtyping(have, want, half.label().joined(adv))));
            }
            (_, (Op::Const | Op::Name | Op::Vk | Op::EncPk | Op::DhPk, _)) => {
                // Equality alone would let a secret that is known to be one of two constants pass as a constant.
                let label = self.cover(want).joined(adv);
                return self.entails_then_flows(value, have, want, owed, label);
            }
            ((Op::Named(id), have_indices), (Op::Named(other), want_indices)) => {
                let is_struct = self.scope().as_struct(have).is_some();
                (id == other && is_struct).then(|| Term::all_equal(have_indices, want_indices).and(owed))
            }
            ((Op::Sized, &[content, length]), _) => {
                let is_public = self.label_of_value(length).flows_to(adv);
                return self.compare_leaves(value, Op::Data.of(&[content, adv]), want, is_public.and(owed));
            }
            (_, (Op::Sized, &[content, length])) => {
                let fits = self.label_of_value(length).flows_to(adv).and(value.length().equals(length));
                return self.compare_leaves(value, have, Op::Data.of(&[content, adv]), fits.and(owed));
            }
            (_, (Op::Data, &[content, length])) => {
                let owed = self.length_label(have).flows_to(length).and(owed);
                return self.flows_for_subtyping(have, want, content) && self.discharge(have, want, Some(owed));
            }
            _ => None,
        };
        self.discharge(have, want, goal)
    }

    fn entails_then_flows(&mut self, value: Term, have: Term, want: Term, owed: Term, label: Term) -> bool {
        let goal = self.facts(want, value).and(owed);
        self.discharge(have, want, Some(goal)) && self.flows_for_subtyping(have, want, label)
    }

    fn flows_for_subtyping(&mut self, have: Term, want: Term, label: Term) -> bool {
        let flows = self.type_flows(have, label);
        if !flows && self.effort == Effort::Thorough {
            let flow = self.cover(have).flows_to(label);
            self.note_mismatch(have, want, Some(flow));
        }
        flows
    }

    /// `None` stands for shapes that do not fit.
    fn discharge(&mut self, have: Term, want: Term, goal: Option<Term>) -> bool {
        let holds = goal.is_some_and(|goal| self.proves(goal));
        if !holds {
            self.note_mismatch(have, want, goal);
        }
        holds
    }

    /// A derived name is entered only from the same slice, at an equivalent name type. Gives what is left to prove.
    fn same_derived_name(&mut self, have: Term, wanted: Term) -> Option<Term> {
        let name = have.named_by(&Op::Name).filter(|name| name.op() == wanted.op())?;
        self.same_name_type(name.args()[0], wanted.args()[0])
            .then(|| Term::all_equal(&name.args()[1..], &wanted.args()[1..]))
    }
}
