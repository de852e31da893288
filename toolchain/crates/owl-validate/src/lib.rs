//! Decides whether a generated crate does what its `src/spec.rs` says.
//!
//! The syntactic gate comes first. Behind it stand two independent verifiers: the built-in
//! validator, and Verus. This crate reads only the emitted text, and shares no code with the
//! compiler.

#![warn(missing_docs)]

mod builtin;
mod fault;
mod files;
mod finding;
mod gate;
mod report;
mod types;
mod verus;
pub mod vocabulary;

use std::thread;
use std::time::Instant;

use sha2::{Digest, Sha256};

pub use files::{CODE, Files, LIBRARY, PROOFS, SHIPPED, SPEC};
use finding::{Finding, Locator};
pub use report::{Opinion, Report, Verifier};
pub use verus::{RELEASE as VERUS_RELEASE, Verus};

/// Trees nest once for each effect, and the parser recurses. Only the pages that are used take
/// memory.
const STACK_BYTES: usize = 1 << 30;

/// Which verifiers run.
#[derive(Clone, Debug)]
pub enum Plan {
    /// The built-in validator alone.
    Builtin,
    /// Verus alone.
    Verus(Verus),
    /// Each must accept.
    Both(Verus),
    /// Verus is demanded, and is not installed. The built-in validator can still reject.
    VerusIsMissing,
}

/// Passes a crate through the gate, and then asks the plan's verifiers whether its code does what
/// its specification says.
pub fn verify(files: &Files, plan: &Plan) -> Report {
    // The parser also keeps every text that it has read until its thread ends.
    let (opinions, findings) = thread::scope(|scope| {
        let worker = thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, || consult(files, plan));
        worker
            .expect("a thread can start")
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    let mut locator = Locator::new(files);
    let mut diagnostics: Vec<_> =
        findings.iter().map(|finding| locator.diagnostic(finding)).collect();
    for opinion in &opinions {
        let note = format!("found by {}", opinion.verifier.title());
        diagnostics.extend(
            opinion.findings.iter().map(|finding| locator.diagnostic(finding).with_note(&note)),
        );
    }
    let specification_sha256 =
        format!("{:x}", Sha256::digest(files.text(SPEC).unwrap_or_default()));
    Report { opinions, diagnostics, sources: locator.sources, specification_sha256 }
}

/// The verifiers' opinions, and the findings that are no verifier's. There is at least one of the
/// two.
fn consult(files: &Files, plan: &Plan) -> (Vec<Opinion>, Vec<Finding>) {
    let start = Instant::now();
    let library = match gate::pass(files) {
        Ok(library) => library,
        Err(finding) => return (Vec::new(), vec![finding]),
    };
    let timed = |opinion, since: Instant| Opinion {
        milliseconds: since.elapsed().as_secs_f64() * 1e3,
        ..opinion
    };
    let (mut opinions, mut findings) = (Vec::new(), Vec::new());
    if !matches!(plan, Plan::Verus(_)) {
        opinions.push(timed(builtin::validate(&library), start));
    }
    match plan {
        Plan::Builtin => {}
        Plan::Verus(verus) | Plan::Both(verus) => {
            let start = Instant::now();
            match verus.verify(files, &library) {
                Ok(opinion) => opinions.push(timed(opinion, start)),
                Err(finding) => findings.push(finding),
            }
        }
        Plan::VerusIsMissing => findings.push(Finding::undecided(
            "Verus is required, and is not installed: run `owlery toolchain install verus`, or \
             name it in OWL_VERUS",
        )),
    }
    (opinions, findings)
}
