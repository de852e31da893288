//! What holds of a check as a whole: its solver, its cache, its threads and its report.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;

use owl_check::{DefStatus, Options, Outcome, Pool};
use owl_diagnostics::Verdict;

const KEYS: &str = "
locality alice
name note : nonce @ alice
name key : enckey Name(note) @ alice
";

const THREE_DEFS: &str = "
def wrap() @ alice : Data<adv> = aenc(get(key), get(note))
def send() @ alice : Unit = let sealed = call wrap() in output sealed
def measure(x : Data<adv>) @ alice : Unit = assert (length(x ++ 0x00) == length(x) + 1)
";

fn check(source: &str, options: &Options) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("main.owl"), format!("{KEYS}{source}")).unwrap();
    owl_resolve::on_large_stack(|| {
        let project = owl_resolve::load(&owl_resolve::Disk, folder.path(), None);
        assert_eq!(project.diagnostics, []);
        owl_check::check(project.program.as_ref().unwrap(), options, &|_| {})
    })
}

fn codes(outcome: &Outcome) -> Vec<&str> {
    outcome.diagnostics.iter().map(|diagnostic| diagnostic.code.name()).collect()
}

#[test]
fn a_solver_that_dies_or_talks_nonsense_decides_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let scripts = [
        "exit 0",
        "read line; kill -9 $$",
        "echo unsat",
        "exec yes unsat",
        "echo '(error \"no\")'; exec cat",
    ];
    for (number, script) in scripts.iter().enumerate() {
        let path = folder.path().join(number.to_string());
        fs::write(&path, format!("#!/bin/sh\n{script}\n")).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    }
    // The last one does not exist.
    for number in 0..=scripts.len() {
        let solvers = Arc::new(Pool::new(folder.path().join(number.to_string())));
        let outcome = check(THREE_DEFS, &Options { solvers, ..Options::default() });
        assert_eq!((outcome.verdict(), codes(&outcome)[0]), (Verdict::Undecided, "solver-failed"));
    }
}

#[test]
fn an_exhausted_budget_is_undecided_says_how_to_raise_it_and_is_not_remembered() {
    let cache = tempfile::tempdir().unwrap();
    let options = Options { cache: Some(cache.path().into()), ..Options::default() };
    let outcome = check(THREE_DEFS, &Options { budget: Some(1), ..options.clone() });
    assert_eq!(
        (outcome.verdict(), codes(&outcome)),
        (Verdict::Undecided, vec!["budget-exhausted"])
    );
    assert!(outcome.diagnostics[0].help.as_ref().unwrap().contains("--budget"));
    let outcome = check(THREE_DEFS, &options);
    assert_eq!((outcome.verdict(), outcome.defs[2].cached), (Verdict::Accepted, false));
}

#[test]
fn a_cancelled_check_is_undecided() {
    let outcome =
        check(THREE_DEFS, &Options { cancel: Arc::new(true.into()), ..Options::default() });
    assert_eq!((outcome.verdict(), codes(&outcome)[0]), (Verdict::Undecided, "partial-check"));
}

#[test]
fn the_cache_spares_exactly_the_defs_that_an_edit_cannot_affect() {
    let cache = tempfile::tempdir().unwrap();
    let options = Options { cache: Some(cache.path().into()), ..Options::default() };
    let cached = |source: &str| {
        check(source, &options).defs.iter().map(|def| def.cached).collect::<Vec<_>>()
    };
    assert_eq!(cached(THREE_DEFS), [false; 3]);
    assert_eq!(cached(&format!("// moved\n\n{THREE_DEFS}")), [true; 3]);
    assert_eq!(
        cached(&THREE_DEFS.replace("aenc(get(key), get(note))", "0x01")),
        [false, true, true]
    );
    assert_eq!(
        cached(&THREE_DEFS.replace("Data<adv> =", "Data<adv> |cipherlen(|nonce|)| =")),
        [false, false, true]
    );
    assert_eq!(cached(THREE_DEFS), [true, false, true]);
    // Only a proof that asked for the axioms about a name depends on a new one.
    let publish = "def publish() @ alice requires corr(key) : Unit = output get(note)";
    assert_eq!(cached(&format!("{THREE_DEFS}{publish}")), [true, true, true, false]);
    assert_eq!(
        cached(&format!("corr [note] ==> [key]\n{THREE_DEFS}{publish}")),
        [true, true, true, false]
    );
}

#[test]
fn a_remembered_proof_does_not_outlive_what_it_rests_on() {
    let cache = tempfile::tempdir().unwrap();
    let options = Options { cache: Some(cache.path().into()), ..Options::default() };
    let publish = "def publish() @ alice : Unit = output get(note)";
    let relay = "def source() @ alice : Data<adv>\ndef relay() @ alice : Unit = let x = call \
                 source() in output x";
    let sized = "name box : enckey Data<[note]> @ alice\ndef idle() @ alice : Unit = ()";
    for (sound, edited) in [
        (format!("corr adv ==> [note]\n{publish}"), publish.to_owned()),
        (
            format!("module M = {{ corr adv ==> [note] }}\n{publish}"),
            format!("module type M = {{ corr adv ==> [note] }}\n{publish}"),
        ),
        (relay.to_owned(), relay.replace("Data<adv>", "Name(note)")),
        (format!("corr adv ==> [note]\n{sized}"), sized.to_owned()),
    ] {
        assert_eq!(check(&sound, &options).verdict(), Verdict::Accepted, "{sound}");
        assert_eq!(check(&edited, &options).verdict(), Verdict::Rejected, "{edited}");
        assert_eq!(
            check(&edited, &Options { lax: true, ..options.clone() }).verdict(),
            Verdict::Undecided
        );
        assert_eq!(check(&edited, &options).verdict(), Verdict::Rejected, "{edited}");
    }
}

#[test]
fn a_remembered_proof_keeps_its_assumptions_at_their_new_places() {
    let cache = tempfile::tempdir().unwrap();
    let options = Options { cache: Some(cache.path().into()), ..Options::default() };
    let source = "def hope() @ alice : Unit = output 0x00; admit";
    let [first, second] = [source, &format!("   {source}")].map(|source| check(source, &options));
    assert!(second.defs[0].cached);
    assert_eq!(second.assumptions[0].kind, "admit");
    assert_eq!(second.assumptions[0].span.start, first.assumptions[0].span.start + 3);
}

#[test]
fn the_outcome_is_the_same_on_any_number_of_threads_and_no_branch_is_lost() {
    let names: String = (0..3).map(|n| format!("name side{n} : nonce @ alice\n")).collect();
    let heavy = "output 0x00;\n".repeat(450);
    let source = format!(
        "{names}def wide() @ alice : Unit = corr_case side0 in corr_case side1 in corr_case side2 in {heavy}
            assert (corr(side0) \\/ sec(side1) \\/ corr(side2)); output get(side1)\n{THREE_DEFS}"
    );
    let [one, many] = [1, 4]
        .map(|threads| check(&source, &Options { threads: Some(threads), ..Options::default() }));
    assert_eq!(codes(&one), ["unproved-assertion", "leak"]);
    assert_eq!(one.diagnostics, many.diagnostics);
    let case = "when `side0` is secret, `side1` is corrupt and `side2` is secret";
    assert_eq!(one.diagnostics[0].case.as_deref(), Some(case));
}

#[test]
fn a_partial_check_is_no_proof() {
    let outcome =
        check(THREE_DEFS, &Options { only_def: Some("send".into()), ..Options::default() });
    assert_eq!((outcome.verdict(), codes(&outcome)), (Verdict::Undecided, vec!["partial-check"]));
    let statuses: Vec<_> = outcome.defs.iter().map(|def| def.status).collect();
    assert_eq!(statuses, [DefStatus::Skipped, DefStatus::Proved, DefStatus::Skipped]);
}

#[test]
fn the_report_gives_the_least_corruptions_that_expose_each_name() {
    let source = format!(
        "name left : nonce @ alice
         name right<i> : nonce @ alice
         name greeting : nonce @ alice
         name root : kdf {{ x y. True -> enckey Name(left) }} @ alice
         corr<i> [left] /\\ [right<i>] ==> [key]
         corr adv ==> [greeting]
         {THREE_DEFS}"
    );
    let outcome = check(&source, &Options::default());
    assert_eq!(outcome.diagnostics, []);
    let exposure = |name: &str| {
        let report = outcome.names.iter().find(|report| report.name == name).unwrap();
        (
            report.always_public,
            report.falls_with.iter().map(|cause| cause.join(" & ")).collect::<Vec<_>>().join(" | "),
        )
    };
    assert_eq!(exposure("note"), (false, "key | left & right<i> | right<i> & KDF(root)".into()));
    assert_eq!(exposure("right<i>"), (false, String::new()));
    assert_eq!(exposure("greeting"), (true, String::new()));
}

#[test]
fn the_report_follows_corruption_through_derived_keys() {
    let root = "name pin : nonce @ alice
        name root : kdf { x y. True -> strict enckey Name(pin) || public nonce } @ alice
        name derived = KDF<enckey || nonce; 0; enckey Name(pin)>(get(root), 0x, 0x)";
    let exposure = |rest: &str| {
        let outcome = check(&format!("{root}\n{rest}"), &Options::default());
        ["root", "pin"].map(|name| {
            let report = outcome.names.iter().find(|report| report.name == name).unwrap();
            if report.always_public {
                "always".to_owned()
            } else {
                report.falls_with.concat().join(" ")
            }
        })
    };
    assert_eq!(exposure(""), ["", ""]);
    assert_eq!(exposure("name wrapper : enckey Name(derived) @ alice"), ["wrapper", "wrapper"]);
    assert_eq!(exposure("corr [derived] ==> [pin]"), ["", "root"]);
    assert_eq!(
        exposure("corr [x] adv ==> [KDF<enckey; 0; nonce>(x, 0x, 0x)]"),
        ["always", "always"]
    );
    assert_eq!(
        exposure("corr [KDF<enckey || nonce; 1; nonce>(get(root), 0x, 0x)] ==> [pin]"),
        ["", "always"]
    );
    let beside_a_salt = "name salt : nonce @ alice
        name dual : dualkdf { x y. True -> public nonce } @ alice
        corr [KDF<nonce; 0; nonce>(get(salt), get(dual), 0x)] ==> [pin]";
    assert_eq!(exposure(beside_a_salt), ["", "always"]);
    let for_every_material = "name other : kdf { x y. True -> nonce } @ alice
        corr [x] [key] ==> [KDF<enckey; 0; nonce>(x, get(other), 0x)]";
    assert_eq!(exposure(for_every_material), ["key", "key"]);
    let without_a_table = "corr [x] [key] ==> [KDF<nonce || nonce || nonce; 2; nonce>(x, 0x, 0x)]
        corr [KDF<nonce || nonce || nonce; 2; nonce>(get(note), 0x, 0x)] ==> [pin]";
    assert_eq!(exposure(without_a_table), ["", "key KDF(note)"]);
    assert_eq!(exposure("corr [key] ==> ghost"), ["key", "key"]);
}

#[test]
fn long_and_doubling_concatenations_are_decided() {
    let pieces: Vec<_> = (0..30).map(|n| format!("crh(x ++ 0x{n:02})")).collect();
    let (left, right) =
        (pieces.join(" ++ "), format!("{}{}", pieces.join(" ++ ("), ")".repeat(29)));
    let doubling = "let x = x ++ x in ".repeat(40);
    let source = format!(
        "def brackets(x : Data<adv>) @ alice : Unit = assert ({left} == {right}); assert (length({left}) == 1)
         def doubles(x : Data<adv>) @ alice : Unit = {doubling} assert (x == 0x)"
    );
    let outcome = check(&source, &Options::default());
    assert_eq!(codes(&outcome), ["unproved-assertion"; 2]);
    assert!(outcome.diagnostics[0].message.starts_with("this asserts `length("));
}

#[test]
fn a_very_long_def_still_uses_its_oldest_facts() {
    let filler =
        "input x in let y = x ++ 0x00 in assert (length(y) == length(x) + 1);\n".repeat(150);
    let source = |last: &str| {
        format!(
            "struct framed {{ tag : Data<adv> |4| }}
             def long(a : Data<adv>, b : Data<adv>) @ alice requires a == b /\\ length(b) == 4 : framed =
             {filler} let made = framed(a) in {last}"
        )
    };
    assert_eq!(check(&source("made"), &Options::default()).diagnostics, []);
    assert_eq!(codes(&check(&source("output get(note); made"), &Options::default())), ["leak"]);
}

#[test]
fn errors_after_a_failed_binding_are_reported_unless_they_only_echo_it() {
    let source = "
        def needs(x : Name(note)) @ alice : Lemma { 0x01 == 0x02 }
        def careless() @ alice : Unit =
            let sealed = aenc(get(key), get(key)) in
            let again = aenc(get(key), sealed ++ 0x00) in
            assert (length(again) == 1);
            output get(note);
            call needs(0x00);
            assert False";
    assert_eq!(
        codes(&check(source, &Options::default())),
        ["wrong-payload", "leak", "type-mismatch"]
    );
}

#[test]
fn a_call_is_proved_again_when_its_callee_moves_to_a_module_with_another_meaning_of_in_odh() {
    let cache = tempfile::tempdir().unwrap();
    let options = Options { cache: Some(cache.path().into()), ..Options::default() };
    let module = "module Keys = { name a : DH\nname b : DH\nodh both : a, b -> { s n. True -> \
                  strict nonce }";
    let callee = |path| {
        format!(
            "def show() @ alice requires !in_odh(0x, dh_combine(dhpk(get({path}a)), \
             get({path}b)), 0x) : Unit = ()"
        )
    };
    let outside =
        format!("{module} }}\n{}\ndef main() @ alice : Unit = call show()", callee("Keys."));
    let inside =
        format!("{module}\n{} }}\ndef main() @ alice : Unit = call Keys.show()", callee(""));
    assert_eq!(check(&outside, &options).verdict(), Verdict::Accepted);
    assert!(codes(&check(&inside, &options)).contains(&"unmet-requires"));
}

#[test]
fn a_remembered_declaration_rests_on_a_tag_that_an_earlier_one_also_used() {
    let cache = tempfile::tempdir().unwrap();
    let options = Options { cache: Some(cache.path().into()), ..Options::default() };
    let source = "enum first { | Middle | Zed }\nenum second { | Dull | Base }
        name warm : kdf { k n. n == Middle() -> nonce, n == 0x0000 /\\ Dull?(n) /\\ n != Middle() -> nonce } @ alice
        name root : kdf { k n. n == Middle() -> strict nonce, n == Dull() -> public nonce } @ alice
        def idle() @ alice : Unit = ()";
    assert_eq!(check(source, &options).verdict(), Verdict::Accepted);
    assert_eq!(codes(&check(&source.replace("Zed", "Able"), &options)), ["overlapping-cases"]);
}

#[test]
fn no_budget_rejects_a_secure_program() {
    let examples = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../examples");
    for example in ["signed-diffie-hellman", "ssh-key-exchange", "hash-lock"] {
        owl_resolve::on_large_stack(|| {
            let project = owl_resolve::load(&owl_resolve::Disk, &examples.join(example), None);
            let verdicts = [1, 100, 1_000, 5_000, 1_000_000].map(|budget| {
                let options = Options { budget: Some(budget), ..Options::default() };
                owl_check::check(project.program.as_ref().unwrap(), &options, &|_| {}).verdict()
            });
            assert!(!verdicts.contains(&Verdict::Rejected), "{example}: {verdicts:?}");
            assert_eq!(
                (verdicts[0], verdicts[4]),
                (Verdict::Undecided, Verdict::Accepted),
                "{example}"
            );
        });
    }
}

#[test]
fn only_a_tag_or_a_counter_is_too_short_for_a_name() {
    use owl_resolve::ir::LengthConstant::{self, Counter, Tag};
    use owl_resolve::suite::{Aead, Mac, Suite};
    let smallest = Suite { aead: Aead::Aes128Gcm, mac: Mac::Blake2s128, ..Suite::DEFAULT };
    let short: Vec<_> = LengthConstant::all().filter(|&it| smallest.size(it) < 16).collect();
    assert_eq!(short, [Tag, Counter]);
}
