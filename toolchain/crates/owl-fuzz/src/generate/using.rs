//! Code that takes a value apart, and relies on all that its type says.
//!
//! It sends what should be public and asserts what should hold. So if the checker lets a value have
//! a type that it does not deserve, the search has something to find.

use super::choices::Slip;
use super::def::{Condition, Def, Signature, Trust, Value, conjunction};
use super::features::Feature;
use super::model::*;
use super::text::joined;

impl Def<'_> {
    /// Puts the value and its parts in scope. With `relies`, it also relies on each part's type.
    pub fn take_apart(&mut self, value: Value, relies: bool) {
        self.scope.push(value.clone());
        let Value { text, ty, at, trust } = &value;
        let part = |text: String, ty: &Ty| Value { text, ty: ty.clone(), ..value.clone() };
        let written = self.world().ty(ty, *at);
        match ty {
            Ty::Struct(_, fields) => {
                let names = Vec::from_iter(fields.iter().map(|_| self.variable("part")));
                let (subject, list) = (self.operand(text), joined(&names, ", "));
                self.open(
                    format!("parse {subject} as {written}({list}) in {{"),
                    "} otherwise None()",
                );
                for (name, field) in names.into_iter().zip(fields) {
                    self.take_apart(part(name, field), relies);
                }
            }
            Ty::Enum(number, variants) => {
                let (subject, chosen) = (self.operand(text), self.below(2));
                self.open(format!("case {subject} as {written} {{"), "otherwise => None() }");
                let (other, name) = (self.variable("part"), self.variable("part"));
                self.dead_end(format!("| Case{number}_{} {other} => {{", 1 - chosen), |def| {
                    def.take_apart(part(other, &variants[1 - chosen]), relies)
                });
                self.open(format!("| Case{number}_{chosen} {name} => {{"), "}");
                self.take_apart(part(name, &variants[chosen]), relies);
            }
            Ty::Option(payload) => {
                let name = self.variable("part");
                let opener =
                    format!("case {text} as {written} {{ | None => None() | Some {name} => {{");
                self.open(opener, "} otherwise => None() }");
                self.take_apart(part(name, payload), relies);
            }
            Ty::Alias(_, meaning) => self.take_apart(part(text.clone(), meaning), relies),
            Ty::Exists(inner) => {
                let (index, name) = (self.ghost_index(), self.variable("part"));
                self.line(format!("unpack {index}, {name} = {text} in"));
                self.take_apart(Value { at: at.in_session(index), ..part(name, inner) }, relies);
            }
            Ty::Relayed(channel) => {
                let key = self.world().key_of(*channel).expect("only the network is relayed");
                let trust = [trust.clone(), vec![self.secrecy_of(key, *at)]].concat();
                let payload = self.world().channels[*channel].payload.clone();
                self.take_apart(Value { trust, ..part(text.clone(), &payload) }, relies);
            }
            _ if relies => self.rely_on(&value),
            _ => {}
        }
    }

    /// The condition that a declared name is secret, after the hint that splits on it.
    pub fn secrecy_of(&mut self, key: KeyId, at: At) -> Condition {
        let name = self.world().name(key, at);
        self.split(format!("corr_case {name}"));
        Condition::secret(key, name, !self.can_mention(at))
    }

    fn can_mention(&self, at: At) -> bool {
        ['i', 'j'].contains(&at.session)
    }

    pub fn rely_on(&mut self, value: &Value) {
        if self.world().is_public(&value.ty) && self.chance(80) {
            self.output(&value.text);
        }
        let at = self.indices(value.at, self.world().has_session(&value.ty));
        if self.chance(70) && self.world().promise(&value.ty, "", at).is_some() {
            let trust = self.claimed_trust(value);
            self.claim(&trust, &value.text, |world, subject| {
                world.promise(&value.ty, subject, at).expect("it depends on the type alone")
            });
        }
    }

    /// The conditions under which the value is claimed to have its type.
    pub fn claimed_trust(&mut self, value: &Value) -> Trust {
        let mut trust = value.trust.clone();
        // While a name is secret, so is every key that would give it away.
        if let Ty::Name(name) = value.ty
            && self.world().keys[name].origin == Origin::Declared
            && self.chance(25)
        {
            let falls_with = |condition: &Condition| {
                condition.name.as_ref().is_some_and(|it| self.world().gives_away(it.0, name))
            };
            if trust.iter().any(falls_with) {
                trust.retain(|condition| !falls_with(condition));
                let text = self.world().name(name, value.at);
                trust.push(Condition::secret(name, text, !self.can_mention(value.at)));
            }
        }
        if !trust.is_empty() && self.slips(Slip::StrongerClaim) {
            trust.remove(self.below(trust.len()));
        }
        trust
    }

    /// Asserts a fact about a value, perhaps after proving it in ghost code.
    pub fn claim(
        &mut self,
        trust: &[Condition],
        value: &str,
        fact: impl Fn(&World, &str) -> String,
    ) {
        let about = |def: &Self, subject: &str| match trust {
            [] => fact(def.world(), subject),
            _ => format!("{} ==> ({})", conjunction(trust), fact(def.world(), subject)),
        };
        let (claim, ghost) = (about(self, value), self.variable("imagined"));
        let of_ghost = about(self, &ghost);
        let proof = match self.below(16) {
            0 => Some(format!("let ghost {ghost} = {value} in assert ({of_ghost});")),
            1 | 2 => Some(format!("choose_bv {ghost} | {ghost} == {value} /\\ ({of_ghost}) in")),
            3 => Some(format!("let {ghost} = proof {{ assert ({claim}) }} in")),
            4 => Some(format!("let {ghost} : Lemma {{ {claim} }} = () in")),
            5 => Some(format!(
                "forall {ghost} : bv assuming {ghost} == {value} {{ assert ({of_ghost}) }};"
            )),
            _ => None,
        };
        if let Some(proof) = proof {
            self.uses(Feature::Ghost);
            self.line(proof);
        }
        self.uses(Feature::Assert);
        self.line(format!("assert ({claim});"));
    }

    /// Ends the def, most often by returning one of its values with the type that it should have.
    pub fn conclude(mut self) -> Signature {
        let mut values = self.scope.clone();
        values.retain(|value| {
            !matches!(value.ty, Ty::Public | Ty::Ghost(_))
                && self.can_return(value)
                && !matches!(value.ty, Ty::Name(key) if !self.world().names().contains(&key))
        });
        match self.program.choices.one_of(&values).filter(|_| self.chance(80)) {
            Some(value) => self.return_value(value),
            None => self.finish("()", "Unit", None),
        }
    }

    fn can_return(&self, value: &Value) -> bool {
        self.can_mention(value.at) && value.trust.iter().all(|condition| !condition.is_local)
    }

    /// Ends the def by returning the value, if a signature can state its type.
    pub fn return_value(mut self, value: Value) -> Signature {
        if !self.can_return(&value) {
            return self.finish("()", "Unit", None);
        }
        let at = self.indices(value.at, self.world().has_session(&value.ty));
        let value = Value { trust: self.claimed_trust(&value), at, ..value };
        let mut ty = self.world().ty(&value.ty, at);
        if !value.trust.is_empty() {
            self.uses(Feature::ConditionalType);
            ty = format!("if {} then {ty} else Data<adv>", conjunction(&value.trust));
        }
        self.finish(&value.text.clone(), &ty, Some(value))
    }
}

impl World {
    /// What the type says of the bytes of a value, if it says anything that one proposition can.
    pub fn promise(&self, ty: &Ty, value: &str, at: At) -> Option<String> {
        match ty {
            Ty::Word => Some(format!("length({value}) == 4")),
            Ty::Bool => Some(format!("{value} == true \\/ {value} == false")),
            Ty::Const => Some(format!("{value} == 0x07")),
            Ty::Name(name) | Ty::Ghost(name) => (self.keys[*name].origin == Origin::Declared)
                .then(|| format!("{value} == get({})", self.name(*name, at))),
            Ty::PublicKey(key) => Some(format!(
                "{value} == {}(get({}))",
                self.public_half(*key).1,
                self.name(*key, at)
            )),
            Ty::Refined(_, fact) => Some(self.fact(fact, value, at)),
            Ty::Alias(_, meaning) => self.promise(meaning, value, at),
            Ty::Exists(inner) => {
                let promise = self.promise(inner, value, at.in_session(HIDDEN))?;
                Some(format!("exists {HIDDEN} : idx. {promise}"))
            }
            Ty::Public | Ty::Labelled { .. } | Ty::Relayed(_) => None,
            Ty::Struct(..) | Ty::Enum(..) | Ty::Option(_) => None,
        }
    }
}
