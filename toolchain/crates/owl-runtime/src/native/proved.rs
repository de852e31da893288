//! Results that defs take back. What their types say cannot be tested, so each carries a stamp of
//! where it came from.

use std::any::Any;
use std::fmt;
use std::ops::Deref;

use super::guard::Parts;
use super::reflect::Dynamic;
use crate::{Error, Io, Reflect, Secret};

/// How many indices a stamp holds with no allocation.
const NEAR: usize = 4;

/// One of a def's indices, by its position.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Index {
    Session(usize),
    Party(usize),
    /// The type says only that there is one.
    Some,
}

/// Something that a type says: its number, its indices, and the path to the part of the value that
/// it speaks of.
#[derive(Debug)]
pub struct Claim(pub usize, pub &'static [Index], pub &'static [usize]);

/// Which party's def gave a value, at which indices, and what its result type said.
#[derive(Clone, Default)]
pub struct Stamp {
    party: u64,
    claims: &'static [Claim],
    /// From the whole result to the part that carries this copy.
    path: &'static [usize],
    near: [u64; NEAR],
    far: Box<[u64]>,
}

impl Stamp {
    /// For the result of the def that is running.
    #[inline]
    pub fn new(io: &Io, claims: &'static [Claim], indices: &[u64]) -> Self {
        let (first, rest) = indices.split_at(indices.len().min(NEAR));
        let mut near = [0; NEAR];
        near[..first.len()].copy_from_slice(first);
        Self { party: io.party_identity(), claims, path: &[], near, far: rest.into() }
    }

    #[inline]
    fn index(&self, position: usize) -> Option<&u64> {
        self.near.get(position).or_else(|| self.far.get(position - NEAR))
    }

    /// Whether the value may be passed for a parameter that needs this, to a def at these indices.
    /// A value of another party or session is told apart from one that never had the type.
    #[inline]
    pub fn admit(
        &self,
        io: &Io,
        needed: &Claim,
        indices: &[u64],
        text: &'static str,
    ) -> Result<(), Error> {
        let agrees = |(given, wanted): (&Index, &Index)| match (*given, *wanted) {
            (_, Index::Some) => true,
            (Index::Session(given), Index::Session(wanted))
            | (Index::Party(given), Index::Party(wanted)) => {
                self.index(given) == indices.get(wanted)
            }
            _ => false,
        };
        let mut is_claimed = false;
        for claim in self.claims {
            if claim.0 == needed.0 && claim.2.iter().eq(self.path) {
                if self.party == io.party_identity() && claim.1.iter().zip(needed.1).all(agrees) {
                    return Ok(());
                }
                is_claimed = true;
            }
        }
        Err(if is_claimed { Error::WrongSession } else { Error::Argument(text) })
    }
}

/// A def's result, which can be read, but neither made nor changed. The same party takes it back,
/// at the indices that its Owl type names.
#[derive(Clone)]
pub struct Proved<T> {
    value: T,
    stamp: Stamp,
}

impl<T> Deref for Proved<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: fmt::Debug> fmt::Debug for Proved<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.value.fmt(f)
    }
}

impl<T: Parts> Proved<T> {
    /// The value, which no def will then take back.
    pub fn into_inner(self) -> T {
        self.value
    }

    /// A field or payload of this value, as in `result.proved_part(&result.state)`, for a def that
    /// takes it alone.
    pub fn proved_part<U: Parts + Clone>(&self, part: &U) -> Result<Proved<U>, Error> {
        let is_at = |path: &[usize]| {
            let steps = path.strip_prefix(self.stamp.path)?;
            let found = steps
                .iter()
                .try_fold(&self.value as &dyn Parts, |whole, step| whole.part(*step))?;
            // A value of no size shares its address with its neighbours, but they are then all
            // alike.
            (found as &dyn Any).downcast_ref::<U>().filter(|found| std::ptr::eq(*found, part))
        };
        let path = self.stamp.claims.iter().map(|claim| claim.2).find(|path| is_at(path).is_some());
        let path = path.ok_or(Error::Argument("no def takes this part of the result"))?;
        Ok(Proved { value: part.clone(), stamp: Stamp { path, ..self.stamp.clone() } })
    }
}

impl<T: Parts> Parts for Proved<T> {
    fn string(&self) -> Option<Secret> {
        self.value.string()
    }

    fn part(&self, position: usize) -> Option<&dyn Parts> {
        self.value.part(position)
    }

    fn case(&self) -> Option<usize> {
        self.value.case()
    }
}

/// [`Proved`], under any `Option`s.
pub trait Stamped {
    /// The same without the stamp.
    type Plain;

    /// The caller vouches that the stamp is true of the value.
    fn stamped(value: Self::Plain, stamp: Stamp) -> Self;
}

impl<T> Stamped for Proved<T> {
    type Plain = T;

    #[inline]
    fn stamped(value: T, stamp: Stamp) -> Self {
        Self { value, stamp }
    }
}

impl<T: Stamped> Stamped for Option<T> {
    type Plain = Option<T::Plain>;

    #[inline]
    fn stamped(value: Self::Plain, stamp: Stamp) -> Self {
        value.map(|value| T::stamped(value, stamp))
    }
}

/// A function, so that it is reached only through `danger`.
#[inline]
pub fn stamp_of<T>(proved: &Proved<T>) -> &Stamp {
    &proved.stamp
}

/// For a harness, which calls defs directly. The stamp claims nothing.
impl<T: Reflect> Reflect for Proved<T> {
    fn to_dynamic(&self) -> Dynamic {
        self.value.to_dynamic()
    }

    fn from_dynamic(value: &Dynamic) -> Result<Self, Error> {
        T::from_dynamic(value).map(|value| Self { value, stamp: Stamp::default() })
    }
}
