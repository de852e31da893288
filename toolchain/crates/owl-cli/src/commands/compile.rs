//! `owl compile`.

use std::path::{Path, PathBuf};
use std::{fs, io};

use owl_check::Options;
use owl_diagnostics::{Verdict, render};
use owl_json::CompileReport;
use owl_package::{Crate, OWN_FOLDERS};
use owl_resolve::{LINE_MAP, is_refusal};

use crate::checking::{self, Input};
use crate::output::{self, Output, Summary};
use crate::status::Status;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub input: Input,
    #[command(flatten)]
    pub output: Output,
    /// The crate's folder: a new or empty one, or one that this command wrote before
    #[arg(long, value_name = "CRATE")]
    pub out: PathBuf,
}

pub fn run(Args { input, output, out }: Args) -> Status {
    let cannot_write = |error: io::Error| {
        output::note(&format!("owl: cannot write the crate to `{}`: {error}", out.display()));
        Status::Refused
    };
    if let Err(error) = check_destination(&out) {
        return cannot_write(error);
    }
    let checked =
        checking::check(&input, &Options { record_secrecy: true, ..input.options() }, &output);
    if checked.status() != Status::Accepted {
        return output.finish_check(&checked);
    }
    let Summary { mut text, report: mut check, sarif_warnings } = Summary::of(&checked);
    let (mut diagnostics, sources) =
        (checked.outcome.diagnostics.clone(), &checked.project.sources);
    let settings = match owl_package::compile(&checked.project, &checked.outcome) {
        Ok(package) => {
            if let Err(error) = write(&package, &out) {
                return cannot_write(error);
            }
            text += &format!("\n\nWrote the crate `{}` to {}", package.name, out.display());
            Some(package.settings)
        }
        Err(problems) => {
            diagnostics.extend(problems);
            text = format!(
                "{}: the program passed the check, but no crate was written",
                Verdict::of(&diagnostics).word()
            );
            check.outcome = render::report(&diagnostics, sources);
            None
        }
    };
    let summary = Summary { text, report: CompileReport { check, settings }, sarif_warnings };
    let status = output.finish(&diagnostics, sources, summary);
    if diagnostics.iter().any(is_refusal) { Status::Refused } else { status }
}

fn check_destination(out: &Path) -> io::Result<()> {
    if out.exists() && !out.join(LINE_MAP).exists() && fs::read_dir(out)?.next().is_some() {
        return Err(io::Error::other("the folder holds files, and is not a generated crate"));
    }
    Ok(())
}

/// Leaves the user's own examples and tests, and does not touch a file that is right already, so
/// Cargo rebuilds less.
fn write(package: &Crate, out: &Path) -> io::Result<()> {
    for folder in OWN_FOLDERS.into_iter().filter(|folder| out.join(folder).is_dir()) {
        remove_stale(package, out, Path::new(folder))?;
    }
    for (name, text) in &package.files {
        let path = out.join(name);
        fs::create_dir_all(path.parent().unwrap_or(out))?;
        if !fs::read(&path).is_ok_and(|old| old == text.as_bytes()) {
            fs::write(path, text)?;
        }
    }
    Ok(())
}

fn remove_stale(package: &Crate, out: &Path, folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(out.join(folder))? {
        let entry = entry?;
        let name = folder.join(entry.file_name());
        if entry.file_type()?.is_dir() {
            remove_stale(package, out, &name)?;
        } else if !package.files.contains_key(&*name.to_string_lossy()) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
