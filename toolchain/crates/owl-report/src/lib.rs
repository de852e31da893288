//! What the command line and the language server share: one outcome for a whole project, and its
//! report.

#![warn(missing_docs)]

mod cache_trust;
mod hole_names;
pub mod holes;
pub mod human;
pub mod json;

use std::time::Duration;

use owl_check::{DefReport, DefStatus, Event, Options, Outcome};
use owl_diagnostics::{Code, Diagnostic, Severity, Verdict};
use owl_resolve::Project;

/// Checks as much of the project as resolved, under its `Owl.toml`. The diagnostics include the
/// parser's and the resolver's, one for each hole that is not allowed, and one for each scenario
/// that does not fit the program.
pub fn check(project: &Project, options: &Options, listener: &(dyn Fn(Event) + Sync)) -> Outcome {
    let cache = options.cache.as_ref().filter(|_| project.program.is_some());
    let objection = cache.and_then(|cache| cache_trust::objection(cache, &project.folder));
    let options =
        &Options { cache: cache.filter(|_| objection.is_none()).cloned(), ..options.clone() };
    let known: Vec<_> = project.diagnostics.iter().cloned().chain(objection).collect();
    known.iter().for_each(|diagnostic| listener(Event::Diagnostic(diagnostic)));
    // The checker sees a broken def as a bare signature, which would draw warnings and count as an
    // assumption.
    let is_whole = !project.has_errors();
    let pass_on = |event: Event| match event {
        Event::Diagnostic(diagnostic) if !is_whole && is_echo(diagnostic) => {}
        event => listener(event),
    };
    let checked =
        project.program.as_ref().map(|program| owl_check::check(program, options, &pass_on));
    let mut outcome = checked.unwrap_or_default();
    let faults = |outcome: &Outcome| {
        outcome.diagnostics.iter().filter(|it| it.severity != Severity::Warning).count()
    };
    let faults_of_checker = faults(&outcome);
    if is_whole {
        let is_well_typed = outcome.verdict() == Verdict::Accepted;
        let mistakes =
            if is_well_typed { owl_package::manifest_mistakes(project) } else { Vec::new() };
        holes::judge(project, options, &mut outcome, listener);
        mistakes.iter().for_each(|mistake| listener(Event::Diagnostic(mistake)));
        outcome.diagnostics.extend(mistakes);
    } else {
        outcome.assumptions.clear();
        outcome.diagnostics.retain(|diagnostic| !is_echo(diagnostic));
        outcome.goals.iter_mut().for_each(|goal| goal.status = DefStatus::Skipped);
        outcome.defs.extend(broken_defs(project));
        outcome.defs.sort_by_key(|def| def.span);
    }
    outcome.diagnostics.extend(known);
    outcome.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    outcome.settle_goals(faults(&outcome) == faults_of_checker);
    outcome.goals.iter().for_each(|goal| listener(Event::Goal(goal)));
    outcome
}

/// Whether a def that did not parse or resolve may be all that is behind it.
fn is_echo(diagnostic: &Diagnostic) -> bool {
    use Code::{GoalNeverApplies, GoalUnproved, GoalUnusedName};
    diagnostic.severity == Severity::Warning
        || matches!(diagnostic.code, GoalNeverApplies | GoalUnproved | GoalUnusedName)
}

fn broken_defs(project: &Project) -> impl Iterator<Item = DefReport> {
    project.program.iter().flat_map(|program| {
        project.broken_defs.iter().map(|&(id, span)| DefReport {
            id,
            name: program.member(id).path.clone(),
            span,
            status: DefStatus::Failed,
            cached: false,
            time: Duration::ZERO,
            guarantee: String::new(),
        })
    })
}
