//! A channel whose receiver accepts each message once, and the `once` goal that says so.

use super::Generator;
use super::choices::Slip;
use super::def::{Def, Signature, Value};
use super::features::Feature;
use super::model::*;
use super::types::Room;

impl Generator {
    /// Adds a channel whose payload rests on an event, and chooses what its receiver spends.
    pub fn design_exchange(&mut self, room: Room) -> KeyId {
        let scheme =
            Scheme::Aead { data: None, counts_by_session: room.has_session, has_pattern: false };
        let scheme = self.choices.weighted(&[(2, Scheme::Enc), (2, Scheme::Mac), (3, scheme)]);
        let event = self.new_event(room);
        let mut by_session = self.world.fact_has_session(&event);
        if self.world.has_sessions && self.choices.slips(Slip::AnotherIndex) {
            by_session = !by_session;
        }
        let is_aead = matches!(scheme, Scheme::Aead { .. });
        let ticket = match self.choices.below(4) {
            0 | 1 if self.world.has_sessions => {
                let has_session = !self.choices.slips(Slip::AnotherIndex);
                let challenge = self.new_key(Kind::Nonce { is_public: true }, has_session);
                self.declare(challenge);
                Ticket::Challenge(challenge)
            }
            0 | 2 if !self.world.has_parties => Ticket::Entry,
            _ => Ticket::Count { by_session, is_nonce: is_aead && self.choices.chance(70) },
        };
        self.world.exchange = Some((self.world.channels.len(), ticket));
        self.add_cipher(scheme, Ty::Refined(Ty::Public.into(), event), room)
    }
}

impl Def<'_> {
    /// The whole of the receiver.
    pub fn receive_once(mut self, channel: ChannelId, ticket: Ticket) -> Signature {
        let message = match ticket {
            Ticket::Challenge(challenge) => self.challenge(channel, challenge),
            Ticket::Count { by_session, is_nonce } => self.count(channel, by_session, is_nonce),
            Ticket::Entry => self.record(channel),
        };
        self.perhaps_leak();
        self.return_value(message)
    }

    fn challenge(&mut self, channel: ChannelId, challenge: KeyId) -> Value {
        let at = self.indices(self.at, self.world().keys[challenge].has_session);
        let fresh = self.get(challenge, at);
        self.output(&fresh);
        let message = self.receive(channel, self.at);
        let expected = match self.slips(Slip::AnotherValue) {
            true if self.chance(50) => format!("xor({}, {fresh})", self.adversarial()),
            true => format!("{} ++ {fresh} ++ {}", self.adversarial(), self.adversarial()),
            false if self.chance(20) => format!("crh({fresh})"),
            false if self.chance(25) => format!("{fresh} ++ {}", self.adversarial()),
            false => fresh,
        };
        let answer = self.operand(&message.text);
        self.guard(format!("eq({answer}, {expected})"));
        message
    }

    fn count(&mut self, channel: ChannelId, by_session: bool, is_nonce: bool) -> Value {
        self.uses(Feature::Counter);
        let counter = |def: &mut Self| {
            format!("accepted{}", def.indices(def.at, by_session).list(by_session))
        };
        let read = |def: &mut Self| {
            let counter = counter(def);
            def.bind("count", format!("get_counter {counter}"))
        };
        let advance = |def: &mut Self| {
            def.pause();
            if !def.slips(Slip::DroppedGuard) {
                let counter = counter(def);
                def.line(format!("inc_counter {counter};"));
            }
        };
        if is_nonce {
            let count = read(self);
            advance(self);
            self.expected_nonce = Some(self.operand(&count));
            return self.receive(channel, self.at);
        }
        let message = self.receive(channel, self.at);
        let (count, claimed) = (read(self), self.operand(&message.text));
        self.guard(format!("eq({claimed}, {count})"));
        advance(self);
        message
    }

    fn record(&mut self, channel: ChannelId) -> Value {
        self.uses(Feature::Table);
        let message = self.receive(channel, self.at);
        let sought = self.operand(&message.text);
        self.open(
            format!("case lookup(accepted, {sought}) {{ | Some _ => None() | None => {{"),
            "} }",
        );
        self.pause();
        if !self.slips(Slip::DroppedGuard) {
            let written = self.operand(&message.text);
            self.line(format!("write(accepted, {written}, ());"));
        }
        message
    }

    /// A slip here lets other defs run.
    fn pause(&mut self) {
        if self.slips(Slip::ExtraOutput) {
            if self.chance(50) { self.output("\"wait\"") } else { drop(self.input()) }
        }
    }
}
