//! The primitives whose definitions no proof needs. Their namesakes in `rt` say what they compute.

use super::*;
use vstd::prelude::*;

verus! {

pub uninterp spec fn int_bytes(n: Value) -> Value;

pub uninterp spec fn counter_bytes(algorithm: Counter, n: Value) -> Value;

pub uninterp spec fn secret_equal(a: Value, b: Value) -> Value;

pub uninterp spec fn xor(a: Value, b: Value) -> Value;

pub uninterp spec fn slice(x: Value, from: Value, count: Value) -> Value;

pub uninterp spec fn hash(algorithm: Hash, x: Value) -> Value;

pub uninterp spec fn kdf(algorithm: Hash, salt: Value, ikm: Value, info: Value, n: Value) -> Value;

pub uninterp spec fn mac(algorithm: Mac, key: Value, message: Value) -> Value;

pub uninterp spec fn sign(key: Value, message: Value) -> Value;

pub uninterp spec fn verifying_key(key: Value) -> Value;

pub uninterp spec fn dh_public(key: Value) -> Value;

pub uninterp spec fn dh_combine(element: Value, key: Value) -> Value;

pub uninterp spec fn is_group_element(x: Value) -> Value;

pub uninterp spec fn encrypt(algorithm: Aead, key: Value, message: Value, coins: Value) -> Value;

pub uninterp spec fn seal(algorithm: Aead, key: Value, nonce: Value, aad: Value, message: Value) -> Value;

pub uninterp spec fn pk_encrypt(key: Value, message: Value, coins: Value) -> Value;

pub uninterp spec fn slot(id: Value) -> Value;

pub uninterp spec fn at(slot: Value, index: Value) -> Value;

pub uninterp spec fn party(slot: Value) -> Value;

pub uninterp spec fn anywhere() -> Value;

} // verus!
