//! Whether the fuzzer notices a hole: the same campaign, with one side condition switched off.

use std::ops::ControlFlow;

pub use owl_check::faults::SideCondition;
use owl_check::faults::switch_off;

use crate::{Campaign, Trial};

/// What came of a campaign against a checker that lacks one side condition.
pub enum Hunt {
    /// The first program that it accepts though there is an attack. The whole checker refuses it.
    Caught(Trial),
    /// There is none among the seeds.
    Missed,
    /// The first such program passes the whole checker too, and so is a finding of its own.
    Spoilt(Trial),
}

/// The switch serves the whole process, so nothing else may check a program meanwhile.
pub fn hunt(campaign: &Campaign, condition: SideCondition) -> Hunt {
    let mut broken = Vec::new();
    switch_off(Some(condition));
    campaign.run(|trial| {
        broken.extend(trial.is_broken_proof().then_some(trial));
        if broken.is_empty() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    switch_off(None);
    let Some(first) = broken.into_iter().min_by_key(|trial| trial.seed) else {
        return Hunt::Missed;
    };
    let again = owl_resolve::on_large_stack(|| Trial::run(first.seed, &campaign.settings));
    if again.is_accepted() { Hunt::Spoilt(first) } else { Hunt::Caught(first) }
}
