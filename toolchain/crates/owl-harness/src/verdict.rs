//! Whether the honest runs show that the protocol works. A job and the crate's own test both take
//! this verdict.

use crate::honest::{Message, Outcome, Run};
use crate::plan::Site;
use crate::report::{Judgement, Stop, Verdict};

impl Verdict {
    /// Whether the job, or the crate's own test, may go on.
    pub fn passes(self) -> bool {
        self <= Self::OneSided
    }
}

impl std::fmt::Display for Judgement {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "The honest run does not complete.\n{}", self.story)?;
        if self.verdict == Verdict::Undecided {
            write!(
                formatter,
                "\nIt guessed {}. Write a scenario in Owl.toml.",
                self.guesses.join("; ")
            )?;
        }
        Ok(())
    }
}

impl Run<'_> {
    pub fn judge(&self) -> Judgement {
        let outcomes: Vec<_> =
            (0..self.records.len()).map(|step| (step, self.outcome(step))).collect();
        let any = |is_wanted: fn(&Outcome) -> bool| {
            outcomes.iter().any(|(_, outcome)| is_wanted(outcome))
        };
        let guesses = if self.scenario.is_written { Vec::new() } else { self.guesses() };
        let is_one_sided =
            self.cast.plan.parties.iter().filter(|party| !party.defs.is_empty()).count() == 1;
        let only_waits = any(|outcome| matches!(outcome, Outcome::Blocked(_)))
            && !any(|outcome| matches!(outcome, Outcome::Failed(_)));
        let verdict = if self.is_complete() {
            Verdict::Completed
        } else if is_one_sided && (only_waits || !guesses.is_empty()) {
            // What is made up for a lone party stands in for the side that was not written, so it
            // may well be refused.
            Verdict::OneSided
        } else if guesses.is_empty() {
            Verdict::Failed
        } else {
            Verdict::Undecided
        };
        let mut stops: Vec<_> =
            outcomes.iter().filter_map(|(step, outcome)| self.stop(*step, outcome)).collect();
        stops.sort_by_key(|stop| stop.outcome);
        let scenario = self.scenario.name.clone();
        Judgement { verdict, scenario, stops, guesses, trace: self.trace(), story: self.story() }
    }

    fn stop(&self, step: usize, outcome: &Outcome) -> Option<Stop> {
        let def = &self.def(step).site;
        let Site { file, line, .. } = self.stopped_at(step).unwrap_or(def);
        Some(Stop {
            party: self.party_name(step).into(),
            def: def.def.clone(),
            file: file.clone(),
            line: *line,
            outcome: outcome.ending(),
            reason: outcome.reason()?.into(),
        })
    }

    /// Each choice that the program leaves open. With none, this is the only honest run, and so it
    /// speaks for the program.
    fn guesses(&self) -> Vec<String> {
        let (plan, steps) = (self.cast.plan, &self.scenario.steps);
        let with_arguments = (0..steps.len()).filter(|step| !steps[*step].arguments.is_empty());
        let mut guesses: Vec<_> = with_arguments
            .map(|step| format!("the arguments of `{}`", self.def(step).site.def))
            .collect();
        for (party, order) in plan.parties.iter().zip(&self.orders) {
            if order.len() > 1 {
                guesses.push(format!("which defs `{}` runs, and in what order", party.name));
            }
            if party.has_tables {
                guesses.push(format!("what the tables of `{}` start with", party.name));
            }
        }
        if !plan.hosts.is_empty() {
            guesses.push("what the host answers".into());
        }
        let running = self.orders.iter().filter(|order| !order.is_empty()).count();
        if running > 2 && self.messages.iter().any(|message| message.to.is_none()) {
            guesses.push("who gets the messages that name no endpoint".into());
        }
        if self.messages.iter().any(|message| self.came_too_late(message)) {
            guesses.push("that each def runs once".into());
        }
        guesses
    }

    /// Whether nobody took the message, and a party that has completed might have, had it run
    /// again.
    fn came_too_late(&self, message: &Message) -> bool {
        let sender = self.scenario.steps[message.sender.0].party;
        let could_take_it = |step: usize| {
            let party = self.scenario.steps[step].party;
            let reads =
                self.records[step].as_ref().is_some_and(|(call, _)| !call.incoming.is_empty());
            reads
                && message.to.map_or(party != sender, |to| to == party)
                && self.outcome(step).reason().is_none()
        };
        message.receiver.is_none() && (0..self.records.len()).any(could_take_it)
    }
}
