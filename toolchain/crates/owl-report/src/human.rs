//! The security report for people to read.

use std::collections::BTreeSet;

use owl_check::{AssumptionGroup, DefStatus, GoalReport, NOTHING_PROVED, NameReport, Outcome};
use owl_diagnostics::{Severity, SourceMap, Verdict, count};

/// A longer name does not widen the first column.
const WIDEST_COLUMN: usize = 32;

/// What `owl check` prints to standard output: the report, and the verdict.
pub fn summary(outcome: &Outcome, sources: &SourceMap) -> String {
    let mut sections = vec![goals(&outcome.goals)];
    if outcome.is_proof() {
        let proved = outcome.defs.iter().filter(|def| def.status == DefStatus::Proved);
        sections.extend([
            table(
                "Secrecy",
                outcome.names.iter().map(|name| (name.name.clone(), secrecy(name))).collect(),
            ),
            table(
                "Result types",
                proved.map(|def| (def.name.clone(), def.guarantee.clone())).collect(),
            ),
            table(
                "Other definitions",
                outcome.definitions.iter().map(|it| (it.name.clone(), it.text.clone())).collect(),
            ),
            table("Assumed of the world", assumptions(outcome, sources, AssumptionGroup::Model)),
            table("Holes in the proof", assumptions(outcome, sources, AssumptionGroup::Hole)),
        ]);
    }
    sections.concat() + &verdict(outcome)
}

/// Each goal with its status, and below that what it says.
fn goals(goals: &[GoalReport]) -> String {
    let entry = |goal: &GoalReport| {
        let sentence = format!("\n    {}", goal.sentence);
        format!("  {}: {}{}\n", goal.name, goal_status(goal), sentence.trim_end())
    };
    let entries: String = goals.iter().map(entry).collect();
    if entries.is_empty() { entries } else { format!("Goals\n{entries}\n") }
}

/// In words, what the check found of a goal.
pub fn goal_status(goal: &GoalReport) -> &'static str {
    match goal.status {
        DefStatus::Proved if goal.rests_on_holes => "proved if the holes are true",
        DefStatus::Proved => "proved",
        DefStatus::Failed => "failed",
        DefStatus::Undecided => "not proved",
        DefStatus::Waiting | DefStatus::Proving | DefStatus::Skipped => "not checked",
    }
}

/// In words, what the adversary must take to learn this name.
pub fn secrecy(name: &NameReport) -> String {
    if name.always_public {
        return "never secret: the corruption rules always give it away".into();
    }
    let together = |set: &Vec<String>| {
        if set.len() == 1 { set.concat() } else { format!("all of ({})", set.join(", ")) }
    };
    let others: String =
        name.falls_with.iter().map(|set| format!(" or {}", together(set))).collect();
    let rest = if name.is_abridged { ", or whatever gives those away" } else { "" };
    format!("secret unless the adversary takes it{others}{rest}")
}

fn assumptions(
    outcome: &Outcome,
    sources: &SourceMap,
    group: AssumptionGroup,
) -> Vec<(String, String)> {
    let chosen = outcome.assumptions.iter().filter(|assumption| assumption.group == group);
    chosen
        .map(|assumption| (sources.place(assumption.span).to_string(), assumption.message.clone()))
        .collect()
}

fn table(title: &str, rows: Vec<(String, String)>) -> String {
    let Some(widest) = rows.iter().map(|(key, _)| key.chars().count()).max() else {
        return String::new();
    };
    let width = widest.min(WIDEST_COLUMN);
    let lines: String =
        rows.iter().map(|(key, text)| format!("  {key:width$}  {text}\n")).collect();
    format!("{title}\n{lines}\n")
}

fn verdict(outcome: &Outcome) -> String {
    let of = |severity| {
        outcome.diagnostics.iter().filter(move |diagnostic| diagnostic.severity == severity)
    };
    let explain = |severity| {
        let codes: BTreeSet<_> =
            of(severity).map(|diagnostic| format!("`owl explain {}`", diagnostic.code)).collect();
        codes.into_iter().take(3).collect::<Vec<_>>().join(", ")
    };
    match outcome.verdict() {
        Verdict::Rejected => {
            format!(
                "Rejected: {}. See {}.",
                count(of(Severity::Error).count(), "error"),
                explain(Severity::Error)
            )
        }
        Verdict::Undecided => {
            format!("Undecided: this is not a proof. See {}.", explain(Severity::Undecided))
        }
        Verdict::Accepted if outcome.proves_nothing() => {
            let reasons = outcome
                .holes()
                .filter(|hole| hole.kind == NOTHING_PROVED)
                .map(|hole| &*hole.message);
            format!("Accepted, but this is not a proof: {}.", reasons.collect::<String>())
        }
        Verdict::Accepted => {
            let proved = outcome.defs.iter().filter(|def| def.status == DefStatus::Proved).count();
            let mut line = format!("Accepted: {}", count(proved, "def"));
            let goals = outcome.goals.iter().filter(|goal| goal.status == DefStatus::Proved);
            if let goals @ 1.. = goals.count() {
                line += &format!(" and {}", count(goals, "goal"));
            }
            line += " proved";
            if outcome.holes().next().is_some() {
                line += &format!(", assuming {}", assumed(outcome));
            }
            if let warnings @ 1.. = of(Severity::Warning).count() {
                line += &format!("; {}", count(warnings, "warning"));
            }
            line + "."
        }
    }
}

/// "2 holes (admit, assume)".
fn assumed(outcome: &Outcome) -> String {
    let holes: BTreeSet<_> = outcome.holes().map(|hole| (hole.kind, hole.span)).collect();
    let kinds: BTreeSet<_> = holes.iter().map(|&(kind, _)| kind).collect();
    format!("{} ({})", count(holes.len(), "hole"), Vec::from_iter(kinds).join(", "))
}
