//! A long chain `if x == c1 { … } else if x == c2 { … } …`, read as a table. The parser of a
//! large enum has one.
//!
//! Taken test by test, the path to each arm would repeat all the tests before it. Where `x` is one
//! unknown byte, it gets a path for each of its 256 values instead, and each goes straight to the
//! first arm whose constant is that value.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::code::{Expr, Kind, Pattern};
use super::spec::{Body, End, Test, Value};
use super::term::{Node, Term};
use super::world::World;

/// A shorter chain has fewer tests on all its paths together than a byte has values.
const FEWEST_TESTS: usize = 20;
/// What follows this many is the table's last arm, and may be a table in its turn.
const MOST_TESTS: usize = 256;

/// `if x == constant { then } else { otherwise }`, where `x` is the variable in `slot`.
pub struct Comparison<'a, Arm> {
    slot: usize,
    constant: &'a Rc<[u8]>,
    then: &'a Arm,
    otherwise: &'a Arm,
}

/// A piece of the code or of the specification.
pub trait Branching: Sized {
    /// `None` unless it is that comparison and nothing else.
    fn as_comparison(&self) -> Option<Comparison<'_, Self>>;
}

impl Branching for Body {
    fn as_comparison(&self) -> Option<Comparison<'_, Self>> {
        let End::If(Test::Holds, Value::Model("equal", operands), arms) = &self.end else {
            return None;
        };
        let ([], [Value::Local(slot), Value::Bytes(constant)]) = (&self.lets[..], &operands[..])
        else {
            return None;
        };
        Some(Comparison { slot: *slot, constant, then: &arms[0], otherwise: &arms[1] })
    }
}

impl Branching for Expr {
    fn as_comparison(&self) -> Option<Comparison<'_, Self>> {
        if let Kind::Match(test, arms) = &self.kind
            && let [(Pattern::Bool(true), then), (Pattern::Any, otherwise)] = &arms[..]
            && let Kind::Runtime(operation, operands) = &test.kind
            && let ("equal", [variable, constant]) = (operation.name, &operands[..])
            && let Kind::Local(slot) = variable.kind
            && let Kind::Constant(Node::Bytes(constant), _) = &constant.kind
        {
            return Some(Comparison { slot, constant, then, otherwise });
        }
        None
    }
}

/// A chain of comparisons of one variable.
pub struct Table<'a, Arm> {
    /// Of the variable.
    pub slot: usize,
    arms: FxHashMap<&'a [u8], &'a Arm>,
    otherwise: &'a Arm,
}

impl<'a, Arm: Branching> Table<'a, Arm> {
    fn starting_at(start: &'a Arm) -> Option<Self> {
        let slot = start.as_comparison()?.slot;
        let mut table = Self { slot, arms: FxHashMap::default(), otherwise: start };
        for _ in 0..MOST_TESTS {
            let Some(test) = table.otherwise.as_comparison().filter(|test| test.slot == slot)
            else {
                break;
            };
            table.arms.entry(test.constant).or_insert(test.then);
            table.otherwise = test.otherwise;
        }
        (table.arms.len() >= FEWEST_TESTS).then_some(table)
    }

    /// The arm that runs when the variable holds `value`. An `Err` is the unknown byte that has to
    /// be chosen first. `None` leaves the chain to be taken test by test.
    pub fn arm(&self, value: Term, world: &mut World) -> Option<Result<&'a Arm, Term>> {
        let value = world.normal(value);
        match world.terms.node(value) {
            Node::Bytes(bytes) => Some(Ok(self.arms.get(&*bytes).unwrap_or(&self.otherwise))),
            Node::Sized(_, 1) => Some(Err(value)),
            _ => None,
        }
    }
}

/// The tables that have been looked for, by where they start.
pub struct Tables<'a, Arm>(FxHashMap<*const Arm, Option<Rc<Table<'a, Arm>>>>);

impl<Arm> Default for Tables<'_, Arm> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<'a, Arm: Branching> Tables<'a, Arm> {
    /// The table that starts here, if a long chain does.
    pub fn at(&mut self, start: &'a Arm) -> Option<Rc<Table<'a, Arm>>> {
        start.as_comparison()?;
        self.0.entry(start).or_insert_with(|| Table::starting_at(start).map(Rc::new)).clone()
    }
}
