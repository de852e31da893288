//! The tests for group elements and public keys.

use std::sync::LazyLock;

use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};

use super::super::buffer::wipe;
use super::{Prepared, exactly, provider, timed};
use crate::{Group, Text};

const fn point(first: u8, middle: u8, last: u8) -> [u8; 32] {
    let mut bytes = [middle; 32];
    (bytes[0], bytes[31]) = (first, last);
    bytes
}

/// The encodings of Curve25519's points of small order, and of its twist's, with the unused top bit
/// clear.
pub(super) const SMALL_ORDER: [[u8; 32]; 7] = [
    point(0, 0, 0),
    point(1, 0, 0),
    point(0xec, 0xff, 0x7f),
    point(0xed, 0xff, 0x7f),
    point(0xee, 0xff, 0x7f),
    *b"\xe0\xeb\x7a\x7c\x3b\x41\xb8\xae\x16\x56\xe3\xfa\xf1\x9f\xc4\x6a\xda\x09\x8d\xeb\x9c\x32\xb1\xfd\x86\x62\x05\x16\x5f\x49\xb8\x00",
    *b"\x5f\x9c\x95\xbc\xa3\x50\x8c\x24\xb1\xd0\xb1\x55\x9c\x83\xef\x5b\x04\x44\x5c\xc4\x58\x1c\x8e\x86\xd8\x22\x4e\xdd\xd0\x9f\x11\x57",
];

/// Five times the subgroup's order, less one. Clamping leaves it alone, and it is 0 modulo 8, so it
/// clears a point's part of small order and negates the rest. X25519 drops the sign and answers in
/// canonical form: it gives back exactly the canonical encodings of the subgroup.
const MINUS_ONE: [u8; 32] =
    *b"\xa0\x23\xcd\xd0\x83\xef\x5b\xb8\x2f\x10\xd6\x2e\x59\xe1\x5a\x68\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x50";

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

/// The y-coordinates of Edwards25519's points of small order.
const SMALL_ORDER_Y: [[u8; 32]; 5] = [
    point(0, 0, 0),
    point(1, 0, 0),
    point(0xec, 0xff, 0x7f),
    *b"\x26\xe8\x95\x8f\xc2\xb2\x27\xb0\x45\xc3\xf4\x89\xf2\xef\x98\xf0\xd5\xdf\xac\x05\xd3\xc6\x33\x39\xb1\x38\x02\x88\x6d\x53\xfc\x05",
    *b"\xc7\x17\x6a\x70\x3d\x4d\xd8\x4f\xba\x3c\x0b\x76\x0d\x10\x67\x0f\x2a\x20\x53\xfa\x2c\x39\xcc\xc6\x4e\xc7\xfd\x77\x92\xac\x03\x7a",
];

/// Whether an Ed25519 public key is canonical and not of small order, under which anyone could
/// sign. A key that is not on the curve passes, and then verifies no signature.
pub(crate) fn is_verifying_key(key: &[u8; 32]) -> bool {
    let mut y = *key;
    y[31] &= 0x7f;
    let modulus = point(0xed, 0xff, 0x7f);
    y.iter().rev().lt(modulus.iter().rev()) && !SMALL_ORDER_Y.contains(&y)
}
