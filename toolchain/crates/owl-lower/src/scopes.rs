//! What the runtime must know of each slot to look after keys and counters.

use std::collections::{BTreeMap, BTreeSet};

use owl_resolve::ir::{DeclKind, Indices, Locality, MemberId, NameBody, NameKind, Program};

use crate::Declarations;
use crate::ir::{Slot, SlotKind, Unit};
use crate::operators::KeyType;
use crate::serials::Serials;

/// The runtime's type of the same name, which says what each case means.
#[derive(Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the runtime documents each case")]
pub enum Scope {
    Party,
    Name(usize, Vec<[usize; 3]>),
    Counter(Vec<usize>),
    Session(Vec<usize>),
    Fresh(u64),
    Function,
}

/// One for each slot.
pub fn scopes(unit: &Unit, program: &Program) -> Vec<Scope> {
    let (decls, sources, serials) =
        (Declarations::new(program), Sources::new(program), Serials::new(unit));
    let declared = |slot: &Slot| match &decls.get(slot.member)?.kind {
        DeclKind::Name { indices, body: NameBody::Base { localities, .. }, .. } => {
            Some((indices, localities))
        }
        _ => None,
    };
    let sessions = |slot: &Slot| declared(slot).map_or(0, |(indices, _)| indices.sessions.len());
    // The keys of a session's counter tell sessions apart, so one that outlasts the process needs a
    // name of that session.
    let anchors = |counter: usize, in_session: bool| {
        let configured = |serves: fn(KeyType) -> bool| {
            (0..unit.slots.len()).filter(move |place| {
                let slot = &unit.slots[*place];
                let SlotKind::Name { key, is_fresh: false, .. } = slot.kind else { return false };
                serves(KeyType::of(key)) && (!in_session || sessions(slot) > 0)
            })
        };
        let sources = sources.of(unit.slots[counter].member);
        if sources.is_empty() {
            return serials.vouching(counter, configured(|key| key.vouches));
        }
        configured(|key| key.yields_cipher_keys)
            .filter(|place| sources.contains(&unit.slots[*place].member))
            .collect()
    };
    let is_func = |slot: &Slot| {
        decls
            .get(slot.member)
            .is_some_and(|decl| matches!(decl.kind, DeclKind::UninterpretedFunc { .. }))
    };
    let scope = |(place, slot): (usize, &Slot)| match slot.kind {
        SlotKind::Name { length, is_fresh: true, .. } => Scope::Fresh(length),
        SlotKind::Name { .. } => {
            let ties = declared(slot).map(|(indices, holders)| ties(unit, indices, holders));
            Scope::Name(sessions(slot), ties.unwrap_or_default())
        }
        SlotKind::PublicKey(_) => Scope::Name(sessions(slot), Vec::new()),
        SlotKind::Counter { in_session: true } => Scope::Session(anchors(place, true)),
        SlotKind::Counter { in_session: false } => Scope::Counter(anchors(place, false)),
        SlotKind::Host { .. } if is_func(slot) => Scope::Function,
        SlotKind::Table(_) | SlotKind::Spent | SlotKind::Host { .. } | SlotKind::Locality => {
            Scope::Party
        }
    };
    unit.slots.iter().enumerate().map(scope).collect()
}

/// The indices that `Body::selection` leaves out of a name's slot, for each locality.
fn ties(unit: &Unit, indices: &Indices, holders: &[Locality]) -> Vec<[usize; 3]> {
    let mut ties = Vec::new();
    for party in &unit.parties {
        if let [holder] =
            holders.iter().filter(|holder| holder.id == party.member).collect::<Vec<_>>()[..]
        {
            let own = indices
                .parties
                .iter()
                .map(|index| holder.indices.iter().position(|own| own == index));
            ties.extend(own.enumerate().filter_map(|(place, own)| Some([party.slot, place, own?])));
        }
    }
    ties
}

/// Which declarations can lead to a key of a counter: by being it, deriving it or carrying it. It
/// may name too many.
struct Sources {
    mentioned_by: BTreeMap<MemberId, Vec<MemberId>>,
    /// The two names of each `odh`.
    exponents: BTreeMap<MemberId, Vec<MemberId>>,
}

impl Sources {
    fn new(program: &Program) -> Self {
        let mut sources = Self { mentioned_by: BTreeMap::new(), exponents: BTreeMap::new() };
        for decl in program.concrete_decls() {
            let (DeclKind::Name { id, .. }
            | DeclKind::NameType { id, .. }
            | DeclKind::Odh { id, .. }
            | DeclKind::Type { id, .. }
            | DeclKind::Struct { id, .. }
            | DeclKind::Enum { id, .. }) = decl.kind
            else {
                continue;
            };
            decl.mentions()
                .into_iter()
                .for_each(|member| sources.mentioned_by.entry(member).or_default().push(id));
            if let DeclKind::Odh { names, .. } = &decl.kind {
                let declared = names.iter().filter_map(|name| match name.kind {
                    NameKind::Declared { id, .. } => Some(id),
                    NameKind::Derived { .. } => None,
                });
                sources.exponents.insert(id, declared.collect());
            }
        }
        sources
    }

    fn of(&self, counter: MemberId) -> BTreeSet<MemberId> {
        let (mut found, mut waiting) = (BTreeSet::new(), vec![counter]);
        while let Some(member) = waiting.pop() {
            waiting.extend(
                self.mentioned_by
                    .get(&member)
                    .into_iter()
                    .flatten()
                    .filter(|next| found.insert(**next)),
            );
        }
        let exponents: Vec<_> =
            found.iter().filter_map(|member| self.exponents.get(member)).flatten().collect();
        found.extend(exponents);
        found
    }
}
