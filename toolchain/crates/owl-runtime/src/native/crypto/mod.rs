//! The primitives, total on every input, over whichever provider is selected.

mod aead;
mod blake2s;
mod group;
pub(crate) mod hpke;
pub mod meter;
#[cfg_attr(feature = "fast", path = "fast.rs")]
#[cfg_attr(not(feature = "fast"), path = "libcrux.rs")]
mod provider;

use subtle::ConstantTimeEq;

use super::audit::{released, verdict};
use super::ledger::Fingerprint;
use super::origin::derived;
use super::text::Inspect;
use crate::{Error, Hash, Mac, Secret, Text};
pub(crate) use aead::{decrypt, decrypt_in_place, encrypt_after, open, open_in_place, seal_after};
pub(crate) use group::{is_group_element, is_verifying_key};
use meter::timed;
pub(crate) use provider::Prepared;

const NONCE: usize = 12;
const TAG: usize = 16;

fn exactly<const N: usize>(bytes: &[u8]) -> Result<&[u8; N], Error> {
    bytes.try_into().map_err(|_| Error::Length)
}

/// Providers count in 32 bits, and some abort beyond that. It is also well within each cipher's
/// longest message.
#[inline]
fn bounded(inputs: &[&[u8]]) -> Result<(), Error> {
    if inputs.iter().all(|input| input.len() < 1 << 31) { Ok(()) } else { Err(Error::Overflow) }
}

/// Runs a primitive on a private key, with what has been derived from that key before.
fn with_key<R>(
    key: &impl Text,
    primitive: impl FnOnce(&[u8; 32], &Prepared) -> Result<R, Error>,
) -> Result<R, Error> {
    timed(|| primitive(exactly(key.bytes())?, key.buffer().prepared().ok_or(Error::Length)?))
}

fn digest_size(algorithm: Hash) -> usize {
    match algorithm {
        Hash::Sha256 | Hash::Blake2s => 32,
        Hash::Sha512 => 64,
    }
}

pub(crate) fn hash<T: Text>(algorithm: Hash, message: &[u8]) -> Result<T, Error> {
    bounded(&[message])?;
    T::written(digest_size(algorithm), |digest| {
        timed(|| provider::hash(algorithm, message, digest))
    })
}

pub(crate) fn kdf(
    algorithm: Hash,
    salt: &[u8],
    ikm: &[u8],
    info: &[u8],
    length: u64,
) -> Result<Secret, Error> {
    bounded(&[salt, ikm, info])?;
    if length > 255 * digest_size(algorithm) as u64 {
        return Err(Error::Overflow);
    }
    Secret::written(length as usize, |output| {
        timed(|| provider::hkdf(algorithm, salt, ikm, info, output))
    })
}

pub(crate) fn mac(algorithm: Mac, key: &[u8], message: &[u8]) -> Result<Secret, Error> {
    bounded(&[key, message])?;
    let hmac =
        |hash| Secret::written(digest_size(hash), |tag| provider::hmac(hash, key, message, tag));
    timed(|| match algorithm {
        Mac::HmacSha256 => hmac(Hash::Sha256),
        Mac::HmacSha512 => hmac(Hash::Sha512),
        Mac::Blake2s128 => Secret::written(16, |tag| provider::blake2s(key, message, tag)),
    })
}

pub(crate) fn check_mac(algorithm: Mac, key: &[u8], message: &[u8], tag: &[u8]) -> bool {
    mac(algorithm, key, message).is_ok_and(|right| verdict(right.bytes().ct_eq(tag).into()))
}

pub(crate) fn sign(key: &impl Text, message: &[u8]) -> Result<Secret, Error> {
    bounded(&[message])?;
    Ok(Secret::from(&with_key(key, |key, prepared| provider::sign(key, prepared, message))?))
}

pub(crate) fn verifying_key<T: Text>(key: &impl Text) -> Result<T, Error> {
    Ok(T::copy_of(&with_key(key, provider::verifying_key)?))
}

pub(crate) fn check_signature(key: &[u8], message: &[u8], signature: &[u8]) -> bool {
    let (Ok(key), Ok(signature), Ok(())) = (exactly(key), exactly(signature), bounded(&[message]))
    else {
        return false;
    };
    verdict(timed(|| provider::verify(key, message, signature)))
}

pub(crate) fn dh_public<T: Text>(key: &impl Text) -> Result<T, Error> {
    Ok(T::copy_of(&with_key(key, provider::x25519_base)?))
}

pub(crate) fn dh_combine(element: &[u8], key: &impl Text) -> Result<Secret, Error> {
    let element = exactly(element)?;
    let combine = |shared: &mut [u8]| {
        with_key(key, |key, prepared| provider::x25519(key, prepared, element, shared))
    };
    Ok(derived(Secret::written(32, combine)?, &[key.buffer()]))
}

/// A SHA-256 digest that no protocol computes. Of `parts`, only the last may vary in length.
pub(crate) fn fingerprint(purpose: &str, parts: &[&[u8]]) -> Fingerprint {
    let mut message = Secret::default();
    for part in [b"owl runtime: ", purpose.as_bytes(), b"\0"].iter().chain(parts) {
        message.grow(part.len()).copy_from_slice(part);
    }
    let mut digest = Fingerprint::default();
    provider::hash(Hash::Sha256, message.bytes(), &mut digest).expect("SHA-256 takes any message");
    digest
}

/// It is one-way, so it may steer a look-up, and be stored.
pub(crate) fn key_fingerprint(key: &[u8]) -> Fingerprint {
    let digest = fingerprint("key", &[key]);
    released(&digest);
    // Read it back from the memory that the auditor saw.
    *std::hint::black_box(&digest)
}

#[cfg(test)]
mod tests;
