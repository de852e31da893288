//! Renaming a symbol or a file, with everything that names it.

mod draft;
mod files;
mod manifest;
mod symbol;

pub use files::before_moves;
pub use symbol::{prepare, rename};
