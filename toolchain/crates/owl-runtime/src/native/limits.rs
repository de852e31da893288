//! How far one key of each cipher may be used.
//!
//! The bounds are those of the CFRG's "Usage Limits on AEAD Algorithms". Each limit on blocks or
//! forgeries keeps an adversary's advantage within 2^-57, as in TLS 1.3 (RFC 8446, 5.5) and QUIC
//! (RFC 9001, 6.6).

use super::account::Account;
use super::buffer::Buffer;
use crate::{Aead, Error, Secret};

/// What is counted for each key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// Messages encrypted under a random nonce.
    RandomNonces,
    /// Blocks encrypted with AES-GCM: each 16 bytes of message and associated data, and one more
    /// for each message.
    Blocks,
    /// Failed decryptions. One counts once for each 16 KiB of its length.
    Forgeries,
}

/// The message length for which RFC 9001 gives ChaCha20-Poly1305's limit. A forger's chance grows
/// with the length.
const FORGERY_LENGTH: usize = 1 << 14;

impl Limit {
    /// How many one key is allowed.
    pub const fn of(self, algorithm: Aead) -> u64 {
        match (self, algorithm) {
            // NIST SP 800-38D, 8.3: two of so many 96-bit nonces are equal with a chance below
            // 2^-32.
            (Self::RandomNonces, _) => 1 << 32,
            (Self::Blocks, Aead::ChaCha20Poly1305) => u64::MAX,
            // Below TLS's 2^24.5 records of 2^10 blocks, and QUIC's 2^23 packets of 2^12.
            (Self::Blocks, Aead::Aes128Gcm | Aead::Aes256Gcm) => 1 << 34,
            (Self::Forgeries, Aead::ChaCha20Poly1305) => 1 << 36,
            (Self::Forgeries, Aead::Aes128Gcm | Aead::Aes256Gcm) => 1 << 52,
        }
    }

    /// The first reservation. A restart loses what is left of one, so it is small.
    pub(super) const fn first_step(self) -> u64 {
        match self {
            Self::RandomNonces | Self::Forgeries => 1 << 6,
            Self::Blocks => 1 << 10,
        }
    }

    /// How much a key that was not loaded may use before its record is first read. Sessions and
    /// adversaries make such keys without end, and most never get this far. It is at most 2^-14
    /// of the limit.
    pub(super) const fn unrecorded(self) -> u64 {
        match self {
            Self::RandomNonces => 1 << 16,
            Self::Blocks | Self::Forgeries => 1 << 20,
        }
    }
}

/// Counts one message under a random nonce.
#[inline]
pub(crate) fn draw_nonce(algorithm: Aead, key: &Buffer) -> Result<(), Error> {
    Account::of(key).map_or(Ok(()), |account| account.spend(key, algorithm, Limit::RandomNonces, 1))
}

/// Counts the blocks of one message.
#[inline]
pub(crate) fn encrypt(
    algorithm: Aead,
    key: &Buffer,
    aad: usize,
    message: usize,
) -> Result<(), Error> {
    if Limit::Blocks.of(algorithm) == u64::MAX {
        return Ok(());
    }
    let blocks = (aad.div_ceil(16) + message.div_ceil(16) + 1) as u64;
    Account::of(key).map_or(Ok(()), |account| account.spend(key, algorithm, Limit::Blocks, blocks))
}

/// Runs `open` on `length` bytes if the key can bear one more failure, and counts it if it fails.
#[inline(always)]
pub(crate) fn decrypt(
    algorithm: Aead,
    key: &Buffer,
    length: usize,
    open: impl FnOnce() -> Option<Secret>,
) -> Result<Option<Secret>, Error> {
    let (account, cost) = (Account::of(key), length.div_ceil(FORGERY_LENGTH).max(1) as u64);
    if let Some(account) = account {
        account.afford(key, algorithm, Limit::Forgeries, cost)?;
    }
    let message = open();
    if let (None, Some(account)) = (&message, account) {
        account.spend(key, algorithm, Limit::Forgeries, cost)?;
    }
    Ok(message)
}

#[cfg(test)]
mod tests;
