//! The types of pure values, and subtyping.
//!
//! The two are mutually recursive. A constructor checks its arguments against its fields, and
//! whether bytes are a Diffie-Hellman secret depends on the types of the values that they were
//! computed from.

mod functions;
mod groups;
mod inference;
mod misfits;
mod names;
mod omitted;
mod subtyping;

pub use functions::*;
pub use groups::*;
pub use inference::*;
pub use misfits::*;
pub use names::*;
pub use omitted::*;
pub use subtyping::*;
