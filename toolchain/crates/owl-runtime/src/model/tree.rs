//! Interaction trees. Sequencing is a constructor, so there are no laws to assume about it.

use super::*;
use crate::{Data, Error, Io};
use vstd::prelude::*;

verus! {

pub enum Tree {
    Done(Value),
    /// An effect, and what follows for each answer.
    Step(Effect, spec_fn(Value) -> Tree),
    /// A subtree, and what follows for each of its results.
    Then(Box<Tree>, spec_fn(Value) -> Tree),
}

pub enum Stack {
    Bottom,
    Frame(spec_fn(Value) -> Tree, Box<Stack>),
}

/// The methods of `Io` say what each means. The last two are the releases.
pub enum Effect {
    Receive,
    Send(Value, Value),
    Draw(Value),
    Name(Value),
    PublicKey(Value),
    Counter(Value),
    Increment(Value),
    CountForKey(Value, Value),
    RequireUnspent(Value, Value),
    SpendTicket(Value, Value, Value),
    SpendCount(Value, Value, Value),
    SkipSpent(Value, Value, Value),
    Lookup(Value, Value),
    Write(Value, Value, Value),
    Host(Value, Value),
    Require(Value),
    Accept(Value),
    Release(Value),
    /// An effect of a family of primitives, which releases whether it succeeds. The number stands
    /// for the effect together with its operands.
    Attempt(nat),
}

pub open spec fn done(result: Value) -> Tree { Tree::Done(result) }

pub open spec fn step(effect: Effect, next: spec_fn(Value) -> Tree) -> Tree {
    Tree::Step(effect, next)
}

pub open spec fn then(subtree: Tree, next: spec_fn(Value) -> Tree) -> Tree {
    Tree::Then(Box::new(subtree), next)
}

pub open spec fn receive() -> Effect { Effect::Receive }

pub open spec fn send(message: Value, to: Value) -> Effect { Effect::Send(message, to) }

pub open spec fn draw(n: Value) -> Effect { Effect::Draw(n) }

pub open spec fn name(slot: Value) -> Effect { Effect::Name(slot) }

pub open spec fn public_key(slot: Value) -> Effect { Effect::PublicKey(slot) }

pub open spec fn counter(slot: Value) -> Effect { Effect::Counter(slot) }

pub open spec fn increment(slot: Value) -> Effect { Effect::Increment(slot) }

pub open spec fn count_for_key(slot: Value, key: Value) -> Effect { Effect::CountForKey(slot, key) }

pub open spec fn require_unspent(record: Value, key: Value) -> Effect {
    Effect::RequireUnspent(record, key)
}

pub open spec fn spend_ticket(record: Value, key: Value, ticket: Value) -> Effect {
    Effect::SpendTicket(record, key, ticket)
}

pub open spec fn spend_count(record: Value, key: Value, count: Value) -> Effect {
    Effect::SpendCount(record, key, count)
}

pub open spec fn skip_spent(slot: Value, record: Value, key: Value) -> Effect {
    Effect::SkipSpent(slot, record, key)
}

pub open spec fn lookup(slot: Value, key: Value) -> Effect { Effect::Lookup(slot, key) }

pub open spec fn write(slot: Value, key: Value, value: Value) -> Effect {
    Effect::Write(slot, key, value)
}

pub open spec fn host(slot: Value, arguments: Value) -> Effect { Effect::Host(slot, arguments) }

pub open spec fn require(fits: Value) -> Effect { Effect::Require(fits) }

pub open spec fn accept(decoded: Value) -> Effect { Effect::Accept(decoded) }

pub open spec fn release(x: Value) -> Effect { Effect::Release(x) }

pub open spec fn expects(io: Io, effect: Effect) -> bool {
    io.tree() is Step && io.tree()->Step_0 == effect
}

pub open spec fn advances<T: Data>(before: Io, after: Io, answer: Result<T, Error>) -> bool {
    answer is Ok ==> after.tree() == (before.tree()->Step_1)(answer->Ok_0.val())
        && after.stack() == before.stack()
}

/// The promise of every def: unless it returns an error, it has walked its whole tree and returns
/// the tree's result.
pub open spec fn finishes<T: Data>(before: Io, after: Io, result: Result<T, Error>) -> bool {
    result is Ok ==> after.tree() == done(result->Ok_0.val()) && after.stack() == before.stack()
}

pub open spec fn yields<T: Data>(result: Result<T, Error>, value: Value) -> bool {
    result is Ok ==> result->Ok_0.val() == value
}

} // verus!
