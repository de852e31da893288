//! What the harness prints as JSON. The toolchain compiles this file too, with the feature
//! `schema`, to describe these types to the service and the IDE.

use std::collections::BTreeMap;

use serde::Serialize;

/// How an honest run ended, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Every step completed.
    Completed,
    /// One party alone has defs, and they stop only for want of a peer.
    OneSided,
    /// A step stopped, but perhaps because of something that the harness made up.
    Undecided,
    /// A step stopped in a run that the program or `Owl.toml` lays down.
    Failed,
}

/// How a step or a party ended. Of the first three, each can cause those after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    /// It took a failure branch.
    Failed,
    /// It waits for a message that never comes.
    Blocked,
    /// It could not start.
    #[serde(rename = "not run")]
    NotRun,
    /// It ran to its end.
    Completed,
    /// The party has no step in this scenario.
    Idle,
}

/// What `run verdict` prints: whether the honest runs show that the protocol works.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Judgement {
    /// Of the scenario that ended worst.
    pub verdict: Verdict,
    /// That scenario's name.
    pub scenario: String,
    /// Causes come before their effects: failures, then waits, then steps that never started.
    pub stops: Vec<Stop>,
    /// What the harness had to make up, since `Owl.toml` has no scenario.
    pub guesses: Vec<String>,
    /// All that happened.
    pub trace: Trace,
    /// The same in a few lines.
    #[serde(skip)]
    pub story: String,
}

/// A step that did not complete.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Stop {
    /// Who ran it.
    pub party: String,
    /// The def that it ran.
    pub def: String,
    /// The Owl file in which it stopped.
    pub file: String,
    /// The line at which it stopped.
    pub line: usize,
    /// `failed`, `blocked` or `not run`.
    pub outcome: Ending,
    /// The cause, in words.
    pub reason: String,
}

/// One scenario's messages and outcomes, and the artifact `trace.json`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Trace {
    /// Its name.
    pub scenario: String,
    /// Whether every step completed.
    pub completed: bool,
    /// One for each locality.
    pub parties: Vec<TraceParty>,
    /// In the order in which they were sent.
    pub messages: Vec<TraceMessage>,
    /// The bytes of each name, in hex.
    pub names: BTreeMap<String, String>,
    /// Only the outermost trace of a judgement has these.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other_scenarios: Option<Vec<Trace>>,
}

/// What one party did.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TraceParty {
    /// Its locality.
    pub name: String,
    /// That of its first step that did not complete, if there is one.
    pub outcome: Ending,
    /// In its order.
    pub steps: Vec<TraceStep>,
}

/// A line of Owl, and the def that it is in.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct DefLocation {
    /// The def's path.
    pub def: String,
    /// Relative to the project's folder.
    pub file: String,
    /// From 1.
    pub line: usize,
}

/// One call of a def.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TraceStep {
    /// The def's declaration.
    #[serde(flatten)]
    pub location: DefLocation,
    /// How it ended.
    pub outcome: Ending,
    /// Why it did not complete.
    pub detail: Option<String>,
    /// What it returned.
    pub result: Option<String>,
    /// The cryptographic checks that it made.
    pub checks: Vec<TraceCheck>,
}

/// A decryption, or a check of a MAC or a signature.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TraceCheck {
    /// `decryption`, `tag` or `signature`.
    pub kind: String,
    /// Its Owl line.
    pub line: Option<usize>,
    /// The message that it vouches for, in hex, if it passed.
    pub message: Option<String>,
    /// The name that has just those bytes.
    pub name: Option<String>,
}

/// One message on the wire.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TraceMessage {
    /// Its position among the messages, from 0.
    pub index: usize,
    /// The party that sent it.
    pub from: String,
    /// The party that took it, or else the one that it was addressed to.
    pub to: Option<String>,
    /// Where it was sent.
    #[serde(flatten)]
    pub location: DefLocation,
    /// In bytes.
    pub length: usize,
    /// In hex.
    pub bytes: String,
    /// The struct that it encodes.
    pub format: Option<String>,
    /// That struct's fields.
    pub fields: Vec<TraceField>,
    /// Where it was taken.
    pub received: Option<DefLocation>,
}

/// Where a field lies in a message.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TraceField {
    /// As in the source.
    pub name: String,
    /// In bytes.
    pub offset: usize,
    /// In bytes.
    pub length: usize,
}

/// What `run bench` prints, and the artifact `bench.json`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Bench {
    /// The cipher suite's name.
    pub suite: String,
    /// The library that the primitives come from.
    pub provider: &'static str,
    /// The scenario that was timed.
    pub scenario: String,
    /// Whether every step of it completed.
    pub completed: bool,
    /// Each step that completed.
    pub defs: Vec<DefTiming>,
    /// Each step that carries a payload, at several sizes.
    pub throughput: Vec<Throughput>,
    /// The other steps.
    pub not_timed: Vec<NotTimed>,
}

/// How long one step takes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Timing {
    /// Who runs it.
    pub party: String,
    /// The def that it runs.
    pub def: String,
    /// A tenth of the samples are faster.
    pub p10_ns: u64,
    /// Half of the samples are faster.
    pub median_ns: u64,
    /// A tenth of the samples are slower.
    pub p90_ns: u64,
    /// How many times it ran.
    pub samples: usize,
}

/// A step's time and traffic.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct DefTiming {
    /// Its time.
    #[serde(flatten)]
    pub timing: Timing,
    /// In all its messages.
    pub bytes_sent: usize,
    /// In all its messages.
    pub bytes_received: usize,
    /// The part of its time that cryptographic primitives take, from 0 to 1.
    pub primitive_share: f64,
}

/// A step's speed at one size of payload.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Throughput {
    /// Its time.
    #[serde(flatten)]
    pub timing: Timing,
    /// The size.
    pub payload_bytes: usize,
    /// At the median time.
    pub megabytes_per_second: f64,
}

/// A step that did not complete, and so was not timed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NotTimed {
    /// Who ran it.
    pub party: String,
    /// The def that it ran.
    pub def: String,
    /// Why it did not complete.
    pub reason: String,
}
