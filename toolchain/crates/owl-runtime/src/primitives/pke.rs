//! Public-key encryption: single-shot HPKE (RFC 9180) in base mode, with X25519, HKDF-SHA256 and
//! ChaCha20-Poly1305. A ciphertext is the ephemeral public key and then the AEAD's output.

use super::prelude::*;

model! {
    fn pk_encrypt(key: Value, message: Value, coins: Value) -> Value;
    fn pk_decrypt(key: Value, ciphertext: Value) -> Effect;
}

key_types! {
    /// `pkekey`
    Pke:
    /// An HPKE private key.
    DecryptionKey<32>,
    /// An HPKE public key.
    EncryptionKey = dh_public
}

verus! {

/// Single-shot HPKE (RFC 9180) in base mode, with the coins as the ephemeral key.
#[inline]
pub fn pk_encrypt(key: &impl Text, message: &impl Text, coins: &Secret)
    -> (r: Result<Public, Error>)
    ensures yields(r, model::pk_encrypt(key.val(), message.val(), coins.val())),
{ native!(native::seal(key.bytes(), coins, b"", b"", message.bytes())) }

impl<'a> Io<'a> {
    /// Release: whether it decrypts. The answer undoes `pk_encrypt`.
    #[track_caller]
    pub fn pk_decrypt(&mut self, key: &impl Text, ciphertext: &impl Text)
        -> (r: Result<Option<Secret>, Error>)
        requires expects(*old(self), model::pk_decrypt(key.val(), ciphertext.val())),
        ensures advances(*old(self), *final(self), r),
    { native!(self.checked(Check::Decryption, native::open(key, b"", b"", ciphertext.bytes())?)) }
}

} // verus!

#[cfg(not(verus_keep_ghost))]
pub(crate) mod native {
    use super::*;
    use crate::primitives::aead::native as aead;
    use crate::primitives::dh::kind::Dh;
    use crate::primitives::dh::native::{dh_combine, dh_public};
    use crate::primitives::hashing::native::{kdf, mac};

    impl Halves for kind::Pke {
        fn half_of(key: &Secret) -> Option<Public> {
            dh_public(key).ok()
        }

        fn is_half(bytes: &[u8]) -> Result<bool, Error> {
            Dh::is_half(bytes)
        }
    }

    const KEM: &[u8] = b"HPKE-v1KEM\x00\x20";
    const SUITE: &[u8] = b"HPKE-v1HPKE\x00\x20\x00\x01\x00\x03";

    fn joined(parts: &[&[u8]]) -> Secret {
        let mut whole = Secret::default();
        parts.iter().for_each(|part| whole.grow(part.len()).copy_from_slice(part));
        whole
    }

    /// `LabeledExtract` and then `LabeledExpand`. Each label comes with its operand.
    fn derive(
        suite: &[u8],
        salt: &[u8],
        ikm: [&[u8]; 2],
        info: [&[u8]; 2],
        length: u8,
    ) -> Result<Secret, Error> {
        let (ikm, info) =
            (joined(&[suite, ikm[0], ikm[1]]), joined(&[&[0, length], suite, info[0], info[1]]));
        kdf(Hash::Sha256, salt, ikm.bytes(), info.bytes(), length.into())
    }

    /// The AEAD's key and nonce.
    pub(crate) fn schedule(
        dh: &Secret,
        ephemeral: &[u8],
        recipient: &[u8],
        info: &[u8],
    ) -> Result<[Secret; 2], Error> {
        let keys = joined(&[ephemeral, recipient]);
        let shared =
            derive(KEM, b"", [b"eae_prk", dh.bytes()], [b"shared_secret", keys.bytes()], 32)?;
        let extract =
            |label: &[u8], value| mac(Mac::HmacSha256, b"", joined(&[SUITE, label, value]).bytes());
        let context = joined(&[
            &[0],
            extract(b"psk_id_hash", b"")?.bytes(),
            extract(b"info_hash", info)?.bytes(),
        ]);
        let expand = |label, length| {
            derive(SUITE, shared.bytes(), [b"secret", b""], [label, context.bytes()], length)
        };
        Ok([expand(b"key", 32)?, expand(b"base_nonce", 12)?])
    }

    pub(crate) fn seal(
        recipient: &[u8],
        coins: &Secret,
        info: &[u8],
        aad: &[u8],
        message: &[u8],
    ) -> Result<Public, Error> {
        let ephemeral: Public = dh_public(coins)?;
        let [key, nonce] = schedule(&dh_combine(recipient, coins)?, &ephemeral, recipient, info)?;
        aead::seal_after(ephemeral, Aead::ChaCha20Poly1305, &key, nonce.bytes(), aad, message)
    }

    /// A sender's key serves once, so only a forger, who may send one ephemeral key again and
    /// again, can reach a limit.
    pub(crate) fn open(
        key: &impl Text,
        info: &[u8],
        aad: &[u8],
        ciphertext: &[u8],
    ) -> Result<Option<Secret>, Error> {
        let Some((ephemeral, sealed)) = ciphertext.split_at_checked(32) else { return Ok(None) };
        let derive =
            || schedule(&dh_combine(ephemeral, key)?, ephemeral, &dh_public::<Public>(key)?, info);
        let Ok([key, nonce]) = derive() else { return Ok(None) };
        limits::decrypt(Aead::ChaCha20Poly1305, key.buffer(), aad.len() + sealed.len(), || {
            aead::open(Aead::ChaCha20Poly1305, &key, nonce.bytes(), aad, sealed)
        })
    }
}
