//! When a proof turns to the lemmas that `logic/lemmas.rs` infers.

use super::{Checked, Checker, Scopes};
use crate::findings::Trust;
use crate::logic::{Effort, Fault, Lemmas};
use crate::term::{Knowledge, Prop, PropKind};

impl Checker<'_> {
    /// Whether the solver is given the lemmas, and so must be told which values are computed.
    pub fn infers_lemmas(&self) -> bool {
        self.reasoner.lemmas == Lemmas::Inferred
    }

    /// For an error: ends the attempt if a lemma has anything to say of the terms met so far. The
    /// def starts again, since the want of a lemma may have led an earlier rule to a weaker type.
    pub(super) fn stop_for_lemmas(&mut self) {
        if self.reasoner.lemmas == Lemmas::OnDemand && self.reasoner.has_met_lemma {
            self.reasoner.fuel.fail(Fault::WantsLemmas);
        }
    }

    /// For a rule that has failed: applies it with the lemmas for the witnesses of `choose_bv` too.
    /// If it then succeeds, that is a hole, as for a written lemma. Otherwise nothing changes.
    pub(super) fn try_witnesses<T>(
        &mut self,
        rule: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Option<T> {
        let computed = self.context.facts().filter_map(|fact| match *fact.kind() {
            PropKind::Known { value, how: Knowledge::Chosen } => {
                Some(Prop::known(value, Knowledge::Computed))
            }
            _ => None,
        });
        let trusted: Vec<_> = computed.filter(|&fact| !self.context.holds(fact)).collect();
        if trusted.is_empty() || self.wanted_split().is_some() {
            return None;
        }
        let (start, context) = (self.checkpoint(), self.context.mark());
        trusted.into_iter().for_each(|fact| self.context.assume(fact));
        let result = self.with_effort(Effort::Thorough, rule).ok();
        match result {
            Some(_) => self.trust(
                Trust::ChosenWitness,
                "the values from `choose_bv` that a lemma is applied to here are ones that \
                 somebody can compute",
            ),
            None if self.wanted_split().is_none() => self.roll_back(start),
            None => self.context.rewind(context),
        }
        result
    }
}
