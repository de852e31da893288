//! Indices and values.

use std::sync::Arc;

use owl_resolve::ir::{Builtin, LengthConstant, MemberId, Slice};

use super::fields::{Edit, Field, Reader};
use super::intern::constant;
use super::{Index, IndexKind, KdfInputs, Name, Prop, PropKind, PublicKey, Type, Value, ValueKind};

/// What an index variable counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum IndexSort {
    Session,
    Party,
    /// Either, but only in the proof.
    Ghost,
}

/// A pure function. Fields and variants count in declaration order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Func {
    Builtin(Builtin),
    Some,
    None,
    Uninterpreted(MemberId),
    Construct(MemberId),
    Project(MemberId, usize),
    Variant(MemberId, usize),
    IsVariant(MemberId, usize),
}

/// What stands in angle brackets after a function. It guides typing, and the logic ignores it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Params {
    /// Of a struct or enum. Empty if nothing is written.
    Indices(Box<[Index]>),
    /// `Some<type T>` or `None<type T>`
    Payload(Type),
    /// `dh_combine<name base, name exponent>`
    Halves { base: Name, exponent: Name },
}

impl Params {
    pub fn none() -> Self {
        Self::Indices(Box::default())
    }

    pub fn indices(&self) -> &[Index] {
        if let Self::Indices(indices) = self { indices } else { &[] }
    }
}

impl Field for Params {
    fn read(&self, reader: &mut impl Reader) {
        reader.group(0, |reader| match self {
            Self::Indices(indices) => indices.read(reader),
            Self::Payload(ty) => ty.read(reader),
            Self::Halves { base, exponent } => [*base, *exponent].read(reader),
        });
    }

    fn map(&self, depth: u32, edit: &mut Edit) -> Self {
        match self {
            Self::Indices(indices) => Self::Indices(indices.map(depth, edit)),
            Self::Payload(ty) => Self::Payload(ty.map(depth, edit)),
            Self::Halves { base, exponent } => {
                Self::Halves { base: base.map(depth, edit), exponent: exponent.map(depth, edit) }
            }
        }
    }
}

impl Index {
    pub fn bound(distance: u32) -> Self {
        Self::new(IndexKind::Bound { distance })
    }

    /// `None` for a bound variable.
    pub fn sort(self) -> Option<IndexSort> {
        match *self.kind() {
            IndexKind::Free { sort, .. } => Some(sort),
            IndexKind::Bound { .. } => None,
        }
    }

    pub fn equals(self, other: Index) -> Prop {
        Prop::new(PropKind::SameIndex { left: self, right: other })
    }

    pub fn all_equal(left: &[Index], right: &[Index]) -> Prop {
        Prop::all(left.iter().zip(right).map(|(left, &right)| left.equals(right)))
    }
}

impl Value {
    pub fn bound(distance: u32) -> Self {
        Self::new(ValueKind::Bound { distance })
    }

    pub fn unit() -> Self {
        constant!(Value, ValueKind::Unit)
    }

    pub fn bool(value: bool) -> Self {
        Self::new(ValueKind::Bool { value })
    }

    pub fn int(value: u64) -> Self {
        Self::new(ValueKind::Int { value })
    }

    pub fn bytes(bytes: &[u8]) -> Self {
        Self::new(ValueKind::Bytes { bytes: bytes.into() })
    }

    /// `|constant|`
    pub fn size(constant: LengthConstant) -> Self {
        Self::new(ValueKind::Length { constant })
    }

    pub fn apply(func: Func, params: Params, args: &[Value]) -> Self {
        Self::new(ValueKind::Apply { func, params, args: args.into() })
    }

    pub fn builtin(builtin: Builtin, args: &[Value]) -> Self {
        Self::apply(Func::Builtin(builtin), Params::none(), args)
    }

    /// Kinds after the chosen one do not matter to a slice's value, so they are left out.
    pub fn gkdf(slice: &Slice, inputs: KdfInputs) -> Self {
        Self::new(ValueKind::Gkdf { slice: shortest(slice), inputs })
    }

    pub fn sum(values: impl IntoIterator<Item = Value>) -> Self {
        let total =
            values.into_iter().reduce(|sum, value| Self::builtin(Builtin::Plus, &[sum, value]));
        total.unwrap_or_else(|| Self::int(0))
    }

    /// `length(self)`
    pub fn length(self) -> Self {
        Self::builtin(Builtin::Length, &[self])
    }

    /// A field of this value of the struct `id<indices>`.
    pub fn field(self, id: MemberId, indices: &[Index], position: usize) -> Self {
        Self::apply(Func::Project(id, position), Params::Indices(indices.into()), &[self])
    }

    pub fn equals(self, other: Value) -> Prop {
        Prop::new(PropKind::Equal { left: self, right: other })
    }

    /// `self == true`
    pub fn is_true(self) -> Prop {
        self.equals(Self::bool(true))
    }

    /// `is_group_elem(self) == true`
    pub fn is_group_element(self) -> Prop {
        Self::builtin(Builtin::IsGroupElem, &[self]).is_true()
    }

    /// The name, if this is `get(name)`.
    pub fn as_get(self) -> Option<Name> {
        if let ValueKind::Get { name } = *self.kind() { Some(name) } else { None }
    }

    /// The bytes, if this is a literal.
    pub fn as_bytes(self) -> Option<&'static [u8]> {
        if let ValueKind::Bytes { bytes } = self.kind() { Some(bytes) } else { None }
    }

    /// The arguments, if this applies the given built-in function.
    pub fn as_call<const N: usize>(self, builtin: Builtin) -> Option<[Value; N]> {
        match self.kind() {
            ValueKind::Apply { func, args, .. } if *func == Func::Builtin(builtin) => {
                args[..].try_into().ok()
            }
            _ => None,
        }
    }

    /// The halves, if this is `left ++ right`.
    pub fn as_concat(self) -> Option<[Value; 2]> {
        self.as_call(Builtin::Concat)
    }

    /// The base and the exponent, if this is `dh_combine(base, exponent)`.
    pub fn as_power(self) -> Option<[Value; 2]> {
        self.as_call(Builtin::DhCombine)
    }

    /// The exponent, if this is `dhpk(exponent)`.
    pub fn as_dh_public_key(self) -> Option<Value> {
        self.as_call(Builtin::PublicKey(PublicKey::DhPk)).map(|[exponent]| exponent)
    }
}

/// Too short to be unguessable. Every other length that a name can have is 16 bytes or more, in
/// every suite.
pub fn is_short(length: LengthConstant) -> bool {
    matches!(length, LengthConstant::Tag | LengthConstant::Counter)
}

/// The length of the chosen output.
pub fn slice_length(slice: &Slice) -> LengthConstant {
    slice.kinds[slice.pick].length()
}

pub(super) fn shortest(slice: &Slice) -> Arc<Slice> {
    Arc::new(Slice { kinds: slice.kinds[..=slice.pick].to_vec(), pick: slice.pick })
}
