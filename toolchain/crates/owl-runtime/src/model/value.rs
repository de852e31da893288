//! Specifications are untyped: everything is a `Value`.

use vstd::prelude::*;

verus! {

/// A struct is a chain of pairs that ends in `Unit`. An option is an enum whose cases are `None`
/// (1) and `Some` (2).
pub enum Value {
    Unit,
    Bool(bool),
    Int(nat),
    Bytes(Seq<u8>),
    Pair(Box<Value>, Box<Value>),
    Case(nat, Box<Value>),
}

pub open spec fn unit() -> Value { Value::Unit }

pub open spec fn boolean(b: bool) -> Value { Value::Bool(b) }

pub open spec fn integer(n: nat) -> Value { Value::Int(n) }

pub open spec fn pair(a: Value, b: Value) -> Value { Value::Pair(Box::new(a), Box::new(b)) }

pub open spec fn first(v: Value) -> Value { *v->Pair_0 }

pub open spec fn second(v: Value) -> Value { *v->Pair_1 }

pub open spec fn case(tag: nat, v: Value) -> Value { Value::Case(tag, Box::new(v)) }

pub open spec fn is_case(v: Value, tag: nat) -> bool { v is Case && v->Case_0 == tag }

pub open spec fn payload(v: Value) -> Value { *v->Case_1 }

pub open spec fn holds(v: Value) -> bool { v->Bool_0 }

pub open spec fn both(a: Value, b: Value) -> Value { boolean(holds(a) && holds(b)) }

pub open spec fn not(a: Value) -> Value { boolean(!holds(a)) }

pub open spec fn add(a: Value, b: Value) -> Value { integer(a->Int_0 + b->Int_0) }

pub open spec fn multiply(a: Value, b: Value) -> Value { integer(a->Int_0 * b->Int_0) }

pub open spec fn same_int(a: Value, b: Value) -> Value { boolean(a == b) }

} // verus!
