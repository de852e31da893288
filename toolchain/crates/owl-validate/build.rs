//! Embeds the files that every generated crate must carry unchanged.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use walkdir::WalkDir;

fn main() {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut table = String::new();
    for (folder, package) in [("runtime", "owl-runtime"), ("harness", "owl-harness")] {
        let root = crates.join(package);
        for part in ["Cargo.toml", "src"].map(|part| root.join(part)) {
            println!("cargo::rerun-if-changed={}", part.display());
            for entry in WalkDir::new(part).sort_by_file_name().into_iter().flatten() {
                if let (true, Ok(inner)) =
                    (entry.file_type().is_file(), entry.path().strip_prefix(&root))
                {
                    let name = format!("{folder}/{}", inner.display());
                    writeln!(table, "({name:?}, include_str!({:?})),", entry.path())
                        .expect("a string can grow");
                }
            }
        }
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it"));
    fs::write(out.join("shipped.rs"), format!("&[{table}]")).expect("the build folder is writable");
}
