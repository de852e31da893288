//! Where a secret came from, which decides where its use as a key is recorded.
//!
//! A secret that depends on random bytes drawn by this process exists nowhere else, and is gone
//! after a restart. So its records can stay in memory, with that draw, until the application takes
//! the bytes out. Any other secret may come back, and its records are in the ledger. A secret that
//! loses its origin is thus slower to use, and never less safe.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use super::buffer::Buffer;
use super::ledger::{self, Fingerprint, Record};
use super::{fork, locked};
use crate::{Error, Text};

/// A number that this process has not given before. None is below 2.
pub(super) fn serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(2);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Randomness that this process drew: one generated key, or all the names of one session.
pub(crate) struct Origin {
    pub(super) serial: u64,
    /// The party whose session it is.
    pub(super) party: Option<u64>,
    generation: u64,
    /// `None` once they have moved to the ledger.
    records: Mutex<Option<BTreeMap<Fingerprint, Record>>>,
    /// The tickets that a session has spent. They never move, since no `Config` takes its names.
    tallies: Mutex<BTreeMap<Fingerprint, u64>>,
}

impl Origin {
    pub(super) fn new(serial: u64, party: Option<u64>) -> Arc<Self> {
        Arc::new(Self {
            serial,
            party,
            generation: fork::generation(),
            records: Mutex::new(Some(BTreeMap::new())),
            tallies: Mutex::default(),
        })
    }

    /// Changes one of a session's tallies. A forked child may not, since its parent would not know.
    pub(super) fn update_tally<T>(
        &self,
        name: &Fingerprint,
        change: impl FnOnce(&mut u64) -> T,
    ) -> Result<T, Error> {
        if self.generation != fork::generation() {
            return Err(Error::Forked);
        }
        Ok(change(locked(&self.tallies).entry(*name).or_default()))
    }

    /// Moves its records to the ledger, where all later ones go too.
    #[cold]
    pub(super) fn make_durable(&self) -> Result<(), Error> {
        let mut records = locked(&self.records);
        let Some(kept) = &*records else { return Ok(()) };
        // The parent goes on with records of its own, which no ledger would show.
        if self.generation != fork::generation() {
            return Err(Error::Forked);
        }
        for (name, record) in kept {
            ledger::update(name, |durable| durable.absorb(record))?;
        }
        *records = None;
        Ok(())
    }
}

/// What is known of where a secret came from. It is kept with the secret's bytes, and so shared by
/// its clones.
#[derive(Clone, Default)]
pub(crate) enum Source {
    /// It was received, given as bytes, or derived from such values and loaded keys.
    #[default]
    Unknown,
    /// It is a long-term key, from `from_bytes`.
    Loaded,
    /// It is this draw, or an injective or collision-resistant function of it.
    Fresh(Arc<Origin>),
}

impl Source {
    #[inline]
    pub(super) fn origin(&self) -> Option<&Arc<Origin>> {
        if let Self::Fresh(origin) = self { Some(origin) } else { None }
    }

    /// Equal for two sources whose records are in one place.
    pub(super) fn home(&self) -> u64 {
        self.origin().map_or(0, |origin| origin.serial)
    }

    /// Changes a record in the place where those of a secret with this source are kept.
    pub(super) fn update<T>(
        &self,
        name: &Fingerprint,
        mut change: impl FnMut(&mut Record) -> T,
    ) -> Result<T, Error> {
        if let Self::Fresh(origin) = self
            && let Some(records) = &mut *locked(&origin.records)
        {
            let is_ours = origin.generation == fork::generation();
            return if is_ours {
                Ok(change(records.entry(*name).or_default()))
            } else {
                Err(Error::Forked)
            };
        }
        ledger::update(name, change)
    }
}

/// The origin of a value that depends on all of `inputs`: the latest session among theirs, or else
/// the latest key.
#[inline]
pub(crate) fn latest(inputs: &[&Buffer]) -> Option<Arc<Origin>> {
    let origins = inputs.iter().filter_map(|input| input.source().origin());
    origins.max_by_key(|origin| (origin.party.is_some(), origin.serial)).cloned()
}

/// Gives a newly made string its origin. A public one gets none, since anyone could send it back.
#[inline]
pub(crate) fn with_origin<T: Text>(mut text: T, origin: Option<Arc<Origin>>) -> T {
    if let Some(origin) = origin.filter(|_| T::IS_SECRET) {
        text.buffer_mut().set_source(Source::Fresh(origin));
    }
    text
}

/// `output` is an injective or collision-resistant function of each of `inputs`.
#[inline]
pub(crate) fn derived<T: Text>(output: T, inputs: &[&Buffer]) -> T {
    if T::IS_SECRET { with_origin(output, latest(inputs)) } else { output }
}
