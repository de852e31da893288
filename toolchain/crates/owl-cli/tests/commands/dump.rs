//! `owl check --dump`.

use crate::{Folder, SAFE, leaky};

const PROGRAM: &str = r#"locality hub
module M = { name k : nonce @ hub }
def send(x : Data<adv>) @ hub : Unit =
    let x = x ++ "a" in
    debug "a, (b";
    output x
"#;

#[test]
fn the_syntax_tree_has_every_token_and_marks_what_did_not_parse() {
    let run = Folder::with("type t = Option Unit // comment\nstruct $")
        .owl("check main.owl --dump syntax");
    let tree = r#"main.owl
  Decl(Type) 0..20
    Token(Other) "type"
    Ident "t"
    Token(Equals) "="
    Type(Option) 9..20
      Token(Other) "Option"
      Type(Unit) 16..20
        Token(Other) "Unit"
  Error 32..40
    Decl(Struct) 32..38
      Token(Other) "struct"
    Skipped "$"
"#;
    assert_eq!(run.out, tree);
    run.ends(1, "expected an identifier");
}

#[test]
fn the_resolved_program_names_each_member_and_variable() {
    let run = Folder::with(PROGRAM).owl("check main.owl --dump resolved");
    let program = r#"// main.owl:1:1
Locality { id: hub@0, arity: 0 }
Module
  // main.owl:2:14
  Name
    id: M.k@2
    indices: Indices { sessions: [], parties: [] }
    body: Base { ty: Nonce(Nonce), localities: [Locality { id: hub@0, indices: [] }] }
// main.owl:3:1
Def
  Def
    id: send@3
    indices: Indices { sessions: [], parties: [] }
    locality: Locality { id: hub@0, indices: [] }
    signature: Some
      Signature
        params: [Field { var: x#0, ty: Data { content: Adv, length: None } }]
        requires: True
        result: Unit
    body: Some
      Let
        var: x#1
        annotation: None
        value: Atomic(Apply(Builtin(Concat), [Var(x#0), Bytes([97])]))
      body: Let
        var: #2
        annotation: None
        value: Debug(Text("a, (b"))
      body: Output { value: Var(x#1), to: None }
"#;
    assert_eq!(run.out, program);
    run.ends(3, "`--dump` proves nothing");
}

#[test]
fn the_checked_program_says_which_values_are_public() {
    let run = Folder::with(SAFE).owl("check main.owl --dump checked");
    run.ends(0, "<secret> Var(value#0)");
    run.ends(0, "value: <public> Var(sealed#1)");
}

#[test]
fn the_optimised_program_lacks_work_that_the_lowered_one_has() {
    let folder =
        Folder::with(SAFE.replace("output sealed", "let idle = crh(sealed) in output sealed"));
    let hashes = |form| {
        let run = folder.owl(&format!("check main.owl --dump {form}"));
        run.ends(0, "report() -> Unit");
        run.out.contains("Let(idle,")
    };
    assert_eq!([hashes("lowered"), hashes("optimised")], [true, false]);
}

#[test]
fn a_rejected_program_is_not_lowered() {
    let run = Folder::with(leaky()).owl("check main.owl --dump lowered");
    assert_eq!(run.out, "");
    run.ends(1, "error[leak]");
}

#[test]
fn a_program_that_does_not_resolve_has_only_its_errors() {
    let run = Folder::with("name k : nonce @ nowhere").owl("check main.owl --dump resolved");
    assert_eq!(run.out, "");
    run.ends(1, "there is no locality `nowhere`");
}

#[test]
fn a_dump_has_no_other_format() {
    Folder::with(PROGRAM)
        .owl("check main.owl --dump syntax --format json")
        .ends(2, "cannot be used with");
}
