//! The checker's own form of indices, values, names, name types, labels, propositions and types.
//!
//! Each of these *sorts* is a type of its own, so a label cannot stand where a value is needed. A
//! term is an interned pointer: `==` is equality up to the names of bound variables, and costs one
//! comparison. Bound variables are de Bruijn indices, and a variable of the context is its position
//! there. Macros, name abbreviations and transparent variables are already unfolded. So are
//! `nametype`s, except those that name a table in the row of another: see [`OutputType`].

mod binders;
mod fields;
mod intern;
mod labels;
mod names;
mod props;
mod sorts;
mod types;
mod values;
mod walk;

pub use binders::{Bind, Variable};
pub use fields::{Field, List};
pub use names::{Alias, Case, KdfInputs, KeyPosition, Output, OutputType, Table};
pub use owl_resolve::ir::{KeyKind, Keyword, PublicKey};
pub use props::Knowledge;
pub use sorts::*;
pub use values::{Func, IndexSort, Params, is_short, slice_length};
pub use walk::Sorted;
