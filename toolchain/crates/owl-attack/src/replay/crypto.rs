//! The algorithms of a generated crate, on plain bytes. Each comes from a library.
//!
//! `Err(Stop)` is where a crate would stop its def with an error, as for a key of the wrong length.

use aes_gcm::{Aes128Gcm, Aes256Gcm};
use blake2::digest::consts::U16;
use blake2::{Blake2s256, Blake2sMac};
use chacha20::ChaCha20;
use chacha20::cipher::{KeyIvInit, StreamCipher};
use chacha20poly1305::ChaCha20Poly1305;
use chacha20poly1305::aead::{self, KeyInit, Payload};
use curve25519_dalek::scalar::clamp_integer;
use curve25519_dalek::{MontgomeryPoint, Scalar};
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use hkdf::SimpleHkdf;
use hmac::Hmac;
use hpke::rand_core::{self, CryptoRng, RngCore};
use hpke::{Deserializable, OpModeR, OpModeS, Serializable};
use ml_kem::kem::Decapsulate;
use ml_kem::{EncapsulateDeterministic, EncodedSizeUser, KemCore, MlKem768};
use owl_resolve::ir::PublicKey;
use owl_resolve::suite::{Aead, Group, Hash, Mac};
use sha2::{Digest, Sha256, Sha512};

/// The operation has no result on these arguments.
#[derive(Clone, Copy, Debug)]
pub struct Stop;

pub type Outcome<T = Vec<u8>> = Result<T, Stop>;

type Hpke = hpke::kem::X25519HkdfSha256;
type HpkeCipher = hpke::aead::ChaCha20Poly1305;
type HpkeKdf = hpke::kdf::HkdfSha256;

fn exactly<const N: usize>(bytes: &[u8]) -> Outcome<[u8; N]> {
    bytes.try_into().map_err(|_| Stop)
}

/// Bytes that look random, and are the same for the same seed.
pub fn expand(seed: &[u8], length: usize) -> Vec<u8> {
    let mut stream = vec![0; length];
    ChaCha20::new(&Sha256::digest(seed), &[0; 12].into()).apply_keystream(&mut stream);
    stream
}

pub fn hash(algorithm: Hash, data: &[u8]) -> Vec<u8> {
    match algorithm {
        Hash::Sha256 => Sha256::digest(data).to_vec(),
        Hash::Sha512 => Sha512::digest(data).to_vec(),
        Hash::Blake2s => Blake2s256::digest(data).to_vec(),
    }
}

/// The first `length` bytes of HKDF's stream.
pub fn kdf(algorithm: Hash, [salt, material, info]: [&[u8]; 3], length: usize) -> Outcome {
    let mut stream = vec![0; length];
    let salt = Some(salt);
    let done = match algorithm {
        Hash::Sha256 => SimpleHkdf::<Sha256>::new(salt, material).expand(info, &mut stream),
        Hash::Sha512 => SimpleHkdf::<Sha512>::new(salt, material).expand(info, &mut stream),
        Hash::Blake2s => SimpleHkdf::<Blake2s256>::new(salt, material).expand(info, &mut stream),
    };
    done.map(|()| stream).map_err(|_| Stop)
}

pub fn mac(algorithm: Mac, key: &[u8], message: &[u8]) -> Outcome {
    fn tag<M: hmac::Mac + KeyInit>(key: &[u8], message: &[u8]) -> Outcome {
        let keyed = <M as KeyInit>::new_from_slice(key).map_err(|_| Stop)?;
        Ok(keyed.chain_update(message).finalize().into_bytes().to_vec())
    }
    match algorithm {
        Mac::HmacSha256 => tag::<Hmac<Sha256>>(key, message),
        Mac::HmacSha512 => tag::<Hmac<Sha512>>(key, message),
        Mac::Blake2s128 => tag::<Blake2sMac<U16>>(key, message),
    }
}

#[derive(Clone, Copy)]
pub enum Direction {
    Seal,
    Open,
}

/// `None` if a ciphertext does not open.
pub fn cipher(
    algorithm: Aead,
    direction: Direction,
    key: &[u8],
    nonce: &[u8],
    aad: &[u8],
    text: &[u8],
) -> Outcome<Option<Vec<u8>>> {
    fn run<A: aead::Aead + KeyInit>(
        direction: Direction,
        key: &[u8],
        nonce: &[u8],
        payload: Payload,
    ) -> Outcome<Option<Vec<u8>>> {
        let cipher = A::new_from_slice(key).map_err(|_| Stop)?;
        Ok(match direction {
            Direction::Seal => cipher.encrypt(nonce.into(), payload).ok(),
            Direction::Open => cipher.decrypt(nonce.into(), payload).ok(),
        })
    }
    let (nonce, payload) = (&full_nonce(nonce)?, Payload { msg: text, aad });
    match algorithm {
        Aead::ChaCha20Poly1305 => run::<ChaCha20Poly1305>(direction, key, nonce, payload),
        Aead::Aes128Gcm => run::<Aes128Gcm>(direction, key, nonce, payload),
        Aead::Aes256Gcm => run::<Aes256Gcm>(direction, key, nonce, payload),
    }
}

/// A short nonce gets zeros in front.
pub fn full_nonce(nonce: &[u8]) -> Outcome<[u8; 12]> {
    let mut full = [0; 12];
    let start = full.len().checked_sub(nonce.len()).ok_or(Stop)?;
    full[start..].copy_from_slice(nonce);
    Ok(full)
}

pub fn public_key(kind: PublicKey, secret: &[u8]) -> Outcome {
    Ok(match kind {
        PublicKey::Vk => {
            SigningKey::from_bytes(&exactly(secret)?).verifying_key().to_bytes().into()
        }
        PublicKey::EncPk | PublicKey::DhPk => {
            MontgomeryPoint::mul_base_clamped(exactly(secret)?).to_bytes().into()
        }
        PublicKey::KemPk => kem_keys(secret)?.1.as_bytes().to_vec(),
    })
}

/// X25519. A point of small order gives zero, which is refused.
pub fn dh_combine(element: &[u8], exponent: &[u8]) -> Outcome {
    let shared = MontgomeryPoint(exactly(element)?).mul_clamped(exactly(exponent)?).to_bytes();
    if shared == [0; 32] { Err(Stop) } else { Ok(shared.into()) }
}

/// Raises the element to the inverse of the exponent, modulo the order of the generator.
pub fn dh_root(element: &[u8], exponent: &[u8]) -> Outcome {
    let inverse = Scalar::from_bytes_mod_order(clamp_integer(exactly(exponent)?)).invert();
    Ok((MontgomeryPoint(exactly(element)?) * inverse).to_bytes().into())
}

pub fn is_group_element(group: Group, bytes: &[u8]) -> bool {
    let Ok(encoding) = exactly(bytes) else { return false };
    match group {
        Group::X25519 => dh_combine(bytes, &[1; 32]).is_ok(),
        Group::PrimeOrder => MontgomeryPoint(encoding).to_edwards(0).is_some_and(|point| {
            let is_canonical = point.to_montgomery().to_bytes() == encoding;
            is_canonical && point.is_torsion_free() && !point.is_small_order()
        }),
    }
}

pub fn sign(key: &[u8], message: &[u8]) -> Outcome {
    Ok(SigningKey::from_bytes(&exactly(key)?).sign(message).to_bytes().into())
}

pub fn verify(key: &[u8], message: &[u8], signature: &[u8]) -> Outcome<bool> {
    let (key, signature) =
        (VerifyingKey::from_bytes(&exactly(key)?), Signature::from_slice(signature));
    Ok(key.and_then(|key| key.verify_strict(message, &signature?)).is_ok())
}

/// Gives HPKE its ephemeral key from a seed.
struct Coins(Vec<u8>);

impl CryptoRng for Coins {}

impl RngCore for Coins {
    fn next_u32(&mut self) -> u32 {
        rand_core::impls::next_u32_via_fill(self)
    }

    fn next_u64(&mut self) -> u64 {
        rand_core::impls::next_u64_via_fill(self)
    }

    fn fill_bytes(&mut self, bytes: &mut [u8]) {
        let mut stream = expand(&self.0, bytes.len() + 32);
        self.0 = stream.split_off(bytes.len());
        bytes.copy_from_slice(&stream);
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), rand_core::Error> {
        self.fill_bytes(bytes);
        Ok(())
    }
}

/// HPKE's base mode: the ephemeral public key, and then the cipher's output.
pub fn pk_encrypt(key: &[u8], message: &[u8], coins: &[u8]) -> Outcome {
    let key = <Hpke as hpke::Kem>::PublicKey::from_bytes(key).map_err(|_| Stop)?;
    let (ephemeral, sealed) = hpke::single_shot_seal::<HpkeCipher, HpkeKdf, Hpke, _>(
        &OpModeS::Base,
        &key,
        b"",
        message,
        b"",
        &mut Coins(coins.into()),
    )
    .map_err(|_| Stop)?;
    Ok([&ephemeral.to_bytes()[..], &sealed].concat())
}

pub fn pk_decrypt(key: &[u8], ciphertext: &[u8]) -> Outcome<Option<Vec<u8>>> {
    let key = <Hpke as hpke::Kem>::PrivateKey::from_bytes(key).map_err(|_| Stop)?;
    Ok(ciphertext.split_at_checked(32).and_then(|(ephemeral, sealed)| {
        let ephemeral = <Hpke as hpke::Kem>::EncappedKey::from_bytes(ephemeral).ok()?;
        let mode = OpModeR::Base;
        hpke::single_shot_open::<HpkeCipher, HpkeKdf, Hpke>(
            &mode, &key, &ephemeral, b"", sealed, b"",
        )
        .ok()
    }))
}

type EncapsulationKey = <MlKem768 as KemCore>::EncapsulationKey;

fn kem_keys(seed: &[u8]) -> Outcome<(<MlKem768 as KemCore>::DecapsulationKey, EncapsulationKey)> {
    let (d, z) = seed.split_at_checked(32).ok_or(Stop)?;
    Ok(MlKem768::generate_deterministic(&exactly::<32>(d)?.into(), &exactly::<32>(z)?.into()))
}

/// ML-KEM-768's ciphertext, and its secret.
pub fn encapsulate(key: &[u8], coins: &[u8]) -> Outcome<(Vec<u8>, Vec<u8>)> {
    let decoded = EncapsulationKey::from_bytes(key.try_into().map_err(|_| Stop)?);
    // FIPS 203 refuses a key whose coefficients are not reduced.
    if decoded.as_bytes()[..] != *key {
        return Err(Stop);
    }
    let (ciphertext, secret) =
        decoded.encapsulate_deterministic(&exactly::<32>(coins)?.into()).map_err(|_| Stop)?;
    Ok((ciphertext.to_vec(), secret.to_vec()))
}

/// `None` only for a ciphertext of the wrong length.
pub fn decapsulate(key: &[u8], ciphertext: &[u8]) -> Outcome<Option<Vec<u8>>> {
    let (key, _) = kem_keys(key)?;
    let secret = ciphertext.try_into().ok().and_then(|it| key.decapsulate(it).ok());
    Ok(secret.map(|secret| secret.to_vec()))
}
