//! What a form may hold. Hashing, search and substitution are written once, over [`Field`].

use std::hash::Hash;
use std::ops::Deref;
use std::sync::Arc;

use owl_resolve::ir::{BodyId, LengthConstant, MemberId, Slice, Sort};

use super::{Func, IndexSort, KeyKind, NameType, PublicKey, Term};

/// Gives a term's replacement, knowing how many binders lie around it.
pub type Edit<'a> = dyn FnMut(Term, u32) -> Term + 'a;

/// A term, plain data, or a container of those.
pub trait Field: Sized {
    /// Shows the reader all that it holds, in order.
    fn read(&self, reader: &mut impl Reader);

    /// A copy in which each outermost term is edited. `depth` binders lie around it.
    fn map(&self, depth: u32, edit: &mut Edit) -> Self;

    /// The outermost terms in it, in order.
    fn terms(&self) -> Vec<Term> {
        let mut terms = Vec::new();
        self.read(&mut terms);
        terms
    }
}

/// Takes in what a [`Field`] holds.
pub trait Reader {
    fn term(&mut self, term: Term);

    /// Which variant of an enum follows.
    fn form(&mut self, _: impl Hash) {}

    fn datum<T: Hash>(&mut self, _: &T) {}

    /// Fields that count as one part, under this many binders.
    fn group(&mut self, _binders: u32, read: impl FnOnce(&mut Self)) {
        read(self);
    }
}

impl Reader for Vec<Term> {
    fn term(&mut self, term: Term) {
        self.push(term);
    }
}

macro_rules! plain_data {
    ($($ty:ty),*) => {$(
        impl Field for $ty {
            fn read(&self, reader: &mut impl Reader) {
                reader.datum(self);
            }

            fn map(&self, _: u32, _: &mut Edit) -> Self {
                Clone::clone(self)
            }
        }
    )*};
}

plain_data!(bool, u32, u64, usize, Arc<[u8]>, Arc<Slice>, BodyId, MemberId, LengthConstant, Sort);
plain_data!(Func, IndexSort, KeyKind, super::Knowledge, PublicKey);

impl<T: Field> Field for Box<[T]> {
    fn read(&self, reader: &mut impl Reader) {
        self.iter().for_each(|item| item.read(reader));
    }

    fn map(&self, depth: u32, edit: &mut Edit) -> Self {
        self.iter().map(|item| item.map(depth, edit)).collect()
    }
}

impl<T: Field> Field for [T; 2] {
    fn read(&self, reader: &mut impl Reader) {
        self.iter().for_each(|item| item.read(reader));
    }

    fn map(&self, depth: u32, edit: &mut Edit) -> Self {
        self.each_ref().map(|item| item.map(depth, edit))
    }
}

impl Field for Option<NameType> {
    fn read(&self, reader: &mut impl Reader) {
        match self {
            Some(ty) => ty.read(reader),
            None => reader.group(0, |_| {}),
        }
    }

    fn map(&self, depth: u32, edit: &mut Edit) -> Self {
        self.as_ref().map(|ty| ty.map(depth, edit))
    }
}

/// A sequence whose end is marked, so that another may follow it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct List<T>(Box<[T]>);

impl<T: Field> Field for List<T> {
    fn read(&self, reader: &mut impl Reader) {
        reader.group(0, |reader| self.0.read(reader));
    }

    fn map(&self, depth: u32, edit: &mut Edit) -> Self {
        Self(self.0.map(depth, edit))
    }
}

impl<T> From<Vec<T>> for List<T> {
    fn from(items: Vec<T>) -> Self {
        Self(items.into())
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}
