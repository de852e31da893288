//! One pass over the declarations, in order. It leaves the bodies of defs for later.

use std::sync::Arc;

use owl_diagnostics::{Diagnostic, Span};
use owl_resolve::ir::{BodyId, Decl, DeclKind, Def, Expr, Indices, Item, MemberId, NameBody};
use owl_smt::{Fingerprint, Key};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::checker::{Checker, Job};
use crate::env::{Env, Moment};
use crate::rules::protection::Protection;
use crate::term::Term;

/// A def with a body, and where it stands.
pub struct Body<'p> {
    pub decl: &'p Decl,
    pub def: &'p Def,
    pub expr: &'p Expr,
    pub module: BodyId,
    pub moment: Moment,
    pub budget: u32,
    /// Whether it exists when the program runs.
    pub is_concrete: bool,
    /// False if it rests on a declaration that has an error.
    pub is_checkable: bool,
    /// Of every declaration before it that is not a def.
    pub surroundings: Key,
}

pub struct Reading<'p> {
    /// Sees every declaration.
    pub checker: Checker<'p>,
    pub bodies: Vec<Body<'p>>,
    pub protection: Protection,
    /// Of the running program: whoever has the first label has the second.
    pub corruptions: Vec<(Term, Term, Span)>,
    pub unapplied_functors: Vec<MemberId>,
    /// Of each def, without its body.
    pub interfaces: FxHashMap<MemberId, Key>,
    broken: FxHashSet<MemberId>,
    protectors: Vec<(MemberId, Span)>,
    surroundings: Fingerprint,
}

/// The member that a declaration declares, with its indices if they come in two kinds.
fn subject(decl: &Decl) -> Option<(MemberId, Option<&Indices>)> {
    use DeclKind::*;
    match &decl.kind {
        Name { id, indices, .. }
        | NameType { id, indices, .. }
        | Odh { id, indices, .. }
        | Counter { id, indices, .. }
        | Macro { id, indices, .. } => Some((*id, Some(indices))),
        Def(def) => Some((def.id, Some(&def.indices))),
        Locality { id, .. }
        | Table { id, .. }
        | Type { id, .. }
        | Struct { id, .. }
        | Enum { id, .. }
        | UninterpretedFunc { id, .. }
        | Predicate { id, .. } => Some((*id, None)),
        SetOption { .. } | Corr { .. } | CorrGroup { .. } | StandsForAbstractType(_) => None,
    }
}

fn interface(def: &Def) -> Key {
    Fingerprint::of(&(def.id, &def.indices, &def.locality, &def.signature))
}

/// What must be known of the whole program before its first declaration is read.
#[derive(Default)]
struct Survey {
    env: Env,
    /// Of the facts that `env` takes from later declarations.
    foresight: Fingerprint,
    /// Of everything but the bodies of defs.
    interface: Fingerprint,
}

impl Survey {
    fn add(&mut self, items: &[Item], module: BodyId) {
        for item in items {
            self.interface.add(&std::mem::discriminant(item));
            match item {
                Item::Decl(decl) => self.add_declaration(decl, module),
                Item::Module { body, items } => self.add(items, *body),
                Item::Hypothetical { items, .. } => self.add(items, module),
            }
        }
        self.interface.add(&(items.len(), module));
    }

    fn add_declaration(&mut self, decl: &Decl, module: BodyId) {
        if let Some((id, Some(indices))) = subject(decl) {
            self.env.arities.insert(id, (indices.sessions.len(), indices.parties.len()));
        }
        match &decl.kind {
            DeclKind::Def(def) => return self.interface.add(&(interface(def), def.body.is_some())),
            DeclKind::Odh { .. } => {
                *self.env.odh_totals.entry(module).or_default() += 1;
                self.foresight.add(&(true, module));
            }
            DeclKind::Name { id, body: NameBody::Abbreviation { .. }, .. } => {
                self.env.abbreviated.insert(*id);
                self.foresight.add(&(false, id));
            }
            _ => {}
        }
        self.interface.add(decl);
    }
}

impl<'p> Reading<'p> {
    pub fn of(job: &'p Job<'p>) -> Self {
        let mut survey = Survey::default();
        survey.add(&job.program.items, BodyId::default());
        let key = survey.interface.key();
        let mut reading = Self {
            checker: Checker::new(job, Arc::new(survey.env)),
            bodies: Vec::new(),
            protection: Protection::default(),
            corruptions: Vec::new(),
            unapplied_functors: Vec::new(),
            interfaces: FxHashMap::default(),
            broken: FxHashSet::default(),
            protectors: Vec::new(),
            surroundings: survey.foresight,
        };
        reading.checker.is_trusting |= job.cache.as_ref().is_some_and(|cache| cache.get::<()>(&key).is_some());
        reading.read(&job.program.items, BodyId::default(), true);
        reading.find_key_cycle();
        let checker = &mut reading.checker;
        checker.prover = None;
        if let Some(cache) = &job.cache
            && !checker.is_trusting
            && checker.fault.is_none()
            && checker.findings.diagnostics.is_empty()
        {
            cache.put(&key, &());
        }
        reading
    }

    fn read(&mut self, items: &'p [Item], module: BodyId, is_concrete: bool) {
        let budget = self.checker.budget;
        for item in items {
            match item {
                Item::Decl(decl) => self.read_declaration(decl, module, is_concrete),
                Item::Module { body, items } => self.read(items, *body, is_concrete),
                Item::Hypothetical { unapplied_functor, items } => {
                    self.unapplied_functors.extend(unapplied_functor.filter(|_| is_concrete));
                    let axioms = self.checker.env.axioms.len();
                    self.surroundings.add(&"suppose");
                    self.read(items, module, false);
                    self.surroundings.add(&"withdraw");
                    Arc::make_mut(&mut self.checker.env).withdraw_axioms(axioms, self.checker.moment + 1);
                }
            }
        }
        self.checker.budget = budget;
    }

    fn read_declaration(&mut self, decl: &'p Decl, module: BodyId, is_concrete: bool) {
        let id = subject(decl).map(|subject| subject.0);
        let checker = &mut self.checker;
        checker.enter(decl, module, checker.moment + 1);
        let mut declared = None;
        if self.broken.is_empty() || !decl.mentions().iter().any(|id| self.broken.contains(id)) {
            let read = |checker: &mut Checker<'p>| checker.scoped(|this| this.declaration(decl));
            let result = checker.insist(read).or_else(|error| {
                checker.findings.report(*error);
                // With its side conditions taken on trust, later declarations can still be checked.
                checker.trusting(read)
            });
            declared = result.ok();
        }
        if let DeclKind::Def(def) = &decl.kind {
            self.interfaces.insert(def.id, interface(def));
            Arc::make_mut(&mut checker.env).has_bodies |= def.body.is_some();
            self.bodies.extend(def.body.as_ref().map(|expr| Body {
                decl,
                def,
                expr,
                module,
                moment: checker.moment,
                budget: checker.budget,
                is_concrete,
                is_checkable: declared.is_some(),
                surroundings: self.surroundings.key(),
            }));
        } else {
            self.surroundings.add(&(decl, module, id.map(|id| checker.path(id))));
        }
        let Some(declared) = declared else { return self.broken.extend(id) };
        if is_concrete {
            self.corruptions.extend(declared.corruptions.iter().map(|&(from, to)| (from, to, decl.span)));
        }
        self.protectors.extend(id.map(|id| (id, decl.span)));
        checker.declare(id, declared);
    }

    fn find_key_cycle(&mut self) {
        self.checker.moment += 1;
        // An error points to a completion, so that comes first. The second round knows all the derived keys.
        for &(id, span) in self.protectors.iter().rev().cycle().take(2 * self.protectors.len()) {
            self.checker.add_protection(&mut self.protection, id, span);
        }
        if let Some(error) = self.checker.key_cycle(&self.protection) {
            self.checker.findings.report(error);
        }
    }

    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        self.checker.conclusion().diagnostics
    }
}
