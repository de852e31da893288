//! What stands behind the contracts.

pub mod audit;
mod buffer;
pub(crate) mod crypto;
mod error;
mod interface;
pub(crate) mod io;
pub mod keys;
pub mod network;
mod random;
mod reflect;
mod store;
pub(crate) mod text;

pub use error::Error;
pub use io::Io;
pub use network::{Address, Network};
pub use random::{OsRandom, Random};
pub use reflect::Reflect;
pub use store::{Session, Slot};
pub use text::{Public, Secret, Text};

/// The doors around the protocol. What goes through them is outside the proof.
pub mod danger {
    pub use super::crypto::meter;
    pub use super::io::{Check, Context, Event, HostCall, Sessions};
    pub use super::reflect::{Dynamic, Entry, Protocol};
    pub use super::store::{Install, Scope, SlotInfo, Store};

    /// The bytes of a secret, such as a decrypted message that the application is to read. Keeping them from the
    /// adversary is now the caller's task.
    pub fn expose(secret: &super::Secret) -> &[u8] {
        super::text::Inspect::bytes(secret)
    }
}

/// Where the primitives come from: `verified` is libcrux, and `fast` is AWS-LC.
pub const PROVIDER: &str = if cfg!(feature = "fast") { "fast" } else { "verified" };
