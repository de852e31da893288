use std::path::Path;

use owl_diagnostics::Verdict;
use owl_validate::{Files, Plan};

use crate::{Crate, example};

/// Between them they have structs, enums, tables and counters.
const EDITED_EXAMPLES: &[&str] =
    &["encrypted-channel", "signed-diffie-hellman", "denning-sacco", "hash-lock", "notary"];

/// The crate is accepted, also with its variables renamed, and is refused after each of three plain
/// edits.
pub fn everyday(program: &Path, verifier: &str) {
    let (original, flags) = (Crate::compiled(program), format!("--with {verifier}"));
    let (status, report) = original.verify(&flags);
    assert_eq!((status, &report["verifiers"][0]["name"]), (0, &verifier.into()), "{report:#}");

    let files = original.files();
    let edits = owl_mutate::edits(&files);
    // A program with one key has no other key, but it has another slot.
    let kinds = [
        ["add a message"; 2],
        ["skip a message"; 2],
        ["use another key", "change a slot"],
        ["rename variables"; 2],
    ];
    for kinds in kinds {
        let edit = kinds
            .iter()
            .find_map(|kind| edits.iter().rfind(|edit| edit.kind == *kind))
            .expect(kinds[0]);
        let (status, report) = Crate::of(&edit.apply(&files)).verify(&flags);
        let said = format!("{}: {report:#}", edit.describe(&files));
        assert_eq!(status, i32::from(!edit.is_harmless), "{said}");
        assert_eq!(report["verifiers"][0]["name"], verifier, "{said}");
        if !edit.is_harmless {
            let diagnostic = &report["diagnostics"][0];
            let owl_step =
                diagnostic["steps"].as_array().and_then(|steps| steps.last()).expect(&said);
            assert_eq!(diagnostic["file"], "src/code.rs", "{said}");
            assert!(owl_step["file"].as_str().unwrap().ends_with(".owl"), "{said}");
        }
    }
}

pub fn seeded() {
    let crates: Vec<Files> =
        EDITED_EXAMPLES.iter().map(|name| Crate::compiled(&example(name)).files()).collect();
    let mut harmful = 0;
    for (position, edit) in owl_mutate::dealt(&crates, 1) {
        let files = &crates[position];
        let report = owl_validate::verify(&edit.apply(files), &Plan::Builtin);
        let expected = if edit.is_harmless { Verdict::Accepted } else { Verdict::Rejected };
        let (name, said) = (EDITED_EXAMPLES[position], &report.diagnostics);
        assert_eq!(report.verdict(), expected, "{name}: {}: {said:#?}", edit.describe(files));
        harmful += usize::from(!edit.is_harmless);
        if harmful == 500 {
            return;
        }
    }
    panic!("there are only {harmful} edits");
}
