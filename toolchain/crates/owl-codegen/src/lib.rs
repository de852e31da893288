//! Writes `src/code.rs` and `src/proofs.rs`. Nothing here is trusted: a verifier holds the output
//! to the specification.

#![warn(missing_docs)]

mod emit;
mod failures;
mod laws;
mod lemmas;
mod limits;
mod liveness;
mod optimise;

pub use laws::proofs;
use owl_diagnostics::Diagnostic;
use owl_lower::Listing;
use owl_lower::ir::Unit;

pub use optimise::optimised;

const HEADER: &str = "\
//! The implementation, verified against `spec`. Applications call it through `parties`.
//! Generated; do not edit.

// `verus!` spells out field patterns, and erases some uses of imports and of `io`. The code keeps
// the branches of the Owl program, where Clippy would have a person merge them.
#![allow(
    non_shorthand_field_patterns,
    unused_imports,
    unused_variables,
    clippy::collapsible_else_if,
    clippy::collapsible_match,
    clippy::disallowed_names,
    clippy::if_same_then_else,
    clippy::infallible_destructuring_match,
    clippy::let_and_return,
    clippy::manual_map,
    clippy::manual_unwrap_or,
    clippy::manual_unwrap_or_default,
    clippy::match_like_matches_macro,
    clippy::needless_bool,
    clippy::needless_else,
    clippy::needless_match,
    clippy::needless_question_mark,
    clippy::question_mark,
    clippy::redundant_pattern_matching,
    clippy::single_match,
    clippy::too_many_arguments,
    clippy::type_complexity
)]

use crate::spec::*;
use owl_runtime::contract::*;
use owl_runtime::danger::prelude::*;

verus! {";

/// The text of `src/code.rs`. It fails if a def is too large for the Rust compiler.
pub fn implementation(unit: &Unit) -> Result<Listing, Box<Diagnostic>> {
    let mut out = Listing::default();
    out.line(HEADER);
    for function in &unit.functions {
        let mut function = optimise::optimised(unit, function);
        limits::check(&function)?;
        failures::mark(&mut function.body, false);
        emit::function(unit, &function, &mut out);
    }
    out.origin = None;
    out.line("\n} // verus!");
    Ok(out)
}
