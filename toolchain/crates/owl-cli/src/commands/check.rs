//! `owl check`.

use owl_check::{Options, Outcome};
use owl_diagnostics::{Code, Diagnostic, Span};

use crate::checking::{self, Checked, Input};
use crate::dump;
use crate::output::{self, Format, Output};
use crate::status::Status;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    output: Output,
    /// Check the body of this def alone. This proves nothing, so the verdict is at best undecided
    #[arg(long, value_name = "DEF")]
    only_check: Option<String>,
    /// Take failing flows on trust. This proves nothing, so the verdict is at best undecided
    #[arg(long)]
    lax: bool,
    /// Parse and resolve, without the solver. This proves nothing, so the verdict is at best
    /// undecided
    #[arg(long, conflicts_with_all = ["only_check", "lax"])]
    syntax_only: bool,
    /// Print an intermediate form of the program in place of the report. The layout may change in
    /// any release
    #[arg(long, value_name = "FORM")]
    #[arg(conflicts_with_all = ["only_check", "lax", "syntax_only", "format", "events"])]
    dump: Option<dump::Form>,
}

pub fn run(args: Args) -> Status {
    if let Some(form) = args.dump {
        return run_dump(form, &args);
    }
    if args.syntax_only {
        return args.output.finish_check(&resolve_only(&args.input, "--syntax-only"));
    }
    let options = Options { only_def: args.only_check, lax: args.lax, ..args.input.options() };
    let checked = checking::check(&args.input, &options, &args.output);
    let status = args.output.finish_check(&checked);
    let can_be_searched = status == Status::Rejected && !checked.project.has_errors();
    if can_be_searched && args.output.format == Format::Human {
        output::print(
            "To see whether the protocol is broken or its proof needs help, run `owl attack`.",
        );
    }
    status
}

fn run_dump(form: dump::Form, args: &Args) -> Status {
    let mut checked = if form.needs_proof() {
        let options = Options { record_secrecy: true, ..args.input.options() };
        checking::check(&args.input, &options, &args.output)
    } else {
        resolve_only(&args.input, "--dump")
    };
    if let Err(problems) = dump::print(form, &checked) {
        checked.outcome.diagnostics.extend(problems);
    }
    output::show_diagnostics(&checked.outcome.diagnostics, &checked.project.sources);
    checked.status()
}

fn resolve_only(input: &Input, flag: &str) -> Checked {
    let project = input.load();
    let mut diagnostics = project.diagnostics.clone();
    if !project.has_errors() {
        let message = format!("the syntax and the names are in order, but `{flag}` proves nothing");
        diagnostics.push(Diagnostic::undecided(Code::PartialCheck, Span::default(), message));
    }
    Checked { project, outcome: Outcome { diagnostics, ..Outcome::default() } }
}
