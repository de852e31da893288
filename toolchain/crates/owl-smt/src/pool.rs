//! Finds Z3, and lends its processes out.

use std::env;
use std::fs::File;
use std::ops::{Deref, DerefMut};
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};

use crate::solver::unwritable;
use crate::{Solver, SolverError};

/// Z3 processes that outlive their users. Each is reset between two, so no answer depends on who
/// had it before, unless the pool is [sparing resets](Pool::sparing_resets).
#[derive(Debug)]
pub struct Pool {
    program: PathBuf,
    version: OnceLock<Option<String>>,
    idle: Mutex<Idle>,
    /// How many leases a solver may serve between two resets.
    most_users: usize,
    /// The folder for transcripts, and how many it has been given.
    log: Option<(PathBuf, AtomicUsize)>,
}

#[derive(Debug, Default)]
struct Idle {
    /// Their reset waits for their next use.
    used: Vec<Solver>,
    /// Each with what it has been told since its reset.
    ready: Vec<(Solver, String)>,
}

impl Default for Pool {
    /// Uses `OWL_Z3`, else the `z3` beside this program, else the one on `PATH`.
    fn default() -> Self {
        let beside = env::current_exe()
            .ok()
            .map(|path| path.with_file_name("z3"))
            .filter(|path| path.is_file());
        Self::new(
            env::var_os("OWL_Z3").map(PathBuf::from).or(beside).unwrap_or_else(|| "z3".into()),
        )
    }
}

impl Pool {
    /// One that runs this program as Z3. It starts no process yet.
    pub fn new(program: PathBuf) -> Self {
        Self { program, version: OnceLock::new(), idle: Mutex::default(), most_users: 1, log: None }
    }

    /// Resets a solver only after this many leases, and else takes its assertions back. On a tiny
    /// program, resets are most of a check's cost. What is proved is still true, but whether Z3
    /// finds a hard proof may then depend on earlier leases. So this is for the fuzzer alone.
    pub fn sparing_resets(self, most_users: usize) -> Self {
        Self { most_users, ..self }
    }

    /// Writes the commands of each lease to a file in this folder, `1.smt2` and so on, which Z3 can
    /// run by itself. The folder must exist.
    pub fn logging_to(self, folder: PathBuf) -> Self {
        Self { log: Some((folder, AtomicUsize::new(0))), ..self }
    }

    /// A solver that knows `opening`, and nothing else.
    pub fn lease(&self, opening: &str) -> Result<Lease<'_>, SolverError> {
        let mut idle = self.idle.lock().expect("no panic while the pool is locked");
        let solver = match idle.ready.pop_if(|(_, known)| known == opening) {
            Some((solver, _)) => solver,
            None => {
                let used = idle.used.pop();
                drop(idle);
                self.opened(used, opening)?
            }
        };
        Ok(Lease { pool: self, solver: Some(solver) })
    }

    /// Has `count` solvers work through `opening` ahead of their leases, without waiting for them.
    /// Each reads the very commands that it would read otherwise, only sooner, so no answer
    /// depends on this.
    pub fn prepare(&self, opening: &str, count: usize) {
        let mut idle = self.idle.lock().expect("no panic while the pool is locked");
        while idle.ready.len() < count {
            // A lease will meet the same failure, and report it.
            let Ok(mut solver) = self.opened(idle.used.pop(), opening) else { return };
            let Ok(()) = solver.flush() else { return };
            idle.ready.push((solver, opening.into()));
        }
    }

    fn opened(&self, used: Option<Solver>, opening: &str) -> Result<Solver, SolverError> {
        let mut solver = used.map_or_else(|| Solver::start(&self.program), Ok)?;
        if let Some((folder, count)) = &self.log {
            let name = format!("{}.smt2", count.fetch_add(1, Ordering::Relaxed) + 1);
            solver.copy_commands_to(File::create(folder.join(name)).map_err(unwritable)?);
        }
        solver.open(opening, self.most_users);
        Ok(solver)
    }

    /// What `z3 --version` prints. `None` if it cannot be run.
    pub fn version(&self) -> Option<String> {
        let ask = || {
            String::from_utf8(Command::new(&self.program).arg("--version").output().ok()?.stdout)
                .ok()
        };
        self.version.get_or_init(ask).clone()
    }
}

/// The use of one [`Solver`], which goes back to its pool when this is dropped.
pub struct Lease<'a> {
    pool: &'a Pool,
    solver: Option<Solver>,
}

impl Deref for Lease<'_> {
    type Target = Solver;

    fn deref(&self) -> &Solver {
        self.solver.as_ref().expect("held until the lease ends")
    }
}

impl DerefMut for Lease<'_> {
    fn deref_mut(&mut self) -> &mut Solver {
        self.solver.as_mut().expect("held until the lease ends")
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        if let (Some(solver), Ok(mut idle)) = (self.solver.take(), self.pool.idle.lock())
            && solver.is_alive()
        {
            idle.used.push(solver);
        }
    }
}
