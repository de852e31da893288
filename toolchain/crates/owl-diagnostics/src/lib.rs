//! Places in source text, and what the toolchain has to say about them.

mod diagnostic;
mod span;

pub use diagnostic::{Diagnostic, Fix, Severity, Step, Verdict};
pub use span::{FileId, Span};
