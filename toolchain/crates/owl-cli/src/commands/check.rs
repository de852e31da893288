//! `owl check`.

use owl_check::Options;

use crate::checking::{self, Input};
use crate::output::Output;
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
}

pub fn run(args: Args) -> Status {
    let options = Options { only_def: args.only_check, lax: args.lax, ..args.input.options() };
    let checked = checking::check(&args.input, &options, &args.output);
    args.output.finish_check(&checked)
}
