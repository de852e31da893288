//! Where names, counters and tables are kept.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use super::answers::Answers;
use super::counter::{Count, Sequence};
use super::keys::Key;
use super::ledger::Fingerprint;
use super::origin::{Origin, serial, with_origin};
use super::random::draw;
use super::reflect::Dynamic;
use super::roster::{Role, Roster};
use super::text::Inspect;
use crate::primitives::hashing::native::{fingerprint, key_fingerprint};
use crate::{Error, Public, Random, Secret};

/// The compiler refuses a declaration with more.
const MOST_INDICES: usize = 6;
/// Of a keyring whose keys share one counter, so many anchor it.
const MOST_ANCHORS: usize = 4;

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
    /// A name or public key of the party, with this many session indices. Each row is a locality, a
    /// place among the name's party indices, and which of the locality's own indices stands
    /// there. A slot leaves those indices out.
    Name(usize, &'static [[usize; 3]]),
    /// A counter of the party, with the names that its keys may be or come from, or else that vouch
    /// for its counts.
    Counter(&'static [usize]),
    /// The same, for a counter of the session that is its first index.
    Session(&'static [usize]),
    /// A name of that session, of this many bytes, drawn when first used.
    Fresh(u64),
    /// A host function that must give the same answer to the same operands.
    Function,
}

/// One row of the interface's list of slots.
#[derive(Debug)]
pub struct SlotInfo(pub &'static str, pub Scope);

/// One run of a protocol by one party. It owns that run's ephemeral names and counters, and wipes
/// them when dropped. It cannot be copied or reset.
pub struct Session {
    pub(super) owner: u64,
    number: u64,
    identity: u64,
    /// Made with the first name.
    origin: Option<Arc<Origin>>,
    /// A session has a handful of slots, so lists are quicker than maps.
    names: Vec<(Slot, Secret)>,
    counters: Vec<(Slot, Count)>,
}

impl Session {
    /// The session index, as it appears in a `Keyring`.
    #[inline]
    pub fn number(&self) -> u64 {
        self.number
    }

    /// A number that no other session of this process has.
    #[inline]
    pub fn identity(&self) -> u64 {
        self.identity
    }

    pub(super) fn name(
        &mut self,
        slot: Slot,
        length: u64,
        random: &mut dyn Random,
    ) -> Result<Secret, Error> {
        if let Some((_, value)) = self.names.iter().find(|(held, _)| *held == slot) {
            return Ok(value.clone());
        }
        let origin =
            self.origin.get_or_insert_with(|| Origin::new(self.identity, Some(self.owner))).clone();
        Ok(self.names.push_mut((slot, with_origin(draw(random, length)?, Some(origin)))).1.clone())
    }

    #[inline(always)]
    pub(super) fn counter(&mut self, slot: Slot) -> &mut Count {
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
    fn new_counter(&mut self, slot: Slot) -> &mut Count {
        &mut self.counters.push_mut((slot, Count::default())).1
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
    /// The slot of its locality, and its own indices.
    party: (usize, Vec<u64>),
    roster: Roster,
    /// Why a key was left out. The party then runs no def.
    bad_key: Option<String>,
    next_session: u64,
    pub(super) names: BTreeMap<Slot, Secret>,
    /// The origins of those that were generated.
    origins: BTreeSet<u64>,
    pub(super) public_keys: BTreeMap<Slot, Public>,
    pub(super) counters: BTreeMap<Slot, Count>,
    pub(super) tables: BTreeMap<Slot, BTreeMap<Vec<u8>, Dynamic>>,
    pub(super) answers: BTreeMap<Slot, Answers>,
    /// The test that a table's first entry failed. No def of such a party runs.
    pub(super) bad_entry: Option<&'static str>,
    /// The digest of the last Diffie-Hellman secret that was an argument, and right.
    pub(super) checked_secret: Secret,
}

impl Store {
    /// With no keys, and every counter at zero.
    pub fn new(slots: &'static [SlotInfo]) -> Self {
        Self {
            slots,
            identity: serial(),
            party: Default::default(),
            roster: Roster::default(),
            bad_key: None,
            next_session: 0,
            names: BTreeMap::new(),
            origins: BTreeSet::new(),
            public_keys: BTreeMap::new(),
            counters: BTreeMap::new(),
            tables: BTreeMap::new(),
            answers: BTreeMap::new(),
            bad_entry: None,
            checked_secret: Secret::default(),
        }
    }

    /// Says whose it is: the party of this locality that has these indices.
    pub fn of_party(self, locality: usize, indices: &[u64]) -> Self {
        Self { party: (locality, indices.into()), ..self }
    }

    fn role(&self, slot: Slot) -> Role {
        let ((locality, own), info) = (&self.party, self.slots.get(slot.id()));
        let (sessions, ties) = match info {
            Some(SlotInfo(_, Scope::Name(sessions, ties))) => (*sessions, *ties),
            _ => (0, &[][..]),
        };
        let (sessions, peers) = slot.indices().split_at(sessions.min(slot.indices().len()));
        let mut parties = peers.to_vec();
        for [_, place, index] in ties.iter().filter(|[holder, ..]| holder == locality) {
            parties.insert(parties.len().min(*place), own.get(*index).copied().unwrap_or_default());
        }
        Role {
            name: info.map_or("", |info| info.0),
            locality: *locality,
            sessions: sessions.into(),
            parties,
        }
    }

    /// Whether a slot may have this value and this public half. If not, the reason is kept.
    pub(super) fn admits(
        &mut self,
        slot: Slot,
        value: Option<Fingerprint>,
        half: Option<&[u8]>,
    ) -> bool {
        let Err(reason) = self.roster.enter(self.role(slot), value, half) else { return true };
        self.bad_key.get_or_insert(reason);
        false
    }

    /// Fails if the configuration had a key that is unfit for its name.
    #[inline]
    pub fn check_keys(&self) -> Result<(), Error> {
        self.bad_key.as_ref().map_or(Ok(()), |reason| Err(Error::BadKey(reason.clone())))
    }

    /// Sets the value of a name, with no check.
    pub fn set_name(&mut self, slot: Slot, value: Secret) {
        self.origins.extend(value.0.source().origin().map(|origin| origin.serial));
        self.names.insert(slot, value);
    }

    /// Whether that is the origin of one of its names, or of one of its sessions.
    pub(super) fn owns(&self, origin: &Origin) -> bool {
        origin.party == Some(self.identity) || self.origins.contains(&origin.serial)
    }

    /// Sets a public key, with no check.
    pub fn set_public_key(&mut self, slot: Slot, value: Public) {
        self.public_keys.insert(slot, value);
    }

    /// Gives a slot its key. One that has a key keeps it, since a name has one value for good.
    pub fn add(&mut self, slot: Slot, key: impl Install) -> Result<(), Error> {
        if self.names.contains_key(&slot) || self.public_keys.contains_key(&slot) {
            return Err(Error::AlreadySet);
        }
        self.check_keys()?;
        key.install(slot, self);
        self.bad_key.take().map_or(Ok(()), |reason| Err(Error::BadKey(reason)))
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

    /// Starts a session with this number, or else the next. Numbers only grow, so none is used
    /// twice.
    pub fn session(&mut self, number: Option<u64>) -> Result<Session, Error> {
        let number = number.unwrap_or(self.next_session);
        if number < self.next_session {
            return Err(Error::WrongSession);
        }
        self.next_session = number.checked_add(1).ok_or(Error::Overflow)?;
        let (origin, names, counters) = Default::default();
        Ok(Session { owner: self.identity, number, identity: serial(), origin, names, counters })
    }
}

/// The configured names that a counter's keys may be, or come from.
pub(super) struct Anchors<'a> {
    pub slots: &'static [SlotInfo],
    pub names: &'a BTreeMap<Slot, Secret>,
    pub ids: &'static [usize],
}

impl Anchors<'_> {
    /// One for each value whose indices begin as the counter's do. The value stands for the indices
    /// that it has, so sessions and peers can be numbered anew.
    #[cold]
    pub fn sequences(&self, counter: Slot) -> Vec<Sequence> {
        let mut sequences = Vec::new();
        for id in self.ids {
            let Some((first, _)) = self.names.range(Slot::new(*id as u64)..).next() else {
                continue;
            };
            let (shared, others) =
                counter.indices().split_at(counter.count.min(first.count) as usize);
            let lowest = shared.iter().copied().fold(Slot::new(*id as u64), Slot::at);
            let values =
                self.names.range(Slot { count: first.count, ..lowest }..).take(MOST_ANCHORS);
            for (_, anchor) in values
                .take_while(|(slot, _)| slot.id() == *id && slot.indices().starts_with(shared))
            {
                let label = format!("{} {others:?}", self.slots[counter.id()].0);
                let name =
                    fingerprint("sequence", &[&key_fingerprint(anchor.bytes()), label.as_bytes()]);
                sequences.push(Sequence { name, source: anchor.0.source().clone() });
            }
        }
        sequences
    }
}

/// A field of a configuration.
pub trait Install {
    /// Puts the field's values where defs find them.
    fn install(self, slot: Slot, store: &mut Store);
}
