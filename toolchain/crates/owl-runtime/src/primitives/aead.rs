//! Authenticated encryption, with as little copying as the provider allows.

use super::prelude::*;

model! {
    fn encrypt(algorithm: Aead, key: Value, message: Value, coins: Value) -> Value;
    fn seal(algorithm: Aead, key: Value, nonce: Value, aad: Value, message: Value) -> Value;
    fn decrypt(algorithm: Aead, key: Value, ciphertext: Value) -> Effect;
    fn unseal(algorithm: Aead, key: Value, nonce: Value, aad: Value, ciphertext: Value) -> Effect;
}

key_types! {
    /// `enckey` or `st_aead`
    Enc:
    /// A key for authenticated encryption.
    EncKey<32>
}

verus! {

/// The coins, as nonce, and then the AEAD's output.
#[inline]
pub fn encrypt(algorithm: Aead, key: &impl Text, message: &impl Text, coins: &Secret)
    -> (r: Result<Public, Error>)
    ensures yields(r, model::encrypt(algorithm, key.val(), message.val(), coins.val())),
{ native!(encrypt_after(Public::default(), algorithm, key, message, coins)) }

/// The AEAD's output. A short nonce gets zeros in front.
#[inline]
pub fn seal(
    algorithm: Aead,
    key: &impl Text,
    nonce: &impl Text,
    aad: &impl Text,
    message: &impl Text,
) -> (r: Result<Public, Error>)
    ensures yields(r, model::seal(algorithm, key.val(), nonce.val(), aad.val(), message.val())),
{ native!(seal_after(Public::default(), algorithm, key, nonce, aad, message)) }

/// Appends what [`encrypt`] gives to `prefix`, encrypting straight into its buffer.
#[inline]
pub fn encrypt_after(
    prefix: Public,
    algorithm: Aead,
    key: &impl Text,
    message: &impl Text,
    coins: &Secret,
) -> (r: Result<Public, Error>)
    ensures yields(r, concat(
        prefix.val(),
        model::encrypt(algorithm, key.val(), message.val(), coins.val())
    )),
{ native!(native::encrypt_after(prefix, algorithm, key, message.bytes(), coins.bytes())) }

/// Appends what [`seal`] gives to `prefix`, encrypting straight into its buffer.
#[inline]
pub fn seal_after(
    prefix: Public,
    algorithm: Aead,
    key: &impl Text,
    nonce: &impl Text,
    aad: &impl Text,
    message: &impl Text,
) -> (r: Result<Public, Error>)
    ensures yields(r, concat(
        prefix.val(),
        model::seal(algorithm, key.val(), nonce.val(), aad.val(), message.val())
    )),
{ native!(native::seal_after(prefix, algorithm, key, nonce.bytes(), aad.bytes(), message.bytes())) }

impl<'a> Io<'a> {
    /// Release: whether it decrypts. The answer undoes `encrypt`.
    #[track_caller]
    pub fn decrypt(&mut self, algorithm: Aead, key: &impl Text, ciphertext: &impl Text)
        -> (r: Result<Option<Secret>, Error>)
        requires expects(*old(self), model::decrypt(algorithm, key.val(), ciphertext.val())),
        ensures advances(*old(self), *final(self), r),
    { native!({
        let length = ciphertext.buffer().len();
        let open = || native::decrypt(algorithm, key, ciphertext.bytes());
        self.checked(Check::Decryption, limits::decrypt(algorithm, key.buffer(), length, open)?)
    }) }

    /// Release: whether it decrypts. The answer undoes `seal`.
    #[track_caller]
    pub fn unseal(
        &mut self,
        algorithm: Aead,
        key: &impl Text,
        nonce: &impl Text,
        aad: &impl Text,
        ciphertext: &impl Text,
    ) -> (r: Result<Option<Secret>, Error>)
        requires expects(
            *old(self),
            model::unseal(algorithm, key.val(), nonce.val(), aad.val(), ciphertext.val())
        ),
        ensures advances(*old(self), *final(self), r),
    { native!({
        let length = aad.buffer().len() + ciphertext.buffer().len();
        let open = || native::open(algorithm, key, nonce.bytes(), aad.bytes(), ciphertext.bytes());
        self.checked(Check::Decryption, limits::decrypt(algorithm, key.buffer(), length, open)?)
    }) }

    /// As [`Self::decrypt`]. The message may take over the ciphertext's buffer.
    #[inline]
    #[track_caller]
    pub fn decrypt_in_place(&mut self, algorithm: Aead, key: &impl Text, ciphertext: impl Text)
        -> (r: Result<Option<Secret>, Error>)
        requires expects(*old(self), model::decrypt(algorithm, key.val(), ciphertext.val())),
        ensures advances(*old(self), *final(self), r),
    { native!({
        let length = ciphertext.buffer().len();
        let open = || native::decrypt_in_place(algorithm, key, ciphertext);
        self.checked(Check::Decryption, limits::decrypt(algorithm, key.buffer(), length, open)?)
    }) }

    /// As [`Self::unseal`]. The message may take over the ciphertext's buffer.
    #[inline]
    #[track_caller]
    pub fn unseal_in_place(
        &mut self,
        algorithm: Aead,
        key: &impl Text,
        nonce: &impl Text,
        aad: &impl Text,
        ciphertext: impl Text,
    ) -> (r: Result<Option<Secret>, Error>)
        requires expects(
            *old(self),
            model::unseal(algorithm, key.val(), nonce.val(), aad.val(), ciphertext.val())
        ),
        ensures advances(*old(self), *final(self), r),
    { native!({
        let length = aad.buffer().len() + ciphertext.buffer().len();
        let open = || native::open_in_place(algorithm, key, nonce.bytes(), aad.bytes(), ciphertext);
        self.checked(Check::Decryption, limits::decrypt(algorithm, key.buffer(), length, open)?)
    }) }
}

} // verus!

#[cfg(not(verus_keep_ghost))]
pub(crate) mod native {
    #[cfg(feature = "fast")]
    pub(crate) use super::provider::Schedules;
    use super::*;
    use crate::native::text::split;

    pub(crate) const NONCE: usize = 12;
    pub(super) const TAG: usize = 16;

    impl Halves for kind::Enc {}

    /// What sealing and opening have in common. The provider gives it its methods.
    pub(super) struct Cipher<'a> {
        pub algorithm: Aead,
        pub key: &'a Buffer,
        pub nonce: &'a [u8; NONCE],
        pub aad: &'a [u8],
    }

    #[inline]
    fn padded(nonce: &[u8]) -> Result<[u8; NONCE], Error> {
        let mut padded = [0; NONCE];
        // The counters' two sizes get copies of a fixed length.
        match nonce.len() {
            8 => padded[NONCE - 8..].copy_from_slice(nonce),
            NONCE => padded.copy_from_slice(nonce),
            length => {
                padded[NONCE.checked_sub(length).ok_or(Error::Length)?..].copy_from_slice(nonce)
            }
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
        let Some((ciphertext, tag)) = prefix.grow(message.len() + TAG).split_last_chunk_mut()
        else {
            return Err(Error::Length);
        };
        let cipher = Cipher { algorithm, key: key.buffer(), nonce: &nonce, aad };
        timed(|| cipher.seal(message, ciphertext, tag))?;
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
        let cipher = Cipher { algorithm, key, nonce: &nonce, aad };
        let open = |message: &mut [u8]| timed(|| cipher.open(ciphertext, tag, message));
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
        let cipher = Cipher { algorithm, key: key.buffer(), nonce: &nonce, aad };
        timed(|| cipher.open_in_place(text, tag)).ok()?;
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
}

#[cfg(not(any(verus_keep_ghost, feature = "fast")))]
mod provider {
    use libcrux_aes::{AesGcm128Key, AesGcm128Tag, AesGcm256Key, AesGcm256Tag};
    use libcrux_chacha20poly1305 as chacha;

    use super::native::{Cipher, TAG};
    use super::*;

    impl Cipher<'_> {
        pub(super) fn seal(
            &self,
            message: &[u8],
            ciphertext: &mut [u8],
            tag: &mut [u8; TAG],
        ) -> Result<(), Error> {
            let (key, nonce, aad) = (self.key.bytes(), self.nonce, self.aad);
            macro_rules! gcm {
                ($key:ty, $tag:ty) => {{
                    let (key, mut made) = (<$key>::from(*exactly(key)?), <$tag>::from([0; TAG]));
                    key.encrypt(ciphertext, &mut made, &(*nonce).into(), aad, message)
                        .map_err(refused)?;
                    *tag = *made.as_ref();
                }};
            }
            match self.algorithm {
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
            &self,
            ciphertext: &[u8],
            tag: &[u8; TAG],
            message: &mut [u8],
        ) -> Result<(), Error> {
            let (key, nonce, aad) = (self.key.bytes(), self.nonce, self.aad);
            macro_rules! gcm {
                ($key:ty) => {
                    <$key>::from(*exactly(key)?)
                        .decrypt(message, &(*nonce).into(), aad, ciphertext, &(*tag).into())
                        .is_ok()
                };
            }
            let is_authentic = match self.algorithm {
                Aead::ChaCha20Poly1305 => {
                    chacha::decrypt_detached(exactly(key)?, message, ciphertext, tag, aad, nonce)
                        .is_ok()
                }
                Aead::Aes128Gcm => gcm!(AesGcm128Key),
                Aead::Aes256Gcm => gcm!(AesGcm256Key),
            };
            if verdict(is_authentic) { Ok(()) } else { Err(Error::Misfit) }
        }
    }
}

#[cfg(feature = "fast")]
mod provider {
    use aws_lc_rs::aead::{self, Aad, LessSafeKey, Nonce, UnboundKey};
    use aws_lc_rs::error::Unspecified;

    use super::native::{Cipher, TAG};
    use super::*;

    /// A key's schedule for each algorithm.
    pub(crate) type Schedules = [OnceLock<Option<LessSafeKey>>; 3];

    #[cold]
    fn aead_key(algorithm: Aead, key: &[u8]) -> Option<LessSafeKey> {
        let algorithm = match algorithm {
            Aead::ChaCha20Poly1305 => &aead::CHACHA20_POLY1305,
            Aead::Aes128Gcm => &aead::AES_128_GCM,
            Aead::Aes256Gcm => &aead::AES_256_GCM,
        };
        UnboundKey::new(algorithm, key).map(LessSafeKey::new).ok()
    }

    impl Cipher<'_> {
        /// Runs `work` on the key's schedule, which is made once if the key can keep it.
        #[inline(always)]
        fn with_schedule(
            &self,
            work: impl FnOnce(&LessSafeKey, Nonce, Aad<&[u8]>) -> Result<(), Unspecified>,
        ) -> Result<(), Error> {
            let make = || aead_key(self.algorithm, self.key.bytes());
            let unkept;
            let schedule = match self.key.prepared() {
                Some(prepared) => prepared.aead[self.algorithm as usize].get_or_init(make),
                None => {
                    unkept = make();
                    &unkept
                }
            };
            let Some(schedule) = schedule else { return Err(Error::Length) };
            work(schedule, Nonce::assume_unique_for_key(*self.nonce), Aad::from(self.aad))
                .map_err(refused)
        }

        #[inline]
        pub(super) fn seal(
            &self,
            message: &[u8],
            ciphertext: &mut [u8],
            tag: &mut [u8; TAG],
        ) -> Result<(), Error> {
            self.with_schedule(|key, nonce, aad| {
                key.seal_out_of_place_scatter(nonce, aad, message, ciphertext, b"", tag)
            })
        }

        #[inline]
        pub(super) fn open(
            &self,
            ciphertext: &[u8],
            tag: &[u8; TAG],
            message: &mut [u8],
        ) -> Result<(), Error> {
            self.with_schedule(|key, nonce, aad| {
                key.open_separate_gather(nonce, aad, ciphertext, tag, message)
            })
        }

        #[inline]
        pub(super) fn open_in_place(&self, text: &mut [u8], tag: &[u8; TAG]) -> Result<(), Error> {
            self.with_schedule(|key, nonce, aad| {
                key.open_in_place_separate_tag(nonce, aad, tag, text).map(drop)
            })
        }
    }
}
