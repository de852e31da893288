//! `src/spec.rs` as its reader meets it.

use owl_validate::Plan;
use serde_json::Value;

use crate::support::{Unpacked, compile, in_package, try_compile_text, verify};

/// The lines of a def, without its comments.
fn steps<'a>(spec: &'a str, def: &str) -> Vec<&'a str> {
    let lines = spec.lines().skip_while(|line| !line.starts_with(&format!("def {def}("))).skip(1);
    let lines = lines.take_while(|line| *line != "}");
    lines.map(|line| &line[4..]).filter(|line| !line.trim_start().starts_with("//")).collect()
}

#[test]
fn the_manual_quotes_the_channel_as_it_is_printed() {
    let package = compile(&in_package("../../../examples/encrypted-channel"));
    let manual = std::fs::read_to_string(in_package("../../../docs/verification.md")).unwrap();
    let excerpt = manual.split_once("```rust\n").unwrap().1.split_once("```").unwrap().0;
    assert!(excerpt.contains("def ask() {") && package.files["src/spec.rs"].contains(excerpt));
}

#[test]
fn each_quoted_line_is_the_programs_and_the_map_agrees() {
    let package = compile(&in_package("../../../examples/encrypted-channel"));
    let source = Vec::from_iter(package.files["owl/main.owl"].lines());
    let map: Value = serde_json::from_str(&package.files["owl-map.json"]).unwrap();
    let mut quoted = 0;
    for (line, number) in package.files["src/spec.rs"].lines().zip(1..) {
        let Some(rest) = line.trim_start().strip_prefix("// main.owl:") else { continue };
        let (place, text) = rest.split_once("  ").unwrap();
        let place: usize = place.parse().unwrap();
        assert_eq!(source[place - 1].trim(), text);
        let entry = map["entries"].as_array().unwrap().iter().find(|it| it["line"] == place);
        assert!(entry.unwrap()["spec"].as_array().unwrap().contains(&number.into()), "{line}");
        quoted += 1;
    }
    assert!(quoted > 15);
}

#[test]
fn a_run_of_guards_and_parses_stays_at_one_depth() {
    let opening = "input x in parse x as pair(a, b) in { guard eq(a, b) in\n".repeat(20);
    let program = format!(
        "locality node struct pair {{ left : Data<adv> |1|, right : Data<adv> }}
        def f() @ node : Option Data<adv> = {opening} Some(b) {}",
        "} otherwise None()\n".repeat(20)
    );
    let package = try_compile_text(&program, "").unwrap();
    let round = [
        "let (x, _) = io.receive();",
        "let Some(Pair { left: a, right: b }) = decode_pair(x) else { return None; };",
        "if !equal(a, b) { return None; }",
    ];
    let expected = [round.repeat(20), vec!["return Some(b);"]].concat();
    assert_eq!(steps(&package.files["src/spec.rs"], "f"), expected);
    verify(&package, &Plan::Builtin);
}

#[test]
fn a_name_is_not_used_again_while_its_first_value_is_needed() {
    let program = "locality node
        def f(x : Data<adv>) @ node : Unit =
            let kept = x in
            let x = crh(x) in
            let io = x ++ kept in
            let x = crh(io) in
            output x";
    let package = try_compile_text(program, "").unwrap();
    let expected = [
        "let x_2 = hash(Hash::Blake2s, x);",
        "let io_2 = concat(x_2, x);",
        "let x = hash(Hash::Blake2s, io_2);",
        "io.send(x, anywhere());",
        "return ();",
    ];
    assert_eq!(steps(&package.files["src/spec.rs"], "f"), expected);
    verify(&package, &Plan::Builtin);
}

#[test]
fn quoted_text_cannot_leave_its_comment_or_turn_it_round() {
    let program = format!(
        "locality node
        def f() @ node : Unit =
            output 0x01; /* \u{200f} \u{200b} \u{2028} \u{85} \u{1b} \u{c} }} io.send(); */
            output 0x02; output 0x03 // */ {}",
        "long ".repeat(10_000)
    );
    let package = try_compile_text(&program, "").unwrap();
    let spec = &package.files["src/spec.rs"];
    assert!(
        spec.contains(r"/* \u{200f} \u{200b} \u{2028} \u{85} \u{1b} } io.send(); */"),
        "{spec}"
    );
    assert!(spec.chars().all(|c| matches!(c, ' '..='~' | '\n' | '…')));
    assert!(spec.len() < 10_000 && spec.lines().all(|line| line.chars().count() <= 100));
    assert_eq!(steps(spec, "f").len(), 4);
    verify(&package, &Plan::Builtin);
    Unpacked::sharing("quoted", &package).cargo("check --locked");
}
