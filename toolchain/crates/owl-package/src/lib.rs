//! Makes the files of a crate from a program that the checker has accepted. The same input gives
//! the same bytes.

#![warn(missing_docs)]

mod cargo;
mod features;
mod naming;
#[path = "../../owl-harness/src/plan.rs"]
mod plan;
mod planning;
mod primitives;
mod readme;

use std::collections::BTreeMap;
use std::path::{Component, Path};

use include_dir::{Dir, include_dir};
use owl_check::Outcome;
use owl_diagnostics::{Diagnostic, SourceMap};
use owl_json::{CrateSettings, LineMap, LineMapEntry};
use owl_lower::Listing;
use owl_resolve::{CRATE_SOURCES, LINE_MAP, Project};
pub use planning::{Mention, mentions};
use serde_json::json;

/// The folders of a crate that hold nothing of a user's.
pub const OWN_FOLDERS: [&str; 2] = ["runtime", "harness"];

static RUNTIME: Dir = include_dir!("$CARGO_MANIFEST_DIR/../owl-runtime/src");
static HARNESS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../owl-harness/src");
const LICENCES: [(&str, &str); 2] = [
    ("LICENSE-APACHE", include_str!("../../../../LICENSE-APACHE")),
    ("LICENSE-MIT", include_str!("../../../../LICENSE-MIT")),
];

/// A generated crate, in memory.
#[derive(Debug)]
pub struct Crate {
    /// Of its Cargo package.
    pub name: String,
    /// By path within the crate.
    pub files: BTreeMap<String, String>,
    /// Its name, suite and provider, and which of its primitives are verified code.
    pub settings: CrateSettings,
}

/// `outcome` must be an acceptance of the project, with its secrecy recorded.
pub fn compile(project: &Project, outcome: &Outcome) -> Result<Crate, Vec<Diagnostic>> {
    let manifest = &project.manifest;
    let chosen = naming::chosen(manifest).map_err(|problem| vec![*problem])?;
    let (program, sources) =
        (project.program.as_ref().expect("an accepted project has a program"), &project.sources);
    let unit = owl_lower::lower(program, outcome, manifest.suite())?;
    let code = owl_codegen::implementation(&unit).map_err(|problem| vec![*problem])?;
    let spec = owl_spec::specification(&unit, program, sources);
    let plan = planning::plan(&unit, program, sources, manifest, &code)
        .map_err(|problem| vec![*problem])?;

    let identity = chosen.unwrap_or_else(|| naming::derived(project, manifest, &unit));
    let name = identity.name.clone();
    let features = features::Features::of(&unit, program);
    let primitives = primitives::of(unit.suite, manifest.provider, &features);
    let naming_the_crate = |template: &str| template.replace("@CRATE@", &name.replace('-', "_"));
    let files = [
        ("README.md", readme::readme(&name, &unit, outcome, sources, &primitives)),
        (LINE_MAP, line_map(sources, [&spec, &code])),
        ("src/lib.rs", readme::library(outcome)),
        ("src/spec.rs", spec.text),
        ("src/proofs.rs", owl_codegen::proofs(&unit).text),
        ("src/code.rs", code.text),
        ("examples/run.rs", naming_the_crate(include_str!("../templates/run.rs.in"))),
        ("examples/plan.json", format!("{}\n", json!(plan))),
        ("tests/protocol.rs", naming_the_crate(include_str!("../templates/protocol.rs.in"))),
    ];
    let mut files: BTreeMap<_, _> =
        files.into_iter().map(|(path, text)| (path.to_string(), text)).collect();
    embed(&RUNTIME, "runtime/src", &mut files);
    embed(&HARNESS, "harness/src", &mut files);
    for folder in OWN_FOLDERS {
        files.extend(LICENCES.map(|(name, text)| (format!("{folder}/{name}"), text.into())));
    }
    for (_, source) in sources.files() {
        if Path::new(&source.name).components().all(|part| matches!(part, Component::Normal(_))) {
            files.insert(format!("{CRATE_SOURCES}/{}", source.name), source.text.clone());
        }
    }
    cargo::add_files(&identity, manifest.provider, &features, &mut files);
    let settings = CrateSettings {
        name: name.clone(),
        suite: manifest.suite_name().into(),
        algorithms: serde_json::from_value(json!(unit.suite)).expect("a suite is a table of words"),
        provider: serde_json::from_value(json!(manifest.provider)).expect("a provider is a word"),
        primitives,
    };
    Ok(Crate { name, files, settings })
}

/// What [`compile`] would find wrong with `Owl.toml`. The checker must have accepted the program's
/// declarations.
pub fn manifest_mistakes(project: &Project) -> Vec<Diagnostic> {
    let mut mistakes =
        Vec::from_iter(naming::chosen(&project.manifest).err().map(|mistake| *mistake));
    if let Some(program) =
        project.program.as_ref().filter(|_| project.manifest.are_scenarios_for_this_entry)
    {
        mistakes.extend(planning::mistakes(program, &project.sources, &project.manifest));
    }
    mistakes
}

fn embed(folder: &Dir, prefix: &str, files: &mut BTreeMap<String, String>) {
    for file in folder.files() {
        files.insert(
            format!("{prefix}/{}", file.path().display()),
            String::from_utf8_lossy(file.contents()).into(),
        );
    }
    folder.dirs().for_each(|inner| embed(inner, prefix, files));
}

/// For each Owl line, its lines in the specification and in the code.
fn line_map(sources: &SourceMap, listings: [&Listing; 2]) -> String {
    let mut lines: BTreeMap<_, [Vec<usize>; 2]> = BTreeMap::new();
    for (side, listing) in listings.into_iter().enumerate() {
        for ((line, text), origin) in (1..).zip(listing.text.lines()).zip(&listing.origins) {
            if let Some(place) = origin.filter(|_| !text.is_empty()).map(|span| sources.place(span))
            {
                lines.entry((place.file, place.line)).or_default()[side].push(line);
            }
        }
    }
    let entries = lines.into_iter().map(|((file, line), [spec, rust])| LineMapEntry {
        file: file.into(),
        line,
        spec,
        rust,
    });
    format!("{}\n", owl_json::to_value(LineMap { entries: entries.collect() }))
}
