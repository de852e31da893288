//! Verdicts, and who gave them.

use owl_diagnostics::{Code, Diagnostic, SourceFile, SourceMap, Span, Verdict, render};
use owl_json::{FunctionVerdict, VerifierName, VerifyReport};

use crate::files::{Files, SPEC};
use crate::finding::Finding;

/// A program that can prove a crate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verifier {
    /// The validator in this crate.
    Builtin,
    /// Verus, run as a process.
    Verus,
}

impl Verifier {
    /// Its name in a sentence.
    pub fn title(self) -> &'static str {
        match self {
            Self::Builtin => "the built-in validator",
            Self::Verus => "Verus",
        }
    }
}

/// What one verifier has to say. It accepts exactly if it has no findings.
#[derive(Debug)]
pub struct Opinion {
    /// Whose it is.
    pub verifier: Verifier,
    /// Of the verifier.
    pub version: String,
    /// How long it took.
    pub milliseconds: f64,
    /// Functions and laws.
    pub functions: Vec<(String, Verdict)>,
    pub(crate) findings: Vec<Finding>,
}

impl Opinion {
    pub(crate) fn new(verifier: Verifier, version: &str) -> Self {
        Self {
            verifier,
            version: version.into(),
            milliseconds: 0.0,
            functions: Vec::new(),
            findings: Vec::new(),
        }
    }

    /// The worst of its findings.
    pub fn verdict(&self) -> Verdict {
        worst(&self.findings)
    }
}

pub(crate) fn worst<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Verdict {
    let worse = |so_far, finding: &Finding| {
        if so_far == Verdict::Rejected { so_far } else { finding.verdict() }
    };
    findings.into_iter().fold(Verdict::Accepted, worse)
}

/// All that verifying a crate found.
#[derive(Debug)]
pub struct Report {
    /// Those of the verifiers that ran. None runs if the gate refuses the crate.
    pub opinions: Vec<Opinion>,
    /// The findings of the gate and of every verifier.
    pub diagnostics: Vec<Diagnostic>,
    /// The files that the diagnostics point into.
    pub sources: SourceMap,
    /// Of `src/spec.rs`, which every verdict is relative to.
    pub specification_sha256: String,
}

impl Report {
    /// Accepted only if the gate and every verifier accept.
    pub fn verdict(&self) -> Verdict {
        Verdict::of(&self.diagnostics)
    }

    /// Rejects the crate unless its specification is `expected`, which a project compiled to. Gives
    /// whether it is.
    pub fn require_specification(&mut self, files: &Files, expected: &str) -> bool {
        let text = files.text(SPEC).unwrap_or_default();
        if text != expected {
            let same =
                text.bytes().zip(expected.bytes()).take_while(|(own, other)| own == other).count();
            let at = text.floor_char_boundary(same) as u32;
            let file = self.sources.add(SourceFile::new(SPEC.into(), SPEC.into(), text.into()));
            let message = "the project compiles to another specification, from here on";
            self.diagnostics.push(Diagnostic::error(
                Code::CrateMismatch,
                Span { file, start: at, end: at },
                message,
            ));
        }
        text == expected
    }

    /// Whether one verifier accepts what another rejects.
    pub fn has_disagreement(&self) -> bool {
        let is_given = |verdict| self.opinions.iter().any(|opinion| opinion.verdict() == verdict);
        is_given(Verdict::Accepted) && is_given(Verdict::Rejected)
    }

    /// What `owl verify --format json` prints. `is_compiled` says whether the specification is that
    /// of the project given, if there is one.
    pub fn json(&self, is_compiled: Option<bool>) -> VerifyReport {
        let verifiers = self.opinions.iter().map(|opinion| {
            let functions = opinion.functions.iter().map(|(name, verdict)| FunctionVerdict {
                name: name.clone(),
                verdict: (*verdict).into(),
            });
            owl_json::Verifier {
                name: match opinion.verifier {
                    Verifier::Builtin => VerifierName::Builtin,
                    Verifier::Verus => VerifierName::Verus,
                },
                version: opinion.version.clone(),
                verdict: opinion.verdict().into(),
                ms: opinion.milliseconds,
                functions: functions.collect(),
            }
        });
        VerifyReport {
            outcome: render::report(&self.diagnostics, &self.sources),
            verifiers: verifiers.collect(),
            disagreement: self.has_disagreement(),
            specification_sha256: self.specification_sha256.clone(),
            specification_is_compiled: is_compiled,
        }
    }
}
