//! The logic of side conditions: its encoding, its axioms, and the questions that the typing rules
//! put to it.
//!
//! It reads the declarations and the context, and knows no typing rule.

mod audit;
mod background;
mod encode;
mod fuel;
mod lemmas;
mod polarity;
mod precedents;
mod prover;
mod reasoner;
mod relevance;
mod selection;
mod shortcuts;
#[cfg(test)]
mod tests;

pub use fuel::Fault;
pub use lemmas::{Lemmas, is_constant, lone_names};
pub use polarity::{Polarity, is_timeless, polarity};
pub use prover::Prover;
pub use reasoner::{Effort, Exchange, Hypotheses, Losses, Pass, Reasoner};
pub use relevance::{Relevance, is_traceable};
