//! Both verifiers on edits of a hand-written crate. Those with Verus are ignored where it is not
//! installed.

mod cases;
mod notation;
mod oversized;

use std::path::Path;

use libtest_mimic::{Arguments, Trial};
use owl_diagnostics::Verdict;
use owl_validate::{CODE, Files, LIBRARY, PROOFS, Plan, SPEC, Verus, verify};

#[derive(Clone, Copy)]
pub enum Expected {
    Accepted,
    /// By both verifiers.
    Wrong(&'static str),
    /// The contract allows any error, so Verus accepts. The built-in validator asks for more.
    WithinContract(&'static str),
    /// The gate refuses it.
    Malformed(&'static str),
}

const MANIFEST: &str = "[package]\nname = \"sample\"\nedition = \
                        \"2024\"\n[dependencies]\nowl-runtime = { path = \"runtime\" }\n";

fn original() -> Files {
    let lock =
        include_str!("../../../owl-package/templates/Cargo.lock.in").replace("@NAME@", "sample");
    let own = [
        ("Cargo.toml", MANIFEST),
        ("Cargo.lock", &lock),
        (
            LIBRARY,
            "pub mod code; mod proofs; pub mod spec; pub use owl_runtime as runtime; pub use spec::root::*;",
        ),
        (SPEC, include_str!("spec.rs.txt")),
        (PROOFS, include_str!("proofs.rs.txt")),
        (CODE, include_str!("code.rs.txt")),
    ];
    Files(
        own.iter()
            .chain(owl_validate::SHIPPED)
            .map(|(path, text)| (path.to_string(), Some(text.to_string())))
            .collect(),
    )
}

fn edited(changes: &[(&str, &str, &str)]) -> Files {
    let mut files = original();
    for (path, old, new) in changes {
        let text = files.0.entry(path.to_string()).or_default().get_or_insert_default();
        assert!(text.contains(old), "{path} has no `{old}`");
        *text = text.replacen(old, new, 1);
    }
    files
}

fn with_builtin(files: &Files, expected: Expected) {
    let report = verify(files, &Plan::Builtin);
    let said = format!("{:#?}", report.diagnostics);
    let (Expected::Wrong(words) | Expected::WithinContract(words) | Expected::Malformed(words)) =
        expected
    else {
        return assert_eq!(report.verdict(), Verdict::Accepted, "{said}");
    };
    assert_eq!(report.verdict(), Verdict::Rejected, "{said}");
    assert_eq!(report.opinions.is_empty(), matches!(expected, Expected::Malformed(_)), "{said}");
    assert!(
        report.diagnostics.iter().any(|diagnostic| diagnostic.message.contains(words)),
        "{said}"
    );
}

fn with_both(files: &Files, expected: Expected, verus: Verus) {
    let report = verify(files, &Plan::Both(verus));
    let verdicts: Vec<Verdict> = report.opinions.iter().map(|opinion| opinion.verdict()).collect();
    let wanted = match expected {
        Expected::Accepted => [Verdict::Accepted; 2],
        Expected::WithinContract(_) => [Verdict::Rejected, Verdict::Accepted],
        Expected::Wrong(_) | Expected::Malformed(_) => [Verdict::Rejected; 2],
    };
    assert_eq!(verdicts, wanted, "{:#?}", report.diagnostics);
    assert_eq!(report.has_disagreement(), wanted[0] != wanted[1]);
    assert_eq!(report.verdict(), wanted[0]);
}

fn main() {
    let verus = Verus::find(Some(Path::new(env!("CARGO_TARGET_TMPDIR")).into()));
    let mut trials = Vec::new();
    for &(name, expected, changes) in cases::CASES.iter().chain(notation::CASES) {
        trials.push(Trial::test(format!("builtin: {name}"), move || {
            with_builtin(&edited(changes), expected);
            Ok(())
        }));
        if !matches!(expected, Expected::Malformed(_)) {
            let (is_missing, verus) = (verus.is_none(), verus.clone());
            let trial = Trial::test(format!("verus: {name}"), move || {
                with_both(&edited(changes), expected, verus.ok_or("Verus is not installed")?);
                Ok(())
            });
            trials.push(trial.with_ignored_flag(is_missing));
        }
    }
    trials.extend(oversized::trials());
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
