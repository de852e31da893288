//! The Cargo files of the crate, its runtime and its harness.

use std::collections::BTreeMap;

use owl_resolve::manifest::Provider;
use sha2::{Digest, Sha256};
use toml_edit::{Array, ArrayOfTables, DocumentMut, Table, value};

use crate::features::Features;

const MANIFEST: &str = include_str!("../templates/Cargo.toml.in");
const LOCK: &str = include_str!("../templates/Cargo.lock.in");
/// What the two templates call the crate itself.
const PLACEHOLDER: &str = "@NAME@";

/// The folder, the name in this repository, and the manifest of each package that a crate carries.
const CARRIED: [(&str, &str, &str); 2] = [
    ("runtime/", "owl-runtime", include_str!("../../owl-runtime/Cargo.toml")),
    ("harness/", "owl-harness", include_str!("../../owl-harness/Cargo.toml")),
];

/// The name and the version of a crate's package.
pub struct Identity {
    pub name: String,
    pub version: String,
}

impl Identity {
    /// The name of one of the crate's three packages. The carried ones are named for the crate, so
    /// that Cargo can hold several crates' copies, each with its own features.
    fn name_for(&self, plain: &str) -> Option<String> {
        let is_carried = CARRIED.iter().any(|(_, carried, _)| *carried == plain);
        (plain == PLACEHOLDER)
            .then(|| self.name.clone())
            .or_else(|| is_carried.then(|| format!("{}-{plain}", self.name)))
    }

    /// Changes a manifest's `[package]`, or an entry of the lock file, if it is one of the three.
    fn rename(&self, package: &mut Table) {
        if let Some(name) = self.name_for(name_of(package)) {
            package["name"] = value(name);
            package["version"] = value(&self.version);
        }
    }

    fn apply_to_manifest(&self, manifest: &mut DocumentMut) {
        self.rename(manifest["package"].as_table_mut().expect("a manifest has a package"));
        for section in ["dependencies", "dev-dependencies"] {
            let dependencies = manifest.get_mut(section).and_then(|item| item.as_table_mut());
            for (plain, dependency) in dependencies.into_iter().flat_map(Table::iter_mut) {
                // The key stays, so Rust code still knows the package by its plain name.
                if let Some(name) = self.name_for(&plain) {
                    let source = dependency.as_inline_table_mut().expect("it has a path");
                    source.insert("package", name.into());
                    source.sort_values();
                    source.fmt();
                }
            }
        }
    }

    /// Its packages and their dependencies are in Cargo's order, so that a build leaves it alone.
    fn lock_file(&self) -> DocumentMut {
        let mut lock = parse(LOCK);
        let mut packages = Vec::from_iter(packages_of(&lock).cloned());
        for package in &mut packages {
            self.rename(package);
            package.set_position(None);
            if let Some(list) = package.get_mut("dependencies").and_then(|it| it.as_array_mut()) {
                for index in 0..list.len() {
                    if let Some(name) = list.get(index).and_then(|it| self.name_for(it.as_str()?)) {
                        list.replace(index, name);
                    }
                }
                list.sort_by(|a, b| a.as_str().cmp(&b.as_str()));
            }
        }
        packages.sort_by(|a, b| name_of(a).cmp(name_of(b)));
        lock["package"] = ArrayOfTables::from_iter(packages).into();
        lock
    }
}

/// Adds the Cargo files to all the others.
pub fn add_files(
    identity: &Identity,
    provider: Provider,
    features: &Features,
    files: &mut BTreeMap<String, String>,
) {
    let mut own = parse(MANIFEST);
    if provider == Provider::Fast {
        own["features"]["default"] = value(Array::from_iter(["fast"]));
    }
    if !features.0.is_empty() {
        // Not among the defaults, which an application may turn off.
        own["dependencies"]["owl-runtime"]["features"] =
            value(Array::from_iter(features.0.iter().copied()));
    }
    let carried = CARRIED.map(|(folder, _, manifest)| (folder, parse(manifest)));
    for (folder, mut manifest) in carried.into_iter().chain([("", own)]) {
        let inside = files.iter().filter(|(path, _)| path.starts_with(folder));
        let texts = inside.flat_map(|(path, text)| [&**path, text]);
        let contents = digest(texts.chain([&*manifest.to_string()]));
        mark(&mut manifest, &contents);
        identity.apply_to_manifest(&mut manifest);
        files.insert(format!("{folder}Cargo.toml"), manifest.to_string());
    }
    files.insert("Cargo.lock".into(), identity.lock_file().to_string());
    files.insert(".cargo/config.toml".into(), include_str!("../templates/config.toml.in").into());
}

/// Cargo goes by files' times, which are fixed in an archive. It also compares the list of a
/// package's features, and, unlike a version, that list is in no lock file.
fn mark(manifest: &mut DocumentMut, contents: &str) {
    let mut feature = toml_edit::Key::new(format!("contents-{contents:.16}"));
    feature.leaf_decor_mut().set_prefix("# A hash of the package, so that Cargo sees a change.\n");
    let features = manifest["features"].as_table_mut().expect("each manifest has this table");
    features.insert_formatted(&feature, value(Array::new()));
}

/// A SHA-256 in hex, which tells where each text ends.
pub fn digest<'t>(texts: impl IntoIterator<Item = &'t str>) -> String {
    let add = |hash: Sha256, text: &str| {
        hash.chain_update((text.len() as u64).to_le_bytes()).chain_update(text)
    };
    format!("{:x}", texts.into_iter().fold(Sha256::new(), add).finalize())
}

/// The name of every package that a crate depends on.
pub fn dependencies() -> Vec<String> {
    packages_of(&parse(LOCK)).map(|package| name_of(package).into()).collect()
}

fn parse(shipped: &str) -> DocumentMut {
    shipped.parse().expect("the toolchain's own Cargo files are TOML")
}

fn packages_of(lock: &DocumentMut) -> impl Iterator<Item = &Table> {
    lock["package"].as_array_of_tables().expect("a lock file lists packages").iter()
}

fn name_of(package: &Table) -> &str {
    package["name"].as_str().expect("a package has a name")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The marks of the crate, the harness and the runtime.
    fn marks(name: &str, edited: &str) -> [String; 3] {
        let paths = ["examples/run.rs", "harness/src/lib.rs", "runtime/src/lib.rs"];
        let mut files = paths.map(|path| (path.to_string(), (path == edited).to_string())).into();
        add_files(
            &Identity { name: name.into(), version: "0.1.0".into() },
            Provider::Libcrux,
            &Features::default(),
            &mut files,
        );
        ["Cargo.toml", "harness/Cargo.toml", "runtime/Cargo.toml"].map(|path| {
            files[path].lines().find(|line| line.starts_with("contents-")).unwrap().into()
        })
    }

    #[test]
    fn a_mark_changes_with_the_files_of_its_package() {
        let changed =
            |name, edited| [0, 1, 2].map(|at| marks(name, edited)[at] != marks("one", "")[at]);
        assert_eq!(changed("one", "examples/run.rs"), [true, false, false]);
        assert_eq!(changed("one", "harness/src/lib.rs"), [true, true, false]);
        assert_eq!(changed("one", "runtime/src/lib.rs"), [true, false, true]);
        assert_eq!(changed("other", "")[1..], [false, false]);
    }
}
