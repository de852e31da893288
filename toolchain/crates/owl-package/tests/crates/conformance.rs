//! Every accepted conformance program.

use owl_needs::needs;
use owl_package::Crate;
use owl_validate::Plan;

use crate::support::{Unpacked, compile, conformance, sample, try_compile, verify, verus};

pub const FIRST_SIX: [&str; 6] = [
    "echo_server",
    "running_example",
    "encrypted_key",
    "mac",
    "toy_examples/dhke",
    "toy_examples/denning-sacco",
];

const NO_ROOM: &str = "the field `msg3_x1` must have 92 bytes, and this has 93 to 157 bytes";
const REFUSED: [(&str, &str); 6] = [
    // The field for a MAC has the length of the MAC's key.
    ("success/hash-lock.owl", "the field `_m` must have 64 bytes, and this has 32 bytes"),
    // The fields of the third message leave no room for the tag of the enum that is encrypted.
    ("success/otwayrees-indexed.owl", NO_ROOM),
    ("success/toy_examples/otwayrees-indexed.owl", NO_ROOM),
    // Each sends and parses a struct with two fields of no fixed length, so no decoder could find
    // where the first ends.
    (
        "success/ns-sym.owl",
        "the fields `msg1_A` and `msg1_B` of `msg1_AtoS` both have no fixed length",
    ),
    (
        "success/otwayrees-simple.owl",
        "the fields `_AA` and `_BA` of `kA_message_1` both have no fixed length",
    ),
    (
        "success/otwayrees.owl",
        "the fields `_AA` and `_BA` of `kA_message_1` both have no fixed length",
    ),
];

/// The crates of the accepted programs under a folder.
fn crates(folder: &str) -> Vec<(String, Crate)> {
    let table = std::fs::read_to_string(conformance("expected.tsv")).unwrap();
    let accepted = table.lines().filter_map(|row| Some(row.split_once("\taccept")?.0));
    let mut crates = Vec::new();
    for path in accepted.filter(|path| path.starts_with(folder)) {
        let outcome = try_compile(&conformance("programs").join(path));
        match (outcome, REFUSED.iter().find(|(refused, _)| *refused == path)) {
            (Ok(package), None) => {
                crates.push((path.trim_end_matches(".owl").replace('.', "-"), package))
            }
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
        Unpacked::sharing(&format!("success/{name}"), &compile(&sample(name)))
            .cargo("test --locked --test protocol");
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

#[needs(shared)]
#[test]
fn programs_whose_crates_would_do_the_wrong_thing_are_refused_with_the_cause() {
    for (path, cause) in [
        ("defaults/length-never-fits.owl", "always-fails 5: the field `size` must have 2 bytes"),
        ("defaults/abort-shows-a-secret-length.owl", "fails-on-a-secret 9: the payload of `Full`"),
        ("crates/seventh-index.owl", "not-supported 2: `a` has more than 6 indices"),
    ] {
        let refusal = try_compile(&conformance(path)).map(|package| package.name).unwrap_err();
        assert!(refusal.starts_with(cause), "{refusal}");
    }
}

#[needs(shared)]
#[test]
fn ghosts_look_alikes_and_funcs_get_the_right_crates() {
    let file = |program: &str, path: &str| {
        let package = compile(&conformance(&format!("crates/{program}.owl")));
        verify(&package, &Plan::Builtin);
        package.files[path].clone()
    };
    let code = file("ghost-in-a-plain-let", "src/code.rs");
    assert_eq!([code.matches("io.send(m,").count(), code.matches('?').count()], [2, 2], "{code}");
    let spec = file("names-that-swap", "src/spec.rs");
    let mut rows = spec.lines().map(str::trim).zip(spec.lines().skip(1).map(str::trim));
    assert!(
        rows.any(|(doc, field)| doc == "/// The name `k`." && field.starts_with("k: ")),
        "{spec}"
    );
    assert!(spec.contains("fn send_2[][][]() -> Secret"), "{spec}");
    let spec = file("one-function-two-methods", "src/spec.rs");
    assert_eq!(spec.matches("(input: ").count(), 1, "{spec}");
}
