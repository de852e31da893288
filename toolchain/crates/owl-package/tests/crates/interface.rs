//! Generated crates as a Rust programmer meets them. The tests under `programs/` are copied into
//! their crates.

use std::process::Command;

use owl_needs::needs;
use owl_validate::Plan;

use crate::support::{Unpacked, compile, fixture, in_package, succeeded, verify, verus};

#[test]
fn a_crate_stands_alone_passes_its_tests_and_allocates_nothing_for_a_packet() {
    let unpacked = Unpacked::whole("channel-whole", &compile(&fixture("channel")));
    unpacked.copy(&fixture("channel/common.rs"), "tests/common/mod.rs");
    unpacked.copy(&fixture("channel/api.rs"), "tests/api.rs");
    unpacked.copy(&fixture("channel/allocations.rs"), "tests/allocations.rs");
    // The workspace takes in the runtime, with its published vectors.
    unpacked.cargo("test --locked --workspace --features kem");
}

#[test]
fn the_code_that_a_crate_carries_comes_with_its_licence() {
    let package = compile(&fixture("channel"));
    for folder in ["runtime", "harness"] {
        let file = |name| &package.files[&format!("{folder}/{name}")];
        assert!(file("Cargo.toml").contains(r#"license = "MIT OR Apache-2.0""#));
        assert!(file("LICENSE-MIT").starts_with("MIT License"));
        assert!(file("LICENSE-APACHE").contains("Version 2.0, January 2004"));
    }
}

#[test]
fn the_runtime_the_harness_and_the_documentation_are_clean() {
    for (name, features) in [("channel", ""), ("awkward", " --features kem")] {
        let unpacked = Unpacked::whole(&format!("{name}-lints"), &compile(&fixture(name)));
        unpacked.cargo(&format!("clippy --locked --workspace --all-targets{features}"));
        unpacked.cargo(&format!("doc --locked --workspace --no-deps{features}"));
        unpacked.cargo("fmt --all --check");
    }
}

#[test]
fn awkward_names_and_every_format_work() {
    let package = compile(&fixture("awkward"));
    verify(&package, &Plan::Builtin);
    let unpacked = Unpacked::sharing("awkward", &package);
    unpacked.copy(&fixture("awkward/formats.rs"), "tests/formats.rs");
    unpacked.cargo("test --locked --tests");
}

#[test]
fn a_format_of_very_many_shapes_is_verified_a_part_at_a_time() {
    let package = compile(&fixture("shapes"));
    assert!(package.files["src/proofs.rs"].contains("proof fn options_is_read_back("));
    verify(&package, &Plan::Builtin);
    Unpacked::sharing("shapes", &package).cargo("clippy --locked");
}

#[needs(verus)]
#[test]
fn verus_accepts_awkward_names_and_very_many_shapes() {
    for name in ["awkward", "shapes"] {
        verify(&compile(&fixture(name)), &Plan::Verus(verus()));
    }
}

#[test]
fn the_widest_and_longest_programs_that_compile_also_build() {
    let joined = |count, item: &dyn Fn(usize) -> String, mark| {
        Vec::from_iter((0..count).map(item)).join(mark)
    };
    let program = format!(
        "locality a
        struct wide {{ {} }}
        enum many {{ {} }}
        def read() @ a : Unit = input x in parse x as wide({}) in output c7() otherwise ()
        def long(x : Data<adv>) @ a : Unit = {}; output {}",
        joined(52, &|n| format!("f{n} : Data<adv> |1|"), ", "),
        joined(255, &|n| format!("| c{n}"), " "),
        joined(52, &|_| "_".into(), ", "),
        joined(999, &|_| "output x".into(), "; "),
        joined(56, &|_| "x".into(), " ++ "),
    );
    Unpacked::sharing("largest", &crate::support::try_compile_text(&program, "").unwrap())
        .cargo("build --locked");
}

#[test]
fn a_ciphertext_is_written_into_its_message_and_a_derivation_is_shared() {
    let channel = &compile(&fixture("channel")).files["src/code.rs"];
    assert!(
        channel.contains("io.send(&rt::seal_after(") && channel.contains("io.unseal_in_place(")
    );
    let program = "locality a
        name k : kdf {ikm info. True -> enckey Data<adv> || enckey Data<adv>} @ a
        def f() @ a : Unit =
            let first = kdf<0;;enckey || enckey;0>(get(k), 0x, 0x) in
            let second = kdf<0;;enckey || enckey;1>(get(k), 0x, 0x) in
            corr_case k in
            let one = aenc(first, 0x) in
            let two = aenc(second, 0x) in
            output one; output two";
    let package = crate::support::try_compile_text(program, "").unwrap();
    verify(&package, &Plan::Builtin);
    assert_eq!(
        ["src/spec.rs", "src/code.rs"].map(|file| package.files[file].matches("kdf(").count()),
        [1, 1]
    );
}

#[test]
fn the_manuals_program_runs() {
    let page = std::fs::read_to_string(in_package("../../../docs/crate.md")).unwrap();
    let (program, _) = page.split_once("```rust\n").unwrap().1.split_once("```").unwrap();
    let unpacked =
        Unpacked::sharing("manual", &compile(&in_package("../../../examples/encrypted-channel")));
    unpacked.add("examples/manual.rs", program);
    succeeded(
        "the manual's program",
        Command::new(unpacked.example("manual", "")).output().unwrap(),
    );
}
