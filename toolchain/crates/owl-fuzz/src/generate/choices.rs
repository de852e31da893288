//! The generator's random choices, and the slips among them.

use std::collections::{BTreeMap, BTreeSet};

/// A kind of mistake that a protocol's author might make. The generator goes on as if it had made
/// none, so the program still claims all that the correct one would.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slip {
    /// An operation gets another key.
    AnotherKey,
    /// A name, a value or a counter is taken at another index.
    AnotherIndex,
    /// A value of another type stands where a typed one is needed.
    AnotherValue,
    /// An operation gets another ciphertext, tag, salt or the like.
    AnotherOperand,
    /// A key is derived under the label of another case.
    AnotherLabel,
    /// An output of a KDF has another mark.
    AnotherMark,
    /// A type says something else than was meant.
    AnotherType,
    /// A declaration takes a label or an exponent that an earlier one has.
    Reuse,
    /// A test or an event is left out.
    DroppedGuard,
    /// A corruption rule is left out.
    DroppedRule,
    /// A key is trusted though it may be the adversary's.
    UntrustedKey,
    /// A claim loses one of its conditions.
    StrongerClaim,
    /// One more value is sent.
    ExtraOutput,
}

/// One place where a slip could be made: its kind, and its number among the places of that kind.
pub type Site = (Slip, u32);

/// Draws only 32-bit numbers, so that a seed gives the same choices on every machine.
pub struct Choices {
    random: fastrand::Rng,
    planned: Vec<Site>,
    /// How many places of each kind have been passed.
    pub passed: BTreeMap<Slip, u32>,
    pub made: BTreeSet<Slip>,
}

impl Choices {
    /// Those of one seed are the same up to the first slip.
    pub fn new(seed: u64, planned: Vec<Site>) -> Self {
        let random = fastrand::Rng::with_seed(seed).fork();
        Self { random, planned, passed: BTreeMap::new(), made: BTreeSet::new() }
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.random.u32(..bound as u32) as usize
    }

    pub fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    pub fn one_of<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        (!items.is_empty()).then(|| items[self.below(items.len())].clone())
    }

    pub fn weighted<T: Clone>(&mut self, items: &[(usize, T)]) -> T {
        let mut left = self.below(items.iter().map(|(weight, _)| weight).sum());
        for (weight, item) in items {
            match left.checked_sub(*weight) {
                Some(rest) => left = rest,
                None => return item.clone(),
            }
        }
        unreachable!("the draw is below the sum of the weights")
    }

    /// Passes a place where this slip could be made, and says whether it is made here.
    pub fn slips(&mut self, slip: Slip) -> bool {
        let passed = self.passed.entry(slip).or_default();
        let is_planned = self.planned.contains(&(slip, *passed));
        *passed += 1;
        self.made.extend(is_planned.then_some(slip));
        is_planned
    }

    /// Up to two of the places that were passed. The kind is drawn first, so that a kind with few
    /// places is not crowded out. The kinds for which most programs have no place weigh more.
    pub fn plan_slips(&mut self) -> Vec<Site> {
        let weight = |slip| if matches!(slip, Slip::Reuse | Slip::AnotherIndex) { 3 } else { 1 };
        let kinds = self.passed.iter().map(|(&slip, &places)| (weight(slip), (slip, places)));
        let kinds = Vec::from_iter(kinds);
        let count = self.weighted(&[(33, 0), (59, 1), (8, 2)]);
        let site = |_| {
            let (slip, places) = self.weighted(&kinds);
            (slip, self.below(places as usize) as u32)
        };
        (0..count).map(site).collect()
    }
}
