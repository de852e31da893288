//! Texts that would take all of the stack, the memory or the day. Each must end in a short refusal,
//! and the largest that the compiler writes must not.

use libtest_mimic::Trial;
use owl_diagnostics::Verdict;
use owl_validate::{CODE, Plan, SPEC, verify};

use crate::cases::SEND;
use crate::{Expected, edited, with_builtin};

const MANY: usize = 70_000;
const ITEMS: &str = "verus! {";
const CODECS: &str = "owl_runtime::codecs! {";

fn refused(
    name: &str,
    words: &'static str,
    changes: Vec<(&'static str, &'static str, String)>,
) -> Trial {
    Trial::test(format!("oversized: {name}"), move || {
        let changes: Vec<_> =
            changes.iter().map(|(path, old, new)| (*path, *old, new.as_str())).collect();
        let report = verify(&edited(&changes), &Plan::Builtin);
        assert_ne!(report.verdict(), Verdict::Accepted);
        let message = &report.diagnostics[0].message;
        assert!(message.contains(words) && message.len() < 10_000, "{message:.200}");
        Ok(())
    })
}

fn in_body(name: &str, words: &'static str, statements: String) -> Trial {
    refused(name, words, vec![(CODE, SEND, format!("{statements} {SEND}"))])
}

/// Each of sixty items, which go in `place`, uses the one before it twice. The function `f60` of the code then returns
/// its argument.
fn doubling(
    name: &str,
    place: &'static str,
    first: &str,
    next: fn(usize) -> String,
    of: &str,
) -> Trial {
    let items: String = (0..60).map(next).collect();
    let function = format!(
        "pub fn f60(x: {of}) -> (r: {of}) ensures r.val() == crate::spec::f60(x.val()) {{ x }}"
    );
    let namesake = if place == ITEMS { "fn f60(x) { return (); }" } else { "" };
    let changes = vec![
        (SPEC, CODECS, format!("{CODECS} {namesake}")),
        (SPEC, place, format!("{place} {first} {items}")),
        (CODE, ITEMS, format!("{ITEMS} {function}")),
    ];
    refused(name, "too many paths", changes)
}

/// A function of the specification that nothing uses, so that only its size is judged.
fn accepted_tree(name: &str, tree: String) -> Trial {
    Trial::test(format!("large: {name}"), move || {
        let function = format!("{CODECS} def large(x) {{ {tree} }}");
        with_builtin(&edited(&[(SPEC, CODECS, &function)]), Expected::Accepted);
        Ok(())
    })
}

fn accepted_statement(name: &str, statement: String) -> Trial {
    Trial::test(format!("large: {name}"), move || {
        with_builtin(&edited(&[(CODE, SEND, &format!("{statement} {SEND}"))]), Expected::Accepted);
        Ok(())
    })
}

fn nest(open: &str, core: &str, close: &str, times: usize) -> String {
    format!("{}{core}{}", open.repeat(times), close.repeat(times))
}

pub fn trials() -> Vec<Trial> {
    let nested = |name, text| in_body(name, "nested too deeply", text);
    let twice = "let a = rt::concat(rt::share(&a), &a);".repeat(12);
    let effects = "let x = io.receive();".repeat(1000) + "return x;";
    let cases = "if x { return x; }".repeat(254) + "if x {";
    let long = |name, steps: String| {
        let function = format!("{CODECS} def long(x) {{ {steps} return x; }}");
        refused(name, "nested too deeply", vec![(SPEC, CODECS, function)])
    };
    let arms =
        format!("match Order::Stop {{ {} Order::Stop => {{", "Order::Use(_) => {}".repeat(254));
    vec![
        accepted_tree(
            "the most effects, in the most branches",
            nest(&cases, &effects, "} return x;", 56),
        ),
        long("effects in a row", "io.receive();".repeat(MANY)),
        long("operands in a row", format!("let x = concat({});", "1, ".repeat(MANY))),
        accepted_statement("the most arms", nest(&arms, "", "} }", 56)),
        accepted_statement("the most brackets", nest("(", "", ")", 14_900) + ";"),
        nested("brackets", nest("(", "", ")", MANY) + ";"),
        nested("brackets in an attribute", format!("#[allow{}]", nest("(", "", ")", MANY))),
        nested("type arguments", format!("let _: {};", "a::<".repeat(MANY / 4))),
        nested("branches", format!("{} {{}}", "if (true) {} else ".repeat(MANY))),
        nested("operators", format!("{}true;", "!".repeat(MANY))),
        nested("keywords", format!("{};", "return ".repeat(MANY))),
        nested(
            "rows inside rows",
            (0..10).fold("id".into(), |inner, _| format!("({inner}){}", ".a".repeat(MANY / 10))),
        ),
        in_body(
            "a type that doubles",
            "too large",
            format!("let a = count; {}", "let a = (a, a);".repeat(60)),
        ),
        in_body(
            "a deep value",
            "too many paths",
            format!(
                "let a = rt::has_length(id, 1); {} if a {{}}",
                "let a = !!!!!!!!!!a;".repeat(MANY / 5)
            ),
        ),
        in_body(
            "a wide value",
            "wrong operand",
            format!(
                "let a = rt::share(id); {twice} let a = rt::xor(&a, &a); {twice} io.send(&a, \
                 &rt::anywhere())?;"
            ),
        ),
        doubling(
            "a function that doubles",
            CODECS,
            "fn f0(x) { return xor(x, x); }",
            |n| format!("fn f{}(x) {{ return f{n}(f{n}(x)); }}", n + 1),
            "Public",
        ),
        doubling(
            "an enum that doubles",
            ITEMS,
            "pub enum E0 { A(bool) }",
            |n| format!("pub enum E{} {{ A((E{n}, E{n})) }}", n + 1),
            "E60",
        ),
    ]
}
