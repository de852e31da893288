//! The goals that a program states. Each says no more than the types do, unless there is a slip.

use super::Generator;
use super::choices::Slip;
use super::def::{Signature, Value};
use super::features::Feature;
use super::model::*;
use super::text::{binders, joined};

impl Generator {
    /// States what the def's result type promises of its result.
    pub fn state_result_goal(
        &mut self,
        Signature { name, params, result }: Signature,
        is_once: bool,
    ) {
        let Some(Value { ty, at, trust, .. }) = result else { return };
        let Some(promise) = self.world.promise(&ty, "result", at) else { return };

        let mut excuses = Vec::from_iter(trust.iter().map(|condition| match &condition.name {
            Some((_, name)) => format!("corr({name})"),
            None => format!("!({})", condition.text),
        }));
        let secret = match ty {
            Ty::Name(secret) if self.choices.chance(60) => self.ways_to_lose(secret, at),
            _ => None,
        };
        let (feature, claim) = match secret {
            Some(ways) => {
                excuses.extend(ways);
                (Feature::SecrecyGoal, "secret result".to_owned())
            }
            None if is_once => (Feature::OnceGoal, format!("once {promise}")),
            None => (Feature::AgreementGoal, format!("({promise})")),
        };
        let claim =
            format!("when {name}({}) returns Some(result) then {claim}", joined(params, ", "));
        self.state(feature, &claim, excuses);
    }

    /// Perhaps states that a name which travels stays secret.
    pub fn state_secrecy_goal(&mut self) {
        let world = &self.world;
        let sent = world.channels.iter().filter(|it| matches!(it.carrier, Carrier::Network(..)));
        let secrets = Vec::from_iter(sent.flat_map(|channel| world.secrets(&channel.payload)));
        if let Some((secret, _)) = self.choices.one_of(&secrets).filter(|_| self.choices.chance(30))
            && let Some(ways) = self.ways_to_lose(secret, world.home())
        {
            let claim = format!("secret {}", world.name(secret, world.home()));
            self.state(Feature::SecrecyGoal, &claim, ways);
        }
    }

    /// The thefts that give a name away at once. `None` if it is public, or if one of them is of a
    /// derived key.
    fn ways_to_lose(&self, secret: KeyId, at: At) -> Option<Vec<String>> {
        let world = &self.world;
        let holds =
            |channel: &Channel, hidden| world.secrets(&channel.payload).contains(&(secret, hidden));
        let is_spread =
            !world.keys[secret].has_session || world.channels.iter().any(|it| holds(it, true));
        let mut ways = Vec::new();
        for (id, key) in world.keys.iter().enumerate() {
            let protects = matches!(key.kind, Kind::Cipher(channel)
                if [false, true].into_iter().any(|hidden| holds(&world.channels[channel], hidden)));
            if !protects && !self.losses.contains(&(id, secret)) {
                continue;
            }
            let there = if is_spread { at.in_session(HIDDEN) } else { at };
            let mut way = match key.origin {
                Origin::Derived { .. } if world.mark(id) == Some(Mark::Strict) => continue,
                Origin::Derived { .. } | Origin::Agreed(_) => return None,
                Origin::Declared => format!("corr({})", world.name(id, there)),
                Origin::Encapsulated(owner) => {
                    format!("(exists u : idx. corr(KEMName<{}, u>))", world.name(owner, there))
                }
            };
            if is_spread && key.has_session {
                way = format!("(exists {HIDDEN} : idx. {way})");
            }
            ways.push(way);
        }
        (!world.is_public_name(secret)).then_some(ways)
    }

    pub fn state(&mut self, feature: Feature, claim: &str, mut excuses: Vec<String>) {
        self.uses(feature);
        excuses.sort();
        excuses.dedup();
        if !excuses.is_empty() && self.choices.slips(Slip::StrongerClaim) {
            excuses.remove(self.choices.below(excuses.len()));
        }
        let unless = if excuses.is_empty() { "" } else { " unless " };
        let text = format!("{claim}{unless}{}", joined(excuses, " \\/ "));
        self.goals.push(format!("goal aim{}{} : {text}", self.goals.len(), binders(&text)));
    }
}
