//! `owl attack`.

use crate::{Folder, SAFE, leaky};

#[test]
fn an_attack_is_told_with_its_lines() {
    let run = Folder::with(leaky()).owl("attack .");
    let story = "\
An attack on the claim that `reading` stays secret:

   1. `sensor` starts `report()`.  (main.owl:7)
   2. `sensor` sends `reading`.  (main.owl:10)

  Broken at main.owl:2: The attacker has `reading`, which it did not steal.

Found 1 attack within 2 sessions, and replayed it with real cryptography.
";
    assert_eq!((run.status, &*run.out, &*run.err), (1, story, ""));
}

#[test]
fn a_guess_breaks_a_goal_of_secrecy_unless_that_is_excused() {
    let program = "locality card
name pin : nonce @ card
name door : nonce @ card
def show() @ card requires corr(door) : Unit = output crh(get(pin))
goal excused : secret pin unless corr(door)
goal private : secret pin
";
    let story = "\
  Broken at main.owl:6: The attacker can test guesses at `pin` without asking any party, which \
`private` forbids.
  Also broken at main.owl:2: The attacker can test guesses at `pin` without asking any party.

Found 1 attack within";
    Folder::with(program).owl("attack .").ends(1, story);
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let windows = format!("\u{feff}{}", leaky().replace('\n', "\r\n"));
    assert_eq!(
        Folder::with(windows).owl("attack .").out,
        Folder::with(leaky()).owl("attack .").out
    );
}

#[test]
fn the_json_has_each_attack_with_its_goal_and_steps() {
    let folder = Folder::with(leaky());
    let run = folder.owl("attack main.owl --format json");
    let report = run.json();
    assert_eq!((run.status, &report["verdict"]), (1, &"found".into()));
    let attack = &report["attacks"][0];
    assert_eq!(attack["goal"], "`reading` stays secret");
    let steps = attack["steps"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(steps.iter().map(|step| &step["kind"])),
        ["start", "send", "violation"]
    );
    assert_eq!(steps[1]["bytes"].as_str().unwrap().len(), 64);
    assert_eq!(folder.owl("attack main.owl --format json").out, run.out);
}

#[test]
fn no_attack_states_the_bound() {
    let folder = Folder::with(SAFE);
    folder.owl("attack .").ends(0, "No attack within 2 sessions.");
    folder.owl("attack . --sessions 1").ends(0, "No attack within 1 session.");
    let report = folder.owl("attack . --sessions 3 --format json").json();
    assert_eq!((&report["sessions"], &report["attacks"]), (&3.into(), &serde_json::json!([])));
}

#[test]
fn a_spent_budget_is_undecided() {
    let folder = Folder::with(leaky());
    folder.owl("attack . --budget 1").ends(3, "Undecided");
    assert!(folder.owl("attack . --budget 1 --format json").json()["reason"].is_string());
}

#[test]
fn a_program_with_errors_is_not_searched() {
    for (program, code) in
        [(SAFE.replace(" in\n", "\n"), "syntax"), (SAFE.replace("get(uplink)", "get(up)"), "up")]
    {
        let folder = Folder::with(program);
        folder.owl("attack .").ends(2, code);
        let run = folder.owl("attack . --format json");
        assert_eq!((run.status, &run.json()["verdict"]), (2, &"ill-formed".into()));
        assert_eq!(run.json()["diagnostics"][0]["severity"], "error");
    }
}

#[test]
fn wrong_usage_and_missing_files_end_with_2() {
    let folder = Folder::with(SAFE);
    folder.owl("attack missing.owl").ends(2, "cannot read");
    for flags in ["--sessions 0", "--sessions 1000", "--sessions two", "--format sarif"] {
        folder.owl(&format!("attack . {flags}")).ends(2, "invalid value");
    }
}

#[test]
fn a_name_with_very_many_indices_is_undecided() {
    let indices = Vec::from_iter((0..40).map(|number| format!("i{number}"))).join(", ");
    let folder = Folder::with(format!("name many<{indices}> : nonce\n{SAFE}"));
    folder.owl("attack .").ends(3, "too many instances");
}

#[test]
fn check_mentions_it_where_it_can_help() {
    Folder::with(leaky()).owl("check .").ends(1, "run `owl attack`");
    for program in [SAFE.into(), SAFE.replace(" in\n", "\n")] {
        assert!(!Folder::with(program).owl("check .").out.contains("owl attack"));
    }
}
