//! Steps that belong to no channel: tests, what follows from them, and stray outputs.

use super::choices::Slip;
use super::def::{Condition, Def, Value};
use super::features::Feature;
use super::model::*;

impl Def<'_> {
    pub fn aside(&mut self) {
        let mut exponents = self.world().names();
        exponents.retain(|&name| matches!(self.world().keys[name].kind, Kind::Exponent));
        if let Some(exponent) = self.program.choices.one_of(&exponents).filter(|_| self.chance(60))
        {
            return self.derive_for_stranger(exponent);
        }
        match self.below(9) {
            0 | 1 => self.check_guess(),
            2 => self.compare_hashes(),
            3 => self.compare_halves(),
            4 => self.compare_sessions(),
            5 => self.branch(),
            6 => self.decode(),
            7 => self.compare_derivations(),
            _ => {
                let public = self.adversarial();
                let value = self.operand(&public);
                self.publish(&value);
            }
        }
    }

    /// Sends a value, bare or in a wrapping that the adversary can take off.
    pub fn publish(&mut self, value: &str) {
        let wrapped = match self.below(12) {
            0 => format!("aenc({}, {value})", self.adversarial()),
            1 => format!("pkenc({}, {value})", self.adversarial()),
            2 => format!("xor({}, {value})", self.adversarial()),
            3 => format!("\"note\" ++ {value}"),
            4 => format!("Some({value})"),
            5 => format!("{{ if eq({}, 0x01) then {value} else {value} }}", self.adversarial()),
            6 | 7 => {
                let (copy, ty) = (self.variable("typed"), self.world().ty(&Ty::Public, self.at));
                self.line(format!("let {copy} : {ty} = {value} in"));
                copy
            }
            _ => return self.output(value),
        };
        let wrapped = self.bind("wrapped", wrapped);
        self.output(&wrapped);
    }

    pub fn perhaps_leak(&mut self) {
        if self.slips(Slip::ExtraOutput) {
            let value = self.any_held();
            if self.chance(30) { self.branch_on(&value) } else { self.publish(&value) }
        }
    }

    fn some_nonce(&mut self) -> Option<KeyId> {
        let mut nonces = self.world().names();
        nonces.retain(|&name| matches!(self.world().keys[name].kind, Kind::Nonce { .. }));
        self.program.choices.one_of(&nonces)
    }

    /// Whoever presents a nonce knew it.
    fn check_guess(&mut self) {
        let Some(nonce) = self.some_nonce() else { return self.branch() };
        let (guess, at) =
            (self.adversarial(), self.indices(self.at, self.world().keys[nonce].has_session));
        let (guess, checked) = (self.operand(&guess), self.get(nonce, at));
        self.guard(format!("checknonce({guess}, {checked})"));
        let known = self.get(nonce, self.at);
        self.publish(&known);
    }

    fn claim_equal(&mut self, left: &str, right: &str) {
        let right = self.operand(right);
        self.claim(&[], left, |_, left| format!("{left} == {right}"));
    }

    fn lemma(&mut self, call: String) {
        self.uses(Feature::Lemma);
        if self.program.hints.lemmas {
            self.line(format!("{call};"));
        }
    }

    fn compare_hashes(&mut self) {
        let (left, right) = (self.adversarial(), self.adversarial());
        self.guard(format!("eq(crh({left}), crh({right}))"));
        self.lemma(format!("crh_lemma(crh({left}), crh({right}))"));
        self.claim_equal(&left, &right);
    }

    fn compare_derivations(&mut self) {
        let infos = [self.adversarial(), self.adversarial()];
        let selectors = if self.program.hints.selectors { ";; " } else { "" };
        let inputs = infos.clone().map(|info| format!("(0x, 0x01, {info})"));
        let [left, right] = inputs
            .clone()
            .map(|inputs| self.bind("derived", format!("kdf<{selectors}nonce; 0>{inputs}")));
        self.guard(format!("eq({left}, {right})"));
        let [left, right] = inputs.map(|inputs| format!("gkdf<nonce; 0>{inputs}"));
        self.lemma(format!("kdf_inj_lemma({left}, {right})"));
        self.claim_equal(&infos[0], &infos[1]);
    }

    /// What an exponent gives with an element that is no peer's, under any label, is public.
    fn derive_for_stranger(&mut self, exponent: KeyId) {
        let (element, own) = (self.adversarial(), self.get(exponent, self.at));
        self.guard(format!("is_group_elem({element})"));
        let pairs = self.world().keys.iter().filter_map(|key| match key.origin {
            Origin::Agreed(pair) if pair.contains(&exponent) => Some(pair),
            _ => None,
        });
        for peer in Vec::from_iter(pairs.flatten().filter(|&peer| peer != exponent)) {
            let theirs = self.get(peer, self.at);
            self.guard(format!("!eq({element}, dhpk({theirs}))"));
        }
        let label = if self.chance(50) { self.adversarial() } else { "\"label0\"".to_owned() };
        let kind = self.program.choices.weighted(&[(3, "enckey"), (1, "mackey"), (1, "nonce")]);
        self.uses(Feature::Lemma);
        let shared = self.bind("shared", format!("dh_combine({element}, {own})"));
        let derived = self.bind("derived", format!("kdf<{kind}; 0>(0x, {shared}, {label})"));
        self.publish(&derived);
    }

    /// Equal concatenations have equal halves, if those are equally long.
    fn compare_halves(&mut self) {
        let [first, second] = [(); 2].map(|()| self.make(&Ty::Word, self.at));
        let [third, fourth] = [(); 2].map(|()| self.input());
        self.guard(format!("eq({first} ++ {third}, {second} ++ {fourth})"));
        self.claim_equal(&first, &second);
    }

    /// The names of two sessions are equal only if the sessions are.
    fn compare_sessions(&mut self) {
        let nonce = self.some_nonce().filter(|&nonce| self.world().keys[nonce].has_session);
        let Some(nonce) = nonce.filter(|_| self.can_take_indices()) else { return self.branch() };
        let [ours, theirs] = [self.at, self.at.in_session('j')].map(|at| self.get(nonce, at));
        self.guard(format!("checknonce({ours}, {theirs})"));
        self.claim(&[], &ours, |_, _| "i =idx j".to_owned());
    }

    fn branch(&mut self) {
        let public = self.adversarial();
        let tested = self.operand(&public);
        self.branch_on(&tested);
    }

    fn branch_on(&mut self, value: &str) {
        let other = self.operand("0x01");
        self.line(format!("{{ if eq({value}, {other}) then output \"yes\" else output \"no\" }};"));
    }

    /// Takes the adversary's bytes apart as a channel's payload, which shows only their format.
    fn decode(&mut self) {
        let channel = self.below(self.world().channels.len());
        let ty = self.world().channels[channel].payload.clone();
        let trust = vec![Condition::holds("False".to_owned(), false)];
        let (text, values) = (self.adversarial(), self.scope.len());
        self.take_apart(Value { text, ty, at: self.at, trust }, true);
        self.scope.truncate(values);
    }
}
