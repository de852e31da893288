//! Gathers the proofs of all defs into one outcome, with the checks that span several of them.

use std::collections::{BTreeMap, BTreeSet};

use owl_diagnostics::{Code, Diagnostic, Span};
use owl_resolve::ir::{Application, MemberId, NodeId, descendants};

use crate::checker::Job;
use crate::findings::{Derivation, Record, Trust, identity};
use crate::goals::{Attempt, once};
use crate::hkdf::Salt;
use crate::reading::Reading;
use crate::schedule::Proof;
use crate::{
    Assumption, DefReport, DefStatus, Event, Outcome, Secrecy, assumptions, boundary, exposure,
    vacuity,
};

/// `diagnostics` are those of the declarations. `proofs` has one element for each of the reading's
/// bodies, and `goals` one for each of its goals.
pub fn assemble(
    reading: &Reading,
    diagnostics: Vec<Diagnostic>,
    proofs: Vec<(DefReport, Proof)>,
    goals: Vec<Attempt>,
) -> Outcome {
    let job = reading.checker.job();
    let (names, mut late) = exposure::report(reading);
    let bases = goals.iter().flat_map(|goal| &goal.basis);
    let (boundary, mut assumptions) = boundary::survey(reading, once::tickets(bases.clone()));
    assumptions.extend(bases.flat_map(|basis| basis.assumption.clone()));
    assumptions.extend(assumptions::of_declarations(reading));
    let mut found = Vec::from_iter(diagnostics.into_iter().map(|diagnostic| (diagnostic, None)));
    let mut outcome = Outcome { names, assumptions, boundary, ..Outcome::default() };
    let (mut counter_uses, mut derived_key_uses) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
    let mut salt_uses = BTreeMap::<_, Vec<_>>::new();
    for (body, (mut report, proof)) in reading.bodies.iter().zip(proofs) {
        let spans: BTreeMap<_, _> =
            descendants(body.expr).map(|expr| (expr.id.0, expr.span)).collect();
        let span = |node| spans.get(&node).copied().unwrap_or(body.decl.span);
        let (application, mut secrecy) = (body.decl.application.as_ref(), Secrecy::default());
        let of_goals = goals.iter().flat_map(|goal| &goal.records);
        let of_goals = of_goals.filter(|(def, _)| *def == body.def.id).map(|(_, it)| it.clone());
        for record in proof.findings.records.into_iter().chain(of_goals) {
            match record {
                Record::Trusted { node, trust, message } => {
                    outcome.assumptions.push(trust.at(span(node), message))
                }
                Record::Secrecy { node, is_public, has_public_length, is_ghost } => {
                    if is_public { &mut secrecy.public } else { &mut secrecy.secret }
                        .insert(NodeId(node));
                    secrecy.secret_length.extend((!has_public_length).then_some(NodeId(node)));
                    secrecy.real.extend((!is_ghost).then_some(NodeId(node)));
                }
                Record::Match { node, basis } => {
                    secrecy.matches.insert((NodeId(node), basis));
                }
                Record::SaltUse { node, table, salt } => {
                    salt_uses.entry(table).or_default().push((span(node), salt))
                }
                Record::DerivedKeyUse { node, counter, derivation } => {
                    derived_key_uses
                        .entry(MemberId(counter))
                        .or_default()
                        .push((span(node), derivation));
                }
                Record::CounterUse { node, key, selection } => {
                    let (first, at) =
                        counter_uses.entry(key).or_insert_with(|| (selection.clone(), span(node)));
                    if *first != selection {
                        let mut error = second_counter(reading, MemberId(key), span(node), *at);
                        application.inspect(|application| application.name_in(&mut error));
                        late.push(error);
                        report.status = DefStatus::Failed;
                        (job.listener)(Event::Def(&report));
                    }
                }
            }
        }
        if job.options.record_secrecy && report.status != DefStatus::Skipped {
            secrecy.public = &secrecy.public - &secrecy.secret;
            outcome.secrecy.insert(body.def.id, secrecy);
        }
        found.extend(
            proof.findings.diagnostics.into_iter().map(|diagnostic| (diagnostic, application)),
        );
        outcome.views.extend(proof.findings.views);
        outcome.defs.push(report);
    }
    for (&counter, uses) in &derived_key_uses {
        outcome.assumptions.extend(unbound_counters(reading, counter, uses));
    }
    outcome.assumptions.extend(salt_uses.values().flat_map(|uses| confusable_salts(uses)));
    outcome.goals = goals.iter().map(|goal| goal.report.clone()).collect();
    late.extend(partial_check(job, &outcome));
    late.iter().for_each(|diagnostic| (job.listener)(Event::Diagnostic(diagnostic)));
    found.extend(late.into_iter().map(|diagnostic| (diagnostic, None)));
    outcome.diagnostics = each_once(found);
    outcome.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    outcome.assumptions.extend(vacuity::holes(reading, &outcome));
    outcome.assumptions.sort();
    outcome.assumptions.dedup();
    // A goal rests on every def, and on no other goal.
    outcome.settle_goals(outcome.is_proof());
    let of_goals = reading.goals.iter().zip(goals).flat_map(|(aim, goal)| {
        goal.diagnostics.into_iter().map(|diagnostic| (diagnostic, aim.decl.application.as_ref()))
    });
    outcome.diagnostics.extend(each_once(of_goals.collect()));
    outcome.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    outcome
}

/// A functor's body is checked where it is written and again for each application. Each of its
/// faults is reported once, and names the applications that have it.
fn each_once(found: Vec<(Diagnostic, Option<&Application>)>) -> Vec<Diagnostic> {
    let (mut kept, mut positions) = (Vec::new(), BTreeMap::new());
    for (diagnostic, application) in found {
        let position = *positions.entry(identity(&diagnostic)).or_insert_with(|| {
            kept.push(diagnostic);
            kept.len() - 1
        });
        application.inspect(|application| application.name_in(&mut kept[position]));
    }
    kept
}

fn second_counter(reading: &Reading, key: MemberId, span: Span, first: Span) -> Diagnostic {
    let message =
        format!("`{}` is used with two counters, each starting at 0", reading.checker.path(key));
    let error =
        Diagnostic::error(Code::NonceReuse, span, message).with_step(first, "the other use");
    error.with_help("give the counter the same indices of the key at every use")
}

/// A hole for each use of a derived key that may meet two instances of the counter. See
/// `rules/primitives/counters.rs`.
fn unbound_counters(
    reading: &Reading,
    counter: MemberId,
    uses: &[(Span, Derivation)],
) -> Vec<Assumption> {
    let derivations: BTreeSet<_> = uses.iter().map(|it| &it.1).collect();
    let hole = |(span, derivation): &(Span, Derivation)| {
        let reason = if !derivation.determines_counter() {
            "it is not known to be derived from a name with the counter's indices"
        } else if derivations.iter().any(|other| !derivation.agrees_with(other)) {
            "another use of the counter derives its key in another way"
        } else {
            return None;
        };
        let counter = reading.checker.path(counter);
        let message = format!(
            "this derived key meets only one instance of the counter `{counter}`, though {reason}"
        );
        Some(Trust::DerivedKeyCounter.at(*span, message))
    };
    uses.iter().filter_map(hole).collect()
}

/// A hole for each call of one table whose salt HKDF may take for another that the table meets. See
/// `rules/primitives/salts.rs`.
fn confusable_salts(uses: &[(Span, Salt)]) -> Vec<Assumption> {
    let salts: BTreeSet<_> = uses.iter().map(|it| &it.1).collect();
    let confusable =
        uses.iter().filter(|(_, salt)| salts.iter().any(|other| !salt.stays_apart_from(other)));
    let message = "no other salt that this key meets is this one, padded with zeros or hashed";
    confusable.map(|(span, _)| Trust::SaltLength.at(*span, message.to_owned())).collect()
}

/// Why the options keep the check from being a proof, if they do.
fn partial_check(job: &Job, outcome: &Outcome) -> Option<Diagnostic> {
    let options = job.options;
    let message = if options.lax {
        "a lax check takes flows and subtyping on trust, so it is no proof".to_owned()
    } else if let Some(name) = &options.only_def {
        let is_idle = outcome.defs.iter().all(|def| def.status == DefStatus::Skipped)
            && outcome.goals.iter().all(|goal| goal.status == DefStatus::Skipped);
        let checked =
            if is_idle { format!("no def called `{name}`") } else { format!("only `{name}`") };
        format!("{checked} was checked, so this is no proof of the program")
    } else {
        options
            .inspect
            .map(|_| "only one def was checked, so this is no proof of the program".to_owned())?
    };
    Some(Diagnostic::undecided(Code::PartialCheck, Span::default(), message))
}
