//! Authenticated encryption, with as little copying as the provider allows.

use super::{Inspect, NONCE, TAG, bounded, exactly, provider, timed};
use crate::native::limits;
use crate::native::text::split;
use crate::{Aead, Error, Public, Secret, Text};

#[inline]
fn padded(nonce: &[u8]) -> Result<[u8; NONCE], Error> {
    let mut padded = [0; NONCE];
    // The counters' two sizes get copies of a fixed length.
    match nonce.len() {
        8 => padded[NONCE - 8..].copy_from_slice(nonce),
        NONCE => padded.copy_from_slice(nonce),
        length => padded[NONCE.checked_sub(length).ok_or(Error::Length)?..].copy_from_slice(nonce),
    }
    Ok(padded)
}

#[inline]
pub(crate) fn seal_after(
    mut prefix: Public,
    algorithm: Aead,
    key: &impl Text,
    nonce: &[u8],
    aad: &[u8],
    message: &[u8],
) -> Result<Public, Error> {
    bounded(&[aad, message])?;
    let nonce = padded(nonce)?;
    limits::encrypt(algorithm, key.buffer(), aad.len(), message.len())?;
    let Some((ciphertext, tag)) = prefix.grow(message.len() + TAG).split_last_chunk_mut() else {
        return Err(Error::Length);
    };
    timed(|| provider::seal(algorithm, key.buffer(), &nonce, aad, message, ciphertext, tag))?;
    Ok(prefix)
}

pub(crate) fn open(
    algorithm: Aead,
    key: &impl Text,
    nonce: &[u8],
    aad: &[u8],
    sealed: &[u8],
) -> Option<Secret> {
    bounded(&[aad, sealed]).ok()?;
    let (key, nonce, (ciphertext, tag)) =
        (key.buffer(), padded(nonce).ok()?, sealed.split_last_chunk()?);
    let open = |message: &mut [u8]| {
        timed(|| provider::open(algorithm, key, &nonce, aad, ciphertext, tag, message))
    };
    Secret::written(ciphertext.len(), open).ok()
}

/// As [`open`], but in the ciphertext's own buffer if that has no other owner.
#[cfg(feature = "fast")]
#[inline]
pub(crate) fn open_in_place(
    algorithm: Aead,
    key: &impl Text,
    nonce: &[u8],
    aad: &[u8],
    mut sealed: impl Text,
) -> Option<Secret> {
    let length = sealed.buffer().len().checked_sub(TAG)?;
    let Some(bytes) = sealed.buffer_mut().for_overwriting(length) else {
        return open(algorithm, key, nonce, aad, sealed.bytes());
    };
    bounded(&[aad, bytes]).ok()?;
    let (nonce, (text, tag)) = (padded(nonce).ok()?, bytes.split_last_chunk_mut()?);
    timed(|| provider::open_in_place(algorithm, key.buffer(), &nonce, aad, text, tag)).ok()?;
    let mut message = Secret(std::mem::take(sealed.buffer_mut()));
    message.0.narrow(0..length, true);
    Some(message)
}

/// libcrux always writes to a second buffer.
#[cfg(not(feature = "fast"))]
#[inline]
pub(crate) fn open_in_place(
    algorithm: Aead,
    key: &impl Text,
    nonce: &[u8],
    aad: &[u8],
    sealed: impl Text,
) -> Option<Secret> {
    open(algorithm, key, nonce, aad, sealed.bytes())
}

pub(crate) fn encrypt_after(
    mut prefix: Public,
    algorithm: Aead,
    key: &impl Text,
    message: &[u8],
    coins: &[u8],
) -> Result<Public, Error> {
    limits::draw_nonce(algorithm, key.buffer())?;
    prefix.grow(NONCE).copy_from_slice(exactly::<NONCE>(coins)?);
    seal_after(prefix, algorithm, key, coins, b"", message)
}

pub(crate) fn decrypt(algorithm: Aead, key: &impl Text, ciphertext: &[u8]) -> Option<Secret> {
    let (nonce, sealed) = ciphertext.split_at_checked(NONCE)?;
    open(algorithm, key, nonce, b"", sealed)
}

pub(crate) fn decrypt_in_place(
    algorithm: Aead,
    key: &impl Text,
    ciphertext: impl Text,
) -> Option<Secret> {
    let (nonce, sealed) = split(ciphertext, NONCE as u64)?;
    open_in_place(algorithm, key, nonce.bytes(), b"", sealed)
}
