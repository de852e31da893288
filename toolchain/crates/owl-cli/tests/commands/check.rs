use serde_json::{Value, json};

use crate::{Folder, Run, SAFE, leaky};

#[test]
fn an_acceptance_says_what_was_proved_and_assumed() {
    let run = Folder::with(SAFE).owl("check .");
    run.ends(0, "Accepted: 1 def proved.");
    for line in
        ["reading  secret unless the adversary takes it or uplink", "report  Unit", "main.owl:5:1"]
    {
        assert!(run.out.contains(line), "{}", run.out);
    }
}

#[test]
fn text_json_and_sarif_agree() {
    let folder = Folder::with(leaky());
    let [text, json, sarif] =
        ["human", "json", "sarif"].map(|format| folder.owl(&format!("check . --format {format}")));
    assert_eq!([text.status, json.status, sarif.status], [1; 3]);
    let (json, sarif) = (json.json(), &sarif.json()["runs"][0]);
    assert_eq!([&json["verdict"], &sarif["properties"]["verdict"]], ["rejected"; 2]);
    assert_eq!(json["report"]["names"], json!([]), "a rejection claims no secrecy");
    let (found, result) = (&json["diagnostics"][0], &sarif["results"][0]);
    let message = found["message"].as_str().unwrap();
    assert!(
        text.err.contains(&format!("error[leak]: {message}\n  --> main.owl:10:12")),
        "{}",
        text.err
    );
    assert_eq!(
        json!([found["code"], found["file"], found["line"], found["column"]]),
        json!(["leak", "main.owl", 10, 12])
    );
    assert!(
        result["ruleId"] == "leak"
            && result["message"]["text"].as_str().unwrap().starts_with(message)
    );
    let region = &result["locations"][0]["physicalLocation"]["region"];
    assert_eq!([&region["startLine"], &region["startColumn"]], [10, 12]);
    assert_eq!(
        result["relatedLocations"].as_array().unwrap().len(),
        found["steps"].as_array().unwrap().len()
    );
}

#[test]
fn events_follow_each_def_and_name_files_from_the_root() {
    let folder = Folder::new();
    folder.write("project/src/main.owl", leaky());
    let run = folder.owl("check project/src/main.owl --root project --format json --events");
    let events: Vec<Value> =
        run.err.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let words =
        events.iter().map(|event| &event[if event["event"] == "def" { "status" } else { "code" }]);
    assert_eq!(words.collect::<Vec<_>>(), ["waiting", "proving", "leak", "failed"]);
    assert!(events.iter().all(|event| event["file"] == "src/main.owl"));
}

#[test]
fn a_def_with_a_syntax_error_is_failed_and_no_assumption() {
    let report =
        Folder::with(SAFE.replace("value) in", "value)")).owl("check . --format json").json();
    assert_eq!(report["report"]["defs"][0]["status"], "failed");
    assert_eq!(report["assumptions"], json!([]));
}

#[test]
fn the_cache_is_used_unless_it_is_turned_off() {
    let folder = Folder::with(SAFE);
    let cached = |flags| {
        folder.owl(&format!("check . --format json {flags}")).json()["report"]["defs"][0]["cached"]
            .take()
    };
    assert_eq!(["--no-cache", "", "", "--no-cache"].map(cached), [false, false, true, false]);
}

#[test]
fn a_cache_that_others_could_have_filled_is_not_used() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new();
    folder.write("project/main.owl", SAFE);
    let is_used = |cache: &str| {
        let report =
            Run::of(folder.command("check project --format json").env("OWL_CACHE_DIR", cache))
                .json();
        assert_eq!(report["verdict"], "accepted");
        (
            report["report"]["defs"][0]["cached"] == true,
            report["diagnostics"][0]["code"] == "untrusted-cache",
        )
    };
    assert_eq!([is_used("proofs"), is_used("proofs")], [(false, false), (true, false)]);
    fs::set_permissions(folder.path("proofs"), Permissions::from_mode(0o777)).unwrap();
    assert_eq!(is_used("proofs"), (false, true));
    fs::set_permissions(folder.path("proofs"), Permissions::from_mode(0o755)).unwrap();
    fs::rename(folder.path("proofs"), folder.path("project/proofs")).unwrap();
    symlink("project/proofs", folder.path("link")).unwrap();
    assert_eq!([is_used("project/proofs"), is_used("link")], [(false, true); 2]);
}

#[test]
fn a_partial_check_is_never_an_acceptance() {
    let folder = Folder::with(SAFE);
    for arguments in [
        "check . --lax",
        "check . --only-check report",
        "check . --syntax-only",
        ". --lax",
        ". --only-check report",
    ] {
        let run = folder.owl(arguments);
        run.ends(3, "this is not a proof");
        assert!(
            !run.out.contains("success") && !run.out.contains("secret"),
            "{arguments}: {}",
            run.out
        );
    }
}

#[test]
fn a_missing_solver_is_undecided() {
    let folder = Folder::with(
        "locality here\ndef sum() @ here : Unit = assert (forall x : bv. x ++ x != 0x01)",
    );
    Run::of(folder.command("check .").env("OWL_Z3", folder.path("absent")))
        .ends(3, "undecided[solver-failed]");
}

#[test]
fn the_original_command_line_works() {
    Folder::with(SAFE)
        .owl("main.owl --local-errors --clean-smt-cache")
        .ends(0, "Typechecking success!");
    let run = Folder::with(leaky()).owl("main.owl");
    run.ends(1, "error[leak]");
    assert!(!run.out.contains("success"));
}

#[test]
fn extract_writes_a_crate_only_for_a_whole_proof() {
    let folder = Folder::with(leaky());
    folder.owl("main.owl --extract").ends(1, "error[leak]");
    folder.owl("main.owl --extract --lax").ends(2, "cannot be used with");
    assert!(!folder.path("extraction").exists());
    folder.write("main.owl", SAFE);
    folder.owl("main.owl --extract").ends(0, "Typechecking success!");
    assert!(folder.path("extraction/src/spec.rs").exists());
}

#[test]
fn wrong_usage_is_status_2() {
    let folder = Folder::with(SAFE);
    for arguments in [
        "",
        "check",
        "check . --format xml",
        "check . --budget 0",
        "check . --threads x",
        "--lax",
        "fmt",
    ] {
        assert_eq!(folder.owl(arguments).status, 2, "{arguments}");
    }
}

#[test]
fn explain_prints_a_page_or_a_suggestion() {
    let folder = Folder::new();
    folder.owl("explain syntax").ends(0, "## Wrong");
    folder.owl("explain").ends(0, "unbound-variable");
    folder.owl("explain sintax").ends(2, "Did you mean `syntax`?");
}

#[test]
fn questions_are_shown_at_their_lines_even_when_the_proof_is_cached() {
    let claim = "length(x ++ 0x00) == length(x) + 1";
    let folder = Folder::with(format!(
        "locality a\ndef f(x : Data<adv>) @ a : Unit =\n    assert ({claim})\n"
    ));
    let plain = folder.owl("check main.owl");
    assert_eq!((plain.status, plain.err.as_str()), (0, ""));

    let shown = folder.owl("check main.owl --show-questions");
    let line = shown.err.lines().find(|line| line.contains(" ms, proved: length(x ++ 0x00) == "));
    assert!(
        shown.status == 0 && line.is_some_and(|line| line.starts_with("main.owl:3:5: ")),
        "{}",
        shown.err
    );

    let run = folder.owl("check main.owl --show-questions --events");
    let mut events = run.err.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let question = events.find(|event| event["event"] == "question").unwrap();
    assert_eq!(
        [&question["answer"], &question["line"], &question["retry"]],
        [&json!("proved"), &json!(3), &json!(false)]
    );
    assert!(question["ms"].as_f64().unwrap() > 0.0);
}

#[test]
fn the_solver_repeats_its_answers_from_the_log() {
    let folder = Folder::with(
        "locality a\ndef f(x : Data<adv>) @ a : Unit = assert (length(x ++ x) == 2 * length(x))\n",
    );
    assert_eq!(folder.owl("check main.owl").status, 0);
    assert_eq!(folder.owl("check main.owl --log-smt logs").status, 0);
    let z3 = std::env::var_os("OWL_Z3").unwrap_or_else(|| "z3".into());
    let replay = Run::of(std::process::Command::new(z3).arg(folder.path("logs/1.smt2")));
    let first_answer = replay.out.lines().find(|line| !line.starts_with('('));
    assert_eq!(first_answer, Some("unsat"), "{}", replay.out);
    assert_eq!(folder.owl("check main.owl --log-smt main.owl").status, 2);
}

#[test]
fn the_report_of_a_long_chain_of_rules_points_from_name_to_name() {
    let link = |n| format!("name n{} : nonce @ a\ncorr [n{n}] ==> [n{}]\n", n + 1, n + 1);
    let chain: String = (0..502).map(link).collect();
    let folder =
        Folder::with(format!("locality a\nname n0 : nonce @ a\n{chain}def f() @ a : Unit = ()\n"));
    let text = folder.owl("check main.owl").out;
    let last = "n502  secret unless the adversary takes it or n501, or whatever gives those away";
    assert!(text.contains(last));
    let report: Value =
        serde_json::from_str(&folder.owl("check main.owl --format json").out).unwrap();
    let summary = |position: usize| {
        let name = &report["report"]["names"][position];
        (name["falls_with"].as_array().unwrap().len(), name["abridged"].as_bool().unwrap())
    };
    assert_eq!([summary(500), summary(501)], [(500, false), (1, true)]);
}
