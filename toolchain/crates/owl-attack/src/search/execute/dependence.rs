//! Notes where a branch, a length or a whole message depends on a secret that it does not hold.

use owl_resolve::ir::Label;

use super::Executor;
use crate::search::paths::Kind;
use crate::search::phrases::Scope;
use crate::search::term::{Op, Term};

/// A supplied value that its type allows to depend on a name.
#[derive(Clone, Copy)]
pub(super) struct SecretInput {
    name: Term,
    value: Term,
    /// Whether its length may, as opposed to its bytes.
    is_length: bool,
}

impl<'m> Executor<'_, 'm> {
    pub(super) fn note_secret(
        &mut self,
        scope: Scope,
        value: Term,
        label: &'m Label,
        is_length: bool,
    ) {
        let names = self.reader.names_in(scope, label).into_iter();
        let names = names.filter(|&name| matches!(self.reader.store.op(name), Op::Name(_)));
        self.secrets.extend(names.map(|name| SecretInput { name, value, is_length }));
    }

    fn sways(&mut self, mut does_sway: impl FnMut(&mut Self, SecretInput) -> bool) {
        for input in self.secrets.clone() {
            if does_sway(self, input) {
                self.step(Kind::Sway { supposed: false }, &[input.name, input.value]);
            }
        }
    }

    /// The run is about to branch on this term. What lies under a cipher does not count.
    pub(super) fn branches_on(&mut self, test: Term) {
        self.sways(|this, input| {
            let store = &this.reader.store;
            let is_hidden =
                |&part: &Term| store.coins(part).is_some() && store.mentions(part, input.value);
            !input.is_length
                && store.mentions(test, input.value)
                && !store.subterms(&[test]).iter().any(is_hidden)
        });
    }

    /// The run is about to send this message.
    pub(super) fn shows(&mut self, message: Term) {
        self.sways(|this, input| {
            let store = &mut this.reader.store;
            let value = store.resolve(input.value);
            if !input.is_length {
                return store.pieces(message).contains(&value);
            }
            let (length, zero) = (store.length_of(message), store.number(0));
            store
                .difference(length, zero)
                .is_some_and(|sum| sum.lengths.iter().any(|it| it.0 == value))
        });
    }

    /// A name equals no constant, but one time in 256 it starts with a given byte. If the value
    /// starts with a name and the shape with a constant, this follows that case up to its first
    /// output.
    pub(super) fn supposing(
        &mut self,
        value: Term,
        shape: Term,
        follow: impl FnOnce(&mut Self),
    ) -> Option<()> {
        let store = &mut self.reader.store;
        let (name, lead) = (*store.pieces(value).first()?, *store.pieces(shape).first()?);
        let (Op::Name(_), &byte) = (store.op(name), store.literal(lead)?.first()?) else {
            return None;
        };
        let rest = Op::Slice { start: 1, length: store.length(value)? - 1 };
        let parts = [store.bytes(&[byte]), store.make(rest, &[value])];
        let supposed = store.concat(&parts);
        self.branch(|this| {
            this.step(Kind::Sway { supposed: true }, &[name, parts[0]]);
            this.is_supposed = true;
            this.matching(supposed, shape, follow);
        });
        Some(())
    }
}
