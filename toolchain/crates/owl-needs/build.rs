//! Looks for what tests may need.

use std::env;
use std::path::{Path, PathBuf};

fn main() {
    let own_folder = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets it"));
    report("OWL_HAS_SHARED", &own_folder.join("../../../../shared/conformance/expected.tsv"));

    for variable in ["OWL_VERUS", "PATH", "XDG_DATA_HOME", "HOME"] {
        println!("cargo::rerun-if-env-changed={variable}");
    }
    report(
        "OWL_HAS_VERUS",
        &owl_validate::Verus::find(None).map_or(own_folder.join("no-verus"), |verus| verus.program),
    );
}

/// Cargo runs this script again on every build while a watched file is missing, so the answer is
/// never stale.
fn report(variable: &str, file: &Path) {
    println!("cargo::rerun-if-changed={}", file.display());
    println!("cargo::rustc-env={variable}={}", file.exists());
}
