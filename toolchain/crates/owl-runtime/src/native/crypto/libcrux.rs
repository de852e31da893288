//! The default provider.

use std::sync::{Arc, OnceLock};

use libcrux_aes::{AesGcm128Key, AesGcm128Tag, AesGcm256Key, AesGcm256Tag};
use libcrux_blake2::Blake2sBuilder;
use libcrux_chacha20poly1305 as chacha;

use super::{NONCE, TAG, exactly, verdict};
use crate::native::account::Account;
use crate::native::buffer::Buffer;
use crate::{Aead, Error, Hash};

/// What is derived from a key once.
#[derive(Default)]
pub(crate) struct Prepared {
    pub(crate) account: OnceLock<Arc<Account>>,
    x25519_public: OnceLock<[u8; 32]>,
}

fn refused<E>(_: E) -> Error {
    Error::Length
}

pub(super) fn blake2s(key: &[u8], message: &[u8], digest: &mut [u8]) -> Result<(), Error> {
    let builder = Blake2sBuilder::new_keyed_dynamic(key).map_err(refused)?;
    let mut hasher = builder.build_var_digest_len(digest.len() as u8).map_err(refused)?;
    hasher.update(message).map_err(refused)?;
    hasher.finalize(digest).map(drop).map_err(refused)
}

pub(super) fn hash(algorithm: Hash, message: &[u8], digest: &mut [u8]) -> Result<(), Error> {
    match algorithm {
        Hash::Sha256 => libcrux_sha2::Algorithm::Sha256.hash(message, digest),
        Hash::Sha512 => libcrux_sha2::Algorithm::Sha512.hash(message, digest),
        Hash::Blake2s => blake2s(b"", message, digest)?,
    }
    Ok(())
}

pub(super) fn hmac(
    algorithm: Hash,
    key: &[u8],
    message: &[u8],
    tag: &mut [u8],
) -> Result<(), Error> {
    match algorithm {
        Hash::Sha256 => libcrux_hmac::hmac_sha2_256(tag.try_into().map_err(refused)?, key, message),
        Hash::Sha512 => libcrux_hmac::hmac_sha2_512(tag.try_into().map_err(refused)?, key, message),
        Hash::Blake2s => super::blake2s::hmac(key, [message, b"", b""], tag)?,
    }
    Ok(())
}

pub(super) fn hkdf(
    algorithm: Hash,
    salt: &[u8],
    ikm: &[u8],
    info: &[u8],
    output: &mut [u8],
) -> Result<(), Error> {
    let algorithm = match algorithm {
        Hash::Sha256 => libcrux_hkdf::Algorithm::Sha256,
        Hash::Sha512 => libcrux_hkdf::Algorithm::Sha512,
        Hash::Blake2s => return super::blake2s::hkdf(salt, ikm, info, output),
    };
    libcrux_hkdf::hkdf(algorithm, output, salt, ikm, info).map_err(refused)
}

pub(super) fn sign(key: &[u8; 32], _: &Prepared, message: &[u8]) -> Result<[u8; 64], Error> {
    libcrux_ed25519::sign(message, key).map_err(refused)
}

pub(super) fn verifying_key(key: &[u8; 32], _: &Prepared) -> Result<[u8; 32], Error> {
    let mut public = [0; 32];
    libcrux_ed25519::secret_to_public(&mut public, key);
    Ok(public)
}

pub(super) fn verify(key: &[u8; 32], message: &[u8], signature: &[u8; 64]) -> bool {
    libcrux_ed25519::verify(message, key, signature).is_ok()
}

pub(super) fn x25519_base(key: &[u8; 32], prepared: &Prepared) -> Result<[u8; 32], Error> {
    Ok(*prepared.x25519_public.get_or_init(|| {
        let mut public = [0; 32];
        libcrux_curve25519::secret_to_public(&mut public, key);
        public
    }))
}

pub(super) fn x25519(
    key: &[u8; 32],
    _: &Prepared,
    element: &[u8; 32],
    shared: &mut [u8],
) -> Result<(), Error> {
    let is_strong =
        libcrux_curve25519::ecdh(shared.try_into().map_err(refused)?, element, key).is_ok();
    if verdict(is_strong) { Ok(()) } else { Err(Error::WeakElement) }
}

pub(super) fn seal(
    algorithm: Aead,
    key: &Buffer,
    nonce: &[u8; NONCE],
    aad: &[u8],
    message: &[u8],
    ciphertext: &mut [u8],
    tag: &mut [u8; TAG],
) -> Result<(), Error> {
    let key = key.bytes();
    macro_rules! gcm {
        ($key:ty, $tag:ty) => {{
            let (key, mut made) = (<$key>::from(*exactly(key)?), <$tag>::from([0; TAG]));
            key.encrypt(ciphertext, &mut made, &(*nonce).into(), aad, message).map_err(refused)?;
            *tag = *made.as_ref();
        }};
    }
    match algorithm {
        Aead::ChaCha20Poly1305 => {
            chacha::encrypt_detached(exactly(key)?, message, ciphertext, tag, aad, nonce)
                .map_err(refused)?;
        }
        Aead::Aes128Gcm => gcm!(AesGcm128Key, AesGcm128Tag),
        Aead::Aes256Gcm => gcm!(AesGcm256Key, AesGcm256Tag),
    }
    Ok(())
}

pub(super) fn open(
    algorithm: Aead,
    key: &Buffer,
    nonce: &[u8; NONCE],
    aad: &[u8],
    ciphertext: &[u8],
    tag: &[u8; TAG],
    message: &mut [u8],
) -> Result<(), Error> {
    let key = key.bytes();
    macro_rules! gcm {
        ($key:ty) => {
            <$key>::from(*exactly(key)?)
                .decrypt(message, &(*nonce).into(), aad, ciphertext, &(*tag).into())
                .is_ok()
        };
    }
    let is_authentic = match algorithm {
        Aead::ChaCha20Poly1305 => {
            chacha::decrypt_detached(exactly(key)?, message, ciphertext, tag, aad, nonce).is_ok()
        }
        Aead::Aes128Gcm => gcm!(AesGcm128Key),
        Aead::Aes256Gcm => gcm!(AesGcm256Key),
    };
    if verdict(is_authentic) { Ok(()) } else { Err(Error::Misfit) }
}
