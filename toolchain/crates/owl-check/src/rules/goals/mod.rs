//! Goals: what a program says must hold of every run. `docs/goals.md` gives their meaning.
//!
//! The typing rules prove that, for every set of corrupt names that meets the axioms, the other
//! names stay secret and each def returns a value of its result type. A goal is proved from that,
//! so it holds only if the whole program is accepted.

mod derived;
mod emptiness;
mod lasting;
mod once;
mod returns;
mod secrecy;
mod statement;
mod wording;

pub use emptiness::{require_content, require_possible_return, warn_of_needless_excuses};
pub use lasting::lasting_part;
pub use once::{Evidence, Injection};
pub use returns::Demand;
pub use secrecy::{instance, prove_secret, require_every_adversary};
pub use statement::{Claim, Statement, disjuncts, narrowed, statement};
pub use wording::{owl_text, sentence};

use owl_diagnostics::{Code, Diagnostic};

use crate::checker::Judge;

/// An error of the goal that is being checked. `fault` follows its name.
pub fn error(cx: &Judge, code: Code, fault: &str) -> Diagnostic {
    let decl = cx.site().decl.expect("a goal is being checked");
    let goal = cx.path(decl.member().expect("a goal is a member"));
    Diagnostic::error(code, decl.span, format!("the goal `{goal}` {fault}"))
}
