//! The `fast` provider: AWS-LC, and `blake2s_simd` for the one primitive that it lacks.

use std::sync::{Arc, OnceLock};

use aws_lc_rs::aead::{self, Aad, LessSafeKey, Nonce, UnboundKey};
use aws_lc_rs::agreement::{self, PrivateKey, X25519};
use aws_lc_rs::error::Unspecified;
use aws_lc_rs::signature::{self, ED25519, Ed25519KeyPair, KeyPair};
use aws_lc_rs::{digest, hkdf, hmac};

use super::{NONCE, TAG, exactly};
use crate::native::account::Account;
use crate::native::buffer::Buffer;
use crate::{Aead, Error, Hash};

/// What is derived from a key once. AWS-LC computes the public key whenever it reads a private one.
#[derive(Default)]
pub(crate) struct Prepared {
    pub(crate) account: OnceLock<Arc<Account>>,
    x25519: OnceLock<Option<PrivateKey>>,
    ed25519: OnceLock<Option<Ed25519KeyPair>>,
    /// By algorithm.
    aead: [OnceLock<Option<LessSafeKey>>; 3],
}

impl Prepared {
    fn x25519(&self, key: &[u8; 32]) -> Result<&PrivateKey, Error> {
        self.x25519
            .get_or_init(|| PrivateKey::from_private_key(&X25519, key).ok())
            .as_ref()
            .ok_or(Error::Length)
    }

    fn ed25519(&self, key: &[u8; 32]) -> Result<&Ed25519KeyPair, Error> {
        self.ed25519
            .get_or_init(|| Ed25519KeyPair::from_seed_unchecked(key).ok())
            .as_ref()
            .ok_or(Error::Length)
    }
}

fn refused<E>(_: E) -> Error {
    Error::Length
}

pub(super) fn blake2s(key: &[u8], message: &[u8], digest: &mut [u8]) -> Result<(), Error> {
    if key.len() > blake2s_simd::KEYBYTES {
        return Err(Error::Length);
    }
    digest.copy_from_slice(
        blake2s_simd::Params::new().hash_length(digest.len()).key(key).hash(message).as_bytes(),
    );
    Ok(())
}

fn sha2(algorithm: Hash) -> Option<hkdf::Algorithm> {
    match algorithm {
        Hash::Sha256 => Some(hkdf::HKDF_SHA256),
        Hash::Sha512 => Some(hkdf::HKDF_SHA512),
        Hash::Blake2s => None,
    }
}

pub(super) fn hash(algorithm: Hash, message: &[u8], digest: &mut [u8]) -> Result<(), Error> {
    let Some(sha2) = sha2(algorithm) else { return blake2s(b"", message, digest) };
    digest.copy_from_slice(
        digest::digest(sha2.hmac_algorithm().digest_algorithm(), message).as_ref(),
    );
    Ok(())
}

pub(super) fn hmac(
    algorithm: Hash,
    key: &[u8],
    message: &[u8],
    tag: &mut [u8],
) -> Result<(), Error> {
    let Some(sha2) = sha2(algorithm) else {
        return super::blake2s::hmac(key, [message, b"", b""], tag);
    };
    tag.copy_from_slice(hmac::sign(&hmac::Key::new(sha2.hmac_algorithm(), key), message).as_ref());
    Ok(())
}

struct Length(usize);

impl hkdf::KeyType for Length {
    fn len(&self) -> usize {
        self.0
    }
}

pub(super) fn hkdf(
    algorithm: Hash,
    salt: &[u8],
    ikm: &[u8],
    info: &[u8],
    output: &mut [u8],
) -> Result<(), Error> {
    let Some(sha2) = sha2(algorithm) else { return super::blake2s::hkdf(salt, ikm, info, output) };
    let key = hkdf::Salt::new(sha2, salt).extract(ikm);
    key.expand(&[info], Length(output.len()))
        .and_then(|material| material.fill(output))
        .map_err(refused)
}

pub(super) fn sign(key: &[u8; 32], prepared: &Prepared, message: &[u8]) -> Result<[u8; 64], Error> {
    let pair = prepared.ed25519(key)?;
    exactly(pair.try_sign(message).map_err(refused)?.as_ref()).copied()
}

pub(super) fn verifying_key(key: &[u8; 32], prepared: &Prepared) -> Result<[u8; 32], Error> {
    exactly(prepared.ed25519(key)?.public_key().as_ref()).copied()
}

pub(super) fn verify(key: &[u8; 32], message: &[u8], signature: &[u8; 64]) -> bool {
    signature::UnparsedPublicKey::new(&ED25519, key).verify(message, signature).is_ok()
}

pub(super) fn x25519_base(key: &[u8; 32], prepared: &Prepared) -> Result<[u8; 32], Error> {
    let key = prepared.x25519(key)?;
    exactly(key.compute_public_key().map_err(refused)?.as_ref()).copied()
}

pub(super) fn x25519(
    key: &[u8; 32],
    prepared: &Prepared,
    element: &[u8; 32],
    shared: &mut [u8],
) -> Result<(), Error> {
    let key = prepared.x25519(key)?;
    agreement::agree(
        key,
        agreement::UnparsedPublicKey::new(&X25519, element),
        Error::WeakElement,
        |result| {
            shared.copy_from_slice(result);
            Ok(())
        },
    )
}

#[cold]
fn aead_key(algorithm: Aead, key: &[u8]) -> Option<LessSafeKey> {
    let algorithm = match algorithm {
        Aead::ChaCha20Poly1305 => &aead::CHACHA20_POLY1305,
        Aead::Aes128Gcm => &aead::AES_128_GCM,
        Aead::Aes256Gcm => &aead::AES_256_GCM,
    };
    UnboundKey::new(algorithm, key).map(LessSafeKey::new).ok()
}

/// Runs `cipher` on the key's schedule, which is made once if the key can keep it.
#[inline(always)]
fn with_schedule(
    algorithm: Aead,
    key: &Buffer,
    cipher: impl FnOnce(&LessSafeKey) -> Result<(), Unspecified>,
) -> Result<(), Error> {
    let unkept;
    let schedule = match key.prepared() {
        Some(prepared) => {
            prepared.aead[algorithm as usize].get_or_init(|| aead_key(algorithm, key.bytes()))
        }
        None => {
            unkept = aead_key(algorithm, key.bytes());
            &unkept
        }
    };
    let Some(schedule) = schedule else { return Err(Error::Length) };
    cipher(schedule).map_err(refused)
}

#[inline]
pub(super) fn seal(
    algorithm: Aead,
    key: &Buffer,
    nonce: &[u8; NONCE],
    aad: &[u8],
    message: &[u8],
    ciphertext: &mut [u8],
    tag: &mut [u8; TAG],
) -> Result<(), Error> {
    let (nonce, aad) = (Nonce::assume_unique_for_key(*nonce), Aad::from(aad));
    with_schedule(algorithm, key, |key| {
        key.seal_out_of_place_scatter(nonce, aad, message, ciphertext, b"", tag)
    })
}

#[inline]
pub(super) fn open(
    algorithm: Aead,
    key: &Buffer,
    nonce: &[u8; NONCE],
    aad: &[u8],
    ciphertext: &[u8],
    tag: &[u8; TAG],
    message: &mut [u8],
) -> Result<(), Error> {
    let (nonce, aad) = (Nonce::assume_unique_for_key(*nonce), Aad::from(aad));
    with_schedule(algorithm, key, |key| {
        key.open_separate_gather(nonce, aad, ciphertext, tag, message)
    })
}

#[inline]
pub(super) fn open_in_place(
    algorithm: Aead,
    key: &Buffer,
    nonce: &[u8; NONCE],
    aad: &[u8],
    text: &mut [u8],
    tag: &[u8; TAG],
) -> Result<(), Error> {
    let (nonce, aad) = (Nonce::assume_unique_for_key(*nonce), Aad::from(aad));
    with_schedule(algorithm, key, |key| {
        key.open_in_place_separate_tag(nonce, aad, tag, text).map(drop)
    })
}
