//! The crate's README: how to use it, what was proved, and where its primitives come from.

use owl_check::{AssumptionGroup, Outcome};
use owl_diagnostics::SourceMap;
use owl_lower::ir::Unit;
use owl_spec::escaped;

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
        .replace("@REPORT@\n", &report(outcome, sources))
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
