//! What stands behind the contracts.

pub(crate) mod account;
mod answers;
pub(crate) mod audit;
pub(crate) mod buffer;
mod counter;
pub(crate) mod crypto;
mod error;
mod fork;
mod guard;
mod interface;
pub(crate) mod io;
pub mod keys;
pub mod ledger;
pub(crate) mod limits;
pub mod network;
pub(crate) mod origin;
mod proved;
mod random;
mod reflect;
mod roster;
mod store;
pub(crate) mod text;
mod tickets;

pub use error::Error;
pub(crate) use io::Io;
pub use limits::Limit;
pub use network::{Address, Network};
pub use proved::Proved;
pub use random::{OsRandom, Random};
pub(crate) use reflect::Reflect;
pub use store::{Session, Slot};
pub(crate) use text::Text;
pub use text::{Public, Secret};

/// The native part of [`crate::danger`].
pub(crate) mod danger {
    pub use super::account::rehearse;
    pub use super::audit::{Auditor, watch};
    pub use super::crypto::meter;
    pub use super::io::{Check, Context, Event, HostCall, Io, Sessions};
    pub use super::random::Unforked;
    pub use super::reflect::{Dynamic, Entry, Protocol, Reflect};
    pub use super::store::{Install, Scope, SlotInfo, Store};
    pub use crate::primitives::public_half;

    /// What entry points hold an application to. With it, any value can be given a stamp.
    pub mod guard {
        pub use crate::native::guard::Operand::*;
        pub use crate::native::guard::{Operand, Parts, Test};
        pub use crate::native::proved::{Claim, Index, Stamp, Stamped, stamp_of};
        pub use crate::{Group, Hash};
    }

    /// The bytes of a secret, such as a decrypted message that the application is to read. Keeping
    /// them from the adversary is now the caller's task.
    ///
    /// # Panics
    ///
    /// Where [`try_expose`] fails.
    #[inline]
    pub fn expose(secret: &super::Secret) -> &[u8] {
        try_expose(secret).unwrap_or_else(|error| {
            panic!("cannot expose a key whose use is not on record: {error}")
        })
    }

    /// As [`expose`]. A key that was generated or drawn here may be loaded again once its bytes are
    /// out, so its use so far is first written to the ledger. This fails if that cannot be
    /// done.
    #[inline]
    pub fn try_expose(secret: &super::Secret) -> Result<&[u8], super::Error> {
        if let Some(origin) = secret.0.source().origin() {
            origin.make_durable()?;
        }
        Ok(super::text::Inspect::bytes(secret))
    }
}

/// What these locks guard is whole at every point, so a panic elsewhere does not spoil it.
fn locked<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// Where the primitives come from: `libcrux`, or `fast`, which is AWS-LC.
pub const PROVIDER: &str = if cfg!(feature = "fast") { "fast" } else { "libcrux" };
