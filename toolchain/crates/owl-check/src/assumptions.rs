//! What an acceptance takes on trust, beyond the steps of proofs.

use owl_resolve::ir::{Decl, DeclKind, Def, LengthConstant, MemberId, NameBody, Strictness};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Assumption;
use crate::checker::Checker;
use crate::env::Entry;
use crate::findings::Trust;
use crate::reading::Reading;
use crate::rules::lemmas::is_short;
use crate::term::{Op, Term};
use crate::walk::callees;

type CallGraph = FxHashMap<MemberId, Vec<MemberId>>;

pub fn of_declarations(reading: &Reading) -> Vec<Assumption> {
    let checker = &reading.checker;
    let running = reading.bodies.iter().filter(|body| body.is_concrete);
    let calls: CallGraph = running.map(|body| (body.def.id, callees(body.expr).collect())).collect();

    let mut found = Vec::new();
    for decl in checker.job.program.concrete_decls() {
        let trusted = match &decl.kind {
            DeclKind::Def(def) => checker.trusted_of_def(def, &calls).into_iter().collect(),
            _ => checker.trusted_of(decl),
        };
        found.extend(trusted.into_iter().map(|(trust, message)| trust.at(decl.span, message)));
    }
    for &id in &reading.unapplied_functors {
        let message = format!("the functor `{}` is never applied: some modules meet its parameters", checker.path(id));
        found.push(Trust::Instance.at(checker.job.program.member(id).span, message));
    }
    found
}

fn calls_itself(def: MemberId, calls: &CallGraph) -> bool {
    let (mut seen, mut waiting) = (FxHashSet::default(), vec![def]);
    while let Some(caller) = waiting.pop() {
        waiting.extend(calls.get(&caller).into_iter().flatten().filter(|&&callee| seen.insert(callee)));
    }
    seen.contains(&def)
}

/// Whether a case of this `dualkdf` table mentions the table's first binder.
fn tests_the_salt(table: Term) -> bool {
    table.args()[0].args()[0].args().iter().any(|case| {
        let (salt, mut found) = (case.binders() as u32 + 2, false);
        case.args()[0].rewrite(&mut |term, depth| {
            found |= term.is(&Op::Bound(salt + depth));
            term.is_closed().then_some(term)
        });
        found
    })
}

impl Checker<'_> {
    fn trusted_of_def(&self, def: &Def, calls: &CallGraph) -> Option<(Trust, String)> {
        let (Some(_), Entry::Def(_)) = (&def.signature, self.scope().get(def.id)) else { return None };
        let name = self.path(def.id);
        if !calls.contains_key(&def.id) {
            return Some((
                Trust::AbstractDef,
                format!("`{name}` has no body: its code meets the signature, and leaks nothing"),
            ));
        }
        // Only a signature that comes before the body lets a call lead back.
        let is_recursive = def.body.is_none() && calls_itself(def.id, calls);
        is_recursive.then(|| (Trust::Recursion, format!("`{name}` is recursive: it ends")))
    }

    fn trusted_of(&self, decl: &Decl) -> Vec<(Trust, String)> {
        let about = |trust, id: &MemberId, text| vec![(trust, format!("`{}` {text}", self.path(*id)))];
        match &decl.kind {
            DeclKind::Corr { .. } | DeclKind::CorrGroup { .. } => {
                vec![(Trust::CorruptionRule, "only adversaries that follow this rule matter".to_owned())]
            }
            DeclKind::Struct { id, .. } => match self.scope().get(*id) {
                Entry::Struct(declared) if self.is_ambiguous(declared) => about(
                    Trust::StructEncoding,
                    id,
                    "has fields whose ends nothing marks: its encoding keeps them apart",
                ),
                _ => Vec::new(),
            },
            DeclKind::UninterpretedFunc { id, .. } => {
                about(Trust::UninterpretedFunc, id, "is deterministic and efficient, and uses no name")
            }
            DeclKind::Name { id, body: NameBody::Abstract, .. } | DeclKind::Type { id, definition: None } => {
                match self.scope().get(*id) {
                    Entry::AbstractName | Entry::AbstractType => {
                        about(Trust::Instance, id, "is abstract: it can be filled in")
                    }
                    _ => Vec::new(),
                }
            }
            DeclKind::Name { id, .. } | DeclKind::Odh { id, .. } => match self.scope().get(*id) {
                Entry::BaseName { ty, .. } => self.trusted_of_name_type(*id, *ty),
                Entry::Odh(odh) => self.trusted_of_name_type(*id, odh.table),
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    fn trusted_of_name_type(&self, id: MemberId, ty: Term) -> Vec<(Trust, String)> {
        let (name, mut found) = (self.path(id), Vec::new());
        ty.visit(&mut |term| {
            match *term.op() {
                Op::Output(Strictness::Public) => {
                    found.push((
                        Trust::PublicOutput,
                        format!("the outputs of `{name}` marked `public` may be revealed"),
                    ));
                    return !matches!(term.args()[0].op(), Op::Nonce(_));
                }
                Op::DualKdf if tests_the_salt(term) => {
                    found.push((Trust::SaltLength, format!("the salts that `{name}` tells apart all have one length")));
                }
                Op::Nonce(length) if length != LengthConstant::Nonce => {
                    let trust = if is_short(length) { Trust::ShortValue } else { Trust::NonceLength };
                    let text =
                        format!("`|{}|` bytes of `{name}` are never guessed, and never collide", length.spelling());
                    found.push((trust, text));
                }
                _ => {}
            }
            matches!(term.op(), Op::Bind(_) | Op::Kdf | Op::DualKdf | Op::List | Op::Case | Op::Output(_))
        });
        found
    }
}
