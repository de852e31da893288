//! What a def with a `once` goal has accepted: a session's run, a count, or a table's key.
//!
//! Each such *ticket* is spent under a key, and its record lasts as long as that key can come back.
//! So a clone of the key, a second party and a later process all find the ticket spent. A name that
//! a session drew never comes back, and keeps its records in memory.

use super::account::is_rehearsing;
use super::buffer::Buffer;
use super::ledger::Fingerprint;
use crate::Error;
use crate::primitives::hashing::native::{fingerprint, key_fingerprint};

/// A number that only grows: how many tickets of one series are spent.
pub(super) struct Tally<'a> {
    key: &'a Buffer,
    name: Fingerprint,
}

impl<'a> Tally<'a> {
    /// The series that `key` has for the def, counter or table with this path, at these indices.
    /// `entry` is a table's key, and otherwise empty.
    pub fn of(key: &'a Buffer, path: &str, indices: &[u64], entry: &[u8]) -> Self {
        // A path holds no bracket, so the first `]` shows where `entry` starts.
        let label = format!("{path} {indices:?}");
        let parts: [&[u8]; 3] = [&key_fingerprint(key.bytes()), label.as_bytes(), entry];
        Self { key, name: fingerprint("tickets", &parts) }
    }

    fn update<T>(&self, mut change: impl FnMut(&mut u64) -> T) -> Result<T, Error> {
        let source = self.key.source();
        match source.origin().filter(|origin| origin.party.is_some()) {
            Some(session) => session.update_tally(&self.name, change),
            None if is_rehearsing() => Ok(change(&mut 0)),
            None => source.update(&self.name, |record| change(&mut record.high)),
        }
    }

    /// The lowest ticket that can still be spent.
    pub fn next(&self) -> Result<u64, Error> {
        self.update(|next| *next)
    }

    /// Spends this ticket and all below it, in one step. Of two parties that try at once, one
    /// fails.
    pub fn spend(&self, ticket: u64) -> Result<(), Error> {
        let Some(after) = ticket.checked_add(1) else { return Err(Error::Overflow) };
        let was_unspent =
            self.update(|next| std::mem::replace(next, after.max(*next)) <= ticket)?;
        if was_unspent { Ok(()) } else { Err(Error::Replayed) }
    }
}
