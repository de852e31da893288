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

#[test]
fn a_kdf_with_no_case_is_not_advised_to_do_what_it_does() {
    let help = |guards: &str, material: &str| {
        let run = Folder::with(format!(
            r#"locality hub
            name own : DH @ hub
            name root : kdf {{ material i. i != "audio" /\ i != "video" -> strict nonce }} @ hub
            def f(x : Data<adv>) @ hub : Option Unit =
                {guards} let n = kdf<nonce; 0>(get(root), {material}, x) in Some(())"#
        ))
        .owl("check .");
        assert!(run.err.contains("error[kdf-no-case]"), "{}", run.err);
        run.err.lines().find(|line| line.contains("= help")).unwrap().to_owned()
    };
    let power = "dh_combine(x, get(own))";
    assert!(help("", power).contains("guard is_group_elem(x)"));
    assert!(help("guard is_group_elem(x) in", power).contains(r#"make sure of `x != "audio"`"#));
    assert!(help(r#"guard !eq(x, "audio") in"#, "0x").contains(r#"make sure of `x != "video"`"#));
    assert!(
        help(r#"guard eq(x, "audio") in"#, "0x").contains("pass the inputs that a case expects")
    );
}

#[test]
fn the_two_sides_of_a_kdf_disagreement_never_read_the_same() {
    let chain = |last: &str| {
        (0..12).fold(last.to_owned(), |ty, _| format!("kdf {{ m i. True -> strict {ty} }}"))
    };
    let long =
        |last: &str| format!("mackey (x : Unit {{ {}x == {last} }})", "x != 0x07 /\\ ".repeat(60));
    for (kind, ours, theirs) in [
        ("kdfkey", chain("nonce"), chain("mackey Unit")),
        ("kdfkey", chain("mackey Name(a)"), chain("mackey Name(b)")),
        ("mackey", long("0x01"), long("0x02")),
        ("mackey", "mackey Data<adv> |4|".to_owned(), "mackey Data<adv> |5|".to_owned()),
    ] {
        let run = Folder::with(format!(
            "locality hub
            name a : nonce @ hub
            name b : nonce @ hub
            name root : kdf {{ m i. True -> strict {ours} }} @ hub
            name dual : dualkdf {{ s i. True -> strict {theirs} }} @ hub
            def f() @ hub : Unit = let key = kdf<{kind}; 0>(get(root), get(dual), 0x) in ()"
        ))
        .owl("check .");
        assert!(run.err.contains("error[kdf-disagreement]"), "{}", run.err);
        let sides = run.err.lines().filter_map(|line| Some(line.split_once("` says ")?.1));
        let sides = Vec::from_iter(sides);
        assert!(sides.len() == 2 && sides[0] != sides[1], "{}", run.err);
    }
}

#[test]
fn a_rule_with_a_party_index_is_shown_its_own_form() {
    let source = "locality hub : 1\nname n<s@a> : nonce @ hub<a>\ncorr<s@a> adv ==> [n<s@a>]";
    let run = Folder::with(source).owl("check .");
    assert!(run.err.contains("write `corr<s, a>`"), "{}", run.err);
}
