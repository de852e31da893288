//! Where each primitive's code comes from, and whether that code is formally verified.

use owl_lower::{Aead, Group, Hash, Mac, Suite};
use owl_resolve::manifest::Provider;
use serde::Serialize;

#[derive(Serialize)]
pub struct Primitive {
    pub operation: &'static str,
    pub algorithm: &'static str,
    pub origin: &'static str,
    pub verified: bool,
}

#[derive(Clone, Copy)]
enum Origin {
    /// Each of these libcrux crates says in its README that it is compiled from HACL*. Read them
    /// again when a pin moves.
    Hacl,
    /// `libcrux-aes` calls itself "pre-verification".
    LibcruxAes,
    AwsLc,
    Blake2sSimd,
    /// A construction of ours, whatever it is built on.
    Runtime,
}

impl Origin {
    fn name(self) -> &'static str {
        match self {
            Self::Hacl => "libcrux, compiled from HACL*",
            Self::LibcruxAes => "libcrux",
            Self::AwsLc => "AWS-LC",
            Self::Blake2sSimd => "blake2s_simd",
            Self::Runtime => "The runtime, over the provider's primitives",
        }
    }
}

pub fn of(suite: Suite, provider: Provider) -> Vec<Primitive> {
    let (library, aes, blake2s) = match provider {
        Provider::Libcrux => (Origin::Hacl, Origin::LibcruxAes, Origin::Hacl),
        Provider::Fast => (Origin::AwsLc, Origin::AwsLc, Origin::Blake2sSimd),
    };
    let aead = match suite.aead {
        Aead::ChaCha20Poly1305 => ("ChaCha20-Poly1305", library),
        Aead::Aes128Gcm => ("AES-128-GCM", aes),
        Aead::Aes256Gcm => ("AES-256-GCM", aes),
    };
    let hash = match suite.hash {
        Hash::Sha256 => ("SHA-256", library),
        Hash::Sha512 => ("SHA-512", library),
        Hash::Blake2s => ("BLAKE2s", blake2s),
    };
    let kdf = match suite.kdf {
        Hash::Sha256 => ("HKDF with SHA-256", library),
        Hash::Sha512 => ("HKDF with SHA-512", library),
        Hash::Blake2s => ("HKDF with BLAKE2s", Origin::Runtime),
    };
    let mac = match suite.mac {
        Mac::HmacSha256 => ("HMAC-SHA-256", library),
        Mac::HmacSha512 => ("HMAC-SHA-512", library),
        Mac::Blake2s128 => ("keyed BLAKE2s-128", blake2s),
    };
    let group = match suite.group {
        Group::PrimeOrder => "Passes the canonical encodings of the prime-order subgroup",
        Group::X25519 => {
            "Refuses only points of small order, so several keys give one shared secret"
        }
    };
    let rows = [
        ("`aenc`, `st_aead_enc`", aead),
        ("`crh`", hash),
        ("`kdf`", kdf),
        ("`mac`", mac),
        ("`sign`", ("Ed25519", library)),
        ("`dhpk`, `dh_combine`", ("X25519", library)),
        ("`is_group_elem`", (group, Origin::Runtime)),
        ("`pkenc`", ("HPKE base mode (X25519, HKDF-SHA-256, ChaCha20-Poly1305)", Origin::Runtime)),
    ];
    let primitive = |(operation, (algorithm, origin)): (_, (_, Origin))| Primitive {
        operation,
        algorithm,
        origin: origin.name(),
        verified: matches!(origin, Origin::Hacl),
    };
    rows.map(primitive).into()
}
