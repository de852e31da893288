//! Finds Z3, and lends its processes out.

use std::env;
use std::ops::{Deref, DerefMut};
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Mutex, OnceLock};

use crate::{Solver, SolverError};

#[derive(Debug)]
pub struct Pool {
    program: PathBuf,
    version: OnceLock<Option<String>>,
    idle: Mutex<Vec<Solver>>,
}

impl Default for Pool {
    /// Uses `OWL_Z3`, else the `z3` beside this program, else the one on `PATH`.
    fn default() -> Self {
        let beside = env::current_exe().ok().map(|path| path.with_file_name("z3")).filter(|path| path.is_file());
        Self::new(env::var_os("OWL_Z3").map(PathBuf::from).or(beside).unwrap_or_else(|| "z3".into()))
    }
}

impl Pool {
    pub fn new(program: PathBuf) -> Self {
        Self { program, version: OnceLock::new(), idle: Mutex::default() }
    }

    /// A solver that knows nothing.
    pub fn lease(&self) -> Result<Lease<'_>, SolverError> {
        let idle = self.idle.lock().expect("no panic while the pool is locked").pop();
        let solver = idle.map_or_else(|| Solver::start(&self.program), Ok)?;
        Ok(Lease { pool: self, solver: Some(solver) })
    }

    pub fn version(&self) -> Option<String> {
        let ask = || String::from_utf8(Command::new(&self.program).arg("--version").output().ok()?.stdout).ok();
        self.version.get_or_init(ask).clone()
    }
}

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
        if let (Some(mut solver), Ok(mut idle)) = (self.solver.take(), self.pool.idle.lock())
            && solver.recycle()
        {
            idle.push(solver);
        }
    }
}
