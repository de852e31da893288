//! The pure operations of generated code, but for the cryptographic ones. Each is total, and
//! computes the model's function of the same name.

#[cfg(verus_keep_ghost)]
use crate::model;
#[cfg(not(verus_keep_ghost))]
use crate::native::text;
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
    ensures model::yields(r, model::add(a.val(), b.val())),
{ native!(a.checked_add(b).ok_or(Error::Overflow)) }

/// Fails on overflow.
#[inline]
pub fn multiply(a: u64, b: u64) -> (r: Result<u64, Error>)
    ensures model::yields(r, model::multiply(a.val(), b.val())),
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

} // verus!
