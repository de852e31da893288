//! Byte strings, and the lemmas from which the laws of every codec follow.

use super::*;
use vstd::prelude::*;

verus! {

pub closed spec fn joined(a: Seq<u8>, b: Seq<u8>) -> Seq<u8> { a + b }

pub closed spec fn front(s: Seq<u8>, n: nat) -> Seq<u8> { s.take(n as int) }

pub closed spec fn back(s: Seq<u8>, n: nat) -> Seq<u8> { s.skip(n as int) }

pub closed spec fn spelled<const N: usize>(bytes: [u8; N]) -> Seq<u8> { bytes@ }

pub open spec fn empty() -> Value { Value::Bytes(Seq::empty()) }

pub open spec fn literal<const N: usize>(bytes: [u8; N]) -> Value { Value::Bytes(spelled(bytes)) }

pub open spec fn bool_bytes(b: Value) -> Value {
    if holds(b) { literal([1u8]) } else { literal([0u8]) }
}

pub open spec fn length(x: Value) -> Value { integer(x->Bytes_0.len()) }

pub open spec fn has_length(x: Value, n: Value) -> Value { boolean(x->Bytes_0.len() == n->Int_0) }

pub open spec fn equal(a: Value, b: Value) -> Value { boolean(a == b) }

pub open spec fn concat(a: Value, b: Value) -> Value {
    Value::Bytes(joined(a->Bytes_0, b->Bytes_0))
}

/// The first `n` bytes and the rest, if there are that many.
pub open spec fn split(x: Value, n: Value) -> Value {
    let (s, n) = (x->Bytes_0, n->Int_0);
    if n <= s.len() {
        case(2, pair(Value::Bytes(front(s, n)), Value::Bytes(back(s, n))))
    } else {
        case(1, unit())
    }
}

pub broadcast proof fn joined_length(a: Seq<u8>, b: Seq<u8>)
    ensures
        (#[trigger] joined(a, b)).len() == a.len() + b.len(),
        a.len() == 0 ==> joined(a, b) == b,
        b.len() == 0 ==> joined(a, b) == a,
{
    assert(a.len() == 0 ==> a + b =~= b);
    assert(b.len() == 0 ==> a + b =~= a);
}

/// Associativity, for an encoding that is being read. Without such narrow triggers, a wide struct
/// swamps the solver.
pub broadcast proof fn joined_regroups(a: Seq<u8>, b: Seq<u8>, c: Seq<u8>, n: nat)
    ensures #![trigger front(joined(joined(a, b), c), n)]
        joined(joined(a, b), c) == joined(a, joined(b, c)),
{
    assert((a + b) + c =~= a + (b + c));
}

/// Associativity, for parts that are being put back in front of the bytes that followed them.
pub broadcast proof fn parts_regroup(a: Seq<u8>, b: Seq<u8>, s: Seq<u8>, n: nat)
    ensures
        #![trigger joined(a, b), joined(b, back(s, n))]
        joined(joined(a, b), back(s, n)) == joined(a, joined(b, back(s, n))),
{
    assert((a + b) + back(s, n) =~= a + (b + back(s, n)));
}

pub broadcast proof fn split_undoes_join(a: Seq<u8>, b: Seq<u8>, n: nat)
    requires n == a.len(),
    ensures #[trigger] front(joined(a, b), n) == a, back(joined(a, b), n) == b,
{
    assert((a + b).take(n as int) =~= a);
    assert((a + b).skip(n as int) =~= b);
}

pub broadcast proof fn join_undoes_split(s: Seq<u8>, n: nat)
    requires n <= s.len(),
    ensures (#[trigger] front(s, n)).len() == n, joined(front(s, n), back(s, n)) == s,
{
    assert(s.take(n as int) + s.skip(n as int) =~= s);
}

pub broadcast proof fn spelled_bytes<const N: usize>(bytes: [u8; N])
    ensures (#[trigger] spelled(bytes)).len() == N, N > 0 ==> spelled(bytes)[0] == bytes[0],
{
}

pub broadcast proof fn no_bytes(s: Seq<u8>)
    requires #[trigger] s.len() == 0,
    ensures s == Seq::<u8>::empty(),
{
    assert(s =~= Seq::<u8>::empty());
}

pub broadcast group string_laws {
    joined_length,
    joined_regroups,
    parts_regroup,
    split_undoes_join,
    join_undoes_split,
    spelled_bytes,
    no_bytes,
}

} // verus!
