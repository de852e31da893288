//! Places in source text, and what the toolchain has to say about them.

#![warn(missing_docs)]

mod code;
mod diagnostic;
pub mod render;
mod source;
mod span;
mod wording;

pub use code::Code;
pub use diagnostic::{Diagnostic, Fix, Severity, Step, Verdict};
pub use source::{Place, SourceFile, SourceMap};
pub use span::{FileId, Span};
pub use wording::{closest, count};
