//! How each string of an execution came about, so that the story can call it by the program's own
//! names. Nothing here bears on whether a plan is an attack.

use std::cell::{Ref, RefCell};

use owl_resolve::ir::{MemberId, Var};
use rustc_hash::{FxHashMap, FxHashSet};

use super::value::{Bytes, Shape, Value};
use crate::plan::{Name, Primitive};

/// What made a string.
#[derive(Clone, Debug)]
pub enum Head {
    Name(Name),
    /// The attacker's own random bytes, numbered from 1.
    Own(usize),
    Constant,
    Apply(Primitive),
    Concat,
    /// From this byte on.
    Slice(u64),
    Built(Shape),
}

#[derive(Clone, Debug)]
pub struct Term {
    pub head: Head,
    pub args: Vec<Value>,
    pub bytes: Bytes,
}

#[derive(Default)]
pub struct Ledger {
    /// Every computation, in order. A string may come about in several ways.
    pub terms: Vec<Term>,
    /// The first term of each string that was not already an argument. A format says more than a
    /// literal, and takes its place.
    pub first: FxHashMap<Bytes, usize>,
    /// The first variable that a `let` gave each string to.
    pub variables: FxHashMap<Bytes, (MemberId, Var)>,
    /// Each KEM ciphertext's secret.
    pub capsules: FxHashMap<Bytes, Bytes>,
    used: FxHashSet<Bytes>,
    owned: usize,
}

#[derive(Default)]
pub struct Terms(RefCell<Ledger>);

impl Terms {
    pub fn record(&self, head: Head, args: &[Value], bytes: &Bytes) {
        let ledger = &mut *self.0.borrow_mut();
        // So no term is among its own parts.
        ledger.used.extend(args.iter().filter_map(Value::bytes));
        if !ledger.used.contains(bytes) {
            let first = ledger.first.entry(bytes.clone()).or_insert(ledger.terms.len());
            let is_literal =
                ledger.terms.get(*first).is_some_and(|it| matches!(it.head, Head::Constant));
            if is_literal && matches!(head, Head::Built(_)) {
                *first = ledger.terms.len();
            }
        }
        ledger.terms.push(Term { head, args: args.to_vec(), bytes: bytes.clone() });
    }

    pub fn constant(&self, bytes: &[u8]) -> Value {
        let bytes = Bytes::from(bytes);
        self.record(Head::Constant, &[], &bytes);
        Value::Bytes(bytes)
    }

    pub fn own(&self, bytes: &Bytes) {
        if !self.0.borrow().first.contains_key(bytes) {
            self.0.borrow_mut().owned += 1;
            let number = self.0.borrow().owned;
            self.record(Head::Own(number), &[], bytes);
        }
    }

    pub fn built(&self, value: &Value) {
        if let Some((composite, bytes)) = value.composite().zip(value.bytes()) {
            self.record(Head::Built(composite.shape), &composite.parts, &bytes);
        }
    }

    pub fn encapsulated(&self, ciphertext: &Bytes, secret: &Bytes) {
        self.0.borrow_mut().capsules.insert(ciphertext.clone(), secret.clone());
    }

    pub fn call_it(&self, value: &Value, def: MemberId, var: Var) {
        if let Some(bytes) = value.bytes() {
            self.0.borrow_mut().variables.entry(bytes).or_insert((def, var));
        }
    }

    pub fn ledger(&self) -> Ref<'_, Ledger> {
        self.0.borrow()
    }
}
