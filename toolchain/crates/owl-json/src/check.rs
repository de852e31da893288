//! What `owl check` prints: its report, and with `--events` its progress.

use schemars::JsonSchema;
use serde::Serialize;

use crate::schema::base;
use crate::{Diagnostic, Report, Span, Step};

/// What `owl check` prints, and the artifact `check.json`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CheckReport {
    /// The verdict and the diagnostics.
    #[serde(flatten)]
    #[schemars(schema_with = "base::<Report>")]
    pub outcome: Report,
    /// What the proof rests on.
    pub assumptions: Vec<SpannedAssumption>,
    /// What was proved.
    pub report: SecurityReport,
}

/// Whether an assumption weakens the proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(inline)]
pub enum AssumptionGroup {
    /// Something that was not proved.
    Hole,
    /// Part of the statement that was proved.
    Model,
}

/// Something that a proof rests on, as a job lists it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Assumption {
    /// Stable, in kebab case.
    pub kind: String,
    /// A `hole` was not proved. The others are part of the statement that was.
    pub group: AssumptionGroup,
    /// What is assumed.
    pub message: String,
    /// Relative to the project's folder.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// From 1.
    pub column: usize,
    /// What to put among the `holes` of Owl.toml to allow this hole, if it can be named there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<Option<String>>,
    /// Whether Owl.toml or the request allows this hole.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "bool", extend("default" = false))]
    pub allowed: Option<bool>,
}

/// An assumption, with the end of the text that makes it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct SpannedAssumption {
    /// All but its end.
    #[serde(flatten)]
    #[schemars(schema_with = "base::<Assumption>")]
    pub assumption: Assumption,
    /// The last line.
    pub end_line: usize,
    /// Just past the last character.
    pub end_column: usize,
}

/// What was proved of each goal, each name and each def.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct SecurityReport {
    /// In the program's order.
    #[serde(default)]
    pub goals: Vec<GoalReport>,
    /// Empty unless the program is proved.
    pub names: Vec<NameReport>,
    /// In the program's order.
    pub defs: Vec<DefReport>,
    /// The predicates and type abbreviations that no result type spells out.
    #[serde(default)]
    pub definitions: Vec<Definition>,
}

/// A predicate or a type abbreviation.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Definition {
    /// Its declaration.
    #[serde(flatten)]
    #[schemars(schema_with = "base::<Span>")]
    pub span: Span,
    /// A use of it, with its own parameters.
    pub name: String,
    /// What it stands for, as Owl text.
    pub text: String,
}

/// What a goal claims.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(inline)]
pub enum GoalKind {
    /// A name or a value stays secret.
    Secrecy,
    /// A fact holds whenever a def returns.
    Agreement,
    /// The same, and no two returns rest on one run of the event.
    InjectiveAgreement,
}

/// A goal that the program states, and what the check found of it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct GoalReport {
    /// Its declaration.
    #[serde(flatten)]
    #[schemars(schema_with = "base::<Span>")]
    pub span: Span,
    /// Its path, with its indices.
    pub name: String,
    /// What it claims.
    pub kind: GoalKind,
    /// As a def's. It is `proved` only if the whole program is, since it rests on every def.
    pub status: DefStatus,
    /// It is proved only if the holes are true, all of which are allowed.
    #[serde(default)]
    pub rests_on_holes: bool,
    /// The proof came from the cache.
    #[serde(default)]
    pub cached: bool,
    /// What it says, in a plain sentence. Owl text in it stands between backticks.
    pub sentence: String,
    /// What follows its colon, as Owl text with predicates and aliases expanded.
    pub statement: String,
}

/// When a name stays secret.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct NameReport {
    /// Its declaration.
    #[serde(flatten)]
    #[schemars(schema_with = "base::<Span>")]
    pub span: Span,
    /// Its path, with its indices.
    pub name: String,
    /// The keyword of its name type, or `abstract`.
    pub kind: String,
    /// The adversary has it in every case.
    pub always_public: bool,
    /// The least sets of other names whose corruption gives this one away.
    pub falls_with: Vec<Vec<String>>,
    /// Whatever gives away the names in `falls_with` gives this one away too, and is not listed.
    #[serde(default)]
    pub abridged: bool,
}

/// A def waits, is being proved, and then has one of the other four.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(inline)]
pub enum DefStatus {
    /// Its proof has not started.
    Waiting,
    /// Its proof is under way.
    Proving,
    /// It has no error.
    Proved,
    /// It has an error.
    Failed,
    /// Its proof met a limit.
    Undecided,
    /// It was not checked.
    Skipped,
}

/// A def and how far its proof has come, as a job's events give it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct DefPlace {
    /// Its path.
    pub name: String,
    /// Relative to the project's folder.
    pub file: String,
    /// The first line of its declaration.
    pub line: usize,
    /// The last line of its declaration.
    pub end_line: usize,
    /// It waits, is being proved, and then has one of the other four.
    pub status: DefStatus,
}

/// What the check found of one def.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct DefReport {
    /// Its name, its lines and its status.
    #[serde(flatten)]
    #[schemars(schema_with = "base::<DefPlace>")]
    pub place: DefPlace,
    /// The column of its first character.
    pub column: usize,
    /// Just past its last character.
    pub end_column: usize,
    /// The proof came from the cache.
    pub cached: bool,
    /// How long the proof took.
    pub ms: f64,
    /// Its result type, as Owl text with its predicates and abbreviations spelled out.
    pub guarantee: String,
}

/// What Z3 said of a goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(inline)]
pub enum Answer {
    /// It follows from the facts.
    Proved,
    /// Z3 found no proof.
    Unproved,
    /// Z3 was stopped.
    OutOfBudget,
}

/// One question to Z3.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct SolverQuestion {
    /// The text whose rule asked it.
    #[serde(flatten)]
    #[schemars(schema_with = "base::<Span>")]
    pub span: Span,
    /// As Owl text.
    pub goal: String,
    /// The corruption case in which it was asked.
    pub case: Option<String>,
    /// What Z3 said.
    pub answer: Answer,
    /// It was asked for the second time, with every fact and the whole budget.
    pub retry: bool,
    /// How long Z3 took.
    pub ms: f64,
}

/// One line that `--events` writes to standard error.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum EventLine {
    /// A def's status has changed.
    #[schemars(title = "DefLine")]
    Def(#[schemars(schema_with = "base::<DefReport>")] DefReport),
    /// A goal's status has changed.
    #[schemars(title = "GoalLine")]
    Goal(#[schemars(schema_with = "base::<GoalReport>")] GoalReport),
    /// An error or a warning was found.
    #[schemars(title = "DiagnosticLine")]
    Diagnostic(#[schemars(schema_with = "base::<Diagnostic>")] Box<Diagnostic>),
    /// A `debug` statement was reached.
    #[schemars(title = "DebugLine")]
    Debug(#[schemars(schema_with = "base::<Step>")] Step),
    /// Z3 has answered. Only `--show-questions` gives these.
    #[schemars(title = "QuestionLine")]
    Question(#[schemars(schema_with = "base::<SolverQuestion>")] SolverQuestion),
}
