//! Long chains of KDF tables, and what the proof cache knows of the `nametype`s in them.

use std::fs;

use owl_check::{Options, Outcome};
use owl_diagnostics::Verdict;

fn check(source: &str, options: &Options) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let names = "locality hub name pin : nonce @ hub name code : nonce @ hub\n";
    fs::write(folder.path().join("main.owl"), format!("{names}{source}")).unwrap();
    owl_resolve::on_large_stack(|| {
        let project = owl_resolve::load(&owl_resolve::Disk, folder.path(), None);
        assert_eq!(project.diagnostics, []);
        owl_check::check(project.program.as_ref().unwrap(), options, &|_| {})
    })
}

fn errors(source: &str) -> Vec<&'static str> {
    let outcome = check(source, &Options::default());
    outcome.diagnostics.iter().map(|diagnostic| diagnostic.code.name()).collect()
}

/// `{stem}0` protects `payload`, and each later table has `cases`, with the one before for `BELOW`.
fn tables(stem: &str, levels: usize, cases: &str, payload: &str) -> String {
    let mut text = format!("nametype {stem}0 = kdf {{ k n. True -> strict enckey {payload} }}\n");
    for level in 1..=levels {
        let cases = cases.replace("BELOW", &format!("{stem}{}", level - 1));
        text += &format!("nametype {stem}{level} = kdf {{ k n. {cases} }}\n");
    }
    text
}

const CHAIN: &str = "True -> strict BELOW";
/// Four ways lead down from each level.
const TREE: &str =
    "n == 0x -> strict BELOW || strict BELOW, n == 0x01 -> strict BELOW || strict BELOW";

/// Derives `key` from `root`, along the first output of each table.
fn descent(levels: usize) -> String {
    let step = "let key = kdf<0;; kdfkey; 0>(key, 0x, 0x) in\n";
    let last = "let key = kdf<0;; enckey; 0>(key, 0x, 0x) in\n";
    format!("let key = get(root) in\n{}{last}", step.repeat(levels))
}

#[test]
fn a_tree_of_tables_protects_only_its_payload() {
    let program = |secret: &str| {
        format!(
            "{} name root : T40 @ hub def send() @ hub requires sec(root) : Data<adv> = {} \
             aenc(key, get({secret}))",
            tables("T", 40, TREE, "Name(pin)"),
            descent(40)
        )
    };
    assert_eq!(errors(&program("pin")), [""; 0]);
    assert_eq!(errors(&program("code")), ["wrong-payload"]);
}

#[test]
fn a_key_cycle_is_found_at_the_bottom_of_a_tree() {
    let program = |payload| {
        let tables = tables("T", 40, TREE, payload);
        format!("name root {tables} name root : T40 @ hub def idle() @ hub : Unit = ()")
    };
    assert_eq!(errors(&program("Name(pin)")), [""; 0]);
    assert_eq!(errors(&program("Name(root)")), ["key-cycle"]);
}

#[test]
fn two_trees_are_compared_to_the_bottom() {
    let program = |payload| {
        format!(
            "{}{} def cast(key : Name(KDF<kdfkey; 0; T40>(0x, 0x, 0x))) @ hub : \
             Name(KDF<kdfkey; 0; U40>(0x, 0x, 0x)) = key",
            tables("T", 40, TREE, "Name(pin)"),
            tables("U", 40, TREE, payload)
        )
    };
    assert_eq!(errors(&program("Name(pin)")), [""; 0]);
    assert_eq!(errors(&program("Name(code)")), ["type-mismatch"]);
}

/// A first try unfolds fewer tables than this, so the proof needs the second.
#[test]
fn a_written_name_far_down_a_chain_gives_away_its_payload() {
    const LEVELS: usize = 20;
    let program = |unknown: Option<usize>| {
        let mut text = tables("T", LEVELS, CHAIN, "Name(pin)");
        text += &format!("name root : T{LEVELS} @ hub name key{LEVELS} = root\n");
        let mut secret = "sec(root)".to_owned();
        for level in (0..LEVELS).rev() {
            let above = format!("get(key{})", level + 1);
            text += &format!("name key{level} = KDF<kdfkey; 0; T{level}>({above}, 0x, 0x)\n");
            if unknown != Some(level) {
                secret += &format!(" /\\ sec(key{level})");
            }
        }
        let stolen = "corr(KDF<enckey; 0; enckey Name(pin)>(get(key0), 0x, 0x))";
        format!(
            "{text} def publish() @ hub requires {secret} /\\ {stolen} : Unit = output get(pin)"
        )
    };
    assert_eq!(errors(&program(None)), [""; 0]);
    assert_eq!(errors(&program(Some(2))), ["leak"]);
}

/// Z3 must follow the whole chain to see that it does not help, and it stops at a depth of 100.
#[test]
fn a_leak_at_the_end_of_a_long_chain_is_decided() {
    let program = format!(
        "{} name root : T120 @ hub def send() @ hub requires sec(root) : Unit = {} output key",
        tables("T", 120, CHAIN, "Name(pin)"),
        descent(120)
    );
    assert_eq!(errors(&program), ["leak"]);
}

#[test]
fn a_remembered_proof_does_not_outlive_a_name_type_that_it_unfolded() {
    let cache = tempfile::tempdir().unwrap();
    let options = Options { cache: Some(cache.path().into()), ..Options::default() };
    // The key is an argument, so no axiom says what lies below it.
    let program = |payload, spare| {
        format!(
            "{}{} name root = KDF<kdfkey; 0; T3>(0x, 0x, 0x) \
             def send(key : SecName(root)) @ hub : Data<adv> = {} aenc(key, get(pin)) \
             def step(key : SecName(root)) @ hub : Unit = \
             let next = kdf<0;; kdfkey; 0>(key, 0x, 0x) in ()",
            tables("T", 3, CHAIN, payload),
            tables("U", 0, CHAIN, spare),
            descent(3).replace("let key = get(root) in", "")
        )
    };
    let run = |payload, spare| {
        let outcome = check(&program(payload, spare), &options);
        (outcome.verdict(), outcome.defs.iter().map(|def| def.cached).collect::<Vec<_>>())
    };
    assert_eq!(run("Name(pin)", "Name(pin)"), (Verdict::Accepted, vec![false, false]));
    assert_eq!(run("Name(pin)", "Name(code)"), (Verdict::Accepted, vec![true, true]));
    assert_eq!(run("Name(code)", "Name(code)"), (Verdict::Rejected, vec![false, true]));
}
