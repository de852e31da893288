//! The widest and deepest formats that the docs allow: they verify, build and round-trip.

use owl_validate::Plan;

use crate::support::{Unpacked, try_compile_text, verify};

const MOST: usize = 255;

fn listed(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(item)).join(separator)
}

/// The type of a field, a value of it, and that value's bytes in hexadecimal.
fn field(number: usize) -> [String; 3] {
    let byte = format!("{number:02x}");
    let (ty, value, bytes) = match number % 7 {
        0 => ("Data<adv> |2|", "0x@@", "@@"),
        1 => ("Const(0x@)", "0x@", "@"),
        2 => ("Option (Data<adv> |1|)", "Some(one)", "0209"),
        3 => ("Bool<adv>", "true", "01"),
        4 => ("Unit", "()", ""),
        5 => ("Option (Data<adv> |3|)", "None<type Data<adv> |3|>()", "01"),
        _ => ("Data<adv> |1|", "0x@", "@"),
    };
    [ty, value, bytes].map(|text| text.replace('@', &byte))
}

/// `a` sends the value, and `b` takes it apart and sends what `relay` makes of it.
fn exchange(declarations: &str, value: &str, relay: &str) -> String {
    format!(
        "locality a locality b {declarations}
        def start() @ a : Unit =
            let one : Data<adv> |1| = 0x09 in output {value} to endpoint(b); input back in ()
        def relay() @ b : Unit = input bytes in {relay}"
    )
}

/// A program, and the bytes of both its messages.
fn wide_struct() -> (String, String) {
    let column = |at: usize, separator| listed(MOST - 1, separator, |n| field(n)[at].clone());
    let declared = listed(MOST - 1, ", ", |n| format!("f{n} : {}", field(n)[0]));
    let names = listed(MOST, ", ", |n| format!("x{n}"));
    let program = exchange(
        &format!("struct wide {{ {declared}, rest : Data<adv> }}"),
        &format!("wide({}, 0xabcdef)", column(1, ", ")),
        &format!("parse bytes as wide({names}) in {{ output wide({names}) }} otherwise ()"),
    );
    (program, column(2, "") + "abcdef")
}

fn wide_enum() -> (String, String) {
    let cases = listed(MOST, " ", |n| format!("| C{n:03} (Data<adv> |{}|)", 1 + n % 2));
    let arms = listed(MOST, " ", |n| format!("| C{n:03} x => output C{n:03}(x)"));
    let program = exchange(
        &format!("enum wide {{ {cases} }}"),
        "C254(one)",
        &format!("case bytes as wide {{ {arms} otherwise => () }}"),
    );
    (program, "ff09".into())
}

/// The deepest type ends the first section of a wide struct, where it lies under the most pairs.
fn deep_struct() -> (String, String) {
    let levels =
        listed(54, " ", |n| format!("struct t{} {{ v{n} : Const(0x07), i{n} : t{n} }}", n + 1));
    let inner = (1..=54).fold("one".to_owned(), |inner, n| format!("t{n}(0x07, {inner})"));
    let of_field = |n, deep: &str, plain: &str| if n == 15 { deep } else { plain }.to_owned();
    let declared = listed(17, ", ", |n| format!("f{n} : {}", of_field(n, "t54", "t0")));
    let names = listed(17, ", ", |n| format!("x{n}"));
    let program = exchange(
        &format!("type t0 = Data<adv> |1| {levels} struct deep {{ {declared} }}"),
        &format!("deep({})", listed(17, ", ", |n| of_field(n, &inner, "one"))),
        &format!("parse bytes as deep({names}) in {{ output deep({names}) }} otherwise ()"),
    );
    (program, format!("{}{}0909", "09".repeat(15), "07".repeat(54)))
}

#[track_caller]
fn round_trips(place: &str, (program, bytes): (String, String)) {
    let package = try_compile_text(&program, "").unwrap();
    verify(&package, &Plan::Builtin);
    let trace = Unpacked::sharing(place, &package).report("trace");
    assert_eq!(trace["completed"], true, "{trace}");
    let sent = trace["messages"].as_array().unwrap().iter().map(|message| &message["bytes"]);
    assert_eq!(Vec::from_iter(sent), [&bytes, &bytes]);
}

#[test]
fn a_struct_of_255_fields_round_trips() {
    round_trips("wide-struct", wide_struct());
}

#[test]
fn an_enum_of_255_cases_round_trips() {
    round_trips("wide-enum", wide_enum());
}

#[test]
fn the_deepest_struct_round_trips() {
    round_trips("deep-struct", deep_struct());
}

#[test]
fn wide_formats_are_decoded_from_secret_bytes() {
    let kinds = ["Name(n)", "Const(0x05)", "Data<adv> |2|", "Option (Name(n))", "choice"];
    let fields = listed(40, ", ", |n| format!("f{n} : {}", kinds[n % kinds.len()]));
    let cases = listed(30, " ", |n| format!("| C{n} ({})", kinds[n % 3]));
    let names = listed(40, ", ", |n| format!("x{n}"));
    let program = format!(
        "locality a name n : nonce @ a enum choice {{ {cases} }} struct wide {{ {fields} }}
        name k : enckey wide @ a
        def open() @ a : Unit =
            input box in corr_case k in
            case adec(get(k), box) as Option wide {{
                | Some text => parse text as wide({names}) in {{ output x37 }} otherwise ()
                | None => ()
                otherwise => ()
            }}"
    );
    let package = try_compile_text(&program, "").unwrap();
    assert!(package.files["src/code.rs"].contains("parse_secret_wide_fields_17_to_32"));
    verify(&package, &Plan::Builtin);
    Unpacked::sharing("wide-secret", &package).cargo("build --locked");
}

#[test]
fn sections_of_constants_and_of_one_value_verify() {
    let declared = listed(49, ", ", |n| match n {
        20 => format!("f{n} : Bool<adv>"),
        40 => format!("f{n} : Data<adv> |0|"),
        _ => format!("f{n} : Const(0x{n:02x})"),
    });
    let names = listed(49, ", ", |n| format!("x{n}"));
    let program = format!(
        "locality a struct sparse {{ {declared} }} def relay() @ a : Unit = input bytes in
        parse bytes as sparse({names}) in {{ output sparse({names}) }} otherwise ()"
    );
    let package = try_compile_text(&program, "").unwrap();
    verify(&package, &Plan::Builtin);
    Unpacked::sharing("sparse", &package).cargo("build --locked");
}

#[test]
fn an_enum_of_one_length_may_follow_a_field_of_none() {
    let program = |second| {
        format!(
            "locality a enum e {{ | A (Data<adv> |1|) | B (Data<adv> |{second}|) }}
            struct s {{ body : Data<adv>, end : e }}
            def send(x : s) @ a : Unit = output x"
        )
    };
    verify(&try_compile_text(&program(1), "").unwrap(), &Plan::Builtin);
    let refusal = try_compile_text(&program(2), "").map(|package| package.name).unwrap_err();
    assert!(refusal.contains("`body` and `end` of `s` both have no fixed length"), "{refusal}");
}
