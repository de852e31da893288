//! A program whose comments say what `owl check` must report, line by line.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::process::{Command, Output};

use libtest_mimic::Failed;
use regex_lite::Regex;
use serde_json::Value;

use crate::OWL;

const ENTRY: &str = "main.owl";

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark {
    line: u64,
    pub level: String,
    pub code: String,
}

pub fn marks(text: &str) -> BTreeSet<Mark> {
    let pattern =
        Regex::new(r"// (error|warning|undecided|assumption): ([a-z0-9-]+(?:, [a-z0-9-]+)*)")
            .unwrap();
    let mut marks = BTreeSet::new();
    for (line, content) in (1..).zip(text.lines()) {
        for (_, [level, codes]) in pattern.captures_iter(content).map(|found| found.extract()) {
            marks.extend(codes.split(", ").map(|code| Mark {
                line,
                level: level.into(),
                code: code.into(),
            }));
        }
    }
    marks
}

/// Each file is padded with empty lines, so that it keeps the line numbers of the case.
fn split(text: &str) -> BTreeMap<&str, String> {
    let (mut files, mut current) = (BTreeMap::new(), ENTRY);
    for (before, line) in text.split_inclusive('\n').enumerate() {
        let (name, line) =
            line.strip_prefix("// file: ").map_or((current, line), |name| (name.trim(), "\n"));
        current = name;
        files.entry(current).or_insert_with(|| "\n".repeat(before)).push_str(line);
    }
    files
}

fn reported(report: &Value, with_assumptions: bool) -> BTreeMap<Mark, &str> {
    let diagnostics = report["diagnostics"].as_array().into_iter().flatten().map(|item| {
        (
            item,
            if item["undecided"] == true {
                "undecided"
            } else {
                item["severity"].as_str().unwrap()
            },
            "code",
        )
    });
    let assumptions =
        report["assumptions"].as_array().into_iter().flatten().filter(|_| with_assumptions);
    let all = diagnostics.chain(assumptions.map(|item| (item, "assumption", "kind")));
    all.map(|(item, level, key)| {
        let (line, code) = (item["line"].as_u64().unwrap(), item[key].as_str().unwrap().into());
        (Mark { line, level: level.into(), code }, item["message"].as_str().unwrap())
    })
    .collect()
}

pub fn run(text: &str) -> Result<(), Failed> {
    check(text).map(drop)
}

/// Readers copy the manual's programs, and check them with no flag. So one that looks accepted
/// marks each of its holes.
pub fn run_example(text: &str) -> Result<(), Failed> {
    let (report, marks) = (check(text)?, marks(text));
    let is_hole = |item: &&Value| item["group"] == "hole" && item["kind"] != "nothing-proved";
    match report["assumptions"].as_array().into_iter().flatten().find(is_hole) {
        Some(hole) if marks.is_empty() => {
            Err(format!("line {}: unmarked hole: {}", hole["line"], hole["kind"]).into())
        }
        _ => Ok(()),
    }
}

/// Runs `owl check` on the program, with the flags that it asks for.
pub fn owl_check(text: &str, format: &str) -> Result<Output, Failed> {
    let folder = tempfile::tempdir()?;
    for (name, content) in split(text) {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap())?;
        fs::write(path, content)?;
    }
    let flags = text
        .lines()
        .filter_map(|line| line.strip_prefix("// flags: "))
        .flat_map(str::split_whitespace);
    let arguments = ["check", ENTRY, "--no-cache", "--format", format];
    let is_about_holes =
        text.contains("// file: Owl.toml") || marks(text).iter().any(|mark| mark.code == "hole");
    let mut flags: Vec<_> = flags.collect();
    if !is_about_holes && !flags.contains(&"--allow-holes") {
        flags.push("--allow-holes");
    }
    let mut owl = Command::new(OWL);
    Ok(owl.current_dir(&folder).env("NO_COLOR", "1").args(arguments).args(flags).output()?)
}

/// The report, if it is as the marks say.
fn check(text: &str) -> Result<Value, Failed> {
    let (output, expected) = (owl_check(text, "json")?, marks(text));
    let report: Value = serde_json::from_slice(&output.stdout).map_err(|_| {
        format!("{}, and no report:\n{}", output.status, String::from_utf8_lossy(&output.stderr))
    })?;

    let has = |level: &str| expected.iter().any(|mark| mark.level == level);
    let found = reported(&report, has("assumption"));
    let mut faults = Vec::new();
    for Mark { line, level, code } in expected.iter().filter(|mark| !found.contains_key(mark)) {
        faults.push(format!("line {line}: missing {level}: {code}"));
    }
    for (mark @ Mark { line, level, code }, message) in &found {
        if !expected.contains(mark) {
            faults.push(format!("line {line}: unexpected {level}: {code}: {message}"));
        }
    }
    let statuses: &[i32] = if has("error") {
        &[1, 2]
    } else if has("undecided") {
        &[3]
    } else {
        &[0]
    };
    if faults.is_empty() && !output.status.code().is_some_and(|status| statuses.contains(&status)) {
        faults.push(format!("the diagnostics are right, but not the {}", output.status));
    }
    if faults.is_empty() { Ok(report) } else { Err(faults.join("\n").into()) }
}
