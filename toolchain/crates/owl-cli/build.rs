//! Lists the pages under `explain/`, so that adding one takes no code.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=explain");
    let mut pages = Vec::new();
    for entry in fs::read_dir("explain")? {
        if let Some(code) = entry?.file_name().to_string_lossy().strip_suffix(".md") {
            pages.push(format!(
                r#"("{code}", include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/explain/{code}.md")))"#
            ));
        }
    }
    pages.sort();
    let folder = env::var_os("OUT_DIR").expect("cargo sets it");
    fs::write(Path::new(&folder).join("pages.rs"), format!("&[{}]", pages.join(",\n")))
}
