//! The algorithms that a suite chooses from. Specification and code name them alike.

use vstd::prelude::*;

verus! {

/// Authenticated encryption, with a 12-byte nonce and a 16-byte tag.
#[derive(Clone, Copy, Debug)]
pub enum Aead {
    ChaCha20Poly1305,
    Aes128Gcm,
    Aes256Gcm,
}

/// A hash function, alone or under HKDF.
#[derive(Clone, Copy, Debug)]
pub enum Hash {
    Sha256,
    Sha512,
    Blake2s,
}

/// A message authentication code.
#[derive(Clone, Copy, Debug)]
pub enum Mac {
    HmacSha256,
    HmacSha512,
    /// Keyed BLAKE2s with a 16-byte digest, as in WireGuard.
    Blake2s128,
}

/// Which X25519 public keys count as group elements.
#[derive(Clone, Copy, Debug)]
pub enum Group {
    /// The subgroup of prime order, in canonical form. No two of these give the same shared secret.
    PrimeOrder,
    /// All but the points of small order, as in WireGuard and HPKE.
    X25519,
}

/// How a counter is written as bytes.
#[derive(Clone, Copy, Debug)]
pub enum Counter {
    Little64,
    Big96,
}

} // verus!
