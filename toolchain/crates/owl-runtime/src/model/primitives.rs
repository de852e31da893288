//! The operations whose definitions no proof needs. Their namesakes in `rt` say what they compute.

use super::*;
use vstd::prelude::*;

verus! {

/// A function of which nothing is known, one for each type `Name`. `--no-cheating` forbids other
/// crates to name an uninterpreted function, so each is wrapped in a closed one.
pub(crate) uninterp spec fn unknown<Name, A, R>(operands: A) -> R;

} // verus!

uninterpreted! {
    fn int_bytes(n: Value) -> Value;
    fn counter_bytes(algorithm: Counter, n: Value) -> Value;
    fn secret_equal(a: Value, b: Value) -> Value;
    fn xor(a: Value, b: Value) -> Value;
    fn slice(x: Value, from: Value, count: Value) -> Value;
    fn slot(id: Value) -> Value;
    fn at(slot: Value, index: Value) -> Value;
    fn party(slot: Value) -> Value;
    fn anywhere() -> Value;
}
