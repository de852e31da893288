//! Every accepted conformance program.

use owl_needs::needs;
use owl_package::Crate;
use owl_validate::Plan;

use crate::support::{Unpacked, compile, conformance, sample, try_compile, verify, verus};

pub const FIRST_SIX: [&str; 6] =
    ["echo_server", "running_example", "encrypted_key", "mac", "toy_examples/dhke", "toy_examples/denning-sacco"];

/// Each sends and parses a struct with two fields of no fixed length, so no decoder could find where the first ends.
const REFUSED: [(&str, &str); 3] = [
    ("success/ns-sym.owl", "the fields `msg1_A` and `msg1_B` of `msg1_AtoS` both have no fixed length"),
    ("success/otwayrees-simple.owl", "the fields `_AA` and `_BA` of `kA_message_1` both have no fixed length"),
    ("success/otwayrees.owl", "the fields `_AA` and `_BA` of `kA_message_1` both have no fixed length"),
];

/// The crates of the accepted programs under a folder.
fn crates(folder: &str) -> Vec<(String, Crate)> {
    let table = std::fs::read_to_string(conformance("expected.tsv")).unwrap();
    let accepted = table.lines().filter_map(|row| Some(row.split_once("\taccept")?.0));
    let mut crates = Vec::new();
    for path in accepted.filter(|path| path.starts_with(folder)) {
        let outcome = try_compile(&conformance("programs").join(path));
        match (outcome, REFUSED.iter().find(|(refused, _)| *refused == path)) {
            (Ok(package), None) => crates.push((path.trim_end_matches(".owl").replace('.', "-"), package)),
            (Err(refusal), Some((_, reason))) if refusal.ends_with(reason) => {}
            (outcome, _) => panic!("{path}: {:?}", outcome.err()),
        }
    }
    assert!(!crates.is_empty());
    crates
}

#[needs(shared)]
#[test]
fn every_sample_compiles_and_is_validated() {
    crates("success/").iter().for_each(|(_, package)| verify(package, &Plan::Builtin));
}

#[needs(shared)]
#[test]
fn the_first_six_build_without_a_warning_and_pass_their_tests() {
    for name in FIRST_SIX {
        Unpacked::sharing(&format!("success/{name}"), &compile(&sample(name))).cargo("test --locked --test protocol");
    }
}

#[needs(shared, verus)]
#[test]
fn verus_accepts_the_first_six() {
    FIRST_SIX.iter().for_each(|name| verify(&compile(&sample(name)), &Plan::Verus(verus())));
}

#[needs(shared)]
#[test]
fn the_same_program_gives_the_same_files() {
    for name in ["toy_examples/kerberos", "toy_examples/ssh"] {
        assert!(compile(&sample(name)).files == compile(&sample(name)).files, "{name}");
    }
}

#[test]
#[ignore = "takes minutes"]
fn every_program_is_validated_is_clean_under_clippy_and_survives_fuzzing() {
    let mut complaints = String::new();
    for (place, package) in crates("") {
        verify(&package, &Plan::Builtin);
        let unpacked = Unpacked::sharing(&place, &package);
        let clippy = unpacked.command("clippy --locked --quiet").output().unwrap();
        complaints += &String::from_utf8_lossy(&clippy.stderr);
        print!("{place}: {}", unpacked.run(&["fuzz", "10000"]));
    }
    assert!(complaints.is_empty(), "{complaints}");
}
