//! What the checker takes to be true of a value, compiled code makes true, or else the program is refused.

use crate::refusals::refuses;
use crate::support::{Unpacked, try_compile_text};

const PRELUDE: &str = "locality a name s : nonce @ a ";

fn specification(program: &str) -> String {
    try_compile_text(&format!("{PRELUDE}{program}"), "").unwrap().files["src/spec.rs"].clone()
}

#[test]
fn values_built_from_ill_typed_parts_are_the_bytes_that_the_checker_sees() {
    let program = "locality a
        struct word { x : Data<adv> |4| }
        enum flag { | Plain Unit | Set Bool<adv> }
        def parsed(m : Data<adv>) @ a : Unit = parse word(m) as word(x) in output x otherwise output 0x
        def matched(m : Data<adv>) @ a : Unit =
            let o : Data<adv> = Some(m) in
            case o as Option (Data<adv> |4|) { | None => () | Some x => output x otherwise => output 0x }
        def tagged(m : Data<adv>) @ a : Unit = output Plain(m); output Set(m)";
    let manifest = r#"[[scenario]]
        name = "s"
        steps = ['parsed("four")', 'parsed("three")', 'matched("four")', 'matched("three")', 'tagged("three")']"#;
    let trace = Unpacked::sharing("ill-typed", &try_compile_text(program, manifest).unwrap()).report("trace");
    let lengths = Vec::from_iter(trace["messages"].as_array().unwrap().iter().map(|sent| &sent["length"]));
    assert_eq!(lengths, [4, 0, 4, 0, 6, 6]);
}

#[test]
fn a_format_that_a_decoder_cannot_check_is_refused() {
    let reading = |field| {
        format!(
            "{PRELUDE} func twice(n) = n + n\nstruct t {{ x : {field} }}
            def f() @ a : Unit = input m in parse m as t(x) in output x otherwise ()"
        )
    };
    for field in ["Bool<[s]>", "Option Const(0x07)", "Data<adv> |twice(2)|"] {
        refuses(&reading(field), "", "not-supported 2: untrusted bytes are decoded as this");
    }
}

#[test]
fn a_secret_is_not_decoded_as_a_type_that_it_lacks() {
    let reading = |written| {
        format!(
            "{PRELUDE} name k : enckey (Option Name(s)) @ a
            def f() @ a : Unit = input c in corr_case k in case adec(get(k), c) {{ | None => () | Some m =>
                case m as Option {written} {{ | None => () | Some _ => () otherwise => () }} }}"
        )
    };
    refuses(&reading("Data<adv>"), "", "not-supported 3: the value is decoded as this type");
    assert!(try_compile_text(&reading("Name(s)"), "").is_ok());
}

#[test]
fn a_tag_after_a_field_of_no_fixed_length_is_refused() {
    let sending = |last, value| {
        format!("{PRELUDE} struct t {{ x : Data<adv>, y : {last} }}\ndef f() @ a : Unit = output t(0x02, {value})")
    };
    refuses(&sending("Option Bool<adv>", "Some(true)"), "", "not-supported 2: this cannot be encoded");
    assert!(try_compile_text(&sending("Bool<adv>", "true"), "").is_ok());
}

#[test]
fn a_secret_group_element_cannot_decide_whether_a_def_stops() {
    let program = "name y : DH @ a\ndef f() @ a : Unit = let _ = dh_combine(get(s), get(y)) in output 0x01";
    refuses(&format!("{PRELUDE}{program}"), "", "unproved-release 2:");
}

#[test]
fn a_silent_parse_of_a_secret_releases_nothing() {
    let program = "struct t { x : Data<adv> |32| }
        def f(u : (v : Data<static> { v == () })) @ a : Unit = parse get(s) as t(x) in u otherwise u";
    assert!(!specification(program).contains("release("));
}

#[test]
fn dead_code_stops_before_it_releases_a_secret() {
    let spec = specification("def f() @ a : Unit = if true then () else false_elim in output get(s)");
    assert!(spec.find("require(boolean(false))").unwrap() < spec.find("release(").unwrap());
}
