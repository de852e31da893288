//! The formats of written types.

use std::collections::BTreeMap;

use owl_diagnostics::Span;
use owl_layout::{MOST_CASES, tag_at};
use owl_resolve::ir::{
    Atomic, AtomicKind, Builtin, Decl, DeclKind, Function, Keyword, Label, LabelKind,
    LengthConstant, MemberId, NameBody, NameExpr, NameKind, NameType, NameTypeKind, Type, TypeKind,
    Var,
};

use crate::context::Context;
use crate::ir::{Case, Content, Field, Format, Shape, TypeDef, TypeId, Variant};
use crate::{AEAD_TAG, Declarations, Lowering, Names, PKE_COINS, not_supported};

/// A struct's value nests one level for each field, and at about 300 `verus!` overflows the Rust
/// compiler's stack.
const MOST_FIELDS: usize = 255;

/// Must agree with the checker, whose layouts and tests of arguments rest on the same question.
fn is_public(label: &Label) -> bool {
    match &label.kind {
        LabelKind::Static | LabelKind::Adv => true,
        LabelKind::Join(parts) => parts.iter().all(is_public),
        LabelKind::Range(_, inner) => is_public(inner),
        _ => false,
    }
}

impl<'a> Declarations<'a> {
    /// The type without its refinements, quantifiers and abbreviations.
    pub fn core(&self, ty: &'a Type) -> &'a Type {
        match &*ty.kind {
            TypeKind::Refined { base: inner, .. } | TypeKind::Exists(_, inner) => self.core(inner),
            TypeKind::Named { id, .. } => match self.get(*id).map(|decl| &decl.kind) {
                Some(DeclKind::Type { definition: Some(inner), .. }) => self.core(inner),
                _ => ty,
            },
            _ => ty,
        }
    }

    /// Such a parameter or field exists only in proofs.
    pub fn is_ghost(&self, ty: &'a Type) -> bool {
        matches!(*self.core(ty).kind, TypeKind::Ghost)
    }

    /// The arms of nested conditionals. Any other type is its own one arm.
    fn arms(&self, ty: &'a Type) -> Vec<&'a Type> {
        match &*self.core(ty).kind {
            TypeKind::If(_, yes, no) => [self.arms(yes), self.arms(no)].concat(),
            _ => vec![self.core(ty)],
        }
    }

    /// What lies under all the conditionals and options.
    pub(crate) fn leaves(&self, ty: &'a Type) -> Vec<&'a Type> {
        let inside = |arm: &'a Type| {
            if let TypeKind::Option(inner) = &*arm.kind { self.leaves(inner) } else { vec![arm] }
        };
        self.arms(ty).into_iter().flat_map(inside).collect()
    }

    /// The keyword of a name type, and the length of its names. `None` if it is abstract.
    pub fn key_kind(&self, ty: &NameType) -> Option<(Keyword, LengthConstant)> {
        let keyword = match &ty.kind {
            NameTypeKind::Nonce(length) => return Some((Keyword::Nonce, *length)),
            NameTypeKind::Dh => Keyword::Dh,
            NameTypeKind::Key(kind, _) => Keyword::Key(*kind),
            NameTypeKind::Aead { .. } => Keyword::Aead,
            NameTypeKind::Kdf(_) => Keyword::Kdf,
            NameTypeKind::DualKdf(_) => Keyword::DualKdf,
            NameTypeKind::Named { id, .. } => match &self.get(*id)?.kind {
                DeclKind::NameType { body, .. } => return self.key_kind(body),
                _ => return None,
            },
        };
        Some((keyword, keyword.description().length))
    }

    /// `None` for an abstract name.
    pub fn name_length(&self, name: &NameExpr) -> Option<LengthConstant> {
        match &name.kind {
            NameKind::Derived { slice, .. } => Some(slice.kinds[slice.pick].length()),
            NameKind::Declared { id, .. } => match &self.get(*id)?.kind {
                DeclKind::Name { body: NameBody::Base { ty, .. }, .. } => {
                    Some(self.key_kind(ty)?.1)
                }
                DeclKind::Name { body: NameBody::Abbreviation { target, .. }, .. } => {
                    self.name_length(target)
                }
                _ => None,
            },
        }
    }
}

impl<'a> Context<'a> {
    /// How a value of the type is held at run time.
    pub fn format(&mut self, ty: &'a Type) -> Lowering<Format> {
        let suite = self.unit.suite;
        let sized = |secret, constant| Format::sized(secret, suite.size(constant));
        Ok(match &*ty.kind {
            TypeKind::Unit | TypeKind::Ghost => Format::Unit,
            TypeKind::Bool(label) if is_public(label) => Format::Bool,
            TypeKind::Bool(_) => Format::sized(true, 1),
            TypeKind::Data { content, .. } => {
                Format::Bytes { secret: !is_public(content), length: None }
            }
            TypeKind::Sized { content, length } => {
                Format::Bytes { secret: !is_public(content), length: self.static_int(length) }
            }
            TypeKind::Const(bytes) => Format::sized(false, bytes.len() as u64),
            TypeKind::Option(payload) => self
                .format(payload)
                .and_then(|inner| self.within_limits(inner.option(), ty.span))?,
            TypeKind::Name(name) => {
                self.decls.name_length(name).map_or(Format::SECRET, |length| sized(true, length))
            }
            TypeKind::PublicKey(kind, _) => sized(false, kind.description().length),
            TypeKind::SharedSecret(..) => sized(true, LengthConstant::Group),
            TypeKind::Refined { base: inner, .. } | TypeKind::Exists(_, inner) => {
                self.format(inner)?
            }
            TypeKind::If(..) => self.conditional(ty)?,
            TypeKind::Named { id, .. } => match &self.decl(*id, ty.span)?.kind {
                DeclKind::Type { definition: Some(inner), .. } => self.format(inner)?,
                _ => Format::Named(self.named_type(*id, ty.span)?),
            },
        })
    }

    /// A string with no length takes that of the other arms, if they have one between them. That
    /// fixes the layout. Encoders then test it, so a string whose length may be secret takes
    /// none.
    fn conditional(&mut self, ty: &'a Type) -> Lowering<Format> {
        let arms = self
            .decls
            .arms(ty)
            .into_iter()
            .map(|arm| self.format(arm))
            .collect::<Lowering<Vec<_>>>()?;
        let joined = arms.iter().fold(Format::Never, |joined, arm| self.join(&joined, arm));
        let hides_length = |arm: &Type| match &*arm.kind {
            TypeKind::Data { content, length } => !is_public(length.as_ref().unwrap_or(content)),
            TypeKind::Sized { content, length } => {
                !is_public(content) && self.static_int(length).is_none()
            }
            _ => false,
        };
        let length = arms
            .iter()
            .find_map(Format::length)
            .filter(|_| !self.decls.arms(ty).into_iter().any(hides_length));
        let agrees = |arm: &Format| {
            matches!(arm, Format::Bytes { length: None, .. })
                || self.unit.size(arm).bytes() == length
        };
        Ok(match joined {
            Format::Bytes { secret, .. } => {
                Format::Bytes { secret, length: length.filter(|_| arms.iter().all(agrees)) }
            }
            _ => joined,
        })
    }

    /// Whether a value of the type may lack a length that its format has, since some arm has none.
    pub fn may_misfit(&mut self, ty: &'a Type) -> Lowering<bool> {
        let (format, leaves) = (self.format(ty)?, self.decls.leaves(ty));
        let leaves =
            leaves.into_iter().map(|leaf| self.format(leaf)).collect::<Lowering<Vec<_>>>()?;
        Ok(self.has_lengths(&format)
            && leaves.iter().any(|leaf| matches!(leaf, Format::Bytes { length: None, .. })))
    }

    /// Whether the arms of a conditional type have different shapes, so that its format is only
    /// bytes.
    pub fn is_mixed(&mut self, ty: &'a Type) -> Lowering<bool> {
        Ok(match &*self.decls.core(ty).kind {
            TypeKind::Option(payload) => self.is_mixed(payload)?,
            TypeKind::If(_, yes, no) => {
                let differ = std::mem::discriminant(&self.format(yes)?)
                    != std::mem::discriminant(&self.format(no)?);
                differ || self.is_mixed(yes)? || self.is_mixed(no)?
            }
            _ => false,
        })
    }

    /// The format that holds values of both. Bytes hold anything.
    pub fn join(&self, a: &Format, b: &Format) -> Format {
        match (a, b) {
            (Format::Never, other) | (other, Format::Never) => other.clone(),
            (Format::Option(a), Format::Option(b)) => self.join(a, b).option(),
            _ if a == b => a.clone(),
            _ => Format::Bytes {
                secret: self.is_secret(a) || self.is_secret(b),
                length: a.length().filter(|_| a.length() == b.length()),
            },
        }
    }

    /// The fields of a struct, or the payloads of an enum or option.
    pub fn contents(&self, format: &Format) -> Vec<Content> {
        self.unit.layout(format).map_or(Vec::new(), |layout| layout.contents().to_vec())
    }

    /// A struct, and its declared fields.
    pub fn fields(&self, format: &Format) -> Option<(TypeId, Vec<Field>)> {
        let Format::Named(id) = format else { return None };
        if let Shape::Struct(fields) = &self.unit.types[id.0].shape {
            Some((*id, fields.clone()))
        } else {
            None
        }
    }

    /// The cases of an enum or option, in the order of their tags.
    pub fn cases(&self, format: &Format) -> Option<Vec<(Case, Variant)>> {
        let variant =
            |name: &str, content| Variant { owl_name: name.into(), name: name.into(), content };
        match format {
            Format::Option(payload) => Some(vec![
                (Case::NONE, variant("None", Content::Erased)),
                (Case::SOME, variant("Some", Content::Stored((**payload).clone()))),
            ]),
            Format::Named(id) => match &self.unit.types[id.0].shape {
                Shape::Enum(variants) => Some(
                    (0..variants.len())
                        .map(|place| Case { of: Some(*id), tag: tag_at(place) })
                        .zip(variants.iter().cloned())
                        .collect(),
                ),
                Shape::Struct(_) => None,
            },
            _ => None,
        }
    }

    /// The Rust type of a struct or enum, which is made at its first use.
    pub fn named_type(&mut self, member: MemberId, span: Span) -> Lowering<TypeId> {
        if let Some(id) = self.types.get(&member) {
            return Ok(*id);
        }
        let decl = self.decl(member, span)?;
        let shape = self.shape(member, decl, span)?;
        self.type_sizes.push(self.checked_size(&shape, decl.span)?);
        let (id, name) =
            (TypeId(self.unit.types.len()), self.unit.taken.camel(self.decls.path(member)));
        let is_proved = self.boundary.proved_structs.contains(&member);
        let layout = shape.layout();
        let size = layout.measure(|part| self.unit.size(part));
        self.summaries.push(self.summarise(id, &layout));
        self.unit.types.push(TypeDef { member, name, shape, size, is_proved });
        self.types.insert(member, id);
        Ok(id)
    }

    fn shape(&mut self, member: MemberId, decl: &'a Decl, span: Span) -> Lowering<Shape> {
        match &decl.kind {
            DeclKind::Struct { fields, .. } if fields.len() > MOST_FIELDS => not_supported(
                decl.span,
                format!("a struct of over {MOST_FIELDS} fields cannot be compiled: split it"),
            ),
            DeclKind::Struct { fields, .. } => {
                let name_of = |var: Var| &decl.vars[var.0 as usize].name;
                let mut names = Names::for_members(&[])
                    .expecting_snake(fields.iter().map(|field| name_of(field.var)));
                let fields = fields.iter().map(|field| {
                    let owl_name = name_of(field.var).clone();
                    Ok(Field {
                        name: names.snake(&owl_name),
                        owl_name,
                        content: self.content(&field.ty)?,
                    })
                });
                Ok(Shape::Struct(fields.collect::<Lowering<_>>()?))
            }
            DeclKind::Enum { variants, .. } if variants.len() > MOST_CASES => not_supported(
                decl.span,
                format!("an enum's tag is one byte, so it can have only {MOST_CASES} cases"),
            ),
            DeclKind::Enum { variants, .. } => {
                let mut names = Names::for_members(&[])
                    .expecting_camel(variants.iter().map(|variant| &variant.name));
                let places = owl_layout::places(variants.iter().map(|variant| &*variant.name));
                let sorted = BTreeMap::from_iter(places.into_iter().zip(variants));
                let variants = sorted.into_values().map(|variant| {
                    let content = variant
                        .payload
                        .as_ref()
                        .map_or(Ok(Content::Erased), |ty| self.content(ty))?;
                    Ok(Variant {
                        owl_name: variant.name.clone(),
                        name: names.camel(&variant.name),
                        content,
                    })
                });
                Ok(Shape::Enum(variants.collect::<Lowering<_>>()?))
            }
            _ => self.meaningless(member, span),
        }
    }

    fn content(&mut self, ty: &'a Type) -> Lowering<Content> {
        Ok(match &*self.decls.core(ty).kind {
            TypeKind::Unit | TypeKind::Ghost => Content::Erased,
            TypeKind::Const(bytes) => Content::Constant(bytes.clone()),
            _ => Content::Stored(self.format(ty)?),
        })
    }

    /// Refuses a type whose parts the checker knows more of, once they are decoded, than the
    /// decoder tests.
    pub fn require_checkable(&self, ty: &'a Type) -> Lowering<()> {
        match &*self.decls.core(ty).kind {
            TypeKind::Named { id, .. } => match self.decls.get(*id).map(|decl| &decl.kind) {
                Some(DeclKind::Struct { fields, .. }) => {
                    fields.iter().try_for_each(|it| self.checkable(&it.ty, true))
                }
                Some(DeclKind::Enum { variants, .. }) => variants
                    .iter()
                    .filter_map(|it| it.payload.as_ref())
                    .try_for_each(|ty| self.checkable(ty, true)),
                _ => Ok(()),
            },
            _ => self.checkable(ty, false),
        }
    }

    fn checkable(&self, ty: &'a Type, is_whole_part: bool) -> Lowering<()> {
        let what = match &*self.decls.core(ty).kind {
            TypeKind::Option(payload) => return self.checkable(payload, false),
            TypeKind::Bool(label) if !is_public(label) => "a secret `Bool`",
            TypeKind::Const(_) if !is_whole_part => "a constant inside an `Option`",
            TypeKind::Sized { length, .. } if self.static_int(length).is_none() => {
                "a length that is not a constant"
            }
            _ => return Ok(()),
        };
        not_supported(
            ty.span,
            format!("untrusted bytes are decoded as this, and a decoder cannot check {what}"),
        )
    }

    /// What `cipherlen` or `pk_cipherlen` adds.
    pub fn overhead(&self, function: Builtin) -> u64 {
        if function == Builtin::CipherLen { self.cipher_overhead } else { PKE_COINS + AEAD_TAG }
    }

    fn static_int(&self, length: &Atomic) -> Option<u64> {
        self.static_int_given(length, &[])
    }

    /// `params` are those of the macro whose body this is, as far as they are constants.
    fn static_int_given(&self, length: &Atomic, params: &[(Var, u64)]) -> Option<u64> {
        let int = |operand| self.static_int_given(operand, params);
        match &length.kind {
            AtomicKind::Int(value) => Some(*value),
            AtomicKind::Length(constant) => Some(self.unit.suite.size(*constant)),
            AtomicKind::Var(var) => {
                params.iter().find(|(own, _)| own == var).map(|(_, value)| *value)
            }
            AtomicKind::Apply(Function::Builtin(function), operands) => {
                match (function, &operands[..]) {
                    (Builtin::Zero, []) => Some(0),
                    (Builtin::Plus, [a, b]) => int(a)?.checked_add(int(b)?),
                    (Builtin::Mult, [a, b]) => int(a)?.checked_mul(int(b)?),
                    (Builtin::CipherLen | Builtin::PkCipherLen, [n]) => {
                        int(n)?.checked_add(self.overhead(*function))
                    }
                    _ => None,
                }
            }
            AtomicKind::Apply(Function::Macro(id, _), operands) => {
                let DeclKind::Macro { params, body, .. } = &self.decls.get(*id)?.kind else {
                    return None;
                };
                let given = params
                    .iter()
                    .zip(operands)
                    .filter_map(|(&param, operand)| Some((param, int(operand)?)));
                self.static_int_given(body, &given.collect::<Vec<_>>())
            }
            _ => None,
        }
    }
}
