//! What crates generated from Owl programs run on.
//!
//! Verus reads [`model`], [`rt`] and the contracts of [`Io`], and takes those contracts on trust. Everything under
//! `native/` is what stands behind them, and is left out when Verus reads this crate.

#![forbid(unsafe_code)]
#![cfg_attr(verus_keep_ghost, allow(unused_variables, unused_imports))]

/// The body of a function whose contract Verus takes on trust.
#[cfg(not(verus_keep_ghost))]
macro_rules! native {
    ($body:expr) => {
        $body
    };
}

#[cfg(verus_keep_ghost)]
macro_rules! native {
    ($body:expr) => {
        crate::opaque::trusted()
    };
}

mod algorithms;
mod data;
mod effects;
pub mod rt;

#[cfg(verus_keep_ghost)]
pub mod model;
#[cfg(verus_keep_ghost)]
mod opaque;
#[cfg(verus_keep_ghost)]
pub use opaque::*;

/// Values, trees and the meaning of primitives. Empty unless Verus is reading.
#[cfg(not(verus_keep_ghost))]
pub mod model {}
#[cfg(not(verus_keep_ghost))]
mod native;
#[cfg(not(verus_keep_ghost))]
pub use native::*;

pub use algorithms::{Aead, Counter, Group, Hash, Mac};
pub use data::Data;
/// For applications that are verified themselves.
pub use vstd;

/// The names that generated code uses.
pub mod prelude {
    pub use crate::{Address, Aead, Counter, Data, Error, Group, Hash, Io, Mac, Public, Secret, rt};
    pub use vstd::prelude::verus;
}

/// The names that the contracts of generated code use. Empty unless Verus is reading.
pub mod contract {
    #[cfg(verus_keep_ghost)]
    pub use crate::model::{finishes, yields};
    #[cfg(verus_keep_ghost)]
    pub use vstd::prelude::old;
}
