//! Values whose types are known only at run time: table entries, the host's answers, and a
//! harness's arguments.

use super::store::SlotInfo;
use crate::{Error, Io, Public, Secret};

/// Any value. Secrets stay opaque in it.
#[derive(Clone, Debug)]
pub enum Dynamic {
    /// A boolean.
    Bool(bool),
    /// An integer.
    Int(u64),
    /// Public bytes.
    Public(Public),
    /// Secret bytes.
    Secret(Secret),
    /// A struct, or the case of an enum or option, with its parts. Unit and pairs have an empty
    /// name.
    Node(std::borrow::Cow<'static, str>, Vec<Dynamic>),
}

impl Dynamic {
    /// A struct or case.
    pub fn node(name: &'static str, parts: Vec<Self>) -> Self {
        Self::Node(name.into(), parts)
    }

    /// The parts, if this is a node of that name with `N` of them.
    pub fn parts<const N: usize>(&self, name: &str) -> Result<&[Self; N], Error> {
        match self {
            Self::Node(own, parts) if own == name => {
                parts.as_slice().try_into().map_err(|_| Error::Misfit)
            }
            _ => Err(Error::Misfit),
        }
    }

    /// Takes the first value off a chain of pairs.
    pub fn next<T: Reflect>(chain: &mut &Self) -> Result<T, Error> {
        let [first, rest] = chain.parts("")?;
        *chain = rest;
        T::from_dynamic(first)
    }
}

/// Converts to and from [`Dynamic`]. No conversion makes a secret public.
pub trait Reflect: Clone {
    /// The value, without its type.
    fn to_dynamic(&self) -> Dynamic;

    /// Fails if the value has another shape.
    fn from_dynamic(value: &Dynamic) -> Result<Self, Error>;
}

macro_rules! leaf {
    ($type:ty, $case:ident $(, $also:ident)?) => {
        impl Reflect for $type {
            fn to_dynamic(&self) -> Dynamic {
                Dynamic::$case(Clone::clone(self))
            }

            fn from_dynamic(value: &Dynamic) -> Result<Self, Error> {
                match value {
                    Dynamic::$case(value) => Ok(Clone::clone(value)),
                    $(Dynamic::$also(value) => Ok(value.clone().into()),)?
                    _ => Err(Error::Misfit),
                }
            }
        }
    };
}

leaf!(bool, Bool);
leaf!(u64, Int);
leaf!(Public, Public);
leaf!(Secret, Secret, Public);

impl Reflect for () {
    fn to_dynamic(&self) -> Dynamic {
        Dynamic::node("", Vec::new())
    }

    fn from_dynamic(value: &Dynamic) -> Result<Self, Error> {
        value.parts("").map(|[]| ())
    }
}

impl<A: Reflect, B: Reflect> Reflect for (A, B) {
    fn to_dynamic(&self) -> Dynamic {
        Dynamic::node("", vec![self.0.to_dynamic(), self.1.to_dynamic()])
    }

    fn from_dynamic(value: &Dynamic) -> Result<Self, Error> {
        let [a, b] = value.parts("")?;
        Ok((A::from_dynamic(a)?, B::from_dynamic(b)?))
    }
}

impl<T: Reflect> Reflect for Option<T> {
    fn to_dynamic(&self) -> Dynamic {
        match self {
            None => Dynamic::node("None", Vec::new()),
            Some(value) => Dynamic::node("Some", vec![value.to_dynamic()]),
        }
    }

    fn from_dynamic(value: &Dynamic) -> Result<Self, Error> {
        match value.parts("Some") {
            Ok([value]) => T::from_dynamic(value).map(Some),
            Err(_) => value.parts("None").map(|[]| None),
        }
    }
}

/// Runs a def on its indices and arguments, in the order of `src/code.rs`.
pub type Entry = fn(&mut Io, &[Dynamic]) -> Result<Dynamic, Error>;

/// A whole generated crate, for a harness. A harness hands a token to each def in it, so it cannot
/// be changed.
pub struct Protocol {
    slots: &'static [SlotInfo],
    defs: &'static [&'static [Entry]],
}

impl Protocol {
    /// For the interface's table.
    pub const fn new(slots: &'static [SlotInfo], defs: &'static [&'static [Entry]]) -> Self {
        Self { slots, defs }
    }

    /// Its slots.
    pub fn slots(&self) -> &'static [SlotInfo] {
        self.slots
    }

    /// A party's def, by their positions.
    pub fn def(&self, party: usize, def: usize) -> Entry {
        self.defs[party][def]
    }
}
