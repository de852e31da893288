//! Writes the program that a seed names.
//!
//! It designs a protocol of a few channels, and writes code that is meant to be well typed: a
//! sender makes a value of the payload's type, and a receiver relies on all that the type says. It
//! then writes the same program again with up to two [slips](Slip). It never calls the checker.

mod asides;
mod channels;
mod choices;
mod def;
mod design;
mod features;
mod goals;
mod keys;
mod making;
mod model;
mod text;
mod tickets;
mod types;
mod using;

use std::collections::BTreeSet;

pub use choices::Slip;
pub use features::Feature;

use choices::{Choices, Site};
use def::Def;
use keys::End;
use model::*;
use text::joined;

/// A generated program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    /// Its one file.
    pub source: String,
    /// What it uses.
    pub features: BTreeSet<Feature>,
    /// The mistakes that were put in. It may be secure all the same.
    pub slips: BTreeSet<Slip>,
}

/// The program that a seed names, on any machine.
pub fn generate(seed: u64) -> Program {
    let slips = Generator::run(seed, Vec::new()).choices.plan_slips();
    let generator = Generator::run(seed, slips);
    Program {
        source: generator.source(),
        features: generator.features,
        slips: generator.choices.made,
    }
}

/// Which kinds of hint a program spells out.
struct Hints {
    splits: bool,
    selectors: bool,
    lemmas: bool,
    /// Those of constructors and of `pack`.
    indices: bool,
}

#[derive(Clone, Copy)]
enum Step {
    Send(ChannelId),
    Receive(ChannelId),
    /// Derives a nonce that a table has beside a channel's key.
    Derive(KeyId),
}

struct Generator {
    choices: Choices,
    hints: Hints,
    world: World,
    features: BTreeSet<Feature>,
    /// The corruption rules, as text.
    rules: BTreeSet<String>,
    /// For each of those, the name that is taken and the secret that is lost.
    losses: BTreeSet<(KeyId, KeyId)>,
    defs: Vec<String>,
    goals: Vec<String>,
}

impl Generator {
    fn run(seed: u64, slips: Vec<Site>) -> Self {
        let mut choices = Choices::new(seed, slips);
        let is_hinted = choices.chance(50);
        let [splits, selectors, lemmas, indices] =
            [(); 4].map(|()| is_hinted || choices.chance(15));
        let mut generator = Self {
            choices,
            hints: Hints { splits, selectors, lemmas, indices },
            world: World::default(),
            features: [if is_hinted { Feature::WithHints } else { Feature::WithoutHints }].into(),
            rules: BTreeSet::new(),
            losses: BTreeSet::new(),
            defs: Vec::new(),
            goals: Vec::new(),
        };
        generator.design();
        for (party, steps) in generator.cast() {
            generator.write_role(party, &steps);
        }
        if let Some((channel, ticket)) = generator.world.exchange {
            let party = generator.world.channels[channel].receiver();
            let signature = Def::new(&mut generator, party).receive_once(channel, ticket);
            generator.state_result_goal(signature, true);
        }
        generator.state_secrecy_goal();
        generator
    }

    fn uses(&mut self, feature: Feature) {
        self.features.insert(feature);
    }

    /// Writes the callees, and shares the other steps out among defs. A def's steps are in the
    /// order of the channels, so an honest run can reach them all.
    fn cast(&mut self) -> Vec<(Party, Vec<Step>)> {
        let mut steps = Vec::new();
        for (id, channel) in self.world.channels.clone().iter().enumerate() {
            let (send, receive) =
                ((channel.sender, Step::Send(id)), (channel.receiver(), Step::Receive(id)));
            if matches!(channel.carrier, Carrier::Argument(_) | Carrier::Result) {
                Def::new(self, channel.sender).serve(id);
            }
            match channel.carrier {
                _ if self.world.exchange.is_some_and(|it| it.0 == id) => steps.push(send),
                Carrier::Network(..) | Carrier::Table => steps.extend([send, receive]),
                Carrier::Argument(_) | Carrier::Annotation => steps.push(send),
                Carrier::Result => steps.push(receive),
            }
        }
        for (id, key) in self.world.keys.iter().enumerate() {
            if matches!((&key.kind, key.origin), (Kind::Nonce { .. }, Origin::Derived { .. })) {
                steps.push((Party::Alice, Step::Derive(id)));
            }
        }
        let mut roles: Vec<(Party, Vec<Step>)> = Vec::new();
        for (party, step) in steps {
            let last = roles.iter_mut().rfind(|role| role.0 == party);
            match last.filter(|role| role.1.len() < 2 && self.choices.chance(30)) {
                Some(role) => role.1.push(step),
                None => roles.push((party, vec![step])),
            }
        }
        roles
    }

    fn write_role(&mut self, party: Party, steps: &[Step]) {
        let mut def = Def::new(self, party);
        for &step in steps {
            match step {
                Step::Send(channel) => def.send(channel),
                Step::Receive(channel) => {
                    let message = def.receive(channel, def.at);
                    def.take_apart(message, true);
                }
                Step::Derive(nonce) => drop(def.obtain(nonce, def.at, End::Sender)),
            }
            def.perhaps_leak();
        }
        if def.chance(12) {
            def.aside();
        }
        let signature = def.conclude();
        if self.choices.chance(35) {
            self.state_result_goal(signature, false);
        }
    }

    fn source(&self) -> String {
        let (world, at) = (&self.world, self.world.home());
        let family = if world.has_parties { " : 1" } else { "" };
        let mut lines = vec![format!("locality alice{family}"), "locality bob".to_owned()];
        let events = || world.events.iter().enumerate().map(|(id, it)| (world.event(id, at), it));
        lines
            .extend(events().map(|(name, event)| format!("def {name} @ {}", event.party.text(at))));
        lines.extend(world.declarations.iter().map(|declaration| world.declaration(declaration)));
        for name in world.names().into_iter().filter(|&name| world.is_public_name(name)) {
            let is_hidden =
                world.keys[name].has_session && self.features.contains(&Feature::Exists);
            lines.push(world.rule("adv", name, is_hidden));
        }
        lines.extend(world.ticket_declaration());
        lines.extend(self.rules.iter().cloned());
        for (name, event) in events().filter(|(_, event)| !event.is_role) {
            lines
                .push(format!("def {name}(it : Data<adv>) @ {} : Unit = ()", event.party.text(at)));
        }
        format!("{}\n\n{}\n", lines.join("\n"), joined(self.defs.iter().chain(&self.goals), "\n\n"))
    }
}
