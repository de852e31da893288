//! What all reports share: places, diagnostics and a verdict.

use schemars::JsonSchema;
use serde::Serialize;

use crate::schema::base;

/// Lines and columns count from 1, columns in characters.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Span {
    /// Relative to the project's folder.
    pub file: String,
    /// The first line.
    pub line: usize,
    /// The column of the first character.
    pub column: usize,
    /// The last line.
    pub end_line: usize,
    /// Just past the last character.
    pub end_column: usize,
}

/// A place, and what is said of it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Step {
    /// The place.
    #[serde(flatten)]
    #[schemars(schema_with = "base::<Span>")]
    pub span: Span,
    /// What happens there.
    pub message: String,
}

/// An edit that mends what a diagnostic reports.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Fix {
    /// What to replace.
    #[serde(flatten)]
    #[schemars(schema_with = "base::<Span>")]
    pub span: Span,
    /// For a menu.
    pub title: String,
    /// What to put in its place.
    pub text: String,
}

/// Whether a diagnostic stands in the way of an acceptance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(inline)]
pub enum Severity {
    /// It does.
    Error,
    /// It does not.
    Warning,
}

/// An error or a warning.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Diagnostic {
    /// What it points at.
    #[serde(flatten)]
    #[schemars(schema_with = "base::<Span>")]
    pub span: Span,
    /// `owl explain CODE` describes it.
    pub code: String,
    /// Only an error stands in the way of an acceptance.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// The error says that something is not known, and not that it is wrong.
    #[serde(default)]
    pub undecided: bool,
    /// The corruption case in which it arose.
    #[serde(default)]
    pub case: Option<String>,
    /// The path of a leak, or related places.
    #[serde(default)]
    pub steps: Vec<Step>,
    /// Further facts.
    #[serde(default)]
    pub notes: Vec<String>,
    /// What to do about it.
    #[serde(default)]
    pub help: Option<String>,
    /// An edit that mends it.
    #[serde(default)]
    pub fix: Option<Fix>,
}

/// The answer of a command or a verifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(inline)]
pub enum Verdict {
    /// It holds.
    Accepted,
    /// It does not hold, or its proof fails.
    Rejected,
    /// There is no answer either way.
    Undecided,
}

/// What every command prints with `--format json`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Report {
    /// It follows from the diagnostics alone.
    pub verdict: Verdict,
    /// The errors and the warnings.
    pub diagnostics: Vec<Diagnostic>,
}
