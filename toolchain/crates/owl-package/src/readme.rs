//! The crate's README and front page: how to use it, what was proved, and where its primitives come
//! from.

use owl_check::{AssumptionGroup, DefStatus, Outcome};
use owl_diagnostics::SourceMap;
use owl_lower::ir::Unit;
use owl_spec::{escaped, wrapped};

use crate::primitives::Primitive;

pub fn readme(
    name: &str,
    unit: &Unit,
    outcome: &Outcome,
    sources: &SourceMap,
    primitives: &[Primitive],
) -> String {
    let parties = unit.parties.iter().map(|party| {
        let open = party.entries.iter().filter(|entry| entry.guards.is_open);
        let defs: Vec<_> =
            open.map(|entry| format!("`{}`", unit.functions[entry.function.0].name)).collect();
        format!("| `parties::{}` | {} |\n", party.name, defs.join(", "))
    });
    include_str!("../templates/README.md.in")
        .replace("@NAME@", name)
        .replace("@PARTIES@\n", &parties.collect::<String>())
        .replace("@PRIMITIVES@\n", &table(primitives))
        .replace("@REPORT@\n", &(goals(outcome) + &report(outcome, sources)))
}

/// The text of `src/lib.rs`, whose documentation lists the goals.
pub fn library(outcome: &Outcome) -> String {
    let mut paragraphs = Vec::from_iter(proved(outcome));
    if !paragraphs.is_empty() {
        paragraphs.splice(..0, ["# Goals".into(), opening_of_goals(outcome).into()]);
    }
    let comments = paragraphs.iter().map(|text| format!("//!\n{}\n", wrapped("//!", text, 0)));
    include_str!("../templates/lib.rs.in").replace("@GOALS@\n", &comments.collect::<String>())
}

/// One line of Markdown for each goal. Those of a functor that is never applied are not proved.
fn proved(outcome: &Outcome) -> impl Iterator<Item = String> {
    let goals = outcome.goals.iter().filter(|goal| goal.status == DefStatus::Proved);
    goals.map(|goal| escaped(&format!("`{}`: {}", goal.name, goal.sentence)))
}

fn opening_of_goals(outcome: &Outcome) -> &'static str {
    match outcome.holes().next() {
        Some(_) => "These goals are proved only if the holes in the security report are true:",
        None => "These goals are proved, on the assumptions in the security report:",
    }
}

fn goals(outcome: &Outcome) -> String {
    match proved(outcome).map(|line| format!("- {line}\n")).collect::<String>() {
        list if list.is_empty() => "The program states no goal.\n\n".into(),
        list => format!("{}\n\n{list}\n", opening_of_goals(outcome)),
    }
}

fn report(outcome: &Outcome, sources: &SourceMap) -> String {
    if outcome.proves_nothing() {
        return "Nothing: the checker found no code to reason about, so this crate comes with no \
                guarantee.\n"
            .into();
    }
    let opening = match outcome.holes().next() {
        Some(_) => "**The proof has holes, which are listed below.** Assuming those, each",
        None => "Each",
    };
    let claim =
        "def is proved to leak nothing that its labels forbid, and to return a value of its type";
    let mut lines = vec![format!("{opening} {claim}:\n")];
    lines.extend(
        outcome
            .defs
            .iter()
            .map(|def| format!("- {}", escaped(&format!("`{}`: `{}`", def.name, def.guarantee)))),
    );
    lines.push("\nThe names:\n".into());
    for name in &outcome.names {
        let sets: Vec<_> =
            name.falls_with.iter().map(|set| format!("`{}`", set.join("` and `"))).collect();
        let fate = match sets.is_empty() {
            _ if name.always_public => "is public".into(),
            true => "stays secret unless it is stolen".into(),
            false => format!("stays secret unless it is stolen, or else {}", sets.join(", or ")),
        };
        let rest = if name.is_abridged { ", or whatever gives those away" } else { "" };
        lines.push(format!("- {}", escaped(&format!("`{}` {fate}{rest}.", name.name))));
    }
    for (group, title) in [
        (AssumptionGroup::Hole, "Holes in the proof"),
        (AssumptionGroup::Model, "Assumptions of the model"),
    ] {
        let found: Vec<_> =
            outcome.assumptions.iter().filter(|assumption| assumption.group == group).collect();
        lines.push(format!("\n{title}:{}", if found.is_empty() { " none." } else { "\n" }));
        let items = found.iter().map(|assumption| {
            format!("{}: {}", sources.place(assumption.span), assumption.message)
        });
        lines.extend(items.map(|item| format!("- {}", escaped(&item))));
    }
    lines.join("\n") + "\n"
}

fn table(primitives: &[Primitive]) -> String {
    let row = |Primitive { operation, algorithm, origin, verified }: &Primitive| {
        format!(
            "| {operation} | {algorithm} | {origin} | {} |\n",
            if *verified { "Yes" } else { "No" }
        )
    };
    primitives.iter().map(row).collect()
}
