//! Puts a plan in the order in which a person would tell it. The result is only another plan, so
//! it is replayed like any other.

use crate::plan::{Action, Plan, Recipe, RunId, Violation};

/// The plan with each run started only when it is first needed.
pub fn with_late_starts(plan: &Plan) -> Plan {
    let (mut actions, mut order) = (Vec::new(), Vec::new());
    let mut waiting: Vec<(RunId, &Action)> = Vec::new();
    let mut runs = 0..;
    for (at, action) in plan.actions.iter().enumerate() {
        let run = action.run().or_else(|| runs.next()).expect("the range has no end");
        let has_more_moves = plan.actions[at + 1..].iter().any(|later| later.run() == Some(run));
        let is_postponed = action.run().is_none() && has_more_moves;
        let is_needed = |earlier: RunId| {
            earlier == run || action.recipes().iter().any(|recipe| reads(recipe, earlier))
        };
        for (run, start) in waiting.extract_if(.., |(earlier, _)| is_needed(*earlier)) {
            order.push(run);
            actions.push(start.clone());
        }
        if is_postponed {
            waiting.push((run, action));
        } else {
            order.extend(action.run().is_none().then_some(run));
            actions.push(action.clone());
        }
    }
    let mut tidied = Plan { actions, ..plan.clone() };
    let renumber = |run: &mut RunId| *run = order.iter().position(|old| old == run).unwrap_or(*run);
    tidied.pauses.iter_mut().for_each(|(run, _)| renumber(run));
    let mut recipes: Vec<&mut Recipe> = match &mut tidied.violation {
        Violation::Recovery { recipe, .. } | Violation::DerivedRecovery(recipe) => vec![recipe],
        Violation::Guess { test, .. } | Violation::Dependence { test, .. } => {
            test.each_mut().into()
        }
        Violation::Goal { recipe, .. } => recipe.iter_mut().collect(),
        Violation::Assertion(_)
        | Violation::Result(_)
        | Violation::Call(_)
        | Violation::NonceReuse => Vec::new(),
    };
    for action in &mut tidied.actions {
        match action {
            Action::Start { args, .. } => recipes.extend(args),
            Action::Deliver { run, message: recipe } | Action::Answer { run, value: recipe } => {
                renumber(run);
                recipes.push(recipe);
            }
            Action::Resume { run } => renumber(run),
        }
    }
    while let Some(recipe) = recipes.pop() {
        match recipe {
            Recipe::Output { run, .. } | Recipe::Result(run) => renumber(run),
            Recipe::Concat(parts)
            | Recipe::Struct { fields: parts, .. }
            | Recipe::Apply(_, parts) => recipes.extend(parts),
            Recipe::Slice { of, .. } | Recipe::Field { of, .. } | Recipe::Payload(of) => {
                recipes.push(of)
            }
            Recipe::Variant { payload, .. } | Recipe::Option(payload) => {
                recipes.extend(payload.as_deref_mut())
            }
            Recipe::IfFirstByte { then, otherwise, .. } => recipes.extend([&mut **then, otherwise]),
            Recipe::Bytes(_)
            | Recipe::Int(_)
            | Recipe::Fresh { .. }
            | Recipe::Name(_)
            | Recipe::PublicKey(_)
            | Recipe::Guess => {}
        }
    }
    tidied
}

fn reads(recipe: &Recipe, wanted: RunId) -> bool {
    match recipe {
        Recipe::Output { run, .. } | Recipe::Result(run) => *run == wanted,
        _ => recipe.parts().into_iter().any(|part| reads(part, wanted)),
    }
}
