//! The bounded symbolic search for plans.
//!
//! `execute` runs each def once on symbols. `solve` then works backwards from each thing that may
//! go wrong. This file shares the steps among those targets, so that short attacks are found first.

mod budget;
mod execute;
mod formula;
mod lengths;
mod names;
mod paths;
mod phrases;
mod powers;
mod primitives;
mod propositions;
mod solve;
mod sources;
mod strings;
mod term;
mod types;
mod unify;

use std::collections::BTreeSet;

use self::budget::Budget;
use self::phrases::Translator;
use self::solve::{Solver, Stop, Subject, Target, Thefts};
use self::term::Store;
use crate::Options;
use crate::model::Model;
use crate::plan::Plan;

/// The steps of a search whose options give no budget. They take some seconds.
const USUAL_BUDGET: u64 = 400_000_000;
/// What a target gets at first. Each time that it runs out, it waits for the others and gets more.
const FIRST_SHARE: u64 = 250_000;
const SHARE_GROWTH: u64 = 8;
/// Once there is an attack, the search for more gets this part of the budget. The search for
/// one on a goal keeps the whole, until a goal is broken.
const AFTER_ATTACK: u64 = 20;
/// The search without thefts gets this part of what is left.
const WITHOUT_THEFTS: u64 = 20;
/// The limits on the number of runs, in turn. The last leaves only the bound on each def.
const DEPTHS: [usize; 7] = [1, 2, 3, 4, 5, 7, usize::MAX];

/// How far a search got.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// It tried every attack within the bound, or as many as were asked for.
    Complete,
    /// It left some out, for this reason.
    Partial(String),
}

/// Offers each plan that it finds to `confirm`, which replays it and says whether it is an attack.
/// It stops once [`Options::most_attacks`] are confirmed, but goes on for those on goals.
pub fn search(
    model: &Model,
    options: &Options,
    confirm: &mut dyn FnMut(&Plan) -> bool,
) -> Coverage {
    let total = options.budget.unwrap_or(USUAL_BUDGET);
    let mut reader = Translator::new(Store::new(model, Budget::new(options.cancel.clone())));
    // Each step here may keep a term, so this share bounds the memory.
    reader.store.budget.allow(total.min(USUAL_BUDGET / 16));
    let paths = execute::paths(&mut reader);
    let outlets = sources::outlets(&mut reader.store, &paths);
    reader.leave_all();
    let is_ready = !reader.store.budget.is_spent();
    let mut solver = Solver::new(reader, &paths, &outlets, confirm);
    let limits = Limits { goals: total, others: total };
    let is_finished =
        is_ready && deepen(&mut solver, limits, options.most_attacks, &mut Vec::new());
    Coverage::Partial(match (solver.reader.gap, solver.doubt) {
        _ if solver.reader.store.budget.is_cancelled() => "the search was cancelled".into(),
        _ if !is_finished => "the search ran out of steps".into(),
        (Some(gap), _) => format!("the search cannot follow {gap}"),
        (None, Some(doubt)) => doubt.into(),
        (None, None) => return Coverage::Complete,
    })
}

/// A target that waits for its turn. The least goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    share: u64,
    depth: usize,
    target: usize,
    /// The target's message has given one name away, and may give a goal's secret too.
    is_again: bool,
}

/// The counts of steps at which the search ends, for attacks on goals and for the others.
#[derive(Clone, Copy)]
struct Limits {
    goals: u64,
    others: u64,
}

fn goals_among(broken: &[Subject]) -> usize {
    broken.iter().filter(|subject| matches!(subject, Subject::Goal(_))).count()
}

/// Searches each target with more and more runs. It says whether the steps were enough.
fn deepen(
    solver: &mut Solver,
    mut limits: Limits,
    most_attacks: usize,
    broken: &mut Vec<Subject>,
) -> bool {
    let targets = solver.targets();
    let first_turn = |target| Turn { share: FIRST_SHARE, depth: 0, target, is_again: false };
    let mut turns = BTreeSet::from_iter((0..targets.len()).map(first_turn));
    let mut is_finished = true;

    while let Some(turn) = turns.pop_first().filter(|_| goals_among(broken) < most_attacks) {
        let (target, budget) = (targets[turn.target], &solver.reader.store.budget);
        let subject = solver.subject_of(target);
        let is_for_goal = match subject {
            Subject::Goal(_) => true,
            // A guess or a dependence breaks a goal of secrecy too.
            Subject::Message(_) | Subject::Dependence => targets.iter().any(
                |&it| matches!(it, Target::Secret(id) if !broken.contains(&Subject::Goal(id))),
            ),
            Subject::Model | Subject::Plain(_) => false,
        };
        let is_wanted = match is_for_goal {
            true => turn.is_again || !broken.contains(&subject),
            false => broken.len() < most_attacks && !broken.contains(&subject),
        };
        let limit = if is_for_goal { limits.goals } else { limits.others };
        let left = limit.saturating_sub(budget.used());
        if !is_wanted {
            continue;
        } else if left == 0 || budget.is_cancelled() {
            is_finished = false;
            continue;
        }
        budget.allow(turn.share.min(left));
        let (leaks, attacks, goals) = (solver.leaked.len(), broken.len(), goals_among(broken));
        match solver.attack(target, DEPTHS[turn.depth]) {
            None if solver.is_cut => drop(turns.insert(Turn { depth: turn.depth + 1, ..turn })),
            None | Some(Stop::Undecided) => {}
            Some(Stop::OutOfSteps) => {
                turns.insert(Turn { share: turn.share.saturating_mul(SHARE_GROWTH), ..turn });
            }
            Some(Stop::Theft) => {
                let limit = solver.reader.store.budget.used() + left / WITHOUT_THEFTS;
                solver.thefts = Thefts::Forbidden;
                let (goals, others) = (limit.min(limits.goals), limit.min(limits.others));
                deepen(solver, Limits { goals, others }, most_attacks, broken);
                solver.thefts = Thefts::Allowed;
                turns.insert(turn);
            }
            Some(Stop::Confirmed) => {
                broken.push(subject);
                if solver.leaked.len() > leaks {
                    turns.insert(Turn { is_again: true, ..turn });
                }
            }
        }
        let used = solver.reader.store.budget.used();
        let shortened = |limit: u64| limit.min(used + limit / AFTER_ATTACK);
        if broken.len() > attacks {
            limits.others = shortened(limits.others);
        }
        if goals == 0 && goals_among(broken) > 0 {
            limits.goals = shortened(limits.goals);
        }
        // The claims were searched on the premise that nothing leaks.
        if solver.leaked.len() > leaks {
            let is_claim = |&target: &usize| !matches!(targets[target], Target::Leak(_));
            turns.retain(|turn| !is_claim(&turn.target));
            turns.extend((0..targets.len()).filter(is_claim).map(first_turn));
        }
    }
    is_finished
}
