//! The pure operations of generated code. Each is total, and computes the model's function of the
//! same name.

#[cfg(verus_keep_ghost)]
use crate::model;
#[cfg(not(verus_keep_ghost))]
use crate::native::{crypto, origin::derived, text, text::Inspect};
use crate::*;
use vstd::prelude::*;

verus! {

/// Another handle on the same value. Long byte strings are not copied.
#[inline]
pub fn share<T: Data + Reflect>(x: &T) -> (r: T)
    ensures r.val() == x.val(),
{ native!(x.clone()) }

/// Forgets that a string is public.
#[inline]
pub fn hide(x: Public) -> (r: Secret)
    ensures r.val() == x.val(),
{ native!(Secret::from(x)) }

/// A constant.
#[inline]
pub fn literal<const N: usize>(bytes: &[u8; N]) -> (r: Public)
    ensures r.val() == model::literal(*bytes),
{ native!(Public::from(bytes)) }

/// The string of no bytes.
#[inline]
pub fn empty() -> (r: Public)
    ensures r.val() == model::empty(),
{ native!(Public::default()) }

/// Lengths are public.
#[inline]
pub fn length(x: &impl Text) -> (r: u64)
    ensures r.val() == model::length(x.val()),
{ native!(x.buffer().len() as u64) }

/// Whether `x` has `n` bytes.
#[inline]
pub fn has_length(x: &impl Text, n: u64) -> (r: bool)
    ensures r.val() == model::has_length(x.val(), n.val()),
{ native!(length(x) == n) }

/// Fails on overflow.
#[inline]
pub fn add(a: u64, b: u64) -> (r: Result<u64, Error>)
    ensures r is Ok ==> r->Ok_0.val() == model::add(a.val(), b.val()),
{ native!(a.checked_add(b).ok_or(Error::Overflow)) }

/// Fails on overflow.
#[inline]
pub fn multiply(a: u64, b: u64) -> (r: Result<u64, Error>)
    ensures r is Ok ==> r->Ok_0.val() == model::multiply(a.val(), b.val()),
{ native!(a.checked_mul(b).ok_or(Error::Overflow)) }

/// Equality of integers.
#[inline]
pub fn same_int(a: u64, b: u64) -> (r: bool)
    ensures r.val() == model::same_int(a.val(), b.val()),
{ native!(a == b) }

/// Conjunction.
#[inline]
pub fn both(a: bool, b: bool) -> (r: bool)
    ensures r.val() == model::both(a.val(), b.val()),
{ native!(a && b) }

/// Negation.
#[inline]
pub fn not(a: bool) -> (r: bool)
    ensures r.val() == model::not(a.val()),
{ native!(!a) }

/// Eight bytes, big-endian.
#[inline]
pub fn int_bytes(n: u64) -> (r: Public)
    ensures r.val() == model::int_bytes(n.val()),
{ native!(Public::from(&n.to_be_bytes())) }

/// One byte: 1 or 0.
#[inline]
pub fn bool_bytes(b: bool) -> (r: Public)
    ensures r.val() == model::bool_bytes(b.val()),
{ native!(Public::from(&[u8::from(b)])) }

/// A counter's encoding.
#[inline]
pub fn counter_bytes(algorithm: Counter, n: u64) -> (r: Public)
    ensures r.val() == model::counter_bytes(algorithm, n.val()),
{ native!(text::counter_bytes(algorithm, n)) }

/// Equality of public strings.
#[inline]
pub fn equal(a: &Public, b: &Public) -> (r: bool)
    ensures r.val() == model::equal(a.val(), b.val()),
{ native!(a == b) }

/// One byte, 1 if they are equal and 0 if not, in constant time.
#[inline]
pub fn secret_equal(a: &impl Text, b: &impl Text) -> (r: Secret)
    ensures r.val() == model::secret_equal(a.val(), b.val()),
{ native!(text::secret_equal(a.bytes(), b.bytes())) }

/// Appends in place where it can.
#[inline(always)]
pub fn concat<T: Text>(a: T, b: &T) -> (r: T)
    ensures r.val() == model::concat(a.val(), b.val()),
{ native!(text::concat(a, b)) }

/// As long as the shorter operand.
#[inline]
pub fn xor<T: Text>(a: &T, b: &T) -> (r: T)
    ensures r.val() == model::xor(a.val(), b.val()),
{ native!(text::xor(a, b)) }

/// At most `count` bytes, starting at `from`.
#[inline]
pub fn slice<T: Text>(x: &T, from: u64, count: u64) -> (r: T)
    ensures r.val() == model::slice(x.val(), from.val(), count.val()),
{ native!(text::slice(x, from, count)) }

/// The first `n` bytes and the rest, if there are that many.
#[inline(always)]
pub fn split<T: Text>(x: T, n: u64) -> (r: Option<(T, T)>)
    ensures r.val() == model::split(x.val(), n.val()),
{ native!(text::split(x, n)) }

/// A collision-resistant hash.
#[inline]
pub fn hash<T: Text>(algorithm: Hash, x: &T) -> (r: Result<T, Error>)
    ensures r is Ok ==> r->Ok_0.val() == model::hash(algorithm, x.val()),
{ native!(Ok(derived(crypto::hash(algorithm, x.bytes())?, &[x.buffer()]))) }

/// `n` bytes of HKDF (RFC 5869).
#[inline]
pub fn kdf(algorithm: Hash, salt: &impl Text, ikm: &impl Text, info: &impl Text, n: u64) -> (r: Result<Secret, Error>)
    ensures r is Ok ==> r->Ok_0.val() == model::kdf(algorithm, salt.val(), ikm.val(), info.val(), n.val()),
{ native!({
    let output = crypto::kdf(algorithm, salt.bytes(), ikm.bytes(), info.bytes(), n)?;
    Ok(derived(output, &[salt.buffer(), ikm.buffer(), info.buffer()]))
}) }

/// A tag may reveal its message, so it is secret until released.
#[inline]
pub fn mac(algorithm: Mac, key: &impl Text, message: &impl Text) -> (r: Result<Secret, Error>)
    ensures r is Ok ==> r->Ok_0.val() == model::mac(algorithm, key.val(), message.val()),
{ native!(crypto::mac(algorithm, key.bytes(), message.bytes())) }

/// An Ed25519 signature, which is deterministic.
#[inline]
pub fn sign(key: &impl Text, message: &impl Text) -> (r: Result<Secret, Error>)
    ensures r is Ok ==> r->Ok_0.val() == model::sign(key.val(), message.val()),
{ native!(crypto::sign(key, message.bytes())) }

/// The Ed25519 public key.
#[inline]
pub fn verifying_key<T: Text>(key: &T) -> (r: Result<T, Error>)
    ensures r is Ok ==> r->Ok_0.val() == model::verifying_key(key.val()),
{ native!(crypto::verifying_key(key)) }

/// The X25519 public key.
#[inline]
pub fn dh_public<T: Text>(key: &T) -> (r: Result<T, Error>)
    ensures r is Ok ==> r->Ok_0.val() == model::dh_public(key.val()),
{ native!(crypto::dh_public(key)) }

/// X25519. Fails if the result is zero.
#[inline]
pub fn dh_combine(element: &impl Text, key: &impl Text) -> (r: Result<Secret, Error>)
    ensures r is Ok ==> r->Ok_0.val() == model::dh_combine(element.val(), key.val()),
{ native!(crypto::dh_combine(element.bytes(), key)) }

/// One byte: 1 for an element of the group, else 0.
#[inline]
pub fn is_group_element<T: Text>(group: Group, x: &T) -> (r: T)
    ensures r.val() == model::is_group_element(group, x.val()),
{ native!(crypto::is_group_element(group, x.bytes())) }

/// The coins, as nonce, and then the AEAD's output.
#[inline]
pub fn encrypt(algorithm: Aead, key: &impl Text, message: &impl Text, coins: &Secret) -> (r: Result<Public, Error>)
    ensures r is Ok ==> r->Ok_0.val() == model::encrypt(algorithm, key.val(), message.val(), coins.val()),
{ native!(encrypt_after(empty(), algorithm, key, message, coins)) }

/// The AEAD's output. A short nonce gets zeros in front.
#[inline]
pub fn seal(
    algorithm: Aead,
    key: &impl Text,
    nonce: &impl Text,
    aad: &impl Text,
    message: &impl Text,
) -> (r: Result<Public, Error>)
    ensures r is Ok ==> r->Ok_0.val() == model::seal(algorithm, key.val(), nonce.val(), aad.val(), message.val()),
{ native!(seal_after(empty(), algorithm, key, nonce, aad, message)) }

/// Single-shot HPKE (RFC 9180) in base mode, with the coins as the ephemeral key.
#[inline]
pub fn pk_encrypt(key: &impl Text, message: &impl Text, coins: &Secret) -> (r: Result<Public, Error>)
    ensures r is Ok ==> r->Ok_0.val() == model::pk_encrypt(key.val(), message.val(), coins.val()),
{ native!(crypto::hpke::seal(key.bytes(), coins, b"", b"", message.bytes())) }

/// A name, counter, table, host function or party, by its place in the interface.
#[inline]
pub fn slot(id: u64) -> (r: Slot)
    ensures r.val() == model::slot(id.val()),
{ native!(Slot::new(id)) }

/// The slot at one more index.
#[inline]
pub fn at(slot: Slot, index: u64) -> (r: Slot)
    ensures r.val() == model::at(slot.val(), index.val()),
{ native!(slot.at(index)) }

/// The endpoint of a party.
#[inline]
pub fn party(slot: Slot) -> (r: Address)
    ensures r.val() == model::party(slot.val()),
{ native!(Address::Party(slot)) }

/// Leaves the destination to the network.
#[inline]
pub fn anywhere() -> (r: Address)
    ensures r.val() == model::anywhere(),
{ native!(Address::Anywhere) }

/// Appends what [`encrypt`] gives to `prefix`, encrypting straight into its buffer.
#[inline]
pub fn encrypt_after(
    prefix: Public,
    algorithm: Aead,
    key: &impl Text,
    message: &impl Text,
    coins: &Secret,
) -> (r: Result<Public, Error>)
    ensures r is Ok ==> r->Ok_0.val()
        == model::concat(prefix.val(), model::encrypt(algorithm, key.val(), message.val(), coins.val())),
{ native!(crypto::encrypt_after(prefix, algorithm, key, message.bytes(), coins.bytes())) }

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
    ensures r is Ok ==> r->Ok_0.val()
        == model::concat(prefix.val(), model::seal(algorithm, key.val(), nonce.val(), aad.val(), message.val())),
{ native!(crypto::seal_after(prefix, algorithm, key, nonce.bytes(), aad.bytes(), message.bytes())) }

} // verus!
