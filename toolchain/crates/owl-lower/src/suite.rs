//! What the choice of algorithms means for compiled code.

pub use owl_resolve::suite::*;

use crate::ir::{Effect, Primitive};

pub const AEAD_NONCE: u64 = 12;
pub const AEAD_TAG: u64 = 16;
/// The coins of `pkenc`, and the ephemeral public key that they become.
pub const PKE_COINS: u64 = 32;

impl Primitive {
    /// Its first operand, if the suite has a say in it.
    pub fn algorithm(self, suite: Suite) -> Option<String> {
        match self {
            Self::Hash => Some(format!("Hash::{:?}", suite.hash)),
            Self::Kdf => Some(format!("Hash::{:?}", suite.kdf)),
            Self::Mac => Some(format!("Mac::{:?}", suite.mac)),
            Self::Encrypt | Self::Seal => Some(format!("Aead::{:?}", suite.aead)),
            Self::CounterBytes => Some(format!("Counter::{:?}", suite.counter)),
            Self::IsGroupElement => Some(format!("Group::{:?}", suite.group)),
            _ => None,
        }
    }
}

impl Effect {
    /// Its first operand, if the suite has a say in it.
    pub fn algorithm(self, suite: Suite) -> Option<String> {
        match self {
            Self::Decrypt | Self::Unseal => Primitive::Seal.algorithm(suite),
            Self::CheckMac => Primitive::Mac.algorithm(suite),
            _ => None,
        }
    }
}
