//! Which tests tell the adversary nothing. Whether a def runs is seen on the network, so a test is
//! like an `if`.

use owl_resolve::ir::Builtin;

use super::operands::Operands;
use crate::term::{Func, Label, PublicKey, Sorted, Term, Type, TypeKind, Value, ValueKind};

impl Operands<'_> {
    /// Each side is public or a whole name, as in `checknonce`. Both must be values that a crate
    /// can compute.
    pub fn may_compare(&self, left: Value, right: Value) -> bool {
        [left, right].into_iter().all(|side| side.as_get().is_some() || self.is_public(side))
    }

    pub fn is_public(&self, value: Value) -> bool {
        use Builtin::{IsNone, IsSome, Length};
        if let Some((_, ty)) = self.place(value) {
            return self.is_public_type(ty);
        }
        match value.kind() {
            ValueKind::Get { name } => self.is_given_up(*name),
            ValueKind::Apply {
                func:
                    Func::Builtin(Builtin::PublicKey(PublicKey::DhPk) | IsNone | IsSome)
                    | Func::IsVariant(..),
                ..
            } => true,
            ValueKind::Apply { func: Func::Builtin(Length), args, .. } => {
                args.iter().all(|&arg| self.has_public_length(arg))
            }
            ValueKind::Apply { args, .. } => args.iter().all(|&arg| self.is_public(arg)),
            ValueKind::Free { .. }
            | ValueKind::Bound { .. }
            | ValueKind::Unit
            | ValueKind::Bool { .. }
            | ValueKind::Int { .. }
            | ValueKind::Bytes { .. }
            | ValueKind::Length { .. }
            | ValueKind::GetPublicKey { .. }
            | ValueKind::Gkdf { .. }
            | ValueKind::Payload { .. } => true,
        }
    }

    fn has_public_length(&self, value: Value) -> bool {
        let is_get = |part| matches!(part, Term::Value(part) if part.as_get().is_some());
        match (value.as_concat(), self.place(value)) {
            (Some(halves), _) => halves.iter().all(|&half| self.has_public_length(half)),
            (_, Some((_, ty))) => self.every_arm(ty, &|arm| match *arm.kind() {
                TypeKind::Data { length, .. } => length.is_plainly_public(),
                // A length that rests on another secret argument leaves this one's type unmet.
                TypeKind::Sized { length, .. } => !length.contains(is_get),
                TypeKind::Unit
                | TypeKind::Ghost
                | TypeKind::Admit
                | TypeKind::Bool { .. }
                | TypeKind::Const { .. }
                | TypeKind::Option { .. }
                | TypeKind::Name { .. }
                | TypeKind::PublicKey { .. }
                | TypeKind::SharedSecret { .. }
                | TypeKind::Refined { .. }
                | TypeKind::If { .. }
                | TypeKind::Exists { .. }
                | TypeKind::Named { .. } => true,
            }),
            _ => value.as_get().is_some() || self.is_public(value),
        }
    }

    /// For a string or a Boolean.
    pub fn is_public_type(&self, ty: Type) -> bool {
        self.every_arm(ty, &|arm| match *arm.kind() {
            TypeKind::Name { name } => self.is_given_up(name),
            TypeKind::Const { .. } | TypeKind::PublicKey { .. } => true,
            _ => arm.content_label().is_some_and(Label::is_plainly_public),
        })
    }

    /// A name comes as a `Secret`, even if the adversary has it.
    pub fn comes_as_public(&self, ty: Type) -> bool {
        self.is_public_type(ty) && self.every_arm(ty, &|arm| arm.as_name().is_none())
    }

    fn every_arm(&self, ty: Type, test: &dyn Fn(Type) -> bool) -> bool {
        let shape = self.shape(ty);
        match *shape.kind() {
            TypeKind::If { then, otherwise, .. } => {
                self.every_arm(then, test) && self.every_arm(otherwise, test)
            }
            _ => test(shape),
        }
    }
}
