//! Sorts what a type says of a value from outside: what a crate can test, what no code could, and the rest.

use owl_resolve::ir::{Builtin, LengthConstant};

use super::conditions::Operand;
use super::operands::Operands;
use crate::env::Entry;
use crate::term::{Func, Op, Term, VarKind};

/// The value has the type if the tests pass, the facts are true and nothing is unmet.
#[derive(Default)]
pub struct Demand {
    pub tests: Vec<Operand>,
    /// Facts about the world, each a clause.
    pub facts: Vec<String>,
    /// What only a proof can establish, each a clause.
    pub unmet: Vec<String>,
    /// A fact is about a name that this party can only have learnt, so a def's result is better evidence.
    pub is_learnt: bool,
}

impl Demand {
    pub fn add(&mut self, other: Self) {
        self.tests.extend(other.tests);
        self.facts.extend(other.facts);
        self.unmet.extend(other.unmet);
        self.is_learnt |= other.is_learnt;
    }

    pub fn is_empty(&self) -> bool {
        self.tests.is_empty() && self.facts.is_empty() && self.unmet.is_empty()
    }

    fn test(condition: Operand) -> Self {
        Self { tests: vec![condition], ..Self::default() }
    }

    fn fact(clause: String) -> Self {
        Self { facts: vec![clause], ..Self::default() }
    }

    fn unmet(clause: String) -> Self {
        Self { unmet: vec![clause], ..Self::default() }
    }

    /// The same, with its tests made into one by `wrap`.
    fn within(mut self, wrap: impl FnOnce(Operand) -> Operand) -> Self {
        if !self.tests.is_empty() {
            self.tests = vec![wrap(Operand::all(self.tests))];
        }
        self
    }
}

/// One of the things that a type says of its value.
#[derive(Clone, Copy)]
pub enum Layer {
    /// It has this type, which is no refinement, abbreviation or `exists`.
    Base(Term),
    /// A conjunct of a refinement.
    Fact(Term),
}

impl Operands<'_> {
    /// The base comes first. Each `exists` gets a new ghost index.
    pub fn layers(&mut self, value: Term, ty: Term) -> Vec<Layer> {
        let ty = self.scope.expand(ty);
        match ty.view() {
            (Op::Refined, &[base, fact]) => {
                let mut layers = self.layers(value, base);
                layers.extend(fact.apply(&[value]).conjuncts().into_iter().map(Layer::Fact));
                layers
            }
            (Op::Packed, &[inner]) => {
                let index = self.context.add_variable("_", VarKind::GhostIndex, Op::Ghost.leaf());
                self.layers(value, inner.apply(&[index]))
            }
            _ => vec![Layer::Base(ty)],
        }
    }

    pub fn of_type(&mut self, value: Term, ty: Term) -> Demand {
        let mut demand = Demand::default();
        for layer in self.layers(value, ty) {
            demand.add(self.of_layer(value, layer));
        }
        demand
    }

    pub fn of_layer(&mut self, value: Term, layer: Layer) -> Demand {
        match layer {
            Layer::Fact(prop) => self.of_prop(prop),
            Layer::Base(ty) => self
                .of_base(value, ty)
                .unwrap_or_else(|| Demand::unmet(format!("`{}` has the type `{}`", self.show(value), self.show(ty)))),
        }
    }

    fn of_base(&mut self, value: Term, ty: Term) -> Option<Demand> {
        self.step()?;
        if matches!(ty.op(), Op::Unit | Op::Ghost) {
            return Some(Demand::default());
        }
        let (place, whole_type) = self.place(value)?;
        Some(match ty.view() {
            (Op::Data, &[label, length]) => {
                let mut demand = self.of_label(value, label);
                if length != label && !(self.is_public_type(ty) && length.is(&Op::Adv)) {
                    let (value, length) = (self.show(value), self.show(length));
                    demand.facts.push(format!("the length of `{value}` is no more secret than `{length}`"));
                }
                demand
            }
            (Op::Bool, &[label]) => {
                let mut demand = self.of_label(value, label);
                // A secret Boolean, or one arm of a conditional type, is bytes, which could be any.
                if !(self.shape(whole_type).is(&Op::Bool) && self.is_public_type(ty)) {
                    demand
                        .tests
                        .push(Operand::Any([false, true].map(|it| place.clone().equals(Operand::Bool(it))).into()));
                }
                demand
            }
            (Op::Sized, &[label, length]) => {
                let test = self.equality(value.length(), length).filter(|_| self.is_public(length))?;
                Demand { tests: vec![test], ..self.of_label(value, label) }
            }
            (Op::Const, &[bytes]) => Demand::test(place.equals(self.value(bytes)?)),
            (Op::Name, &[name]) => self.of_name(value, place, self.scope.follow(name))?,
            (Op::DhPk, &[name]) => self.of_public_key(value, place, name, Builtin::DhPk, LengthConstant::Group)?,
            (Op::Vk, &[name]) => self.of_public_key(value, place, name, Builtin::Vk, LengthConstant::Vk)?,
            (Op::EncPk, &[name]) => self.of_public_key(value, place, name, Builtin::EncPk, LengthConstant::PkePk)?,
            (Op::SharedSecret, &[first, second]) => self.of_shared_secret(value, place, first, second),
            (Op::If, &[condition, then, otherwise]) => self.of_conditional(value, ty, condition, [then, otherwise])?,
            (&Op::Named(id), _) if matches!(self.scope.get(id), Entry::AbstractType) => {
                Demand::fact(format!("`{}` has the abstract type `{}`", self.show(value), self.show(ty)))
            }
            _ => self.of_fields(value, ty).or_else(|| self.of_cases(&place, ty))?,
        })
    }

    /// Making bytes `Public` already says that the adversary may have them.
    fn of_label(&self, value: Term, label: Term) -> Demand {
        if label.is(&Op::Adv) || label.is(&Op::Top) {
            return Demand::default();
        }
        Demand::fact(format!("`{}` holds nothing more secret than `{}`", self.show(value), self.show(label)))
    }

    /// A value of the right length that is taken to be what `clause` says.
    fn taken_for(&self, value: Term, place: Operand, length: LengthConstant, clause: String) -> Demand {
        let test = Operand::Apply(Builtin::Length, vec![place]).equals(Operand::Size(length));
        Demand { tests: vec![test], ..Demand::fact(format!("`{}` is {clause}", self.show(value))) }
    }

    /// A base name's value is as much the application's to supply as a key in `Config`. A derived name's is not.
    fn of_name(&self, value: Term, place: Operand, name: Term) -> Option<Demand> {
        if let Some(own) = self.own_name(name) {
            return Some(Demand::test(place.equals(own)));
        }
        let length = self.scope.name_type(name).filter(|_| !name.is_derived())?.name_length();
        let clause = format!("the value of the name `{}`, drawn at random and used for no other", self.show(name));
        Some(Demand { is_learnt: !self.holds(name), ..self.taken_for(value, place, length, clause) })
    }

    fn of_public_key(
        &self,
        value: Term,
        place: Operand,
        name: Term,
        half: Builtin,
        length: LengthConstant,
    ) -> Option<Demand> {
        let is_other =
            |known: &Operand| !matches!((known, &place), (Operand::Argument(a), Operand::Argument(b)) if a == b);
        if let Some(known) = self.public_key(name, half).filter(is_other) {
            return Some(Demand::test(place.equals(known)));
        }
        let clause = format!("the public key of `{}`, obtained authentically", self.show(name));
        (!self.scope.follow(name).is_derived()).then(|| self.taken_for(value, place, length, clause))
    }

    fn of_shared_secret(&self, value: Term, place: Operand, first: Term, second: Term) -> Demand {
        let halves = |own, other| self.public_key(other, Builtin::DhPk).zip(self.own_name(own));
        if let Some((element, key)) = halves(first, second).or_else(|| halves(second, first)) {
            return Demand::test(Operand::IsShared([element, key, place].into()));
        }
        let clause = format!("the secret that `{}` and `{}` share", self.show(first), self.show(second));
        self.taken_for(value, place, LengthConstant::Group, clause)
    }

    /// Arms of other shapes have no common layout at run time. Which names are stolen is not known there at all, so a
    /// type that depends on it is met only if its arms differ in nothing but their labels.
    fn of_conditional(&mut self, value: Term, ty: Term, condition: Term, arms: [Term; 2]) -> Option<Demand> {
        let clause = format!("`{}` holds nothing more secret than `{}` allows", self.show(value), self.show(ty));
        let Some(condition) = self.condition(condition).filter(|_| self.is_string(ty)) else {
            return arms.iter().all(|&arm| self.scope.expand(arm).is(&Op::Data)).then(|| Demand::fact(clause));
        };
        // If one arm is secret the value comes as a `Secret`, and nothing shows that it is public in another.
        let mut demand = if self.comes_as_public(ty) { Demand::default() } else { Demand::fact(clause) };
        for (arm, is_other) in arms.into_iter().zip([condition.clone().negated(), condition]) {
            demand.add(self.of_type(value, arm).within(|test| Operand::Any(vec![is_other, test])));
        }
        Some(demand)
    }

    fn of_fields(&mut self, value: Term, ty: Term) -> Option<Demand> {
        let (id, declared) = self.scope.as_struct(ty)?;
        let (mut known, mut demand) = (ty.args().to_vec(), Demand::default());
        for (position, field_type) in declared.fields.iter().enumerate() {
            let field = Term::call(Func::Project(id, position), ty.args(), &[value]);
            demand.add(self.of_type(field, field_type.apply(&known)));
            known.push(field);
        }
        Some(demand)
    }

    fn of_cases(&mut self, place: &Operand, ty: Term) -> Option<Demand> {
        let mut demand = Demand::default();
        for variant in self.scope.variants(ty)? {
            let Some(payload_type) = variant.payload else { continue };
            let payload = self.context.add_variable("a payload", VarKind::Value, payload_type);
            self.values.push((payload, Operand::Part(place.clone().into(), variant.tag), payload_type));
            let inner = self.of_type(payload, payload_type);
            demand.add(inner.within(|test| Operand::InCase(place.clone().into(), variant.tag, test.into())));
        }
        Some(demand)
    }

    pub fn of_prop(&mut self, prop: Term) -> Demand {
        let mut demand = Demand::default();
        for prop in prop.conjuncts() {
            demand.add(if let Some(body) = self.unfolded(prop) {
                self.of_prop(body)
            } else if let Some(condition) = self.condition(prop) {
                Demand::test(condition)
            } else if self.stolen(prop).is_some_and(|name| self.is_given_up(name)) {
                Demand::default()
            } else if self.says_only_secret(prop) {
                Demand::fact(format!("`{}` is true: the adversary has not stolen that", self.show(prop)))
            } else if let Some((choice, name)) = self.waiver(prop) {
                Demand::fact(format!("`{}` counts as stolen whenever `{}`", self.show(name), self.show(choice)))
            } else {
                Demand::unmet(format!("`{}`", self.show(prop)))
            });
        }
        demand
    }

    /// The base name of which this says `corr`.
    fn stolen(&self, prop: Term) -> Option<Term> {
        let (Op::Flows, &[label, target]) = prop.view() else { return None };
        let name = label.named_by(&Op::LabelOf).filter(|_| target.is(&Op::Adv))?;
        Some(name).filter(|&name| !self.scope.follow(name).is_derived())
    }

    /// Whether a rule `corr adv ==> [n]` covers this base name at all indices, so that `corr(n)` asks nothing.
    pub fn is_given_up(&self, name: Term) -> bool {
        let covers = |atom: Term| {
            atom.named_by(&Op::LabelOf).filter(|own| own.op() == name.op()).is_some_and(|own| {
                own.args().iter().enumerate().all(|(position, index)| !own.args()[..position].contains(index))
            })
        };
        let mut rules = self.corruptions.iter().filter(|(from, ..)| from.atoms().iter().all(|atom| atom.is(&Op::Adv)));
        !self.scope.follow(name).is_derived() && rules.any(|(_, to, _)| to.atoms().into_iter().any(covers))
    }

    /// Stealing less never falsifies such a proposition, so it cannot excuse a leak as `corr(k)` can.
    fn says_only_secret(&mut self, prop: Term) -> bool {
        match prop.view() {
            (Op::Not, &[inner]) => self.stolen(inner).is_some(),
            (Op::And | Op::Or, &[left, right]) => self.says_only_secret(left) && self.says_only_secret(right),
            _ => self.unfolded(prop).is_some_and(|body| self.says_only_secret(body)),
        }
    }

    /// `b != true ==> corr(k)`, or with `==`, for a Boolean argument `b`: a switch by which the application chooses to
    /// do without `k`. It is a `corr` rule that holds only once the switch has been used.
    fn waiver(&self, prop: Term) -> Option<(Term, Term)> {
        let (Op::Implies, &[choice, consequence]) = prop.view() else { return None };
        let test = if choice.is(&Op::Not) { choice.args()[0] } else { choice };
        let (Op::Equal, &[switch, setting]) = test.view() else { return None };
        let (_, ty) = self.place(switch).filter(|(place, _)| matches!(place, Operand::Argument(_)))?;
        let is_switch = self.shape(ty).is(&Op::Bool) && matches!(setting.op(), Op::BoolValue(_));
        Some((choice, self.stolen(consequence).filter(|_| is_switch)?))
    }
}
