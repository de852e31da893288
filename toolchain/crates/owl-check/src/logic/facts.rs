//! What having a type says about a value. It serves both as a hypothesis and as a goal.

use owl_resolve::ir::{Builtin, MemberId};

use crate::checker::Checker;
use crate::rules::layouts::Split;
use crate::term::{Func, Op, Term};

impl Checker<'_> {
    pub fn facts(&mut self, ty: Term, value: Term) -> Term {
        if self.spend(1).is_err() {
            // The fault makes the verdict undecided, whatever is proved from here on.
            return Op::True.leaf();
        }
        let ty = self.scope().expand(ty);
        let public_key = |builtin, name: Term| value.equals(Term::call_builtin(builtin, &[name.value()]));
        match ty.view() {
            (Op::Sized, &[_, length]) => value.length().equals(length),
            (Op::Bool, _) => value.is_true().or(value.equals(Op::BoolValue(false).leaf())),
            (Op::Unit, _) => value.equals(Op::UnitValue.leaf()),
            (Op::Const, &[bytes]) => value.equals(bytes),
            (Op::Name, &[name]) => match self.scope().follow(name).view() {
                (Op::Derived(slice), [_, inputs @ ..]) => {
                    value.equals(name.value()).and(value.equals(Term::gkdf(slice, inputs))).and(Op::Drawn.of(&[name]))
                }
                _ => value.equals(name.value()),
            },
            (Op::Vk, &[name]) => public_key(Builtin::Vk, name),
            (Op::EncPk, &[name]) => public_key(Builtin::EncPk, name),
            (Op::DhPk, &[name]) => public_key(Builtin::DhPk, name),
            (Op::SharedSecret, &[first, second]) => value.equals(first.shared_with(second)),
            (Op::Refined, &[base, fact]) => self.facts(base, value).and(fact.apply(&[value])),
            (Op::If, &[condition, then, otherwise]) => condition
                .implies(self.facts(then, value))
                .and(condition.negated().implies(self.facts(otherwise, value))),
            (Op::Packed, &[bind]) => self.scoped(|this| {
                let index = this.fresh_index();
                this.facts(bind.apply(&[index]), value).for_some(&[index])
            }),
            _ => self.data_facts(ty, value),
        }
    }

    fn data_facts(&mut self, ty: Term, value: Term) -> Term {
        if let Some(variants) = self.scope().variants(ty) {
            let payload = Op::Payload.of(&[value]);
            return variants.iter().fold(Op::Tagged(variants.len()).of(&[value]), |all, variant| {
                let facts = self.facts(variant.payload.unwrap_or_else(|| Op::Unit.leaf()), payload);
                all.and(Op::HasTag(variant.tag).of(&[value]).implies(facts))
            });
        }
        let Some((id, _)) = self.scope().as_struct(ty) else { return Op::True.leaf() };
        if self.scope().split(ty) == Some(Split::Unknown) {
            return Op::True.leaf();
        }
        let fields = self.fields_of(id, ty.args(), value);
        let real = fields.iter().filter(|(_, ty)| !self.scope().head(*ty).is(&Op::Ghost));
        let length = value.length().equals(Term::sum(real.map(|(field, _)| field.length())));
        fields.iter().fold(length, |all, &(field, ty)| all.and(self.facts(ty, field)))
    }

    /// Each field of a value of this struct type, as a projection, with its declared type.
    pub fn fields_of(&self, id: MemberId, indices: &[Term], value: Term) -> Vec<(Term, Term)> {
        let declared = self.scope().as_struct(Op::Named(id).leaf()).map_or(&[][..], |(_, declared)| &declared.fields);
        let mut known = indices.to_vec();
        let open = |(position, ty): (usize, &Term)| {
            let field = (Term::call(Func::Project(id, position), indices, &[value]), ty.apply(&known));
            known.push(field.0);
            field
        };
        declared.iter().enumerate().map(open).collect()
    }
}
