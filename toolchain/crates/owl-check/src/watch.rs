//! What the proof of a `once` goal asks of single steps, when it goes over a def again.
//! `rules/primitives/tickets.rs` has the rules that read it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use owl_resolve::ir::{Atomic, Counter, Indices, MemberId, NodeId, Var};

use crate::term::{Bind, Prop};

/// The part that a def plays in the proof of one goal.
pub enum Watch<'p> {
    /// The def whose returns are counted.
    Receiver {
        /// The steps that spend a ticket.
        steps: BTreeMap<NodeId, Step<'p>>,
        /// Present if the ticket is sought in the nonce of a decryption.
        sealing: Option<Sealing>,
        /// Filled in by those decryptions.
        openings: Mutex<BTreeSet<Opening>>,
    },
    /// A def that encrypts under a key which the receiver may open.
    Sender {
        sealing: Sealing,
        openings: BTreeSet<Opening>,
        /// For each `st_aead_enc` that has one, a run of the event that no other encryption has.
        runs: BTreeMap<NodeId, Run<'p>>,
    },
}

/// A step that spends a ticket.
#[derive(Clone, Copy)]
pub enum Step<'p> {
    /// An `inc_counter`. No other def has run since the node `read` gave `count` its value.
    Count { counter: &'p Counter, count: Var, read: NodeId },
    /// A `write`. No other def has run since a `lookup` found no entry for `key`.
    Entry { table: MemberId, key: &'p Atomic },
}

/// A run of the event.
#[derive(Clone, Copy)]
pub enum Run<'p> {
    /// That of the def which is being checked.
    Own,
    /// That of an earlier `call`.
    Called { indices: &'p Indices, args: &'p [Atomic] },
}

/// The event that ciphertexts vouch for.
#[derive(Clone, Copy)]
pub struct Sealing {
    pub event: MemberId,
    /// The goal. No program can name it in `happened`, so it can stand for the run that an
    /// encryption has.
    pub marker: MemberId,
}

/// What one decryption relied on.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Opening {
    /// The counter that its key encrypts with.
    pub counter: MemberId,
    /// The key's declaration, or `None` for a derived key.
    pub key: Option<MemberId>,
    /// What each encryption under such a key must show. It is bound over a declared key's indices
    /// or a derived key's three inputs, and then the message and the associated data.
    pub duty: Bind<Prop>,
    /// The indices of the def that the key determines.
    pub sources: BTreeSet<Source>,
}

/// A way in which some bytes determine an index of the def.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Source {
    /// The route, as in `rules/primitives/counters.rs`.
    pub steps: String,
    /// The index, by its position among the def's.
    pub position: usize,
    /// The name at the end of the route, with the positions of its indices. `None` if it has one
    /// that is not the def's.
    pub name: Option<(MemberId, Vec<usize>)>,
}
