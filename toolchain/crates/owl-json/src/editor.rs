//! The messages that the language server adds to LSP. `owl/trial` answers with a [`CheckReport`].

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::schema::base;
use crate::{CheckReport, DefReport, Diagnostic, Span};

/// The text that a notification speaks of.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CheckSubject {
    /// The version of each open document, by its URI.
    pub versions: BTreeMap<String, i64>,
    /// The URI of the file that the check starts from, if the project tells which.
    pub entry: Option<String>,
    /// The URI of each file that the check reads.
    pub files: Vec<String>,
}

/// The notification `owl/progress`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CheckProgress {
    /// The text that is being checked.
    #[serde(flatten)]
    #[schemars(schema_with = "base::<CheckSubject>")]
    pub subject: CheckSubject,
    /// How far each def has come.
    pub defs: Vec<DefReport>,
    /// Those found so far, if there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diagnostics: Option<Vec<Diagnostic>>,
}

/// The notification `owl/checked`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CheckFinished {
    /// The text that was checked.
    #[serde(flatten)]
    #[schemars(schema_with = "base::<CheckSubject>")]
    pub subject: CheckSubject,
    /// What `owl check` would print.
    pub result: CheckReport,
}

/// The answer to `owl/context`: what the checker knows at the cursor.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct DefContext {
    /// The def around the cursor.
    pub def: String,
    /// One for each corruption case that reaches the cursor.
    pub cases: Vec<CaseContext>,
}

/// What the checker knows at one place, in one corruption case.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CaseContext {
    /// The case in words, if the def has split into cases.
    pub case: Option<String>,
    /// Those in scope.
    pub variables: Vec<Variable>,
    /// What is known to hold, as Owl text.
    pub facts: Vec<String>,
}

/// A variable in one corruption case.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Variable {
    /// As in the source.
    pub name: String,
    /// Its type, as Owl text.
    #[serde(rename = "type")]
    pub ty: String,
    /// `public` or `secret`.
    pub secrecy: &'static str,
}

/// The answer to `owl/rehearsal`: one run of the program on symbols, with no adversary.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Rehearsal {
    /// One for each locality.
    pub parties: Vec<RehearsedParty>,
    /// In the order in which they were sent.
    pub messages: Vec<RehearsedMessage>,
}

/// What one party did in a rehearsal.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct RehearsedParty {
    /// Its locality.
    pub name: String,
    /// The names that it has from the start.
    pub holds: Vec<String>,
    /// One for each def that it completed.
    pub results: Vec<RehearsedResult>,
    /// Present if it did not complete them all.
    pub stop: Option<RehearsalStop>,
}

/// What one def returned in a rehearsal.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct RehearsedResult {
    /// Its path.
    pub def: String,
    /// Its result.
    pub value: SymbolicValue,
}

/// Why a party did not get to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(inline)]
pub enum StopReason {
    /// No message came.
    Waits,
    /// The rehearsal cannot tell how it goes on.
    Unclear,
}

/// Where a party stopped in a rehearsal.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct RehearsalStop {
    /// The place.
    #[serde(flatten)]
    #[schemars(schema_with = "base::<Span>")]
    pub span: Span,
    /// It `waits` for a message, or it is `unclear` how it goes on.
    pub why: StopReason,
}

/// One message of a rehearsal.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct RehearsedMessage {
    /// The party that sent it.
    pub from: String,
    /// The parties that it can reach.
    pub to: Vec<String>,
    /// What was sent.
    pub value: SymbolicValue,
}

/// A value, as the way in which it was made.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct SymbolicValue {
    /// `unknown`, `constant`, `name`, `joined`, `variant`, or the primitive that made it.
    pub form: &'static str,
    /// Of a name or a variant.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    pub name: Option<String>,
    /// What it was made of. An encryption's first two are its key and its plaintext.
    pub parts: Vec<SymbolicValue>,
}
