//! No program that the checker accepts has an attack. One that does shows a hole in the checker, or
//! a false alarm.
//!
//! Each search gets a small budget, which the larger programs use up. `make test-attacks` gives
//! them more, through `OWL_ATTACK_BUDGET`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use owl_attack::{Options, human};
use owl_json::AttackVerdict;
use owl_needs::needs;
use owl_resolve::ir::{DeclKind, Item};
use owl_resolve::{Overlay, Project};
use rayon::prelude::*;
use serde_json::Value;

use crate::{conformance, file_name, listing, repository};

const BUDGET: u64 = 300_000;

struct Case {
    name: String,
    target: PathBuf,
    edits: BTreeMap<PathBuf, String>,
}

impl Case {
    fn on_disk(target: PathBuf) -> Self {
        Self { name: target.display().to_string(), target, edits: BTreeMap::new() }
    }
}

/// `prepare` may change a project, and says whether it is then an accepted one.
fn none_has_an_attack(cases: Vec<Case>, at_least: usize, prepare: fn(&mut Project) -> bool) {
    let budget = env::var("OWL_ATTACK_BUDGET").map_or(BUDGET, |steps| steps.parse().unwrap());
    let options = Options { most_attacks: 1, budget: Some(budget), ..Options::default() };
    let search = |Case { name, target, edits }| {
        owl_resolve::on_large_stack(|| {
            let mut project = owl_resolve::load(&Overlay(edits), &target, None);
            prepare(&mut project).then(|| (owl_attack::attack(&project, &options), name))
        })
    };
    let reports: Vec<_> = cases.into_par_iter().filter_map(search).collect();
    assert!(reports.len() >= at_least, "only {} programs were found", reports.len());
    let with = |verdict| reports.iter().filter(move |(report, _)| report.verdict == verdict);
    for (report, name) in with(AttackVerdict::Undecided) {
        println!("{name}: {}", report.reason.as_deref().unwrap_or_default());
    }
    println!("{} of {} were searched to the end", with(AttackVerdict::None).count(), reports.len());
    let wrong = with(AttackVerdict::Found).chain(with(AttackVerdict::IllFormed));
    let wrong = wrong.map(|(report, name)| format!("{name}\n{}\n\n", human::report(report)));
    let wrong = String::from_iter(wrong);
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn examples() {
    let folders = listing(&repository().join("examples")).into_iter();
    none_has_an_attack(
        folders.filter(|it| it.join("Owl.toml").exists()).map(Case::on_disk).collect(),
        20,
        |_| true,
    );
}

/// A small budget would hide a recursion that only the budget ends.
#[test]
fn a_field_of_a_length_that_the_search_cannot_measure_does_not_use_up_the_stack() {
    let program = "locality desk
        struct counted { c1 : Data<adv> |8|, c2 : Data<adv> |c1|, c3 : Data<adv> }
        def told(x : counted, y : counted) @ desk : Unit =
            if eq(x, y) then assert c3(x) == c3(y) else ()";
    let file = Path::new("/case/main.owl");
    let report = crate::search(file, [(file.into(), program.into())].into(), &Options::default());
    let verdict = report.verdict;
    assert!(matches!(verdict, AttackVerdict::None | AttackVerdict::Undecided), "{report:?}");
}

fn programs_below(folder: &Path) -> Vec<PathBuf> {
    let below = |path: PathBuf| if path.is_dir() { programs_below(&path) } else { vec![path] };
    let files = listing(folder).into_iter().flat_map(below);
    files.filter(|path| path.extension().is_some_and(|extension| extension == "owl")).collect()
}

/// `toolchain/tests/README.md` gives their format.
#[test]
fn cases() {
    let paths = programs_below(&repository().join("toolchain/tests/cases"));
    let cases = paths.into_iter().map(|path| {
        let text = fs::read_to_string(&path).unwrap();
        let (folder, mut edits, mut file) = (Path::new("/case"), BTreeMap::new(), "main.owl");
        for line in text.split_inclusive('\n') {
            match line.strip_prefix("// file: ") {
                Some(name) => file = name.trim(),
                None => *edits.entry(folder.join(file)).or_insert_with(String::new) += line,
            }
        }
        Case { name: path.display().to_string(), target: folder.join("main.owl"), edits }
    });
    none_has_an_attack(cases.collect(), 100, without_marked_errors);
}

/// A nonce truly repeats in the cases that show the hole `derived-key-counter`.
fn is_marked(text: &str) -> bool {
    ["// error: ", "// undecided: ", "// assumption: derived-key-counter"]
        .iter()
        .any(|mark| text.contains(mark))
}

/// Most cases have accepted defs beside rejected ones. A def is checked against the signatures of
/// the others, so the program is accepted once each rejected def loses its body. Goals do rest on
/// bodies, so they go too. It says whether that removes every marked error.
fn without_marked_errors(project: &mut Project) -> bool {
    let is_well_formed = !project.has_errors();
    let Some(program) = project.program.as_mut().filter(|_| is_well_formed) else { return false };
    let lines = project.sources.files().flat_map(|(_, file)| file.text.lines());
    let (marks, mut removed) = (lines.filter(|line| is_marked(line)).count(), 0);
    let mut keeps_goals = true;
    for is_goals_turn in [false, true] {
        program.items.retain_mut(|item| {
            let Item::Decl(decl) = item else { return true };
            let (file, span) = (project.sources.file(decl.span.file), decl.span);
            let lines = file.line_of(span.start)..=file.line_of(span.end);
            let own = lines.filter(|&line| is_marked(&file.text[file.line_range(line)])).count();
            match &mut decl.kind {
                DeclKind::Def(def) if own > 0 && !is_goals_turn => {
                    (def.body, keeps_goals) = (None, false);
                    removed += own;
                    true
                }
                DeclKind::Goal(_) if is_goals_turn => {
                    removed += own;
                    own == 0 && keeps_goals
                }
                _ => true,
            }
        });
    }
    removed == marks
}

/// Where this project disputes a verdict, the checker gives the other one.
fn is_accepted(name: &str, is_marked_so: bool) -> bool {
    let mut disputed = include_str!("../../../../tests/disputed.tsv").lines();
    is_marked_so != disputed.any(|row| row.split('\t').next() == Some(name))
}

#[needs(shared)]
#[test]
fn conformance_programs() {
    let table = fs::read_to_string(conformance().join("expected.tsv")).unwrap();
    let accepted = table.lines().filter_map(|row| {
        let (program, rest) = row.split_once('\t')?;
        is_accepted(program, rest.starts_with("accept\t")).then_some(program)
    });
    let paths = accepted.map(|program| conformance().join("programs").join(program));
    let paths = paths.chain(programs_below(&conformance().join("crates")));
    none_has_an_attack(paths.map(Case::on_disk).collect(), 100, |_| true);
}

/// Most of these are in a later version of the language, and do not parse.
#[needs(shared)]
#[test]
fn conformance_newer_programs() {
    let paths = programs_below(&conformance().join("newer/success")).into_iter();
    none_has_an_attack(paths.map(Case::on_disk).collect(), 1, |project| !project.has_errors());
}

#[needs(shared)]
#[test]
fn conformance_pairs() {
    let paths = ["pairs", "wanted"].iter().flat_map(|it| programs_below(&conformance().join(it)));
    let accepted = paths.filter(|path| file_name(path).ends_with(".accept.owl"));
    none_has_an_attack(accepted.map(Case::on_disk).collect(), 100, |_| true);
}

#[needs(shared)]
#[test]
fn conformance_mutants() {
    let read = |path: PathBuf| fs::read_to_string(path).unwrap();
    let rows = read(conformance().join("mutants.jsonl"));
    let accepted = rows.lines().filter_map(|row| {
        let row: Value = serde_json::from_str(row).unwrap();
        let [entry, file, kind, text] =
            ["entry", "file", "kind", "text"].map(|key| row[key].as_str().unwrap());
        let [start, end] = ["start", "end"].map(|key| row[key].as_u64().unwrap() as usize);
        let name = format!("{file}@{start}:{kind}");
        is_accepted(&name, row["verdict"] == "accept").then(|| {
            let [target, file] = [entry, file].map(|it| conformance().join("programs").join(it));
            let old = read(file.clone());
            let new = old.chars().take(start).chain(text.chars()).chain(old.chars().skip(end));
            Case { name, target, edits: [(file, new.collect())].into() }
        })
    });
    none_has_an_attack(accepted.collect(), 20, |_| true);
}
