//! Diffie-Hellman: X25519.

use super::prelude::*;

model! {
    fn dh_public(key: Value) -> Value;
    fn dh_combine(element: Value, key: Value) -> Value;
    fn is_group_element(group: Group, x: Value) -> Value;
}

key_types! {
    /// `DH`
    Dh:
    /// An X25519 private key.
    DhKey<32>,
    /// An X25519 public key.
    DhPublicKey = dh_public
}

verus! {

/// The X25519 public key.
#[inline]
pub fn dh_public<T: Text>(key: &T) -> (r: Result<T, Error>)
    ensures yields(r, model::dh_public(key.val())),
{ native!(native::dh_public(key)) }

/// X25519. Fails if the result is zero.
#[inline]
pub fn dh_combine(element: &impl Text, key: &impl Text) -> (r: Result<Secret, Error>)
    ensures yields(r, model::dh_combine(element.val(), key.val())),
{ native!(native::dh_combine(element.bytes(), key)) }

/// One byte: 1 for an element of the group, else 0.
#[inline]
pub fn is_group_element<T: Text>(group: Group, x: &T) -> (r: T)
    ensures r.val() == model::is_group_element(group, x.val()),
{ native!(native::is_group_element(group, x.bytes())) }

} // verus!

#[cfg(not(verus_keep_ghost))]
pub(crate) mod native {
    use std::sync::LazyLock;

    use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};

    pub(crate) use super::provider::Kept;
    use super::*;

    impl Halves for kind::Dh {
        /// Every X25519 key's public half is in the subgroup, whatever a suite lets peers send.
        fn is_half(bytes: &[u8]) -> Result<bool, Error> {
            Ok(*is_group_element::<Public>(Group::PrimeOrder, exactly::<32>(bytes)?) == [1])
        }
    }

    impl keys::DhKey {
        /// The secret shared with the owner of `peer`, for a def that takes it ready-made.
        pub fn shared_secret(&self, peer: &keys::DhPublicKey) -> Result<Secret, Error> {
            dh_combine(peer.as_public(), self.as_secret())
        }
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

    /// A number below 2^256 whose 30 middle bytes are alike, with its lowest byte first.
    pub(crate) const fn point(first: u8, middle: u8, last: u8) -> [u8; 32] {
        let mut bytes = [middle; 32];
        (bytes[0], bytes[31]) = (first, last);
        bytes
    }

    /// The encodings of Curve25519's points of small order, and of its twist's, with the unused top
    /// bit clear.
    pub(crate) const SMALL_ORDER: [[u8; 32]; 7] = [
        point(0, 0, 0),
        point(1, 0, 0),
        point(0xec, 0xff, 0x7f),
        point(0xed, 0xff, 0x7f),
        point(0xee, 0xff, 0x7f),
        *b"\xe0\xeb\x7a\x7c\x3b\x41\xb8\xae\x16\x56\xe3\xfa\xf1\x9f\xc4\x6a\
           \xda\x09\x8d\xeb\x9c\x32\xb1\xfd\x86\x62\x05\x16\x5f\x49\xb8\x00",
        *b"\x5f\x9c\x95\xbc\xa3\x50\x8c\x24\xb1\xd0\xb1\x55\x9c\x83\xef\x5b\
           \x04\x44\x5c\xc4\x58\x1c\x8e\x86\xd8\x22\x4e\xdd\xd0\x9f\x11\x57",
    ];

    /// Five times the subgroup's order, less one. Clamping leaves it alone, and it is 0 modulo 8,
    /// so it clears a point's part of small order and negates the rest. X25519 drops the sign and
    /// answers in canonical form: it gives back exactly the canonical encodings of the subgroup.
    const MINUS_ONE: [u8; 32] =
        *b"\xa0\x23\xcd\xd0\x83\xef\x5b\xb8\x2f\x10\xd6\x2e\x59\xe1\x5a\x68\
           \x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x50";

    fn same(a: &[u8; 32], b: &[u8; 32]) -> Choice {
        a.iter().zip(b).fold(0, |difference, (a, b)| difference | (a ^ b)).ct_eq(&0)
    }

    /// In constant time.
    pub(crate) fn is_group_element<T: Text>(group: Group, element: &[u8]) -> T {
        static PREPARED: LazyLock<Prepared> = LazyLock::new(Prepared::default);
        let Ok(element) = exactly::<32>(element) else { return T::copy_of(&[0]) };
        let mut point = *element;
        point[31] &= 0x7f;
        let is_small =
            SMALL_ORDER.iter().fold(Choice::from(0), |found, small| found | same(small, &point));
        let mut passes = !is_small;
        if let Group::PrimeOrder = group {
            // The provider branches on a zero result, so a point of small order is spoilt first.
            point[1].conditional_assign(&0x55, is_small);
            let mut image = [0; 32];
            let is_computed =
                timed(|| provider::x25519(&MINUS_ONE, &PREPARED, &point, &mut image)).is_ok();
            passes &= Choice::from(u8::from(is_computed)) & same(&image, element);
            wipe(&mut image);
        }
        wipe(&mut point);
        T::copy_of(&[passes.unwrap_u8()])
    }
}

#[cfg(not(any(verus_keep_ghost, feature = "fast")))]
mod provider {
    use super::*;

    /// The public key.
    pub(crate) type Kept = OnceLock<[u8; 32]>;

    pub(super) fn x25519_base(key: &[u8; 32], prepared: &Prepared) -> Result<[u8; 32], Error> {
        Ok(*prepared.dh.get_or_init(|| {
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
}

#[cfg(feature = "fast")]
mod provider {
    use aws_lc_rs::agreement::{self, PrivateKey, X25519};

    use super::*;

    /// AWS-LC computes the public key whenever it reads a private one.
    pub(crate) type Kept = OnceLock<Option<PrivateKey>>;

    fn read<'p>(key: &[u8; 32], prepared: &'p Prepared) -> Result<&'p PrivateKey, Error> {
        let read = || PrivateKey::from_private_key(&X25519, key).ok();
        prepared.dh.get_or_init(read).as_ref().ok_or(Error::Length)
    }

    pub(super) fn x25519_base(key: &[u8; 32], prepared: &Prepared) -> Result<[u8; 32], Error> {
        let key = read(key, prepared)?;
        exactly(key.compute_public_key().map_err(refused)?.as_ref()).copied()
    }

    pub(super) fn x25519(
        key: &[u8; 32],
        prepared: &Prepared,
        element: &[u8; 32],
        shared: &mut [u8],
    ) -> Result<(), Error> {
        let key = read(key, prepared)?;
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
}
