//! What a run may pass on that it did not make.
//!
//! A def that sends a variable could, for all its text shows, send anything. Trying each such def
//! for each term that the attacker needs would swamp the search. So this file bounds, once, what
//! each variable can hold that the attacker did not have before.
//!
//! Take the innermost term around the variable in something that the run received. If the attacker
//! made that term, it knew the variable's value. Otherwise some run made it and gave it away, so
//! the value is a part of a term that is written in a def, or is held by a variable there.

use rustc_hash::{FxHashMap, FxHashSet};

use super::paths::{Kind, Origin, Paths, StepId};
use super::term::{Copies, Op, Sort, Store, Term};

/// The origin of each variable that the step gives away.
pub fn origins(store: &mut Store, paths: &Paths, step: StepId) -> Vec<(Term, Origin)> {
    let mut path = Vec::from_iter(paths.back_from(step));
    path.reverse();
    store.budget.spend(path.len() as u64);
    let variables = store.variables(&[paths[step].seen]);
    let mut origin = |var| {
        if !matches!(store.op(var), Op::Var { sort: Sort::Bytes, .. }) {
            return Origin::Attacker;
        }
        let mut best = None;
        for step in path.iter().map(|&id| &paths[id]) {
            let found = match step.kind {
                Kind::Known { .. } => {
                    let [message] = store.parts(step.terms);
                    within(store, message, var, Origin::Attacker)
                }
                Kind::Get(_) => within(store, step.terms, var, Origin::Inside(step.terms)),
                Kind::Supplied { .. } if store.mentions(store.args(step.terms)[0], var) => {
                    let secrets = store.args(step.terms)[1..].to_vec();
                    Some(Origin::Among(store.tuple(&secrets)))
                }
                _ => None,
            };
            best = better(best, found);
        }
        match best {
            Some(Origin::Inside(term)) => Origin::Inside(store.snapshot(term)),
            Some(Origin::Among(secrets)) => Origin::Among(store.snapshot(secrets)),
            Some(origin) => origin,
            // It is a Boolean or a ghost, or an equation that is not yet solved gives it a value.
            None if store.length(var) == Some(1) => Origin::Attacker,
            None => Origin::Unknown,
        }
    };
    variables.into_iter().map(|var| (var, origin(var))).collect()
}

/// Any one origin bounds a variable. This picks the one that says most.
fn better(first: Option<Origin>, second: Option<Origin>) -> Option<Origin> {
    match (first, second) {
        (None, _) | (_, Some(Origin::Attacker)) | (Some(Origin::Unknown), Some(_)) => second,
        _ => first,
    }
}

/// The origin of `var` by its place in `term`, whose own pieces have the origin `outer`.
fn within(store: &mut Store, term: Term, var: Term, outer: Origin) -> Option<Origin> {
    if !store.budget.spend(1) || !store.mentions(term, var) {
        return None;
    }
    let inner = match store.op(term) {
        Op::Var { .. } => return Some(outer),
        Op::Concat | Op::Value(..) | Op::Tuple => outer,
        Op::Apply(function) if function.needs_its_arguments() => Origin::Inside(term),
        _ => return Some(Origin::Unknown),
    };
    let args = store.args(term).to_vec();
    args.into_iter().fold(None, |best, arg| match best {
        Some(Origin::Attacker) => best,
        _ => better(best, within(store, arg, var, inner)),
    })
}

/// A variable, as a step that gives it away has it.
type Holder = (StepId, Term);

/// What the attacker may be able to take out of something.
#[derive(Clone, Default)]
pub struct Yield {
    /// Pieces that are no variables.
    pub pieces: Vec<Term>,
    /// Nothing is known.
    pub is_open: bool,
}

/// What a variable holds directly.
#[derive(Default)]
struct Contents {
    terms: Vec<(StepId, Term)>,
    is_open: bool,
}

pub struct Outlet {
    pub step: StepId,
    /// What its message has in its own text.
    pub written: Vec<Term>,
    /// What the variables in its message may hold.
    pub relayed: Yield,
    /// Whether any variable in it, even under a hash, may hold what the attacker lacked.
    pub may_hide_secret: bool,
}

/// The steps that give something to the attacker.
pub fn outlets(store: &mut Store, paths: &Paths) -> Vec<Outlet> {
    let givers = paths.all(|kind| matches!(kind, Kind::Send | Kind::Publish(_) | Kind::Put(..)));
    let givers = Vec::from_iter(givers.into_iter().filter(|&step| !paths.is_supposed(step)));
    let mut made = Vec::new();
    for &step in &givers {
        let terms = store.subterms(&[paths[step].seen]).into_iter();
        let is_put = |term| matches!(paths[step].kind, Kind::Put(..)) && term == paths[step].seen;
        let terms = terms.filter(|&term| matches!(store.op(term), Op::Apply(_)) || is_put(term));
        made.extend(terms.map(|term| (step, term)));
    }
    let mut analysis = Analysis { store, paths, made, contents: FxHashMap::default() };
    let mut outlets = Vec::new();
    for step in givers.into_iter().filter(|&step| !matches!(paths[step].kind, Kind::Put(..))) {
        let [message] = analysis.store.parts(paths[step].seen);
        let leaves = analysis.store.leaves(message).into_iter();
        let (variables, written): (Vec<_>, _) = leaves.partition(|&it| analysis.store.is_var(it));
        let relayed = analysis.yield_of(step, &variables);
        let hidden = analysis.store.variables(&[message]);
        let hidden = analysis.yield_of(step, &hidden);
        let may_hide_secret = hidden.is_open || !hidden.pieces.is_empty();
        outlets.push(Outlet { step, written, relayed, may_hide_secret });
    }
    outlets
}

struct Analysis<'a, 'm> {
    store: &'a mut Store<'m>,
    paths: &'a Paths,
    /// Each term that a run computes or stores, with the step that gives it away.
    made: Vec<(StepId, Term)>,
    contents: FxHashMap<Holder, Contents>,
}

impl Analysis<'_, '_> {
    fn yield_of(&mut self, step: StepId, variables: &[Term]) -> Yield {
        let mut waiting = Vec::from_iter(variables.iter().map(|&var| (step, var)));
        let (mut found, mut seen) = (Yield::default(), FxHashSet::default());
        while let Some(holder @ (_, term)) = waiting.pop().filter(|_| self.store.budget.spend(1)) {
            if !seen.insert(holder) {
            } else if self.store.is_var(term) {
                if !self.contents.contains_key(&holder) {
                    let contents = self.contents_of(holder);
                    self.contents.insert(holder, contents);
                }
                found.is_open |= self.contents[&holder].is_open;
                waiting.extend(&self.contents[&holder].terms);
            } else {
                found.pieces.push(term);
            }
        }
        found
    }

    fn contents_of(&mut self, (step, var): Holder) -> Contents {
        let origin = self.paths[step].origins.iter().find(|(it, _)| *it == var);
        let carrier = match origin.map_or(Origin::Unknown, |&(_, origin)| origin) {
            Origin::Attacker => return Contents::default(),
            Origin::Unknown => return Contents { terms: Vec::new(), is_open: true },
            Origin::Among(secrets) => {
                let secrets = self.store.args(secrets).to_vec().into_iter();
                let terms = secrets.flat_map(|it| self.store.leaves(it)).map(|it| (step, it));
                return Contents { terms: terms.collect(), is_open: false };
            }
            Origin::Inside(carrier) => carrier,
        };
        // The maker may be another run of the same def.
        let mut copies = Copies::default();
        let [carrier, var] = [carrier, var].map(|term| self.store.copy(term, &mut copies));
        let mut terms = Vec::new();
        for &(maker, term) in &self.made {
            if self.store.op(term) == self.store.op(carrier) && self.store.may_equal(carrier, term)
            {
                terms.extend(
                    passed_on(self.store, carrier, var, term).into_iter().map(|it| (maker, it)),
                );
            }
        }
        Contents { terms, is_open: false }
    }
}

/// The leaves of `made` that `var` overlaps, when the `carrier` around it is `made`.
fn passed_on(store: &mut Store, carrier: Term, var: Term, made: Term) -> Vec<Term> {
    let mut leaves = Vec::new();
    let mut waiting = store.args(made).to_vec();
    while let Some(part) = waiting.pop() {
        match store.op(part) {
            Op::Tuple => waiting.extend(store.args(part)),
            Op::Index(_) | Op::Drawn | Op::Number(_) => {}
            _ => leaves.extend(store.leaves(part)),
        }
    }
    store.trial(|store| {
        if store.unify(carrier, made).is_some_and(|left| left.is_empty()) {
            let held = store.leaves(var);
            leaves.retain(|&leaf| {
                let parts = store.leaves(leaf);
                parts.into_iter().any(|part| held.iter().any(|&it| store.overlap(it, part)))
            });
        }
    });
    leaves
}

impl Store<'_> {
    /// The pieces of a term that are no constants, and those of all that can be taken out of them.
    pub fn leaves(&mut self, term: Term) -> Vec<Term> {
        let (mut found, mut waiting) = (Vec::new(), vec![term]);
        while let Some(next) = waiting.pop().filter(|_| self.budget.spend(1)) {
            for piece in self.pieces(next) {
                if self.literal(piece).is_none() && !found.contains(&piece) {
                    found.push(piece);
                    waiting.extend(self.openings(piece).iter().map(|opening| opening.result));
                }
            }
        }
        found
    }
}
