//! Puts a plan in the order in which a person would tell it. The result is only another plan, so
//! it is replayed like any other.

use owl_resolve::ir::{AtomicKind, ExprKind, MemberId, NameKind, descendants};

use crate::model::Model;
use crate::plan::{Action, Plan, Recipe, RunId, Violation};

/// The plan with each run started just when it is first needed.
pub fn with_timely_starts(model: &Model, plan: &Plan) -> Plan {
    let mut runs = 0..;
    let moves = Vec::from_iter(plan.actions.iter().map(|action| {
        (action.run().or_else(|| runs.next()).expect("the range has no end"), action)
    }));
    let can_wait = |&(run, action): &(RunId, &Action)| {
        action.run().is_none() && plan.actions.iter().any(|later| later.run() == Some(run))
    };
    // A start that takes no arguments may also be brought forward.
    let (mut waiting, moves): (Vec<_>, Vec<_>) =
        moves.into_iter().partition(|it| can_wait(it) && it.1.recipes().is_empty());
    let (mut actions, mut order) = (Vec::new(), Vec::new());
    for (run, action) in moves {
        let is_needed = |(other, start): &mut (RunId, &Action)| {
            let needs = |recipe| reads(model, recipe, *other, start);
            *other == run || action.recipes().iter().any(needs)
        };
        let mut needed = Vec::from_iter(waiting.extract_if(.., is_needed));
        needed.sort_by_key(|(other, _)| *other == run);
        for (run, start) in needed {
            order.push(run);
            actions.push(start.clone());
        }
        if can_wait(&(run, action)) {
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

/// Whether the recipe uses something that the run sends or returns. The attacker has a public name
/// from the start, but a reader expects to see it sent first.
fn reads(model: &Model, recipe: &Recipe, run: RunId, start: &Action) -> bool {
    match (recipe, start) {
        (Recipe::Output { run: source, .. } | Recipe::Result(source), _) => *source == run,
        (Recipe::Name(name), Action::Start { def, .. }) => sends(model, *def, name.id),
        _ => recipe.parts().into_iter().any(|part| reads(model, part, run, start)),
    }
}

/// Whether the def has `output get(name)`.
fn sends(model: &Model, def: MemberId, name: MemberId) -> bool {
    let body = model.def(def).and_then(|def| def.body.as_ref());
    body.into_iter().flat_map(descendants).any(|expr| {
        let ExprKind::Output { value, .. } = &*expr.kind else { return false };
        let AtomicKind::Get(sent) = &value.kind else { return false };
        matches!(sent.kind, NameKind::Declared { id, .. } if id == name)
    })
}
