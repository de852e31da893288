//! Goals: that a weaker protocol is rejected, and that no goal is shown as proved when it is not.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::Folder;

const PROTOCOL: &str = "\
locality owner
locality lock : 1
def command<@l> @ owner
name orders : nonce
name badge : nonce @ owner
type text = Data<adv /\\ [orders], |adv|>
predicate is_needed() = True
type commanded<l> = order : text { is_needed[] ==> happened(command<@l>(order)) }
name fob<@l> : enckey commanded<l> @ owner, lock<l>
// rule

def command<@l>(order : text) @ owner : Unit =
    let box = aenc(get(fob<@l>), order) in
    output box

def obey<@l>() @ lock<l> : Option text =
    input box in
    corr_case fob<@l> in
    adec(get(fob<@l>), box)
";

const GOALS: &str = "
goal orders_are_secret : secret orders unless exists l : idx. corr(fob<@l>)
goal obeys_owner<@l> : when obey<@l>() returns Some(order)
    then happened(command<@l>(order)) unless corr(fob<@l>)
";

fn with_goals() -> String {
    format!("{PROTOCOL}{GOALS}")
}

fn changed(program: &str, old: &str, new: &str) -> String {
    assert!(program.contains(old), "{old}");
    program.replace(old, new)
}

fn each(list: &Value, key: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

fn check(folder: &Folder, flags: &str) -> Value {
    folder.owl(&format!("check main.owl --format json {flags}")).json()
}

fn statuses(report: &Value) -> Vec<Value> {
    each(&report["report"]["goals"], "status")
}

const DROPPED_REFINEMENT: [&str; 2] =
    ["order : text { is_needed[] ==> happened(command<@l>(order)) }", "text"];
const PUBLIC_ALIAS: [&str; 2] = ["Data<adv /\\ [orders], |adv|>", "Data<adv>"];
const FALSE_PREDICATE: [&str; 2] = ["is_needed() = True", "is_needed() = False"];

#[test]
fn each_weakening_still_type_checks_and_fails_a_goal() {
    let rule = |rule| ["// rule", rule];
    // One cache for all, which must not carry a proof over to the weaker program.
    let folder = Folder::with(with_goals());
    assert_eq!(statuses(&check(&folder, "")), ["proved"; 2]);
    for ([old, new], code) in [
        (DROPPED_REFINEMENT, "goal-unproved"),
        (rule("corr [badge] ==> [orders]"), "goal-unproved"),
        (rule("corr adv ==> [orders]"), "goal-unproved"),
        (rule("corr<l> [badge] ==> [fob<@l>]"), "goal-open-excuse"),
        (PUBLIC_ALIAS, "goal-unused-name"),
        (FALSE_PREDICATE, "goal-unproved"),
    ] {
        folder.write("main.owl", changed(PROTOCOL, old, new));
        assert_eq!(check(&folder, "")["verdict"], "accepted", "{new}");
        folder.write("main.owl", changed(&with_goals(), old, new));
        let report = check(&folder, "");
        assert_eq!(report["verdict"], "rejected", "{new}");
        assert_eq!(report["diagnostics"][0]["code"], code, "{new}");
    }
}

#[test]
fn an_alias_or_a_predicate_shows_in_the_report_of_a_program_without_goals() {
    let report = |program: &str| Folder::with(program).owl("check main.owl").out;
    let before = report(PROTOCOL);
    for ([old, new], was, is) in [
        (
            PUBLIC_ALIAS,
            "obey     Option Data<adv /\\ [orders], |adv|>",
            "obey     Option Data<adv>\n",
        ),
        (FALSE_PREDICATE, "is_needed[]       True", "is_needed[]       False"),
    ] {
        let after = report(&changed(PROTOCOL, old, new));
        assert!(before.contains(was) && after.contains(is), "{before}{after}");
    }
    let definitions = &check(&Folder::with(PROTOCOL), "")["report"]["definitions"];
    assert_eq!(each(definitions, "name"), ["is_needed[]", "commanded<idx l>"]);
}

#[test]
fn every_format_gives_the_goals() {
    let folder = Folder::with(with_goals());
    let sentence = "When `obey<@l>()` returns `Some(order)`, `command<@l>(order)` has run, unless \
                    the adversary has `fob<@l>`.";
    let text = folder.owl("check main.owl");
    text.ends(0, &format!("  obeys_owner<@l>: proved\n    {sentence}\n"));
    text.ends(0, "Accepted: 2 defs and 2 goals proved.");
    let run = folder.owl("check main.owl --format json --events");
    let goals = &run.json()["report"]["goals"];
    let statement = "when obey<@l>() returns Some(order) then happened(command<@l>(order)) unless \
                     corr(fob<@l>)";
    let fields =
        ["name", "kind", "sentence", "statement", "line", "cached"].map(|key| &goals[1][key]);
    assert_eq!(
        json!(fields),
        json!(["obeys_owner<@l>", "agreement", sentence, statement, 22, true])
    );
    let sarif = folder.owl("check main.owl --format sarif").json();
    assert_eq!(&sarif["runs"][0]["properties"]["report"]["goals"], goals);
    let events = run.err.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let own = events.filter(|event| event["event"] == "goal" && event["kind"] == "secrecy");
    assert_eq!(each(&own.collect(), "status"), ["waiting", "proving", "proved"]);
}

#[test]
fn a_failure_names_the_goal_the_case_and_the_returning_line() {
    let program = changed(&with_goals(), "(order)) unless corr(fob<@l>)", "(order))");
    let report = check(&Folder::with(program), "");
    let error = &report["diagnostics"][0];
    assert!(error["message"].as_str().unwrap().contains("`obeys_owner`"), "{error}");
    assert_eq!(error["case"], "when `fob<@l>` is corrupt");
    assert_eq!(each(&error["steps"], "line"), [19]);
    assert_eq!(statuses(&report), ["proved", "failed"], "a goal rests on no other goal");
}

#[test]
fn no_goal_is_proved_unless_the_program_is() {
    let program = with_goals();
    let hole = changed(&program, "    output box", "    assume corr(orders); output order");
    for (program, flags, expected) in [
        (&program, "--lax", ["skipped"; 2]),
        (&program, "--only-check obey", ["skipped"; 2]),
        (&program, "--only-check obeys_owner", ["skipped", "undecided"]),
        (&changed(&program, "output box", "output order"), "", ["undecided"; 2]),
        (&changed(&program, "output box", "output +"), "", ["skipped"; 2]),
        (&hole, "", ["undecided"; 2]),
        (&hole, "--allow-holes --deny-assumptions", ["undecided"; 2]),
    ] {
        let run =
            Folder::with(program).owl(&format!("check main.owl --format json --events {flags}"));
        assert_ne!(run.status, 0, "{flags}");
        assert_eq!(statuses(&run.json()), expected, "{flags}: {program}");
        let mut events = run.err.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        assert!(!events.any(|event| event["event"] == "goal" && event["status"] == "proved"));
    }
    let folder = Folder::with(hole);
    let allowed = check(&folder, "--allow-holes");
    assert_eq!(each(&allowed["report"]["goals"], "rests_on_holes"), [true; 2]);
    folder.owl("check main.owl --allow-holes").ends(0, "proved if the holes are true");
}

#[test]
fn an_included_goal_is_proved_again_when_the_body_changes() {
    let folder = Folder::with(format!("{PROTOCOL}include \"goals.owl\""));
    folder.write("goals.owl", GOALS);
    assert_eq!(statuses(&check(&folder, "")), ["proved"; 2]);
    let forged = changed(PROTOCOL, "adec(get(fob<@l>), box)", "Some(box)");
    folder.write("main.owl", format!("{forged}include \"goals.owl\""));
    let report = check(&folder, "");
    assert_eq!(statuses(&report), ["proved", "failed"]);
    assert_eq!(each(&report["report"]["goals"], "cached"), [true, false]);
    assert_eq!(report["diagnostics"][0]["file"], "goals.owl");
}

#[test]
fn a_functor_has_a_goal_for_each_application() {
    let library = "\
locality party
module Channel(K : { name pin : nonce @ party }) = {
    def hold() @ party : Name(K.pin) = get(K.pin)
    goal kept : secret K.pin
}
module Safe = { name pin : nonce @ party }
module Lost = { name pin : nonce @ party corr adv ==> [pin] }
";
    let goals = |rest: &str| {
        let program = format!("{library}{rest}\ndef run() @ party : Unit = ()");
        let report = check(&Folder::with(program), "");
        json!([each(&report["report"]["goals"], "name"), statuses(&report)])
    };
    assert_eq!(goals(""), json!([["Channel.kept"], ["skipped"]]));
    assert_eq!(
        goals("module A = Channel(Safe) module B = Channel(Lost)"),
        json!([["A.kept", "B.kept"], ["proved", "failed"]])
    );
}

#[test]
fn every_example_states_its_goals() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../examples");
    let folders = [examples.join("flawed"), examples].map(|parent| fs::read_dir(parent).unwrap());
    let projects = folders.into_iter().flatten().map(|entry| entry.unwrap().path());
    let projects = Vec::from_iter(projects.filter(|path| path.join("Owl.toml").exists()));
    assert!(projects.len() > 20);
    for project in projects {
        let folder = Folder::new();
        let mut command = folder.command("check --format json --only-check none");
        let report = crate::Run::of(command.arg(&project)).json();
        assert_ne!(statuses(&report).len(), 0, "{}", project.display());
    }
}
