//! Slots, and which party uses which.

use owl_diagnostics::Span;
use owl_resolve::ir::MemberId;

use crate::context::Context;
use crate::ir::{Party, Primitive, Slot, SlotKind, SlotUse, Term};
use crate::{Lowering, Names, not_supported};

/// The runtime's limit.
const MOST_INDICES: usize = 6;

/// The indices that select one of a slot's values.
#[derive(Default)]
pub(crate) struct Selection {
    pub sessions: Vec<Term>,
    pub peers: Vec<Term>,
}

impl Context<'_> {
    pub fn add_party(
        &mut self,
        member: MemberId,
        arity: usize,
        modules: &mut Names,
    ) -> Lowering<()> {
        let slot = self.slot_number(member, SlotKind::Locality);
        let mut fields = Names::for_members(&[]);
        let indices = (0..arity).map(|_| fields.snake("index")).collect();
        let name = modules.snake(self.decls.path(member));
        self.unit.parties.push(Party {
            member,
            name,
            slot,
            indices,
            uses: Vec::new(),
            entries: Vec::new(),
        });
        // A party's address holds all of its indices.
        self.require_few_indices(member, arity, self.decls.program.member(member).span)
    }

    fn require_few_indices(&self, member: MemberId, indices: usize, span: Span) -> Lowering<()> {
        match indices > MOST_INDICES {
            true => not_supported(
                span,
                format!("`{}` has more than {MOST_INDICES} indices", self.decls.path(member)),
            ),
            false => Ok(()),
        }
    }

    fn slot_number(&mut self, member: MemberId, kind: SlotKind) -> usize {
        let slots = &mut self.unit.slots;
        slots.iter().position(|slot| slot.member == member && slot.kind == kind).unwrap_or_else(
            || {
                slots.push(Slot { member, path: self.decls.path(member).into(), kind });
                slots.len() - 1
            },
        )
    }

    /// The term for a slot, which `user` is noted as needing.
    pub fn slot(
        &mut self,
        user: MemberId,
        member: MemberId,
        kind: SlotKind,
        at: Selection,
        span: Span,
    ) -> Lowering<Term> {
        let (sessions, peers, path) = (at.sessions.len(), at.peers.len(), self.decls.path(member));
        self.require_few_indices(member, sessions + peers, span)?;
        let wish = match &kind {
            SlotKind::PublicKey(_) => format!("{path} public"),
            SlotKind::Spent => format!("{path} spent"),
            _ => path.into(),
        };
        let mut names =
            if let SlotKind::Host { .. } = kind { &self.host_names } else { &self.config_names }
                .clone();
        let slot = self.slot_number(member, kind);
        let party = self.party(user, span)?;
        if party.uses.iter().all(|used| used.slot != slot) {
            party
                .indices
                .iter()
                .chain(party.uses.iter().map(|used| &used.name))
                .for_each(|name| names.reserve(name));
            party.uses.push(SlotUse { slot, name: names.snake(&wish), sessions, peers });
        }
        let base = Primitive::Slot.of([Term::Int(slot as u64)]);
        Ok(at
            .sessions
            .into_iter()
            .chain(at.peers)
            .fold(base, |slot, index| Primitive::At.of([slot, index])))
    }
}
