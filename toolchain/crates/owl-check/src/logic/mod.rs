//! The logic of side conditions: its encoding, its axioms, and the questions that the typing rules put to it.

mod background;
mod encode;
mod facts;
mod prover;
mod questions;
mod selection;
mod shortcuts;
#[cfg(test)]
mod tests;

pub use prover::Prover;
pub use questions::Effort;
pub use shortcuts::Memory;
