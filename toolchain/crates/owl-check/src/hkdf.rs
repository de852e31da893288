//! What HKDF cannot tell apart: HMAC pads a short salt with zeros, and hashes a long one.

use serde::{Deserialize, Serialize};

/// HMAC pads a salt of up to this many bytes with zeros, under each hash that a suite can have.
pub const SHORTEST_BLOCK: usize = 64;

/// What is known of the salt of one call.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Salt {
    /// Of at most [`SHORTEST_BLOCK`] bytes.
    Literal(Vec<u8>),
    OfSize(u64),
    Unknown,
}

impl Salt {
    /// Whether HKDF takes two such salts for one only if they are equal.
    pub fn stays_apart_from(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Literal(ours), Self::Literal(theirs)) => {
                ours == theirs || unpadded(ours) != unpadded(theirs)
            }
            _ => self.size().is_some() && self.size() == other.size(),
        }
    }

    fn size(&self) -> Option<u64> {
        match self {
            Self::Literal(bytes) => Some(bytes.len() as u64),
            Self::OfSize(size) => Some(*size),
            Self::Unknown => None,
        }
    }
}

/// The salt without its trailing zeros.
pub fn unpadded(salt: &[u8]) -> &[u8] {
    &salt[..salt.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
}
