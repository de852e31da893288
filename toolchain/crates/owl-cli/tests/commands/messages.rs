//! What errors and reports say, where the code alone does not show that they help.

use crate::Folder;

const ORDERS: &str = "\
locality shop
name pin : nonce @ shop
struct payment { code : Name(pin), amount : Data<adv> |4| }
struct noted { asked : Ghost, answer : (x : Data<adv> { x == asked }) }
enum request { | Pay payment | Balance }
name link : enckey request @ shop
";

#[test]
fn a_constructor_that_does_not_fit_is_traced_to_its_field() {
    let amount = "the field `amount` of `payment` must have the type `Data<adv> |4|`";
    for (result, body, place) in [
        ("payment", "payment(get(pin), z)", amount),
        ("Option payment", "let p = payment(get(pin), z) in let q = p in Some(q)", amount),
        ("Data<adv>", "aenc(get(link), Pay(payment(get(pin), z)))", amount),
        ("request", "Pay(z)", "the payload of `Pay` must have the type `payment`"),
        ("noted", "noted(0x00, z)", "the field `answer` of `noted` must have the type"),
    ] {
        let source = format!("{ORDERS}def f(z : Data<adv>) @ shop : {result} = {body}");
        let run = Folder::with(source).owl("check .");
        run.ends(1, "Rejected: 1 error");
        assert!(run.err.contains(place), "{}", run.err);
    }
}

#[test]
fn a_struct_is_shown_by_its_name() {
    let def = "def f() @ shop : (p : payment { amount(p) == 0x }) = payment(get(pin), 0x00000001)";
    let run = Folder::with(format!("{ORDERS}{def}")).owl("check .");
    assert!(run.err.contains("its type is `payment`\n"), "{}", run.err);
}

#[test]
fn the_report_states_each_corruption_rule() {
    let source = "locality hub
        name a<s> : nonce @ hub  name b : nonce @ hub  name c : nonce @ hub  name d : nonce @ hub
        corr<s> [a<s>] /\\ [b] ==> [c]
        corr adv ==> [d]
        corr_group [b], [c]
        def f() @ hub : Unit = ()";
    let run = Folder::with(source).owl("check .");
    for rule in [
        "an adversary that has `a<s>` and `b` is given `c`",
        "the adversary is given `d`",
        "an adversary that has `b` or `c` is given `b` and `c`",
    ] {
        assert!(run.out.contains(rule), "{}", run.out);
    }
}

#[test]
fn only_a_key_that_is_not_strict_is_listed_as_stolen_by_itself() {
    let falls_with = |mark: &str| {
        let source = format!(
            r#"locality hub
            name note : nonce @ hub
            name root : kdf {{ material info.
                info == "id" -> public nonce, info == "key" -> {mark} enckey Name(note) }} @ hub
            def f() @ hub : Unit = ()"#
        );
        let report = Folder::with(source).owl("check . --format json").json();
        report["report"]["names"][0]["falls_with"].to_string()
    };
    assert_eq!([falls_with("strict"), falls_with("")], ["[]", r#"[["KDF(root)"]]"#]);
}
