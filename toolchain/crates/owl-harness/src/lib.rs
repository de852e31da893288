//! Runs the parties of a generated crate in one process: honestly, against the clock, or on mangled
//! messages. Its keys come from fixed seeds, and it looks at secrets. It is for tests and
//! benchmarks, and no part of a proof.

#![warn(missing_docs)]

mod actor;
mod bench;
mod fuzz;
mod honest;
mod plan;
pub mod report;
mod timing;
mod trace;
mod values;
mod verdict;

use std::cmp::Reverse;
use std::process::ExitCode;

use owl_runtime::danger::{Protocol, watch};
use serde_json::json;

use actor::Cast;
use honest::Run;
use plan::Plan;
use report::{Bench, Trace};
pub use report::{Judgement, Stop, Verdict};

const PAYLOAD: usize = 32;
const FUZZ_ROUNDS: usize = 10_000;
const USAGE: &str = "usage: run [verdict | trace [SCENARIO] | bench [SCENARIO] | fuzz [ROUNDS]]";

/// A generated crate's parties, with the compiler's plan for running them.
pub struct Harness {
    protocol: Protocol,
    plan: Plan,
}

impl Harness {
    /// `plan` is the crate's `examples/plan.json`.
    pub fn new(protocol: Protocol, plan: &str) -> Self {
        Self { protocol, plan: serde_json::from_str(plan).expect("the compiler wrote the plan") }
    }

    /// The name of each scenario, and whether `Owl.toml` gives it.
    pub fn scenarios(&self) -> impl Iterator<Item = (&str, bool)> {
        self.plan.scenarios.iter().map(|scenario| (&*scenario.name, scenario.is_written))
    }

    fn play<T>(&self, scenario: usize, then: impl FnOnce(&Run) -> T) -> T {
        let cast =
            Cast::new(&self.protocol, &self.plan, PAYLOAD).expect("the plan's keys can be made");
        then(&Run::play(&cast, &self.plan.scenarios[scenario]))
    }

    /// Every message and every outcome of the scenario at this position.
    pub fn trace(&self, scenario: usize) -> Trace {
        self.play(scenario, |run| run.trace())
    }

    /// The same in a few lines.
    pub fn story(&self, scenario: usize) -> String {
        self.play(scenario, |run| run.story())
    }

    /// Plays every scenario, and judges the first of those that end worst. Its trace holds the
    /// others' too.
    pub fn judge(&self) -> Judgement {
        let scenarios = 0..self.plan.scenarios.len();
        let mut judgements = Vec::from_iter(
            scenarios.clone().map(|scenario| self.play(scenario, |run| run.judge())),
        );
        let worst = scenarios.min_by_key(|scenario| Reverse(judgements[*scenario].verdict));
        let mut judgement = judgements.remove(worst.expect("a plan has a scenario"));
        judgement.trace.other_scenarios =
            Some(judgements.into_iter().map(|other| other.trace).collect());
        judgement
    }

    /// The time of each step that completes.
    pub fn bench(&self, scenario: usize) -> Bench {
        self.play(scenario, bench::bench).expect("the plan's keys can be made")
    }

    /// Calls each def that takes any input `rounds` times, and gives the number of calls.
    pub fn fuzz(&self, rounds: usize) -> usize {
        self.play(0, |run| fuzz::fuzz(run, rounds)).expect("the plan's arguments can be made")
    }

    /// Runs the first scenario's steps again under a taint tracker: `taint` is given each secret as
    /// it comes into being, and `release` whatever the tree makes public. Gives the number of
    /// steps.
    pub fn audit(&self, taint: fn(&[u8]), release: fn(&[u8])) -> usize {
        let mut cast =
            Cast::new(&self.protocol, &self.plan, PAYLOAD).expect("the plan's keys can be made");
        cast.taint = taint;
        self.play(0, |run| {
            watch(Some(release));
            for (party, order) in run.orders.iter().enumerate() {
                let mut actor = cast.actor(party);
                for (call, _) in order.iter().filter_map(|step| run.records[*step].as_ref()) {
                    actor.perform(call, false);
                }
            }
            watch(None);
            run.records.iter().flatten().count()
        })
    }

    /// The crate's `run` example.
    pub fn main(&self) -> ExitCode {
        let arguments: Vec<_> = std::env::args().skip(1).collect();
        let (command, operand) = (arguments.first().map(String::as_str), arguments.get(1));
        let scenario =
            operand.map_or(Some(0), |wanted| self.scenarios().position(|(name, _)| name == wanted));
        let rounds = operand.map_or(Some(FUZZ_ROUNDS), |rounds| rounds.parse().ok());
        match (command, scenario, rounds) {
            (None, ..) => {
                (0..self.plan.scenarios.len())
                    .for_each(|scenario| println!("{}", self.story(scenario)));
                if !self.judge().verdict.passes() {
                    return ExitCode::FAILURE;
                }
            }
            (Some("verdict"), ..) => println!("{:#}", json!(self.judge())),
            (Some("trace"), Some(scenario), _) => println!("{:#}", json!(self.trace(scenario))),
            (Some("bench"), Some(scenario), _) => println!("{:#}", json!(self.bench(scenario))),
            (Some("fuzz"), _, Some(rounds)) => {
                println!("{} calls on mangled input, and no panic", self.fuzz(rounds))
            }
            _ => {
                eprintln!(
                    "{USAGE}\nscenarios: {:?}",
                    self.scenarios().map(|(name, _)| name).collect::<Vec<_>>()
                );
                return ExitCode::from(2);
            }
        }
        ExitCode::SUCCESS
    }
}
