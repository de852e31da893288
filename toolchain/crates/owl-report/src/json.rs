//! The security report for programs to read.

use owl_check::{Assumption, AssumptionGroup, DefReport, DefStatus, GoalKind, GoalReport, Outcome};
use owl_diagnostics::{SourceMap, render};
use owl_json::{
    CheckReport, DefPlace, Definition, NameReport, SecurityReport, Span, SpannedAssumption,
};

/// What `owl check --format json` prints.
pub fn check(outcome: &Outcome, sources: &SourceMap) -> CheckReport {
    let names = outcome.names.iter().filter(|_| outcome.is_proof()).map(|name| NameReport {
        span: render::span(name.span, sources),
        name: name.name.clone(),
        kind: name.kind.into(),
        always_public: name.always_public,
        falls_with: name.falls_with.clone(),
        abridged: name.is_abridged,
    });
    let defs = outcome.defs.iter().map(|report| def(report, sources));
    let goals = outcome.goals.iter().map(|report| goal(report, sources)).collect();
    let definitions = outcome.definitions.iter().map(|definition| Definition {
        span: render::span(definition.span, sources),
        name: definition.name.clone(),
        text: definition.text.clone(),
    });
    CheckReport {
        outcome: render::report(&outcome.diagnostics, sources),
        assumptions: outcome.assumptions.iter().map(|one| assumption(one, sources)).collect(),
        report: SecurityReport {
            goals,
            names: names.collect(),
            defs: defs.collect(),
            definitions: definitions.collect(),
        },
    }
}

fn assumption(assumption: &Assumption, sources: &SourceMap) -> SpannedAssumption {
    let Span { file, line, column, end_line, end_column } = render::span(assumption.span, sources);
    let (group, name, allowed) = match assumption.group {
        AssumptionGroup::Hole => (
            owl_json::AssumptionGroup::Hole,
            Some(assumption.name.clone()),
            Some(assumption.allowed),
        ),
        AssumptionGroup::Model => (owl_json::AssumptionGroup::Model, None, None),
    };
    let (kind, message) = (assumption.kind.into(), assumption.message.clone());
    let assumption =
        owl_json::Assumption { kind, group, message, file, line, column, name, allowed };
    SpannedAssumption { assumption, end_line, end_column }
}

/// How far one def has come.
pub fn def(report: &DefReport, sources: &SourceMap) -> owl_json::DefReport {
    let Span { file, line, column, end_line, end_column } = render::span(report.span, sources);
    let status = status(report.status);
    owl_json::DefReport {
        place: DefPlace { name: report.name.clone(), file, line, end_line, status },
        column,
        end_column,
        cached: report.cached,
        ms: report.time.as_micros() as f64 / 1000.0,
        guarantee: report.guarantee.clone(),
    }
}

/// How far one goal has come.
pub fn goal(report: &GoalReport, sources: &SourceMap) -> owl_json::GoalReport {
    owl_json::GoalReport {
        span: render::span(report.span, sources),
        name: report.name.clone(),
        kind: match report.kind {
            GoalKind::Secrecy => owl_json::GoalKind::Secrecy,
            GoalKind::Agreement => owl_json::GoalKind::Agreement,
            GoalKind::InjectiveAgreement => owl_json::GoalKind::InjectiveAgreement,
        },
        status: status(report.status),
        rests_on_holes: report.rests_on_holes,
        cached: report.cached,
        sentence: report.sentence.clone(),
        statement: report.statement.clone(),
    }
}

fn status(status: DefStatus) -> owl_json::DefStatus {
    match status {
        DefStatus::Waiting => owl_json::DefStatus::Waiting,
        DefStatus::Proving => owl_json::DefStatus::Proving,
        DefStatus::Proved => owl_json::DefStatus::Proved,
        DefStatus::Failed => owl_json::DefStatus::Failed,
        DefStatus::Undecided => owl_json::DefStatus::Undecided,
        DefStatus::Skipped => owl_json::DefStatus::Skipped,
    }
}
