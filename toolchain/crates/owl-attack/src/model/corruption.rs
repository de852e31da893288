//! What falls with a set of stolen names.
//!
//! A proof speaks only of attackers whose set of names is closed: under each `corr` rule, and under
//! "a key gives away what it protects". For base names the closure here is the least one. Where a
//! rule or a payload mentions a derived name, it may be larger. That is safe, since a larger closed
//! set is one more attacker that the proof speaks of.
//!
//! A KDF key protects nothing by itself. What its outputs protect falls with it only if a `corr`
//! rule says so, and an attacker who reads such a payload without that rule has found an attack.

use std::collections::BTreeSet;

use owl_diagnostics::Span;
use owl_resolve::ir::{DeclKind, Label, NameBody, NameType, Var};

use super::labels::{Atoms, Derived, Lister, Listing, Scope};
use super::{Model, TooManyInstances};
use crate::plan::{Index, Name};

/// Of one name or rule.
const MOST_INSTANCES: u32 = 100_000;

/// Whoever has all of `premise` has all of `conclusion`.
pub(super) struct Rule {
    premise: Atoms,
    conclusion: Atoms,
    /// The declaration that makes it.
    span: Span,
}

/// Each instance of each declared rule, and one rule for each key that protects something.
pub(super) fn rules(model: &Model) -> Listing<Vec<Rule>> {
    let (lister, mut rules) = (Lister::new(model), Vec::new());
    let atoms = |labels: &[&Label], scope: &Scope| {
        let mut found = Atoms::default();
        labels.iter().try_for_each(|label| lister.label(label, scope, &mut found)).map(|()| found)
    };
    for decl in &model.decls {
        let binders = match &decl.kind {
            DeclKind::Corr { indices, .. } | DeclKind::CorrGroup { indices, .. } => indices.clone(),
            DeclKind::Name { indices, .. } => indices.all().collect(),
            _ => continue,
        };
        let instances = model.index_count().checked_pow(binders.len() as u32);
        instances.filter(|&count| count <= MOST_INSTANCES).ok_or(TooManyInstances)?;
        for at in model.tuples(binders.len()) {
            lister.visit()?;
            let scope = Scope::of(binders.iter().copied(), &at);
            match &decl.kind {
                DeclKind::Corr { from, to, .. } => rules.push(Rule {
                    premise: atoms(&[from], &scope)?,
                    conclusion: atoms(&[to], &scope)?,
                    span: decl.span,
                }),
                DeclKind::CorrGroup { labels, .. } => {
                    for label in labels {
                        let conclusion = atoms(&Vec::from_iter(labels), &scope)?;
                        rules.push(Rule {
                            premise: atoms(&[label], &scope)?,
                            conclusion,
                            span: decl.span,
                        });
                    }
                }
                DeclKind::Name { id, body: NameBody::Base { ty, .. }, .. } => {
                    let (mut premise, mut conclusion) = (Atoms::default(), Atoms::default());
                    lister.protected(ty, &scope, &mut conclusion)?;
                    premise.names.insert(Name { id: *id, indices: at });
                    if conclusion.top || conclusion.names.len() + conclusion.derived.len() > 0 {
                        rules.push(Rule { premise, conclusion, span: decl.span });
                    }
                }
                _ => {}
            }
        }
    }
    Ok(rules)
}

impl Model<'_> {
    /// The base names that a key of this name type gives away, at these values of its indices.
    /// `None` if it also protects a derived name, or everything.
    pub fn protected_by(
        &self,
        ty: &NameType,
        indices: impl Iterator<Item = (Var, Index)>,
    ) -> Option<BTreeSet<Name>> {
        let ((vars, at), mut found): ((Vec<_>, Vec<_>), _) = (indices.unzip(), Atoms::default());
        Lister::new(self).protected(ty, &Scope::of(vars, &at), &mut found).ok()?;
        (found.derived.is_empty() && !found.top).then_some(found.names)
    }
}

impl Model<'_> {
    /// How many instances the rules have. The time to close a set of names grows with it.
    pub fn rule_count(&self) -> usize {
        self.rules.len()
    }

    /// For each rule or key that gives `name` away, other names whose theft makes it apply.
    pub fn premises_of(&self, name: &Name) -> Vec<Vec<Name>> {
        let gives = |rule: &&Rule| {
            let mut taken = Corruption::default();
            taken.take(self, &rule.conclusion);
            taken.has(name)
        };
        let thefts = |rule: &Rule| {
            let derived = rule.premise.derived.iter().filter(|derived| !derived.is_open);
            let names = rule.premise.names.iter().chain(derived.flat_map(|it| &it.roots));
            Vec::from_iter(names.cloned())
        };
        self.rules.iter().filter(gives).map(thefts).filter(|names| !names.contains(name)).collect()
    }
}

/// A closed set of corrupt names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Corruption {
    names: BTreeSet<Name>,
    takes_derived: bool,
    rules_give_derived: bool,
    has_top: bool,
}

impl Corruption {
    /// All that falls with `stolen`. `takes_derived` says that the attacker also takes outputs of
    /// KDFs by themselves. `None` if the rules allow no such attacker, as `corr [k] ==> ghost` does.
    pub fn of(model: &Model, stolen: &[Name], takes_derived: bool) -> Option<Self> {
        let names = stolen.iter().cloned().collect();
        let mut corruption = Self { names, takes_derived, ..Self::default() };
        let mut waiting = Vec::from_iter(&model.rules);
        loop {
            let before = waiting.len();
            let mut is_possible = true;
            waiting.retain(|rule| {
                let applies = corruption.may_have(&rule.premise);
                if applies {
                    is_possible &= !rule.conclusion.ghost;
                    corruption.take(model, &rule.conclusion);
                }
                !applies
            });
            if !is_possible {
                return None;
            } else if waiting.len() == before {
                return Some(corruption);
            }
        }
    }

    /// Whether the name is corrupt.
    pub fn has(&self, name: &Name) -> bool {
        self.names.contains(name)
    }

    /// The rule or the key by which the name certainly falls, given the other corrupt base names.
    /// It has none if it is corrupt only because it was stolen.
    pub fn cause(&self, model: &Model, name: &Name) -> Option<Span> {
        let gives = |Rule { premise, conclusion, .. }: &&Rule| {
            (conclusion.top || conclusion.names.contains(name))
                && premise.derived.is_empty()
                && !(premise.top || premise.ghost || premise.names.contains(name))
                && premise.names.is_subset(&self.names)
        };
        model.rules.iter().find(gives).map(|rule| rule.span)
    }

    /// The corrupt base names, in order.
    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.names.iter()
    }

    /// Whether a rule or a key has given away some derived name. Then an unmarked output may be
    /// corrupt though the plan does not steal it.
    pub fn rules_give_derived(&self) -> bool {
        self.rules_give_derived
    }

    /// Whether a rule has given away `top`, and with it every name.
    pub fn has_top(&self) -> bool {
        self.has_top
    }

    fn may_have(&self, atoms: &Atoms) -> bool {
        let may_have_derived = |derived: &Derived| {
            self.takes_derived
                || self.rules_give_derived
                || derived.is_open
                || derived.may_be_public
                || derived.roots.is_empty()
                || derived.roots.iter().any(|root| self.has(root))
        };
        !atoms.ghost
            && (self.has_top || !atoms.top)
            && atoms.names.iter().all(|name| self.has(name))
            && atoms.derived.iter().all(may_have_derived)
    }

    /// A `strict` output is corrupt only if its key is, so the attacker takes the key too.
    fn take(&mut self, model: &Model, atoms: &Atoms) {
        self.names.extend(atoms.names.iter().cloned());
        if atoms.top {
            (self.has_top, self.rules_give_derived) = (true, true);
            self.names.extend(model.names());
        }
        for derived in &atoms.derived {
            self.rules_give_derived = true;
            self.take(model, &derived.protects);
            if derived.may_be_strict {
                self.names.extend(derived.roots.iter().cloned());
            }
        }
    }
}
