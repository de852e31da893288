//! Small programs with a known attack, for each primitive, format, kind of state and form of goal.
//!
//! A file in `twins/` starts with `// attack: KIND`. In its repaired twin, each `// repair: TEXT`
//! takes the place of the line above it. The files in `hard/` have attacks that lie at the edge of
//! what the search models.

use std::fs;
use std::path::{Path, PathBuf};

use owl_attack::{Options, human};
use owl_json::{AttackReport, AttackVerdict};

use crate::{file_name, listing, search};

fn programs(folder: &str) -> Vec<(PathBuf, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/attacks").join(folder);
    let read = |path: PathBuf| (path.clone(), fs::read_to_string(path).unwrap());
    listing(&folder).into_iter().map(read).collect()
}

fn repaired(text: &str) -> String {
    let mut lines = Vec::new();
    for line in text.lines() {
        match line.trim_start().strip_prefix("// repair: ") {
            Some(repair) => *lines.last_mut().unwrap() = repair,
            None => lines.push(line),
        }
    }
    lines.join("\n")
}

fn each_meets(
    programs: impl IntoIterator<Item = (PathBuf, String)>,
    options: &Options,
    is_right: impl Fn(&str, &AttackReport) -> bool,
) {
    let wrong = programs.into_iter().filter_map(|(path, text)| {
        let report = search(&path, [(path.clone(), text.clone())].into(), options);
        let said =
            format!("{}: {}{:?}\n", file_name(&path), human::report(&report), report.diagnostics);
        (!is_right(&text, &report)).then_some(said)
    });
    let wrong = String::from_iter(wrong);
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn each_has_an_attack_of_its_kind() {
    each_meets(programs("twins"), &Options::default(), |text, report| {
        let kind = text.lines().next().unwrap().strip_prefix("// attack: ").unwrap();
        report.attacks.iter().any(|attack| serde_json::to_value(attack.kind).unwrap() == kind)
    });
}

#[test]
fn each_repaired_twin_is_searched_to_the_end_and_has_none() {
    let twins = programs("twins").into_iter().map(|(path, text)| (path, repaired(&text)));
    each_meets(twins, &Options::default(), |_, report| report.verdict == AttackVerdict::None);
}

fn denies_no_attack(_: &str, report: &AttackReport) -> bool {
    matches!(report.verdict, AttackVerdict::Found | AttackVerdict::Undecided)
}

#[test]
fn an_attack_that_is_hard_to_find_is_not_denied() {
    each_meets(programs("hard"), &Options::default(), denies_no_attack);
}

/// An operation that runs out of steps may answer wrongly, wherever in the search that happens.
#[test]
fn no_budget_is_so_small_that_an_attack_is_denied() {
    for budget in [0, 30, 100, 300, 600, 1_000, 2_000, 4_000] {
        let options = Options { budget: Some(budget), most_attacks: 1, ..Options::default() };
        each_meets(programs("twins"), &options, denies_no_attack);
    }
}
