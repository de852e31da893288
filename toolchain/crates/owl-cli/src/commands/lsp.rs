//! `owl lsp`.

use std::io::{self, BufReader};

use crate::checking::cache_folder;
use crate::output::note;
use crate::status::Status;

#[derive(clap::Args)]
pub struct Args {
    /// Some editors always pass this; it is the only transport
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(_: Args) -> Status {
    match owl_lsp::serve(BufReader::new(io::stdin()), io::stdout().lock(), cache_folder()) {
        Ok(()) => Status::Accepted,
        Err(error) => {
            note(&format!("owl lsp: {error}"));
            Status::Refused
        }
    }
}
