//! Diagnostics in the shapes that `owl-json` gives them.

use crate::{Diagnostic, Severity, SourceMap, Span, Verdict};

/// A span as its file, lines and columns.
pub fn span(span: Span, sources: &SourceMap) -> owl_json::Span {
    let crate::Place { file, line, column, end_line, end_column } = sources.place(span);
    owl_json::Span { file: file.into(), line, column, end_line, end_column }
}

/// The diagnostics, and the verdict that follows from them.
pub fn report(diagnostics: &[Diagnostic], sources: &SourceMap) -> owl_json::Report {
    owl_json::Report {
        verdict: Verdict::of(diagnostics).into(),
        diagnostics: diagnostics.iter().map(|diagnostic| json(diagnostic, sources)).collect(),
    }
}

/// One diagnostic, for programs to read.
pub fn json(diagnostic: &Diagnostic, sources: &SourceMap) -> owl_json::Diagnostic {
    let steps = diagnostic.steps.iter().map(|step| owl_json::Step {
        span: span(step.span, sources),
        message: step.message.clone(),
    });
    let fix = diagnostic.fix.as_ref().map(|fix| owl_json::Fix {
        span: span(fix.span, sources),
        title: fix.title.clone(),
        text: fix.laid_out(sources),
    });
    owl_json::Diagnostic {
        span: span(diagnostic.span, sources),
        code: diagnostic.code.name().into(),
        severity: diagnostic.severity.into(),
        message: diagnostic.message.clone(),
        undecided: diagnostic.severity == Severity::Undecided,
        case: diagnostic.case.clone(),
        steps: steps.collect(),
        notes: diagnostic.notes.clone(),
        help: diagnostic.help.clone(),
        fix,
    }
}

/// Machine formats have two levels: whatever stands in the way of an acceptance is an error.
impl From<Severity> for owl_json::Severity {
    fn from(severity: Severity) -> Self {
        match severity {
            Severity::Error | Severity::Undecided => Self::Error,
            Severity::Warning => Self::Warning,
        }
    }
}

impl From<Verdict> for owl_json::Verdict {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Accepted => Self::Accepted,
            Verdict::Rejected => Self::Rejected,
            Verdict::Undecided => Self::Undecided,
        }
    }
}
