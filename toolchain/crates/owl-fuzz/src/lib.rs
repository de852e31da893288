//! A standing test of the checker: no program that it accepts may have an attack.
//!
//! [`generate`] writes the program that a seed names, [`Trial`] checks and attacks it, and
//! [`Campaign`] does that for many seeds. The generator, the checker and the search share no logic.

#![warn(missing_docs)]

mod campaign;
#[cfg(feature = "faults")]
pub mod faults;
mod generate;
mod tally;
mod trial;

pub use campaign::Campaign;
pub use generate::{Feature, Program, Slip, generate};
pub use tally::Tally;
pub use trial::{Checked, Settings, Trial};
