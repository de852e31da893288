//! A partial order of moments.

const WORDS: usize = 8;

/// A point in time: a step of a run, or the attacker's first computing of a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment(usize);

impl Moment {
    /// Before anything runs.
    pub const START: Self = Self(0);
    /// After all runs.
    pub const END: Self = Self(1);
}

/// For each moment, the set of those that precede it.
#[derive(Clone)]
pub struct Order(Vec<[u64; WORDS]>);

impl Order {
    pub fn new() -> Self {
        Self(vec![[0; WORDS]; 2])
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// `None` if there is no room for another.
    pub fn add(&mut self) -> Option<Moment> {
        (self.0.len() < 64 * WORDS).then(|| {
            self.0.push([0; WORDS]);
            Moment(self.0.len() - 1)
        })
    }

    /// Whether `first` is `second`, or must come before it.
    pub fn precedes(&self, first: Moment, second: Moment) -> bool {
        first == second
            || first == Moment::START
            || second == Moment::END
            || self.0[second.0][first.0 / 64] >> (first.0 % 64) & 1 == 1
    }

    /// Puts `first` before `second`. `None` if it is already after.
    pub fn put(&mut self, first: Moment, second: Moment) -> Option<()> {
        if self.precedes(first, second) {
            return Some(());
        } else if self.precedes(second, first) {
            return None;
        }
        let mut earlier = self.0[first.0];
        earlier[first.0 / 64] |= 1 << (first.0 % 64);
        for (moment, before) in self.0.iter_mut().enumerate() {
            if moment == second.0 || before[second.0 / 64] >> (second.0 % 64) & 1 == 1 {
                before.iter_mut().zip(earlier).for_each(|(word, more)| *word |= more);
            }
        }
        Some(())
    }
}
