//! `owl FILE`: the command line of the original Owl tool, for scripts written against it.

use std::path::PathBuf;

use owl_check::Options;

use super::compile;
use crate::checking::{self, Input};
use crate::output::{self, Output};
use crate::status::Status;

#[derive(clap::Args)]
#[command(next_help_heading = "The original Owl tool's command line")]
pub struct Args {
    /// Check this file, and print "Typechecking success!" if it is accepted
    #[arg(required = true)]
    file: Option<PathBuf>,
    /// Also compile it, to a crate in the folder `extraction`
    #[arg(long, short = 'e', conflicts_with_all = ["only_check", "lax"])]
    extract: bool,
    /// Check the body of this def alone
    #[arg(long, value_name = "DEF")]
    only_check: Option<String>,
    /// Take failing flows on trust
    #[arg(long)]
    lax: bool,
    /// Has no effect: every error names the corruption case that it arose in
    #[arg(long)]
    local_errors: bool,
    /// Prove everything afresh
    #[arg(long, short = 'c', visible_alias = "no-cache")]
    clean_smt_cache: bool,
}

pub fn run(args: Args) -> Status {
    let target = args.file.unwrap_or_default();
    // The original tool accepts a program with holes.
    let input =
        Input { target, no_cache: args.clean_smt_cache, allow_holes: true, ..Input::default() };
    let output = Output::default();
    let status = if args.extract {
        compile::run(compile::Args { input, output, out: "extraction".into() })
    } else {
        let options = Options { only_def: args.only_check, lax: args.lax, ..input.options() };
        output.finish_check(&checking::check(&input, &options, &output))
    };
    if status == Status::Accepted {
        output::print("Typechecking success!");
    }
    status
}
