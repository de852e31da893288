//! What an application can hand to a crate, and what it can reach there.

use owl_needs::needs;
use owl_validate::Plan;

use crate::support::{Unpacked, compile, fixture, try_compile_text, verify, verus};

/// Each attempt is the body of a function with these parameters, and must draw its error code.
fn refuses(unpacked: &Unpacked, imports: &str, params: &str, attempts: &[(&str, &str)]) {
    let functions = attempts
        .iter()
        .enumerate()
        .map(|(line, (attempt, _))| format!("fn attempt_{line}({params}) {{ {attempt} }}\n"));
    unpacked.add("tests/misuse.rs", &(functions.collect::<String>() + imports));
    let output =
        unpacked.command("build --locked --test misuse --message-format short").output().unwrap();
    let complaints = String::from_utf8(output.stderr).unwrap();
    for (line, (attempt, code)) in (1..).zip(attempts) {
        let is_refused = |complaint: &str| {
            complaint.starts_with(&format!("tests/misuse.rs:{line}:")) && complaint.contains(code)
        };
        assert!(
            complaints.lines().any(is_refused),
            "`{attempt}` should draw {code}:\n{complaints}"
        );
    }
}

#[test]
fn a_caller_cannot_read_a_secret_copy_a_session_or_reset_a_counter() {
    let attempts = [
        ("let _: &[u8] = &secret;", "E0308"),
        ("secret.0;", "E0616"),
        ("secret.bytes();", "E0599"),
        ("secret.to_dynamic();", "E0599"),
        ("secret == secret;", "E0369"),
        ("Public::from(secret);", "E0277"),
        ("session.clone();", "E0599"),
        ("session.counters.clear();", "E0616"),
        ("party.clone();", "E0599"),
        ("party.store;", "E0616"),
        ("let _: keys::MacKey<32> = key;", "E0308"),
    ];
    let unpacked = Unpacked::sharing("channel-misuse", &compile(&fixture("channel")));
    let params = "secret: Secret, mut session: Session, party: channel::parties::writer::Party, \
                  key: keys::EncKey";
    refuses(&unpacked, "use channel::runtime::*;\n", params, &attempts);
}

#[test]
fn every_path_to_a_primitive_or_a_token_goes_through_danger() {
    let attempts = [
        ("channel::runtime::rt::empty();", "E0603"),
        ("owl_runtime::rt::empty();", "E0603"),
        ("owl_runtime::prelude::rt::empty();", "E0433"),
        ("channel::rt::empty();", "E0433"),
        ("channel::spec::rt::empty();", "E0603"),
        ("channel::code::rt::empty();", "E0603"),
        ("let _: owl_runtime::Io;", "E0603"),
        ("let _: channel::code::Io;", "E0603"),
        ("let _: owl_runtime::native::Secret;", "E0603"),
        ("let _: owl_runtime::vstd::raw_ptr::Provenance;", "E0433"),
        ("fn open(text: impl owl_runtime::Text) {}", "E0603"),
        ("fn forge(value: impl owl_runtime::Reflect) {}", "E0603"),
        ("owl_runtime::audit::watch(None);", "E0603"),
        ("let mut all = channel::parties::PROTOCOL; all.defs = &[];", "E0616"),
        ("owl_runtime::interface! {}", "E0433"),
    ];
    refuses(&Unpacked::sharing("channel-paths", &compile(&fixture("channel"))), "", "", &attempts);
}

#[test]
fn a_caller_cannot_forge_a_result_or_call_a_def_that_needs_a_proof() {
    let attempts = [
        ("Ticket { serial: bytes };", "E0560"),
        ("party.show(near, &boundary::spec::Ticket { serial: bytes });", "E0308"),
        ("party.after_early(near, session, &bytes);", "E0308"),
        ("ticket.stamp;", "E0616"),
        ("let _: Ticket = Default::default();", "E0277"),
        ("party.pay(near);", "E0599"),
    ];
    let unpacked = Unpacked::sharing("boundary-misuse", &compile(&fixture("boundary")));
    let imports = "use boundary::{Ticket, parties::vault::Party, runtime::{*, network::Memory}};\n";
    let params = "mut party: Party, near: &mut Memory, session: &mut Session, mut ticket: Ticket, \
                  bytes: Public";
    refuses(&unpacked, imports, params, &attempts);
    refuses(&unpacked, imports, params, &[("ticket.serial = bytes;", "E0594")]);
}

#[test]
fn entry_points_hold_an_application_to_each_signature() {
    let package = compile(&fixture("boundary"));
    verify(&package, &Plan::Builtin);
    let unpacked = Unpacked::sharing("boundary", &package);
    unpacked.copy(&fixture("boundary/entries.rs"), "tests/entries.rs");
    unpacked.cargo("test --locked --test entries");
    unpacked.cargo("clippy --locked");
}

#[test]
fn a_long_requirement_is_tested_and_one_too_deep_to_compile_keeps_its_def_closed() {
    let choices =
        Vec::from_iter((0..500).map(|number| format!("x == 0x{number:04x}"))).join(" \\/ ");
    let program = format!(
        "locality a
        def long(x : Data<adv>) @ a requires {choices} : Unit = ()
        def deep(x : Data<adv>) @ a requires {0}x{1} == {0}0x00{1} : Unit = ()
        def both() @ a : Unit = call long(0x0000); call deep(0x00)",
        "crh(".repeat(100),
        ")".repeat(100),
    );
    let package = try_compile_text(&program, "").unwrap();
    assert!(
        ["entry fn long[", "inner fn deep["]
            .iter()
            .all(|row| package.files["src/spec.rs"].contains(row))
    );
    verify(&package, &Plan::Builtin);
    Unpacked::sharing("long-requirement", &package).cargo("build --locked");
}

#[needs(verus)]
#[test]
fn verus_accepts_a_crate_with_every_kind_of_entry_point() {
    verify(&compile(&fixture("boundary")), &Plan::Both(verus()));
}

#[test]
fn a_value_that_is_kept_holds_no_key_and_no_large_buffer() {
    let unpacked = Unpacked::sharing("keepsake", &compile(&fixture("keepsake")));
    unpacked.copy(&fixture("keepsake/memory.rs"), "tests/memory.rs");
    unpacked.cargo("test --locked --test memory");
}
