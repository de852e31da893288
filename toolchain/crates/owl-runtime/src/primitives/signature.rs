//! Signatures: Ed25519.

use super::prelude::*;

model! {
    fn sign(key: Value, message: Value) -> Value;
    fn verifying_key(key: Value) -> Value;
    fn check_signature(key: Value, message: Value, signature: Value) -> Effect;
}

key_types! {
    /// `sigkey`
    Sig:
    /// An Ed25519 private key.
    SigningKey<32>,
    /// An Ed25519 public key.
    VerifyingKey = verifying_key
}

verus! {

/// An Ed25519 signature, which is deterministic.
#[inline]
pub fn sign(key: &impl Text, message: &impl Text) -> (r: Result<Secret, Error>)
    ensures yields(r, model::sign(key.val(), message.val())),
{ native!(native::sign(key, message.bytes())) }

/// The Ed25519 public key.
#[inline]
pub fn verifying_key<T: Text>(key: &T) -> (r: Result<T, Error>)
    ensures yields(r, model::verifying_key(key.val())),
{ native!(native::verifying_key(key)) }

impl<'a> Io<'a> {
    /// Release: whether the signature is right. If so, the answer holds the message.
    #[track_caller]
    pub fn check_signature<T: Text>(&mut self, key: &impl Text, message: &T, signature: &impl Text)
        -> (r: Result<Option<T>, Error>)
        requires expects(
            *old(self),
            model::check_signature(key.val(), message.val(), signature.val())
        ),
        ensures advances(*old(self), *final(self), r),
    { native!({
        let is_right = native::check_signature(key.bytes(), message.bytes(), signature.bytes());
        self.checked(Check::Signature, is_right.then(|| message.clone()))
    }) }
}

} // verus!

#[cfg(not(verus_keep_ghost))]
pub(crate) mod native {
    #[cfg(feature = "fast")]
    pub(crate) use super::provider::Kept;
    use super::*;
    use crate::primitives::dh::native::point;

    /// The y-coordinates of Edwards25519's points of small order.
    const SMALL_ORDER_Y: [[u8; 32]; 5] = [
        point(0, 0, 0),
        point(1, 0, 0),
        point(0xec, 0xff, 0x7f),
        *b"\x26\xe8\x95\x8f\xc2\xb2\x27\xb0\x45\xc3\xf4\x89\xf2\xef\x98\xf0\
           \xd5\xdf\xac\x05\xd3\xc6\x33\x39\xb1\x38\x02\x88\x6d\x53\xfc\x05",
        *b"\xc7\x17\x6a\x70\x3d\x4d\xd8\x4f\xba\x3c\x0b\x76\x0d\x10\x67\x0f\
           \x2a\x20\x53\xfa\x2c\x39\xcc\xc6\x4e\xc7\xfd\x77\x92\xac\x03\x7a",
    ];

    impl Halves for kind::Sig {
        fn half_of(key: &Secret) -> Option<Public> {
            verifying_key(key).ok()
        }

        /// Whether it is canonical and not of small order, under which anyone could sign. A key
        /// that is not on the curve passes, and then verifies no signature.
        fn is_half(bytes: &[u8]) -> Result<bool, Error> {
            let mut y = *exactly::<32>(bytes)?;
            y[31] &= 0x7f;
            let modulus = point(0xed, 0xff, 0x7f);
            Ok(y.iter().rev().lt(modulus.iter().rev()) && !SMALL_ORDER_Y.contains(&y))
        }
    }

    pub(crate) fn sign(key: &impl Text, message: &[u8]) -> Result<Secret, Error> {
        bounded(&[message])?;
        Ok(Secret::from(&with_key(key, |key, prepared| provider::sign(key, prepared, message))?))
    }

    pub(crate) fn verifying_key<T: Text>(key: &impl Text) -> Result<T, Error> {
        Ok(T::copy_of(&with_key(key, provider::verifying_key)?))
    }

    pub(crate) fn check_signature(key: &[u8], message: &[u8], signature: &[u8]) -> bool {
        let (Ok(key), Ok(signature), Ok(())) =
            (exactly(key), exactly(signature), bounded(&[message]))
        else {
            return false;
        };
        verdict(timed(|| provider::verify(key, message, signature)))
    }
}

#[cfg(not(any(verus_keep_ghost, feature = "fast")))]
mod provider {
    use super::*;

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
}

#[cfg(feature = "fast")]
mod provider {
    use aws_lc_rs::signature::{self, ED25519, Ed25519KeyPair, KeyPair};

    use super::*;

    /// AWS-LC computes the public key whenever it reads a private one.
    pub(crate) type Kept = OnceLock<Option<Ed25519KeyPair>>;

    fn read<'p>(key: &[u8; 32], prepared: &'p Prepared) -> Result<&'p Ed25519KeyPair, Error> {
        let read = || Ed25519KeyPair::from_seed_unchecked(key).ok();
        prepared.signature.get_or_init(read).as_ref().ok_or(Error::Length)
    }

    pub(super) fn sign(
        key: &[u8; 32],
        prepared: &Prepared,
        message: &[u8],
    ) -> Result<[u8; 64], Error> {
        let pair = read(key, prepared)?;
        exactly(pair.try_sign(message).map_err(refused)?.as_ref()).copied()
    }

    pub(super) fn verifying_key(key: &[u8; 32], prepared: &Prepared) -> Result<[u8; 32], Error> {
        exactly(read(key, prepared)?.public_key().as_ref()).copied()
    }

    pub(super) fn verify(key: &[u8; 32], message: &[u8], signature: &[u8; 64]) -> bool {
        signature::UnparsedPublicKey::new(&ED25519, key).verify(message, signature).is_ok()
    }
}
