//! The built-in validator. It knows the crate only as text, and the runtime only by its contracts.

mod code;
mod difference;
mod dispatch;
mod laws;
mod lemma;
mod proof;
mod run;
mod simplify;
mod spec;
mod term;
mod tree;
mod typing;
mod world;

use owl_diagnostics::Verdict;

use crate::fault::{Checked, refuse};
use crate::files::{CODE, PROOFS};
use crate::finding::Finding;
use crate::gate::Library;
use crate::report::{Opinion, Verifier};

pub fn validate(library: &Library) -> Opinion {
    let mut opinion = Opinion::new(Verifier::Builtin, env!("CARGO_PKG_VERSION"));
    let specification = &library.spec.definitions;
    let mut judge = |name: &proc_macro2::Ident, outcome: Checked, file| {
        let finding = outcome.err().map(|fault| Finding::of(fault, file));
        opinion
            .functions
            .push((name.to_string(), finding.as_ref().map_or(Verdict::Accepted, Finding::verdict)));
        opinion.findings.extend(finding);
    };
    let bodies: Vec<Checked<code::Code>> =
        library.functions.iter().map(|it| code::read(it, library)).collect();
    for (position, (function, body)) in library.functions.iter().zip(&bodies).enumerate() {
        let outcome = match body {
            Err(fault) => Err(fault.clone()),
            Ok(_) if calls_itself(position, &bodies) => {
                refuse(function.name.span(), "this function calls itself")
            }
            Ok(body) => run::check(function, body, library, specification),
        };
        judge(&function.name, outcome, CODE);
    }
    let laws = laws::Laws::new(library, specification);
    for law in &library.spec.laws {
        judge(&law.name, laws.check(law), PROOFS);
    }
    opinion
}

fn calls_itself(function: usize, bodies: &[Checked<code::Code>]) -> bool {
    let (mut waiting, mut is_called) = (vec![function], vec![false; bodies.len()]);
    while let Some(caller) = waiting.pop() {
        let callees = bodies[caller].iter().flat_map(|body| &body.callees);
        waiting.extend(callees.filter(|callee| !std::mem::replace(&mut is_called[**callee], true)));
    }
    is_called[function]
}
