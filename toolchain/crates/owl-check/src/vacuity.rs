//! Proofs that hold for an empty reason. Anything follows from a contradiction, so each of them is
//! a hole.

use owl_diagnostics::{Code, Span, Verdict};
use owl_resolve::ir::{ExprKind, descendants};

use crate::reading::{Body, Reading};
use crate::{Assumption, AssumptionGroup, NOTHING_PROVED, Outcome, VACUOUS};

/// One hole for each `vacuous` warning, and one more if the program as a whole proves nothing.
pub fn holes(reading: &Reading, outcome: &Outcome) -> Vec<Assumption> {
    let hole = |span, kind, message: &str| {
        Assumption::new(span, kind, AssumptionGroup::Hole, message.to_owned())
    };
    let warnings = outcome.diagnostics.iter().filter(|diagnostic| diagnostic.code == Code::Vacuous);
    let mut holes: Vec<_> =
        warnings.map(|warning| hole(warning.span, VACUOUS, &warning.message)).collect();
    // After an error, a def may be missing only because of that error.
    if outcome.verdict() == Verdict::Accepted {
        let places: Vec<_> = holes.iter().map(|hole| hole.span).collect();
        holes.extend(
            why_nothing_is_proved(reading, &places)
                .map(|why| hole(Span::default(), NOTHING_PROVED, why)),
        );
    }
    holes
}

/// `vacuous` holds the places of the warnings.
fn why_nothing_is_proved(reading: &Reading, vacuous: &[Span]) -> Option<&'static str> {
    let running: Vec<_> = reading.bodies.iter().filter(|body| body.is_concrete).collect();
    if reading.bodies.is_empty() {
        Some("no def has a body, so there is no code to check")
    } else if running.is_empty() {
        Some(
            "every def with a body is in a functor that is never applied or in a module type, so \
             none runs",
        )
    } else if reading.corruptions.iter().any(|(_, rule)| vacuous.contains(rule)) {
        Some("the corruption rules leave no adversary, so every def holds for an empty reason")
    } else if running.iter().all(|body| is_empty_proof(body, vacuous)) {
        Some("every def is admitted, or starts from a contradiction")
    } else {
        None
    }
}

/// Whether the body is only `admit`, or the signature or the first statement is contradictory.
fn is_empty_proof(body: &Body, vacuous: &[Span]) -> bool {
    let (whole, code) = (body.decl.span, body.expr.span);
    descendants(body.expr).all(|expr| matches!(*expr.kind, ExprKind::Admit | ExprKind::Block(_)))
        || vacuous.iter().any(|place| {
            place.file == whole.file && (whole.start..=code.start).contains(&place.start)
        })
}
