//! Putting a pattern's events in one order. That gives counters their values, and says which entry
//! of a table each lookup finds.

use owl_resolve::ir::{LengthConstant, MemberId};
use owl_resolve::suite;

use super::order::Moment;
use super::pattern::{Need, Pattern};
use super::{Flow, Solver};
use crate::search::paths::{Kind, Place};
use crate::search::term::{Op, Term};

/// Events of one run between which no other run can act.
#[derive(Clone)]
pub struct Block {
    pub run: usize,
    pub events: Vec<usize>,
}

/// The state after some blocks, and what it asks of the pattern.
#[derive(Clone, Default)]
struct State {
    done: Vec<usize>,
    /// Each instance of a counter that has been read, and its value.
    counts: Vec<(Option<MemberId>, Term, u32)>,
    /// The terms of each write, from first to last.
    entries: Vec<Term>,
    needs: Vec<Need>,
}

impl Solver<'_, '_> {
    /// Searches on with each order that the counters and tables can tell apart.
    pub(super) fn schedule(&mut self, pattern: &Pattern) -> Flow {
        let mut blocks: Vec<Block> = Vec::new();
        let kind = |event: usize| &self.paths[pattern.events[event].step].kind;
        for (id, event) in pattern.events.iter().enumerate() {
            let goes_on = |block: &&mut Block| {
                *kind(id) != Kind::Wait
                    && block.events.last().is_some_and(|&it| *kind(it) != Kind::Send)
            };
            match blocks.iter_mut().rfind(|block| block.run == event.run).filter(goes_on) {
                Some(block) => block.events.push(id),
                None => blocks.push(Block { run: event.run, events: vec![id] }),
            }
        }
        let presets = (0..pattern.events.len()).filter(|&id| matches!(kind(id), Kind::Preset(_)));
        let entries = presets.map(|id| pattern.events[id].terms).collect();
        self.interleave(pattern, &blocks, State { entries, ..State::default() })
    }

    fn interleave(&mut self, pattern: &Pattern, blocks: &[Block], state: State) -> Flow {
        if state.done.len() == blocks.len() {
            return self.branch(pattern, |_, pattern| {
                pattern.schedule = Some(state.done.iter().map(|&it| blocks[it].clone()).collect());
                pattern.needs.extend(state.needs);
                Some(())
            });
        }
        let moments =
            |block: usize| blocks[block].events.iter().map(|&it| pattern.events[it].moment);
        let waits_for = |later, earlier| {
            let ends = moments(earlier).next().zip(moments(later).next_back());
            earlier != later
                && ends.is_some_and(|(first, last)| pattern.order.precedes(first, last))
        };
        let left = Vec::from_iter((0..blocks.len()).filter(|block| !state.done.contains(block)));
        let mut ready = left.clone();
        ready.retain(|&block| !left.iter().any(|&other| waits_for(block, other)));
        // A run goes on while it can, which makes the attack easier to follow.
        let last_run = state.done.last().map(|&block| blocks[block].run);
        ready.sort_by_key(|&block| Some(blocks[block].run) != last_run);
        // A block that touches no state does the same whenever it runs.
        let is_pure = |&block: &usize| {
            let mut kinds =
                blocks[block].events.iter().map(|&it| &self.paths[pattern.events[it].step].kind);
            !kinds.any(touches_state)
        };
        if let Some(pure) = ready.iter().copied().find(is_pure) {
            ready = vec![pure];
        }
        for block in ready {
            if !self.reader.store.budget.spend((left.len() * left.len()) as u64) {
                break;
            }
            let (mark, mut next) = (self.reader.store.mark(), state.clone());
            next.done.push(block);
            let works =
                blocks[block].events.iter().try_for_each(|&it| self.act(pattern, it, &mut next));
            let flow = works.map(|()| self.interleave(pattern, blocks, next));
            self.reader.store.rewind(mark);
            flow.unwrap_or(Flow::Continue(()))?;
        }
        Flow::Continue(())
    }

    fn act(&mut self, pattern: &Pattern, event: usize, state: &mut State) -> Option<()> {
        let terms = pattern.events[event].terms;
        match self.paths[pattern.events[event].step].kind {
            Kind::Count { counter, advances } => {
                let [instance, value] = self.reader.store.parts(terms);
                let mut known = state.counts.clone().into_iter();
                let place =
                    known.position(|it| it.0 == counter && self.is_same(it.1, instance, state));
                let place = place.unwrap_or_else(|| {
                    state.counts.push((counter, instance, 0));
                    state.counts.len() - 1
                });
                let count = self.count(state.counts[place].2, counter.is_some());
                state.counts[place].2 += u32::from(advances);
                self.equate(value, count, state)
            }
            Kind::Put(Place::Table(_), _) => {
                state.entries.push(terms);
                Some(())
            }
            Kind::Get(Place::Table(_)) | Kind::Preset(_) => {
                let entry = self.entry(terms, state)?;
                self.equate(terms, entry, state)
            }
            Kind::Miss(_) => self.entry(terms, state).is_none().then_some(()),
            _ => Some(()),
        }
    }

    /// A counter's bytes, or else the index of an encapsulation.
    fn count(&mut self, value: u32, is_counter: bool) -> Term {
        let length = self.reader.model.size(LengthConstant::Counter) as usize;
        let mut bytes = u128::from(value).to_le_bytes()[..length].to_vec();
        match self.reader.model.program.suite.counter {
            _ if !is_counter => return self.reader.store.make(Op::Index(value), &[]),
            suite::Counter::Little64 => {}
            suite::Counter::Big96 => bytes.reverse(),
        }
        self.reader.store.bytes(&bytes)
    }

    /// The last entry with the table and the key that start these terms.
    fn entry(&mut self, terms: Term, state: &mut State) -> Option<Term> {
        state.entries.clone().into_iter().rfind(|&entry| {
            let store = &mut self.reader.store;
            let [wanted, found] = [terms, entry].map(|it| store.tuple(&store.parts::<2>(it)));
            self.is_same(wanted, found, state)
        })
    }

    /// Terms that are taken to differ here must stay different.
    fn is_same(&mut self, a: Term, b: Term, state: &mut State) -> bool {
        let equal = self.reader.store.equal(a, b);
        let known = self.reader.store.as_truth(equal);
        if known.is_none() {
            state.needs.push(Need::holds(self.reader.store.not(equal), Moment::END));
        }
        known == Some(true)
    }

    fn equate(&mut self, a: Term, b: Term, state: &mut State) -> Option<()> {
        state.needs.extend(self.reader.store.unify(a, b)?.into_iter().map(Need::Equation));
        Some(())
    }
}

fn touches_state(kind: &Kind) -> bool {
    matches!(
        kind,
        Kind::Count { .. }
            | Kind::Put(Place::Table(_), _)
            | Kind::Get(Place::Table(_))
            | Kind::Miss(_)
            | Kind::Preset(_)
    )
}
