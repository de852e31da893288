//! `owl prepare`.

use std::num::NonZeroUsize;

use owl_validate::Verus;

use crate::status::Status;
use crate::{checking, output};

#[derive(clap::Args)]
pub struct Args {
    /// How many cores to use [default: all]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

pub fn run(args: Args) -> Status {
    match prepare(&args) {
        Ok(()) => {
            output::print("Verus has verified the runtime.");
            Status::Accepted
        }
        Err(reason) => {
            output::note(&format!("owl: {reason}"));
            Status::Undecided
        }
    }
}

fn prepare(args: &Args) -> Result<(), String> {
    let cache = checking::cache_folder()
        .ok_or("there is no folder to keep the result in: set OWL_CACHE_DIR")?;
    let verus = Verus::find(Some(cache)).ok_or(
        "Verus is not installed: run `owlery toolchain install verus`, or name it in OWL_VERUS",
    )?;
    Verus { threads: args.threads, ..verus }.prepare()
}
