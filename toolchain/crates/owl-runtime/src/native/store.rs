//! Where names, counters and tables are kept.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

use super::keys::Key;
use super::random::draw;
use super::reflect::Dynamic;
use crate::{Error, Public, Random, Secret};

/// The compiler refuses a declaration with more.
const MOST_INDICES: usize = 6;

/// A name, counter, table, host function or party, at some indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    id: u32,
    count: u32,
    indices: [u64; MOST_INDICES],
}

impl Slot {
    /// The slot at this place in the interface.
    #[inline]
    pub const fn new(id: u64) -> Self {
        Self { id: id as u32, count: 0, indices: [0; MOST_INDICES] }
    }

    /// The slot at one more index.
    #[inline]
    pub fn at(mut self, index: u64) -> Self {
        if let Some(place) = self.indices.get_mut(self.count as usize) {
            *place = index;
            self.count += 1;
        }
        self
    }

    /// Its place in the interface.
    #[inline]
    pub fn id(&self) -> usize {
        self.id as usize
    }

    /// Its indices, those of sessions first.
    #[inline]
    pub fn indices(&self) -> &[u64] {
        &self.indices[..self.count as usize]
    }
}

/// Who owns a slot's value.
#[derive(Clone, Copy, Debug)]
pub enum Scope {
    /// The party.
    Party,
    /// A counter of the session that is its first index.
    Session,
    /// A name of that session, of this many bytes, drawn when first used.
    Fresh(u64),
}

/// One row of the interface's list of slots.
#[derive(Debug)]
pub struct SlotInfo(pub &'static str, pub Scope);

/// One run of a protocol by one party. It owns that run's ephemeral names and counters, and wipes them when dropped.
/// It cannot be copied or reset.
pub struct Session {
    pub(super) owner: u64,
    number: u64,
    /// A session has a handful of slots, so lists are quicker than maps.
    names: Vec<(Slot, Secret)>,
    counters: Vec<(Slot, u64)>,
}

impl Session {
    /// The session index, as it appears in a `Keyring`.
    #[inline]
    pub fn number(&self) -> u64 {
        self.number
    }

    pub(super) fn name(&mut self, slot: Slot, length: u64, random: &mut dyn Random) -> Result<Secret, Error> {
        if let Some((_, value)) = self.names.iter().find(|(held, _)| *held == slot) {
            return Ok(value.clone());
        }
        Ok(self.names.push_mut((slot, draw(random, length)?)).1.clone())
    }

    #[inline(always)]
    pub(super) fn counter(&mut self, slot: Slot) -> &mut u64 {
        // Index by index, since their number is known where this is inlined.
        let is_it = |held: &Slot| {
            (held.id, held.count) == (slot.id, slot.count)
                && slot.indices().iter().zip(&held.indices).all(|(ours, theirs)| ours == theirs)
        };
        match self.counters.iter().position(|(held, _)| is_it(held)) {
            Some(place) => &mut self.counters[place].1,
            None => self.new_counter(slot),
        }
    }

    #[cold]
    fn new_counter(&mut self, slot: Slot) -> &mut u64 {
        &mut self.counters.push_mut((slot, 0)).1
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Session({})", self.number)
    }
}

/// A party's configuration and state.
pub struct Store {
    pub(super) slots: &'static [SlotInfo],
    pub(super) identity: u64,
    next_session: u64,
    pub(super) names: BTreeMap<Slot, Secret>,
    pub(super) public_keys: BTreeMap<Slot, Public>,
    pub(super) counters: BTreeMap<Slot, u64>,
    pub(super) tables: BTreeMap<Slot, BTreeMap<Vec<u8>, Dynamic>>,
    /// The test that a table's first entry failed. No def of such a party runs.
    pub(super) bad_entry: Option<&'static str>,
    /// The digest of the last Diffie-Hellman secret that was an argument, and right.
    pub(super) checked_secret: Secret,
}

impl Store {
    /// With no keys, and every counter at zero.
    pub fn new(slots: &'static [SlotInfo]) -> Self {
        static STORES: AtomicU64 = AtomicU64::new(0);
        Self {
            slots,
            identity: STORES.fetch_add(1, Ordering::Relaxed),
            next_session: 0,
            names: BTreeMap::new(),
            public_keys: BTreeMap::new(),
            counters: BTreeMap::new(),
            tables: BTreeMap::new(),
            bad_entry: None,
            checked_secret: Secret::default(),
        }
    }

    /// Sets the value of a name.
    pub fn set_name(&mut self, slot: Slot, value: Secret) {
        self.names.insert(slot, value);
    }

    /// Sets a public key.
    pub fn set_public_key(&mut self, slot: Slot, value: Public) {
        self.public_keys.insert(slot, value);
    }

    /// Gives a slot its key. One that has a key keeps it, since a name has one value for good.
    pub fn add(&mut self, slot: Slot, key: impl Install) -> Result<(), Error> {
        if self.names.contains_key(&slot) || self.public_keys.contains_key(&slot) {
            return Err(Error::AlreadySet);
        }
        key.install(slot, self);
        Ok(())
    }

    /// A name of one of this party's sessions, drawn now if no def has used it yet.
    pub fn ephemeral<K, const N: usize>(
        &self,
        session: &mut Session,
        slot: Slot,
        random: &mut dyn Random,
    ) -> Result<Key<K, N>, Error> {
        if session.owner != self.identity {
            return Err(Error::WrongSession);
        }
        session.name(slot, N as u64, random).map(Key::of)
    }

    /// Sets an entry of a table.
    pub fn set_entry(&mut self, slot: Slot, key: Vec<u8>, value: Dynamic) {
        self.tables.entry(slot).or_default().insert(key, value);
    }

    /// Starts a session with this number, or else the next. Numbers only grow, so none is used twice.
    pub fn session(&mut self, number: Option<u64>) -> Result<Session, Error> {
        let number = number.unwrap_or(self.next_session);
        if number < self.next_session {
            return Err(Error::WrongSession);
        }
        self.next_session = number.checked_add(1).ok_or(Error::Overflow)?;
        Ok(Session { owner: self.identity, number, names: Vec::new(), counters: Vec::new() })
    }
}

/// A field of a configuration.
pub trait Install {
    /// Puts the field's values where defs find them.
    fn install(self, slot: Slot, store: &mut Store);
}
