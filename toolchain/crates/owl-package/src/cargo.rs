//! The crate's name, and its Cargo files.

use owl_diagnostics::{Diagnostic, FileId};
use owl_resolve::Project;

use crate::manifest::{Manifest, Provider};

const LOCK: &str = include_str!("../templates/Cargo.lock.in");
const PACKAGE: &str = "\n[[package]]\n";
const LONGEST_NAME: usize = 60;

/// What Rust, Cargo or the crate's own files already use.
const RESERVED: &str = "alloc core std test proc-macro build deps examples incremental run protocol";

fn package_name(entry: &str) -> &str {
    entry.split('"').nth(1).unwrap_or_default()
}

pub fn name(manifest: &Manifest, project: &Project) -> Result<String, Box<Diagnostic>> {
    let Some(written) = &manifest.name else { return Ok(default_name(project)) };
    let name = written.get_ref();
    let is_word =
        |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
    if !name.split('-').all(is_word) || !name.starts_with(char::is_alphabetic) || name.len() > LONGEST_NAME {
        let message =
            format!("a crate's name is up to {LONGEST_NAME} lower-case letters, digits and hyphens, from a letter on");
        return Err(manifest.error(written.span(), message));
    }
    let mut taken = RESERVED.split(' ').chain(LOCK.split(PACKAGE).map(package_name));
    if owl_lower::is_keyword(name) || taken.any(|taken| taken.replace('_', "-") == *name) {
        return Err(
            manifest.error(written.span(), format!("Rust or one of the crate's dependencies has the name `{name}`"))
        );
    }
    Ok(name.clone())
}

fn default_name(project: &Project) -> String {
    let entry = &project.sources.file(FileId(0)).path;
    let stem =
        entry.file_stem().filter(|stem| *stem != "main").or(entry.parent().and_then(|folder| folder.file_name()));
    let stem: String =
        stem.unwrap_or_default().to_string_lossy().to_lowercase().chars().take(LONGEST_NAME - 15).collect();
    let mut words: Vec<_> = stem.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if !words.first().is_some_and(|word| word.starts_with(char::is_alphabetic)) {
        words.insert(0, "owl");
    }
    words.join("-") + "-protocol"
}

pub fn manifest(name: &str, provider: Provider) -> String {
    let features = if provider == Provider::Fast { "\"fast\"" } else { "" };
    include_str!("../templates/Cargo.toml.in").replace("@NAME@", name).replace("@FEATURES@", features)
}

/// In Cargo's own order, so that a build leaves the file alone.
pub fn lock(name: &str) -> String {
    let text = LOCK.replace("@NAME@", name);
    let mut entries: Vec<_> = text.split(PACKAGE).collect();
    entries[1..].sort_by_key(|entry| package_name(entry));
    entries.join(PACKAGE)
}
