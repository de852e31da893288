//! What each run-time value stands for in a specification.

#[cfg(verus_keep_ghost)]
use crate::model::*;
use crate::{Address, Public, Secret, Slot};
use vstd::prelude::*;

verus! {

/// A type that Owl values have at run time.
pub trait Data: Sized {
    spec fn val(&self) -> Value;
}

impl Data for () {
    open spec fn val(&self) -> Value { unit() }
}

impl Data for bool {
    open spec fn val(&self) -> Value { boolean(*self) }
}

impl Data for u64 {
    open spec fn val(&self) -> Value { integer(*self as nat) }
}

impl<A: Data, B: Data> Data for (A, B) {
    open spec fn val(&self) -> Value { pair(self.0.val(), self.1.val()) }
}

impl<T: Data> Data for Option<T> {
    open spec fn val(&self) -> Value {
        match self {
            None => case(1, unit()),
            Some(value) => case(2, value.val()),
        }
    }
}

pub closed spec fn held_bytes<T>(text: T) -> Seq<u8> { unknown::<Seq<u8>, _, _>(text) }

pub closed spec fn held_value<T>(handle: T) -> Value { unknown::<Value, _, _>(handle) }

impl Data for Public {
    open spec fn val(&self) -> Value { Value::Bytes(held_bytes(*self)) }
}

impl Data for Secret {
    open spec fn val(&self) -> Value { Value::Bytes(held_bytes(*self)) }
}

impl Data for Slot {
    open spec fn val(&self) -> Value { held_value(*self) }
}

impl Data for Address {
    open spec fn val(&self) -> Value { held_value(*self) }
}

} // verus!
