//! Runs each def once on symbols, and records every way that it can go as a tree of steps.
//!
//! Each function takes what follows as a closure, and calls it once for each way that it can end.

mod arguments;
mod dependence;
mod expressions;
mod operations;
mod results;

use owl_resolve::ir::{Decl, DeclKind, MemberId};

use self::dependence::SecretInput;
use super::formula::Logic;
use super::paths::{Kind, Paths, Place, StepId};
use super::phrases::Translator;
use super::sources::origins;
use super::term::{Op, Sort, Term};

/// Bounds the memory, and the depth of the stack.
const MOST_STEPS: usize = 200_000;
const MOST_NESTED: usize = 4_000;

/// What follows an expression, given its value.
type Then<'t, 'e, 'm> = &'t mut dyn FnMut(&mut Executor<'e, 'm>, Term);

struct Executor<'e, 'm> {
    reader: &'e mut Translator<'m>,
    paths: Paths,
    /// The def that the attacker started.
    def: MemberId,
    /// The last step on the present path.
    at: Option<StepId>,
    /// The defs that have started and not returned.
    calls: Vec<MemberId>,
    nesting: usize,
    /// The supplied values that may depend on a secret.
    secrets: Vec<SecretInput>,
    /// Whether the present path is beneath a [`Kind::Sway`] that is supposed.
    is_supposed: bool,
}

/// The trees of all defs that have a body.
pub fn paths(reader: &mut Translator) -> Paths {
    let (model, paths) = (reader.model, Paths::default());
    let mut executor = Executor {
        reader,
        paths,
        def: MemberId(0),
        at: None,
        calls: Vec::new(),
        nesting: 0,
        secrets: Vec::new(),
        is_supposed: false,
    };
    model.decls.iter().for_each(|decl| executor.start(decl));
    executor.paths.finish();
    executor.paths
}

impl<'e, 'm> Executor<'e, 'm> {
    fn start(&mut self, decl: &'m Decl) {
        let DeclKind::Def(def) = &decl.kind else { return };
        let (Some(signature), Some(_)) = (&def.signature, &def.body) else { return };
        self.def = def.id;
        self.branch(|this| {
            this.step(Kind::Root, &[]);
            let store = &mut this.reader.store;
            let indices = Vec::from_iter(def.indices.all().map(|_| store.var(Sort::Index, None)));
            let scope = this.reader.enter(decl, def.indices.all(), &indices);
            this.supply_fields(scope, &signature.params, false, &mut |this, args| {
                let requires = this.reader.prop(scope, &signature.requires);
                this.given(requires, |this| {
                    let store = &mut this.reader.store;
                    let terms = [store.tuple(&indices), store.tuple(args)];
                    this.step(Kind::Begin, &terms);
                    this.run(scope, def, &[&indices, args].concat(), &mut |this, result| {
                        this.hand_over(scope, def.id, result, &signature.result);
                    });
                });
            });
        });
    }

    /// Follows one way, and comes back to where it left.
    fn branch(&mut self, follow: impl FnOnce(&mut Self)) {
        if self.paths.steps.len() > MOST_STEPS || self.nesting > MOST_NESTED {
            self.reader.gap.get_or_insert("a def with very many paths");
        } else if self.reader.store.budget.spend(1) {
            let (mark, at, calls) = (self.reader.store.mark(), self.at, self.calls.clone());
            let (secrets, is_supposed) = (self.secrets.len(), self.is_supposed);
            self.nesting += 1;
            follow(self);
            self.nesting -= 1;
            self.reader.store.unlink(mark);
            self.secrets.truncate(secrets);
            (self.at, self.calls, self.is_supposed) = (at, calls, is_supposed);
        }
    }

    /// Follows the way on which the formula holds, unless it plainly cannot.
    fn given(&mut self, formula: Term, follow: impl FnOnce(&mut Self)) {
        self.branch(|this| {
            if this.define() && this.assume(formula) {
                follow(this);
            }
        });
    }

    /// Follows both ways of a test.
    fn either(&mut self, test: Term, mut follow: impl FnMut(&mut Self, bool)) {
        if self.define() {
            for outcome in [true, false] {
                let formula = self.reader.store.signed(test, outcome);
                self.given(formula, |this| follow(this, outcome));
            }
        }
    }

    /// Assumes the definitions of the terms that were just made.
    fn define(&mut self) -> bool {
        std::mem::take(&mut self.reader.definitions).into_iter().all(|it| self.assume(it))
    }

    fn assume(&mut self, formula: Term) -> bool {
        let store = &mut self.reader.store;
        let is_possible = match (store.op(formula), &store.args(formula).to_vec()[..]) {
            (Op::Logic(Logic::And), parts) => return parts.iter().all(|&it| self.assume(it)),
            (Op::Logic(Logic::Equal), &[a, b]) => store.unify(a, b).is_some(),
            (Op::Logic(Logic::Not), &[inner]) => match (store.op(inner), store.args(inner)) {
                (Op::Logic(Logic::Equal), &[a, b]) => !store.trial(|store| store.fit(a, b)),
                _ => store.as_truth(inner) != Some(true),
            },
            _ => true,
        };
        if is_possible {
            self.step(Kind::Holds, &[formula]);
        }
        is_possible
    }

    fn step(&mut self, kind: Kind, terms: &[Term]) {
        // No other run may build on what is only supposed.
        if self.is_supposed && !matches!(kind, Kind::Send | Kind::Holds) {
            return;
        }
        let store = &mut self.reader.store;
        let terms = store.tuple(terms);
        let gives = matches!(kind, Kind::Send | Kind::Publish(_) | Kind::Put(..));
        let is_matched = matches!(kind, Kind::Event(_) | Kind::Seal | Kind::Claim(_));
        let seen = if gives || is_matched { store.snapshot(terms) } else { terms };
        let id = self.paths.push(self.def, self.at, kind, [terms, seen]);
        if gives {
            self.paths.steps[id].origins = origins(store, &self.paths, id);
        }
        self.at = Some(id);
    }

    /// The terms of a step on a table or on results start with a tag, so that only those of one
    /// place can be equal.
    fn place_tag(&mut self, place: Place) -> Term {
        let (Place::Table(id) | Place::Results(id)) = place;
        self.reader.store.number(id.0.into())
    }
}
