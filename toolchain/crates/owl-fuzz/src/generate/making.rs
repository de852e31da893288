//! Code that makes a value of a given type.

use super::choices::Slip;
use super::def::Def;
use super::features::Feature;
use super::model::*;
use super::text::joined;

impl Def<'_> {
    /// An atomic expression of the type, after the statements that it needs.
    pub fn make(&mut self, ty: &Ty, at: At) -> String {
        let at = self.indices(at, self.world().has_session(ty));
        if self.slips(Slip::AnotherValue) {
            return self.lookalike(ty, at).unwrap_or_else(|| self.anything());
        }
        let params = at.params(self.world().has_session(ty));
        match ty {
            Ty::Public if self.chance(25) => "\"text\"".to_owned(),
            Ty::Public => self.adversarial(),
            Ty::Word => {
                let word = self.adversarial();
                self.guard(format!("eq(length({word}), 4)"));
                word
            }
            Ty::Bool => format!("eq({}, 0x01)", self.adversarial()),
            Ty::Const => "0x07".to_owned(),
            Ty::Labelled { .. } if self.chance(20) => self.adversarial(),
            Ty::Labelled { name, .. } => {
                let given = if self.chance(60) { self.parameter(ty, at) } else { None };
                given.unwrap_or_else(|| self.get(*name, at))
            }
            Ty::Name(name) => self.get(*name, at),
            Ty::PublicKey(key) => {
                format!("{}({})", self.world().public_half(*key).1, self.get(*key, at))
            }
            Ty::Ghost(name) => {
                let ghost = self.variable("imagined");
                self.line(format!("let ghost {ghost} = get({}) in", self.world().name(*name, at)));
                ghost
            }
            Ty::Refined(base, fact) => self.make_refined(base, fact, at),
            Ty::Struct(number, fields) => {
                let fields = Vec::from_iter(fields.iter().map(|field| self.make(field, at)));
                format!("record{number}{}({})", self.spell(params), joined(fields, ", "))
            }
            Ty::Enum(number, variants) => {
                let (place, params) = (self.below(variants.len()), self.spell(params));
                format!("Case{number}_{place}{params}({})", self.make(&variants[place], at))
            }
            Ty::Alias(_, meaning) => self.make(meaning, at),
            Ty::Option(payload) => format!("Some({})", self.make(payload, at)),
            Ty::Exists(inner) => {
                let (value, packed) = (self.make(inner, at), self.variable("packed"));
                let (ty, witness) = (self.world().ty(ty, at), format!("<{}>", at.session));
                let witness = self.spell(witness);
                self.line(format!("let {packed} : {ty} = pack{witness}({value}) in"));
                packed
            }
            Ty::Relayed(channel) => self.receive(*channel, at).text,
        }
    }

    fn make_refined(&mut self, base: &Ty, fact: &Fact, at: At) -> String {
        if let (Ty::Public, &Fact::Happened(event)) = (base, fact)
            && let Some(argument) = self.become_event(event, at)
        {
            return argument;
        }
        // No code can bring it about that an event has not happened, so the caller must vouch.
        let is_negative = matches!(fact, Fact::Not(inner) if self.test(inner, "", at).is_none());
        if (is_negative || matches!(fact, Fact::Equals(_)) && self.chance(30))
            && let Some(given) = self.parameter(&Ty::Refined(base.clone().into(), fact.clone()), at)
        {
            return given;
        }
        let value = if *base == Ty::Public { self.adversarial() } else { self.make(base, at) };
        self.establish(fact, &value, at);
        value
    }

    /// Makes this def the event, if it can still be. Gives its parameter.
    fn become_event(&mut self, event: usize, at: At) -> Option<String> {
        let Event { party, has_session, is_called, is_role } = self.world().events[event];
        let is_free = !is_called && !is_role && party == self.party;
        if !(is_free && has_session == self.world().has_sessions && self.can_become_event()) {
            return None;
        }
        let argument = self.parameter(&Ty::Public, at)?;
        self.program.world.events[event].is_role = true;
        self.fix(self.world().event(event, at));
        Some(argument)
    }

    /// Code after which the fact holds of these public bytes.
    pub fn establish(&mut self, fact: &Fact, value: &str, at: At) {
        match fact {
            Fact::Happened(event) => {
                // Only a slip asks for an event that is a sender, which may not be defined yet.
                if !self.slips(Slip::DroppedGuard) && !self.world().events[*event].is_role {
                    self.uses(Feature::Call);
                    self.program.world.events[*event].is_called = true;
                    let at = self.indices(at, self.world().events[*event].has_session);
                    let (event, value) = (self.world().event(*event, at), self.operand(value));
                    self.line(format!("let _ = call {event}({value}) in"));
                }
            }
            Fact::Both(sides) => sides.iter().for_each(|side| self.establish(side, value, at)),
            Fact::Either(sides) => {
                let side = self.below(2);
                self.establish(&sides[side], value, at);
            }
            Fact::Predicate(_, meaning) => self.establish(meaning, value, at),
            Fact::Equals(_) | Fact::Hashes(_) | Fact::Not(_) => {
                if let Some(test) = self.test(fact, value, at) {
                    self.guard(test);
                }
            }
        }
    }

    /// A Boolean that says whether the fact holds, if there is one.
    fn test(&mut self, fact: &Fact, value: &str, at: At) -> Option<String> {
        match fact {
            Fact::Equals(literal) => Some(format!("eq({value}, {literal})")),
            Fact::Hashes(nonce) => Some(format!("eq({value}, crh({}))", self.get(*nonce, at))),
            Fact::Not(inner) => Some(format!("!({})", self.test(inner, value, at)?)),
            Fact::Predicate(_, meaning) => self.test(meaning, value, at),
            Fact::Happened(_) | Fact::Both(_) | Fact::Either(_) => None,
        }
    }

    /// The operand that is meant, unless there is a slip.
    pub fn operand(&mut self, meant: &str) -> String {
        if self.slips(Slip::AnotherOperand) { self.anything() } else { meant.to_owned() }
    }

    /// A value that has the type only on some condition, or that has the type of another channel.
    fn lookalike(&mut self, ty: &Ty, at: At) -> Option<String> {
        match self.below(5) {
            0 => self.fetch(ty, at).map(|value| value.text),
            1 => {
                let channel = self.below(self.world().channels.len());
                let other = self.world().channels[channel].clone();
                (other.sender == self.party).then(|| self.make(&other.payload, at))
            }
            _ => None,
        }
    }

    /// Any value at all: most often a secret, or the adversary's choice.
    pub fn anything(&mut self) -> String {
        match self.below(12) {
            0..4 => self.adversarial(),
            4 => format!("crh({})", self.any_held()),
            5 => format!("({} ++ {})", self.prefix(), self.any_held()),
            6 => format!("xor({}, {})", self.any_held(), self.any_held()),
            _ => self.any_held(),
        }
    }

    fn prefix(&mut self) -> String {
        if self.chance(50) { self.adversarial() } else { "0x01".to_owned() }
    }

    /// A variable, a name, or the application's data that depends on a name.
    pub fn any_held(&mut self) -> String {
        let names = self.world().names();
        let secrets = self.scope.iter().filter(|value| !self.program.world.is_public(&value.ty));
        let secrets = Vec::from_iter(secrets.map(|value| value.text.clone()));
        let all = Vec::from_iter(self.scope.iter().map(|value| value.text.clone()));
        let variable = match self.below(10) {
            0..5 => self.program.choices.one_of(&secrets),
            5 => self.program.choices.one_of(&all),
            _ => None,
        };
        let name = self.program.choices.one_of(&names);
        if let Some(name) = name.filter(|_| self.chance(25))
            && let Some(given) =
                self.parameter(&Ty::Labelled { name, hides_length: false }, self.at)
        {
            return given;
        }
        variable.or_else(|| Some(self.get(name?, self.at))).unwrap_or_else(|| "0x02".to_owned())
    }
}
