//! Each trap is refused, its fix gives what the text seemed to say, and honest layouts are left
//! alone.

use owl_diagnostics::{Code, FileId};
use owl_syntax::{format, parse};

/// A def's body as written, and after the fix.
#[rustfmt::skip]
const TRAPS: &[(&str, &str)] = &[
    ("!a && b", "(!a) && b"),
    ("guard !f(a) && b && c in ()", "guard (!f(a)) && b && c in ()"),
    ("assert !a && b", "assert (!a) && b"),
    ("assert a == b && c", "assert a == b /\\ c"),
    ("assert !a && b != c", "assert !a /\\ b != c"),
    ("output a ++ n + 1 ++ b", "output a ++ (n + 1) ++ b"),
    ("output a * n+1", "output a * (n+1)"),
    ("assert p /\\ q\\/r", "assert p /\\ (q\\/r)"),
    ("assert p /\\\n    q \\/ r", "assert p /\\\n    (q \\/ r)"),
    (
        "assert p ==> q /\\\n    r /\\\n    s ==> t",
        "assert (p ==> q) /\\\n    r /\\\n    (s ==> t)",
    ),
    (
        "assert\n    forall i : idx. p<i>[] ==> q\n    /\\ forall i : idx. r<i>[]",
        "assert\n    (forall i : idx. p<i>[] ==> q)\n    /\\ forall i : idx. r<i>[]",
    ),
    (
        "assert\n    !exists i : idx. p<i>[] /\\\n    q",
        "assert\n    !(exists i : idx. p<i>[]) /\\\n    q",
    ),
    ("if a then x else y; z", "{ if a then x else y }; z"),
    ("if a then x else y;\nz", "{ if a then x else y };\nz"),
    ("if a then\n    x\nelse\n    y;\n    w;\nz", "{ if a then\n    x\nelse\n    y;\n    w };\nz"),
    ("if a then\r\n\tx\r\nelse\r\n\ty;\r\nz", "{ if a then\r\n\tx\r\nelse\r\n\ty };\r\nz"),
    ("if a then { x } else { y };\n    z", "{ if a then { x } else { y } };\n    z"),
    ("if a then x; w else ();\n    z", "{ if a then x; w else () };\n    z"),
    ("if a then x\nelse if b then y\nelse w;\nz", "{ if a then x\nelse if b then y\nelse w };\nz"),
    (
        "if a then x else\n    if b then y else w;\nz",
        "{ if a then x else\n    if b then y else w };\nz",
    ),
    (
        "if a then x else\n    if b then y else w;\n    z",
        "if a then x else\n    { if b then y else w };\n    z",
    ),
    ("if a then x else\nif b then y else w;\nz", "if a then x else\n{ if b then y else w };\nz"),
    ("if a then\n{ x }\nelse\n{ y };\nz", "{ if a then\n{ x }\nelse\n{ y } };\nz"),
    (
        "if a then x else\n    if b then y else\n    w;\nz",
        "{ if a then x else\n    if b then y else\n    w };\nz",
    ),
    (
        "if a then x else\n    parse m as s(b) in\n    y;\nz",
        "{ if a then x else\n    parse m as s(b) in\n    y };\nz",
    ),
    (
        "parse m as s(a) in x\notherwise y;\nz",
        "let _ : Unit = { parse m as s(a) in x\notherwise y } in\nz",
    ),
    (
        "parse m as s(a) in\n    parse a as t(b) in x\notherwise y",
        "parse m as s(a) in\n    (parse a as t(b) in x)\notherwise y",
    ),
    ("guard a in\n    x;\nz", "{ guard a in\n    x };\nz"),
    ("let m = a in\n    output m;\noutput m", "{ let m = a in\n    output m };\noutput m"),
    ("// first\u{2028}x;\nz", "// first\nx;\nz"),
    ("/* \u{202e} */ z", "/*  */ z"),
    ("output \"a\\n\\x00\"", "output 0x610a00"),
];

#[rustfmt::skip]
const HONEST: &[&str] = &[
    "!(a && b)",
    "assert !a == b /\\ !p \\/ q",
    "assert a == (b && c)",
    "output a ++ n*2 ++ b",
    "output a +\n    b * c",
    "assert p /\\\n    q ==> r",
    "assert p ==> q /\\\n    r",
    "assert p /\\ q \\/\n    r /\\ s",
    "assert p ==>\n    q ==> r",
    "assert forall i : idx.\n    p<i>[] ==>\n    q",
    "assert\n    forall i : idx. p ==>\n    q<i>[]",
    "assert\n    forall i : idx. p<i>[] /\\\n    q",
    "if a then x else { y; z }",
    "if a then x; w else y; z",
    "if a then x else y;\n    z",
    "if a then x else\n    y;\n    z",
    "if a then x else\ny;\nz",
    "if a then x else let b = y in\nw;\nz",
    "case m { | A => x };\nz",
    "parse m as s(a) in\n    parse a as t(b) in x\n    otherwise y\notherwise z",
    "guard a in\nx;\nz",
    "let b = a in\n    output b;\noutput b",
    "debug \"C:\\new\"; output \"a\\b\"",
];

fn in_def(body: &str) -> String {
    format!("def f(m : Unit) @ here : Unit =\n{body}\n")
}

fn assert_is_honest(text: &str) {
    assert_eq!(parse(FileId(0), text).diagnostics, [], "{text}");
    let formatted = format(FileId(0), text).unwrap();
    assert_ne!(formatted, text, "the body is indented, so the new layout has no trap either");
}

#[test]
fn a_trap_is_refused_and_its_fix_mends_it() {
    for (written, meant) in TRAPS {
        let mut text = in_def(written);
        let diagnostics = parse(FileId(0), &text).diagnostics;
        let [trap] = &diagnostics[..] else { panic!("{written}: {diagnostics:#?}") };
        assert_eq!(trap.code, Code::SyntaxTrap, "{written}: {}", trap.message);
        assert_eq!(
            format(FileId(0), &text).as_ref(),
            Err(&diagnostics),
            "formatting would hide it"
        );
        let fix = trap.fix.as_ref().unwrap();
        text.replace_range(fix.span.start as usize..fix.span.end as usize, &fix.text);
        assert_eq!(text, in_def(meant));
        assert_is_honest(&text);
    }
}

#[test]
fn layout_that_agrees_with_the_grammar_is_accepted() {
    HONEST.iter().for_each(|body| assert_is_honest(&in_def(body)));
}

#[test]
fn the_formatter_leaves_a_file_alone_rather_than_make_a_trap() {
    // The comment's second line cannot be moved, so the `if` would stand further right than its own
    // branch.
    let margin = " ".repeat(12);
    let text = in_def(&format!("/* One\n{margin}two */ if a then x else y;\n{margin}    z"));
    assert_eq!(format(FileId(0), &text), Ok(text));
}
