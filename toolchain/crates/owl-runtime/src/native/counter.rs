//! A running counter, which never gives one key the same count twice.
//!
//! A counter works through a window of counts. Before a key is used in a window, the window is
//! claimed in the key's record, and a claim succeeds only above every count that another holder has
//! claimed. That is what keeps two parties, two processes, and two lives of one process apart. A
//! key that is new starts at 0.
//!
//! `get_counter` must answer before the key is known. So each configured key that the counter's
//! keys may be, or come from, has a *sequence* for that counter: a record of the windows that have
//! been handed out. A counter that is read takes its window from there, and claims in the
//! sequence's name.
//!
//! A key that mixes such an *anchor* with fresh randomness keeps its record in memory. Yet another
//! def may derive it again, from a replayed message. So the sequence has a floor above the counts
//! of all those younger keys, and a key with no such freshness starts above it. From then on the
//! younger keys are also recorded where the anchor is.

use super::account::{Account, is_rehearsing};
use super::buffer::Buffer;
use super::fork;
use super::ledger::{Fingerprint, Holder};
use super::origin::Source;
use crate::{Error, OsRandom, Random};

/// Each window is four times as long as the last, within these bounds.
const FIRST_WINDOW: u64 = 1 << 10;
const LONGEST_WINDOW: u64 = 1 << 24;
/// A counter with more keys than this in one window claims for some of them again.
const REMEMBERED_KEYS: usize = 256;

/// The record that one counter has with one anchor.
pub(super) struct Sequence {
    pub name: Fingerprint,
    /// The anchor's.
    pub source: Source,
}

/// How a key stands to an anchor.
#[derive(Clone, Copy, PartialEq)]
enum Kinship {
    /// A loaded key, which is never derived.
    Apart,
    /// It has randomness that the anchor lacks.
    Younger,
    /// Whoever has the anchor may come by it again.
    Repeatable,
}

/// What a sequence said to a kind of key, which holds until the window ends.
#[derive(Clone, Copy)]
struct Note {
    floor: u64,
    is_mixed: bool,
}

#[derive(Default)]
pub(super) struct Count {
    next: u64,
    /// The window is `next..end`.
    end: u64,
    length: u64,
    generation: u64,
    /// The program has seen the count since it last encrypted, and may have told the peer. So it
    /// must not jump.
    is_read: bool,
    /// The sequence that the window came from.
    shared: Option<Holder>,
    /// Random, and so never that of another counter, in this process or any other.
    own: Option<Holder>,
    /// The accounts for which the window has been claimed, the latest last.
    claimed: Vec<u64>,
    notes: Vec<(Fingerprint, Kinship, Note)>,
}

impl Count {
    #[inline(always)]
    fn has_window(&self) -> bool {
        self.next < self.end && self.generation == fork::generation()
    }

    #[inline(always)]
    pub fn step(&mut self) -> Result<u64, Error> {
        let count = self.next;
        let Some(next) = count.checked_add(1) else { return Err(Error::Overflow) };
        self.next = next;
        Ok(count)
    }

    /// Leaves out the counts below this one.
    pub fn skip_to(&mut self, count: u64) {
        self.next = self.next.max(count);
    }

    /// The count that the next encryption takes. `sequences` is `None` if the program gives the
    /// counter no anchors.
    #[inline(always)]
    pub fn read(
        &mut self,
        sequences: Option<impl FnOnce() -> Vec<Sequence>>,
    ) -> Result<u64, Error> {
        if let Some(sequences) = sequences
            && !self.has_window()
            && !is_rehearsing()
        {
            self.lease(&sequences())?;
        }
        self.is_read = true;
        Ok(self.next)
    }

    /// The count for one encryption under `key`, unless the window must first be claimed for it.
    #[inline(always)]
    pub fn take(&mut self, key: &Buffer) -> Option<Result<u64, Error>> {
        let is_claimed =
            |account: &Account| self.claimed.iter().rev().any(|claimed| *claimed == account.serial);
        Account::of(key).is_none_or(|account| self.has_window() && is_claimed(account)).then(|| {
            self.is_read = false;
            self.step()
        })
    }

    pub fn claim_and_take(&mut self, key: &Buffer, sequences: &[Sequence]) -> Result<u64, Error> {
        if let Some(account) = Account::of(key) {
            self.claim(key.source(), account, sequences)?;
        }
        self.is_read = false;
        self.step()
    }

    /// Leaves the window, and gives the length of the next.
    fn leave_window(&mut self) -> u64 {
        if std::mem::replace(&mut self.generation, fork::generation()) != self.generation {
            self.own = None;
        }
        (self.end, self.shared) = (self.next, None);
        self.claimed.clear();
        self.notes.clear();
        (4 * self.length).clamp(FIRST_WINDOW, LONGEST_WINDOW)
    }

    /// Takes a window above all that any of the sequences has handed out. The last of them is its
    /// holder.
    #[cold]
    fn lease(&mut self, sequences: &[Sequence]) -> Result<(), Error> {
        let Some(last) = sequences.last() else { return Ok(()) };
        let length = self.leave_window();
        for sequence in sequences {
            self.next = sequence.source.update(&sequence.name, |record| {
                let start = self.next.max(record.high);
                record.high = start.saturating_add(length);
                start
            })?;
        }
        (self.end, self.length) = (self.next.saturating_add(length), length);
        self.shared = last.name.first_chunk().copied();
        Ok(())
    }

    /// A window that is nobody's yet: only claims make it good.
    fn open_window(&mut self) {
        self.length = self.leave_window();
        self.end = self.next.saturating_add(self.length);
    }

    fn holder(&mut self) -> Result<Holder, Error> {
        if let Some(holder) = self.shared.filter(|_| self.is_read).or(self.own) {
            return Ok(holder);
        }
        let mut holder = Holder::default();
        OsRandom.fill(&mut holder)?;
        Ok(*self.own.insert(holder))
    }

    fn claim(
        &mut self,
        source: &Source,
        account: &Account,
        sequences: &[Sequence],
    ) -> Result<(), Error> {
        if !self.has_window() {
            self.open_window();
        }
        loop {
            let floor = self.try_claim(source, &account.fingerprint, sequences)?;
            if floor <= self.next {
                break;
            }
            self.next = floor;
            self.leave_window();
            if std::mem::take(&mut self.is_read) {
                return Err(Error::CountTaken);
            }
            self.open_window();
        }
        if self.claimed.len() == REMEMBERED_KEYS {
            self.claimed.clear();
        }
        self.claimed.push(account.serial);
        Ok(())
    }

    /// Gives the lowest count that the key may have. The window is claimed if it does not start
    /// below that.
    fn try_claim(
        &mut self,
        source: &Source,
        key: &Fingerprint,
        sequences: &[Sequence],
    ) -> Result<u64, Error> {
        let (holder, next, end) = (self.holder()?, self.next, self.end);
        let claim_in = |home: &Source| {
            home.update(key, |record| {
                let floor = if record.holder == holder { record.floor } else { record.high };
                if floor <= next {
                    (record.holder, record.floor, record.high) =
                        (holder, floor, record.high.max(end));
                }
                floor
            })
        };
        let mut floor = claim_in(source)?;
        for sequence in sequences {
            if floor > next {
                break;
            }
            let is_at_home = source.home() == sequence.source.home();
            let kinship = match source {
                Source::Loaded => Kinship::Apart,
                Source::Fresh(_) if !is_at_home => Kinship::Younger,
                Source::Fresh(_) | Source::Unknown => Kinship::Repeatable,
            };
            let note = self.note(sequence, kinship)?;
            if kinship == Kinship::Repeatable {
                floor = floor.max(note.floor);
            }
            if kinship != Kinship::Apart && note.is_mixed && !is_at_home {
                floor = floor.max(claim_in(&sequence.source)?);
            }
        }
        Ok(floor)
    }

    /// Tells a sequence that such a key is used in this window.
    fn note(&mut self, sequence: &Sequence, kinship: Kinship) -> Result<Note, Error> {
        if let Some((.., note)) =
            self.notes.iter().find(|(name, kin, _)| (name, *kin) == (&sequence.name, kinship))
        {
            return Ok(*note);
        }
        let note = sequence.source.update(&sequence.name, |record| {
            record.high = record.high.max(self.end);
            match kinship {
                Kinship::Younger if !record.is_mixed => record.floor = record.floor.max(self.end),
                Kinship::Repeatable => record.is_mixed = true,
                Kinship::Younger | Kinship::Apart => {}
            }
            Note { floor: record.floor, is_mixed: record.is_mixed }
        })?;
        self.notes.push((sequence.name, kinship, note));
        Ok(note)
    }
}
