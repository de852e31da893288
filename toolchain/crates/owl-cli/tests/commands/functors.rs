//! A fault in a functor's body is reported once, and names each application that has it.

use crate::Folder;

const MODULES: &str = "\
locality a
module type Keyed = { name k : nonce @ a }
module A = { name k : nonce @ a }
module B = { name k : nonce @ a }
";

/// The one error's code, and the applications that it names, each with its line.
fn blamed(program: &str) -> (String, Vec<String>) {
    let report = Folder::with(format!("{MODULES}{program}")).owl("check . --format json").json();
    let errors = Vec::from_iter(
        report["diagnostics"].as_array().unwrap().iter().filter(|it| it["severity"] == "error"),
    );
    let [error] = errors[..] else { panic!("{report:#}") };
    let steps = error["steps"].as_array().unwrap().iter().filter_map(|step| {
        Some(format!(
            "{} {}",
            step["line"],
            step["message"].as_str()?.strip_prefix("in the application ")?
        ))
    });
    (error["code"].as_str().unwrap().into(), steps.collect())
}

#[test]
fn an_error_that_only_some_arguments_cause_names_just_their_application() {
    let program = "\
module F(X : Keyed, Y : Keyed) = { def f() @ a : Unit = assert get(X.k) != get(Y.k) }
module Apart = F(A, B)
module Same = F(A, A)
";
    assert_eq!(blamed(program), ("unproved-assertion".into(), vec!["7 `F(A, A)`".into()]));
    Folder::with(format!("{MODULES}{program}"))
        .owl("check .")
        .ends(1, "in the application `F(A, A)`");
}

#[test]
fn errors_of_the_resolver_of_declarations_and_of_defs_name_their_applications() {
    for (body, code) in [
        ("def f() @ a : Unit = output get(X.absent)", "unknown-member"),
        ("def f() @ a : Unit = output get(X.k)", "leak"),
        ("type t = Const(0x00)  struct s { x : vk(X.k) }", "wrong-key-kind"),
    ] {
        let program = format!(
            "module F(X : Keyed) = {{ {body} }}\nmodule G(X : Keyed) = F(X)\nmodule One = \
             F(A)\nmodule Two = G(B)\n"
        );
        let named = ["6 `F(X)`", "7 `F(A)`", "8 `G(B)`"].map(String::from);
        assert_eq!(blamed(&program), (code.into(), named.into()), "{body}");
    }
}
