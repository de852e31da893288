//! What crates generated from Owl programs run on.
//!
//! Verus reads [`model`], [`danger::rt`] and the contracts of [`danger::Io`], and takes those
//! contracts on trust. What stands behind them is in the modules called `native` and `provider`,
//! which are left out when Verus reads this crate.

#![cfg_attr(not(verus_keep_ghost), warn(missing_docs))]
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

/// Declares functions of the model of which nothing is known. Each has a private type of its own
/// name, which tells it from all the others.
#[cfg(verus_keep_ghost)]
macro_rules! uninterpreted {
    ($(fn $name:ident($($operand:ident: $sort:ident),*) -> $result:ident;)*) => {
        vstd::prelude::verus! {$(
            #[allow(non_camel_case_types)]
            struct $name {}

            pub closed spec fn $name($($operand: $sort),*) -> $result {
                crate::model::unknown::<$name, _, _>(($($operand,)*))
            }
        )*}
    };
}

mod algorithms;
mod data;
mod effects;
mod primitives;
mod rt;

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
pub(crate) use data::Data;

/// The door around the protocol. What goes through it is outside the proof.
///
/// Everything that can open a [`Secret`], make a token or run a primitive is public here and
/// nowhere else. Generated code is a crate of its own, so it comes in by the same door. The macros
/// that it needs have `danger` in their names.
pub mod danger {
    #[cfg(not(verus_keep_ghost))]
    pub use crate::native::danger::*;
    /// For applications that are verified themselves. Unverified code can misuse its raw
    /// pointers.
    pub use vstd;

    /// The pure operations of generated code. Encrypting under a known key opens any secret.
    pub mod rt {
        pub use crate::primitives::rt::*;
        pub use crate::rt::*;
    }

    /// The names that generated code uses.
    pub mod prelude {
        pub use super::rt;
        pub use crate::data::Data;
        #[cfg(not(verus_keep_ghost))]
        pub use crate::native::io::Io;
        #[cfg(verus_keep_ghost)]
        pub use crate::opaque::Io;
        pub use crate::{Address, Aead, Counter, Error, Group, Hash, Mac, Public, Secret};
        pub use vstd::prelude::verus;
    }
}

/// The names that the contracts of generated code use. Empty unless Verus is reading.
pub mod contract {
    #[cfg(verus_keep_ghost)]
    pub use crate::model::{finishes, yields};
    #[cfg(verus_keep_ghost)]
    pub use vstd::prelude::old;
}
