//! Runs one def of one party against a script of incoming messages. The same script always gives
//! the same run, so a def that waits is simply run again once there is more for it.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};

use owl_runtime::danger::{Check, Context, Dynamic, Event, Protocol, Store, expose, rehearse};
use owl_runtime::{Address, Error, Network, OsRandom, Public, Random, Secret, Session, Slot};

use crate::plan::{HoldingKind, Plan, Recipe};
use crate::values::{Pantry, Unmade, generator};

pub type Letter = (Public, Address);

/// Is given the memory of each secret that a def starts with or draws.
pub type Taint = fn(&[u8]);

pub fn slot_at_zero(slot: usize, indices: usize) -> Slot {
    (0..indices).fold(Slot::new(slot as u64), |slot, _| slot.at(0))
}

struct Script<'a> {
    incoming: std::slice::Iter<'a, Letter>,
    sent: Vec<Letter>,
}

impl Network for Script<'_> {
    fn send(&mut self, message: &Public, to: &Address) -> io::Result<()> {
        self.sent.push((message.clone(), *to));
        Ok(())
    }

    fn receive(&mut self) -> io::Result<Letter> {
        self.incoming.next().cloned().ok_or(ErrorKind::WouldBlock.into())
    }
}

/// Repeatable, yet as slow as the generator that a real party uses.
struct Repeatable(fastrand::Rng, Taint);

impl Random for Repeatable {
    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), Error> {
        OsRandom.fill(bytes)?;
        self.0.fill(bytes);
        self.1(bytes);
        Ok(())
    }
}

pub enum Seen {
    Sent,
    Awaited,
    Checked(Check, Option<Vec<u8>>),
    GaveUp,
    Misfit,
}

pub struct Attempt {
    pub result: Result<Dynamic, Error>,
    pub sent: Vec<Letter>,
    /// With lines of `src/code.rs`.
    pub seen: Vec<(Seen, u32)>,
    pub time: Duration,
}

impl Attempt {
    pub fn is_waiting(&self) -> bool {
        matches!(&self.result, Err(Error::Network(cause)) if cause.kind() == ErrorKind::WouldBlock)
    }
}

/// A program with its keys made.
pub struct Cast<'a> {
    pub protocol: &'a Protocol,
    pub plan: &'a Plan,
    pub payload: usize,
    pub taint: Taint,
    /// By party and holding: the value, and its key if it is a table's entry.
    holdings: Vec<Vec<(Dynamic, Vec<u8>)>>,
    /// The answers that do not depend on the arguments.
    answers: BTreeMap<usize, Dynamic>,
}

impl<'a> Cast<'a> {
    pub fn new(protocol: &'a Protocol, plan: &'a Plan, payload: usize) -> Result<Self, Unmade> {
        let pantry = Pantry { payload, ..Pantry::default() };
        let mut holdings = Vec::new();
        for party in &plan.parties {
            let made = party.holdings.iter().map(|holding| {
                let key = if let HoldingKind::Entry(key) = &holding.kind {
                    pantry.bytes(key)?.to_vec()
                } else {
                    Vec::new()
                };
                Ok((pantry.make(&holding.value)?, key))
            });
            holdings.push(made.collect::<Result<_, Unmade>>()?);
        }
        let fixed = plan.hosts.iter().filter(|(_, recipe)| !matches!(recipe, Recipe::Digest));
        let answers = fixed
            .map(|(slot, recipe)| Ok((*slot, pantry.make(recipe)?)))
            .collect::<Result<_, Unmade>>()?;
        Ok(Self { protocol, plan, payload, taint: |_| (), holdings, answers })
    }

    pub fn arguments(
        &self,
        recipes: &[Recipe],
        results: &[Option<Dynamic>],
    ) -> Result<Vec<Dynamic>, Unmade> {
        let pantry = Pantry { payload: self.payload, results, host_arguments: None };
        recipes.iter().map(|recipe| pantry.make(recipe)).collect()
    }

    fn secret(&self, bytes: &[u8]) -> Secret {
        let secret = Secret::from(bytes);
        (self.taint)(expose(&secret));
        secret
    }

    fn tainted(&self, value: &Dynamic) -> Dynamic {
        match value {
            Dynamic::Secret(bytes) => Dynamic::Secret(self.secret(expose(bytes))),
            Dynamic::Node(name, parts) => {
                Dynamic::Node(name.clone(), parts.iter().map(|part| self.tainted(part)).collect())
            }
            _ => value.clone(),
        }
    }

    /// The party as it starts.
    pub fn actor(&self, party: usize) -> Actor<'_> {
        let mut store = Store::new(self.protocol.slots());
        for (holding, (value, key)) in
            self.plan.parties[party].holdings.iter().zip(&self.holdings[party])
        {
            let slot = slot_at_zero(holding.slot, holding.indices);
            match (&holding.kind, value.clone()) {
                (HoldingKind::Name, Dynamic::Public(bytes)) => {
                    store.set_name(slot, self.secret(&bytes))
                }
                (HoldingKind::PublicKey, Dynamic::Public(bytes)) => {
                    store.set_public_key(slot, bytes)
                }
                (_, value) => store.set_entry(slot, key.clone(), self.tainted(&value)),
            }
        }
        let session = store.session(None).expect("a new store has sessions to give");
        Actor { cast: self, party, store, session }
    }

    fn answer(&self, slot: Slot, arguments: &Dynamic) -> Result<Dynamic, Error> {
        let pantry = Pantry { host_arguments: Some(arguments), ..Pantry::default() };
        self.answers
            .get(&slot.id())
            .map(|answer| self.tainted(answer))
            .or_else(|| pantry.make(&Recipe::Digest).ok())
            .ok_or(Error::Misfit)
    }
}

/// One call of a def.
#[derive(Clone)]
pub struct Call {
    pub def: usize,
    pub seed: usize,
    pub arguments: Vec<Dynamic>,
    pub incoming: Vec<Letter>,
}

pub struct Actor<'a> {
    cast: &'a Cast<'a>,
    party: usize,
    store: Store,
    session: Session,
}

impl Actor<'_> {
    pub fn perform(&mut self, call: &Call, is_observed: bool) -> Attempt {
        let (cast, mut seen) = (self.cast, Vec::new());
        let indices = std::iter::repeat_n(
            Dynamic::Int(0),
            cast.plan.parties[self.party].defs[call.def].indices,
        );
        let arguments: Vec<_> =
            indices.chain(call.arguments.iter().map(|value| cast.tainted(value))).collect();
        let mut observer = |event: Event, line| {
            let event = match event {
                Event::Sending => Seen::Sent,
                Event::Receiving => Seen::Awaited,
                Event::Checked(check, message) => Seen::Checked(check, message.map(Vec::from)),
                Event::GaveUp => Seen::GaveUp,
                Event::Misfit => Seen::Misfit,
            };
            seen.push((event, line));
        };
        let mut script = Script { incoming: call.incoming.iter(), sent: Vec::with_capacity(4) };
        let context = Context {
            store: &mut self.store,
            sessions: &mut &mut [&mut self.session][..],
            network: &mut script,
            random: &mut Repeatable(generator(&format!("step {}", call.seed)), cast.taint),
            host: &mut |slot, arguments| cast.answer(slot, arguments),
            observer: if is_observed { Some(&mut observer) } else { None },
        };
        let start = Instant::now();
        let def = cast.protocol.def(self.party, call.def);
        // The same seeded keys serve every run, and each must count from zero.
        let result = rehearse(|| def(&mut context.into_io()?, &arguments));
        Attempt { time: start.elapsed(), result, sent: script.sent, seen }
    }
}
