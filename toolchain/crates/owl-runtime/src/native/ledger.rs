//! Where a key's use is written down ahead of time, so that it outlasts the process.
//!
//! The ledger is a [`Folder`] unless the application calls [`install`]: the one that the
//! environment variable `OWL_LEDGER` names, or else `~/.local/state/owl/ledger`. Every process that
//! encrypts under a key must use the same ledger, for as long as the key is in use.

mod folder;

use std::io;
use std::sync::OnceLock;

pub use folder::Folder;

use crate::Error;

/// A one-way digest that stands for a key, or for a counter of a key.
pub type Fingerprint = [u8; 32];

/// What is kept under one fingerprint. It holds no secret.
pub type Entry = [u8; 64];

/// A durable map from fingerprints to entries.
pub trait Ledger: Send + Sync {
    /// Reads the entry under `name`, which is all zeros if there is none, and stores what `change`
    /// makes of it.
    ///
    /// No other update of that entry, by any process, may come between the two. Once this returns
    /// `Ok`, the entry must survive a crash. An entry that cannot be read must be an error,
    /// never zeros. To retry a transaction, call `change` again on the newly read entry.
    fn update(&self, name: &Fingerprint, change: &mut dyn FnMut(&mut Entry)) -> io::Result<()>;
}

static LEDGER: OnceLock<Box<dyn Ledger>> = OnceLock::new();

/// Sets the ledger of every party of this crate. Fails if one has been installed or used already.
pub fn install(ledger: impl Ledger + 'static) -> Result<(), Error> {
    LEDGER
        .set(Box::new(ledger))
        .map_err(|_| Error::Ledger(io::Error::other("this process has a ledger already")))
}

fn current() -> io::Result<&'static dyn Ledger> {
    if let Some(ledger) = LEDGER.get() {
        return Ok(&**ledger);
    }
    let folder = Folder::by_default()?;
    Ok(&**LEDGER.get_or_init(|| Box::new(folder)))
}

/// Stands for a set of counts that is handed out without repeats: one running counter, or a
/// sequence that several share.
pub(super) type Holder = [u8; 16];

/// An entry, decoded. It is that of a key, of a sequence (see `counter.rs`), or of a tally (see
/// `tickets.rs`).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Record {
    /// No count from this one on has been reserved.
    pub high: u64,
    /// A key: `holder` has every count from this one up to `high`. A sequence: younger keys may
    /// have used those below.
    pub floor: u64,
    pub holder: Holder,
    /// A key: how much of each limit has been reserved.
    pub used: [u64; 3],
    /// A sequence: a key that can be derived again has been used with it.
    pub is_mixed: bool,
}

impl Record {
    fn decode(entry: &Entry) -> Self {
        let word = |place: usize| u64::from_le_bytes(entry.as_chunks().0[place]);
        let (holder, used) = (entry.as_chunks().0[3], [2, 3, 4].map(word));
        Self { high: word(0), floor: word(1), used, is_mixed: word(5) != 0, holder }
    }

    fn encode(&self, entry: &mut Entry) {
        let words =
            [self.high, self.floor, self.used[0], self.used[1], self.used[2], self.is_mixed.into()];
        entry[..48].copy_from_slice(words.map(u64::to_le_bytes).as_flattened());
        entry[48..].copy_from_slice(&self.holder);
    }

    /// Takes in what was kept in memory until now.
    pub fn absorb(&mut self, other: &Self) {
        if *self == Self::default() {
            *self = *other;
            return;
        }
        self.high = self.high.max(other.high);
        self.floor = self.high;
        self.is_mixed |= other.is_mixed;
        self.used = [0, 1, 2].map(|limit| self.used[limit].saturating_add(other.used[limit]));
    }
}

/// Changes a record of the ledger, and gives what `change` answered.
pub(super) fn update<T>(
    name: &Fingerprint,
    mut change: impl FnMut(&mut Record) -> T,
) -> Result<T, Error> {
    let mut answer = None;
    let mut change_entry = |entry: &mut Entry| {
        let mut record = Record::decode(entry);
        answer = Some(change(&mut record));
        record.encode(entry);
    };
    current().and_then(|ledger| ledger.update(name, &mut change_entry)).map_err(Error::Ledger)?;
    answer.ok_or_else(|| Error::Ledger(io::Error::other("the ledger did not read the entry")))
}
