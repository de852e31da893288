//! The checker's modules depend one way. Rust lets the modules of a crate form cycles, so this
//! reads their imports.

use std::fs;
use std::path::{Path, PathBuf};

/// From the bottom up. `rules` are the families in `src/rules`.
const MODULES: [&str; 13] = [
    "term", "hkdf", "env", "context", "print", "logic", "watch", "site", "origins", "findings",
    "walk", "checker", "rules",
];
const DRIVERS: [&str; 11] = [
    "memo",
    "reading",
    "schedule",
    "boundary",
    "assumptions",
    "causes",
    "exposure",
    "vacuity",
    "definitions",
    "goals",
    "outcome",
];
const FAMILIES: [&str; 9] = [
    "types",
    "explain",
    "views",
    "values",
    "formation",
    "primitives",
    "expressions",
    "goals",
    "declarations",
];

/// The source files of a module, without its unit tests.
fn files(module: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(module) else { return vec![module.with_extension("rs")] };
    let paths = entries.map(|entry| entry.unwrap().path());
    let paths = paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] });
    paths
        .filter(|path| path.extension().is_some_and(|it| it == "rs") && !path.ends_with("tests.rs"))
        .collect()
}

/// The modules that the text names after `prefix`, alone or in braces.
fn imports<'a>(text: &'a str, prefix: &str) -> Vec<&'a str> {
    let first_word = |path: &'a str| {
        path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
    };
    let paths = text.split(prefix).skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split(';').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.map(first_word).collect()
}

fn assert_layered(folder: &str, prefix: &str, order: &[&str]) {
    let mut downward = 0;
    for (position, module) in order.iter().enumerate() {
        for file in files(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).join(module)) {
            for import in imports(&fs::read_to_string(&file).unwrap(), prefix) {
                assert!(
                    !order[position + 1..].contains(&import),
                    "{} uses `{import}`, above it",
                    file.display()
                );
                downward += usize::from(order[..position].contains(&import));
            }
        }
    }
    assert!(downward > order.len(), "the imports were not found");
}

#[test]
fn a_module_uses_only_those_below_it() {
    assert_layered("src", "crate::", &[&MODULES[..], &DRIVERS].concat());
}

#[test]
fn a_family_of_rules_uses_only_those_below_it() {
    assert_layered("src/rules", "crate::rules::", &FAMILIES);
}
