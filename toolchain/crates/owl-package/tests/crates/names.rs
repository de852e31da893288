//! What Owl's names become in Rust.

use std::collections::BTreeSet;

use owl_needs::needs;
use owl_validate::Plan;

use crate::support::{Unpacked, compile, fixture, try_compile_text, verify, verus};

#[test]
fn look_alikes_keep_their_meanings_and_a_func_is_one_function() {
    let package = compile(&fixture("look-alikes"));
    verify(&package, &Plan::Builtin);
    let unpacked = Unpacked::sharing("look-alikes", &package);
    unpacked.copy(&fixture("look-alikes/meanings.rs"), "tests/meanings.rs");
    unpacked.cargo("test --locked --test meanings");
}

#[needs(verus)]
#[test]
fn verus_accepts_look_alikes_and_a_func_on_secrets() {
    verify(&compile(&fixture("look-alikes")), &Plan::Verus(verus()));
}

#[test]
fn the_validator_accepts_the_words_of_the_notation_as_names() {
    verify(&compile(&fixture("notation-words.owl")), &Plan::Builtin);
}

#[needs(verus)]
#[test]
fn verus_accepts_the_words_of_the_notation_as_names() {
    verify(&compile(&fixture("notation-words.owl")), &Plan::Both(verus()));
}

/// The words of the runtime's macros and of generated code, which a user's names must not disturb.
fn words_in_scope() -> BTreeSet<String> {
    let files = compile(&fixture("channel")).files;
    let sources = files
        .iter()
        .filter(|(path, text)| path.starts_with("src/") || text.contains("#[macro_export]"));
    let lines = sources
        .flat_map(|(_, text)| text.lines())
        .filter(|line| !line.trim_start().starts_with("//"));
    let words = lines.flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'));
    words.filter(|word| word.starts_with(char::is_alphabetic)).map(String::from).collect()
}

#[test]
fn no_word_of_the_generated_code_is_out_of_bounds_as_a_name() {
    // A leading `_` keeps a word from being one of Owl's own, and is dropped in Rust.
    let (types, values): (Vec<_>, Vec<_>) =
        words_in_scope().into_iter().partition(|word| word.starts_with(char::is_uppercase));
    let modules = [
        "bool",
        "code",
        "core",
        "danger",
        "keys",
        "owl_runtime",
        "parties",
        "spec",
        "std",
        "str",
        "u64",
    ];
    let mut program = modules.map(|word| format!("locality _{word}\n")).concat();
    program.extend(types.iter().map(|word| format!("enum _{word} {{ | __{word} }}\n")));
    program += "locality a : 1 name n<s@p> : DH @ a<p> struct q { x : Data<adv> |1|, y : Option (Data<adv>) }
        def h<@p>(v : q) @ a<p> : Unit
        def f<s@p>(v : q) @ a<p> : Unit = call h<@p>(v); output v ++ dhpk(get(n<s@p>))\n";
    program.extend(values.iter().map(|word| format!("def __{word}<@p>() @ a<p> : Unit = ()\n")));
    let package = try_compile_text(&program, "").unwrap();
    verify(&package, &Plan::Builtin);
    Unpacked::sharing("every-word", &package).cargo("check --locked");
}
