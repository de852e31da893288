//! How a value of each type lies in its bytes.

use owl_layout::{Content, Layout, MOST_CASES, Measure, Size, places, tag_at};
use owl_resolve::ir::{
    Atomic, AtomicKind, Builtin, DeclKind, Function, Label, LabelKind, LengthConstant, MemberId,
    NameBody, NameExpr, NameKind, Slice, Type, TypeKind,
};
use rustc_hash::FxHashSet;

use super::{Model, PKE_OVERHEAD};

/// What a decoder tests of a type. Labels and refinements play no part.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Format {
    /// No bytes, and nothing is known of the value once it is decoded.
    Ghost,
    /// No bytes.
    Unit,
    /// `00` or `01`.
    Bool,
    /// These bytes.
    Constant(Vec<u8>),
    /// This many bytes, or else all that remain.
    Bytes(Option<u64>),
    /// A tag, and for `Some` the payload.
    Option(Box<Format>),
    /// A struct or an enum.
    Named(MemberId),
    /// An abstract type, or a length that is not a constant. A run that must decode one ends there.
    Undecodable,
}

impl Model<'_> {
    /// The format of a type.
    pub fn format(&self, ty: &Type) -> Format {
        let sized = |constant| Format::Bytes(Some(self.size(constant)));
        match &*ty.kind {
            TypeKind::Unit => Format::Unit,
            TypeKind::Ghost => Format::Ghost,
            TypeKind::Bool(_) => Format::Bool,
            TypeKind::Data { .. } => Format::Bytes(None),
            TypeKind::Sized { length, .. } => self
                .constant_number(length)
                .map_or(Format::Undecodable, |length| Format::Bytes(Some(length))),
            TypeKind::Const(bytes) => Format::Constant(bytes.clone()),
            TypeKind::Option(payload) => Format::Option(Box::new(self.format(payload))),
            TypeKind::Name(name) => self
                .name_length(name)
                .map_or(Format::Undecodable, |length| Format::Bytes(Some(length))),
            TypeKind::PublicKey(kind, _) => sized(kind.description().length),
            TypeKind::SharedSecret(..) => sized(LengthConstant::Group),
            TypeKind::Refined { base: inner, .. } | TypeKind::Exists(_, inner) => {
                self.format(inner)
            }
            TypeKind::If(_, yes, no) => self.either(yes, no),
            TypeKind::Named { id, .. } => match self.kind(*id) {
                Some(DeclKind::Type { definition: Some(inner), .. }) => {
                    self.formats[id.0 as usize].get_or_init(|| self.format(inner)).clone()
                }
                Some(DeclKind::Struct { .. }) => Format::Named(*id),
                Some(DeclKind::Enum { variants, .. }) if variants.len() <= MOST_CASES => {
                    Format::Named(*id)
                }
                _ => Format::Undecodable,
            },
        }
    }

    /// An arm of any length takes the other's fixed length, unless its own length is secret.
    fn either(&self, yes: &Type, no: &Type) -> Format {
        let (first, second) = (self.format(yes), self.format(no));
        let borrowed = |open: &Type, other: &Format| {
            let is_plain = !matches!(other, Format::Undecodable);
            let length = self.size_of(other).bytes().filter(|_| !self.hides_length(open));
            if is_plain { Format::Bytes(length) } else { Format::Undecodable }
        };
        match (&first, &second) {
            _ if first == second => first,
            (Format::Bytes(None), other) => borrowed(yes, other),
            (other, Format::Bytes(None)) => borrowed(no, other),
            (Format::Bytes(_) | Format::Constant(_), Format::Bytes(_) | Format::Constant(_))
                if self.size_of(&first) == self.size_of(&second) =>
            {
                Format::Bytes(self.size_of(&first).bytes())
            }
            _ => Format::Undecodable,
        }
    }

    /// Abbreviations may share their arms, so each is looked at once.
    fn hides_length(&self, ty: &Type) -> bool {
        let (mut waiting, mut seen) = (vec![ty], FxHashSet::default());
        while let Some(arm) = waiting.pop().map(|ty| self.core(ty)) {
            match &*arm.kind {
                TypeKind::Data { content, length }
                    if !is_public(length.as_ref().unwrap_or(content)) =>
                {
                    return true;
                }
                TypeKind::If(_, yes, no) if seen.insert(std::ptr::from_ref(arm)) => {
                    waiting.extend([yes, no])
                }
                _ => {}
            }
        }
        false
    }

    /// The type without its refinements, quantifiers and abbreviations. Its variables may be those
    /// of another declaration.
    pub fn core<'t>(&'t self, ty: &'t Type) -> &'t Type {
        match &*ty.kind {
            TypeKind::Refined { base: inner, .. } | TypeKind::Exists(_, inner) => self.core(inner),
            TypeKind::Named { id, .. } => match self.kind(*id) {
                Some(DeclKind::Type { definition: Some(inner), .. }) => self.core(inner),
                _ => ty,
            },
            _ => ty,
        }
    }

    /// One level of a struct, an enum, an option or a Boolean. The fields of a struct are in the
    /// order of declaration, and the payloads of an enum in the order of their tags.
    pub fn layout(&self, format: &Format) -> Option<Layout<Format>> {
        let content = |ty: &Type| match self.format(ty) {
            Format::Ghost | Format::Unit => Content::Erased,
            Format::Constant(bytes) => Content::Constant(bytes),
            stored => Content::Stored(stored),
        };
        match format {
            Format::Bool => Some(Layout::Bool),
            Format::Option(payload) => Some(Layout::option((**payload).clone())),
            Format::Named(id) => match self.kind(*id)? {
                DeclKind::Struct { fields, .. } => {
                    Some(Layout::Struct(fields.iter().map(|field| content(&field.ty)).collect()))
                }
                DeclKind::Enum { variants, .. } => {
                    let mut sorted = Vec::from_iter(variants);
                    sorted.sort_by_key(|variant| &variant.name);
                    let payloads = sorted.iter().map(|variant| variant.payload.as_ref());
                    Some(Layout::Enum(
                        payloads.map(|ty| ty.map_or(Content::Erased, content)).collect(),
                    ))
                }
                _ => None,
            },
            Format::Ghost
            | Format::Unit
            | Format::Constant(_)
            | Format::Bytes(_)
            | Format::Undecodable => None,
        }
    }

    /// What is known of the length of every encoding.
    pub fn size_of(&self, format: &Format) -> Size {
        let measure =
            || self.layout(format).map_or(Size::Open, |it| it.measure(|part| self.size_of(part)));
        match format {
            Format::Ghost | Format::Unit => Size::exactly(0),
            Format::Constant(bytes) => Size::exactly(bytes.len() as u64),
            Format::Bytes(length) => length.map_or(Size::Open, Size::exactly),
            Format::Undecodable => Size::Open,
            Format::Bool | Format::Option(_) => measure(),
            Format::Named(id) => *self.sizes[id.0 as usize].get_or_init(measure),
        }
    }

    /// The tag of a variant, which counts in the order of declaration.
    pub fn tag(&self, ty: MemberId, variant: usize) -> Option<u8> {
        let variants = self.variants(ty).filter(|variants| variants.len() <= MOST_CASES)?;
        places(variants.iter().map(|variant| &*variant.name)).get(variant).copied().map(tag_at)
    }

    /// The length of a name's value. `None` if it is abstract.
    pub fn name_length(&self, name: &NameExpr) -> Option<u64> {
        match &name.kind {
            NameKind::Derived { slice, .. } => Some(self.size(slice.kinds[slice.pick].length())),
            NameKind::Declared { id, .. } => match self.kind(*id)? {
                DeclKind::Name { body: NameBody::Base { .. }, .. } => Some(self.name_kind(*id).1),
                DeclKind::Name { body: NameBody::Abbreviation { target, .. }, .. } => {
                    self.name_length(target)
                }
                _ => None,
            },
        }
    }

    /// The bytes before an output of a KDF, and the bytes in it.
    pub fn extent(&self, slice: &Slice) -> (u64, u64) {
        let mut lengths = slice.kinds.iter().map(|kind| self.size(kind.length()));
        let offset = lengths.by_ref().take(slice.pick).sum();
        (offset, lengths.next().unwrap_or(0))
    }

    /// The value of a number that is built from literals and length constants.
    pub fn constant_number(&self, atomic: &Atomic) -> Option<u64> {
        let number = |atomic| self.constant_number(atomic);
        match &atomic.kind {
            AtomicKind::Int(value) => Some(*value),
            AtomicKind::Length(constant) => Some(self.size(*constant)),
            AtomicKind::Apply(Function::Builtin(function), args) => match (function, &args[..]) {
                (Builtin::Zero, []) => Some(0),
                (Builtin::Plus, [a, b]) => number(a)?.checked_add(number(b)?),
                (Builtin::Mult, [a, b]) => number(a)?.checked_mul(number(b)?),
                (Builtin::CipherLen, [n]) => number(n)?.checked_add(self.cipher_overhead),
                (Builtin::PkCipherLen, [n]) => number(n)?.checked_add(PKE_OVERHEAD),
                _ => None,
            },
            AtomicKind::Apply(Function::Macro(id, _), args) if args.is_empty() => {
                match self.kind(*id)? {
                    DeclKind::Macro { body, .. } => {
                        *self.numbers[id.0 as usize].get_or_init(|| number(body))
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

fn is_public(label: &Label) -> bool {
    match &label.kind {
        LabelKind::Static | LabelKind::Adv => true,
        LabelKind::Join(parts) => parts.iter().all(is_public),
        LabelKind::Range(_, inner) => is_public(inner),
        LabelKind::Top | LabelKind::Ghost | LabelKind::Name(_) | LabelKind::OfType(_) => false,
    }
}
