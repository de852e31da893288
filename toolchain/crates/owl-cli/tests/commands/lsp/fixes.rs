//! Every kind of quick fix mends its error, and makes no other.

use serde_json::{Value, json};

use super::RECEIVER;
use super::client::Client;

const DECLARATIONS: &str = "\
locality a
name secret<i> : nonce @ a
enum signal { | Go | Stop Data<adv> | Wait }
struct pair { left : Data<adv> |4|, right : Data<adv> }
";

/// What a def gives, its body, and the title of its fix.
#[rustfmt::skip]
const SLIPS: &[(&str, &str, &str)] = &[
    ("Unit", "case s { | Go => () | Stop x => output x }", "Add an arm for `Wait`"),
    ("Unit", "case s {\n        | Go => ()\n    }", "Add arms for `Stop`, `Wait`"),
    ("Option Data<adv>", "case Some(m) { | Some x => Some(x) }", "Add an arm for `None`"),
    ("Bool<adv>", "case Some(m) { | None => true }", "Add an arm for `Some`"),
    ("Data<adv>", "case m as signal { | Go => m | Wait => m otherwise => m }", "Add an arm for `Stop`"),
    ("Unit", "/* 🦉 */ output mm", "Change to `m`"),
    ("Unit", "/* 🦉🦉 */ let _ = get(secrat<i>) in ()", "Change to `secret`"),
    ("Unit", "output |nonse|", "Change to `nonce`"),
    ("Unit", "let x = m\n    output x", "Insert `in`"),
    ("Unit", "if b\n    output m else ()", "Insert `then`"),
    ("Unit", "let x, y = output m, output m in ()", "Write one `let` for each variable"),
    ("Unit", "output !b && b", "Put the negation in parentheses"),
    ("Unit", "assert m == m && true", "Join the propositions with `/\\`"),
    ("Unit", "output m ++ 1 + 1 ++ m", "Put the `+` in parentheses"),
    ("Unit", "assert\n        forall j : idx. False ==> True\n        /\\ True", "End the `forall` with parentheses"),
    ("Unit", "if b then () else ();\n    output m", "End the `if` before this statement"),
    ("Unit", "parse m as pair(x, y) in ()\n    otherwise ();\n    output m", "End the `parse` before this statement"),
    ("Unit", "parse pair(0x00000000, m) as pair(x, y) in\n        parse pair(x, y) as pair(u, v) in ()\n    otherwise ()", "Put the inner `parse` in parentheses"),
    ("Unit", "let m = 0x00 in\n        output m;\n    output m", "End the `let` before this statement"),
    ("Unit", "output \"a\\n\"", "Write the bytes in hexadecimal"),
    ("Unit", "/* \u{202e} */ ()", "Delete it"),
    ("Unit", "// first\u{2028}output m;\n    ()", "Replace it with a line end"),
];

fn def(result: &str, body: &str) -> String {
    format!(
        "{DECLARATIONS}def f<i>(m : Data<adv>, s : signal, b : Bool<adv>) @ a : {result} =\n    \
         {body}\n"
    )
}

/// The fixes on the line of the first error.
fn fixes(client: &mut Client) -> Value {
    let start = json!({"line": client.checked()["diagnostics"][0]["line"].as_u64().unwrap() - 1, "character": 0});
    let params = json!({"textDocument": {"uri": client.uri("main.owl")}, "range": {"start": start, "end": start}});
    client.request("textDocument/codeAction", params).unwrap()
}

/// Makes the first fix, which must leave nothing to report, and gives its title.
fn mend(client: &mut Client, text: &str) -> Value {
    client.edit("main.owl", text);
    let mut offered = fixes(client);
    assert!(offered[0].is_object(), "no fix for\n{text}");
    client.apply(&offered[0]["edit"]["changes"]);
    assert_eq!(client.checked()["diagnostics"], json!([]), "{}", client.texts["main.owl"]);
    offered[0]["title"].take()
}

#[test]
fn each_kind_of_fix_leaves_no_error() {
    let mut client = Client::in_memory(&[]);
    for (result, body, title) in SLIPS {
        assert_eq!(mend(&mut client, &def(result, body)), *title);
    }
}

#[test]
fn an_inserted_line_is_laid_out() {
    let mut client = Client::in_memory(&[]);
    let lacks_arm = RECEIVER.replace("        | None => None()\n", "");
    for text in [lacks_arm, def(SLIPS[1].0, SLIPS[1].1)] {
        mend(&mut client, &text);
        assert!(client.texts["main.owl"].lines().all(|line| line.matches(" => ").count() < 2));
        assert_eq!(client.ask("formatting", "¦"), json!([]));
    }
}

#[test]
fn no_arm_is_offered_where_only_the_user_knows_its_value() {
    let text = def("Name(secret<i>)", "case Some(m) { | Some _ => get(secret<i>) }");
    assert_eq!(fixes(&mut Client::in_memory(&[("main.owl", &text)])), json!([]));
}
