//! The typing rules, one family to a file.

mod control;
pub mod counters;
mod crypto;
pub mod declarations;
mod effects;
mod events;
mod expressions;
mod functions;
mod kdf;
mod key_cycles;
mod labels;
pub mod layouts;
pub mod lemmas;
mod matching;
pub mod name_types;
mod names;
mod normal;
mod operands;
mod phrases;
mod proof_steps;
pub mod protection;
pub mod salts;
mod scope_exit;
mod subtyping;
