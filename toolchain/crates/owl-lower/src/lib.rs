//! Turns a checked program into [`ir`]: proof steps are erased, every value gets a format, and
//! every conversion, codec and release is written out. This crate is trusted: the specification is
//! its output, printed.
//!
//! A secret becomes public in two places only: `Body::public`, which asks the checker's evidence,
//! and the decoder of secret bytes in `codec`.

#![warn(missing_docs)]

mod body;
mod codec;
mod context;
mod formats;
mod interface;
pub mod ir;
mod limits;
mod listing;
mod names;
pub mod operators;
mod outline;
mod scopes;
mod serials;
mod summary;
mod wire;

use std::collections::BTreeMap;

use owl_check::{Outcome, Secrecy};
use owl_diagnostics::{Code, Diagnostic, Span};
use owl_resolve::ir::{MemberId, Program};

use operators::{AEAD_NONCE, AEAD_TAG, PKE_COINS};

pub use context::Declarations;
pub use listing::Listing;
pub use names::{Names, is_keyword};
pub use outline::{DefOutline, Outline, outline};
pub use owl_resolve::suite::*;
pub use scopes::{Scope, scopes};

/// What the checker recorded of each def with a body.
type Evidence = BTreeMap<MemberId, Secrecy>;

type Lowering<T> = Result<T, Box<Diagnostic>>;

fn not_supported<T>(span: Span, message: impl Into<String>) -> Lowering<T> {
    Err(Box::new(Diagnostic::undecided(Code::NotSupported, span, message)))
}

/// The checker must have accepted `program`, and recorded its secrecy in `outcome`.
pub fn lower(
    program: &Program,
    outcome: &Outcome,
    suite: Suite,
) -> Result<ir::Unit, Vec<Diagnostic>> {
    context::Context::new(program, outcome, suite).lower_all()
}
