//! `owl attack`.

use std::num::NonZeroU64;
use std::path::PathBuf;

use owl_attack::{Options, human};
use owl_json::AttackVerdict;
use owl_resolve::Disk;

use crate::output;
use crate::status::Status;

const HELP: &str = "Exit status: 0 no attack within the bound, 1 an attack, 2 wrong usage or a \
                    program that cannot be read, parsed or resolved, 3 undecided, 70 a crash.";
const MOST_SESSIONS: i64 = 16;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Human,
    Json,
}

#[derive(clap::Args)]
#[command(after_help = HELP)]
pub struct Args {
    /// The entry file, or a project's folder
    #[arg(value_name = "FILE|DIR")]
    target: PathBuf,
    /// How often the attacker may start each def
    #[arg(long, value_name = "N", default_value_t = Options::default().sessions)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=MOST_SESSIONS))]
    sessions: u32,
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Name files relative to this folder, and keep includes inside it
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// The steps that the search may take before it is undecided
    #[arg(long, value_name = "STEPS")]
    budget: Option<NonZeroU64>,
}

pub fn run(args: Args) -> Status {
    let project = owl_resolve::load(&Disk, &args.target, args.root.as_deref());
    let budget = args.budget.map(NonZeroU64::get);
    let options = Options { sessions: args.sessions, budget, ..Options::default() };
    let report = owl_attack::attack(&project, &options);
    match args.format {
        Format::Human => {
            output::show_diagnostics(&project.diagnostics, &project.sources);
            output::print(&output::printable(&human::report(&report)));
        }
        Format::Json => output::print(&owl_json::to_value(&report).to_string()),
    }
    match report.verdict {
        AttackVerdict::None => Status::Accepted,
        AttackVerdict::Found => Status::Rejected,
        AttackVerdict::IllFormed => Status::Refused,
        AttackVerdict::Undecided => Status::Undecided,
    }
}
