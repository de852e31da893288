//! Finds the diagnostic codes in the toolchain's source.

use std::collections::BTreeSet;

use libtest_mimic::Failed;
use regex_lite::Regex;

use crate::{files, pages, toolchain};

/// A code is the first literal given to a function that has a parameter `code`.
fn codes() -> BTreeSet<String> {
    let mut sources = files(&toolchain().join("crates"), "rs");
    sources.retain(|(name, _)| name.contains("/src/"));
    let source: String = sources.into_iter().map(|(_, text)| text).collect();
    let takes_code = Regex::new(r"fn (\w+)(?:<[^(]*>)?\([^)]*\bcode: &'static str").unwrap();
    let mut functions: BTreeSet<_> =
        takes_code.captures_iter(&source).map(|found| found.extract::<1>().1[0]).collect();
    functions.remove("new");
    let functions = Vec::from_iter(functions).join("|");
    let call = format!(r#"\b(?:{functions}|Diagnostic::new)\([\w\s.,:&*]*"([a-z][a-z0-9-]*)"\s*,"#);
    Regex::new(&call).unwrap().captures_iter(&source).map(|found| found[1].to_owned()).collect()
}

pub fn all_have_pages() -> Result<(), Failed> {
    let codes = codes();
    assert!(
        codes.contains("syntax") && codes.contains("index-count"),
        "the search finds too little: {codes:?}"
    );
    let missing: Vec<_> = codes.into_iter().filter(|code| !pages::exists(code)).collect();
    if missing.is_empty() {
        Ok(())
    } else {
        Err(format!("no page in explain/ for: {}", missing.join(", ")).into())
    }
}
