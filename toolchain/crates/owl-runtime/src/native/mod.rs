//! What stands behind the contracts.

pub(crate) mod audit;
mod buffer;
pub(crate) mod crypto;
mod error;
mod guard;
mod interface;
pub(crate) mod io;
pub mod keys;
pub mod network;
mod proved;
mod random;
mod reflect;
mod store;
pub(crate) mod text;

pub use error::Error;
pub(crate) use io::Io;
pub use network::{Address, Network};
pub use proved::Proved;
pub use random::{OsRandom, Random};
pub(crate) use reflect::Reflect;
pub use store::{Session, Slot};
pub(crate) use text::Text;
pub use text::{Public, Secret};

/// The native part of [`crate::danger`].
pub(crate) mod danger {
    pub use super::audit::{Auditor, watch};
    pub use super::crypto::meter;
    pub use super::io::{Check, Context, Event, HostCall, Io, Sessions};
    pub use super::reflect::{Dynamic, Entry, Protocol, Reflect};
    pub use super::store::{Install, Scope, SlotInfo, Store};

    /// What entry points hold an application to. With it, any value can be given a stamp.
    pub mod guard {
        pub use crate::native::guard::Operand::*;
        pub use crate::native::guard::{Operand, Parts, Test};
        pub use crate::native::proved::{Claim, Index, Stamp, Stamped, stamp_of};
        pub use crate::{Group, Hash};
    }

    /// The bytes of a secret, such as a decrypted message that the application is to read. Keeping them from the
    /// adversary is now the caller's task.
    pub fn expose(secret: &super::Secret) -> &[u8] {
        super::text::Inspect::bytes(secret)
    }
}

/// Where the primitives come from: `libcrux`, or `fast`, which is AWS-LC.
pub const PROVIDER: &str = if cfg!(feature = "fast") { "fast" } else { "libcrux" };
