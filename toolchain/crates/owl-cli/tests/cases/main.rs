//! Runs every Owl program that the project holds as a test: those under `toolchain/tests/cases`,
//! the examples of `owl explain`, and the `owl` blocks of the manual. `toolchain/tests/README.md`
//! gives their format.

mod marked;
mod pages;
mod wording;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

const OWL: &str = env!("CARGO_BIN_EXE_owl");

fn toolchain() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// The files below `folder` with this extension: each one's relative path without it, and its text.
fn files(folder: &Path, extension: &str) -> Vec<(String, String)> {
    let (mut found, mut pending) = (Vec::new(), Vec::<PathBuf>::from([folder.into()]));
    while let Some(path) = pending.pop() {
        if path.is_dir() && !path.ends_with("target") {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|own| own == extension) {
            let name = path.strip_prefix(folder).unwrap().with_extension("");
            found.push((name.display().to_string(), fs::read_to_string(&path).unwrap()));
        }
    }
    found.sort();
    found
}

fn main() -> ExitCode {
    let mut trials = Vec::new();
    for (name, text) in files(&toolchain().join("tests/cases"), "owl") {
        trials.push(Trial::test(name, move || marked::run(&text)));
    }
    for (code, page) in files(&pages::folder(), "md") {
        let (name, examples) = (code.clone(), wording::examples(pages::blocks(&page)));
        if !examples.is_empty() {
            let test = move || wording::run(&name, &examples);
            trials.push(Trial::test(format!("wording/{code}"), test));
        }
        trials.push(Trial::test(format!("explain/{code}"), move || pages::run(&code, &page)));
    }
    for (name, page) in files(&toolchain().join("../docs"), "md") {
        for block in pages::blocks(&page).into_iter().filter(|block| block.language == "owl") {
            trials.push(Trial::test(format!("docs/{name}:{}", block.line), move || {
                marked::run_example(&block.text)
            }));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
