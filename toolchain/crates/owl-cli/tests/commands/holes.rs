//! A proof with a hole is undecided until the project allows that hole.

use serde_json::{Value, json};

use crate::{Folder, SAFE};

const HOLED: &str = "\
locality kiosk
predicate fits(x) = length(x) == 4
def other() @ kiosk : Unit = ()

def sell(code : Data<adv>, flag : Bool<adv>) @ kiosk : Unit =
    assume fits[code];
    if flag then output code else ()
";

fn holes(folder: &Folder, flags: &str) -> Vec<Value> {
    let report = folder.owl(&format!("check . --format json {flags}")).json();
    report["assumptions"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|item| item["group"] == "hole")
        .cloned()
        .collect()
}

/// A project whose `Owl.toml` names all of its holes.
pub fn allowing(program: &str) -> Folder {
    let folder = Folder::with(program);
    let names: Value = holes(&folder, "").iter().map(|hole| hole["name"].clone()).collect();
    folder.write("Owl.toml", format!("holes = {names}"));
    folder.owl("check .").ends(0, "proved, assuming");
    folder
}

#[test]
fn a_hole_is_undecided_and_claims_nothing() {
    let folder = Folder::with(HOLED);
    folder.owl("compile . --out crate").ends(3, "undecided[hole]");
    assert!(!folder.path("crate").exists());
    let report = folder.owl("check . --format json").json();
    assert_eq!(report["verdict"], "undecided");
    let found = &report["diagnostics"][0];
    assert_eq!(json!([found["code"], found["undecided"], found["line"]]), json!(["hole", true, 6]));
    let defs = &report["report"]["defs"];
    assert_eq!([&defs[0]["status"], &defs[1]["status"]], ["proved", "undecided"]);
    assert_eq!(holes(&folder, "")[0]["allowed"], false);
}

#[test]
fn the_line_in_the_help_allows_the_hole() {
    let folder = Folder::with(HOLED);
    let line = || {
        let report = folder.owl("check . --format json").json();
        report["diagnostics"][0]["help"].as_str().unwrap().lines().last().unwrap().to_owned()
    };
    folder.write("Owl.toml", line());
    folder.owl("check main.owl").ends(0, "Accepted: 2 defs proved, assuming 1 hole (assume).");
    folder.write("Owl.toml", "holes = []");
    folder.write("Owl.toml", format!("holes = [\n{}\n]", line()));
    folder.owl("compile . --out crate").ends(0, "proved, assuming 1 hole");
    assert!(
        std::fs::read_to_string(folder.path("crate/README.md"))
            .unwrap()
            .contains("The proof has holes")
    );
    assert_eq!(holes(&folder, "")[0]["allowed"], true);
}

#[test]
fn flags_allow_or_deny_every_hole() {
    let folder = Folder::with(HOLED);
    folder.owl("check . --allow-holes").ends(0, "proved, assuming 1 hole");
    folder.owl("main.owl").ends(0, "Typechecking success!");
    folder.owl("main.owl --extract").ends(0, "Typechecking success!");
    allowing(HOLED)
        .owl("check . --allow-holes --deny-assumptions")
        .ends(1, "error[assumption-denied]");
}

#[test]
fn a_name_survives_moving_and_reformatting() {
    let folder = allowing(HOLED);
    let (head, sell) = HOLED.split_once("def sell").unwrap();
    let (shared, other) = head.split_once("def other").unwrap();
    folder.write("lib/shared.owl", format!("{shared}name spare : nonce @ kiosk\n"));
    let sell = sell.replace("\n    ", " /* why */ ").replace(" : ", ":");
    folder.write(
        "main.owl",
        format!("include \"lib/shared.owl\"\r\n\r\ndef sell{sell}\ndef other{other}"),
    );
    folder.owl("check .").ends(0, "assuming 1 hole (assume).");
}

#[test]
fn a_new_or_changed_hole_needs_a_new_name() {
    let folder = allowing(HOLED);
    for (old, new, allowed) in [
        ("assume fits[code];", "assume fits[code]; assume fits[code];", &[false, false][..]),
        ("assume fits[code];", "assume fits[code ++ code];", &[false]),
        ("assume fits[code];", "let code = code ++ code in assume fits[code];", &[false]),
        (
            "assume fits[code];\n    if flag then output code",
            "if flag then { assume fits[code]; () }",
            &[false],
        ),
        ("length(x) == 4", "length(x) == 5", &[false]),
        ("def sell", "def buy", &[false]),
    ] {
        folder.write("main.owl", HOLED.replace(old, new));
        assert_eq!(
            holes(&folder, "").iter().map(|hole| hole["allowed"] == true).collect::<Vec<_>>(),
            allowed,
            "{new}"
        );
        folder.owl("check .").ends(3, "warning[unused-hole]");
    }
}

#[test]
fn applying_a_functor_again_is_a_new_hole() {
    let program = "locality kiosk
module type Keyed = { name key : nonce @ kiosk }
module Till(K : Keyed) = { def show() @ kiosk : Unit = assume corr(K.key); output get(K.key) }
module Spare = { name key : nonce @ kiosk }
module Master = { name key : nonce @ kiosk }
module First = Till(Spare)
";
    let folder = allowing(program);
    for changed in [
        program.replace("Till(Spare)", "Till(Master)"),
        format!("{program}module Second = Till(Master)"),
    ] {
        folder.write("main.owl", changed);
        folder.owl("check .").ends(3, "undecided[hole]");
    }
}

#[test]
fn an_edit_that_gives_a_hole_another_meaning_needs_a_new_name() {
    let head = "locality kiosk\nname pin : nonce @ kiosk\nname own : DH @ kiosk\nname peer : DH\n";
    for (program, old, new) in [
        (
            "def f() @ kiosk : Unit = { let todo = admit in output 0x00 }",
            "output 0x00",
            "let x : Data<adv> = todo in ()",
        ),
        (
            "def f() @ kiosk : Unit = { pcase #[assume true] corr(pin) in output 0x00 }",
            "output 0x00",
            "output get(pin)",
        ),
        (
            "def f(again : Bool<adv>) @ kiosk : Unit
             def f(again : Bool<adv>) @ kiosk : Unit = if again then call f(false) else ()",
            "call f(false)",
            "call f(true)",
        ),
        (
            "module type Held = { name n : nonce @ kiosk }
             module Show(Shown : Held, Kept : Held) = {
                 def f() @ kiosk : Name(Kept.n) = assume corr(Shown.n); get(Kept.n)
             }
             module Serial = { name n : nonce @ kiosk }
             module Code = { name n : nonce @ kiosk }
             module Both = Show(Serial, Code)",
            "Show(Serial, Code)",
            "Show(Code, Serial)",
        ),
        (
            "odh link : own, peer -> { s n. n == 0x01 -> strict nonce }
             def f(x : Data<adv>) @ kiosk : Unit = assume !in_odh(0x, x, 0x02)",
            "n == 0x01",
            "n == 0x02",
        ),
        (
            "corr [own] ==> [pin]\ndef f() @ kiosk : Unit = pcase #[assume true] sec(pin) in \
             output 0x00",
            "corr [own]",
            "corr adv",
        ),
        (
            "def seen() @ kiosk : Unit = ()
             def f(x : Data<adv>) @ kiosk requires happened(seen()) /\\ x == get(pin) : Unit = ()
             def reads() @ kiosk : Name(pin) = get(pin)",
            "def reads() @ kiosk : Name(pin) = get(pin)",
            "",
        ),
    ] {
        let folder = allowing(&format!("{head}{program}"));
        folder.write("main.owl", format!("{head}{}", program.replace(old, new)));
        folder.owl("check .").ends(3, "undecided[hole]");
    }
    let folder = allowing(HOLED);
    let manifest = std::fs::read_to_string(folder.path("Owl.toml")).unwrap();
    folder.write("Owl.toml", format!("suite = \"hpke\"\n{manifest}"));
    folder.owl("check .").ends(3, "undecided[hole]");
}

#[test]
fn names_apply_to_the_manifests_own_entry_only() {
    let folder = allowing(HOLED);
    let manifest = std::fs::read_to_string(folder.path("Owl.toml")).unwrap();
    folder.write("Owl.toml", format!("entry = \"main.owl\"\n{manifest}"));
    folder.write("copy.owl", HOLED);
    folder.owl("check main.owl").ends(0, "assuming");
    folder.owl("check copy.owl").ends(3, "its own entry file only");
}

#[test]
fn sarif_has_a_result_for_a_hole_whether_or_not_it_is_allowed() {
    for (folder, level) in [(Folder::with(HOLED), "error"), (allowing(HOLED), "warning")] {
        let log = folder.owl("check . --format sarif").json();
        let [result] = &log["runs"][0]["results"].as_array().unwrap()[..] else { panic!("{log}") };
        assert_eq!([&result["ruleId"], &result["level"]], ["hole", level]);
        assert_eq!(result["locations"][0]["physicalLocation"]["region"]["startLine"], 6);
    }
}

#[test]
fn a_program_that_proves_nothing_is_never_called_proved() {
    let head = "locality kiosk\nname pin : nonce @ kiosk\n";
    let declarations = [
        "",
        "def show() @ kiosk : Unit",
        "module type Empty = { }\nmodule Till(E : Empty) = { def show() @ kiosk : Unit = () }",
        "module type Shown = { def show() @ kiosk : Unit = () }",
        "def show() @ kiosk requires False : Unit = output get(pin)",
        "def show() @ kiosk : Unit = assume False; output get(pin)",
        "def show() @ kiosk : Unit = admit",
        "def show() @ kiosk : Unit = { admit }",
        "corr adv ==> ghost\ndef show() @ kiosk : Unit = output get(pin)",
    ];
    let programs = declarations.map(|rest| format!("{head}{rest}\n"));
    for program in ["", "// Later.\n"].into_iter().chain(programs.iter().map(String::as_str)) {
        let folder = Folder::with(program);
        let found = holes(&folder, "");
        assert!(
            found.iter().any(|hole| hole["kind"] == "nothing-proved" && hole["name"].is_null()),
            "{program}"
        );
        let names: Value =
            found.iter().map(|hole| hole["name"].as_str().unwrap_or("nothing-proved")).collect();
        folder.write("Owl.toml", format!("holes = {names}"));
        folder.owl("check .").ends(3, "nothing is proved");
        let allowed = folder.owl("check . --allow-holes");
        allowed.ends(0, "this is not a proof");
        assert!(
            !allowed.out.contains("proved") && !allowed.out.contains("secret"),
            "{}",
            allowed.out
        );
        let report = folder.owl("check . --allow-holes --format json").json()["report"].take();
        assert!(
            report["names"] == json!([]) && !report["defs"].to_string().contains("proved"),
            "{report}"
        );
    }
}

#[test]
fn a_proof_that_holds_for_an_empty_reason_is_a_hole() {
    for rest in [
        "def never() @ sensor requires False : Unit = output get(reading)",
        "corr adv ==> [uplink]",
    ] {
        let program = SAFE.replace("def report", &format!("{rest}\ndef report"));
        let folder = Folder::with(&program);
        folder.owl("check .").ends(3, "undecided[hole]");
        assert!(holes(&folder, "").iter().all(|hole| hole["kind"] == "vacuous"));
        allowing(&program).owl("check .").ends(0, "warning[vacuous]");
    }
}

#[test]
fn an_event_that_no_call_makes_true_is_a_hole() {
    let program = format!("{SAFE}predicate unsent() = !happened(report(0x01))\n");
    Folder::with(&program).owl("check .").ends(3, "hole: `report` has another number of arguments");
    allowing(&program).owl("check .").ends(0, "assuming 1 hole (vacuous)");
}

#[test]
fn a_mistake_in_the_manifest_stops_a_check() {
    let folder = Folder::with(SAFE);
    for manifest in [
        "hole = []",
        "holes = \"all\"",
        "suite = \"wiregard\"",
        "entry = \"absent.owl\"",
        "holes = [",
    ] {
        folder.write("Owl.toml", format!("# Settings\n{manifest}"));
        for target in [".", "main.owl"] {
            let run = folder.owl(&format!("check {target}"));
            run.ends(2, "error[bad-manifest]");
            run.ends(2, "Owl.toml:2:");
        }
    }
}
