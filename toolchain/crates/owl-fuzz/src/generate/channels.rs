//! Code for the two ends of a channel.

use super::choices::Slip;
use super::def::{Condition, Def, Value};
use super::features::Feature;
use super::keys::{End, Held};
use super::model::*;
use super::text::PATTERN;

impl Def<'_> {
    pub fn send(&mut self, channel: ChannelId) {
        let (at, Channel { carrier, payload, .. }) =
            (self.at, self.world().channels[channel].clone());
        let message = self.make(&payload, at);
        match carrier {
            Carrier::Network(scheme, key) => self.transmit(channel, &scheme, key, &message),
            Carrier::Table => {
                self.uses(Feature::Table);
                let place = self.place_in_table();
                self.line(format!("write(store{channel}, {place}, {message});"));
            }
            Carrier::Argument(requires) => {
                self.uses(Feature::Call);
                let mut arguments = message;
                if let Some(fact) = requires {
                    self.uses(Feature::Requires);
                    let extra = self.adversarial();
                    self.establish(&fact, &extra, at);
                    arguments += &format!(", {}", self.operand(&extra));
                }
                let at = self.indices(at, self.world().has_sessions);
                self.line(format!(
                    "let _ = call {}({arguments}) in",
                    self.world().callee(channel, at)
                ));
            }
            Carrier::Annotation => {
                let (text, ty) = (self.variable("typed"), self.world().ty(&payload, at));
                self.line(format!("let {text} : {ty} = {message} in"));
                self.take_apart(Value { text, ty: payload, at, trust: vec![] }, true);
            }
            Carrier::Result => unreachable!("a callee sends its result"),
        }
    }

    fn place_in_table(&mut self) -> String {
        let place = if self.chance(50) { self.adversarial() } else { "\"entry\"".to_owned() };
        self.operand(&place)
    }

    fn transmit(&mut self, channel: ChannelId, scheme: &Scheme, key: KeyId, message: &str) {
        let at = self.at;
        let Held { text: key, trust } = match scheme {
            Scheme::Pke => self.public_key(key, at, End::Sender),
            _ => self.obtain(key, at, End::Sender),
        };
        self.give_up_with(&trust, channel);
        let (feature, operation) = match scheme {
            Scheme::Enc => (Feature::EncKey, format!("aenc({key}, {message})")),
            Scheme::Pke => (Feature::PkeKey, format!("pkenc({key}, {message})")),
            Scheme::Mac => (Feature::MacKey, format!("mac({key}, {message})")),
            Scheme::Sig => (Feature::SigKey, format!("sign({key}, {message})")),
            Scheme::Aead { data, counts_by_session, has_pattern } => {
                self.uses(Feature::Counter);
                let ty =
                    data.clone().map_or(Ty::Public, |fact| Ty::Refined(Ty::Public.into(), fact));
                let (data, at) = (self.make(&ty, at), self.indices(at, *counts_by_session));
                let counter = self.world().counter(channel, at);
                let count = self.bind("count", format!("get_counter {counter}"));
                self.output(&count);
                let pattern = if *has_pattern { format!(", {PATTERN}") } else { String::new() };
                (
                    Feature::AeadKey,
                    format!("st_aead_enc<{counter}{pattern}>({key}, {message}, {data})"),
                )
            }
        };
        self.uses(feature);
        if matches!(scheme, Scheme::Mac | Scheme::Sig) {
            self.output(message);
        }
        let sealed = self.bind("sealed", operation);
        self.output(&sealed);
    }

    /// Declares that the channel's secrets are lost with each name on which its key depends, where
    /// the name types do not say so already.
    fn give_up_with(&mut self, trust: &[Condition], channel: ChannelId) {
        let secrets = self.world().secrets(&self.world().channels[channel].payload);
        for (key, name) in trust.iter().filter_map(|condition| condition.name.as_ref()) {
            // A derived name mentions this def's variables, which no rule can.
            if matches!(self.world().keys[*key].origin, Origin::Derived { .. }) {
                continue;
            }
            for &(secret, is_hidden) in &secrets {
                if self.world().gives_away(*key, secret) || self.slips(Slip::DroppedRule) {
                    continue;
                }
                let rule = self.world().rule(&format!("[{name}]"), secret, is_hidden);
                self.program.rules.insert(rule);
                self.program.losses.insert((*key, secret));
                self.uses(Feature::CorruptionRule);
            }
        }
    }

    pub fn receive(&mut self, channel: ChannelId, at: At) -> Value {
        let Channel { carrier, payload: ty, .. } = self.world().channels[channel].clone();
        let (source, trust) = match carrier {
            Carrier::Network(scheme, key) => return self.accept(&scheme, key, ty, at),
            Carrier::Table => {
                (format!("lookup(store{channel}, {})", self.place_in_table()), vec![])
            }
            Carrier::Result => {
                self.uses(Feature::Call);
                let at = self.indices(at, self.world().has_sessions);
                (format!("call {}()", self.world().callee(channel, at)), vec![])
            }
            Carrier::Argument(_) | Carrier::Annotation => unreachable!("no code asks for these"),
        };
        Value { text: self.bind_some("got", source), ty, at, trust }
    }

    fn accept(&mut self, scheme: &Scheme, key: KeyId, ty: Ty, at: At) -> Value {
        let nonce = self.expected_nonce.take();
        let Held { text: held, mut trust } = match scheme {
            Scheme::Sig => {
                let mut held = self.public_key(key, at, End::Receiver);
                held.trust.push(self.secrecy_of(key, at));
                held
            }
            _ => self.obtain(key, at, End::Receiver),
        };
        let sealed = self.adversarial();
        let (given, mut vouched) = (self.operand(&sealed), None);
        let operation = match scheme {
            Scheme::Enc => format!("adec({held}, {given})"),
            Scheme::Mac => format!("mac_vrfy({held}, {}, {given})", self.input()),
            Scheme::Sig => format!("vrfy({held}, {}, {given})", self.input()),
            Scheme::Pke => {
                let name = self.world().name(key, at);
                trust.push(self.honesty(format!("honest_pk_enc<{name}>"), &sealed));
                format!("pkdec({held}, {given})")
            }
            Scheme::Aead { data, .. } => {
                let (text, nonce) = (self.input(), nonce.unwrap_or_else(|| self.input()));
                vouched =
                    data.clone().map(|fact| (text.clone(), Ty::Refined(Ty::Public.into(), fact)));
                format!("st_aead_dec({held}, {given}, {}, {nonce})", self.operand(&text))
            }
        };
        let text = self.bind_some("got", operation);
        if let Some((text, ty)) = vouched {
            self.take_apart(Value { text, ty, at, trust: trust.clone() }, true);
        }
        Value { text, ty, at, trust }
    }

    /// The whole of the def that takes a channel's payload as its argument, or gives it as its
    /// result.
    pub fn serve(mut self, channel: ChannelId) {
        let (at, Channel { carrier, payload: ty, .. }) =
            (self.at, self.world().channels[channel].clone());
        let name = self.world().callee(channel, at);
        let Carrier::Argument(requires) = carrier else {
            self.fix(name);
            let (value, ty) = (self.make(&ty, at), self.world().ty(&ty, at));
            self.finish(&value, &ty, None);
            return;
        };
        let mut take = |ty| self.parameter(ty, at).expect("it is not fixed yet");
        let (text, extra) = (take(&ty), requires.map(|fact| (take(&Ty::Public), fact)));
        self.fix(name);
        if let Some((text, fact)) = extra {
            self.requires = Some(self.world().fact(&fact, &text, at));
            let ty = Ty::Refined(Ty::Public.into(), fact);
            self.take_apart(Value { text, ty, at, trust: vec![] }, true);
        }
        self.take_apart(Value { text, ty, at, trust: vec![] }, true);
        self.conclude();
    }
}

impl World {
    fn callee(&self, channel: ChannelId, at: At) -> String {
        format!("helper{channel}{}", at.list(self.has_sessions))
    }
}
