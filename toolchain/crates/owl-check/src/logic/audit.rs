//! Confirms, in a few large questions, the many goals that a first pass took for unproved without
//! showing the solver every fact.
//!
//! If the solver finds no contradiction in `Γ₁, !G₁, Γ₂, !G₂, …`, it finds none in any `Γᵢ, !Gᵢ`.
//! The contexts of one def share most of their facts, so that union is hardly larger than the
//! longest of them, and one question about it does the work of one for each statement.
//!
//! Nothing is proved here. A union that is contradictory is cut in two, and a single goal that
//! turns out to follow only makes the def be checked again.

use std::cmp::Reverse;
use std::hash::{BuildHasher, Hash};
use std::mem::discriminant;

use owl_smt::Answer;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::context::Context;
use crate::term::{Index, IndexKind, Prop, PropKind, Sorted, Value, ValueKind, Variable};

/// How many facts a doubt may have that the longest context of its batch lacks.
const DETOUR: usize = 32;

/// A goal that was taken for unproved, though the solver did not see it with all its facts.
pub struct Doubt {
    /// The context in which it was asked.
    pub node: usize,
    /// What was asked.
    pub goal: Prop,
    /// The cases that it was asked in, and then its negation.
    case: Vec<Prop>,
}

impl Doubt {
    /// About a goal in the context as it is now.
    pub fn new(context: &Context, goal: Prop) -> Self {
        let branches = context.path().iter().filter(|branch| branch.is_case);
        let case = branches.map(|branch| branch.prop.is_exactly(branch.value));
        Self { node: context.top(), goal, case: case.chain([goal.negated()]).collect() }
    }

    /// Doubts of one shape seldom contradict each other: any names can all be corrupt, or all
    /// secret, while a corruption rule may forbid a mixture.
    fn shape(&self) -> u64 {
        let outline = |prop: &Prop| match prop.kind() {
            PropKind::Not { inner } => (false, discriminant(inner.kind())),
            kind => (true, discriminant(kind)),
        };
        FxBuildHasher.hash_one(self.case.iter().map(outline).collect::<Vec<_>>())
    }
}

/// Whether `ask`, which is given every fact of a context, proves none of the doubted goals.
/// `context` must have held the context of each.
pub fn confirm(
    doubts: &[Doubt],
    context: &Context,
    ask: &mut dyn FnMut(&Context, Prop) -> Answer,
) -> bool {
    let mut context = context.clone();
    let mut waiting = grouped(doubts.iter().collect(), Doubt::shape);
    while let Some(doubts) = waiting.pop() {
        let (batch, rest) = Batch::gather(&mut context, doubts);
        waiting.extend((!rest.is_empty()).then_some(rest));
        match ask(&context, conjunction(&batch.facts).negated()) {
            Answer::Open => {}
            Answer::Unsatisfiable if batch.members.len() > 1 => {
                // Those of one case stay together, so two cases that clash are soon apart.
                let mut first = grouped(batch.members, |doubt| doubt.case.clone()).concat();
                let second = first.split_off(first.len() / 2);
                waiting.extend([first, second]);
            }
            Answer::Unsatisfiable | Answer::OutOfBudget => return false,
        }
    }
    true
}

/// In the order in which the keys first occur.
fn grouped<K: Hash + Eq>(doubts: Vec<&Doubt>, key: impl Fn(&Doubt) -> K) -> Vec<Vec<&Doubt>> {
    let (mut positions, mut groups) = (FxHashMap::default(), Vec::<Vec<_>>::new());
    for doubt in doubts {
        let position = *positions.entry(key(doubt)).or_insert(groups.len());
        groups.resize_with(groups.len().max(position + 1), Vec::new);
        groups[position].push(doubt);
    }
    groups
}

/// Balanced, so that its depth does not grow with the def.
fn conjunction(props: &[Prop]) -> Prop {
    match props {
        [] => Prop::truth(true),
        [prop] => *prop,
        _ => {
            let (left, right) = props.split_at(props.len() / 2);
            conjunction(left).and(conjunction(right))
        }
    }
}

/// Doubts that are asked as one. The longest of their contexts is the *trunk*.
struct Batch<'d> {
    members: Vec<&'d Doubt>,
    /// What they add to the trunk.
    facts: Vec<Prop>,
}

impl<'d> Batch<'d> {
    /// Takes those that seem to fit together, and leaves `context` at their trunk. Gives the others
    /// back.
    fn gather(context: &mut Context, mut doubts: Vec<&'d Doubt>) -> (Self, Vec<&'d Doubt>) {
        doubts.sort_by_key(|doubt| Reverse(context.fact(doubt.node).depth));
        context.return_to(doubts[0].node);
        // How many variables the trunk speaks of, up to each depth.
        let levels = context.spine().iter().scan(0, |level, &node| {
            *level = context.fact(node).prop.level().max(*level);
            Some(*level)
        });
        let levels: Vec<_> = levels.collect();
        let mut unused = levels[levels.len() - 1];
        let mut batch = Self { members: Vec::new(), facts: Vec::new() };
        let (mut held, mut forks, mut rest) =
            (FxHashSet::default(), FxHashSet::default(), Vec::new());
        for doubt in doubts {
            // Two that leave the trunk at one place tend to be the two sides of a branch.
            let Some((fork, own)) = detour(context, doubt).filter(|it| !forks.contains(&it.0))
            else {
                rest.push(doubt);
                continue;
            };
            // The trunk gives the places of the doubt's local variables to others.
            let (shared, offset) = (levels[fork], unused - levels[fork]);
            let own: Vec<_> = own.into_iter().map(|prop| shifted(prop, shared, offset)).collect();
            let clashes =
                |prop: &Prop| context.holds(prop.negated()) || held.contains(&prop.negated());
            if !batch.members.is_empty() && own.iter().any(clashes) {
                rest.push(doubt);
                continue;
            }
            unused = own.iter().map(|prop| prop.level()).fold(unused, usize::max);
            forks.insert(fork);
            batch.members.push(doubt);
            batch.facts.extend(own.into_iter().filter(|&prop| held.insert(prop)));
        }
        (batch, rest)
    }
}

/// The depth at which the doubt's context leaves the trunk, and its facts from there on, with the
/// negation of its goal. `None` if they are many.
fn detour(trunk: &Context, doubt: &Doubt) -> Option<(usize, Vec<Prop>)> {
    let (mut node, mut own) = (doubt.node, doubt.goal.negated().conjuncts());
    for _ in 0..=DETOUR {
        let fact = trunk.fact(node);
        if trunk.spine().get(fact.depth) == Some(&node) {
            own.reverse();
            return Some((fact.depth, own));
        }
        own.push(fact.prop);
        node = fact.parent;
    }
    None
}

/// Moves each variable after the first `shared` up by `offset` places.
fn shifted(prop: Prop, shared: usize, offset: usize) -> Prop {
    if prop.level() <= shared {
        return prop;
    }
    prop.rename(|variable, _| {
        let level = (variable.position().filter(|&position| position >= shared)? + offset) as u32;
        Some(match variable {
            Variable::Value(_) => Value::new(ValueKind::Free { level }).into(),
            Variable::Index(index) => {
                let IndexKind::Free { sort, .. } = *index.kind() else { return None };
                Index::new(IndexKind::Free { level, sort }).into()
            }
        })
    })
}
