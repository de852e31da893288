//! What a first try leaves out of a very long context, so that a query's cost does not grow with
//! the program.
//!
//! Leaving facts out can only lose proofs. A goal that then fails is asked again with all of them,
//! if it is needed.

use rustc_hash::FxHashMap;

use crate::context::Context;
use crate::term::{Prop, Sorted, Term, Variable};

/// A context of up to this many facts is always given whole. WireGuard's longest has 162.
const LONG: usize = 192;
/// Of a longer one, at least half this many of the latest facts are given, and at most three times
/// as many.
const WINDOW: usize = 16;
/// How many distant facts about one variable are given.
const PER_VARIABLE: usize = 32;

/// The facts before the window.
#[derive(Default)]
pub struct Distant {
    /// How many there are.
    pub count: usize,
    /// The latest of those that mention no value, such as the corruption case.
    pub general: Vec<Prop>,
    /// The others, by the level of their newest variable.
    by_level: FxHashMap<usize, Vec<Prop>>,
}

impl Distant {
    pub fn of(context: &Context) -> Self {
        let spine = context.spine();
        let mut distant = Self {
            count: if spine.len() > LONG { spine.len() - WINDOW } else { 0 },
            ..Self::default()
        };
        for prop in spine[..distant.count].iter().rev().map(|&node| context.fact(node).prop) {
            let (kept, most) = match prop.has_values() {
                true => (distant.by_level.entry(prop.level()).or_default(), PER_VARIABLE),
                false => (&mut distant.general, LONG),
            };
            kept.extend((kept.len() < most).then_some(prop));
        }
        distant
    }

    pub fn suits(&self, context: &Context) -> bool {
        match self.count {
            0 => context.spine().len() <= LONG,
            count => (count + WINDOW / 2..=count + 3 * WINDOW).contains(&context.spine().len()),
        }
    }

    pub fn about(&self, variable: Variable) -> &[Prop] {
        self.by_level.get(&Term::from(variable).level()).map_or(&[], Vec::as_slice)
    }
}
