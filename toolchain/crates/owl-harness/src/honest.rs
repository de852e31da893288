//! Plays a scenario over a network that loses and alters nothing.

use owl_runtime::danger::{Check, Dynamic};
use owl_runtime::{Address, Public};

use crate::actor::{Attempt, Call, Cast, Seen, slot_at_zero};
use crate::plan::{Def, Party, Scenario, Site};
use crate::report::Ending;
use crate::values::Unmade;

pub struct Message {
    pub bytes: Public,
    pub to: Option<usize>,
    /// A step, and which of its messages this is.
    pub sender: (usize, usize),
    pub receiver: Option<(usize, usize)>,
}

pub enum Outcome {
    Completed,
    Blocked(String),
    Failed(String),
    NotRun(String),
}

impl Outcome {
    pub fn ending(&self) -> Ending {
        match self {
            Self::Completed => Ending::Completed,
            Self::Blocked(_) => Ending::Blocked,
            Self::Failed(_) => Ending::Failed,
            Self::NotRun(_) => Ending::NotRun,
        }
    }

    pub fn word(&self) -> &'static str {
        match self {
            Self::Completed => "completed",
            Self::Blocked(_) => "blocked",
            Self::Failed(_) => "failed",
            Self::NotRun(_) => "not run",
        }
    }

    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::Completed => None,
            Self::Blocked(reason) | Self::Failed(reason) | Self::NotRun(reason) => Some(reason),
        }
    }
}

pub struct Run<'a> {
    pub cast: &'a Cast<'a>,
    pub scenario: &'a Scenario,
    /// Each party's steps.
    pub orders: Vec<Vec<usize>>,
    /// By step, once it has started.
    pub records: Vec<Option<(Call, Attempt)>>,
    pub messages: Vec<Message>,
    results: Vec<Option<Dynamic>>,
    was_postponed: Vec<bool>,
}

impl<'a> Run<'a> {
    pub fn play(cast: &'a Cast<'a>, scenario: &'a Scenario) -> Self {
        let steps = 0..scenario.steps.len();
        let of_party =
            |party| steps.clone().filter(|step| scenario.steps[*step].party == party).collect();
        let mut run = Self {
            cast,
            scenario,
            orders: (0..cast.plan.parties.len()).map(of_party).collect(),
            records: steps.clone().map(|_| None).collect(),
            messages: Vec::new(),
            results: vec![None; steps.len()],
            was_postponed: vec![false; steps.len()],
        };
        while run.start_a_step() || run.deliver() || run.postpone() {}
        run
    }

    pub fn def(&self, step: usize) -> &'a Def {
        let step = &self.scenario.steps[step];
        &self.cast.plan.parties[step.party].defs[step.def]
    }

    pub fn is_complete(&self) -> bool {
        (0..self.records.len()).all(|step| matches!(self.outcome(step), Outcome::Completed))
    }

    pub fn outcome(&self, step: usize) -> Outcome {
        match (&self.records[step], self.arguments(step)) {
            (Some((_, attempt)), _) => self.judged(attempt),
            (None, Err(Unmade::Failed(reason))) => Outcome::NotRun(reason),
            (None, Err(Unmade::Awaits(other))) => {
                Outcome::NotRun(format!("it needs the result of `{}`", self.def(other).site.def))
            }
            (None, Ok(_)) => Outcome::NotRun("an earlier step of this party did not end".into()),
        }
    }

    /// The line that a step's outcome speaks of, if it speaks of one.
    pub fn stopped_at(&self, step: usize) -> Option<&'a Site> {
        let (_, attempt) = self.records[step].as_ref()?;
        let last_check = attempt.seen.iter().rfind(|(seen, _)| matches!(seen, Seen::Checked(..)));
        let refusal = attempt.seen.iter().find(|(seen, _)| matches!(seen, Seen::GaveUp));
        let cause = match (last_check, refusal) {
            (_, None) if attempt.is_waiting() => attempt.seen.last(),
            (Some((Seen::Checked(_, None), _)), _) => last_check,
            _ => refusal.or(attempt.seen.last().filter(|_| attempt.result.is_err())),
        };
        self.cast.plan.sites.get(&cause?.1)
    }

    fn judged(&self, attempt: &Attempt) -> Outcome {
        let place = |line: &u32| {
            self.cast.plan.sites.get(line).map_or(format!("src/code.rs:{line}"), |site| {
                format!("{}:{}", site.file, site.line)
            })
        };
        // A def may try one key and then another, so only its last check counts.
        let last_check = attempt.seen.iter().rfind(|(seen, _)| matches!(seen, Seen::Checked(..)));
        let refusal = attempt.seen.iter().find(|(seen, _)| matches!(seen, Seen::GaveUp));
        match (&attempt.result, last_check, refusal, attempt.seen.last()) {
            (_, _, None, Some((_, line))) if attempt.is_waiting() => {
                Outcome::Blocked(format!("no message came for the `input` at {}", place(line)))
            }
            (_, Some((Seen::Checked(check, None), line)), ..) => Outcome::Failed(match check {
                Check::Decryption => format!("the ciphertext did not decrypt at {}", place(line)),
                Check::Tag => format!("the MAC was wrong at {}", place(line)),
                Check::Signature => format!("the signature was wrong at {}", place(line)),
            }),
            (_, _, Some((_, line)), _) => {
                Outcome::Failed(format!("it took the failure branch of {}", place(line)))
            }
            (Err(error), ..) => match attempt.seen.last() {
                Some((Seen::Misfit, line)) => {
                    Outcome::Failed(format!("{error} at {}", place(line)))
                }
                Some((_, line)) => Outcome::Failed(format!("{error}, after {}", place(line))),
                None => Outcome::Failed(error.to_string()),
            },
            (Ok(Dynamic::Node(name, _)), ..) if name == "None" => {
                Outcome::Failed("it returned `None()`".into())
            }
            (Ok(_), ..) => Outcome::Completed,
        }
    }

    fn arguments(&self, step: usize) -> Result<Vec<Dynamic>, Unmade> {
        self.cast.arguments(&self.scenario.steps[step].arguments, &self.results)
    }

    /// Each party's first step that has not ended.
    fn current_steps(&self) -> Vec<usize> {
        let is_open = |step: &usize| {
            self.records[*step].as_ref().is_none_or(|(_, attempt)| attempt.is_waiting())
        };
        self.orders.iter().filter_map(|order| order.iter().copied().find(is_open)).collect()
    }

    /// Runs the party's earlier steps again, for the state that they leave, and then this one.
    fn attempt(&self, step: usize, call: &Call) -> Attempt {
        let party = self.scenario.steps[step].party;
        let mut actor = self.cast.actor(party);
        let earlier = self.orders[party].iter().take_while(|earlier| **earlier != step);
        for (call, _) in earlier.filter_map(|earlier| self.records[*earlier].as_ref()) {
            actor.perform(call, false);
        }
        actor.perform(call, true)
    }

    fn record(&mut self, step: usize, call: Call, attempt: Attempt) {
        let known = self.messages.iter().filter(|message| message.sender.0 == step).count();
        for (position, (bytes, to)) in attempt.sent.iter().enumerate().skip(known) {
            let is_addressee =
                |party: &Party| matches!(to, Address::Party(slot) if slot.id() == party.slot);
            let to = self.cast.plan.parties.iter().position(is_addressee);
            self.messages.push(Message {
                bytes: bytes.clone(),
                to,
                sender: (step, position),
                receiver: None,
            });
        }
        self.results[step] = attempt.result.as_ref().ok().cloned();
        self.records[step] = Some((call, attempt));
    }

    fn start_a_step(&mut self) -> bool {
        let mut unstarted =
            self.current_steps().into_iter().filter(|step| self.records[*step].is_none());
        let Some((step, arguments)) =
            unstarted.find_map(|step| Some((step, self.arguments(step).ok()?)))
        else {
            return false;
        };
        let call = Call {
            def: self.scenario.steps[step].def,
            seed: step,
            arguments,
            incoming: Vec::new(),
        };
        let attempt = self.attempt(step, &call);
        self.record(step, call, attempt);
        true
    }

    /// Gives one message to a step that waits. Where there is a choice, it prefers one that the
    /// step does not refuse.
    fn deliver(&mut self) -> bool {
        let mut choices = Vec::new();
        for step in self.current_steps() {
            let Some((call, _)) = &self.records[step] else { continue };
            let party = self.scenario.steps[step].party;
            for (index, message) in
                self.messages.iter().enumerate().filter(|(_, message)| message.receiver.is_none())
            {
                let sender = self.scenario.steps[message.sender.0].party;
                if message.to.map_or(sender != party, |to| to == party) {
                    let (mut call, sender) = (call.clone(), &self.cast.plan.parties[sender]);
                    call.incoming.push((
                        message.bytes.clone(),
                        Address::Party(slot_at_zero(sender.slot, sender.arity)),
                    ));
                    let attempt = self.attempt(step, &call);
                    let is_refused = matches!(self.judged(&attempt), Outcome::Failed(_));
                    choices.push(((is_refused, message.to.is_none(), index), step, call, attempt));
                }
            }
        }
        let Some(((_, _, index), step, call, attempt)) =
            choices.into_iter().min_by_key(|choice| choice.0)
        else {
            return false;
        };
        self.messages[index].receiver = Some((step, call.incoming.len() - 1));
        self.record(step, call, attempt);
        true
    }

    /// Where the order was a guess and all wait, lets a step that has done nothing yet give way to
    /// the next.
    fn postpone(&mut self) -> bool {
        for step in self.current_steps().into_iter().filter(|_| !self.scenario.is_written) {
            let order = &mut self.orders[self.scenario.steps[step].party];
            let is_untouched = |(call, attempt): &(Call, Attempt)| {
                call.incoming.is_empty() && attempt.sent.is_empty()
            };
            if self.records[step].as_ref().is_some_and(is_untouched)
                && !self.was_postponed[step]
                && order.last() != Some(&step)
            {
                order.retain(|other| *other != step);
                order.push(step);
                (self.records[step], self.was_postponed[step]) = (None, true);
                return true;
            }
        }
        false
    }
}
