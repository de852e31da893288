//! Performs effects.

use std::panic::Location;

use super::crypto::meter;
use super::reflect::Dynamic;
use super::store::{Scope, Store};
use super::text::Inspect;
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
}

/// Answers a call of a host function, given its arguments as a chain of pairs.
pub type HostCall<'a> = dyn FnMut(Slot, &Dynamic) -> Result<Dynamic, Error> + 'a;

/// Everything that a def acts on.
pub struct Context<'a> {
    /// The party's configuration and state.
    pub store: &'a mut Store,
    /// The sessions that the def's indices name.
    pub sessions: &'a mut [&'a mut Session],
    /// Carries messages.
    pub network: &'a mut dyn Network,
    /// Gives random bytes.
    pub random: &'a mut dyn Random,
    /// Answers host functions.
    pub host: &'a mut HostCall<'a>,
    /// Watches the run, and sees its plaintexts.
    pub observer: Option<&'a mut dyn FnMut(Event, u32)>,
}

/// The right to perform a def's effects.
pub struct Io<'a>(Context<'a>);

impl<'a> Context<'a> {
    /// Makes a token without proof of which tree it is for, as the entry points for unverified callers must.
    #[inline]
    pub fn into_io(self) -> Result<Io<'a>, Error> {
        let are_own = self.sessions.iter().all(|session| session.owner == self.store.identity);
        if are_own { Ok(Io(self)) } else { Err(Error::WrongSession) }
    }
}

fn session_of<'s>(sessions: &'s mut [&mut Session], slot: Slot) -> Result<&'s mut Session, Error> {
    let found = sessions.iter_mut().find(|session| slot.indices().first() == Some(&session.number()));
    found.map(|session| &mut **session).ok_or(Error::WrongSession)
}

/// Sessions hold a handful of slots each, so a list is quicker than a map.
fn find_or_add<T>(
    list: &mut Vec<(Slot, T)>,
    slot: Slot,
    make: impl FnOnce() -> Result<T, Error>,
) -> Result<&mut T, Error> {
    let place = list.iter().position(|(held, _)| *held == slot).unwrap_or(list.len());
    if place == list.len() {
        list.push((slot, make()?));
    }
    Ok(&mut list[place].1)
}

fn draw(random: &mut dyn Random, count: u64) -> Result<Secret, Error> {
    Secret::written(count as usize, |bytes| meter::timed(|| random.fill(bytes)))
}

impl Io<'_> {
    #[inline]
    #[track_caller]
    pub(crate) fn observe(&mut self, event: Event) {
        if let Some(observer) = &mut self.0.observer {
            observer(event, Location::caller().line());
        }
    }

    #[track_caller]
    pub(crate) fn receive_message(&mut self) -> Result<(Public, Address), Error> {
        self.observe(Event::Receiving);
        Ok(self.0.network.receive()?)
    }

    #[track_caller]
    pub(crate) fn send_message(&mut self, message: &Public, to: &Address) -> Result<(), Error> {
        self.observe(Event::Sending);
        Ok(self.0.network.send(message, to)?)
    }

    #[track_caller]
    pub(crate) fn checked<T: Text>(&mut self, check: Check, message: Option<T>) -> Result<Option<T>, Error> {
        self.observe(Event::Checked(check, message.as_ref().map(Inspect::bytes)));
        Ok(message)
    }

    pub(crate) fn draw_bytes(&mut self, count: u64) -> Result<Secret, Error> {
        draw(self.0.random, count)
    }

    fn scope(&self, slot: Slot) -> Scope {
        self.0.store.slots.get(slot.id()).map_or(Scope::Party, |info| info.1)
    }

    fn missing(&self, slot: Slot) -> Error {
        let name = self.0.store.slots.get(slot.id()).map_or("", |info| info.0);
        Error::Missing { name, indices: slot.indices().to_vec() }
    }

    pub(crate) fn read_name(&mut self, slot: Slot) -> Result<Secret, Error> {
        if let Some(value) = self.0.store.names.get(&slot) {
            return Ok(value.clone());
        }
        let Scope::Fresh(length) = self.scope(slot) else { return Err(self.missing(slot)) };
        let session = session_of(self.0.sessions, slot)?;
        find_or_add(&mut session.names, slot, || draw(self.0.random, length)).cloned()
    }

    pub(crate) fn read_public_key(&mut self, slot: Slot) -> Result<Public, Error> {
        self.0.store.public_keys.get(&slot).cloned().ok_or_else(|| self.missing(slot))
    }

    pub(crate) fn find_counter(&mut self, slot: Slot) -> Result<&mut u64, Error> {
        match self.scope(slot) {
            Scope::Session => find_or_add(&mut session_of(self.0.sessions, slot)?.counters, slot, || Ok(0)),
            Scope::Party | Scope::Fresh(_) => Ok(self.0.store.counters.entry(slot).or_default()),
        }
    }

    pub(crate) fn step_counter(&mut self, slot: Slot) -> Result<(), Error> {
        let count = self.find_counter(slot)?;
        *count = count.checked_add(1).ok_or(Error::Overflow)?;
        Ok(())
    }

    pub(crate) fn read_entry<T: Reflect>(&mut self, slot: Slot, key: &[u8]) -> Result<Option<T>, Error> {
        self.0.store.tables.get(&slot).and_then(|table| table.get(key)).map(T::from_dynamic).transpose()
    }

    pub(crate) fn write_entry(&mut self, slot: Slot, key: &[u8], value: &impl Reflect) -> Result<(), Error> {
        self.0.store.set_entry(slot, key.to_vec(), value.to_dynamic());
        Ok(())
    }

    pub(crate) fn call_host<T: Reflect>(&mut self, slot: Slot, arguments: &impl Reflect) -> Result<T, Error> {
        T::from_dynamic(&(self.0.host)(slot, &arguments.to_dynamic())?)
    }
}
