//! Whether a struct's bytes determine its fields.
//!
//! In the logic a field is a function of the struct, and `eq` compares bytes. Both are right only if no two values of
//! the struct, at any indices, have one encoding. Fields are laid end to end, so that holds if each field marks its
//! own end, up to one that need not, and all after that one have a fixed size. [`Split`] says what is done otherwise.

use owl_resolve::ir::{Builtin, LengthConstant, MemberId};
use serde::Serialize;

use crate::checker::Checker;
use crate::env::Entry;
use crate::term::{Func, Op, Term};

/// What is known of the length of a type's encodings, at all indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Size {
    Bytes(u64),
    /// One length throughout a run, which the checker cannot work out.
    Fixed,
    /// Whoever has read the earlier fields can tell where it ends.
    Delimited,
    Open,
}

/// How a struct's fields relate to its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Split {
    /// The bytes determine them.
    Determined,
    /// The value is more than its bytes: it has ghost parts, or fields that the program projects and the bytes do not
    /// determine. It has the label `ghost`, so running code never compares it.
    Hidden,
    /// The bytes do not determine them, and the logic knows only the bytes.
    Unknown,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Layout {
    pub size: Size,
    /// Whether values whose real fields differ may have the same bytes.
    pub is_ambiguous: bool,
    pub split: Split,
}

impl Size {
    fn is_fixed(self) -> bool {
        matches!(self, Self::Bytes(_) | Self::Fixed)
    }

    fn then(self, next: Self) -> Self {
        match (self, next) {
            (Self::Bytes(first), Self::Bytes(second)) => first.checked_add(second).map_or(Self::Fixed, Self::Bytes),
            (Self::Open, _) | (_, Self::Open) => Self::Open,
            (Self::Delimited, _) | (_, Self::Delimited) => Self::Delimited,
            _ => Self::Fixed,
        }
    }

    /// Of one among several, where the reader knows which.
    fn of_choice(sizes: &[Self]) -> Self {
        match sizes {
            [first @ Self::Bytes(_), rest @ ..] if rest.iter().all(|size| size == first) => *first,
            _ if sizes.contains(&Self::Open) => Self::Open,
            _ => Self::Delimited,
        }
    }
}

/// Whether the only variables in the term are these.
fn depends_only_on(term: Term, known: &[Term]) -> bool {
    !term.contains(|part| part.var_kind().is_some() && !known.contains(&part))
}

impl Checker<'_> {
    /// `fields` are variables of the context, each with its type.
    pub fn struct_layout(&mut self, id: MemberId, fields: &[(Term, Term)]) -> Layout {
        let (mut size, mut is_ambiguous, mut known) = (Size::Bytes(0), false, Vec::new());
        for &(field, ty) in fields {
            let own = self.size(ty, &known);
            is_ambiguous |= size == Size::Open && !own.is_fixed();
            size = size.then(own);
            known.extend((!self.has_ghost_label(ty)).then_some(field));
        }
        let split = if known.len() < fields.len() || (is_ambiguous && self.scope().is_projected(id)) {
            Split::Hidden
        } else if is_ambiguous {
            Split::Unknown
        } else {
            Split::Determined
        };
        Layout { size, is_ambiguous, split }
    }

    /// Of an enum or option with these payloads.
    pub fn tagged_size(&mut self, payloads: &[Option<Term>], known: &[Term]) -> Size {
        let sizes: Vec<_> = payloads.iter().map(|ty| ty.map_or(Size::Bytes(0), |ty| self.size(ty, known))).collect();
        self.constant_size(LengthConstant::Tag).then(Size::of_choice(&sizes))
    }

    /// `known` are the earlier fields whose bytes the reader has.
    fn size(&mut self, ty: Term, known: &[Term]) -> Size {
        if self.spend(1).is_err() {
            return Size::Open;
        }
        let ty = self.scope().expand(ty);
        match ty.view() {
            (Op::Refined, &[base, fact]) => match self.size(base, known) {
                size if size.is_fixed() => size,
                size => self.refined_length(fact, known).unwrap_or(size),
            },
            (Op::Sized, &[_, length]) => self.size_of_length(length, known),
            (Op::Unit | Op::Ghost, _) => Size::Bytes(0),
            (Op::Bool, _) => Size::Bytes(1),
            (Op::Const, &[bytes]) => self.literal_size(bytes).map_or(Size::Fixed, Size::Bytes),
            (Op::Name, &[name]) => self.name_size(name).map_or(Size::Fixed, Size::Bytes),
            (Op::Vk, _) => self.constant_size(LengthConstant::Vk),
            (Op::EncPk, _) => self.constant_size(LengthConstant::PkePk),
            (Op::DhPk | Op::SharedSecret, _) => self.constant_size(LengthConstant::Group),
            (Op::Option, &[payload]) => self.tagged_size(&[None, Some(payload)], known),
            (Op::Packed, &[bind]) => self.scoped(|this| {
                let index = this.fresh_index();
                this.size(bind.apply(&[index]), known)
            }),
            (Op::If, _) => self.conditional_size(ty, known),
            (&Op::Named(id), _) => match self.scope().get(id) {
                Entry::Struct(declared) => declared.layout.size,
                Entry::Enum(declared) => declared.size,
                _ => Size::Open,
            },
            _ => Size::Open,
        }
    }

    fn conditional_size(&mut self, ty: Term, known: &[Term]) -> Size {
        let (mut arms, mut is_decided, mut waiting) = (Vec::new(), true, vec![ty]);
        let (mut sizes, mut hides_length) = (Vec::new(), false);
        while let Some(ty) = waiting.pop().filter(|_| self.spend(1).is_ok()) {
            match self.scope().head(ty).view() {
                (Op::If, &[condition, then, otherwise]) => {
                    is_decided &= depends_only_on(condition, known);
                    waiting.extend([then, otherwise]);
                }
                (op, parts) => {
                    hides_length |= *op == Op::Data && !parts[1].flows_to(Term::adv()).is(&Op::True);
                    // The compiler reads no refinement.
                    let head = self.scope().head(ty);
                    arms.push((op, self.size(head, known)));
                    sizes.push(self.size(ty, known));
                }
            }
        }
        // The compiler gives a `Data` arm of plainly public length the one length of the other arms, and encodes no
        // value that lacks it.
        let is_string =
            |op: &Op| !matches!(op, Op::Unit | Op::Ghost | Op::Bool | Op::Option | Op::Named(_) | Op::Packed);
        let strings: Vec<_> = arms.iter().filter(|(op, _)| **op != Op::Data).collect();
        match (Size::of_choice(&sizes), &strings[..]) {
            (size @ Size::Bytes(_), _) => size,
            (_, &[&(_, size @ Size::Bytes(_)), ..])
                if !hides_length && strings.iter().all(|arm| is_string(arm.0) && arm.1 == size) =>
            {
                size
            }
            (size, _) if is_decided => size,
            _ => Size::Open,
        }
    }

    /// What a refinement `length(ν) == e` says.
    fn refined_length(&mut self, fact: Term, known: &[Term]) -> Option<Size> {
        self.scoped(|this| {
            let [value] = this.fresh_ghosts();
            let equations = fact.apply(&[value]).conjuncts().into_iter().filter(|part| part.is(&Op::Equal));
            let sides = equations.flat_map(|it| [(it.args()[0], it.args()[1]), (it.args()[1], it.args()[0])]);
            let lengths = sides.filter(|(ours, _)| *ours == value.length());
            lengths.map(|(_, length)| this.size_of_length(length, known)).find(|&size| size != Size::Open)
        })
    }

    fn size_of_length(&self, length: Term, known: &[Term]) -> Size {
        match self.evaluate(length) {
            Some(bytes) => Size::Bytes(bytes),
            None if depends_only_on(length, &[]) => Size::Fixed,
            None if depends_only_on(length, known) => Size::Delimited,
            None => Size::Open,
        }
    }

    fn constant_size(&self, length: LengthConstant) -> Size {
        Size::Bytes(self.scope().suite().size(length))
    }

    pub fn literal_size(&self, value: Term) -> Option<u64> {
        if let Op::Bytes(bytes) = value.op() { Some(bytes.len() as u64) } else { None }
    }

    /// `None` for an abstract name.
    pub fn name_size(&self, name: Term) -> Option<u64> {
        let length = match self.scope().follow(name).op() {
            Op::Derived(slice) => slice.kinds[slice.pick].length(),
            _ => self.scope().name_type(name)?.name_length(),
        };
        Some(self.scope().suite().size(length))
    }

    /// The number that a length stands for in the program's suite, if it is a small sum or product of constants.
    pub fn evaluate(&self, length: Term) -> Option<u64> {
        self.evaluate_within(length, 8)
    }

    fn evaluate_within(&self, length: Term, depth: u32) -> Option<u64> {
        let part = |term| self.evaluate_within(term, depth.checked_sub(1)?);
        match length.view() {
            (&Op::Int(value), _) => Some(value),
            (&Op::Length(constant), _) => Some(self.scope().suite().size(constant)),
            (Op::Apply(Func::Builtin(Builtin::Zero)), _) => Some(0),
            (Op::Apply(Func::Builtin(Builtin::Plus)), &[_, left, right]) => part(left)?.checked_add(part(right)?),
            (Op::Apply(Func::Builtin(Builtin::Mult)), &[_, left, right]) => part(left)?.checked_mul(part(right)?),
            _ => None,
        }
    }

    /// The suite's sizes, as a fact. Other proofs hold for all sizes.
    pub fn suite_sizes(&self) -> Term {
        let suite = self.scope().suite();
        let size = |(length, _)| Op::Length(length).leaf().equals(Op::Int(suite.size(length)).leaf());
        Term::all(LengthConstant::ALL.map(size))
    }
}
