//! Loads a project and checks it: the first half of every command that reads Owl.

use std::env;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use owl_check::{DefStatus, Options, Outcome};
use owl_diagnostics::Severity;
use owl_resolve::{Disk, Project};

use crate::output::{Output, Progress};
use crate::status::Status;

/// The flags that every checking command shares. None of them weakens an acceptance.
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
    /// Fail on every hole in the proof, such as `admit` or `assume`
    #[arg(long)]
    pub deny_assumptions: bool,
    /// Z3's resource count for one proof
    #[arg(long, value_name = "COUNT")]
    pub budget: Option<NonZeroU64>,
    /// How many cores to use [default: all]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
}

impl Input {
    pub fn options(&self) -> Options {
        Options {
            cache: cache_folder().filter(|_| !self.no_cache),
            deny_assumptions: self.deny_assumptions,
            budget: self.budget.map(NonZeroU64::get),
            threads: self.threads.map(NonZeroUsize::get),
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
        if self.project.is_refused() { Status::Refused } else { self.outcome.verdict().into() }
    }
}

/// Shows progress and events as it goes, and prints no result. If the status is `Accepted`, `project.program` is there.
pub fn check(input: &Input, options: &Options, output: &Output) -> Checked {
    let project = owl_resolve::load(&Disk, &input.target, input.root.as_deref());
    let progress = Progress::new(output, &project.sources);
    project.diagnostics.iter().for_each(|diagnostic| progress.show(owl_check::Event::Diagnostic(diagnostic)));
    let checked =
        project.program.as_ref().map(|program| owl_check::check(program, options, &|event| progress.show(event)));
    assert!(checked.is_some() || project.has_errors(), "a project without a program has an error");
    drop(progress);

    let mut outcome = checked.unwrap_or_default();
    if project.has_errors() {
        // The checker saw broken defs as bare signatures, which is no assumption of the user's.
        outcome.assumptions.clear();
        outcome.diagnostics.retain(|diagnostic| diagnostic.severity != Severity::Warning);
        let broken = outcome.defs.iter_mut().filter(|def| project.broken_defs.contains(&def.id));
        broken.for_each(|def| def.status = DefStatus::Failed);
    }
    outcome.diagnostics.extend(project.diagnostics.iter().cloned());
    outcome.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    Checked { project, outcome }
}
