//! The primitives whose definitions no proof needs. Their namesakes in `rt` say what they compute.

use super::*;
use vstd::prelude::*;

verus! {

/// A function of which nothing is known, one for each number. `--no-cheating` forbids other crates to name an
/// uninterpreted function, so each is wrapped in a closed one.
pub(crate) uninterp spec fn unknown<A, R>(number: nat, operands: A) -> R;

pub closed spec fn int_bytes(n: Value) -> Value { unknown(1, n) }

pub closed spec fn counter_bytes(algorithm: Counter, n: Value) -> Value { unknown(2, (algorithm, n)) }

pub closed spec fn secret_equal(a: Value, b: Value) -> Value { unknown(3, (a, b)) }

pub closed spec fn xor(a: Value, b: Value) -> Value { unknown(4, (a, b)) }

pub closed spec fn slice(x: Value, from: Value, count: Value) -> Value { unknown(5, (x, from, count)) }

pub closed spec fn hash(algorithm: Hash, x: Value) -> Value { unknown(6, (algorithm, x)) }

pub closed spec fn kdf(algorithm: Hash, salt: Value, ikm: Value, info: Value, n: Value) -> Value {
    unknown(7, (algorithm, salt, ikm, info, n))
}

pub closed spec fn mac(algorithm: Mac, key: Value, message: Value) -> Value { unknown(8, (algorithm, key, message)) }

pub closed spec fn sign(key: Value, message: Value) -> Value { unknown(9, (key, message)) }

pub closed spec fn verifying_key(key: Value) -> Value { unknown(10, key) }

pub closed spec fn dh_public(key: Value) -> Value { unknown(11, key) }

pub closed spec fn dh_combine(element: Value, key: Value) -> Value { unknown(12, (element, key)) }

pub closed spec fn is_group_element(group: Group, x: Value) -> Value { unknown(13, (group, x)) }

pub closed spec fn encrypt(algorithm: Aead, key: Value, message: Value, coins: Value) -> Value {
    unknown(14, (algorithm, key, message, coins))
}

pub closed spec fn seal(algorithm: Aead, key: Value, nonce: Value, aad: Value, message: Value) -> Value {
    unknown(15, (algorithm, key, nonce, aad, message))
}

pub closed spec fn pk_encrypt(key: Value, message: Value, coins: Value) -> Value { unknown(16, (key, message, coins)) }

pub closed spec fn slot(id: Value) -> Value { unknown(17, id) }

pub closed spec fn at(slot: Value, index: Value) -> Value { unknown(18, (slot, index)) }

pub closed spec fn party(slot: Value) -> Value { unknown(19, slot) }

pub closed spec fn anywhere() -> Value { unknown(20, ()) }

} // verus!
