//! What the commands print. Results go to standard output; progress and human diagnostics go to
//! standard error.

mod progress;

use std::io::{self, IsTerminal, Write};

use owl_diagnostics::{Diagnostic, SourceMap, Verdict, render};
use owl_json::CheckReport;
use owl_report::{holes, human, json};
use serde::Serialize;

use crate::checking::Checked;
use crate::commands::explain;
use crate::status::Status;

pub use progress::Progress;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
    Sarif,
}

#[derive(clap::Args, Debug, Default)]
#[group(skip)]
pub struct Output {
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Write progress to standard error as it happens, one JSON object a line
    #[arg(long)]
    pub events: bool,
}

/// A command's result, for each format.
pub struct Summary<Report> {
    /// For people, after the diagnostics.
    pub text: String,
    /// One of the reports of `owl-json`.
    pub report: Report,
    /// Further results for SARIF, whose readers show nothing else. They must be warnings.
    pub sarif_warnings: Vec<Diagnostic>,
}

impl Output {
    /// Prints a command's result in the chosen format. The diagnostics alone decide the verdict.
    pub fn finish(
        &self,
        diagnostics: &[Diagnostic],
        sources: &SourceMap,
        summary: Summary<impl Serialize>,
    ) -> Status {
        match self.format {
            Format::Human => {
                show_diagnostics(diagnostics, sources);
                print(&printable(&summary.text));
            }
            Format::Json => print(&owl_json::to_value(summary.report).to_string()),
            Format::Sarif => {
                let results = [diagnostics, &summary.sarif_warnings].concat();
                print(&render::sarif(&results, sources, explain::page, summary.report).to_string());
            }
        }
        Verdict::of(diagnostics).into()
    }

    pub fn finish_check(&self, checked: &Checked) -> Status {
        self.finish(&checked.outcome.diagnostics, &checked.project.sources, Summary::of(checked));
        checked.status()
    }
}

impl Summary<CheckReport> {
    /// The verdict, the assumptions, and for an acceptance what was proved.
    pub fn of(checked: &Checked) -> Self {
        let sources = &checked.project.sources;
        Self {
            text: human::summary(&checked.outcome, sources),
            report: json::check(&checked.outcome, sources),
            sarif_warnings: holes::allowed(&checked.outcome),
        }
    }
}

pub fn show_diagnostics(diagnostics: &[Diagnostic], sources: &SourceMap) {
    let colour = io::stderr().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    for diagnostic in diagnostics {
        note(&format!("{}\n", render::human(diagnostic, sources, colour)));
    }
}

/// A line on standard output. A reader that has gone, as `head` does, leaves the exit status alone.
pub fn print(text: &str) {
    if let Err(error) = writeln!(io::stdout(), "{text}")
        && error.kind() != io::ErrorKind::BrokenPipe
    {
        note(&format!("owl: cannot write the result: {error}"));
        std::process::exit(Status::Refused as i32);
    }
}

/// A line on standard error.
pub fn note(text: &str) {
    // There is nowhere left to report a failure.
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}

/// Keeps a program's text from steering the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}
