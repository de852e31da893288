//! `Cargo.toml` and `Cargo.lock`: nothing in them may bring in code, or point the library at other
//! files.

use toml::{Table, Value};

use crate::files::SHIPPED;

const PACKAGE_KEYS: &str =
    "name version edition publish description license readme authors repository rust-version";
const PROFILE_KEYS: &str = "opt-level debug strip lto codegen-units panic overflow-checks";

fn has_only(value: &Value, keys: &str) -> bool {
    value
        .as_table()
        .is_some_and(|table| table.keys().all(|key| keys.split(' ').any(|known| known == key)))
}

fn all_tables(value: &Value, test: impl Fn(&str, &Value) -> bool) -> bool {
    value.as_table().is_some_and(|table| table.iter().all(|(key, value)| test(key, value)))
}

fn all_items(value: &Value, test: impl Fn(&Value) -> bool) -> bool {
    value.as_array().is_some_and(|items| items.iter().all(test))
}

fn lists_only(value: &Value, words: &[&str]) -> bool {
    all_items(value, |item| item.as_str().is_some_and(|word| words.contains(&word)))
}

/// The features of the shipped runtime. Each only chooses among code that is pinned.
fn runtime_features() -> Vec<String> {
    let (_, text) =
        SHIPPED.iter().find(|(path, _)| *path == "runtime/Cargo.toml").expect("it is shipped");
    let manifest: Table = text.parse().expect("it is TOML");
    manifest["features"].as_table().into_iter().flat_map(Table::keys).cloned().collect()
}

fn depends_only_on(value: &Value, package: &str, path: &str, features: &[&str]) -> bool {
    let is_local = |it: &Value| {
        has_only(it, "path package features")
            && it.get("path").and_then(Value::as_str) == Some(path)
            && it.get("features").is_none_or(|listed| lists_only(listed, features))
    };
    has_only(value, package) && value.get(package).is_some_and(is_local)
}

/// The feature that only tells Cargo when a package's contents have changed. No code tests it.
fn is_mark(feature: &str, enables: &Value) -> bool {
    feature.starts_with("contents-") && lists_only(enables, &[])
}

/// The manifest of the runtime or the harness, less what differs from crate to crate: the packages'
/// names and versions, and the mark. The paths, which stay, decide what is built.
pub fn without_identity(manifest: &str) -> Option<Table> {
    let mut manifest: Table = manifest.parse().ok()?;
    manifest.get_mut("package")?.as_table_mut()?.retain(|key, _| key != "name" && key != "version");
    manifest
        .get_mut("features")?
        .as_table_mut()?
        .retain(|feature, enables| !is_mark(feature, enables));
    if let Some(runtime) = manifest.get_mut("dependencies")?.get_mut("owl-runtime") {
        runtime.as_table_mut()?.remove("package");
    }
    Some(manifest)
}

/// The section at fault, if any.
pub fn check_manifest(manifest: &Table) -> Result<(), &str> {
    let features = runtime_features();
    let features = Vec::from_iter(features.iter().map(String::as_str));
    for (section, value) in manifest {
        let is_allowed = match section.as_str() {
            "package" => {
                has_only(value, PACKAGE_KEYS)
                    && value.get("edition").and_then(Value::as_str) == Some("2024")
            }
            "lib" => has_only(value, "doctest test bench"),
            "features" => {
                let is_runtimes = |item: &Value| {
                    let name =
                        item.as_str().map(|it| it.strip_prefix("owl-runtime/").unwrap_or(it));
                    name.is_some_and(|name| features.contains(&name))
                };
                let is_known = |name: &str, it: &Value| {
                    (name == "default" || features.contains(&name)) && all_items(it, is_runtimes)
                };
                all_tables(value, |name, it| is_known(name, it) || is_mark(name, it))
            }
            "dependencies" => depends_only_on(value, "owl-runtime", "runtime", &features),
            "dev-dependencies" => depends_only_on(value, "owl-harness", "harness", &[]),
            "workspace" => {
                has_only(value, "members exclude")
                    && all_tables(value, |_, it| lists_only(it, &["runtime", "harness"]))
            }
            "profile" => all_tables(value, |_, profile| {
                has_only(profile, PROFILE_KEYS) || is_for_dependencies(profile)
            }),
            "example" | "test" | "bench" => {
                all_items(value, |target| has_only(target, "name harness test"))
            }
            _ => false,
        };
        if !is_allowed {
            return Err(section);
        }
    }
    ["package", "dependencies"]
        .into_iter()
        .find(|section| !manifest.contains_key(*section))
        .map_or(Ok(()), Err)
}

fn is_for_dependencies(profile: &Value) -> bool {
    has_only(profile, "package")
        && all_tables(&profile["package"], |_, settings| has_only(settings, PROFILE_KEYS))
}

/// The first package or section in which `lock` departs from `shipped`, apart from the entries of
/// the crates themselves. A missing pin counts too, since Cargo would then choose the version.
pub fn lock_departure<'a>(lock: &'a Table, shipped: &'a Table) -> Option<&'a str> {
    fn name(package: &Value) -> &str {
        package.get("name").and_then(Value::as_str).unwrap_or("package")
    }
    let dependencies = |lock: &'a Table| -> Vec<&'a Value> {
        let packages = lock.get("package").and_then(Value::as_array).into_iter().flatten();
        packages.filter(|package| package.get("source").is_some()).collect()
    };
    let (written, known) = (dependencies(lock), dependencies(shipped));
    let stray = written.iter().find(|package| !known.contains(package));
    let missing = known.iter().find(|package| !written.contains(package));
    let section = lock.keys().find(|section| !shipped.contains_key(*section));
    section.map(String::as_str).or(missing.or(stray).map(|package| name(package)))
}
