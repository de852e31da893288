//! The algorithms that a suite chooses from. Specification and code name them alike.

use vstd::prelude::*;

verus! {

/// Authenticated encryption, with a 12-byte nonce and a 16-byte tag.
#[derive(Clone, Copy, Debug)]
pub enum Aead {
    /// RFC 8439, with a 32-byte key.
    ChaCha20Poly1305,
    /// AES-GCM with a 16-byte key.
    Aes128Gcm,
    /// AES-GCM with a 32-byte key.
    Aes256Gcm,
}

/// A hash function, alone or under HKDF.
#[derive(Clone, Copy, Debug)]
pub enum Hash {
    /// SHA-2 with a 32-byte digest.
    Sha256,
    /// SHA-2 with a 64-byte digest.
    Sha512,
    /// RFC 7693, with a 32-byte digest.
    Blake2s,
}

/// A message authentication code.
#[derive(Clone, Copy, Debug)]
pub enum Mac {
    /// HMAC with a 32-byte tag.
    HmacSha256,
    /// HMAC with a 64-byte tag.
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
    /// Eight bytes, the lowest first, as in WireGuard.
    Little64,
    /// Twelve bytes, the highest first, as in HPKE.
    Big96,
}

} // verus!
