//! The cryptographic primitives, one family to a file. Each file has, in this order:
//!
//! - `model!`: the functions and effects that stand for the family in a specification;
//! - `key_types!`: what a configuration holds its keys as;
//! - `verus!`: what generated code calls, with the contracts that Verus takes on trust;
//! - `native`: the code behind those contracts, which is total on every input;
//! - `provider`, twice: the calls of libcrux, and those of the `fast` provider.

/// Declares a family's functions and effects, of which proofs know nothing.
macro_rules! model {
    ($($functions:tt)*) => {
        #[cfg(verus_keep_ghost)]
        pub(crate) mod model {
            use super::*;

            uninterpreted! { $($functions)* }
        }
    };
}

/// Each entry is `Kind: Key<bytes>`. A key pair adds `, PublicKey = function`, where that function
/// of `rt` computes the public half. Each kind must implement `Halves`.
macro_rules! key_types {
    ($(
        $(#[$kind_doc:meta])* $kind:ident: $(#[$key_doc:meta])* $key:ident<$bytes:literal>
        $(, $(#[$half_doc:meta])* $half:ident = $function:ident)?
    );*) => {
        #[cfg(not(verus_keep_ghost))]
        pub(crate) mod kind {
            $($(#[$kind_doc])* #[derive(Clone, Debug)] pub enum $kind {})*
        }

        #[cfg(not(verus_keep_ghost))]
        pub(crate) mod keys {
            use super::kind;

            $(
                $(#[$key_doc])*
                pub type $key<const N: usize = $bytes> = crate::keys::Key<kind::$kind, N>;

                const _: () = crate::keys::implements_halves::<kind::$kind>();

                $(
                    $(#[$half_doc])*
                    pub type $half = crate::keys::PublicKey<kind::$kind>;

                    impl $key {
                        /// Its public half.
                        pub fn public_key(&self) -> Result<$half, crate::Error> {
                            let half = crate::primitives::rt::$function(self.as_secret())?;
                            Ok($half::of(crate::Public(half.0.released())))
                        }
                    }
                )?
            )*

            /// The functions that compute public halves, by name.
            pub(crate) const HALVES: &[(&str, crate::primitives::HalfOf)] =
                &[$($((stringify!($function), crate::primitives::rt::$function),)?)*];
        }
    };
}

/// Gathers each part of every family.
macro_rules! families {
    ($($(#[$condition:meta])* $family:ident,)*) => {
        pub(crate) mod rt {
            $($(#[$condition])* pub use super::$family::*;)*
        }

        #[cfg(verus_keep_ghost)]
        pub(crate) mod model {
            $(pub use super::$family::model::*;)*
        }

        #[cfg(not(verus_keep_ghost))]
        pub(crate) mod kind {
            $($(#[$condition])* pub use super::$family::kind::*;)*
        }

        #[cfg(not(verus_keep_ghost))]
        pub(crate) mod keys {
            $($(#[$condition])* pub use super::$family::keys::*;)*
        }

        /// The public half of a key, as the function of `rt` with this name computes it.
        #[cfg(not(verus_keep_ghost))]
        pub fn public_half(function: &str, key: &Secret) -> Result<Secret, Error> {
            let halves = [$($(#[$condition])* $family::keys::HALVES,)*];
            let found = halves.into_iter().flatten().find(|(name, _)| *name == function);
            found.ok_or(Error::Misfit).and_then(|(_, half_of)| half_of(key))
        }
    };
}

pub(crate) mod aead;
pub(crate) mod dh;
pub(crate) mod hashing;
#[cfg(any(feature = "kem", verus_keep_ghost))]
pub(crate) mod kem;
pub(crate) mod pke;
pub(crate) mod signature;

families! {
    aead,
    dh,
    hashing,
    #[cfg(any(feature = "kem", verus_keep_ghost))]
    kem,
    pke,
    signature,
}

use prelude::*;

type HalfOf = fn(&Secret) -> Result<Secret, Error>;

/// What is derived from a key once, and kept with its bytes.
#[cfg(not(verus_keep_ghost))]
#[derive(Default)]
pub(crate) struct Prepared {
    pub(crate) account: OnceLock<std::sync::Arc<crate::native::account::Account>>,
    #[cfg(feature = "fast")]
    aead: aead::native::Schedules,
    dh: dh::native::Kept,
    #[cfg(feature = "kem")]
    kem: kem::native::Kept,
    #[cfg(feature = "fast")]
    signature: signature::native::Kept,
}

/// The names that every family may use.
mod prelude {
    pub(super) use vstd::prelude::*;

    #[cfg(verus_keep_ghost)]
    pub(super) use crate::model::{Effect, Value, advances, concat, expects, yields};
    pub(super) use crate::{Aead, Error, Group, Hash, Io, Mac, Public, Secret, Text};
    #[cfg(not(verus_keep_ghost))]
    pub(super) use {
        super::Prepared,
        crate::native::audit::verdict,
        crate::native::buffer::{Buffer, wipe},
        crate::native::crypto::{bounded, exactly, meter::timed, refused, with_key},
        crate::native::{io::Check, keys::Halves, limits, origin::derived, text::Inspect},
        std::sync::OnceLock,
    };

    #[cfg(verus_keep_ghost)]
    pub(super) use crate::Data;
}

#[cfg(test)]
mod tests;
