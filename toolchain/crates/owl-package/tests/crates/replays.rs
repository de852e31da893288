//! A `once` goal is true of the crate: in a second call, a second session, a second party and a
//! later process.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use owl_diagnostics::Verdict;
use owl_needs::needs;
use owl_package::Crate;
use owl_validate::{Files, Plan};

use crate::support::{Unpacked, compile, fixture, succeeded, try_compile_text, verify, verus};

static DOORS: LazyLock<Crate> = LazyLock::new(|| compile(&fixture("doors")));

static LIFE: LazyLock<PathBuf> = LazyLock::new(|| {
    let unpacked = Unpacked::sharing("doors", &DOORS);
    unpacked.copy(&fixture("doors/lives.rs"), "examples/lives.rs");
    unpacked.example("lives", "")
});

fn process(ledger: &Path, calls: &str) -> Command {
    let mut command = Command::new(&*LIFE);
    command.args(calls.split(' ')).env("OWL_LEDGER", ledger);
    command
}

/// How each call of one process ended.
fn life(ledger: &Path, calls: &str) -> String {
    succeeded("the lock", process(ledger, calls).output().unwrap()).trim().into()
}

#[test]
fn a_session_accepts_once_by_any_path_and_needs_no_ledger() {
    let scratch = tempfile::tempdir().unwrap();
    let life = |calls| life(&scratch.path().join("absent"), calls);
    // A wrong answer does not use the session up.
    assert_eq!(life("unlock answer unlock unlock proxy"), "no yes replayed replayed");
    assert_eq!(life("answer proxy unlock"), "yes replayed");
    assert_eq!(life("answer unlock session unlock new unlock answer unlock"), "yes no no yes");
}

#[test]
fn a_challenge_from_the_config_is_spent_for_good() {
    let ledger = tempfile::tempdir().unwrap();
    assert_eq!(life(ledger.path(), "redeem redeem new redeem"), "yes replayed replayed");
    assert_eq!(life(ledger.path(), "redeem"), "replayed");
}

#[test]
fn a_counter_goes_on_where_it_stopped() {
    let ledger = tempfile::tempdir().unwrap();
    for def in ["count", "signed"] {
        let life = |calls: &str| life(ledger.path(), &calls.replace('#', &format!("{def}=")));
        assert_eq!(life("#0 #0 #2 #1"), "yes no no yes");
        assert_eq!(life("#0 #1 #2 new #2 #3 back #3 #4"), "no no yes no yes no yes");
    }
    assert_eq!(life(ledger.path(), "rekey count=0"), "yes");
}

#[test]
fn a_table_refuses_what_an_earlier_party_entered() {
    let ledger = tempfile::tempdir().unwrap();
    let first = life(ledger.path(), "enter=7 enter=7 enter=3 new enter=7");
    assert_eq!(first, "yes no yes replayed");
    assert_eq!(life(ledger.path(), "enter=3 enter=5"), "replayed yes");
}

#[test]
fn without_a_ledger_only_a_generated_key_accepts() {
    let scratch = tempfile::tempdir().unwrap();
    let life = |calls| life(&scratch.path().join("absent"), calls);
    assert_eq!(life("count=0 enter=0 redeem"), "unrecorded unrecorded unrecorded");
    let calls = "generated count=0 enter=9 new count=0 count=1 enter=9";
    assert_eq!(life(calls), "yes yes no yes replayed");
}

#[test]
fn processes_that_run_at_once_accept_each_message_once_between_them() {
    let ledger = tempfile::tempdir().unwrap();
    let calls = Vec::from_iter((0..12).map(|n| format!("count={n} enter={n}"))).join(" ");
    let spawn = |()| process(ledger.path(), &calls).stdout(Stdio::piped()).spawn().unwrap();
    let mut accepted = [0; 24];
    for child in [(); 3].map(spawn) {
        let ends = succeeded("the lock", child.wait_with_output().unwrap());
        for (times, end) in accepted.iter_mut().zip(ends.split(' ')) {
            *times += usize::from(end == "yes");
        }
    }
    assert_eq!(accepted, [1; 24]);
}

#[test]
fn the_validator_refuses_code_that_leaves_out_a_ticket() {
    verify(&DOORS, &Plan::Builtin);
    for effect in ["require_unspent", "spend_ticket", "spend_count", "skip_spent"] {
        let mut files = DOORS.files.clone();
        let code = files.get_mut("src/code.rs").unwrap();
        let step = code.lines().find(|line| line.contains(&format!("io.{effect}("))).unwrap();
        *code = code.replacen(step, "", 1);
        let folder = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = folder.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let report = owl_validate::verify(&Files::read(folder.path()).unwrap(), &Plan::Builtin);
        assert_eq!(report.verdict(), Verdict::Rejected, "{effect}");
    }
}

#[test]
fn the_documentation_lists_each_goal_as_plain_text() {
    let program = r#"locality a
        def label(x : Data<adv>) @ a : Option Unit = guard eq(x, "`[x](y)<b>*/") in Some(())
        goal labelled : when label(x) returns Some(_) then x == "`[x](y)<b>*/""#;
    let package = try_compile_text(program, "").unwrap();
    for path in ["README.md", "src/lib.rs", "src/spec.rs"] {
        let mut lines = package.files[path].lines().skip_while(|line| !line.contains("labelled"));
        let shown = [lines.next().unwrap(), lines.next().unwrap()].concat();
        assert!(shown.contains("When") && !shown.contains("[x](y)<b>"), "{path}: {shown}");
    }
    verify(&package, &Plan::Builtin);
    assert!(DOORS.files["README.md"].contains("The crate lets each session make one such return."));
}

#[needs(verus)]
#[test]
fn verus_accepts_tickets() {
    verify(&DOORS, &Plan::Verus(verus()));
}
