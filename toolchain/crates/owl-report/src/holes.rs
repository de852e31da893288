//! Which holes a proof may rest on. One that is not allowed keeps the verdict from being an
//! acceptance.

use std::collections::BTreeSet;

use owl_check::{
    Assumption, AssumptionGroup, DefStatus, Event, NOTHING_PROVED, Options, Outcome, VACUOUS,
};
use owl_diagnostics::{Code, Diagnostic, Span, Verdict};
use owl_resolve::Project;
use owl_resolve::manifest::{MANIFEST, Manifest};

use crate::hole_names::Namer;

/// Names each hole and decides whether it is allowed. `project` must have loaded without an error.
pub(crate) fn judge(
    project: &Project,
    options: &Options,
    outcome: &mut Outcome,
    listener: &dyn Fn(Event),
) {
    outcome.assumptions.extend(impossible_events(project));
    outcome.assumptions.sort();
    let manifest = &project.manifest;
    let listed: BTreeSet<_> = manifest.holes.iter().flatten().map(|name| name.get_ref()).collect();
    let mut namer = None;
    for hole in outcome
        .assumptions
        .iter_mut()
        .filter(|assumption| assumption.group == AssumptionGroup::Hole)
    {
        if hole.kind != NOTHING_PROVED && !manifest.is_for_another_entry {
            hole.name = namer.get_or_insert_with(|| Namer::new(project)).name(hole);
        }
        let is_listed = hole.name.as_ref().is_some_and(|name| listed.contains(name));
        hole.allowed = (options.allow_holes || is_listed) && !options.deny_assumptions;
    }

    let mut refused: Vec<_> = outcome.holes().filter(|hole| !hole.allowed).cloned().collect();
    // One place may be reported once for each corruption case, or for each application of a
    // functor.
    refused.dedup_by_key(|hole| (hole.span, hole.kind));
    let mut found: Vec<_> = refused.iter().map(|hole| refusal(hole, manifest, options)).collect();
    // A check that failed or was partial may not have reached every hole.
    if outcome.verdict() == Verdict::Accepted {
        found.extend(unused_names(manifest, outcome));
    }
    found.iter().for_each(|diagnostic| listener(Event::Diagnostic(diagnostic)));
    let is_repeated = |span| refused.iter().any(|hole| (hole.kind, hole.span) == (VACUOUS, span));
    outcome
        .diagnostics
        .retain(|diagnostic| !(diagnostic.code == Code::Vacuous && is_repeated(diagnostic.span)));
    outcome.diagnostics.extend(found);

    let proves_nothing = outcome.proves_nothing();
    let places: BTreeSet<_> = refused.iter().map(|hole| hole.span).collect();
    for def in outcome.defs.iter_mut().filter(|def| def.status == DefStatus::Proved) {
        let (first, last) =
            (Span { end: 0, ..def.span }, Span { start: def.span.end, end: 0, ..def.span });
        if proves_nothing || places.range(first..last).next().is_some() {
            def.status = DefStatus::Undecided;
            listener(Event::Def(def));
        }
    }
}

/// A claim about an event that no call can make true, such as `!happened(…)`, holds for an empty
/// reason.
fn impossible_events(project: &Project) -> impl Iterator<Item = Assumption> {
    let warnings =
        project.diagnostics.iter().filter(|diagnostic| diagnostic.code == Code::HappenedMismatch);
    warnings.map(|warning| {
        Assumption::new(warning.span, VACUOUS, AssumptionGroup::Hole, warning.message.clone())
    })
}

fn refusal(hole: &Assumption, manifest: &Manifest, options: &Options) -> Diagnostic {
    let message = match hole.kind {
        NOTHING_PROVED => format!("nothing is proved: {}", hole.message),
        _ => format!("the proof has a hole: {}", hole.message),
    };
    if options.deny_assumptions {
        let error = Diagnostic::error(Code::AssumptionDenied, hole.span, message);
        return error.with_note("`--deny-assumptions` refuses every hole");
    }
    let help = match (&hole.name, &manifest.holes) {
        (Some(name), Some(_)) => {
            format!(
                "close it, or rest the proof on it by adding this line to `holes` in \
                 {MANIFEST}:\n{name:?},"
            )
        }
        (Some(name), None) => {
            format!(
                "close it, or rest the proof on it by adding this line at the top of \
                 {MANIFEST}:\nholes = [{name:?}]"
            )
        }
        (None, _) if hole.kind == NOTHING_PROVED => "write a def that a party can run".to_owned(),
        (None, _) => {
            format!(
                "close it, or pass `--allow-holes`: {MANIFEST} names the holes of its own entry \
                 file only"
            )
        }
    };
    Diagnostic::undecided(Code::Hole, hole.span, message).with_help(help)
}

fn unused_names(manifest: &Manifest, outcome: &Outcome) -> Vec<Diagnostic> {
    let present: BTreeSet<_> = outcome.holes().filter_map(|hole| hole.name.as_ref()).collect();
    let unused = manifest.holes.iter().flatten().filter(|name| !present.contains(name.get_ref()));
    let warning = |span, name: &str| {
        Diagnostic::warning(
            Code::UnusedHole,
            span,
            format!("the proof has no hole called `{name}`"),
        )
        .with_help("remove it: the hole was closed, or it changed and has another name")
    };
    unused.map(|name| warning(manifest.span(name.span()), name.get_ref())).collect()
}

/// A warning for each hole that is allowed, for readers that see nothing but a list of results.
pub fn allowed(outcome: &Outcome) -> Vec<Diagnostic> {
    let warning = |hole: &Assumption| {
        Diagnostic::warning(
            Code::Hole,
            hole.span,
            format!("the proof has a hole, which is allowed: {}", hole.message),
        )
    };
    outcome.holes().filter(|hole| hole.allowed).map(warning).collect()
}
