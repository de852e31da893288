//! What the compiler tells the harness about a program, as `examples/plan.json`. Both compile this
//! file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Debug, Deserialize, Serialize)]
pub struct Plan {
    pub suite: String,
    /// In the order of the crate's interface.
    pub parties: Vec<Party>,
    /// The stand-in for each host function, by slot.
    pub hosts: BTreeMap<usize, Recipe>,
    /// There is at least one.
    pub scenarios: Vec<Scenario>,
    /// By line of `src/code.rs`, for the lines that report to an observer.
    pub sites: BTreeMap<u32, Site>,
}

/// One party stands for each locality, and every index is 0.
#[derive(Debug, Deserialize, Serialize)]
pub struct Party {
    pub name: String,
    pub slot: usize,
    pub arity: usize,
    pub holdings: Vec<Holding>,
    pub has_tables: bool,
    /// In the order of the crate's interface.
    pub defs: Vec<Def>,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Holding {
    pub slot: usize,
    pub indices: usize,
    pub kind: HoldingKind,
    pub value: Recipe,
}

#[derive(Debug, Deserialize, Serialize)]
pub enum HoldingKind {
    Name,
    PublicKey,
    /// Of a table, under this key.
    Entry(Recipe),
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Def {
    pub site: Site,
    pub indices: usize,
    /// Made from the types of its parameters.
    pub arguments: Vec<Recipe>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Site {
    pub def: String,
    pub file: String,
    pub line: usize,
    /// Of the message that is sent here.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub layout: Option<Layout>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Layout {
    pub format: String,
    /// Each field with its length, which at most one lacks.
    pub fields: Vec<(String, Option<usize>)>,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Scenario {
    pub name: String,
    /// By the user. Otherwise the order of each party's steps is a guess.
    pub is_written: bool,
    pub steps: Vec<Step>,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Step {
    pub party: usize,
    pub def: usize,
    pub arguments: Vec<Recipe>,
}

/// How to make a value.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Recipe {
    Bool(bool),
    Bytes(Vec<u8>),
    /// This many random bytes, the same wherever the seed is. A name's seed is its path.
    Seeded(String, usize),
    /// These bytes, kept secret.
    Secret(Box<Recipe>),
    /// The application's data, whose length the benchmark varies.
    Payload,
    /// A hash of a host function's arguments.
    Digest,
    /// Of a private key, by the runtime's function with this name.
    PublicHalf(String, Box<Recipe>),
    /// Of two private keys.
    SharedSecret(Box<[Recipe; 2]>),
    /// A struct or case, by its Rust name.
    Node(String, Vec<Recipe>),
    /// Of this step of the scenario.
    Result(usize),
    /// The part at this position, of a node that must have this name.
    Part(Box<Recipe>, String, usize),
}
