//! What the first pass leaves out or presumes never causes a rejection, and costs an error little.

use std::fs;
use std::sync::Mutex;

use owl_check::{Event, Options, Outcome, SolverQuestion};
use owl_diagnostics::Verdict;

const KEYS: &str = "
locality alice
name note : nonce @ alice
name key : enckey Name(note) @ alice
name root : kdf { x y. True -> strict enckey Name(note) } @ alice
corr [root] ==> [note]
";

const ROUND: &str = "
    input x in let opened = adec(get(key), x) in
    let tag : Data<adv> = if eq(x, 0x00) then 0x01 else 0x02 in
    assert (length(x ++ 0x00) == length(x) + 1);
";

/// An inferred lemma speaks of this, so a def with it and an error starts again with the lemmas.
const DERIVE: &str = "let derived = kdf<0;; enckey; 0>(get(root), 0x, 0x) in";

fn check(source: &str) -> (Outcome, Vec<SolverQuestion>) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("main.owl"), format!("{KEYS}{source}")).unwrap();
    let questions = Mutex::new(Vec::new());
    let outcome = owl_resolve::on_large_stack(|| {
        let project = owl_resolve::load(&owl_resolve::Disk, folder.path(), None);
        assert_eq!(project.diagnostics, []);
        let options = Options { report_questions: true, ..Options::default() };
        owl_check::check(project.program.as_ref().unwrap(), &options, &|event| {
            if let Event::Question(question) = event {
                questions.lock().unwrap().push(question.clone());
            }
        })
    });
    (outcome, questions.into_inner().unwrap())
}

#[test]
fn a_split_is_asked_once_for_a_run_of_operations() {
    let count = |operations: usize| {
        let body = "let opened = adec(get(key), x) in\n".repeat(operations);
        let (outcome, questions) = check(&format!("def f() @ alice : Unit = input x in {body} ()"));
        assert_eq!(outcome.verdict(), Verdict::Accepted);
        questions.len()
    };
    assert_eq!(count(1), count(10));
}

#[test]
fn an_error_in_a_longer_def_takes_no_more_questions_with_every_fact() {
    let count = |step: &str, attempts: usize, rounds: usize| {
        let body = format!("{ROUND}{step}").repeat(rounds);
        let (outcome, questions) =
            check(&format!("def f() @ alice : Unit = {body} output get(key)"));
        let codes: Vec<_> = outcome.diagnostics.iter().map(|it| it.code.name()).collect();
        assert_eq!((outcome.verdict(), codes), (Verdict::Rejected, vec!["leak"]));
        let asserts = questions.iter().filter(|it| it.goal.starts_with("length(x ++ 0x00)"));
        assert_eq!(asserts.count(), attempts * rounds, "each attempt is one pass");
        questions.iter().filter(|question| question.is_retry).count()
    };
    assert_eq!(count("", 1, 40), count("", 1, 80));
    assert_eq!(count(DERIVE, 2, 40), count(DERIVE, 2, 80));
}

/// A nonce is no key, so this holds only if `corr(key)` is decided before the arms are checked.
const OPEN: &str = "let again = adec(get(key), x) in
    case again { | Some m => let sealed = aenc(m, x) in () | None => () }";

#[test]
fn a_wrong_presumption_rejects_nothing() {
    let source = |fact: &str| {
        format!(
            "def learn(x : Ghost) @ alice :
                 (y : Data<adv> {{ y == 0x00 /\\ (y == {fact} ==> corr(key)) }})
             def f() @ alice : Unit =
                 input x in let first = adec(get(key), x) in let y = call learn(first) in
                 {OPEN}"
        )
    };
    let (outcome, questions) = check(&source("0x00"));
    assert_eq!(outcome.diagnostics, []);
    assert!(questions.iter().any(|it| it.is_retry && it.goal == "False"), "the audit found it");
    assert_eq!(check(&source("0x01")).0.verdict(), Verdict::Rejected);
}

#[test]
fn a_distant_fact_that_decides_a_split_rejects_nothing() {
    let source = |fact: &str| {
        let filler = "input z in assert (length(z ++ 0x00) == length(z) + 1);\n".repeat(200);
        format!(
            "def f(y : Data<adv>) @ alice requires y == 0x00 /\\ (y == {fact} ==> corr(key)) : Unit =
                 {filler} input x in {OPEN}"
        )
    };
    assert_eq!(check(&source("0x00")).0.diagnostics, []);
    assert_eq!(check(&source("0x01")).0.verdict(), Verdict::Rejected);
}
