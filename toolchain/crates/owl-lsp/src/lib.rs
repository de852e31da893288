//! The language server. This crate alone knows the Language Server Protocol.
//!
//! One thread owns all state and answers whatever needs no solver. Checks run on others, over an
//! immutable snapshot of the documents, and an edit cancels them.

#![warn(missing_docs)]

mod features;
mod progress;
mod protocol;
mod server;
mod uri;
mod workspace;

pub use server::serve;
