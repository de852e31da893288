//! Long-lived Z3 processes, resource budgets and the proof cache. Knows nothing of Owl.

#![warn(missing_docs)]

mod cache;
mod pool;
mod solver;

pub use cache::{Cache, Fingerprint, Key};
pub use pool::{Lease, Pool};
pub use solver::{Answer, Solver, SolverError};
