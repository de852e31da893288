//! The examples in Markdown pages.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::Failed;
use owl_diagnostics::Code;

use crate::{OWL, marked};

/// The checker accepts this page's wrong example. The service's tests build it, and expect the
/// code.
const FOUND_BY_A_JOB: &str = "honest-run";

pub struct Block {
    /// The heading that it stands under.
    pub section: String,
    pub language: String,
    pub line: usize,
    pub text: String,
}

pub fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("explain")
}

pub fn blocks(page: &str) -> Vec<Block> {
    let (mut blocks, mut section, mut lines) = (Vec::new(), "", (1..).zip(page.lines()));
    while let Some((line, content)) = lines.next() {
        section = content.strip_prefix("## ").unwrap_or(section);
        if let Some(language) = content.strip_prefix("```") {
            let inside = lines.by_ref().take_while(|(_, content)| *content != "```");
            let text = inside.flat_map(|(_, content)| [content, "\n"]).collect();
            blocks.push(Block { section: section.into(), language: language.into(), line, text });
        }
    }
    blocks
}

/// The wrong examples must draw `code`; the right ones must be accepted without it.
pub fn run(code: &str, page: &str) -> Result<(), Failed> {
    Code::named(code).ok_or("no code has this page's name")?;
    if !page.starts_with("# ") {
        return Err("the page does not start with a title".into());
    }
    let blocks = blocks(page);
    for (section, is_wrong) in [("Wrong", true), ("Right", false)] {
        let is_example =
            |block: &&Block| block.section == section && ["owl", "sh"].contains(&&*block.language);
        let examples: Vec<_> = blocks.iter().filter(is_example).collect();
        if examples.is_empty() {
            return Err(format!("there is no example under `## {section}`").into());
        }
        for example in examples {
            let run = if example.language == "owl" { run_program } else { run_script };
            run(code, &example.text, is_wrong && code != FOUND_BY_A_JOB).map_err(|fault| {
                format!("in the example at line {}:\n{}", example.line, fault.message().unwrap())
            })?;
        }
    }
    Ok(())
}

fn run_program(code: &str, text: &str, is_wrong: bool) -> Result<(), Failed> {
    let marks = marked::marks(text);
    if marks.iter().any(|mark| mark.code == code && mark.level != "assumption") != is_wrong {
        return Err(format!("a wrong example marks `{code}`, and a right one does not").into());
    }
    if !is_wrong && marks.iter().any(|mark| mark.level == "error" || mark.level == "undecided") {
        return Err("a right example is accepted".into());
    }
    marked::run_example(text)
}

/// For what no program alone can show. It runs in an empty folder.
fn run_script(code: &str, script: &str, is_wrong: bool) -> Result<(), Failed> {
    let (folder, cache) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths(
        [Path::new(OWL).parent().unwrap().into()].into_iter().chain(env::split_paths(&path)),
    )?;
    let mut shell = Command::new("sh");
    shell
        .args(["-ec", script])
        .current_dir(&folder)
        .env("PATH", path)
        .env("OWL_CACHE_DIR", cache.path());
    let output = shell.output()?;
    let printed = String::from_utf8_lossy(&output.stderr);
    let is_drawn = printed.contains(&format!("[{code}]"));
    if is_drawn == is_wrong && (is_wrong || output.status.success()) {
        Ok(())
    } else {
        Err(format!("{}:\n{printed}", output.status).into())
    }
}
