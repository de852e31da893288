//! A written split is made only when a rule asks for it, and that changes no result.

use std::collections::BTreeSet;
use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering};

use owl_check::{Event, Options, Outcome};
use owl_diagnostics::Verdict;

const KEYS: &str = "
locality alice
name note : nonce @ alice
name pin : nonce @ alice
name key : enckey Name(note) @ alice
name stamp : mackey Const(0x01) @ alice
name root : kdf { x y. y == 0x01 -> strict enckey Name(pin) } @ alice
corr [root] ==> [pin]
func hidden arity 1
predicate is_safe() = sec(key) /\\ sec(root)
";

/// It needs splits on `key` and on `stamp`.
const ROUND: &str = "
    let derived = kdf<0;; enckey; 0>(get(root), 0x, 0x01) in
    let sealed = aenc(derived, get(pin)) in
    output sealed;
    let order = mac_vrfy(get(stamp), x, x) in
    case adec(get(key), x) { | Some m => let again = aenc(get(key), m) in output again | None => () }
";

/// The outcome, and how many questions the solver was asked.
fn check(source: &str) -> (Outcome, usize) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("main.owl"), format!("{KEYS}{source}")).unwrap();
    let options = Options { record_secrecy: true, report_questions: true, ..Options::default() };
    let questions = AtomicUsize::new(0);
    let outcome = owl_resolve::on_large_stack(|| {
        let project = owl_resolve::load(&owl_resolve::Disk, folder.path(), None);
        assert_eq!(project.diagnostics, [], "{source}");
        owl_check::check(project.program.as_ref().unwrap(), &options, &|event| {
            let is_question = matches!(event, Event::Question(_));
            questions.fetch_add(is_question.into(), Ordering::Relaxed);
        })
    });
    (outcome, questions.into_inner())
}

/// A def with `count` copies of `step` before its two needed splits, and as many after. `#` stands
/// for the number of the copy.
fn with_spares(count: usize, declaration: &str, step: &str, body: &str) -> String {
    let copies = |text: &str, range: std::ops::Range<usize>| {
        String::from_iter(range.map(|number| text.replace('#', &number.to_string()) + "\n"))
    };
    let (before, after) = (copies(step, 0..count), copies(step, count..2 * count));
    format!(
        "{}def f<i>(x : Data<adv>) @ alice : Unit =
            {before} corr_case key in corr_case stamp in {after} {body}",
        copies(declaration, 0..2 * count)
    )
}

#[test]
fn the_questions_grow_no_faster_than_the_unused_splits() {
    let spares = [
        ("name spare# : nonce @ alice", "corr_case spare# in"),
        ("name spare#<i> : nonce @ alice", "corr_case spare#<i> in"),
        ("name spare# : enckey Name(note) @ alice", "corr_case spare# in"),
        ("name spare# : nonce @ alice\ncorr [key] ==> [spare#]", "corr_case spare# in"),
        ("name spare# : nonce @ alice", "pcase sec(spare#) \\/ sec(key) in"),
        ("", "input y# in pcase hidden(y#) == 0x00 in"),
        // These use the name, in a way that holds whether it is corrupt or not.
        (
            "name spare# : enckey Data<adv> @ alice",
            "corr_case spare# in let c# = aenc(get(spare#), x) in output c#;",
        ),
    ];
    let leaking = format!("output get(note) ++ get(pin); {ROUND}");
    for (declaration, step) in spares {
        for (body, verdict) in [(ROUND, Verdict::Accepted), (&leaking, Verdict::Rejected)] {
            let [few, many] = [1, 10].map(|count| {
                let (outcome, questions) = check(&with_spares(count, declaration, step, body));
                assert_eq!(outcome.verdict(), verdict, "{step} {:?}", outcome.diagnostics);
                questions
            });
            assert!(many <= 15 * few, "{step}: from {few} questions to {many}");
        }
    }
}

#[test]
fn unused_splits_on_derived_names_do_not_multiply() {
    let questions = |count: usize| {
        let each =
            |text: &str| String::from_iter((0..count).map(|n| text.replace('#', &n.to_string())));
        let (outcome, questions) = check(&format!(
            "{}struct shown {{ field : Data<adv> }}
             def f() @ alice : Unit = {} let plain = shown(get(spare0)) in ()",
            each(
                "name spare# : nonce @ alice
                 name root# : kdf { x y. True -> enckey Name(spare#) } @ alice\n"
            ),
            each(
                "assume sec(root#);
                 let k# = kdf<enckey; 0>(get(root#), 0x, 0x) in corr_case nameOf(k#) in\n"
            ),
        ));
        assert_eq!(outcome.verdict(), Verdict::Accepted, "{:?}", outcome.diagnostics);
        questions
    };
    let (few, many) = (questions(2), questions(8));
    assert!(many <= 5 * few, "from {few} questions to {many}");
}

#[test]
fn a_wrong_program_without_hints_is_rejected_in_few_questions() {
    let questions = |count: usize| {
        let each =
            |text: &str| String::from_iter((0..count).map(|n| text.replace('#', &n.to_string())));
        let (outcome, questions) = check(&format!(
            "{}def f(x : Data<adv>) @ alice : Unit = {} output get(note){}",
            each("name spare# : mackey Data<adv> @ alice\n"),
            each("let order# = mac_vrfy(get(spare#), x, x) in\n"),
            each(" ++ get(spare#)"),
        ));
        let codes = Vec::from_iter(outcome.diagnostics.iter().map(|it| it.code.name()));
        assert_eq!((outcome.verdict(), codes), (Verdict::Rejected, vec!["leak"]));
        questions
    };
    let (few, many) = (questions(10), questions(100));
    assert!(many <= 20 * few, "from {few} questions to {many}");
}

#[test]
fn an_inferred_case_is_named_without_what_always_holds() {
    let (outcome, _) = check(
        "name own : DH @ alice
         name peer : DH
         odh both : own, peer -> { salt info. info == 0x01 -> strict enckey Name(note) }
         corr [own] ==> [note]
         corr [peer] ==> [note]
         def f(share : Data<adv>) @ alice : Option Data<adv> =
             guard is_group_elem(share) in
             let sealing = kdf<enckey; 0>(0x, dh_combine(share, get(own)), 0x01) in
             let sealed = aenc(sealing, get(note)) in
             Some(sealed)",
    );
    let case = outcome.diagnostics[0].case.as_deref().unwrap();
    assert!(case.contains("sec(peer)") && !case.contains("0x01"), "{case}");
}

#[test]
fn an_error_names_the_cases_that_it_turns_on_and_no_others() {
    let body = "case adec(get(key), x) { | Some m => output m | None => () }";
    let source = with_spares(3, "name spare# : nonce @ alice", "corr_case spare# in", body);
    let (outcome, _) = check(&source);
    let [error] = &outcome.diagnostics[..] else { panic!("{:?}", outcome.diagnostics) };
    assert_eq!(error.case.as_deref(), Some("when `key` is secret"));
}

/// Otherwise the crate would treat it as a secret, and decode each struct that holds it.
#[test]
fn a_public_kdf_output_is_public_to_the_compiler_without_a_split() {
    let secret_nodes = |splits: &str| {
        let (outcome, _) = check(&format!(
            "name own : DH @ alice
             name peer : DH
             nametype schedule = kdf {{ x y. True -> public nonce }}
             odh both : own, peer -> {{ salt info. True -> strict schedule }}
             def f(share : dhpk(peer)) @ alice : Data<adv> = {splits}
                 let shared = kdf<kdfkey; 0>(0x, dh_combine(share, get(own)), 0x) in
                 let mask = kdf<nonce; 0>(shared, 0x, 0x) in
                 mask"
        ));
        assert_eq!(outcome.verdict(), Verdict::Accepted, "{:?}", outcome.diagnostics);
        outcome.secrecy.values().map(|it| it.secret.len()).sum::<usize>()
    };
    assert_eq!(secret_nodes(""), secret_nodes("debug \"all\"; corr_case own in corr_case peer in"));
}

const PROGRAMS: usize = 30;

const SPLITS: [&str; 10] = [
    "corr_case key in",
    "corr_case root in",
    "corr_case stamp in",
    "corr_case note in",
    "corr_case pin when sec(root) in",
    "corr_case nameOf(get(pin)) in",
    "pcase is_safe[] in",
    "pcase sec(key) /\\ sec(stamp) in",
    "pcase x == 0x01 in",
    "pcase sec(pin) ==> x == 0x01 in",
];

const STEPS: [&str; 12] = [
    "let opened = adec(get(key), x) in",
    "let order = mac_vrfy(get(stamp), x, x) in",
    "let k = kdf<0;; enckey; 0>(get(root), 0x, 0x01) in let c = aenc(k, get(pin)) in output c;",
    "let k = kdf<0;; enckey; 0>(get(root), 0x, x) in",
    "let shown : if corr(key) then Data<adv> else Name(note) = get(note) in",
    "let shown : if is_safe[] then Name(pin) else Data<[pin] /\\ adv> = get(pin) in",
    "let u : Unit = case adec(get(key), x) { | Some m => () | None => () } in",
    "let maybe = Some<type Data<adv>>(get(note)) in",
    "let inner = (corr_case key in adec(get(key), x)) in",
    "choose_bv w | corr(note) /\\ w == x in",
    "assert (corr(key) ==> corr(note));",
    "false_elim in",
];

const ENDS: [&str; 5] = [
    "()",
    "case adec(get(key), x) { | Some m => let c = aenc(get(key), m) in output c | None => () }",
    "case mac_vrfy(get(stamp), x, x) { | Some m => output m | None => () }",
    "case adec(get(key), x) { | Some m => output m | None => () }",
    "if eq(x, 0x01) then assert (x != 0x02) else ()",
];

/// All that the checker hands on, but for the wording of errors.
fn results(outcome: &Outcome) -> String {
    let faults = BTreeSet::from_iter(outcome.diagnostics.iter().map(|it| (it.span, it.code)));
    let evidence = (outcome.verdict() == Verdict::Accepted).then_some(&outcome.secrecy);
    format!("{faults:?}\n{:?}\n{evidence:?}", outcome.assumptions)
}

/// A def with a `debug` command is split wherever that is written, which gives the reference. With
/// no split written, the verdict is the same too.
#[test]
fn waiting_for_a_rule_to_ask_changes_no_verdict_and_no_evidence() {
    let (mut rng, mut accepted) = (fastrand::Rng::with_seed(13), 0);
    for _ in 0..PROGRAMS {
        let mut lines = Vec::from_iter((0..4).map(|_| rng.choice(SPLITS).unwrap()));
        for _ in 0..2 {
            lines.insert(rng.usize(2..=lines.len()), rng.choice(STEPS).unwrap());
        }
        let body = format!("{}\n{}", lines.join("\n"), rng.choice(ENDS).unwrap());
        let [lazy, eager] = ["assert True", "debug \"all\""].map(|first| {
            check(&format!("def f(x : Data<adv>) @ alice : Unit = {first};\n{body}")).0
        });
        assert_eq!(results(&lazy), results(&eager), "{body}");
        lines.retain(|line| !SPLITS.contains(line));
        let (steps, end) = (lines.join("\n"), body.lines().last().unwrap());
        let bare = check(&format!("def f(x : Data<adv>) @ alice : Unit = {steps}\n{end}")).0;
        assert_eq!(bare.verdict(), lazy.verdict(), "{body}");
        accepted += usize::from(lazy.verdict() == Verdict::Accepted);
    }
    assert!((PROGRAMS / 5..PROGRAMS * 4 / 5).contains(&accepted), "{accepted} were accepted");
}

#[test]
fn a_case_of_a_kdf_call_is_shown_with_its_indices_bound_and_no_truism() {
    for payload in ["Name(memo<s>)", "Name(pin)"] {
        let (outcome, _) = check(&format!(
            r#"name memo<s> : nonce @ alice
            name own : DH @ alice
            name share<s> : DH @ alice
            odh agreed<s> : share<s>, own -> {{ salt info. info == "k" -> strict enckey {payload} }}
            def f(x : Data<adv>) @ alice : Option Unit =
                guard is_group_elem(x) in
                let k = kdf<enckey; 0>(0x, dh_combine(x, get(own)), "k") in
                output k; Some(())"#
        ));
        let case = outcome.diagnostics[0].case.as_deref();
        let expected = "when `exists i : idx. dh_combine(x, get(own)) == \
                        dh_combine(dhpk(get(share<i>)), get(own)) /\\ sec(share<i>) /\\ sec(own)` \
                        holds";
        assert_eq!(case, Some(expected), "{payload}");
    }
}
