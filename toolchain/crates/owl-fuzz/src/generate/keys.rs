//! Code that gets hold of a key: from the party's own names, a message, a KDF or a KEM.

use super::choices::Slip;
use super::def::{Condition, Def, Trust, Value};
use super::features::Feature;
use super::model::*;
use super::text::joined;

/// An end of a channel.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    Sender,
    Receiver,
}

/// A key in hand. It is the one that was meant if its trust holds, and else it is public.
pub struct Held {
    pub text: String,
    pub trust: Trust,
}

impl Def<'_> {
    /// The secret key. Its trust also makes it secret.
    pub fn obtain(&mut self, key: KeyId, at: At, end: End) -> Held {
        let at = self.indices(at, self.world().keys[key].has_session);
        let mut held = match self.world().keys[key].origin {
            Origin::Declared => {
                let mut held = self.fetch_or(&Ty::Name(key), at, end, |def| def.get(key, at));
                held.trust.push(self.secrecy_of(key, at));
                held
            }
            Origin::Derived { parent, case, pick } => {
                self.derive(key, parent, [case, pick], at, end)
            }
            Origin::Agreed(exponents) => self.agree(exponents, at, end),
            Origin::Encapsulated(owner) => self.share(key, owner, at, end),
        };
        if self.slips(Slip::AnotherKey) {
            held.text = self.another_key(key, at);
        }
        held
    }

    fn another_key(&mut self, meant: KeyId, at: At) -> String {
        let mut others = self.world().names();
        others.retain(|&key| {
            key != meant && self.world().row_kind(key) == self.world().row_kind(meant)
        });
        match self.program.choices.one_of(&others).filter(|_| self.chance(75)) {
            Some(other) => self.get(other, at),
            None => self.anything(),
        }
    }

    /// The public half of a key pair.
    pub fn public_key(&mut self, key: KeyId, at: At, end: End) -> Held {
        let (ty, at) = (Ty::PublicKey(key), self.indices(at, self.world().keys[key].has_session));
        let mut held = self.fetch_or(&ty, at, end, |def| {
            let name = def.world().name(key, at);
            let is_lasting = !def.world().keys[key].has_session;
            match def.world().scheme_of(key).cloned().filter(|_| is_lasting && def.chance(70)) {
                Some(Scheme::Sig) => format!("get_vk({name})"),
                Some(_) => format!("get_encpk({name})"),
                None => def.parameter(&ty, at).unwrap_or_else(|| def.make(&ty, at)),
            }
        });
        if self.slips(Slip::UntrustedKey) {
            held.text = self.adversarial();
        }
        held
    }

    /// A key that arrives in a message, if one does and is safe to use, and else the party's own.
    fn fetch_or(
        &mut self,
        ty: &Ty,
        at: At,
        end: End,
        own: impl FnOnce(&mut Self) -> String,
    ) -> Held {
        let fetched = if self.chance(75) { self.fetch(ty, at) } else { None };
        match fetched {
            Some(Value { text, trust, .. })
                if end == End::Receiver
                    || trust.iter().all(|condition| condition.name.is_some())
                    || self.slips(Slip::UntrustedKey) =>
            {
                self.uses(Feature::SentKey);
                Held { text, trust }
            }
            _ => Held { text: own(self), trust: Vec::new() },
        }
    }

    /// A value of this type from a message or a table, if any carries one.
    pub fn fetch(&mut self, ty: &Ty, at: At) -> Option<Value> {
        let carries = |channel: &ChannelId| {
            let Channel { carrier, payload, sender } = &self.world().channels[*channel];
            let is_readable = match carrier {
                Carrier::Network(..) => true,
                Carrier::Table => *sender == self.party,
                Carrier::Argument(_) | Carrier::Result | Carrier::Annotation => false,
            };
            is_readable && self.world().contains(payload, &|part| part == ty)
        };
        let carriers = Vec::from_iter((0..self.world().channels.len()).filter(carries));
        let has_session = self.world().has_session(ty);
        let is_wanted = |value: &&Value| value.ty == *ty && value.at.agrees_with(at, has_session);
        if !self.scope.iter().any(|value| is_wanted(&value)) {
            let carrier = self.program.choices.one_of(&carriers)?;
            let message = self.receive(carrier, at);
            self.take_apart(message, false);
        }
        self.scope.iter().rfind(is_wanted).cloned()
    }

    fn derive(
        &mut self,
        key: KeyId,
        parent: KeyId,
        [case, pick]: [usize; 2],
        at: At,
        end: End,
    ) -> Held {
        let Held { text: secret, mut trust } = self.obtain(parent, at, end);
        let cases = self.world().cases(parent).to_vec();
        let label = match self.slips(Slip::AnotherLabel) {
            true if cases.len() > 1 && self.chance(70) => cases[1 - case].label.clone(),
            true => self.adversarial(),
            false => cases[case].label.clone(),
        };
        let (other, name) = (self.operand("0x"), self.world().name(parent, at));
        let (feature, selectors, inputs) = match &self.world().keys[parent] {
            Key { origin: Origin::Agreed(_), .. } => {
                (Feature::DiffieHellman, format!("; odh {name}[{case}]"), [&other, &secret, &label])
            }
            Key { kind: Kind::Kdf { is_dual: true, .. }, .. } => {
                (Feature::DualKdf, format!("; {case}"), [&other, &secret, &label])
            }
            _ => (Feature::Kdf, format!("{case};"), [&secret, &other, &label]),
        };
        self.uses(feature);
        let row = cases[case].row[..=pick].iter().map(|&(_, output)| self.world().row_kind(output));
        let (slice, inputs) = (format!("{}; {pick}", joined(row, " || ")), joined(inputs, ", "));
        let call = match self.program.hints.selectors {
            true => format!("kdf<{selectors}; {slice}>({inputs})"),
            false => format!("kdf<{slice}>({inputs})"),
        };
        let text = self.bind("derived", call);
        match cases[case].row[pick].0 {
            Mark::Strict => {}
            Mark::Public => {
                self.output(&text);
                trust = vec![Condition::holds("False".to_owned(), false)];
            }
            Mark::Unmarked => {
                let name = format!("KDF<{slice}; {}>({inputs})", self.world().name_type(key, at));
                self.split(format!("corr_case {name}"));
                trust.push(Condition::secret(key, name, true));
            }
        }
        self.scope.push(Value { text: text.clone(), ty: Ty::Name(key), at, trust: trust.clone() });
        Held { text, trust }
    }

    /// The shared secret of an `odh`. A receiver may take any element for its peer's.
    fn agree(&mut self, [first, second]: [KeyId; 2], at: At, end: End) -> Held {
        let (own, peer) = if end == End::Sender { (first, second) } else { (second, first) };
        // An element of another session would give that session's secret.
        let is_bound = self.world().keys[own].has_session || !self.world().keys[peer].has_session;
        let takes_any = end == End::Receiver
            && if is_bound { self.chance(60) } else { self.slips(Slip::UntrustedKey) };
        let Held { text: element, mut trust } = match takes_any {
            true => Held { text: self.adversarial(), trust: vec![] },
            false => self.public_key(peer, at, end),
        };
        if takes_any || !trust.is_empty() || self.chance(30) {
            self.guard(format!("is_group_elem({element})"));
            let is_honest = format!("{element} == dhpk(get({}))", self.world().name(peer, at));
            self.split(format!("pcase {is_honest}"));
            if end == End::Receiver {
                trust = vec![Condition::holds(is_honest, !self.is_parameter(&element))];
            }
        }
        trust.extend([first, second].map(|exponent| self.secrecy_of(exponent, at)));
        let own = self.get(own, at);
        if end == End::Sender {
            self.output(&format!("dhpk({own})"));
        }
        Held { text: self.bind("shared", format!("dh_combine({element}, {own})")), trust }
    }

    /// A KEM's shared secret.
    fn share(&mut self, key: KeyId, owner: KeyId, at: At, end: End) -> Held {
        self.uses(Feature::Kem);
        let name = self.world().name(owner, at);
        let (packed, mut trust) = if end == End::Sender {
            let Held { text: public, trust } = self.public_key(owner, at, end);
            let (packed, capsule) = (self.variable("packed"), self.variable("capsule"));
            self.line(format!("kem_encaps {packed}, {capsule} <- {public} in"));
            self.output(&capsule);
            (packed, trust)
        } else {
            let (Held { text: private, mut trust }, capsule) =
                (self.obtain(owner, at, end), self.adversarial());
            trust.push(self.honesty(format!("honest_kem_encaps<{name}>"), &capsule));
            (self.bind_some("packed", format!("kem_decaps({private}, {capsule})")), trust)
        };
        let (index, text) = (self.ghost_index(), self.variable("shared"));
        self.line(format!("unpack {index}, {text} = {packed} in"));
        let name = format!("KEMName<{name}, {index}>");
        self.split(format!("corr_case {name}"));
        trust.push(Condition::secret(key, name, true));
        self.scope.push(Value { text: text.clone(), ty: Ty::Name(key), at, trust: trust.clone() });
        Held { text, trust }
    }

    /// The condition that an honest party made the ciphertext, after the hint that splits on it.
    pub fn honesty(&mut self, proposition: String, ciphertext: &str) -> Condition {
        let text = format!("{proposition}({ciphertext})");
        self.split(format!("pcase {text}"));
        Condition::holds(text, !self.is_parameter(ciphertext))
    }
}
