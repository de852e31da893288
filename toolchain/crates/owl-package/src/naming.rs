//! The crate's name and version.

use owl_diagnostics::{Diagnostic, FileId};
use owl_lower::ir::Unit;
use owl_resolve::Project;

use crate::cargo::{self, Identity};
use owl_resolve::manifest::Manifest;

const VERSION: &str = "0.1.0";
const LONGEST_NAME: usize = 60;
const LONGEST_STEM: usize = LONGEST_NAME - "owl--protocol".len() - 2;

/// What Rust, Cargo or the crate's own files already use.
const RESERVED: &str =
    "alloc core std test proc-macro build deps examples incremental run protocol";
/// Names of files and folders that say nothing of the protocol in them.
const UNTELLING: &str = "main project untitled untitled-project untitled-protocol protocol src owl";

/// The name in `Owl.toml`, if there is one.
pub fn chosen(manifest: &Manifest) -> Result<Option<Identity>, Box<Diagnostic>> {
    let Some(written) = &manifest.name else { return Ok(None) };
    let name = written.get_ref();
    let is_word = |word: &str| {
        !word.is_empty()
            && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
    };
    if !name.split(['-', '_']).all(is_word)
        || !name.starts_with(char::is_alphabetic)
        || name.len() > LONGEST_NAME
    {
        let message = format!(
            "a crate's name is up to {LONGEST_NAME} lower-case letters, digits, hyphens and \
             underscores, from a letter on"
        );
        return Err(manifest.error(written.span(), message));
    }
    let mut taken = RESERVED.split(' ').map(String::from).chain(cargo::dependencies());
    if owl_lower::is_keyword(name)
        || taken.any(|taken| taken.replace('_', "-") == name.replace('_', "-"))
    {
        return Err(manifest.error(
            written.span(),
            format!("Rust or one of the crate's dependencies has the name `{name}`"),
        ));
    }
    Ok(Some(Identity { name: name.clone(), version: VERSION.into() }))
}

/// Named for the entry file, its folder, the project's folder or the localities: the first that
/// says something.
///
/// Two protocols may come to one such name, and a lock file holds both only if their versions
/// differ. So the version hashes what the crate offers. It leaves out the defs' bodies, whose edits
/// should not outdate an application's lock.
pub fn derived(project: &Project, manifest: &Manifest, unit: &Unit) -> Identity {
    let entry = &project.sources.file(FileId(0)).path;
    let places = [
        entry.file_stem(),
        entry.parent().and_then(|folder| folder.file_name()),
        project.folder.file_name(),
    ];
    let mut stems = places.into_iter().flatten().map(|place| hyphenated(&place.to_string_lossy()));
    let is_telling =
        |stem: &String| !stem.is_empty() && !UNTELLING.split(' ').any(|word| word == stem);
    let parties = Vec::from_iter(unit.parties.iter().map(|party| &*party.name));
    let stem = stems.find(is_telling).unwrap_or_else(|| hyphenated(&parties.join(" ")));
    let name = match stem.chars().next() {
        None => "owl-protocol".into(),
        Some(first) if first.is_alphabetic() => format!("{stem}-protocol"),
        Some(_) => format!("owl-{stem}-protocol"),
    };
    let entries = unit.parties.iter().flat_map(|party| &party.entries);
    let defs = entries.map(|entry| &*unit.functions[entry.function.0].name);
    let settings = serde_json::json!([unit.suite, manifest.provider]).to_string();
    let offer = cargo::digest([&*settings].into_iter().chain(parties).chain(defs));
    Identity { name, version: format!("{VERSION}+{offer:.8}") }
}

fn hyphenated(text: &str) -> String {
    let text: String = text.to_lowercase().chars().take(LONGEST_STEM).collect();
    Vec::from_iter(text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()))
        .join("-")
}
