//! What is too large for the Rust compiler is refused, and what is just short of that builds.

use owl_validate::Plan;

use crate::refusals::refuses;
use crate::support::{Unpacked, try_compile_text, verify};

const TOO_DEEP: &str = "would nest over 56 types deep in Rust";

fn repeated(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (1..=count).map(|n| line(n, n - 1) + " ").collect()
}

/// Types `t1` to `t{count}`, each made of the one before, and a def that stores and sends the last.
fn tower(count: usize, level: impl Fn(usize, usize) -> String) -> String {
    format!(
        "locality a name n : nonce @ a corr adv ==> [n] type t0 = Name(n) {}\ntable kept : \
         t{count} @ a def f(x : t{count}) @ a : Option t{count} = write(kept, 0x, x); output x; \
         lookup(kept, 0x)",
        repeated(count, level)
    )
}

fn structs(n: usize, inner: usize) -> String {
    format!("struct t{n} {{ f{n} : t{inner} }}")
}

fn enums(n: usize, inner: usize) -> String {
    format!("enum t{n} {{ | In{n} t{inner} | Out{n} }}")
}

fn options(n: usize, inner: usize) -> String {
    format!("type t{n} = Option t{inner}")
}

#[track_caller]
fn is_refused(program: &str, expected: &str) {
    let refusal = try_compile_text(program, "").map(|package| package.name).unwrap_err();
    assert!(refusal.starts_with("not-supported") && refusal.contains(expected), "{refusal}");
}

#[test]
fn types_nested_too_deep_are_refused() {
    for level in [structs, enums, options] {
        is_refused(&tower(57, level), TOO_DEEP);
    }
    let somes = repeated(57, |n, inner| format!("let x{n} = Some(x{inner}) in"));
    is_refused(&format!("locality a def f(x0 : Data<adv>) @ a : Unit = {somes} ()"), TOO_DEEP);
    // The arguments of a host function are a chain of pairs.
    let (params, arguments) = (repeated(30, |n, _| format!("p{n} : Unit,")), "(), ".repeat(30));
    let host = format!(
        "def h({params} x : t30) @ a : Unit def g(x : t30) @ a : Unit = call h({arguments} x)"
    );
    is_refused(&format!("{} {host}", tower(30, structs)), TOO_DEEP);
}

#[test]
fn types_that_double_at_each_level_are_refused() {
    let pairs = |n, inner| format!("struct t{n} {{ left{n} : t{inner}, right{n} : t{inner} }}");
    is_refused(&tower(11, pairs), "would hold over 1024 strings and flags");
    let choices = |n, inner| format!("enum t{n} {{ | Left{n} t{inner} | Right{n} t{inner} }}");
    let unused = tower(17, choices).split_once('\n').unwrap().0.to_owned();
    is_refused(
        &format!("{unused} def f() @ a : Unit = let _ = Left17(0x) in ()"),
        "has over 65536 parts",
    );
}

#[test]
fn too_many_variables_in_a_row_are_refused() {
    let program = |count| {
        let hashes = repeated(count, |n, inner| {
            format!("let x{n} : Data<adv> = crh(crh(crh(crh(x{inner})))) in")
        });
        format!("locality a\ndef f(x0 : Data<adv>) @ a : Data<adv> = {hashes} x{count}")
    };
    refuses(&program(500), "", "not-supported 2: this def would have over 2000 variables");
    assert!(try_compile_text(&program(499), "").is_ok());
}

#[test]
fn indices_that_an_address_cannot_hold_are_refused() {
    let program = |count| format!("locality a : {count}");
    refuses(&program(7), "", "not-supported 1: `a` has more than 6 indices");
    assert!(try_compile_text(&program(6), "").is_ok());
}

#[test]
#[ignore = "takes minutes"]
fn the_deepest_types_and_the_most_variables_build_in_both_profiles() {
    let level = |n: usize, inner| [structs, enums, options][n % 3](n, inner);
    let inputs = repeated(999, |n, _| format!("input m{n} in"));
    let parts = Vec::from_iter((1..=999).map(|n| format!("m{n}")));
    let halves = parts.chunks(37).map(|chunk| format!("({})", chunk.join(" ++ ")));
    let joined = Vec::from_iter(halves)
        .chunks(9)
        .map(|chunk| format!("({})", chunk.join(" ++ ")))
        .collect::<Vec<_>>();
    let long = format!("def long() @ a : Data<adv> = {inputs} {}", joined.join(" ++ "));
    let package = try_compile_text(&format!("{} {long}", tower(55, level)), "").unwrap();
    verify(&package, &Plan::Builtin);
    let unpacked = Unpacked::sharing("deepest", &package);
    unpacked.add(
        "examples/threads.rs",
        "fn main() { std::thread::spawn(|| None::<text_protocol::T55>); }",
    );
    for flags in ["", "--release"] {
        unpacked.example("threads", flags);
    }
}
