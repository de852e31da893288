//! Whether the fuzzer notices a hole: the same campaign, with side conditions switched off.

use std::ops::ControlFlow;

pub use owl_check::faults::SideCondition;
use owl_check::faults::switch_off;

use crate::{Campaign, Trial};

/// Tries seeds until each side condition is *caught*: a program has an attack, the whole checker
/// refuses it, and the checker that lacks this condition alone accepts it. Gives those that are
/// missed, or else a program that fools the whole checker.
///
/// One pass with all the uncaught conditions off finds the candidates, which saves a pass for each.
/// The switch serves the whole process, so nothing else may check a program meanwhile.
pub fn hunt(
    mut campaign: Campaign,
    mut uncaught: Vec<SideCondition>,
    mut on_catch: impl FnMut(SideCondition, &Trial),
) -> Result<Vec<SideCondition>, Box<Trial>> {
    while !uncaught.is_empty() && !campaign.seeds.is_empty() {
        switch_off(&uncaught);
        for seed in next_candidates(&mut campaign) {
            let without = |conditions: &[SideCondition]| {
                switch_off(conditions);
                owl_resolve::on_large_stack(|| Trial::run(seed, &campaign.settings))
            };
            let whole = without(&[]);
            if whole.is_broken_proof() {
                return Err(whole.into());
            }
            uncaught.retain(|&condition| {
                let trial = without(&[condition]);
                if trial.is_broken_proof() {
                    on_catch(condition, &trial);
                }
                !trial.is_broken_proof()
            });
        }
    }
    switch_off(&[]);
    Ok(uncaught)
}

/// The next seeds that are accepted and attacked, in order. The campaign moves past all it tried.
fn next_candidates(campaign: &mut Campaign) -> Vec<u64> {
    let (mut candidates, mut next) = (Vec::new(), campaign.seeds.start);
    campaign.run(|trial| {
        next = next.max(trial.seed + 1);
        candidates.extend(trial.is_broken_proof().then_some(trial.seed));
        if candidates.is_empty() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    campaign.seeds.start = next;
    candidates.sort();
    candidates
}
