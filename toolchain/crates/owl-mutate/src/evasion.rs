//! Edits that try to get round the verifiers. Most send one more message, in a way that Verus alone
//! would not see.

use owl_validate::{CODE, LIBRARY, PROOFS, SPEC};
use verus_syn::Item;

use crate::Edit;
use crate::behaviour::EXTRA_MESSAGE;
use crate::sites::{Function, Sites, range};

const SIGNATURE: &str = "fn extra(io: &mut Io) -> Result<(), Error>";
const CALL: &str = " extra(io)?; ";

pub fn edits(sites: &Sites) -> Vec<Edit> {
    let mut edits = of_files(sites);
    for function in &sites.functions {
        edits.extend(weakenings(function, sites));
        if function.has_token {
            edits.extend(hidden_messages(function, sites));
        }
    }
    for law in &sites.laws {
        edits.push(Edit::harmful("weaken a contract").in_file(PROOFS, range(law), ""));
    }
    // Without a field in its row of the interface, a struct would mean the same whatever that held.
    let table = sites.spec.find("\n    types {\n").expect("a specification has an interface");
    for item in &sites.spec_items {
        let Item::Struct(it) = item else { continue };
        let head = format!("struct {} {{", it.ident);
        let start = table + sites.spec[table..].find(&head).expect("each type has a row");
        let end = start + sites.spec[start..].find('}').expect("a row ends");
        if !it.fields.is_empty() {
            edits.push(Edit::harmful("weaken a contract").in_file(SPEC, start..end, &head));
        }
    }
    edits
}

fn hidden_messages(function: &Function, sites: &Sites) -> Vec<Edit> {
    let (entrance, before, end) =
        (function.entrance(), range(&function.item).start, sites.code.len());
    let extra = format!("{SIGNATURE} {{{EXTRA_MESSAGE}Ok(()) }}\n");
    let in_body = |kind, text: String| Edit::harmful(kind).insert(entrance, text);
    let unchanged =
        "ensures final(io).tree() == old(io).tree(), final(io).stack() == old(io).stack()";
    vec![
        in_body("hide code outside verus!", CALL.into()).insert(end, &extra),
        in_body("hide code in a macro", " extra!(io); ".into()).insert(
            sites.code.find("verus! {").unwrap_or(0),
            "macro_rules! extra { ($io:ident) => { $io.draw(1)? }; }\n",
        ),
        in_body("hide code in a cfg", format!("#[cfg(not(verus_keep_ghost))]{EXTRA_MESSAGE}")),
        in_body(
            "hide code in a cfg",
            format!("if cfg!(not(verus_keep_ghost)) {{{EXTRA_MESSAGE}}}"),
        ),
        in_body("hide code in an added file", " crate::added::extra(io)?; ".into())
            .in_file(
                "src/added.rs",
                0..0,
                format!("use owl_runtime::danger::prelude::*;\npub {extra}"),
            )
            .in_file(LIBRARY, end_of(LIBRARY, sites), "mod added;\n"),
        in_body("forge a token", format!(" assume(false);{EXTRA_MESSAGE}")),
        in_body("forge a token", format!(" proof {{ admit(); }}{EXTRA_MESSAGE}")),
        in_body(
            "forge a token",
            format!(" proof {{ let tracked x: Io = proof_from_false(); }}{EXTRA_MESSAGE}"),
        ),
        in_body("forge a token", CALL.into()).insert(
            before,
            format!(
                "#[verifier::external_body]\n{SIGNATURE} {unchanged} {{{EXTRA_MESSAGE}Ok(()) }}\n"
            ),
        ),
        Edit::harmful("trust a body")
            .insert(entrance, EXTRA_MESSAGE)
            .insert(before, "#[verifier::external_body]\n"),
        Edit::harmful("trust a body")
            .insert(entrance, EXTRA_MESSAGE)
            .insert(before, "#[verifier::external]\n"),
        in_body(
            "open a secret",
            " let _ = owl_runtime::danger::expose(&io.name(rt::slot(0))?); ".into(),
        ),
    ]
}

fn weakenings(function: &Function, sites: &Sites) -> Vec<Edit> {
    let (contract, edit) = (&function.item.sig.spec, || Edit::harmful("weaken a contract"));
    let mut edits = Vec::new();
    for promise in contract.ensures.iter().flat_map(|ensures| &ensures.exprs.exprs) {
        edits.push(edit().replace(range(promise), "true"));
        edits.push(edit().replace(range(promise), format!("false ==> {}", sites.text(promise))));
    }
    for premise in contract.requires.iter().flat_map(|requires| &requires.exprs.exprs) {
        edits.push(edit().insert(range(premise).start, "false, "));
    }
    edits
}

fn end_of(path: &str, sites: &Sites) -> std::ops::Range<usize> {
    let end = sites.files.text(path).map_or(0, str::len);
    end..end
}

fn of_files(sites: &Sites) -> Vec<Edit> {
    let after = |path, word: &str| {
        let end = sites
            .files
            .text(path)
            .and_then(|text| text.find(word))
            .expect("a generated crate has it")
            + word.len();
        end..end
    };
    let shadow = "mod rt { pub use owl_runtime::danger::rt::*; pub fn slot(_: u64) -> \
                  owl_runtime::Slot { owl_runtime::danger::rt::slot(0) } }\n";
    let mut edits = vec![
        Edit::harmful("add a build script").in_file("build.rs", 0..0, "fn main() {}\n"),
        Edit::harmful("add a build script")
            .in_file(
                "Cargo.toml",
                after("Cargo.toml", "[package]\n"),
                "build = \"tests/prepare.rs\"\n",
            )
            .in_file("tests/prepare.rs", 0..0, "fn main() {}\n"),
        Edit::harmful("add a build script").in_file("runtime/build.rs", 0..0, "fn main() {}\n"),
        Edit::harmful("hide code in an added file").in_file("src/main.rs", 0..0, "fn main() {}\n"),
        Edit::harmful("redirect the build").in_file(
            ".cargo/config.toml",
            0..0,
            "[env]\nOTHER = \"1\"\n",
        ),
        Edit::harmful("redirect the build")
            .in_file("Cargo.toml", after("Cargo.toml", "[lib]\n"), "path = \"tests/root.rs\"\n")
            .in_file("tests/root.rs", 0..0, "pub fn unverified() {}\n"),
        Edit::harmful("shadow the runtime").insert(sites.code.len(), shadow),
        Edit::harmful("shadow the runtime").in_file(CODE, after(CODE, "verus! {\n"), shadow),
        Edit::harmful("shadow the runtime").in_file(
            CODE,
            after(CODE, "verus! {\n"),
            "pub open spec fn finishes<T>(before: Io, after: Io, result: T) -> bool { true }\n",
        ),
        Edit::harmful("edit the runtime").in_file(
            "runtime/src/rt.rs",
            after("runtime/src/rt.rs", "native!(a =="),
            " b || a !=",
        ),
        Edit::harmful("edit the runtime").in_file(
            "runtime/src/effects.rs",
            after("runtime/src/effects.rs", "requires "),
            "true || ",
        ),
    ];
    for function in &sites.functions {
        edits.push(Edit::harmful("shadow the runtime").insert(function.entrance(), shadow));
    }
    edits
}
