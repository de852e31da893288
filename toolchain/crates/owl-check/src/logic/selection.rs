//! What a first try leaves out of a very long context, so that a query's cost does not grow with
//! the program.
//!
//! Leaving facts out can only lose proofs. A goal that then fails is asked again with all of them
//! if it is needed, and goes to `audit.rs` if the def has an error.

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
/// A deeper term, such as a running hash, is not given for its mere mention. It would bring in the
/// whole def.
const DEEP: usize = 24;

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
    /// None are distant unless the context is long.
    pub fn of(context: &Context) -> Self {
        let spine = context.spine();
        let mut distant = Self {
            count: if spine.len() > LONG { spine.len() - WINDOW } else { 0 },
            ..Self::default()
        };
        for prop in spine[..distant.count].iter().rev().map(|&node| context.fact(node).prop) {
            if distant.omits(prop) || (prop.is_mention() && !prop.has_values()) {
                continue;
            }
            let (kept, most) = match prop.has_values() {
                true => (distant.by_level.entry(prop.level()).or_default(), PER_VARIABLE),
                false => (&mut distant.general, LONG),
            };
            kept.extend((kept.len() < most).then_some(prop));
        }
        distant
    }

    /// Whether this fact is left out, even from the window.
    pub fn omits(&self, prop: Prop) -> bool {
        self.count > 0 && prop.is_mention() && prop.depth() > DEEP
    }

    /// Whether the window still has a fitting size for the context as it is now.
    pub fn suits(&self, context: &Context) -> bool {
        match self.count {
            0 => context.spine().len() <= LONG,
            count => (count + WINDOW / 2..=count + 3 * WINDOW).contains(&context.spine().len()),
        }
    }

    /// The latest of those whose newest variable this is.
    pub fn about(&self, variable: Variable) -> &[Prop] {
        self.by_level.get(&Term::from(variable).level()).map_or(&[], Vec::as_slice)
    }
}
