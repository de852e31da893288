//! `owl files`: answers each line of JSON, a project's files, with a line that says how `owl` reads
//! them.
//!
//! The service keeps it running and asks it of every upload, so that it needs no rules of its own.

use std::collections::BTreeSet;
use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use owl_diagnostics::{Code, render};
use owl_json::{FilesQuestion, FilesReport};
use owl_resolve::{Files, Memory, is_refusal};

use crate::output::note;
use crate::status::Status;

const ROOT: &str = "/project";

#[derive(clap::Args)]
pub struct Args {}

/// Notes which files were opened. Given those alone, and the entry, `owl` reads the same project
/// again.
struct Watched<'a>(Memory<'a>, Mutex<BTreeSet<PathBuf>>);

impl Files for Watched<'_> {
    fn identify(&self, path: &Path) -> io::Result<PathBuf> {
        if path == Path::new(ROOT) { Ok(path.into()) } else { self.0.identify(path) }
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0
            .read(path)
            .inspect(|_| self.1.lock().expect("no reader panics").extend([path.into()]))
    }

    fn list(&self, path: &Path) -> Option<Vec<PathBuf>> {
        self.0.list(path).or_else(|| (path == Path::new(ROOT)).then(Vec::new))
    }
}

pub fn run(_: Args) -> Status {
    let answer_line = |line: io::Result<String>| {
        writeln!(io::stdout(), "{}", owl_json::to_value(answer(serde_json::from_str(&line?)?)))
    };
    match io::stdin().lock().lines().try_for_each(answer_line) {
        Ok(()) => Status::Accepted,
        Err(error) => {
            note(&format!("owl files: {error}"));
            Status::Refused
        }
    }
}

fn answer(question: FilesQuestion) -> FilesReport {
    let root = Path::new(ROOT);
    let texts = question.files.into_iter().map(|(name, text)| (root.join(name), text)).collect();
    let files = Watched(Memory(&texts), Mutex::default());
    let project = owl_resolve::read(&files, &root.join(question.target), Some(root));
    let name = |path: &PathBuf| path.strip_prefix(root).unwrap_or(path).display().to_string();
    let refusals = project.diagnostics.iter().filter(|diagnostic| is_refusal(diagnostic));
    let lacks_include =
        project.diagnostics.iter().any(|diagnostic| diagnostic.code == Code::MissingInclude);
    FilesReport {
        entry: project.entry.as_ref().map(name),
        refusals: refusals.map(|diagnostic| render::json(diagnostic, &project.sources)).collect(),
        lacks_include,
        visible: owl_resolve::visible(&files, root).unwrap_or_default().iter().map(name).collect(),
        opened: files.1.into_inner().expect("no reader panics").iter().map(name).collect(),
    }
}
