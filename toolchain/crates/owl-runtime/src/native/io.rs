//! Performs effects.

use std::panic::Location;

use super::buffer::Buffer;
use super::counter::Count;
use super::random::draw;
use super::reflect::Dynamic;
use super::store::{Anchors, Scope, Store};
use super::text::Inspect;
use super::tickets::Tally;
use crate::{Address, Error, Network, Public, Random, Reflect, Secret, Session, Slot, Text};

/// What a check was of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    /// A ciphertext.
    Decryption,
    /// A MAC.
    Tag,
    /// A signature.
    Signature,
}

/// What an observer is told, along with the line of `src/code.rs`.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// A message is about to be sent.
    Sending,
    /// A message is about to be awaited.
    Receiving,
    /// A check gave this message, or failed.
    Checked(Check, Option<&'a [u8]>),
    /// A failure branch was taken.
    GaveUp,
    /// A value did not fit its format, so the def ends.
    Misfit,
}

/// Is told of each event, and of its line.
type Observer<'a> = dyn FnMut(Event, u32) + 'a;

/// Answers a call of a host function, given its arguments as a chain of pairs.
pub type HostCall<'a> = dyn FnMut(Slot, &Dynamic) -> Result<Dynamic, Error> + 'a;

/// The sessions that a def's indices name.
pub trait Sessions {
    /// The one with this number.
    fn numbered(&mut self, number: u64) -> Option<&mut Session>;

    /// Whether they all belong to this party.
    fn belong_to(&self, store: &Store) -> bool;

    /// Whether one of them has this [`Session::identity`].
    fn include(&self, identity: u64) -> bool;
}

#[inline(always)]
fn session_of(sessions: &mut dyn Sessions, slot: Slot) -> Result<&mut Session, Error> {
    let session = slot.indices().first().and_then(|number| sessions.numbered(*number));
    let Some(session) = session else { return Err(Error::WrongSession) };
    Ok(session)
}

impl Sessions for &mut [&mut Session] {
    #[inline]
    fn numbered(&mut self, number: u64) -> Option<&mut Session> {
        self.iter_mut().find(|session| session.number() == number).map(|session| &mut **session)
    }

    #[inline]
    fn belong_to(&self, store: &Store) -> bool {
        self.iter().all(|session| session.owner == store.identity)
    }

    fn include(&self, identity: u64) -> bool {
        self.iter().any(|session| session.identity() == identity)
    }
}

/// Everything that a def acts on.
pub struct Context<'a> {
    /// The party's configuration and state.
    pub store: &'a mut Store,
    /// The sessions that the def's indices name.
    pub sessions: &'a mut dyn Sessions,
    /// Carries messages.
    pub network: &'a mut dyn Network,
    /// Gives random bytes.
    pub random: &'a mut dyn Random,
    /// Answers host functions.
    pub host: &'a mut HostCall<'a>,
    /// Watches the run, and sees its plaintexts.
    pub observer: Option<&'a mut Observer<'a>>,
}

/// The right to perform a def's effects.
pub struct Io<'a>(Context<'a>);

impl<'a> Context<'a> {
    /// Makes a token without proof of which tree it is for, as the entry points for unverified
    /// callers must.
    #[inline]
    pub fn into_io(self) -> Result<Io<'a>, Error> {
        if let Some(asked) = self.store.bad_entry {
            return Err(Error::Argument(asked));
        }
        self.store.check_keys()?;
        if self.sessions.belong_to(self.store) { Ok(Io(self)) } else { Err(Error::WrongSession) }
    }
}

impl Io<'_> {
    #[inline]
    pub(super) fn party_identity(&self) -> u64 {
        self.0.store.identity
    }

    pub(super) fn checked_secret(&mut self) -> &mut Secret {
        &mut self.0.store.checked_secret
    }

    #[inline]
    #[track_caller]
    pub(crate) fn observe(&mut self, event: Event) {
        if let Some(observer) = &mut self.0.observer {
            observer(event, Location::caller().line());
        }
    }

    #[track_caller]
    #[inline]
    pub(crate) fn receive_message(&mut self) -> Result<(Public, Address), Error> {
        self.observe(Event::Receiving);
        Ok(self.0.network.receive()?)
    }

    #[track_caller]
    #[inline]
    pub(crate) fn send_message(&mut self, message: &Public, to: &Address) -> Result<(), Error> {
        self.observe(Event::Sending);
        Ok(self.0.network.send(message, to)?)
    }

    #[track_caller]
    #[inline]
    pub(crate) fn checked<T: Text>(
        &mut self,
        check: Check,
        message: Option<T>,
    ) -> Result<Option<T>, Error> {
        if self.0.observer.is_some() {
            self.observe(Event::Checked(check, message.as_ref().map(Inspect::bytes)));
        }
        Ok(message)
    }

    #[inline]
    #[track_caller]
    pub(crate) fn fitting<T>(&mut self, value: Option<T>) -> Result<T, Error> {
        let Some(value) = value else {
            self.observe(Event::Misfit);
            return Err(Error::Misfit);
        };
        Ok(value)
    }

    pub(crate) fn draw_bytes(&mut self, count: u64) -> Result<Secret, Error> {
        draw(self.0.random, count)
    }

    #[inline]
    fn scope(&self, slot: Slot) -> Scope {
        self.0.store.slots.get(slot.id()).map_or(Scope::Party, |info| info.1)
    }

    fn path(&self, slot: Slot) -> &'static str {
        self.0.store.slots.get(slot.id()).map_or("", |info| info.0)
    }

    #[cold]
    fn missing(&self, slot: Slot) -> Error {
        Error::Missing { name: self.path(slot), indices: slot.indices().to_vec() }
    }

    pub(crate) fn read_name(&mut self, slot: Slot) -> Result<Secret, Error> {
        if let Some(value) = self.0.store.names.get(&slot) {
            return Ok(value.clone());
        }
        let Scope::Fresh(length) = self.scope(slot) else { return Err(self.missing(slot)) };
        session_of(self.0.sessions, slot)?.name(slot, length, self.0.random)
    }

    pub(crate) fn read_public_key(&mut self, slot: Slot) -> Result<Public, Error> {
        self.0.store.public_keys.get(&slot).cloned().ok_or_else(|| self.missing(slot))
    }

    #[inline(always)]
    fn find_counter(&mut self, slot: Slot) -> Result<(&mut Count, Anchors<'_>), Error> {
        let (scope, store) = (self.scope(slot), &mut *self.0.store);
        let (count, ids) = match scope {
            Scope::Session(ids) => (session_of(self.0.sessions, slot)?.counter(slot), ids),
            Scope::Counter(ids) => (store.counters.entry(slot).or_default(), ids),
            Scope::Party | Scope::Name(..) | Scope::Fresh(_) | Scope::Function => {
                (store.counters.entry(slot).or_default(), &[][..])
            }
        };
        Ok((count, Anchors { slots: store.slots, names: &store.names, ids }))
    }

    #[inline(always)]
    pub(crate) fn read_counter(&mut self, slot: Slot) -> Result<u64, Error> {
        let (count, anchors) = self.find_counter(slot)?;
        count.read((!anchors.ids.is_empty()).then_some(|| anchors.sequences(slot)))
    }

    #[inline(always)]
    pub(crate) fn step_counter(&mut self, slot: Slot) -> Result<(), Error> {
        self.find_counter(slot)?.0.step().map(drop)
    }

    #[inline(always)]
    pub(crate) fn take_count(&mut self, slot: Slot, key: &Buffer) -> Result<u64, Error> {
        match self.find_counter(slot)?.0.take(key) {
            Some(count) => count,
            None => self.claim_count(slot, key),
        }
    }

    /// A key that comes from one session's names is never used with the counter of a session that
    /// it has no part in.
    #[cold]
    fn claim_count(&mut self, slot: Slot, key: &Buffer) -> Result<u64, Error> {
        if let Some(origin) = key.source().origin() {
            let is_for_session = matches!(self.scope(slot), Scope::Session(_));
            if is_for_session && origin.party.is_some() && !self.0.sessions.include(origin.serial) {
                return Err(Error::WrongSession);
            }
            // The application brought this key, and may bring a copy that has lost its origin in a
            // message. No anchor need tie the two together, so they must meet in the
            // ledger.
            if !self.0.store.owns(origin) {
                origin.make_durable()?;
            }
        }
        let (count, anchors) = self.find_counter(slot)?;
        count.claim_and_take(key, &anchors.sequences(slot))
    }

    fn tally<'k>(&self, record: Slot, key: &'k Buffer, entry: &[u8]) -> Tally<'k> {
        Tally::of(key, self.path(record), record.indices(), entry)
    }

    pub(crate) fn check_unspent(&self, record: Slot, key: &Buffer) -> Result<(), Error> {
        if self.tally(record, key, &[]).next()? == 0 { Ok(()) } else { Err(Error::Replayed) }
    }

    pub(crate) fn spend_in_tally(
        &self,
        record: Slot,
        key: &Buffer,
        entry: &[u8],
        ticket: u64,
    ) -> Result<(), Error> {
        self.tally(record, key, entry).spend(ticket)
    }

    pub(crate) fn resume_counter(
        &mut self,
        counter: Slot,
        record: Slot,
        key: &Buffer,
    ) -> Result<(), Error> {
        let next = self.tally(record, key, &[]).next()?;
        self.find_counter(counter).map(|(count, _)| count.skip_to(next))
    }

    pub(crate) fn read_entry<T: Reflect>(
        &mut self,
        slot: Slot,
        key: &[u8],
    ) -> Result<Option<T>, Error> {
        self.0
            .store
            .tables
            .get(&slot)
            .and_then(|table| table.get(key))
            .map(T::from_dynamic)
            .transpose()
    }

    pub(crate) fn write_entry(
        &mut self,
        slot: Slot,
        key: &[u8],
        value: &impl Reflect,
    ) -> Result<(), Error> {
        self.0.store.set_entry(slot, key.to_vec(), value.to_dynamic());
        Ok(())
    }

    pub(crate) fn call_host<T: Reflect>(
        &mut self,
        slot: Slot,
        arguments: &impl Reflect,
    ) -> Result<T, Error> {
        let arguments = arguments.to_dynamic();
        let answer = (self.0.host)(slot, &arguments)?;
        if let Scope::Function = self.scope(slot) {
            self.0.store.answers.entry(slot).or_default().admit(&arguments, &answer)?;
        }
        T::from_dynamic(&answer)
    }
}
