//! What is made of a hash function: digests, key derivation and MACs.

use super::prelude::*;

model! {
    fn hash(algorithm: Hash, x: Value) -> Value;
    fn kdf(algorithm: Hash, salt: Value, ikm: Value, info: Value, n: Value) -> Value;
    fn mac(algorithm: Mac, key: Value, message: Value) -> Value;
    fn check_mac(algorithm: Mac, key: Value, message: Value, tag: Value) -> Effect;
}

key_types! {
    /// `kdf` or `dualkdf`
    Kdf:
    /// A key for key derivation, such as a pre-shared key.
    KdfKey<32>;

    /// `mackey`
    Mac:
    /// A key for a MAC.
    MacKey<64>
}

verus! {

/// A collision-resistant hash.
#[inline]
pub fn hash<T: Text>(algorithm: Hash, x: &T) -> (r: Result<T, Error>)
    ensures yields(r, model::hash(algorithm, x.val())),
{ native!(Ok(derived(native::hash(algorithm, x.bytes())?, &[x.buffer()]))) }

/// `n` bytes of HKDF (RFC 5869).
#[inline]
pub fn kdf(algorithm: Hash, salt: &impl Text, ikm: &impl Text, info: &impl Text, n: u64)
    -> (r: Result<Secret, Error>)
    ensures yields(r, model::kdf(algorithm, salt.val(), ikm.val(), info.val(), n.val())),
{ native!({
    let output = native::kdf(algorithm, salt.bytes(), ikm.bytes(), info.bytes(), n)?;
    Ok(derived(output, &[salt.buffer(), ikm.buffer(), info.buffer()]))
}) }

/// A tag may reveal its message, so it is secret until released.
#[inline]
pub fn mac(algorithm: Mac, key: &impl Text, message: &impl Text) -> (r: Result<Secret, Error>)
    ensures yields(r, model::mac(algorithm, key.val(), message.val())),
{ native!(native::mac(algorithm, key.bytes(), message.bytes())) }

impl<'a> Io<'a> {
    /// Release: whether the tag is right. If so, the answer holds the message.
    #[track_caller]
    pub fn check_mac<T: Text>(
        &mut self,
        algorithm: Mac,
        key: &impl Text,
        message: &T,
        tag: &impl Text,
    ) -> (r: Result<Option<T>, Error>)
        requires expects(
            *old(self),
            model::check_mac(algorithm, key.val(), message.val(), tag.val())
        ),
        ensures advances(*old(self), *final(self), r),
    { native!({
        let is_right = native::check_mac(algorithm, key.bytes(), message.bytes(), tag.bytes());
        self.checked(Check::Tag, is_right.then(|| message.clone()))
    }) }
}

} // verus!

#[cfg(not(verus_keep_ghost))]
pub(crate) mod native {
    use subtle::ConstantTimeEq;

    pub(crate) use super::provider::blake2s;
    use super::*;
    use crate::native::audit::released;
    use crate::native::ledger::Fingerprint;

    impl Halves for kind::Kdf {}
    impl Halves for kind::Mac {}

    /// The hashes for which each provider has an HMAC and an HKDF of its own.
    #[derive(Clone, Copy)]
    pub(super) enum Sha2 {
        Sha256,
        Sha512,
    }

    impl Sha2 {
        fn of(algorithm: Hash) -> Option<Self> {
            match algorithm {
                Hash::Sha256 => Some(Self::Sha256),
                Hash::Sha512 => Some(Self::Sha512),
                Hash::Blake2s => None,
            }
        }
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
            timed(|| match Sha2::of(algorithm) {
                Some(sha2) => {
                    sha2.hash(message, digest);
                    Ok(())
                }
                None => blake2s(b"", message, digest),
            })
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
            timed(|| match Sha2::of(algorithm) {
                Some(sha2) => sha2.hkdf([salt, ikm, info], output),
                None => crate::native::crypto::blake2s::hkdf(salt, ikm, info, output),
            })
        })
    }

    pub(crate) fn mac(algorithm: Mac, key: &[u8], message: &[u8]) -> Result<Secret, Error> {
        bounded(&[key, message])?;
        timed(|| match algorithm {
            Mac::HmacSha256 => Secret::written(32, |tag| Sha2::Sha256.hmac(key, message, tag)),
            Mac::HmacSha512 => Secret::written(64, |tag| Sha2::Sha512.hmac(key, message, tag)),
            Mac::Blake2s128 => Secret::written(16, |tag| blake2s(key, message, tag)),
        })
    }

    pub(crate) fn check_mac(algorithm: Mac, key: &[u8], message: &[u8], tag: &[u8]) -> bool {
        mac(algorithm, key, message).is_ok_and(|right| verdict(right.bytes().ct_eq(tag).into()))
    }

    /// A SHA-256 digest that no protocol computes. Of `parts`, only the last may vary in length.
    pub(crate) fn fingerprint(purpose: &str, parts: &[&[u8]]) -> Fingerprint {
        let mut message = Secret::default();
        for part in [b"owl runtime: ", purpose.as_bytes(), b"\0"].iter().chain(parts) {
            message.grow(part.len()).copy_from_slice(part);
        }
        let mut digest = Fingerprint::default();
        Sha2::Sha256.hash(message.bytes(), &mut digest);
        digest
    }

    /// It is one-way, so it may steer a look-up, and be stored.
    pub(crate) fn key_fingerprint(key: &[u8]) -> Fingerprint {
        let digest = fingerprint("key", &[key]);
        released(&digest);
        // Read it back from the memory that the auditor saw.
        *std::hint::black_box(&digest)
    }
}

#[cfg(not(any(verus_keep_ghost, feature = "fast")))]
mod provider {
    use libcrux_blake2::Blake2sBuilder;

    use super::native::Sha2;
    use super::*;

    pub(crate) fn blake2s(key: &[u8], message: &[u8], digest: &mut [u8]) -> Result<(), Error> {
        let builder = Blake2sBuilder::new_keyed_dynamic(key).map_err(refused)?;
        let mut hasher = builder.build_var_digest_len(digest.len() as u8).map_err(refused)?;
        hasher.update(message).map_err(refused)?;
        hasher.finalize(digest).map(drop).map_err(refused)
    }

    impl Sha2 {
        pub(super) fn hash(self, message: &[u8], digest: &mut [u8]) {
            match self {
                Self::Sha256 => libcrux_sha2::Algorithm::Sha256.hash(message, digest),
                Self::Sha512 => libcrux_sha2::Algorithm::Sha512.hash(message, digest),
            }
        }

        pub(super) fn hmac(self, key: &[u8], message: &[u8], tag: &mut [u8]) -> Result<(), Error> {
            use libcrux_hmac::{hmac_sha2_256, hmac_sha2_512};
            match self {
                Self::Sha256 => hmac_sha2_256(tag.try_into().map_err(refused)?, key, message),
                Self::Sha512 => hmac_sha2_512(tag.try_into().map_err(refused)?, key, message),
            }
            Ok(())
        }

        pub(super) fn hkdf(
            self,
            [salt, ikm, info]: [&[u8]; 3],
            output: &mut [u8],
        ) -> Result<(), Error> {
            let algorithm = match self {
                Self::Sha256 => libcrux_hkdf::Algorithm::Sha256,
                Self::Sha512 => libcrux_hkdf::Algorithm::Sha512,
            };
            libcrux_hkdf::hkdf(algorithm, output, salt, ikm, info).map_err(refused)
        }
    }
}

#[cfg(feature = "fast")]
mod provider {
    use aws_lc_rs::{digest, hkdf, hmac};

    use super::native::Sha2;
    use super::*;

    /// AWS-LC has no BLAKE2s.
    pub(crate) fn blake2s(key: &[u8], message: &[u8], digest: &mut [u8]) -> Result<(), Error> {
        if key.len() > blake2s_simd::KEYBYTES {
            return Err(Error::Length);
        }
        digest.copy_from_slice(
            blake2s_simd::Params::new().hash_length(digest.len()).key(key).hash(message).as_bytes(),
        );
        Ok(())
    }

    struct Length(usize);

    impl hkdf::KeyType for Length {
        fn len(&self) -> usize {
            self.0
        }
    }

    impl Sha2 {
        fn under_hkdf(self) -> hkdf::Algorithm {
            match self {
                Self::Sha256 => hkdf::HKDF_SHA256,
                Self::Sha512 => hkdf::HKDF_SHA512,
            }
        }

        pub(super) fn hash(self, message: &[u8], digest: &mut [u8]) {
            let algorithm = self.under_hkdf().hmac_algorithm().digest_algorithm();
            digest.copy_from_slice(digest::digest(algorithm, message).as_ref());
        }

        pub(super) fn hmac(self, key: &[u8], message: &[u8], tag: &mut [u8]) -> Result<(), Error> {
            let key = hmac::Key::new(self.under_hkdf().hmac_algorithm(), key);
            tag.copy_from_slice(hmac::sign(&key, message).as_ref());
            Ok(())
        }

        pub(super) fn hkdf(
            self,
            [salt, ikm, info]: [&[u8]; 3],
            output: &mut [u8],
        ) -> Result<(), Error> {
            let key = hkdf::Salt::new(self.under_hkdf(), salt).extract(ikm);
            key.expand(&[info], Length(output.len()))
                .and_then(|material| material.fill(output))
                .map_err(refused)
        }
    }
}
