//! What `owl verify` prints.

use schemars::JsonSchema;
use serde::Serialize;

use crate::schema::base;
use crate::{Report, Verdict};

/// What `owl verify` prints, and the artifact `verify.json`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct VerifyReport {
    /// The verdict and the diagnostics.
    #[serde(flatten)]
    #[schemars(schema_with = "base::<Report>")]
    pub outcome: Report,
    /// Those that ran. None runs on a crate that lacks the form of a generated one.
    pub verifiers: Vec<Verifier>,
    /// One verifier accepted the crate, and the other rejected it.
    pub disagreement: bool,
    /// Of `src/spec.rs`, which every verdict is relative to.
    pub specification_sha256: String,
    /// With `--against`: whether that project compiles to this specification.
    #[serde(default)]
    pub specification_is_compiled: Option<bool>,
}

/// Who gave a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(inline)]
pub enum VerifierName {
    /// The built-in validator.
    Builtin,
    /// Verus itself.
    Verus,
}

/// What one verifier said.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Verifier {
    /// Which one it is.
    pub name: VerifierName,
    /// Its own version.
    pub version: String,
    /// On the whole crate.
    pub verdict: Verdict,
    /// How long it took.
    pub ms: f64,
    /// Its verdict on each function and each law.
    pub functions: Vec<FunctionVerdict>,
}

/// One verifier's verdict on one function or law.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct FunctionVerdict {
    /// Its name in the crate.
    pub name: String,
    /// Whether it was proved.
    pub verdict: Verdict,
}
