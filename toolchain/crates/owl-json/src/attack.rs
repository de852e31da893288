//! What `owl attack` prints.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{Diagnostic, Span};

/// What `owl attack` prints.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct AttackReport {
    /// Whether there is an attack.
    pub verdict: AttackVerdict,
    /// The bound: how often the attacker may start each def.
    pub sessions: u32,
    /// Why the verdict is `undecided`.
    pub reason: Option<String>,
    /// Each was replayed with real cryptography, and each breaks a different claim.
    pub attacks: Vec<Attack>,
    /// Those of reading, parsing and resolving the program.
    pub diagnostics: Vec<Diagnostic>,
}

/// The answer of a search for attacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(inline)]
pub enum AttackVerdict {
    /// There is an attack.
    Found,
    /// The search found none within the bound. This is not a proof.
    None,
    /// The search stopped early, and had found none.
    Undecided,
    /// The program cannot be read, parsed or resolved, so nothing was searched.
    IllFormed,
}

/// A run of the protocol in which a claim fails.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Attack {
    /// The name of the goal that it breaks, or else the claim, as in "`pin` stays secret".
    pub goal: String,
    /// What sort of claim that is.
    pub kind: AttackKind,
    /// Where the claim is made: a goal, a name, an `assert`, a result type, a call or an encryption.
    pub place: Span,
    /// What is broken, in a sentence.
    pub summary: String,
    /// The names that the attacker takes before the run, without those that fall with them.
    pub stolen: Vec<String>,
    /// The parties that take part, with their indices, as in `meter<0>`. The attacker is not one.
    pub parties: Vec<String>,
    /// In order of time. The last has the kind `violation`.
    pub steps: Vec<AttackStep>,
}

/// What an attack breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(inline)]
pub enum AttackKind {
    /// The attacker computes a secret name.
    Recovery,
    /// It can test a guess at a secret nonce, without asking any party.
    Guess,
    /// What it sees depends on a secret nonce, through a branch or a length.
    Dependence,
    /// An `assert` is false.
    Assertion,
    /// A def returns a value that is not of its result type.
    Result,
    /// A call breaks its callee's `requires`, or the type of a parameter.
    Call,
    /// A nonce is used twice under one secret key.
    NonceReuse,
    /// A declared goal is false.
    Goal,
}

/// One thing that happens in an attack.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct AttackStep {
    /// What happens.
    pub kind: AttackStepKind,
    /// The lane of the party that takes part, from `parties`. Without one, the attacker acts alone.
    pub party: Option<String>,
    /// The run of that party, as in `report<0@1>`. A def's second run ends in ` #2`.
    pub run: Option<String>,
    /// For an arrow or a box: the message, the call or the value, as in `aenc(link, pin)`.
    pub label: String,
    /// The step as a sentence. Owl text in it stands between backticks.
    pub text: String,
    /// What the attacker knows after this step and did not know before.
    pub learnt: Vec<String>,
    /// The text that makes this step, if any does.
    pub place: Option<Span>,
    /// The message or the value in the replay, in hexadecimal.
    pub bytes: Option<String>,
}

/// What happens in a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(inline)]
pub enum AttackStepKind {
    /// The attacker takes names before the run.
    Steal,
    /// The application gives a party a table's entry, or the result of a def without a body.
    Supply,
    /// A party starts a def.
    Start,
    /// A message goes from the party to the attacker.
    Send,
    /// A message goes from the attacker to the party.
    Deliver,
    /// The party's def returns.
    Return,
    /// The attacker works something out.
    Compute,
    /// The claim fails.
    Violation,
}
