//! Variables, and terms under binders.

use owl_resolve::ir::Sort;
use serde::{Serialize, Serializer};

use super::fields::{Edit, Field, Reader};
use super::intern::digest;
use super::walk::rewrite;
use super::{Index, IndexKind, Sorted, Term, Value, ValueKind};

/// A variable of either sort that has variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variable {
    Index(Index),
    Value(Value),
}

impl Variable {
    /// The variable that is bound this many binders further out.
    pub fn bound(sort: Sort, distance: u32) -> Self {
        match sort {
            Sort::Index => Self::Index(Index::bound(distance)),
            Sort::Bytes => Self::Value(Value::bound(distance)),
        }
    }

    pub fn sort(self) -> Sort {
        match self {
            Self::Index(_) => Sort::Index,
            Self::Value(_) => Sort::Bytes,
        }
    }

    /// How many binders further out it is bound. `None` for a variable of the context.
    pub fn distance(self) -> Option<u32> {
        Term::from(self).summary().loose.checked_sub(1)
    }

    /// Its position in the context. `None` for a bound variable.
    pub fn position(self) -> Option<usize> {
        Term::from(self).level().checked_sub(1)
    }
}

impl From<Index> for Variable {
    fn from(index: Index) -> Self {
        Self::Index(index)
    }
}

impl From<Value> for Variable {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<Variable> for Term {
    fn from(variable: Variable) -> Self {
        match variable {
            Variable::Index(index) => Self::Index(index),
            Variable::Value(value) => Self::Value(value),
        }
    }
}

impl Term {
    /// The variable that it is, free or bound.
    pub fn as_variable(self) -> Option<Variable> {
        match self {
            Self::Index(index) => match index.kind() {
                IndexKind::Free { .. } | IndexKind::Bound { .. } => Some(index.into()),
            },
            Self::Value(value)
                if matches!(value.kind(), ValueKind::Free { .. } | ValueKind::Bound { .. }) =>
            {
                Some(value.into())
            }
            _ => None,
        }
    }

    /// The variable of the context that it is.
    pub fn as_free(self) -> Option<Variable> {
        self.as_variable().filter(|variable| variable.position().is_some())
    }
}

/// A body under some index binders, and then some value binders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bind<T> {
    pub indices: usize,
    pub values: usize,
    /// Its variables are loose, so only its shape can be used as it is.
    pub body: T,
}

impl<T: Field> Bind<T> {
    /// What [`Bind::apply`] turns back into `body`, given the same variables of the context.
    pub fn over(indices: &[Index], values: &[Value], body: &T) -> Self {
        let variables: Vec<Term> =
            indices.iter().map(|&it| it.into()).chain(values.iter().map(|&it| it.into())).collect();
        let oldest = variables.iter().map(|variable| variable.level()).min().unwrap_or(usize::MAX);
        let body = rewrite(body, &mut |term, depth| {
            if term.level() < oldest {
                return Some(term);
            }
            let sort = term.as_variable()?.sort();
            let position = variables.iter().rev().position(|&variable| variable == term)?;
            Some(Variable::bound(sort, depth + position as u32).into())
        });
        Self { indices: indices.len(), values: values.len(), body }
    }

    /// The same over one variable, of either sort.
    pub fn over_one(variable: Variable, body: &T) -> Self {
        match variable {
            Variable::Index(index) => Self::over(&[index], &[], body),
            Variable::Value(value) => Self::over(&[], &[value], body),
        }
    }

    /// The body, with a closed term for each binder.
    pub fn apply(&self, indices: &[Index], values: &[Value]) -> T {
        assert!(
            (self.indices, self.values) == (indices.len(), values.len()),
            "binders and arguments must match"
        );
        rewrite(&self.body, &mut |term, depth| {
            if term.summary().loose <= depth {
                return Some(term);
            }
            let distance = term.as_variable()?.distance()? - depth;
            let position =
                self.count().checked_sub(distance + 1).expect("only a closed term is opened")
                    as usize;
            Some(
                indices
                    .get(position)
                    .map_or_else(|| values[position - indices.len()].into(), |&index| index.into()),
            )
        })
    }

    /// [`Bind::apply`] of a closed definition, to arguments that may stand under binders.
    pub fn apply_under_binders(&self, indices: &[Index], values: &[Value]) -> T {
        let args = [Box::<[_]>::from(indices).terms(), Box::<[_]>::from(values).terms()].concat();
        rewrite(&self.body, &mut |term, depth| {
            if term.summary().loose <= depth {
                return Some(term);
            }
            let distance = term.as_variable()?.distance()? - depth;
            let shift = |variable: Variable, inner| {
                let distance = variable.distance().filter(|&distance| distance >= inner)?;
                Some(Variable::bound(variable.sort(), distance + depth))
            };
            Some(match args[args.len() - 1 - distance as usize] {
                Term::Index(index) => index.rename(shift).into(),
                Term::Value(value) => value.rename(shift).into(),
                _ => unreachable!("an argument is an index or a value"),
            })
        })
    }

    /// [`Bind::apply`], where only indices are bound.
    pub fn at(&self, indices: &[Index]) -> T {
        self.apply(indices, &[])
    }

    /// [`Bind::apply`], where one value is bound.
    pub fn of(&self, value: Value) -> T {
        self.apply(&[], &[value])
    }

    /// Whether this variable of the context occurs.
    pub fn mentions(&self, variable: impl Into<Variable>) -> bool {
        let variable = variable.into();
        self.body.terms().into_iter().any(|term| term.mentions(variable))
    }

    fn count(&self) -> u32 {
        (self.indices + self.values) as u32
    }
}

impl<T: Field> Field for Bind<T> {
    fn read(&self, reader: &mut impl Reader) {
        reader.group(self.count(), |reader| {
            reader.datum(&(self.indices, self.values));
            self.body.read(reader);
        });
    }

    fn map(&self, depth: u32, edit: &mut Edit) -> Self {
        Self {
            indices: self.indices,
            values: self.values,
            body: self.body.map(depth + self.count(), edit),
        }
    }
}

/// As its digest, for the proof cache.
impl<T: Field> Serialize for Bind<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        digest(self).serialize(serializer)
    }
}
