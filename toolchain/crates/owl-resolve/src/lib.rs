//! From source files to a resolved program. [`load`] does all of it.

mod elaborate;
mod files;
mod includes;
pub mod ir;
pub mod manifest;
mod project;
pub mod suite;
mod symbols;

pub use elaborate::{BUILTINS, BuiltinFunction, OPERATIONS, Primitive};
pub use files::{Disk, Files, Overlay, read_text};
pub use owl_syntax::limits::on_large_stack;
pub use project::{Project, declares_entry, load};
pub use symbols::{Reference, Symbol, SymbolKind, Symbols};
