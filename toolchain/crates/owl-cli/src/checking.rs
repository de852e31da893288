//! Loads a project and checks it: the first half of every command that reads Owl.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::sync::Arc;
use std::{env, fs, io};

use owl_check::{Options, Outcome, Pool};
use owl_resolve::{Disk, Project};

use crate::output::{Output, Progress};
use crate::status::Status;

/// The flags that every checking command shares.
#[derive(clap::Args, Debug, Default)]
#[group(skip)]
pub struct Input {
    /// The entry file, or a project's folder
    #[arg(value_name = "FILE|DIR")]
    pub target: PathBuf,
    /// Name files relative to this folder, and keep includes inside it
    #[arg(long, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// Neither read nor write the proof cache
    #[arg(long)]
    pub no_cache: bool,
    /// Let the proof rest on every hole, such as `admit` or `assume`, and not only on those that
    /// Owl.toml names
    #[arg(long)]
    pub allow_holes: bool,
    /// Make every hole an error, even one that is allowed
    #[arg(long)]
    pub deny_assumptions: bool,
    /// Z3's resource count for one proof
    #[arg(long, value_name = "COUNT")]
    pub budget: Option<NonZeroU64>,
    /// How many cores to use [default: all]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// Print each question to the solver, with its place, answer and time. Proves everything
    /// afresh
    #[arg(long)]
    pub show_questions: bool,
    /// Write all that each solver is told to a file in this folder, for Z3 to run by itself. Proves
    /// everything afresh
    #[arg(long, value_name = "DIR", value_parser = created_folder)]
    pub log_smt: Option<PathBuf>,
}

fn created_folder(path: &str) -> io::Result<PathBuf> {
    fs::create_dir_all(path).map(|()| path.into())
}

impl Input {
    pub fn load(&self) -> Project {
        owl_resolve::load(&Disk, &self.target, self.root.as_deref())
    }

    pub fn options(&self) -> Options {
        let solvers = match &self.log_smt {
            Some(folder) => Pool::default().logging_to(folder.clone()),
            None => Pool::default(),
        };
        Options {
            cache: cache_folder().filter(|_| !self.no_cache && self.log_smt.is_none()),
            solvers: Arc::new(solvers),
            allow_holes: self.allow_holes,
            deny_assumptions: self.deny_assumptions,
            budget: self.budget.map(NonZeroU64::get),
            threads: self.threads.map(NonZeroUsize::get),
            report_questions: self.show_questions,
            ..Options::default()
        }
    }
}

/// Never beside the program: a cache that came with the sources could vouch for anything.
pub fn cache_folder() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let shared = || variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    variable("OWL_CACHE_DIR").or_else(|| Some(shared()?.join("owl")))
}

pub struct Checked {
    pub project: Project,
    /// Its diagnostics include the parser's and the resolver's.
    pub outcome: Outcome,
}

impl Checked {
    pub fn status(&self) -> Status {
        if self.outcome.diagnostics.iter().any(owl_resolve::is_refusal) {
            Status::Refused
        } else {
            self.outcome.verdict().into()
        }
    }
}

/// Shows progress and events as it goes, and prints no result. If the status is `Accepted`,
/// `project.program` is there.
pub fn check(input: &Input, options: &Options, output: &Output) -> Checked {
    let project = input.load();
    let progress = Progress::new(output, &project.sources);
    let outcome = owl_report::check(&project, options, &|event| progress.show(event));
    drop(progress);
    Checked { project, outcome }
}
