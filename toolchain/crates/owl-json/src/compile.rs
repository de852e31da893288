//! What `owl compile` prints, and the line map that it writes into the crate.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::CheckReport;
use crate::schema::base;

/// What `owl compile` prints.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CompileReport {
    /// The check's report, with the compiler's errors among its diagnostics.
    #[serde(flatten)]
    #[schemars(schema_with = "base::<CheckReport>")]
    pub check: CheckReport,
    /// Present if a crate was written.
    #[serde(rename = "crate", skip_serializing_if = "Option::is_none")]
    pub settings: Option<CrateSettings>,
}

/// What a crate is called, and which cryptography it uses.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CrateSettings {
    /// Of its Cargo package.
    pub name: String,
    /// The cipher suite's name, or `custom`.
    pub suite: String,
    /// The suite's choices, spelled as in Owl.toml.
    pub algorithms: BTreeMap<String, String>,
    /// The library that the primitives come from.
    pub provider: String,
    /// Where each primitive's code comes from.
    pub primitives: Vec<Primitive>,
}

/// Where one primitive's code comes from.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Primitive {
    /// Its names in Owl, as Markdown.
    pub operation: &'static str,
    /// What the suite chose for it.
    pub algorithm: &'static str,
    /// The library that has the code.
    pub origin: &'static str,
    /// Whether the provider's code for it is formally verified.
    pub verified: bool,
}

/// The file `owl-map.json`. No verdict depends on it.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct LineMap {
    /// In the order of files and lines.
    pub entries: Vec<LineMapEntry>,
}

/// The generated lines that come from one Owl line. All count from 1.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct LineMapEntry {
    /// The Owl file.
    pub file: String,
    /// The Owl line.
    pub line: usize,
    /// Lines of `src/spec.rs`.
    pub spec: Vec<usize>,
    /// Lines of `src/code.rs`.
    pub rust: Vec<usize>,
}
