//! One program: generated, checked and attacked.

use std::collections::BTreeMap;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use owl_check::{Event, Pool};
use owl_diagnostics::{Code, Diagnostic, Severity, Span};
use owl_json::{AttackReport, AttackVerdict};
use owl_resolve::{Memory, Project};

use crate::{Program, generate};

/// A reset of Z3 costs more than all the questions of most defs here.
const LEASES_PER_RESET: usize = 200;

/// How each program is tried.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The bound of the search.
    pub sessions: u32,
    /// The steps after which a search ends as undecided.
    pub budget: u64,
    /// Whether rejected programs are attacked too. That tests the search, and not the checker.
    pub attacks_rejected: bool,
    /// The solvers, which all checks share.
    pub solvers: Arc<Pool>,
}

impl Default for Settings {
    fn default() -> Self {
        let solvers = Arc::new(Pool::default().sparing_resets(LEASES_PER_RESET));
        Self { sessions: 2, budget: 2_000_000, attacks_rejected: false, solvers }
    }
}

/// What the checker said.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checked {
    /// The proof has no hole.
    Accepted,
    /// With the first error.
    Rejected(Code),
    /// The proof has a hole of this kind, or met a limit with this code.
    Undecided(&'static str),
    /// The program does not parse or resolve, which is the generator's fault.
    IllFormed(Code),
}

/// What came of one seed.
#[derive(Debug)]
pub struct Trial {
    /// It names the program.
    pub seed: u64,
    /// What was tried.
    pub program: Program,
    /// `None` if the checker panicked.
    pub checked: Option<Checked>,
    /// The first error or hole, with its line.
    pub objection: Option<String>,
    /// `None` if there was no search, or it panicked.
    pub search: Option<AttackReport>,
    /// Whether the checker or the search panicked.
    pub has_crashed: bool,
}

impl Trial {
    /// Call it inside [`owl_resolve::on_large_stack`].
    pub fn run(seed: u64, settings: &Settings) -> Self {
        let program = generate(seed);
        let (mut checked, mut objection, mut search) = (None, None, None);
        let ended = catch_unwind(AssertUnwindSafe(|| {
            let path = PathBuf::from("/program.owl");
            let files = BTreeMap::from([(path.clone(), program.source.clone())]);
            let project = owl_resolve::load(&Memory(&files), &path, None);
            let (verdict, reason) = check(&project, settings);
            objection = reason.map(|(span, message)| {
                let before = program.source.bytes().take(span.start as usize);
                format!("line {}: {message}", 1 + before.filter(|&byte| byte == b'\n').count())
            });
            let is_attacked = match checked.insert(verdict) {
                Checked::Accepted => true,
                Checked::Rejected(_) => settings.attacks_rejected,
                Checked::Undecided(_) | Checked::IllFormed(_) => false,
            };
            let options = owl_attack::Options {
                sessions: settings.sessions,
                budget: Some(settings.budget),
                most_attacks: 1,
                ..Default::default()
            };
            search = is_attacked.then(|| owl_attack::attack(&project, &options));
        }));
        Self { seed, program, checked, objection, search, has_crashed: ended.is_err() }
    }

    /// Whether the checker accepted it with no hole.
    pub fn is_accepted(&self) -> bool {
        self.checked == Some(Checked::Accepted)
    }

    /// Whether it is accepted and has an attack, so that the checker or the replay is wrong.
    pub fn is_broken_proof(&self) -> bool {
        self.is_accepted() && self.verdict() == Some(AttackVerdict::Found)
    }

    /// Whether it shows a fault in any part of the toolchain, or in the generator.
    pub fn is_finding(&self) -> bool {
        let has_no_solver = self.checked == Some(Checked::Undecided(Code::SolverFailed.name()));
        let is_ill_formed = matches!(self.checked, Some(Checked::IllFormed(_)));
        self.is_broken_proof() || self.has_crashed || is_ill_formed || has_no_solver
    }

    /// That of the search, if there was one.
    pub fn verdict(&self) -> Option<AttackVerdict> {
        self.search.as_ref().map(|search| search.verdict)
    }

    /// One line: the seed, what the checker and the search said, and the slips.
    pub fn summary(&self) -> String {
        let checked = match self.checked {
            Some(Checked::Accepted) => "accepted".to_owned(),
            Some(Checked::Rejected(code)) => format!("rejected ({})", code.name()),
            Some(Checked::Undecided(reason)) => format!("undecided ({reason})"),
            Some(Checked::IllFormed(code)) => format!("ill formed ({})", code.name()),
            None => "not checked".to_owned(),
        };
        let searched = match &self.search {
            _ if self.has_crashed => "crashed".to_owned(),
            None => "not searched".to_owned(),
            Some(search) => match (search.attacks.first(), &search.reason) {
                (Some(attack), _) => format!("attacked ({:?})", attack.kind),
                (None, Some(reason)) => format!("search undecided ({reason})"),
                (None, None) => "no attack".to_owned(),
            },
        };
        format!("seed {}: {checked}; {searched}; slips {:?}", self.seed, self.program.slips)
    }
}

/// The program, the summary and the attack. All but the program is in comments, so the whole is a
/// file for `owl check` and `owl attack`.
impl fmt::Display for Trial {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        writeln!(formatter, "{}\n// {}", self.program.source, self.summary())?;
        if let Some(objection) = &self.objection {
            writeln!(formatter, "// {objection}")?;
        }
        for attack in self.search.iter().flat_map(|search| &search.attacks) {
            writeln!(formatter, "// {}", attack.summary)?;
            for (number, step) in attack.steps.iter().enumerate() {
                writeln!(formatter, "// {}. {}", number + 1, step.text)?;
            }
        }
        Ok(())
    }
}

/// As `owl check --no-cache` does, but on one thread, and only up to the first error.
fn check(project: &Project, settings: &Settings) -> (Checked, Option<(Span, String)>) {
    let reason = |found: &Diagnostic| Some((found.span, found.message.clone()));
    if let Some(error) = project.diagnostics.iter().find(|it| it.severity == Severity::Error) {
        return (Checked::IllFormed(error.code), reason(error));
    }
    let solvers = Arc::clone(&settings.solvers);
    let options = owl_check::Options { threads: Some(1), solvers, ..Default::default() };
    let outcome = owl_report::check(project, &options, &|event| {
        if matches!(event, Event::Diagnostic(found) if found.severity == Severity::Error) {
            options.cancel.store(true, Ordering::Relaxed);
        }
    });
    let first = |severity| outcome.diagnostics.iter().find(|it| it.severity == severity);
    match (first(Severity::Error), outcome.holes().next(), first(Severity::Undecided)) {
        (Some(error), _, _) => (Checked::Rejected(error.code), reason(error)),
        (_, Some(hole), _) => {
            (Checked::Undecided(hole.kind), Some((hole.span, hole.message.clone())))
        }
        (_, _, Some(limit)) => (Checked::Undecided(limit.code.name()), reason(limit)),
        (None, None, None) => (Checked::Accepted, None),
    }
}
