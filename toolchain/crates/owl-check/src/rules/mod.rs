//! The typing rules, one family to a file.

mod control;
mod crypto;
pub mod declarations;
mod effects;
mod expressions;
mod functions;
mod kdf;
mod labels;
pub mod lemmas;
mod matching;
pub mod name_types;
mod names;
mod normal;
mod operands;
mod phrases;
mod proof_steps;
pub mod protection;
mod scope_exit;
mod subtyping;
