//! The security report for programs to read.

use owl_check::{AssumptionGroup, DefReport, DefStatus, Outcome};
use owl_diagnostics::SourceMap;
use owl_diagnostics::render::placed;
use serde_json::{Value, json};

/// What a check adds to its verdict and diagnostics.
pub fn fields(outcome: &Outcome, sources: &SourceMap) -> Value {
    let assumptions = outcome.assumptions.iter().map(|assumption| {
        let mut fields =
            json!({"kind": assumption.kind, "group": "model", "message": assumption.message});
        if assumption.group == AssumptionGroup::Hole {
            fields["group"] = "hole".into();
            fields["name"] = json!(assumption.name);
            fields["allowed"] = assumption.allowed.into();
        }
        placed(fields, assumption.span, sources)
    });
    let names = outcome.names.iter().filter(|_| outcome.is_proof()).map(|name| {
        let fields = json!({
            "name": name.name,
            "kind": name.kind,
            "always_public": name.always_public,
            "falls_with": name.falls_with,
        });
        placed(fields, name.span, sources)
    });
    let defs = outcome.defs.iter().map(|report| def(report, sources));
    json!({
        "assumptions": assumptions.collect::<Value>(),
        "report": {"names": names.collect::<Value>(), "defs": defs.collect::<Value>()},
    })
}

pub fn def(report: &DefReport, sources: &SourceMap) -> Value {
    let fields = json!({
        "name": report.name,
        "status": status_word(report.status),
        "cached": report.cached,
        "ms": report.time.as_micros() as f64 / 1000.0,
        "guarantee": report.guarantee,
    });
    placed(fields, report.span, sources)
}

pub fn status_word(status: DefStatus) -> &'static str {
    match status {
        DefStatus::Waiting => "waiting",
        DefStatus::Proving => "proving",
        DefStatus::Proved => "proved",
        DefStatus::Failed => "failed",
        DefStatus::Undecided => "undecided",
        DefStatus::Skipped => "skipped",
    }
}
