//! Values that a plan computes, each with the secrets that it depends on. Only what depends on
//! none is the attacker's.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::value::{Composite, Shape, Value};
use crate::model::{Format, Model};
use crate::plan::Name;

/// The names that something depends on, less the corrupt ones. `None` if they are not known.
#[derive(Clone, Debug)]
pub struct Taint(Option<BTreeSet<Name>>);

impl Default for Taint {
    fn default() -> Self {
        Self(Some(BTreeSet::new()))
    }
}

impl Taint {
    pub fn of(name: Name) -> Self {
        Self(Some([name].into()))
    }

    pub fn unknown() -> Self {
        Self(None)
    }

    pub fn names(&self) -> Option<&BTreeSet<Name>> {
        self.0.as_ref()
    }

    pub fn is_public(&self) -> bool {
        self.names().is_some_and(BTreeSet::is_empty)
    }

    pub fn join(&self, other: &Self) -> Self {
        Self(self.names().zip(other.names()).map(|(own, others)| own | others))
    }
}

#[derive(Clone, Debug)]
pub struct Held {
    pub value: Value,
    pub content: Taint,
    pub length: Taint,
    /// It is one of several values, and a secret says which.
    pub is_chosen_by_secret: bool,
    /// Those of a composite value, if each has labels of its own.
    parts: Option<Vec<Held>>,
}

impl Held {
    pub fn new(value: Value, content: Taint, length: Taint) -> Self {
        let content = content.join(&length);
        Self { value, content, length, is_chosen_by_secret: false, parts: None }
    }

    pub fn public(value: Value) -> Self {
        Self::new(value, Taint::default(), Taint::default())
    }

    /// A value that was computed from these.
    pub fn from<'h>(value: Value, sources: impl IntoIterator<Item = &'h Self>) -> Self {
        sources.into_iter().fold(Self::public(value), |whole, source| Self {
            content: whole.content.join(&source.content),
            length: whole.length.join(&source.length),
            is_chosen_by_secret: whole.is_chosen_by_secret || source.is_chosen_by_secret,
            ..whole
        })
    }

    /// A struct, an enum or an option. Its bytes do not depend on its ghosts.
    pub fn composite(model: &Model, value: Value, parts: Vec<Self>) -> Self {
        let shape = value.composite().map(|composite| composite.shape);
        let is_ghost = |at: usize| {
            let ty = match shape? {
                Shape::Struct(id) => &model.fields(id)?[at].ty,
                Shape::Variant(id, variant) => model.variants(id)?[variant].payload.as_ref()?,
                Shape::Option => return None,
            };
            Some(model.format(ty) == Format::Ghost)
        };
        let stored = parts.iter().enumerate().filter(|(at, _)| is_ghost(*at) != Some(true));
        let whole = Self::from(value, stored.map(|(_, part)| part));
        Self { parts: Some(parts), ..whole }
    }

    pub fn is_public(&self) -> bool {
        self.content.is_public()
    }

    /// Its parts, where `opened` is its value taken apart. Secret bytes have none, since whether
    /// they decode may tell a secret.
    pub fn parts_of(&self, opened: &Rc<Composite>) -> Option<Vec<Self>> {
        match (&self.parts, self.value.composite()) {
            (Some(parts), Some(own)) if Rc::ptr_eq(own, opened) => Some(parts.clone()),
            // A ghost that was in memory is not among the public bytes.
            (None, Some(own)) if Rc::ptr_eq(own, opened) && self.value.has_ghost() => None,
            _ if self.is_public() => Some(opened.parts.iter().cloned().map(Self::public).collect()),
            _ => None,
        }
    }

    /// One value under two labellings, either of which may be the true one.
    pub fn join(self, other: Self) -> Self {
        let whole = Self::from(self.value.clone(), [&self, &other]);
        let shape = |held: &Self| held.value.composite().map(|composite| composite.shape);
        let is_alike = shape(&self) == shape(&other);
        let parts = self.parts.zip(other.parts).filter(|_| is_alike);
        let parts = parts.map(|(own, others)| own.into_iter().zip(others).map(|(a, b)| a.join(b)));
        Self { parts: parts.map(Vec::from_iter), ..whole }
    }
}
