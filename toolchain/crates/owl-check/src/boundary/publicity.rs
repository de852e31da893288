//! Which tests tell the adversary nothing. Whether a def runs is seen on the network, so a test is like an `if`.

use owl_resolve::ir::Builtin;

use super::operands::Operands;
use crate::term::{Func, Op, Term};

fn is_public_label(label: Term) -> bool {
    label.atoms().iter().all(|atom| atom.is(&Op::Adv))
}

impl Operands<'_> {
    /// Each side is public or a whole name, as in `checknonce`. Both must be values that a crate can compute.
    pub fn may_compare(&self, left: Term, right: Term) -> bool {
        [left, right].into_iter().all(|side| side.is(&Op::Get) || self.is_public(side))
    }

    pub fn is_public(&self, value: Term) -> bool {
        use Builtin::{DhPk, IsNone, IsSome, Length};
        match (value.view(), self.place(value)) {
            (_, Some((_, ty))) => self.is_public_type(ty),
            ((Op::Get, &[name]), _) => self.is_given_up(name),
            ((Op::Apply(Func::Builtin(DhPk | IsNone | IsSome) | Func::IsVariant(..)), _), _) => true,
            ((Op::Apply(Func::Builtin(Length)), &[_, string]), _) => self.has_public_length(string),
            ((Op::Apply(_), [_, args @ ..]), _) => args.iter().all(|&arg| self.is_public(arg)),
            _ => true,
        }
    }

    fn has_public_length(&self, value: Term) -> bool {
        match (value.builtin(Builtin::Concat), self.place(value)) {
            (Some(halves), _) => halves.iter().all(|&half| self.has_public_length(half)),
            (_, Some((_, ty))) => self.every_arm(ty, &|arm| match arm.view() {
                (Op::Data, &[_, length]) => is_public_label(length),
                // A length that rests on another secret argument leaves this one's type unmet.
                (Op::Sized, &[_, length]) => !length.contains(|part| part.is(&Op::Get)),
                _ => true,
            }),
            _ => value.is(&Op::Get) || self.is_public(value),
        }
    }

    /// For a string or a Boolean.
    pub fn is_public_type(&self, ty: Term) -> bool {
        self.every_arm(ty, &|arm| match arm.view() {
            (Op::Data | Op::Sized | Op::Bool, &[label, ..]) => is_public_label(label),
            (Op::Name, &[name]) => self.is_given_up(name),
            (op, _) => matches!(op, Op::Const | Op::Vk | Op::EncPk | Op::DhPk),
        })
    }

    /// A name comes as a `Secret`, even if the adversary has it.
    pub fn comes_as_public(&self, ty: Term) -> bool {
        self.is_public_type(ty) && self.every_arm(ty, &|arm| !arm.is(&Op::Name))
    }

    fn every_arm(&self, ty: Term, test: &dyn Fn(Term) -> bool) -> bool {
        match self.shape(ty).view() {
            (Op::If, [_, arms @ ..]) => arms.iter().all(|&arm| self.every_arm(arm, test)),
            _ => test(self.shape(ty)),
        }
    }
}
