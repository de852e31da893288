//! A party's names, counters and tables, and its output.

use owl_diagnostics::Span;
use owl_resolve::ir::{
    Atomic, Counter, DeclKind, Destination, Indices, LengthConstant, Locality, MemberId, NameBody,
    NameExpr, NameKind, NodeId,
};

use super::{Body, Scope, Value};
use crate::interface::Selection;
use crate::ir::{Effect, Format, Primitive, SlotKind, Term};
use crate::{Lowering, not_supported};

impl<'a> Body<'_, 'a> {
    pub(super) fn slot(
        &mut self,
        member: MemberId,
        kind: SlotKind,
        at: Selection,
    ) -> Lowering<Term> {
        let user = self.locality.expect("only a def has effects");
        self.cx.slot(user, member, kind, at, self.span)
    }

    /// The indices in `used`, less those that the declaration ties to this party's own.
    pub(super) fn selection(
        &self,
        declared: &Indices,
        holders: &[Locality],
        used: &Indices,
    ) -> Lowering<Selection> {
        let mut here = holders.iter().filter(|holder| Some(holder.id) == self.locality);
        let own = match (here.next(), here.next()) {
            (Some(holder), None) => &holder.indices[..],
            _ => &[],
        };
        let peers = declared
            .parties
            .iter()
            .zip(&used.parties)
            .filter(|(declared, _)| !own.contains(declared));
        Ok(Selection {
            sessions: used.sessions.iter().map(|var| self.index(*var)).collect::<Lowering<_>>()?,
            peers: peers.map(|(_, var)| self.index(*var)).collect::<Lowering<_>>()?,
        })
    }

    /// Reads a name, or its public key.
    pub(super) fn get(&mut self, name: &'a NameExpr, effect: Effect) -> Lowering<Value> {
        let NameKind::Declared { id, indices: used, .. } = &name.kind else {
            return not_supported(
                name.span,
                "a derived name has a value only where `kdf` computes it",
            );
        };
        let decl = self.cx.decl(*id, name.span)?;
        if let DeclKind::Name { indices, body: NameBody::Abbreviation { target, .. }, .. } =
            &decl.kind
        {
            let values = indices
                .all()
                .zip(used.all())
                .map(|(param, var)| (param, self.variable(var)))
                .collect();
            let outer = std::mem::replace(
                &mut self.scope,
                Scope { decl: Some(decl), values, evidence: None },
            );
            let value = self.get(target, effect);
            self.scope = outer;
            return value;
        }
        // Only dead code, which is not checked, can ask for it. It must not put another party's key
        // in a `Config`.
        let Some(value) = self.fetch(*id, used, effect, name.span)? else {
            self.stop();
            let length =
                self.cx.decls.name_length(name).map_or(0, |length| self.cx.unit.suite.size(length));
            return Ok(Value::literal(vec![0; length as usize]));
        };
        Ok(value)
    }

    /// Reads a base name or its public key, unless this path has. `None` if this party has neither.
    pub(super) fn fetch(
        &mut self,
        id: MemberId,
        used: &Indices,
        effect: Effect,
        span: Span,
    ) -> Lowering<Option<Value>> {
        let Some((slot, format)) = self.key_slot(id, used, effect, span)? else { return Ok(None) };
        if let Some((_, value)) = self.fetched.iter().find(|(fetched, _)| *fetched == slot) {
            return Ok(Some(value.clone()));
        }
        let suffix = if effect == Effect::Name { "" } else { "_public" };
        let value = self.effect(
            &format!("{}{suffix}", self.cx.decls.path(id)),
            effect,
            [slot.clone()],
            format,
        );
        self.fetched.push((slot, value.clone()));
        Ok(Some(value))
    }

    /// The slot of a base name or of its public key, and the format of what it holds. `None` if
    /// this party has neither.
    pub(super) fn key_slot(
        &mut self,
        id: MemberId,
        used: &Indices,
        effect: Effect,
        span: Span,
    ) -> Lowering<Option<(Term, Format)>> {
        let DeclKind::Name {
            indices: declared,
            body: NameBody::Base { ty, localities: holders },
            ..
        } = &self.cx.decl(id, span)?.kind
        else {
            return self.cx.meaningless(id, span);
        };
        let Some((key, length)) = self.cx.decls.key_kind(ty) else {
            return self.cx.meaningless(id, span);
        };
        let length = self.cx.unit.suite.size(length);
        let (kind, format, at) = if effect == Effect::Name {
            if !holders.iter().any(|holder| Some(holder.id) == self.locality) {
                return Ok(None);
            }
            let is_fresh = !declared.sessions.is_empty() && holders.len() == 1;
            let at = self.selection(declared, holders, used)?;
            (SlotKind::Name { key, length, is_fresh }, Format::sized(true, length), at)
        } else {
            let half = key.description().public_key;
            let Some(half) = half.filter(|half| half.description().getter.is_some()) else {
                return Ok(None);
            };
            let format = Format::sized(false, self.cx.unit.suite.size(half.description().length));
            (SlotKind::PublicKey(half), format, self.selection(declared, &[], used)?)
        };
        Ok(Some((self.slot(id, kind, at)?, format)))
    }

    fn counter_slot(&mut self, counter: &Counter) -> Lowering<Term> {
        let DeclKind::Counter { indices, locality, .. } =
            &self.cx.decl(counter.id, self.span)?.kind
        else {
            unreachable!("it is a counter")
        };
        let at = self.selection(indices, std::slice::from_ref(locality), &counter.indices)?;
        self.slot(counter.id, SlotKind::Counter { in_session: !at.sessions.is_empty() }, at)
    }

    pub(super) fn get_counter(&mut self, node: NodeId, counter: &Counter) -> Lowering<Value> {
        let slot = self.counter_slot(counter)?;
        self.skip_spent(node, &slot);
        let count = self.effect("count", Effect::Counter, [slot], Format::Int).term;
        self.note_count(node, &count);
        Ok(self.count_bytes(count))
    }

    /// The count for one encryption, which also moves the counter on.
    pub(super) fn count_for_key(&mut self, counter: &Counter, key: &Value) -> Lowering<Value> {
        let slot = self.counter_slot(counter)?;
        let count =
            self.effect("count", Effect::CountForKey, [slot, key.term.clone()], Format::Int);
        Ok(self.count_bytes(count.term))
    }

    fn count_bytes(&self, count: Term) -> Value {
        let format = Format::sized(false, self.cx.unit.suite.size(LengthConstant::Counter));
        Value::new(Primitive::CounterBytes.of([count]), format)
    }

    pub(super) fn inc_counter(&mut self, node: NodeId, counter: &Counter) -> Lowering<Value> {
        let slot = self.counter_slot(counter)?;
        self.spend_count(node);
        Ok(self.effect("stepped", Effect::Increment, [slot], Format::Unit))
    }

    /// `write` if there is an entry, and else `lookup`.
    pub(super) fn table(
        &mut self,
        node: NodeId,
        table: MemberId,
        key: &'a Atomic,
        entry: Option<&'a Atomic>,
    ) -> Lowering<Value> {
        let DeclKind::Table { ty, .. } = &self.cx.decl(table, self.span)?.kind else {
            unreachable!("it is a table")
        };
        let format = self.cx.format(ty)?;
        self.guard_table(table, &format)?;
        let slot = self.slot(table, SlotKind::Table(format.clone()), Selection::default())?;
        let key = self.atomic(key).and_then(|key| self.public(key))?;
        let key = self.spend_entry(node, key).term;
        let Some(entry) = entry else {
            return Ok(self.effect("found", Effect::Lookup, [slot, key], format.option()));
        };
        let entry = self.atomic(entry).and_then(|entry| self.convert(entry, &format))?;
        let entry = self.settled("entry", entry).term;
        Ok(self.effect("written", Effect::Write, [slot, key, entry], Format::Unit))
    }

    pub(super) fn output(
        &mut self,
        message: &'a Atomic,
        to: Option<&Destination>,
    ) -> Lowering<Value> {
        let message = self.atomic(message).and_then(|message| self.public(message))?.term;
        let to = match to {
            None => Primitive::Anywhere.of([]),
            Some(Destination::Endpoint(var)) => self.variable(*var).term,
            Some(Destination::Locality(locality)) => {
                let party = Primitive::Slot
                    .of([Term::Int(self.cx.party(locality.id, locality.span)?.slot as u64)]);
                // A ghost index names no party that the network could find.
                match locality
                    .indices
                    .iter()
                    .map(|var| self.index(*var))
                    .collect::<Lowering<Vec<_>>>()
                {
                    Ok(indices) => Primitive::Party.of([indices
                        .into_iter()
                        .fold(party, |slot, index| Primitive::At.of([slot, index]))]),
                    Err(_) => Primitive::Anywhere.of([]),
                }
            }
        };
        Ok(self.effect("sent", Effect::Send, [message, to], Format::Unit))
    }
}
