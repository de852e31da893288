//! The Cargo files of the crate, its runtime and its harness.

use std::collections::BTreeMap;

use owl_resolve::manifest::Provider;
use sha2::{Digest, Sha256};

const LOCK: &str = include_str!("../templates/Cargo.lock.in");
const PACKAGE: &str = "\n[[package]]\n";
const DEPENDENCIES: &str = "dependencies = [\n";

/// The folder, the name in this repository, and the manifest of each package that a crate carries.
const CARRIED: [(&str, &str, &str); 2] = [
    ("runtime/", "owl-runtime", include_str!("../../owl-runtime/Cargo.toml")),
    ("harness/", "owl-harness", include_str!("../../owl-harness/Cargo.toml")),
];

pub struct Identity {
    pub name: String,
    pub version: String,
}

impl Identity {
    /// Gives the carried packages names of this crate's own, so that Cargo can hold several crates'
    /// copies, each with its own features. Rust code still knows them by their plain names.
    fn applied_to(&self, cargo_file: &str) -> String {
        let Self { name, version } = self;
        let mut text = cargo_file
            .replace("@NAME@\"\nversion = \"0.1.0", &format!("{name}\"\nversion = \"{version}"));
        for (_, plain, _) in CARRIED {
            text = text
                .replace(
                    &format!("\"{plain}\"\nversion = \"0.1.0"),
                    &format!("\"{plain}\"\nversion = \"{version}"),
                )
                .replace(
                    &format!("\n{plain} = {{"),
                    &format!("\n{plain} = {{ package = \"{plain}\","),
                )
                .replace(&format!("\"{plain}\""), &format!("\"{name}-{plain}\""));
        }
        text
    }
}

/// Adds the Cargo files to all the others.
pub fn add_files(identity: &Identity, provider: Provider, files: &mut BTreeMap<String, String>) {
    let features = if provider == Provider::Fast { "\"fast\"" } else { "" };
    let own = include_str!("../templates/Cargo.toml.in").replace("@FEATURES@", features);
    for (folder, manifest) in
        CARRIED.map(|(folder, _, manifest)| (folder, manifest)).into_iter().chain([("", &*own)])
    {
        let inside = files.iter().filter(|(path, _)| path.starts_with(folder));
        let contents = digest(inside.flat_map(|(path, text)| [&**path, text]).chain([manifest]));
        // Cargo goes by files' times, which are fixed in an archive. It also compares the list of a
        // package's features, and, unlike a version, that list is in no lock file.
        let mark = format!(
            "[features]\n# A hash of the package, so that Cargo sees a \
             change.\ncontents-{contents:.16} = []\n"
        );
        files.insert(
            format!("{folder}Cargo.toml"),
            identity.applied_to(manifest).replacen("[features]\n", &mark, 1),
        );
    }
    files.insert("Cargo.lock".into(), in_cargos_order(&identity.applied_to(LOCK)));
    files.insert(".cargo/config.toml".into(), include_str!("../templates/config.toml.in").into());
}

pub fn digest<'t>(texts: impl IntoIterator<Item = &'t str>) -> String {
    let add = |hash: Sha256, text: &str| {
        hash.chain_update((text.len() as u64).to_le_bytes()).chain_update(text)
    };
    format!("{:x}", texts.into_iter().fold(Sha256::new(), add).finalize())
}

/// The name of every package that a crate depends on.
pub fn dependencies() -> impl Iterator<Item = &'static str> {
    LOCK.split(PACKAGE).map(first_quoted)
}

fn first_quoted(text: &str) -> &str {
    text.split('"').nth(1).unwrap_or_default()
}

/// So that a build leaves the lock file alone.
fn in_cargos_order(lock: &str) -> String {
    let with_sorted_list = |entry: &str| {
        let Some((head, list)) = entry.split_once(DEPENDENCIES) else { return entry.to_owned() };
        let mut lines: Vec<_> = list.split_inclusive('\n').collect();
        let listed = lines.iter().take_while(|line| line.starts_with(' ')).count();
        lines[..listed].sort_by_key(|line| first_quoted(line));
        [head, DEPENDENCIES, &lines.concat()].concat()
    };
    let mut entries: Vec<_> = lock.split(PACKAGE).map(with_sorted_list).collect();
    entries[1..].sort_by(|a, b| first_quoted(a).cmp(first_quoted(b)));
    entries.join(PACKAGE)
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
