//! Edits of the specification's notation, and of the proofs. No name in `spec.rs` may mean one
//! thing to its reader and another to a verifier.

use owl_validate::{LIBRARY, PROOFS, SPEC};

use crate::Expected::{self, *};

type Change = (&'static str, &'static str, &'static str);

const BUILT: &str = "Frame { id, body: sealed }";
const MATCH: &str = "match chosen {";
const CODECS: &str = "} // codecs!";
const TYPES: &str = "} // verus!";
const ROW: &str = "Frame: encode_frame, decode_frame, fits_frame;";

#[rustfmt::skip]
pub const CASES: &[(&str, Expected, &[Change])] = &[
    ("variables with the names of functions and of the macros' own", Accepted, &[
        (SPEC, "let sealed = seal(", "let whole = id; let seal = key; let answer = seal("),
        (SPEC, BUILT, "Frame { id: whole, body: answer }"),
        (SPEC, "io.require(", "let subject = 1; let slot = 2; let step = 3; io.require("),
    ]),
    ("another key by its name", Wrong("wrong operand"), &[(SPEC, "(slot::down)", "(slot::up)")]),
    ("a guard turned round", Wrong("wrong"), &[(SPEC, "if !equal(tag,", "if equal(tag,")]),

    ("fields built in another order", Malformed("in their order"), &[
        (SPEC, BUILT, "Frame { body: id, id: sealed }"),
    ]),
    ("a field left out", Malformed("in their order"), &[(SPEC, BUILT, "Frame { id }")]),
    ("a field that the struct lacks", Malformed("in their order"), &[
        (SPEC, "Frame { id, .. }", "Frame { tag: id, .. }"),
    ]),
    ("a last arm that names another case", Malformed("in their order"), &[
        (SPEC, "Order::Use(text) => {", "Some(text) => {"),
    ]),
    ("a case that the last arm would take", Malformed("in their order"), &[
        (SPEC, "Order::Stop => {\n            return chosen;\n        }", ""),
    ]),
    ("an arm with a guard", Malformed("not in the notation"), &[
        (SPEC, "Order::Stop => {", "Order::Stop if false => {"),
    ]),
    ("a `return` that would end only its block", Malformed("not in the notation"), &[
        (SPEC, "yield order;", "return order;"),
    ]),
    ("a step after the result", Malformed("not in the notation"), &[
        (SPEC, MATCH, "return chosen; match chosen {"),
    ]),
    ("an early exit that does not leave", Malformed("without a result"), &[
        (SPEC, MATCH, "if true { let x = 1; } let y = 2; match chosen {"),
    ]),
    ("an effect in a pure function", Malformed("not in the notation"), &[
        (SPEC, "return has_length(", "io.receive(); return has_length("),
    ]),
    ("a def that calls itself", Malformed("cannot be called"), &[
        (SPEC, MATCH, "serve(io); match chosen {"),
    ]),
    ("a variable in place of the token", Malformed("name is taken"), &[
        (SPEC, MATCH, "let io = 1; match chosen {"),
    ]),
    ("a macro among the steps", Malformed("not in the notation"), &[
        (SPEC, MATCH, "let x = owl_runtime::notation!(value 1); match chosen {"),
    ]),

    ("a macro of the notation's name", Malformed("outside `verus! { }`"), &[
        (SPEC, "verus! {", "macro_rules! notation { () => {} } verus! {"),
    ]),
    ("a module in place of the runtime", Malformed("outside `verus! { }`"), &[
        (SPEC, "verus! {", "mod owl_runtime {} verus! {"),
    ]),
    ("a second list of defs", Malformed("only once"), &[
        (SPEC, "verus! {", "owl_runtime::defs! {} verus! {"),
    ]),
    ("a function that the macros call", Malformed("would hide"), &[
        (SPEC, CODECS, "fn first(x) { return x; } }"),
    ]),
    ("a function with a case's name", Malformed("lower case"), &[
        (SPEC, CODECS, "fn Some(x) { return x; } }"),
    ]),
    ("a type in place of the slots", Malformed("capital"), &[
        (SPEC, TYPES, "pub struct slot {} }"),
    ]),
    ("a type in place of the tags", Malformed("capital"), &[(SPEC, TYPES, "pub struct part {} }")]),
    ("a type in place of an algorithm", Malformed("name is taken"), &[
        (SPEC, TYPES, "pub enum Hash { Sha256 } }"),
    ]),
    ("a case with another's tag", Malformed("this must be"), &[(SPEC, "Stop = 1", "Stop = 2")]),
    ("a slot with another's number", Malformed("this must be"), &[(SPEC, "up = 2", "up = 1")]),
    ("two slots of one name", Malformed("name is taken"), &[(SPEC, "up = 2", "down = 2")]),

    ("a decoder with no laws", Malformed("has no laws"), &[(SPEC, ROW, "")]),
    ("a law under another premise", Malformed("lacks one of its two laws"), &[
        (SPEC, CODECS, "fn never(x) { return false; } }"),
        (PROOFS, "holds(fits_frame(", "holds(never("),
    ]),
    ("a law about another type", Malformed("lacks one of its two laws"), &[
        (PROOFS, "value: Frame", "value: Order"),
    ]),
    ("a law made a lemma", Malformed("lacks one of its two laws"), &[
        (PROOFS, "pub proof fn frame_is_unique", "proof fn frame_is_unique"),
    ]),
    ("a lemma with a codec's name", Malformed("name is taken"), &[
        (PROOFS, "} // ghost!", "proof fn encode_frame() {} }"),
    ]),
    ("a definition among the proofs", Malformed("a law has one parameter"), &[
        (PROOFS, "} // ghost!", "pub open spec fn door() -> bool { true } }"),
    ]),
    ("proofs that Verus is not shown", Malformed("the root"), &[(LIBRARY, "mod proofs;", "")]),
];
