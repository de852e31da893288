//! Time. `happened(…)` is false until its def runs, so a fact about events can stop being true.
//!
//! The logic has no clock: a fact, once in the context or in a type, holds from then on. That is right for a *stable*
//! proposition, in which every event stands under an even number of negations, since events only accumulate. So types
//! may hold only stable facts, and a context keeps an unstable one only across code without effects. What follows from
//! stable facts is true at every later time, whatever its own form.
//!
//! Labels, values and `in_odh` never change. `honest_pk_enc` of a given ciphertext does not either, since nobody can
//! name an honest ciphertext before it is made. Of all byte strings it does, so under such a quantifier it is an event.

use owl_diagnostics::{Diagnostic, Span};
use owl_resolve::ir::Sort;
use rustc_hash::FxHashSet;

use crate::checker::{Checked, Checker};
use crate::env::Entry;
use crate::term::{Op, Term};

/// How a proposition can change as a run goes on.
#[derive(Clone, Copy, Default)]
struct Drift {
    can_become_true: bool,
    can_become_false: bool,
}

impl Checker<'_> {
    /// With `counts_ciphertexts`, every `honest_pk_enc` is an event.
    fn drift(&self, prop: Term, counts_ciphertexts: bool) -> Drift {
        let (mut drift, mut seen) = (Drift::default(), FxHashSet::default());
        let mut waiting = vec![(prop, true, counts_ciphertexts)];
        while let Some(place @ (prop, is_positive, counts_ciphertexts)) = waiting.pop() {
            if !seen.insert(place) {
                continue;
            }
            let mut enter =
                |part, keeps_sign: bool| waiting.push((part, is_positive == keeps_sign, counts_ciphertexts));
            match prop.view() {
                (Op::HonestPkEnc, _) if !counts_ciphertexts => {}
                (Op::Happened(_) | Op::HonestPkEnc, _) if is_positive => drift.can_become_true = true,
                (Op::Happened(_) | Op::HonestPkEnc, _) => drift.can_become_false = true,
                (Op::Not, &[inner]) => enter(inner, false),
                (Op::Implies, &[premise, conclusion]) => {
                    enter(premise, false);
                    enter(conclusion, true);
                }
                (Op::Forall(Sort::Bytes) | Op::Exists(Sort::Bytes), &[body]) => waiting.push((body, is_positive, true)),
                (Op::And | Op::Or | Op::Forall(_) | Op::Exists(_) | Op::Bind(_), parts) => {
                    parts.iter().for_each(|&part| enter(part, true));
                }
                (&Op::Predicate(id), _) => {
                    if let Entry::Abbreviation(definition) = *self.scope().get(id) {
                        enter(definition, true);
                    }
                }
                _ => {}
            }
        }
        drift
    }

    pub fn is_timeless(&self, prop: Term) -> bool {
        !self.drift(prop, false).is_any()
    }

    /// The conjuncts that stay true.
    pub fn stable_part(&self, prop: Term) -> Term {
        let is_stable = |part: &Term| !self.drift(*part, false).can_become_false;
        if is_stable(&prop) { prop } else { Term::all(prop.conjuncts().into_iter().filter(is_stable)) }
    }

    /// The same, with a warning if that is not all of what the program meant to rely on.
    pub fn keep_stable_part(&mut self, prop: Term, span: Span) -> Term {
        let kept = self.stable_part(prop);
        if kept != prop {
            self.warn_of_unstable_fact(prop, span);
        }
        kept
    }

    pub fn warn_of_unstable_fact(&mut self, prop: Term, span: Span) {
        let message = format!("`{}` can change as events happen, so the proof does not rely on it", self.show(prop));
        self.report(Diagnostic::warning("unstable-fact", span, message));
    }

    /// For a fact that a type keeps.
    pub fn require_stable(&self, prop: Term, span: Span) -> Checked<()> {
        if !self.drift(prop, false).can_become_false {
            return Ok(());
        }
        let message = format!("a type cannot keep `{}`, which a later event can make false", self.show(prop));
        let help = "say only that events have happened: not under `!`, and not before `==>`";
        Err(Box::new(self.error("unstable-fact", span, message).with_help(help)))
    }

    /// For the condition of a type, whose value keeps its type whichever way that goes.
    pub fn require_timeless(&self, prop: Term, span: Span) -> Checked<()> {
        if self.is_timeless(prop) {
            return Ok(());
        }
        let message = format!("a type cannot depend on `{}`, which changes as events happen", self.show(prop));
        Err(self.error("unstable-fact", span, message))
    }

    /// The KDF is one fixed function, so its inputs alone must say what an output is.
    pub fn require_fixed_case(&self, condition: Term, span: Span) -> Checked<()> {
        if !self.drift(condition, true).is_any() {
            return Ok(());
        }
        let message = "a KDF gives the same output before and after an event, so a case cannot depend on one";
        Err(Box::new(
            self.error("unstable-fact", span, message.to_owned()).with_help("tell the cases apart by their info"),
        ))
    }
}

impl Drift {
    fn is_any(self) -> bool {
        self.can_become_true || self.can_become_false
    }
}
