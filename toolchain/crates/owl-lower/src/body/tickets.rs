//! What makes a `once` goal true of the crate: the def spends a ticket for all that it accepts.
//!
//! These are effects of the def's own tree. So they are performed whoever calls it, and both
//! verifiers hold the code to them.

use std::collections::BTreeMap;

use owl_check::boundary::{Anchor, Spending, Ticket};
use owl_resolve::ir::{MemberId, NodeId};

use super::{Body, Value};
use crate::interface::Selection;
use crate::ir::{Arm, Block, Branch, Case, Effect, End, Format, Head, SlotKind, Term};
use crate::{Lowering, not_supported};

/// The tickets of the def that is being lowered.
#[derive(Default)]
pub(super) struct Tickets<'a> {
    /// For each anchor of each ticket: how it is spent, the slot of its record, and the key.
    records: Vec<(&'a Spending, [Term; 2])>,
    /// What each `get_counter` gave.
    counts: BTreeMap<NodeId, Term>,
}

impl<'a> Body<'_, 'a> {
    /// Reads the keys under which the def's tickets are recorded. A session that has accepted stops
    /// here, before it does anything.
    pub(super) fn open_tickets(&mut self, def: MemberId) -> Lowering<()> {
        let boundary = self.cx.boundary;
        for Ticket { source, spending, anchors } in boundary.tickets.get(&def).into_iter().flatten()
        {
            for anchor in anchors {
                let record = self.record(*source, anchor)?;
                if let Spending::Return { .. } = spending {
                    self.effect("unspent", Effect::RequireUnspent, record.clone(), Format::Unit);
                }
                self.tickets.records.push((spending, record));
            }
        }
        Ok(())
    }

    fn record(&mut self, source: MemberId, anchor: &Anchor) -> Lowering<[Term; 2]> {
        let effect = if anchor.is_public_half { Effect::PublicKey } else { Effect::Name };
        let Some(key) = self.fetch(anchor.key.id, &anchor.key.indices, effect, self.span)? else {
            return not_supported(self.span, "a goal rests on a key that this party does not have");
        };
        let peers = anchor.others.iter().map(|var| self.index(*var)).collect::<Lowering<_>>()?;
        let at = Selection { sessions: Vec::new(), peers };
        Ok([self.slot(source, SlotKind::Spent, at)?, key.term])
    }

    fn records(&self, is_wanted: impl Fn(&Spending) -> bool) -> Vec<[Term; 2]> {
        let wanted = self.tickets.records.iter().filter(|(spending, _)| is_wanted(spending));
        wanted.map(|(_, record)| record.clone()).collect()
    }

    /// Before a `get_counter`: moves the counter past the counts that are spent.
    pub(super) fn skip_spent(&mut self, read: NodeId, counter: &Term) {
        let is_read = |spending: &Spending| match spending {
            Spending::Count { steps } => steps.values().any(|node| *node == read),
            Spending::Return { .. } | Spending::Entry { .. } => false,
        };
        for [record, key] in self.records(is_read) {
            self.effect("skipped", Effect::SkipSpent, [counter.clone(), record, key], Format::Unit);
        }
    }

    /// After a `get_counter`.
    pub(super) fn note_count(&mut self, read: NodeId, count: &Term) {
        self.tickets.counts.insert(read, count.clone());
    }

    /// Before an `inc_counter`: spends the count that was read for it.
    pub(super) fn spend_count(&mut self, step: NodeId) {
        for (spending, [record, key]) in self.tickets.records.clone() {
            if let Spending::Count { steps } = spending
                && let Some(read) = steps.get(&step)
            {
                let count = self.tickets.counts[read].clone();
                self.effect("spent", Effect::SpendCount, [record, key, count], Format::Unit);
            }
        }
    }

    /// Before a `write`: spends the key of the entry, which it gives back.
    pub(super) fn spend_entry(&mut self, write: NodeId, mut entry: Value) -> Value {
        let is_written = |spending: &Spending| match spending {
            Spending::Entry { writes } => writes.contains(&write),
            Spending::Return { .. } | Spending::Count { .. } => false,
        };
        for [record, key] in self.records(is_written) {
            entry = self.settled("entry key", entry);
            self.effect(
                "spent",
                Effect::SpendTicket,
                [record, key, entry.term.clone()],
                Format::Unit,
            );
        }
        entry
    }

    /// Spends the session's ticket on each path that returns what a goal speaks of.
    pub(super) fn spend_at_returns(&mut self, end: End, format: &Format) -> Lowering<End> {
        let variants = self.tickets.records.iter().find_map(|(spending, _)| match *spending {
            Spending::Return { variants } => Some(variants),
            Spending::Count { .. } | Spending::Entry { .. } => None,
        });
        let Some(variants) = variants else { return Ok(end) };
        let (span, result) = match end {
            End::Return(span, result) => (span, result),
            End::Branch(Branch { span, subject, arms }) => {
                let arms = arms.into_iter().map(|Arm { case, is_failure, body }| {
                    let Block { statements, end } = body;
                    let body = self.block(|body| {
                        body.statements = statements;
                        body.spend_at_returns(end, format)
                    })?;
                    Ok(Arm { case, is_failure, body })
                });
                let arms = arms.collect::<Lowering<_>>()?;
                return Ok(End::Branch(Branch { span, subject, arms }));
            }
        };
        self.span = span;
        if variants.contains(&None) {
            self.spend_run();
            return Ok(End::Return(span, result));
        }
        let Some(cases) = self.cx.cases(format) else {
            return not_supported(span, "a goal names a case of this result, which is only bytes");
        };
        let accepts = |wanted: Case| {
            let mut named = cases.iter().filter(|(case, _)| *case == wanted);
            named.any(|(_, variant)| variants.contains(&Some(variant.owl_name.clone())))
        };
        if let Term::Compound(Head::Case(case), _) = result {
            if accepts(case) {
                self.spend_run();
            }
            return Ok(End::Return(span, result));
        }
        let subject = self.settled("result", Value::new(result, format.clone())).term;
        let arms = cases.iter().map(|(case, variant)| {
            self.arm(*case, &variant.content, |body, _| {
                if accepts(*case) {
                    body.spend_run();
                }
                Ok(End::Return(span, subject.clone()))
            })
        });
        let arms = arms.collect::<Lowering<_>>()?;
        Ok(End::Branch(Branch { span, subject, arms }))
    }

    fn spend_run(&mut self) {
        for [record, key] in self.records(|spending| matches!(spending, Spending::Return { .. })) {
            let operands = [record, key, Term::Bytes(Vec::new())];
            self.effect("spent", Effect::SpendTicket, operands, Format::Unit);
        }
    }
}
