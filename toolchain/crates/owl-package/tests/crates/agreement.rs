//! What the checker takes to be true of a value, compiled code makes true, or else the program is
//! refused.

use owl_validate::Plan;

use crate::refusals::refuses;
use crate::support::{Unpacked, try_compile_text, verify};

const PRELUDE: &str = "locality a name s : nonce @ a ";

/// Without its comments.
fn specification(program: &str) -> String {
    let package = try_compile_text(&format!("{PRELUDE}{program}"), "").unwrap();
    let lines = package.files["src/spec.rs"].lines();
    lines.filter(|line| !line.trim_start().starts_with("//")).collect()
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
    let trace = Unpacked::sharing("ill-typed", &try_compile_text(program, manifest).unwrap())
        .report("trace");
    let lengths =
        Vec::from_iter(trace["messages"].as_array().unwrap().iter().map(|sent| &sent["length"]));
    assert_eq!(lengths, [4, 0, 4, 0, 6, 6]);
}

#[test]
fn a_format_that_a_decoder_cannot_check_is_refused() {
    let reading = |field| {
        format!(
            "{PRELUDE} func width arity 0\nstruct t {{ x : {field} }}
            def f() @ a : Unit = input m in parse m as t(x) in output x otherwise ()"
        )
    };
    for field in ["Bool<[s]>", "Option Const(0x07)", "Data<adv> |width()|"] {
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
        format!(
            "{PRELUDE} struct t {{ x : Data<adv>, y : {last} }}\ndef f() @ a : Unit = output \
             t(0x02, {value})"
        )
    };
    refuses(
        &sending("Option Bool<adv>", "Some(true)"),
        "",
        "not-supported 2: this cannot be encoded",
    );
    assert!(try_compile_text(&sending("Bool<adv>", "true"), "").is_ok());
}

#[test]
fn a_secret_group_element_cannot_decide_whether_a_def_stops() {
    let program =
        "name y : DH @ a\ndef f() @ a : Unit = let _ = dh_combine(get(s), get(y)) in output 0x01";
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
    let spec =
        specification("def f() @ a : Unit = if true then () else false_elim in output get(s)");
    assert!(spec.find("require(false)").unwrap() < spec.find("release(").unwrap());
}

/// Whether each step of the scenario completed, and the lengths of the messages sent.
fn played(place: &str, program: &str, steps: &str) -> (Vec<bool>, Vec<u64>) {
    let package =
        try_compile_text(program, &format!("[[scenario]]\nname = 's'\nsteps = [{steps}]")).unwrap();
    verify(&package, &Plan::Builtin);
    let trace = Unpacked::sharing(place, &package).report("trace");
    let [steps, messages] =
        [&trace["parties"][0]["steps"], &trace["messages"]].map(|list| list.as_array().unwrap());
    let completed = steps.iter().map(|step| step["outcome"] == "completed");
    (completed.collect(), messages.iter().map(|sent| sent["length"].as_u64().unwrap()).collect())
}

#[test]
fn a_field_of_the_wrong_length_cannot_push_a_secret_into_a_public_field() {
    // `inner` comes as bytes, so the struct is put together as bytes.
    let program = |field: &str, value: &str| {
        format!(
            "{PRELUDE} name n : nonce @ a
            type loose = if True then Data<adv> else Name(n)
            struct inner {{ x : Data<adv> |1| }}
            struct t {{ first : {field}, second : inner, hidden : Name(s), rest : Data<adv> }}
            name k : enckey t @ a
            def f(v : Data<adv>, i : if True then inner else Data<adv>) @ a : Unit =
                let c = aenc(get(k), t({value}, i, get(s), 0x)) in
                corr_case k in
                case adec(get(k), c) {{
                    | None => ()
                    | Some m => parse m as t(_, _, _, rest) in output rest otherwise ()
                }}"
        )
    };
    let steps = "'f(random(32), 0x00)', 'f(random(64), 0x00)'";
    assert_eq!(played("shifted", &program("loose", "v"), steps), (vec![true, false], vec![0]));
    assert_eq!(
        played("shifted-option", &program("Option loose", "Some(v)"), steps),
        (vec![true, false], vec![0])
    );
}

#[test]
fn an_option_whose_length_cannot_be_checked_stays_out_of_a_struct() {
    let program = "type loose = Option (if True then Data<adv> else Name(s))
        struct t { first : loose, hidden : Name(s), rest : Data<adv> }
        def f(o : if True then loose else Data<adv>) @ a : t = t(o, get(s), 0x)";
    refuses(
        &format!("{PRELUDE}{program}"),
        "",
        "not-supported 3: an option's length must be checked",
    );
}

#[test]
fn a_conditional_type_has_a_length_only_if_every_arm_can_have_it() {
    let program = "locality a
        struct pair { x : Data<adv> |1|, y : Bool<adv> }
        struct absent { of_absent : if True then Unit else Data<adv> |4| }
        struct shorter { of_shorter : if True then pair else Data<adv> |4| }
        struct third { of_third : if False then Data<adv> |4| else (if True then Data<adv> |3| else Data<adv> |5|) }
        struct alike { first : if True then pair else Data<adv> |2|, last : Data<adv> }
        def f() @ a : Unit =
            output absent(()); output shorter(pair(0x00, true)); output third(0x000000);
            parse 0x000102 as alike(_, last) in output last otherwise ()";
    assert_eq!(played("conditional", program, "'f()'"), (vec![true], vec![0, 2, 3, 1]));
}

#[test]
fn a_secret_given_for_a_ghost_payload_is_not_released() {
    for (payload, value) in
        [("(if True then Ghost else Data<adv>)", "get(s)"), ("Option Ghost", "Some(get(s))")]
    {
        let program = format!("{PRELUDE} enum e {{ | C {payload} }}\ndef f() @ a : e = C({value})");
        refuses(&program, "", "not-supported 2: this payload may be ghost");
    }
}

#[test]
fn a_secret_is_not_decoded_as_another_enum_with_the_same_cases() {
    let program = "type t enum hidden { | A Name(s) | B t } module M = { enum plain { | A Data<adv> | B Data<adv> } }
        name k : enckey hidden @ a
        def f() @ a requires sec(k) : Unit = input c in corr_case k in case adec(get(k), c) { | None => () | Some m =>
            case m { | A _ => () | B _ => () } }";
    refuses(&format!("{PRELUDE}{program}"), "", "not-supported 4: these bytes must be decoded");
}

#[test]
fn dead_code_asks_no_party_for_a_key_that_it_does_not_hold() {
    let spec = specification(
        "locality b def f() @ b : Unit = if true then () else false_elim in output get(s)",
    );
    assert!(spec.contains("require(false)") && !spec.contains("keys::Nonce"), "{spec}");
}
