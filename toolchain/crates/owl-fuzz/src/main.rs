//! The command behind `make test-fuzz` and `make test-fuzz-faults`.

use std::num::NonZeroUsize;
use std::ops::{ControlFlow, Range};
use std::process::ExitCode;

use clap::{Args, Parser};
#[cfg(feature = "faults")]
use owl_fuzz::faults::{SideCondition, hunt};
use owl_fuzz::{Campaign, Settings, Tally, Trial};

/// Generates Owl programs, and attacks those that the checker accepts.
#[derive(Parser)]
enum Command {
    /// Tries each seed, and prints each finding and the counts. Fails if there is a finding.
    Run {
        #[command(flatten)]
        scope: Scope,
        /// Attacks the rejected programs too, which tests the search.
        #[arg(long)]
        rejected: bool,
        /// Prints a line for every program.
        #[arg(long)]
        list: bool,
    },
    /// Prints the program that a seed names, with its verdict and any attack in comments.
    Show {
        /// As a finding prints it.
        seed: u64,
        /// Checks it without these side conditions, by the names that `faults` prints.
        #[cfg(feature = "faults")]
        #[arg(long, value_delimiter = ',', value_parser = side_condition)]
        without: Vec<SideCondition>,
    },
    /// For each side condition, tries seeds until one shows the hole that its absence leaves.
    #[cfg(feature = "faults")]
    Faults {
        #[command(flatten)]
        scope: Scope,
        /// Only these side conditions, by the names that the report prints.
        #[arg(long, value_delimiter = ',', value_parser = side_condition)]
        only: Vec<SideCondition>,
    },
}

#[derive(Args)]
struct Scope {
    /// As in `0..1000`, which ends at 999.
    #[arg(value_parser = seeds)]
    seeds: Range<u64>,
    /// By default, one for each core.
    #[arg(long)]
    threads: Option<NonZeroUsize>,
    /// The bound of each search.
    #[arg(long, default_value_t = Settings::default().sessions)]
    sessions: u32,
    /// The steps after which a search ends as undecided.
    #[arg(long, default_value_t = Settings::default().budget)]
    budget: u64,
}

impl Scope {
    fn campaign(self, attacks_rejected: bool) -> Campaign {
        let Self { seeds, threads, sessions, budget } = self;
        let threads = threads.or(std::thread::available_parallelism().ok()).map_or(1, usize::from);
        let settings = Settings { sessions, budget, attacks_rejected, ..Settings::default() };
        Campaign { seeds, threads, settings }
    }
}

fn seeds(text: &str) -> Result<Range<u64>, &'static str> {
    let range =
        text.split_once("..").and_then(|(from, to)| Some(from.parse().ok()?..to.parse().ok()?));
    range
        .filter(|range| !range.is_empty())
        .ok_or("write a range that holds a seed, such as 0..1000")
}

fn main() -> ExitCode {
    let has_passed = match Command::parse() {
        Command::Run { scope, rejected, list } => run(&scope.campaign(rejected), list),
        Command::Show {
            seed,
            #[cfg(feature = "faults")]
            without,
        } => {
            #[cfg(feature = "faults")]
            owl_check::faults::switch_off(&without);
            let settings = Settings { attacks_rejected: true, ..Settings::default() };
            print!("{}", owl_resolve::on_large_stack(|| Trial::run(seed, &settings)));
            true
        }
        #[cfg(feature = "faults")]
        Command::Faults { scope, only } => faults(scope.campaign(false), &only),
    };
    if has_passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn run(campaign: &Campaign, lists: bool) -> bool {
    let mut tally = Tally::default();
    campaign.run(|trial| {
        tally.add(&trial);
        if trial.is_finding() {
            println!("{trial}");
        } else if lists {
            println!("{}", trial.summary());
        }
        if tally.generated % 5000 == 0 {
            eprintln!("{} programs tried", tally.generated);
        }
        ControlFlow::Continue(())
    });
    print!("{tally}");
    tally.findings == 0
}

#[cfg(feature = "faults")]
fn side_condition(name: &str) -> Result<SideCondition, &'static str> {
    let mut all = SideCondition::ALL.iter().map(|row| row.0);
    all.find(|condition| format!("{condition:?}") == name).ok_or("no side condition has this name")
}

/// A side condition that is missed is part of the report, and no failure.
#[cfg(feature = "faults")]
fn faults(campaign: Campaign, only: &[SideCondition]) -> bool {
    let mut wanted = Vec::from_iter(SideCondition::ALL.iter().map(|row| row.0));
    wanted.retain(|condition| only.is_empty() || only.contains(condition));
    let print = |condition: SideCondition, result: String| {
        let row = SideCondition::ALL.iter().find(|row| row.0 == condition);
        let (_, family, statement) = row.expect("each has a row");
        println!("{:<22}{family:<14}{result:<36}{statement}", format!("{condition:?}"));
    };
    let count = wanted.len();
    let hunted = hunt(campaign, wanted, |condition, trial| {
        let attack = trial.search.iter().flat_map(|search| &search.attacks).next();
        let kind = attack.expect("a catch has an attack").kind;
        print(condition, format!("caught by seed {} ({kind:?})", trial.seed));
    });
    match &hunted {
        Ok(missed) => {
            missed.iter().for_each(|&condition| print(condition, "missed".to_owned()));
            println!("Caught {} of {count}.", count - missed.len());
        }
        Err(trial) => println!("// The whole checker accepts this too.\n{trial}"),
    }
    hunted.is_ok()
}
