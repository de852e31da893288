//! The choice of algorithms, and the sizes that follow from it.

use owl_syntax::primitives::Size;
use serde::{Deserialize, Serialize};

use crate::ir::LengthConstant;

/// Each case is named as in the runtime, and spelled as in `Owl.toml`.
macro_rules! algorithms {
    ($($(#[$doc:meta])* $type:ident { $($case:ident = $spelling:literal),* })*) => {
        $($(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
        pub enum $type {
            $(#[doc = concat!("`", $spelling, "`")] #[serde(rename = $spelling)] $case),*
        })*
    };
}

algorithms! {
    /// The cipher of `aenc` and `st_aead_enc`.
    Aead {
        ChaCha20Poly1305 = "chacha20-poly1305", Aes128Gcm = "aes-128-gcm", Aes256Gcm = "aes-256-gcm"
    }
    /// A hash function, for `crh` or for the KDF.
    Hash { Sha256 = "sha256", Sha512 = "sha512", Blake2s = "blake2s" }
    /// The algorithm of `mac`.
    Mac { HmacSha256 = "hmac-sha256", HmacSha512 = "hmac-sha512", Blake2s128 = "blake2s-128" }
    /// The byte order of a counter, and its width in bits.
    Counter { Little64 = "little-64", Big96 = "big-96" }
    /// Which byte strings count as Diffie-Hellman group elements.
    Group { PrimeOrder = "prime-order", X25519 = "x25519" }
}

/// One algorithm for each primitive that has a choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Suite {
    /// For `aenc` and `st_aead_enc`.
    pub aead: Aead,
    /// For `crh`.
    pub hash: Hash,
    /// The hash under HKDF.
    pub kdf: Hash,
    /// For `mac`.
    pub mac: Mac,
    /// How a counter is written as bytes.
    pub counter: Counter,
    /// For Diffie-Hellman.
    pub group: Group,
}

impl Default for Suite {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Suite {
    /// The suite of a project that names none.
    pub const DEFAULT: Self = Self {
        aead: Aead::ChaCha20Poly1305,
        hash: Hash::Blake2s,
        kdf: Hash::Sha256,
        mac: Mac::HmacSha256,
        counter: Counter::Little64,
        group: Group::PrimeOrder,
    };
    /// `suite = "wireguard"`
    pub const WIREGUARD: Self =
        Self { kdf: Hash::Blake2s, mac: Mac::Blake2s128, group: Group::X25519, ..Self::DEFAULT };
    /// `suite = "hpke"`
    pub const HPKE: Self = Self { counter: Counter::Big96, group: Group::X25519, ..Self::DEFAULT };

    /// The value of a length constant, in bytes.
    pub fn size(&self, constant: LengthConstant) -> u64 {
        match constant.description().size {
            Size::Bytes(bytes) => bytes,
            Size::CipherKey => match self.aead {
                Aead::Aes128Gcm => 16,
                Aead::ChaCha20Poly1305 | Aead::Aes256Gcm => 32,
            },
            Size::MacKey => match self.mac {
                Mac::HmacSha256 | Mac::HmacSha512 => 64,
                Mac::Blake2s128 => 32,
            },
            Size::MacTag => match self.mac {
                Mac::HmacSha256 => 32,
                Mac::HmacSha512 => 64,
                Mac::Blake2s128 => 16,
            },
            Size::Digest => match self.hash {
                Hash::Sha256 | Hash::Blake2s => 32,
                Hash::Sha512 => 64,
            },
            Size::Counter => match self.counter {
                Counter::Little64 => 8,
                Counter::Big96 => 12,
            },
        }
    }
}
