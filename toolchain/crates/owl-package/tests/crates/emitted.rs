//! The text that the compiler writes, for programs that together hold every construct.
//!
//! After a change to that text, run
//! `INSTA_UPDATE=always cargo test -p owl-package --test crates emitted`, and read the difference
//! in `snapshots/` before you commit it.

use owl_lower::operators::{Effect, Primitive};
use owl_validate::{CODE, PROOFS, Plan, SPEC};

use crate::support::{compile, fixture, verify};

const PROGRAMS: [&str; 4] = ["control", "formats", "primitives", "tickets"];

#[test]
fn each_file_is_as_it_was_last_read() {
    for program in PROGRAMS {
        let package = compile(&fixture(&format!("emitted/{program}.owl")));
        verify(&package, &Plan::Builtin);
        let mut files = vec![("spec", SPEC), ("code", CODE)];
        files.extend((program == "formats").then_some(("proofs", PROOFS)));
        for (name, path) in files {
            insta::with_settings!({
                prepend_module_to_snapshot => false,
                omit_expression => true
            }, {
                insta::assert_snapshot!(format!("{program}-{name}"), package.files[path]);
            });
        }
    }
}

#[test]
fn the_programs_use_every_primitive_and_effect() {
    let spec = |program| compile(&fixture(&format!("emitted/{program}.owl"))).files[SPEC].clone();
    let specs = PROGRAMS.map(spec).concat();
    let steps: String = specs.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    // These two are written `slot::name[index]`.
    let primitives = Primitive::all().filter(|it| !matches!(it, Primitive::Slot | Primitive::At));
    let primitives = primitives.map(|primitive| primitive.name().to_owned());
    let effects = Effect::all().map(|effect| format!("io.{}", effect.name()));
    let is_used =
        |name: &String| [' ', '(', '!'].iter().any(|it| steps.contains(&format!("{it}{name}(")));
    let missing = Vec::from_iter(primitives.chain(effects).filter(|name| !is_used(name)));
    assert!(missing.is_empty(), "add these to a program in `programs/emitted/`: {missing:?}");
}
