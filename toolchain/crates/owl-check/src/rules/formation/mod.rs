//! Well-formedness: each written name, name type, label, type, proposition or atomic expression
//! becomes a term.
//!
//! These contain each other, so the files here are mutually recursive.

mod atomics;
mod binders;
mod name_types;
mod names;
mod phrases;

pub use atomics::*;
pub use binders::*;
pub use name_types::*;
pub use names::*;
pub use phrases::*;
