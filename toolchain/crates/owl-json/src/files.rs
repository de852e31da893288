//! The lines that `owl files` reads and writes.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Diagnostic;

/// Asks `owl files` how `owl` reads a project.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct FilesQuestion {
    /// Text by relative path.
    pub files: BTreeMap<String, String>,
    /// A file or a folder among them, or empty for all of them.
    pub target: String,
}

/// How `owl` reads a project.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct FilesReport {
    /// The file that it starts from, if it can tell.
    pub entry: Option<String>,
    /// With these files alone, `owl` reads the same project.
    pub opened: Vec<String>,
    /// All files but hidden ones and a generated crate's copies of the sources.
    pub visible: Vec<String>,
    /// The errors for which `owl` would exit with status 2.
    pub refusals: Vec<Diagnostic>,
    /// An `include` names a file that is not there.
    pub lacks_include: bool,
}
