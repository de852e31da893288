//! A rehearsal plays a program once on symbols, with no adversary: what is sent, and what each def
//! returns.
//!
//! A proof says that nothing bad happens, and so holds of a program that does nothing. This shows
//! what does happen. It is part of no verdict. Every index has one value, and each party runs the
//! defs that no other def calls, in order.

#![warn(missing_docs)]

mod player;
mod primitives;
mod script;
mod value;

use std::collections::BTreeMap;

use owl_diagnostics::SourceMap;
use owl_diagnostics::render;
use owl_json::{
    Rehearsal, RehearsalStop, RehearsedMessage, RehearsedParty, RehearsedResult, StopReason,
};
use owl_resolve::ir::{MemberId, Program};

use player::{Message, Player, Stop};
use script::Script;

/// Steps and nodes of values, in all. It also bounds the depth of the recursion.
const FUEL: usize = 20_000;

/// The rehearsal, as `docs/editors.md` describes it.
pub fn rehearse(program: &Program, sources: &SourceMap) -> Rehearsal {
    let script = Script::of(program);
    let mut fuel = FUEL;
    let mut wire: Vec<Message> = Vec::new();
    let mut reports = BTreeMap::new();
    // A party that waits is played again from its start once there are more messages, and repeats
    // what it has sent.
    loop {
        let known = wire.len();
        for &party in &script.parties {
            let inbox = wire.iter().filter(|message| message.reaches(party)).cloned().collect();
            let mut player = Player::new(&script, party, inbox, fuel);
            let (results, stop) = player.play();
            let repeated = wire.iter().filter(|message| message.from == party).count();
            wire.extend(player.sent.into_iter().skip(repeated));
            fuel = player.fuel;
            reports.insert(party, (results, stop));
        }
        if wire.len() == known {
            break;
        }
    }
    let path = |id: MemberId| program.member(id).path.to_string();
    let parties = reports.iter().map(|(&party, (results, stop))| {
        let results = results
            .iter()
            .map(|(def, value)| RehearsedResult { def: path(*def), value: value.json(program) });
        let stop = stop.map(|stop| match stop {
            Stop::Waits(span) => (StopReason::Waits, span),
            Stop::Unclear(span) => (StopReason::Unclear, span),
        });
        RehearsedParty {
            name: path(party),
            holds: script.names_at(party).map(path).collect(),
            results: results.collect(),
            stop: stop.map(|(why, span)| RehearsalStop { span: render::span(span, sources), why }),
        }
    });
    let messages = wire.iter().map(|message| {
        let reached = script.parties.iter().copied().filter(|&party| message.reaches(party));
        RehearsedMessage {
            from: path(message.from),
            to: reached.map(path).collect(),
            value: message.value.json(program),
        }
    });
    Rehearsal { parties: parties.collect(), messages: messages.collect() }
}
