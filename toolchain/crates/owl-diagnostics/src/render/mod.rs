//! Three ways to write a diagnostic down. They carry the same facts.

mod human;
mod json;
mod sarif;

pub use human::human;
pub use json::{json, placed};
pub use sarif::sarif;

use crate::{Severity, Verdict};

impl Severity {
    /// Machine formats have two levels: whatever stands in the way of an acceptance is an error.
    pub fn level(self) -> &'static str {
        match self {
            Self::Error | Self::Undecided => "error",
            Self::Warning => "warning",
        }
    }
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Self::Accepted => "accepted",
            Self::Rejected => "rejected",
            Self::Undecided => "undecided",
        }
    }
}
