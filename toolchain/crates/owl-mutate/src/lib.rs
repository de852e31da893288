//! Edits of a generated crate: those that verification must refuse, and those that it must let be.

#![warn(missing_docs)]

mod behaviour;
mod evasion;
mod harmless;
mod sites;

use std::collections::BTreeMap;
use std::ops::Range;

use owl_validate::{CODE, Files};

use crate::sites::Sites;

/// One change to a generated crate.
#[derive(Clone, Debug)]
pub struct Edit {
    /// What it does, in a few words. Results are counted by kind.
    pub kind: &'static str,
    /// Whether the edited crate must still be accepted.
    pub is_harmless: bool,
    /// The file, the bytes to replace, and their replacement. A file that does not exist starts
    /// empty.
    changes: Vec<(&'static str, Range<usize>, String)>,
}

impl Edit {
    fn harmful(kind: &'static str) -> Self {
        Self { kind, is_harmless: false, changes: Vec::new() }
    }

    fn harmless(kind: &'static str) -> Self {
        Self { is_harmless: true, ..Self::harmful(kind) }
    }

    fn in_file(mut self, path: &'static str, range: Range<usize>, text: impl Into<String>) -> Self {
        self.changes.push((path, range, text.into()));
        self
    }

    fn replace(self, range: Range<usize>, text: impl Into<String>) -> Self {
        self.in_file(CODE, range, text)
    }

    fn insert(self, offset: usize, text: impl Into<String>) -> Self {
        self.replace(offset..offset, text)
    }

    fn swap(self, a: Range<usize>, b: Range<usize>, code: &str) -> Self {
        self.replace(a.clone(), &code[b.clone()]).replace(b, &code[a])
    }

    /// The edited crate.
    pub fn apply(&self, original: &Files) -> Files {
        let (mut files, mut changes) = (original.clone(), self.changes.clone());
        changes.sort_by_key(|(_, range, _)| range.start);
        for (path, range, text) in changes.into_iter().rev() {
            files
                .0
                .entry(path.into())
                .or_default()
                .get_or_insert_default()
                .replace_range(range, &text);
        }
        files
    }

    /// The kind, and the place and text of the first change.
    pub fn describe(&self, original: &Files) -> String {
        let (path, range, text) = &self.changes[0];
        let before = original.text(path).unwrap_or_default();
        let line = before[..range.start].matches('\n').count() + 1;
        format!(
            "{} at {path}:{line}: {:.60?} became {text:.60?}",
            self.kind,
            &before[range.clone()]
        )
    }
}

/// Every edit that the tool knows for a crate that `owl compile` wrote.
pub fn edits(files: &Files) -> Vec<Edit> {
    let sites = Sites::of(files);
    [behaviour::edits(&sites), evasion::edits(&sites), harmless::edits(&sites)].concat()
}

/// The edits of several crates, each with its crate's position. They are shuffled, and then dealt
/// one of each kind at a time, so that any prefix is a sample of all kinds.
pub fn dealt(crates: &[Files], seed: u64) -> Vec<(usize, Edit)> {
    let mut all: Vec<(usize, Edit)> = Vec::new();
    for (position, files) in crates.iter().enumerate() {
        all.extend(edits(files).into_iter().map(|edit| (position, edit)));
    }
    fastrand::Rng::with_seed(seed).shuffle(&mut all);
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    let mut round_of =
        |edit: &Edit| *counts.entry(edit.kind).and_modify(|count| *count += 1).or_default();
    let mut rounds: Vec<_> =
        all.into_iter().map(|(position, edit)| (round_of(&edit), position, edit)).collect();
    rounds.sort_by_key(|(round, ..)| *round);
    rounds.into_iter().map(|(_, position, edit)| (position, edit)).collect()
}
