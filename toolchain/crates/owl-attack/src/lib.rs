//! Searches a resolved program for attacks. [`attack`] does all of it.
//!
//! The program need not be accepted, and this crate knows nothing of the typing rules, so it also
//! tests them. [`search`] works on symbols and proposes a [`plan::Plan`]. The replay trusts nothing
//! in a plan: it runs the program on real bytes, and only what it sees go wrong is reported.

#![warn(missing_docs)]

pub mod human;
pub mod model;
pub mod plan;
pub mod replay;
pub mod search;
mod tidy;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use owl_diagnostics::render;
use owl_json::{Attack, AttackKind, AttackReport, AttackVerdict};
use owl_resolve::Project;

use crate::model::{Model, TooManyInstances};
use crate::replay::Confirmed;
use crate::search::Coverage;

/// How far to search.
#[derive(Clone, Debug)]
pub struct Options {
    /// How often the attacker may start each def, and how many values each index takes.
    pub sessions: u32,
    /// The search stops once it has found this many. Each breaks a different claim.
    pub most_attacks: usize,
    /// The steps that the search may take, or else its own limit. They do not depend on the clock.
    pub budget: Option<u64>,
    /// Once this is set, the search soon ends as undecided.
    pub cancel: Arc<AtomicBool>,
}

impl Default for Options {
    fn default() -> Self {
        Self { sessions: 2, most_attacks: 3, budget: None, cancel: Arc::default() }
    }
}

/// Searches the project on this thread. Call it inside [`owl_resolve::on_large_stack`].
pub fn attack(project: &Project, options: &Options) -> AttackReport {
    let diagnostics = project.diagnostics.iter().map(|it| render::json(it, &project.sources));
    let mut report = AttackReport {
        verdict: AttackVerdict::IllFormed,
        sessions: options.sessions,
        reason: None,
        attacks: Vec::new(),
        diagnostics: diagnostics.collect(),
    };
    let Some(program) = project.program.as_ref().filter(|_| !project.has_errors()) else {
        return report;
    };
    let mut on_goals = Vec::new();
    let coverage = match Model::new(program, options.sessions) {
        Ok(model) => search::search(&model, options, &mut |plan| {
            let confirm = |plan| replay::confirm(&model, &project.sources, plan);
            let Ok(confirmed) = confirm(plan) else { return false };
            let tidied = tidy::with_timely_starts(&model, plan);
            let better = (tidied != *plan).then(|| confirm(&tidied).ok()).flatten();
            let Confirmed { attack, on_goal } = better.unwrap_or(confirmed);
            on_goals.extend(on_goal);
            add(&mut report.attacks, attack)
        }),
        Err(TooManyInstances) => Coverage::Partial(
            "the program's names and corruption rules have too many instances".into(),
        ),
    };
    // These come last, since an attack that recovers the secret says more.
    for attack in on_goals {
        add(&mut report.attacks, attack);
    }
    // What the user stated comes before what the program implies.
    report.attacks.sort_by_key(|attack| attack.kind != AttackKind::Goal);
    report.attacks.truncate(options.most_attacks);
    (report.verdict, report.reason) = match coverage {
        _ if !report.attacks.is_empty() => (AttackVerdict::Found, None),
        Coverage::Complete => (AttackVerdict::None, None),
        Coverage::Partial(reason) => (AttackVerdict::Undecided, Some(reason)),
    };
    report
}

/// Whether it breaks a claim that no earlier attack does. To recover a secret says more than to
/// test a guess at it, so that takes the other's place.
fn add(attacks: &mut Vec<Attack>, attack: Attack) -> bool {
    let claim = |it: &Attack| (it.place.file.clone(), it.place.line, it.place.column);
    let is_same =
        |earlier: &Attack| earlier.goal == attack.goal && claim(earlier) == claim(&attack);
    let Some(earlier) = attacks.iter_mut().find(|earlier| is_same(earlier)) else {
        attacks.push(attack);
        return true;
    };
    if attack.kind == AttackKind::Recovery && earlier.kind != AttackKind::Recovery {
        *earlier = attack;
    }
    false
}
