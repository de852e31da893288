//! The least sets of things that give each thing away, under rules of the form "whoever has all of
//! these has that".

use std::collections::{BTreeMap, BTreeSet};

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::{DiGraphMap, NodeTrait};

/// A rule with more combinations than this is read as if its first premises sufficed, which errs
/// towards "falls".
const MOST_COMBINATIONS: usize = 256;

/// A thing with this many causes passes none of them on. Along a chain of rules, whole lists would
/// grow with the square of its length.
pub const MOST_CAUSES: usize = 500;

/// Things that are needed together, in order.
pub type Cause<T> = Vec<T>;

/// Whoever has all the premises has the conclusion.
pub struct Rule<T> {
    pub premises: Vec<T>,
    pub conclusion: T,
}

/// The least causes of one thing, other than itself.
pub struct Causes<T> {
    /// Those of one thing. They are the most, and are kept apart so that they can be looked up.
    single: BTreeSet<T>,
    /// The others. If the empty cause is here, there is no other.
    joint: Vec<Cause<T>>,
    /// Whether some cause stands for its own causes too, which are then not listed here.
    pub is_abridged: bool,
}

impl<T> Default for Causes<T> {
    fn default() -> Self {
        Self { single: BTreeSet::new(), joint: Vec::new(), is_abridged: false }
    }
}

impl<T: Copy + Ord> Causes<T> {
    /// Whether the thing falls with nothing at all.
    pub fn is_certain(&self) -> bool {
        self.joint.first().is_some_and(Vec::is_empty)
    }

    /// All of them, in order.
    pub fn list(&self) -> Vec<Cause<T>> {
        let single = self.single.iter().map(|&thing| vec![thing]);
        let mut causes: Vec<_> = single.chain(self.joint.iter().cloned()).collect();
        causes.sort();
        causes
    }

    fn is_long(&self) -> bool {
        self.is_abridged || self.single.len() + self.joint.len() >= MOST_CAUSES
    }

    /// False if a part of it is a cause already.
    fn add(&mut self, cause: Cause<T>) -> bool {
        let is_subset = |part: &[T], whole: &[T]| part.iter().all(|thing| whole.contains(thing));
        if cause.iter().any(|thing| self.single.contains(thing))
            || self.joint.iter().any(|known| is_subset(known, &cause))
        {
            return false;
        }
        self.joint.retain(|known| !is_subset(&cause, known));
        match cause[..] {
            [] => *self = Self { joint: vec![cause], ..Self::default() },
            [thing] => drop(self.single.insert(thing)),
            _ => self.joint.push(cause),
        }
        true
    }
}

/// The causes of each conclusion. Only a thing that `is_listed` may stand for its own causes.
pub fn least_causes<T: NodeTrait>(
    rules: &[Rule<T>],
    is_listed: impl Fn(T) -> bool,
) -> BTreeMap<T, Causes<T>> {
    let rules = in_order(rules);
    let mut users: BTreeMap<T, Vec<usize>> = BTreeMap::new();
    for (position, rule) in rules.iter().enumerate() {
        rule.premises.iter().for_each(|&premise| users.entry(premise).or_default().push(position));
    }
    let mut found: BTreeMap<T, Causes<T>> = BTreeMap::new();
    let mut waiting: BTreeSet<_> = (0..rules.len()).collect();
    while let Some(position) = waiting.pop_first() {
        let Rule { premises, conclusion } = rules[position];
        let (mut combined, mut abridges) = (vec![Cause::new()], false);
        for (place, &premise) in premises.iter().enumerate() {
            let mut options = vec![vec![premise]];
            match found.get(&premise) {
                Some(causes) if causes.is_long() && is_listed(premise) => abridges = true,
                Some(causes) => {
                    abridges |= causes.is_abridged;
                    options.extend(causes.list());
                }
                None => {}
            }
            if place > 0 && combined.len() * options.len() > MOST_COMBINATIONS {
                break;
            }
            combined = if place == 0 { options } else { unions(&combined, &options) };
        }
        let causes = found.entry(*conclusion).or_default();
        let mut has_changed = abridges && !causes.is_abridged && !causes.is_certain();
        causes.is_abridged |= has_changed;
        for cause in combined.into_iter().filter(|cause| !cause.contains(conclusion)) {
            has_changed |= causes.add(cause);
        }
        if has_changed {
            waiting.extend(users.get(conclusion).into_iter().flatten());
        }
    }
    found
}

/// Each rule after those that conclude its premises, as far as cycles allow. A rule outside a cycle
/// is then applied once.
fn in_order<T: NodeTrait>(rules: &[Rule<T>]) -> Vec<&Rule<T>> {
    let edges = rules.iter().flat_map(|rule| rule.premises.iter().map(|&it| (it, rule.conclusion)));
    let parts = kosaraju_scc(&DiGraphMap::<T, ()>::from_edges(edges));
    let ranks: BTreeMap<_, _> = parts.into_iter().rev().flatten().zip(1..).collect();
    let mut rules: Vec<_> = rules.iter().collect();
    rules.sort_by_cached_key(|rule| ranks.get(&rule.conclusion).copied().unwrap_or(0_usize));
    rules
}

fn unions<T: Copy + Ord>(left: &[Cause<T>], right: &[Cause<T>]) -> Vec<Cause<T>> {
    let union = |left: &Cause<T>, right: &Cause<T>| {
        left.iter().chain(right).copied().collect::<BTreeSet<_>>().into_iter().collect()
    };
    left.iter().flat_map(|left| right.iter().map(move |right| union(left, right))).collect()
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    /// All that follows from these things.
    fn closure(rules: &[Rule<usize>], start: impl IntoIterator<Item = usize>) -> BTreeSet<usize> {
        let mut held: BTreeSet<_> = start.into_iter().collect();
        loop {
            let before = held.len();
            for rule in rules {
                if rule.premises.iter().all(|premise| held.contains(premise)) {
                    held.insert(rule.conclusion);
                }
            }
            if held.len() == before {
                return held;
            }
        }
    }

    fn chain(length: usize) -> Vec<Rule<usize>> {
        (0..length).map(|thing| Rule { premises: vec![thing], conclusion: thing + 1 }).collect()
    }

    #[test]
    fn the_causes_are_the_least_sets_that_a_search_of_all_sets_finds() {
        const THINGS: usize = 6;
        let members = |set: usize| (0..THINGS).filter(move |thing| set >> thing & 1 == 1);
        for seed in 0..300 {
            let mut rng = Rng::with_seed(seed);
            let rule = |_| {
                let count = rng.choice([0, 1, 1, 1, 1, 1, 2, 2, 2, 2]).unwrap();
                let premises = (0..count).map(|_| rng.usize(..THINGS)).collect();
                Rule { premises, conclusion: rng.usize(..THINGS) }
            };
            let rules: Vec<_> = (0..seed % 12).map(rule).collect();
            let found = least_causes(&rules, |_| true);
            for target in 0..THINGS {
                let gives = |set: usize| closure(&rules, members(set)).contains(&target);
                let is_least = |set: usize| members(set).all(|thing| !gives(set ^ 1 << thing));
                let sets = (0..1 << THINGS).filter(|&set| set >> target & 1 == 0);
                let least = sets.filter(|&set| gives(set) && is_least(set));
                let mut expected: Vec<Vec<_>> = least.map(|set| members(set).collect()).collect();
                expected.sort();
                let listed = found.get(&target).map_or_else(Vec::new, Causes::list);
                assert_eq!(listed, expected, "seed {seed}, thing {target}");
            }
        }
    }

    #[test]
    fn a_long_chain_is_abridged_and_loses_no_consequence() {
        let length = 4 * MOST_CAUSES;
        let unlisted = 2 * MOST_CAUSES;
        let found = least_causes(&chain(length), |thing| thing != unlisted);
        let summary = |thing| (found[&thing].list().len(), found[&thing].is_abridged);
        assert_eq!(summary(MOST_CAUSES), (MOST_CAUSES, false));
        assert_eq!(summary(length), (1, true));

        let mut shown = Vec::new();
        for (&conclusion, causes) in found.iter().filter(|(thing, _)| **thing != unlisted) {
            let causes = causes.list().into_iter().filter(|cause| !cause.contains(&unlisted));
            shown.extend(causes.map(|premises| Rule { premises, conclusion }));
        }
        assert_eq!(closure(&shown, [0]).len(), length);
    }

    #[test]
    fn what_is_given_away_at_the_start_of_a_long_cycle_gives_all_of_it_away() {
        let length = MOST_CAUSES + 50;
        let mut rules = chain(length);
        rules.push(Rule { premises: vec![length], conclusion: 0 });
        rules.push(Rule { premises: Vec::new(), conclusion: length - 10 });
        let found = least_causes(&rules, |_| true);
        assert!((0..=length).all(|thing| found[&thing].is_certain() && !found[&thing].is_abridged));
    }
}
