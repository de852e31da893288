//! Three ways to write a diagnostic down. They carry the same facts.

mod human;
mod json;
mod sarif;

pub use human::human;
pub use json::{json, report, span};
pub use sarif::sarif;

use crate::{Diagnostic, Verdict};

/// The message with its case, notes and help, for formats that have room for one text only.
pub fn plain(diagnostic: &Diagnostic) -> String {
    let lines = std::iter::once(diagnostic.message.clone())
        .chain(diagnostic.case.clone())
        .chain(diagnostic.notes.iter().map(|note| format!("note: {note}")))
        .chain(diagnostic.help.iter().map(|help| format!("help: {help}")));
    lines.collect::<Vec<_>>().join("\n")
}

impl Verdict {
    /// As reports spell it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Accepted => "accepted",
            Self::Rejected => "rejected",
            Self::Undecided => "undecided",
        }
    }
}
