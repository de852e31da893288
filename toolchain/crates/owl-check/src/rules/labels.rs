//! What a value and its length may reveal, and the tests on types that follow from it.

use owl_diagnostics::Span;
use owl_resolve::ir::Builtin;
use rustc_hash::FxHashMap;

use super::layouts::Split;
use crate::checker::{Checked, Checker};
use crate::logic::Effort;
use crate::term::{Func, Op, Term};

impl Checker<'_> {
    pub fn cover(&mut self, ty: Term) -> Term {
        self.labels_of(ty, false).0
    }

    /// The covering label of the parts that exist at run time.
    pub fn real_cover(&mut self, ty: Term) -> Term {
        Term::join(self.cover(ty).atoms().into_iter().filter(|atom| !atom.is(&Op::GhostLabel)))
    }

    pub fn has_ghost_label(&mut self, ty: Term) -> bool {
        self.cover(ty).atoms().contains(&Op::GhostLabel.leaf())
    }

    pub fn length_label(&mut self, ty: Term) -> Term {
        self.labels_of(ty, false).1
    }

    /// The covering label and the length label. Neither consults the solver or the path.
    fn labels_of(&mut self, ty: Term, in_struct: bool) -> (Term, Term) {
        let (bottom, adv, ghost) = (Term::bottom(), Term::adv(), Op::GhostLabel.leaf());
        if self.spend(1).is_err() {
            return (ghost, ghost);
        }
        let ty = self.scope().expand(ty);
        match ty.view() {
            // The compiler erases such a value, so running code cannot know even its length.
            (Op::Data | Op::Sized | Op::Bool, [content, ..]) if content.atoms().contains(&ghost) => (*content, ghost),
            (Op::Data, &[content, length]) => (content, length),
            (Op::Sized, &[content, length]) => {
                let length = self.label_of_value(length);
                (content.joined(length), length)
            }
            (Op::Bool, &[label]) => (label, bottom),
            (Op::Unit | Op::Const | Op::Admit, _) => (bottom, bottom),
            (Op::Name | Op::SharedSecret, names) => (Term::join(names.iter().map(|name| name.label())), bottom),
            (Op::Vk | Op::EncPk | Op::DhPk, _) => (adv, bottom),
            (Op::Ghost, _) => (ghost, if in_struct { bottom } else { ghost }),
            (Op::Refined, &[base, _]) => self.labels_of(base, in_struct),
            (Op::If, [_, arms @ ..]) => self.join_labels(arms.iter().copied(), in_struct),
            (Op::Packed, &[bind]) => self.scoped(|this| {
                let index = this.fresh_index();
                let (cover, length) = this.labels_of(bind.apply(&[index]), in_struct);
                (adv.joined(cover.over_all(index)), length.over_all(index))
            }),
            _ => match (self.scope().variants(ty), ty.op()) {
                (Some(variants), _) => {
                    let (cover, length) = self.join_labels(variants.iter().filter_map(|v| v.payload), false);
                    (cover, adv.joined(length))
                }
                (None, Op::Named(_)) if self.scope().as_struct(ty).is_some() => self.struct_labels(ty),
                (None, &Op::Named(id)) => (Op::TypeLabel(id).leaf().joined(adv), adv),
                _ => unreachable!("{:?} is not a type", ty.op()),
            },
        }
    }

    fn join_labels(&mut self, types: impl Iterator<Item = Term>, in_struct: bool) -> (Term, Term) {
        let (covers, lengths): (Vec<_>, Vec<_>) = types.map(|ty| self.labels_of(ty, in_struct)).unzip();
        (Term::join(covers), Term::join(lengths))
    }

    fn struct_labels(&mut self, ty: Term) -> (Term, Term) {
        if let Some(&labels) = self.labels.get(&ty) {
            return labels;
        }
        let labels = self.scoped(|this| {
            let fields = this.arbitrary_fields(ty);
            let (cover, length) = this.join_labels(fields.iter().map(|field| field.1), true);
            let close = |label: Term| fields.iter().rev().fold(label, |label, field| label.over_all(field.0));
            let hidden = this.scope().split(ty).filter(|&split| split == Split::Hidden).map(|_| Op::GhostLabel.leaf());
            (Term::join(hidden.into_iter().chain([close(cover)])), close(length))
        });
        self.labels.insert(ty, labels);
        labels
    }

    /// A new variable for each field of a struct type, with its type. None for any other type.
    fn arbitrary_fields(&mut self, ty: Term) -> Vec<(Term, Term)> {
        let declared = self.scope().as_struct(ty).map_or_else(Vec::new, |(_, declared)| declared.fields.clone());
        let mut known = ty.args().to_vec();
        let open = |field: Term| {
            let field = field.apply(&known);
            known.push(self.fresh_value(field));
            (known[known.len() - 1], field)
        };
        declared.into_iter().map(open).collect()
    }

    /// The covering label of a value that occurs in a type.
    pub fn label_of_value(&mut self, value: Term) -> Term {
        let ty = self.rough_type(value, &mut FxHashMap::default());
        self.cover(ty)
    }

    /// A type of the value that is found without the solver, and holds on every path.
    fn rough_type(&mut self, value: Term, known: &mut FxHashMap<Term, Term>) -> Term {
        let (func, params, args) = match value.view() {
            (&Op::Free(level, _), _) => return self.context.variable(level).map_or(Op::Ghost.leaf(), |v| v.ty),
            (Op::Get, name) => return Op::Name.of(name),
            (Op::GetVk, name) => return Op::Vk.of(name),
            (Op::GetEncPk, name) => return Op::EncPk.of(name),
            (Op::Gkdf(_) | Op::Payload, _) => return Op::Ghost.leaf(),
            (&Op::Apply(func), [params, args @ ..]) => (func, params.args(), args),
            _ => return Term::data(Term::bottom()),
        };
        if let Some(&ty) = known.get(&value) {
            return ty;
        }
        let types: Vec<_> = args.iter().map(|&arg| self.rough_type(arg, known)).collect();
        let (cover, length) = self.join_labels(types.iter().copied(), matches!(func, Func::Construct(_)));
        let ty = match func {
            Func::Builtin(Builtin::Length) => Term::data(length),
            Func::Builtin(builtin) => {
                types.first().and_then(|&key| self.public_key(builtin, key)).unwrap_or(Term::data(cover))
            }
            Func::Construct(_) | Func::Variant(..) | Func::Some => Op::Data.of(&[cover, length]),
            Func::Project(id, field) if self.scope().head(types[0]) == Op::Named(id).of(params) => {
                self.fields_of(id, params, args[0])[field].1
            }
            _ => Term::data(cover),
        };
        known.insert(value, ty);
        ty
    }

    /// Whether a value of this type, whose facts the context has, is at most as secret as the label.
    pub fn type_flows(&mut self, ty: Term, target: Term) -> bool {
        let ty = self.normal(ty);
        // Whoever has one exponent and the other's public key has their secret.
        let halves = if ty.core().is(&Op::SharedSecret) { ty.core().args() } else { &[] };
        halves.iter().any(|half| self.flows(half.label().joined(Term::adv()), target)) || {
            let cover = self.cover(ty);
            self.flows(cover, target)
        }
    }

    pub fn is_public(&mut self, ty: Term) -> bool {
        self.type_flows(ty, Term::adv())
    }

    pub fn is_public_in_every_case(&mut self, ty: Term) -> bool {
        let is_plainly_public = self.cover(ty).flows_to(Term::adv()).is(&Op::True);
        is_plainly_public || self.with_effort(Effort::Quick, |this| this.in_every_leaf(ty, Self::is_public))
    }

    /// Whether the length is public in every case.
    pub fn has_public_length(&mut self, ty: Term) -> bool {
        let is_public = |this: &mut Self, leaf| {
            let length = this.length_label(leaf);
            this.flows(length, Term::adv())
        };
        let is_plainly_public = self.length_label(ty).flows_to(Term::adv()).is(&Op::True);
        is_plainly_public || self.with_effort(Effort::Quick, |this| this.in_every_leaf(ty, is_public))
    }

    /// Whether a value of this type is a ghost, or plain data with the label `ghost`, in every case.
    pub fn is_ghost(&self, ty: Term) -> bool {
        match self.scope().head(ty).view() {
            (Op::If, [_, arms @ ..]) => arms.iter().all(|&arm| self.is_ghost(arm)),
            (Op::Data | Op::Bool, [label, ..]) => label.atoms().contains(&Op::GhostLabel.leaf()),
            (op, _) => *op == Op::Ghost,
        }
    }

    /// The types that a value of this type is directly made of. May add variables to the context.
    pub fn components(&mut self, ty: Term) -> Vec<Term> {
        match (ty.view(), self.scope().variants(ty)) {
            ((Op::Refined, &[base, _]), _) => vec![base],
            ((Op::If, [_, arms @ ..]), _) => arms.to_vec(),
            ((Op::Packed, &[bind]), _) => vec![bind.apply(&[self.fresh_index()])],
            (_, Some(variants)) => variants.iter().filter_map(|variant| variant.payload).collect(),
            _ => self.arbitrary_fields(ty).into_iter().map(|field| field.1).collect(),
        }
    }

    pub fn require_public_length(&mut self, ty: Term, what: &str, span: Span) -> Checked<()> {
        let length = self.length_label(ty);
        self.require(length.flows_to(Term::adv()), |this| {
            let message = format!("{what} must have a public length, but it has the label `{}`", this.show(length));
            let error =
                this.error("secret-length", span, message).with_note(format!("its type is `{}`", this.show_type(ty)));
            Box::new(error.with_help("secret data of public length has the type `Data<[n] /\\ adv, |adv|>`"))
        })
    }

    /// Fit for a struct's field: where it ends must be public.
    pub fn require_storable(&mut self, ty: Term, span: Span) -> Checked<()> {
        self.spend(1)?;
        let head = self.scope().head(ty);
        // A struct's fields were shown to be storable where it was declared. Only a field itself may be ghost: the logic
        // counts the length of a ghost payload, which the running code does not.
        if head.is(&Op::Ghost) || self.scope().as_struct(head).is_some() {
            return Ok(());
        }
        self.require_public_length(head, "a struct's field", span)
    }

    /// Fit for cryptography: no label `top` or `ghost`, nothing admitted, and no `Ghost` outside a struct.
    pub fn require_plain(&mut self, ty: Term, what: &str, span: Span) -> Checked<()> {
        let Some(flaw) = self.scoped(|this| this.flaw(ty, false)) else { return self.spend(1) };
        let error = self.error("not-plain", span, format!("{what} cannot {flaw}"));
        Err(Box::new(error.with_note(format!("its type is `{}`", self.show_type(ty)))))
    }

    fn flaw(&mut self, ty: Term, in_struct: bool) -> Option<&'static str> {
        self.spend(1).ok()?;
        let ty = self.scope().expand(ty);
        let labels = match ty.view() {
            (Op::Data | Op::Bool, labels) | (Op::Sized, [labels @ .., _]) => Term::join(labels.iter().copied()).atoms(),
            _ => Vec::new(),
        };
        match ty.op() {
            Op::Admit => Some("be an admitted value"),
            _ if labels.contains(&Op::Top.leaf()) => Some("have the label `top`"),
            // Such data exists at run time, and anything flows into it.
            _ if labels.contains(&Op::GhostLabel.leaf()) => Some("have the label `ghost`"),
            Op::Ghost if !in_struct => Some("be a ghost value"),
            Op::If if ty.args()[1..].iter().filter(|&&arm| self.scope().head(arm).is(&Op::Ghost)).count() == 1 => {
                Some("be a ghost value in one case and real in the other")
            }
            _ => {
                let in_struct = in_struct || self.scope().as_struct(ty).is_some();
                self.components(ty).into_iter().find_map(|part| self.flaw(part, in_struct))
            }
        }
    }
}
