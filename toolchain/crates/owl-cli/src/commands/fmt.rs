//! `owl fmt`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use owl_diagnostics::{Code, SourceFile, SourceMap};
use owl_resolve::{Disk, read_text};

use crate::output::{note, print, show_diagnostics};
use crate::status::Status;

#[derive(clap::Args)]
pub struct Args {
    /// Change nothing; list the files that would change, and fail if there are any
    #[arg(long)]
    check: bool,
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

pub fn run(args: Args) -> Status {
    let statuses = args.files.iter().map(|path| {
        format_file(path, args.check).unwrap_or_else(|cause| {
            note(&format!("owl: cannot format `{}`: {cause}", path.display()));
            Status::Refused
        })
    });
    statuses.max_by_key(|&status| status as u8).unwrap_or(Status::Accepted)
}

fn format_file(path: &Path, only_check: bool) -> Result<Status, String> {
    let mut sources = SourceMap::default();
    let file = sources.add(SourceFile::new(
        path.display().to_string(),
        path.into(),
        read_text(&Disk, path)?,
    ));
    let source = &sources.file(file).text;
    match owl_syntax::format(file, source) {
        Ok(text) if text == *source => Ok(Status::Accepted),
        Ok(_) if only_check => {
            print(&format!("{} is not formatted", path.display()));
            Ok(Status::Rejected)
        }
        Ok(text) => replace(path, &text)
            .map(|()| Status::Accepted)
            .map_err(|error| error.kind().to_string()),
        Err(diagnostics) => {
            show_diagnostics(&diagnostics, &sources);
            let is_past_limit = diagnostics.iter().any(|diagnostic| diagnostic.code == Code::Limit);
            Ok(if is_past_limit { Status::Refused } else { Status::Rejected })
        }
    }
}

/// In one step, so that a full disk or an interruption leaves the old text.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let path = path.canonicalize()?;
    let permissions = path.metadata()?.permissions();
    if permissions.readonly() {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    draft.write_all(text.as_bytes())?;
    draft.as_file().set_permissions(permissions)?;
    draft.persist(path)?;
    Ok(())
}
