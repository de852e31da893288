//! An honest run as `trace.json`, and as text.

use crate::actor::Seen;
use crate::honest::{Message, Run};
use crate::plan::{Layout, Site};
use crate::report::{
    DefLocation, Ending, Trace, TraceCheck, TraceField, TraceMessage, TraceParty, TraceStep,
};
use crate::values::{Namer, hex};

fn fields(layout: &Layout, length: usize) -> Vec<TraceField> {
    let rest = length.saturating_sub(layout.fields.iter().filter_map(|field| field.1).sum());
    let placed = layout.fields.iter().scan(0, |end, (name, length)| {
        let (offset, length) = (*end, length.unwrap_or(rest));
        *end += length;
        Some(TraceField { name: name.clone(), offset, length })
    });
    placed.collect()
}

fn location(site: &Site) -> DefLocation {
    DefLocation { def: site.def.clone(), file: site.file.clone(), line: site.line }
}

impl Run<'_> {
    /// Where a step sent, or else awaited, its message with this number.
    fn site(&self, (step, number): (usize, usize), is_sending: bool) -> &Site {
        let events = self.records[step].iter().flat_map(|(_, attempt)| &attempt.seen);
        let mut events = events.filter(|(seen, _)| {
            matches!((seen, is_sending), (Seen::Sent, true) | (Seen::Awaited, false))
        });
        events
            .nth(number)
            .and_then(|(_, line)| self.cast.plan.sites.get(line))
            .unwrap_or(&self.def(step).site)
    }

    pub fn party_name(&self, step: usize) -> &str {
        &self.cast.plan.parties[self.scenario.steps[step].party].name
    }

    fn message(&self, index: usize, message: &Message) -> TraceMessage {
        let (site, length) = (self.site(message.sender, true), message.bytes.len());
        let addressee = message.to.map(|party| &*self.cast.plan.parties[party].name);
        let taker = message.receiver.map(|(step, _)| self.party_name(step));
        TraceMessage {
            index,
            from: self.party_name(message.sender.0).into(),
            to: taker.or(addressee).map(String::from),
            location: location(site),
            length,
            bytes: hex(&message.bytes),
            format: site.layout.as_ref().map(|layout| layout.format.clone()),
            fields: site.layout.as_ref().map_or(Vec::new(), |layout| fields(layout, length)),
            received: message.receiver.map(|receiver| location(self.site(receiver, false))),
        }
    }

    fn step(&self, step: usize, namer: &Namer) -> TraceStep {
        let outcome = self.outcome(step);
        let attempt = self.records[step].as_ref().map(|(_, attempt)| attempt);
        let checks = attempt.iter().flat_map(|attempt| &attempt.seen).filter_map(|(seen, line)| {
            let Seen::Checked(check, message) = seen else { return None };
            Some(TraceCheck {
                kind: format!("{check:?}").to_lowercase(),
                line: self.cast.plan.sites.get(line).map(|site| site.line),
                message: message.as_deref().map(hex),
                name: message.as_deref().and_then(|bytes| namer.name_of(bytes)).map(String::from),
            })
        });
        let result = attempt.and_then(|attempt| attempt.result.as_ref().ok());
        TraceStep {
            location: location(&self.def(step).site),
            outcome: outcome.ending(),
            detail: outcome.reason().map(String::from),
            result: result.map(|result| namer.show(result)),
            checks: checks.collect(),
        }
    }

    pub fn trace(&self) -> Trace {
        let namer = Namer::new(self.cast.plan, self.cast.payload);
        let parties = self.cast.plan.parties.iter().zip(&self.orders).map(|(party, order)| {
            let outcomes = || order.iter().map(|step| self.outcome(*step));
            let ending =
                outcomes().find(|outcome| outcome.reason().is_some()).or_else(|| outcomes().next());
            TraceParty {
                name: party.name.clone(),
                outcome: ending.map_or(Ending::Idle, |outcome| outcome.ending()),
                steps: order.iter().map(|step| self.step(*step, &namer)).collect(),
            }
        });
        let messages = self.messages.iter().enumerate();
        Trace {
            scenario: self.scenario.name.clone(),
            completed: self.is_complete(),
            parties: parties.collect(),
            messages: messages.map(|(index, message)| self.message(index, message)).collect(),
            names: namer.names.iter().map(|(name, value)| (name.clone(), hex(value))).collect(),
            other_scenarios: None,
        }
    }

    pub fn story(&self) -> String {
        let namer = Namer::new(self.cast.plan, self.cast.payload);
        let mut lines = vec![format!("{}:", self.scenario.name)];
        for message in &self.messages {
            let to = message.receiver.map_or("(nobody)", |(step, _)| self.party_name(step));
            lines.push(format!(
                "  {} -> {to}: {} bytes",
                self.party_name(message.sender.0),
                message.bytes.len()
            ));
        }
        for &step in self.orders.iter().flatten() {
            let outcome = self.outcome(step);
            let result = self.records[step]
                .iter()
                .flat_map(|(_, attempt)| &attempt.result)
                .map(|result| namer.show(result));
            let detail = outcome.reason().map_or_else(|| result.collect(), String::from);
            lines.push(format!(
                "  {}: {} {}: {detail}",
                self.party_name(step),
                self.def(step).site.def,
                outcome.word()
            ));
        }
        lines.join("\n")
    }
}
