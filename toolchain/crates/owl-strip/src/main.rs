//! The `owl-strip` command.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Parser;
use owl_strip::Hint;

/// Takes the proof hints out of programs. It overwrites their files, so give it copies.
#[derive(Parser)]
struct Args {
    /// Leave these kinds of hint in
    #[arg(long, value_delimiter = ',')]
    keep: Vec<Hint>,
    /// Each program's entry file or folder
    #[arg(required = true)]
    programs: Vec<PathBuf>,
}

fn main() -> Result<(), String> {
    let args = Args::parse();
    // Programs may share a file, so nothing is written until all are read.
    let mut files = BTreeMap::new();
    for program in &args.programs {
        files.extend(owl_resolve::on_large_stack(|| {
            let project = owl_resolve::load(&owl_resolve::Disk, program, None);
            match project.is_refused() {
                true => Err(format!("cannot read {}", program.display())),
                false => Ok(owl_strip::strip(&project, &args.keep)),
            }
        })?);
    }
    files.into_iter().try_for_each(|(path, text)| {
        std::fs::write(&path, text).map_err(|error| format!("{}: {error}", path.display()))
    })
}
