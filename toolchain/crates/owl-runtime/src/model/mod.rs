//! The language that specifications are written in.

pub mod notation;
mod primitives;
mod strings;
mod tree;
mod value;

pub use crate::primitives::model::*;
pub use crate::{Aead, Counter, Group, Hash, Mac};
pub use primitives::*;
pub use strings::*;
pub use tree::*;
pub use value::*;
