//! What a user gets with no flag: a program that does not do what it seems to yields no crate.

use std::path::Path;

use owl_needs::needs;

use crate::{Folder, Run};

/// Each program of `../shared/conformance/defaults`, with the code or the kind of hole that names
/// its fault.
const CAUSES: [(&str, &str); 6] = [
    ("abort-shows-a-secret-length", "fails-on-a-secret"),
    ("assumed-corruption", "assume"),
    ("length-never-fits", "always-fails"),
    ("negation-takes-both", "syntax-trap"),
    ("one-derived-key-many-counters", "derived-key-counter"),
    ("salts-that-hkdf-confuses", "salt-length"),
];

#[needs(shared)]
#[test]
fn no_misleading_conformance_program_gets_a_crate() {
    let programs =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../shared/conformance/defaults");
    let mut seen = 0;
    for program in programs.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let (folder, name) = (Folder::new(), program.file_stem().unwrap().to_str().unwrap());
        let run = Run::of(folder.command("compile --out crate --format json").arg(&program));
        assert!(
            [1, 3].contains(&run.status) && !folder.path("crate").exists(),
            "{name}: status {}",
            run.status
        );
        if let Some((_, cause)) = CAUSES.iter().find(|(known, _)| *known == name) {
            let report = run.json();
            let each = |list: &str| report[list].as_array().unwrap().iter();
            let is_error = each("diagnostics")
                .any(|found| found["code"] == *cause && found["severity"] == "error");
            let is_hole = each("assumptions")
                .any(|found| found["kind"] == *cause && found["allowed"] == false);
            assert!(is_error || is_hole, "{name}: {report:#}");
            seen += 1;
        }
    }
    assert_eq!(seen, CAUSES.len());
}

/// Applies the fix of the first diagnostic, which must lie on one line.
fn fixed(text: &str) -> String {
    let report = Folder::with(text).owl("check . --format json").json();
    let fix = &report["diagnostics"][0]["fix"];
    let [line, start, end] =
        ["line", "column", "end_column"].map(|key| fix[key].as_u64().unwrap() as usize - 1);
    let mut lines: Vec<_> = text.lines().map(String::from).collect();
    lines[line].replace_range(start..end, fix["text"].as_str().unwrap());
    lines.join("\n")
}

#[test]
fn a_multiple_let_whose_order_matters_is_refused_with_a_fix() {
    let in_def = |body| {
        format!(
            "locality mirror\ndef swap(x : Data<adv>, y : Data<adv>) @ mirror : Unit =\n{body} ()"
        )
    };
    for (written, meant) in [
        ("let a, b = output x, output y in", "let a = output x in let b = output y in"),
        (
            "let x : Data<adv>, y = y, x in",
            "let x1 : Data<adv> = y in let y1 = x in let x = x1 in let y = y1 in",
        ),
    ] {
        Folder::with(in_def(written)).owl("compile . --out crate").ends(1, "error[let-order]");
        assert_eq!(fixed(&in_def(written)), in_def(meant));
        Folder::with(in_def(meant)).owl("check .").ends(0, "Accepted");
    }
    Folder::with(in_def("let a, b = (crh(x)), output y in"))
        .owl("check .")
        .ends(0, "Accepted: 1 def proved.");
}
