//! From source files to a resolved program. [`load`] does all of it.

#![warn(missing_docs)]

mod elaborate;
mod files;
mod includes;
pub mod ir;
mod layout;
pub mod manifest;
mod project;
pub mod suite;
mod symbols;

pub use elaborate::primitives;
pub use files::{Disk, Files, Memory, Overlay, read_text, relative};
pub use includes::include_candidates;
pub use layout::{CRATE_SOURCES, LINE_MAP, is_project, visible};
pub use owl_syntax::limits::on_large_stack;
pub use project::{Project, is_refusal, load, read};
pub use symbols::{Reference, Symbol, SymbolKind, Symbols};
