//! One Z3 process, spoken to in SMT-LIB over pipes.

use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

/// Quantifiers are instantiated by trigger alone, so that a false goal ends quickly.
/// [`MOST_INSTANCES`] and the memory cap bound the work of `push`, during which Z3 suspends its
/// resource limit. Z3 uses no tactic after a `push`, but would build its large default one at each
/// reset, and update it at each change of the budget.
const SETTINGS: &str = "(set-option :error-behavior immediate-exit)
(set-option :global-declarations true)
(set-option :auto_config false)
(set-option :tactic.default_tactic smt)
(set-option :model false)
(set-option :smt.mbqi false)
(set-option :smt.case_split 3)
(set-option :smt.delay_units true)
(set-option :smt.arith.solver 2)
(set-option :smt.arith.nl false)
(set-option :smt.qi.eager_threshold 100)
(set-option :memory_max_size 1500)
";
const MOST_INSTANCES: u64 = 200_000;

/// When a search ends without a contradiction, Z3 builds a model, whatever `:model` says, and that
/// is a third of the cost of such an answer. It builds none if a theory has given up
/// (`context::restart` in its source), as arithmetic does on a sine once all else is done. This is
/// true of every real number, so it changes no search and proves nothing.
const NO_MODEL: &str = "(declare-const no-model Real)(assert (<= (sin no-model) 1.0))\n";

/// What came of one check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// The assertions contradict each other.
    Unsatisfiable,
    /// The search ended without a contradiction.
    Open,
    /// The search met a limit: the budget, the memory cap, or the number or depth of instances.
    OutOfBudget,
}

/// Z3 could not be started, died, or said something unexpected. It holds a message for the user.
#[derive(Clone, Debug)]
pub struct SolverError(pub String);

impl fmt::Display for SolverError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl From<io::Error> for SolverError {
    fn from(error: io::Error) -> Self {
        Self(format!("Z3 stopped answering: {error}"))
    }
}

pub(crate) fn unwritable(error: io::Error) -> SolverError {
    SolverError(format!("cannot write the log of Z3's commands: {error}"))
}

fn settings() -> String {
    format!("{SETTINGS}(set-option :smt.qi.max_instances {MOST_INSTANCES})\n{NO_MODEL}")
}

/// One Z3 process. A [`Pool`](crate::Pool) lends it out, and dropping it ends the process.
#[derive(Debug)]
pub struct Solver {
    process: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// Commands wait here until an answer is needed.
    pending: String,
    broken: bool,
    /// Gets a copy of every command.
    transcript: Option<File>,
    /// How many instances of quantifiers it had made when it was last asked.
    instances: u64,
    /// What it was told first after its last reset. `None` if it has yet to be told.
    opening: Option<String>,
    /// How many users it has had since that reset, before this one.
    earlier_users: usize,
    /// How many scopes are open.
    depth: usize,
    /// Z3 counts such events over its whole life, so only a reset forgets one.
    has_met_limit: bool,
}

impl Solver {
    pub(crate) fn start(program: &Path) -> Result<Self, SolverError> {
        let mut process = Command::new(program)
            .args(["-smt2", "-in"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .map_err(|error| {
                SolverError(format!("cannot start Z3 as `{}`: {error}", program.display()))
            })?;
        let input = process.stdin.take().expect("stdin is piped");
        let output = BufReader::new(process.stdout.take().expect("stdout is piped"));
        Ok(Self {
            process,
            input,
            output,
            pending: settings(),
            broken: false,
            transcript: None,
            instances: 0,
            opening: None,
            earlier_users: 0,
            depth: 0,
            has_met_limit: false,
        })
    }

    /// Makes it know `opening`, and nothing else. It is reset for that, unless it has the same
    /// opening already and has had fewer than `most_users` since.
    pub(crate) fn open(&mut self, opening: &str, most_users: usize) {
        self.earlier_users += 1;
        let is_fit = self.opening.as_deref() == Some(opening) && !self.has_met_limit;
        if is_fit && self.earlier_users < most_users {
            (0..self.depth).for_each(|_| self.pop());
        } else {
            if self.opening.replace(opening.to_owned()).is_some() {
                self.pending = format!("(reset){}", settings());
            }
            (self.instances, self.earlier_users, self.depth) = (0, 0, 0);
            self.has_met_limit = false;
            self.send(opening);
        }
        if most_users > 1 {
            self.push();
        }
    }

    /// What this user must put after the name of each symbol that it declares. Declarations outlive
    /// `pop`, so those of earlier users may still be there.
    pub fn suffix(&self) -> String {
        if self.earlier_users == 0 { String::new() } else { format!("~{}", self.earlier_users) }
    }

    /// Opens a scope of assertions.
    pub fn push(&mut self) {
        self.depth += 1;
        self.send("(push)\n");
    }

    /// Takes back the assertions of the last scope.
    pub fn pop(&mut self) {
        self.depth -= 1;
        self.send("(pop)\n");
    }

    /// Queues commands that print nothing.
    pub fn send(&mut self, commands: &str) {
        self.pending.push_str(commands);
    }

    /// Checks the current assertions within `budget` of Z3's resource units.
    pub fn check(&mut self, budget: u32) -> Result<Answer, SolverError> {
        // A limit that is in force at a `push` would bound the sum of all later checks in that
        // scope.
        let budget = budget.max(1);
        self.send(&format!(
            "(get-info :rlimit)(set-option :rlimit {budget})(check-sat)(set-option :rlimit 0)\
             (get-info :rlimit)(get-info :reason-unknown)\n"
        ));
        let answer = self.exchange(budget);
        self.broken |= answer.is_err();
        self.has_met_limit |= matches!(answer, Ok(Answer::OutOfBudget));
        answer
    }

    pub(crate) fn copy_commands_to(&mut self, transcript: File) {
        self.transcript = Some(transcript);
    }

    pub(crate) fn flush(&mut self) -> Result<(), SolverError> {
        let commands = std::mem::take(&mut self.pending);
        if let Some(transcript) = &mut self.transcript {
            transcript.write_all(commands.as_bytes()).map_err(unwritable)?;
        }
        Ok(self.input.write_all(commands.as_bytes())?)
    }

    fn exchange(&mut self, budget: u32) -> Result<Answer, SolverError> {
        if self.broken {
            return Err(SolverError("Z3 failed earlier".to_owned()));
        }
        self.flush()?;
        let used_before = self.resources_used()?;
        let verdict = self.line()?;
        if !matches!(verdict.as_str(), "unsat" | "sat" | "unknown") {
            return Err(SolverError(format!("Z3 answered `{verdict}`")));
        }
        let used = self.resources_used()?.saturating_sub(used_before);
        let reason = self.line()?;
        if !reason.starts_with("(:reason-unknown") {
            return Err(SolverError(format!("Z3 answered `{reason}`")));
        }
        Ok(match verdict.as_str() {
            "unsat" => Answer::Unsatisfiable,
            // A search that the budget cut short can still end with the reason "incomplete".
            _ if used >= budget.into() => Answer::OutOfBudget,
            "unknown" if !reason.contains("incomplete") => Answer::OutOfBudget,
            "unknown" if self.has_left_instances_out()? => Answer::OutOfBudget,
            _ => Answer::Open,
        })
    }

    /// Reads the answer to `(get-info :rlimit)`.
    fn resources_used(&mut self) -> Result<u64, SolverError> {
        let line = self.line()?;
        let count = line.strip_prefix("(:rlimit ").and_then(|rest| rest.strip_suffix(')'));
        count
            .and_then(|count| count.parse().ok())
            .ok_or_else(|| SolverError(format!("Z3 answered `{line}`")))
    }

    /// Z3 gives the reason "incomplete" also when it stopped making instances. Only its statistics
    /// tell.
    fn has_left_instances_out(&mut self) -> Result<bool, SolverError> {
        self.input.write_all(b"(get-info :all-statistics)\n")?;
        let mut statistics = self.line()?;
        if !statistics.starts_with("(:") {
            return Err(SolverError(format!("Z3 answered `{statistics}`")));
        }
        while !statistics.ends_with(')') {
            statistics += &self.line()?;
        }
        let count = |name: &str| {
            let mut words = statistics.trim_matches(['(', ')']).split_whitespace();
            words
                .find(|word| *word == name)
                .and_then(|_| words.next()?.parse::<u64>().ok())
                .unwrap_or(0)
        };
        let before = std::mem::replace(&mut self.instances, count(":quant-instantiations"));
        Ok(count(":missed-quant-instantiations") > 0
            || self.instances.saturating_sub(before) >= MOST_INSTANCES)
    }

    fn line(&mut self) -> io::Result<String> {
        let mut line = String::new();
        if self.output.read_line(&mut line)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(line.trim_end().to_owned())
    }

    /// Whether the process can serve another user.
    pub(crate) fn is_alive(&self) -> bool {
        !self.broken
    }
}

impl Drop for Solver {
    fn drop(&mut self) {
        // Waiting leaves no zombie, and counts the solver's processor time as ours.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
