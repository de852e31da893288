//! The search and the replay, on small programs and on every program with a known verdict.

mod accepted;
mod closure;
mod flawed;
mod forgeries;
mod lab;
mod pairs;
mod replays;
mod twins;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use owl_attack::Options;
use owl_json::AttackReport;
use owl_resolve::Overlay;

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(3).unwrap()
}

fn conformance() -> PathBuf {
    repository().join("../shared/conformance").canonicalize().unwrap()
}

/// What is directly in a folder, in order.
fn listing(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::from_iter(folder.read_dir().unwrap().map(|entry| entry.unwrap().path()));
    found.sort();
    found
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap().display().to_string()
}

/// Searches the project at `target`, with `edits` in place of the files on disk.
fn search(target: &Path, edits: BTreeMap<PathBuf, String>, options: &Options) -> AttackReport {
    owl_resolve::on_large_stack(|| {
        owl_attack::attack(&owl_resolve::load(&Overlay(edits), target, None), options)
    })
}
