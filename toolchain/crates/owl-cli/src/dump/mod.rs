//! `owl check --dump`: the intermediate forms of a program, for those who work on the toolchain.

mod debug_text;
mod lowered;
mod resolved;
mod syntax;

use std::collections::BTreeMap;

use owl_diagnostics::Diagnostic;

use crate::checking::Checked;
use crate::output;
use crate::status::Status;

/// Without a bound, the dump of a deeply nested program would grow quadratically.
const DEEPEST_LEVEL: usize = 100;

/// In the order in which the toolchain makes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Form {
    /// The syntax tree of each file
    Syntax,
    /// The program that the checker reads, with sugar expanded, paths followed and functors applied
    Resolved,
    /// The same, marked with what the checker proved of each value
    Checked,
    /// The small typed program from which the specification is printed
    Lowered,
    /// Its functions as the code generator rewrites them
    Optimised,
}

impl Form {
    /// Whether only the checker can lead to it.
    pub fn needs_proof(self) -> bool {
        !matches!(self, Self::Syntax | Self::Resolved)
    }
}

/// Prints as much of the form as the project's errors allow. Fails if the program has a proof and
/// cannot be lowered.
pub fn print(form: Form, checked: &Checked) -> Result<(), Vec<Diagnostic>> {
    let Checked { project, outcome } = checked;
    let sources = &project.sources;
    match (form, &project.program) {
        (Form::Syntax, _) => syntax::print(project),
        (_, None) => {}
        (Form::Resolved, Some(program)) => resolved::print(program, sources, &BTreeMap::new()),
        (Form::Checked, Some(program)) => resolved::print(program, sources, &outcome.secrecy),
        (Form::Lowered | Form::Optimised, _) if checked.status() != Status::Accepted => {}
        (Form::Lowered | Form::Optimised, Some(program)) => {
            let unit = owl_lower::lower(program, outcome, project.manifest.suite())?;
            if form == Form::Lowered {
                lowered::print(&unit, sources);
            } else {
                for function in &unit.functions {
                    lowered::function(&owl_codegen::optimised(&unit, function), &unit, sources);
                }
            }
        }
    }
    Ok(())
}

fn line(level: usize, text: &str) {
    output::print(&("  ".repeat(level.min(DEEPEST_LEVEL)) + &output::printable(text)));
}
