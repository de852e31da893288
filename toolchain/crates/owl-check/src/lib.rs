//! The typing rules of Owl.

mod api;

pub use api::*;

use owl_diagnostics::{Diagnostic, Span};
use owl_resolve::ir::Program;

/// Checks a program that resolved without errors.
pub fn check(_program: &Program, _options: &Options, _listener: &(dyn Fn(Event) + Sync)) -> Outcome {
    let refusal = Diagnostic::undecided("not-supported", Span::default(), "type checking is not supported yet");
    Outcome { diagnostics: vec![refusal], ..Outcome::default() }
}
