//! Sorts what a type says of a value from outside: what a crate can test, what no code could, and
//! the rest.

use owl_resolve::ir::{Builtin, LengthConstant};

use super::conditions::Operand;
use super::operands::Operands;
use crate::env::Entry;
use crate::term::{
    IndexSort, Label, Name, Prop, PropKind, PublicKey, Type, TypeKind, Value, ValueKind,
};

/// The value has the type if the tests pass, the facts are true and nothing is unmet.
#[derive(Default)]
pub struct Demand {
    pub tests: Vec<Operand>,
    /// Facts about the world, each a clause.
    pub facts: Vec<String>,
    /// What only a proof can establish, each a clause.
    pub unmet: Vec<String>,
    /// A fact is about a name that this party can only have learnt, so a def's result is better
    /// evidence.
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
    Base(Type),
    /// A conjunct of a refinement.
    Fact(Prop),
}

impl Operands<'_> {
    /// The base comes first. Each `exists` gets a new ghost index.
    pub fn layers(&mut self, value: Value, ty: Type) -> Vec<Layer> {
        let ty = self.scope.expand(ty);
        match *ty.kind() {
            TypeKind::Refined { base, fact } => {
                let mut layers = self.layers(value, base);
                layers.extend(fact.of(value).conjuncts().into_iter().map(Layer::Fact));
                layers
            }
            TypeKind::Exists { body } => {
                let index = self.context.add_index("_", IndexSort::Ghost);
                self.layers(value, body.at(&[index]))
            }
            _ => vec![Layer::Base(ty)],
        }
    }

    pub fn of_type(&mut self, value: Value, ty: Type) -> Demand {
        let mut demand = Demand::default();
        for layer in self.layers(value, ty) {
            demand.add(self.of_layer(value, layer));
        }
        demand
    }

    pub fn of_layer(&mut self, value: Value, layer: Layer) -> Demand {
        match layer {
            Layer::Fact(prop) => self.of_prop(prop),
            Layer::Base(ty) => self.of_base(value, ty).unwrap_or_else(|| {
                Demand::unmet(format!("`{}` has the type `{}`", self.show(value), self.show(ty)))
            }),
        }
    }

    fn of_base(&mut self, value: Value, ty: Type) -> Option<Demand> {
        self.step()?;
        if ty.is_unit() || ty.is_ghost() {
            return Some(Demand::default());
        }
        let (place, whole_type) = self.place(value)?;
        Some(match *ty.kind() {
            TypeKind::Data { content: label, length } => {
                let mut demand = self.of_label(value, label);
                if length != label && !(self.is_public_type(ty) && length.is_adv()) {
                    let (value, length) = (self.show(value), self.show(length));
                    demand
                        .facts
                        .push(format!("the length of `{value}` is no more secret than `{length}`"));
                }
                demand
            }
            TypeKind::Bool { label } => {
                let mut demand = self.of_label(value, label);
                // A secret Boolean, or one arm of a conditional type, is bytes, which could be any.
                if !(self.shape(whole_type).is_bool() && self.is_public_type(ty)) {
                    demand.tests.push(Operand::Any(
                        [false, true].map(|it| place.clone().equals(Operand::Bool(it))).into(),
                    ));
                }
                demand
            }
            TypeKind::Sized { content: label, length } => {
                let test =
                    self.equality(value.length(), length).filter(|_| self.is_public(length))?;
                Demand { tests: vec![test], ..self.of_label(value, label) }
            }
            TypeKind::Const { bytes } => Demand::test(place.equals(self.value(bytes)?)),
            TypeKind::Name { name } => self.of_name(value, place, self.scope.follow(name))?,
            TypeKind::PublicKey { kind, name } => self.of_public_key(value, place, name, kind)?,
            TypeKind::SharedSecret { first, second } => {
                self.of_shared_secret(value, place, first, second)
            }
            TypeKind::If { condition, then, otherwise } => {
                self.of_conditional(value, ty, condition, [then, otherwise])?
            }
            TypeKind::Named { id, .. } if matches!(self.scope.get(id), Entry::AbstractType) => {
                Demand::fact(format!(
                    "`{}` has the abstract type `{}`",
                    self.show(value),
                    self.show(ty)
                ))
            }
            TypeKind::Named { .. } | TypeKind::Option { .. } => {
                self.of_fields(value, ty).or_else(|| self.of_cases(&place, ty))?
            }
            TypeKind::Unit
            | TypeKind::Ghost
            | TypeKind::Admit
            | TypeKind::Refined { .. }
            | TypeKind::Exists { .. } => {
                return None;
            }
        })
    }

    /// Making bytes `Public` already says that the adversary may have them.
    fn of_label(&self, value: Value, label: Label) -> Demand {
        if label.is_adv() || label == Label::top() {
            return Demand::default();
        }
        Demand::fact(format!(
            "`{}` holds nothing more secret than `{}`",
            self.show(value),
            self.show(label)
        ))
    }

    /// A value of the right length that is taken to be what `clause` says.
    fn taken_for(
        &self,
        value: Value,
        place: Operand,
        length: LengthConstant,
        clause: String,
    ) -> Demand {
        let test = Operand::Apply(Builtin::Length, vec![place]).equals(Operand::Size(length));
        Demand { tests: vec![test], ..Demand::fact(format!("`{}` is {clause}", self.show(value))) }
    }

    /// A base name's value is as much the application's to supply as a key in `Config`. A derived
    /// name's is not.
    fn of_name(&self, value: Value, place: Operand, name: Name) -> Option<Demand> {
        if let Some(own) = self.own_name(name) {
            return Some(Demand::test(place.equals(own)));
        }
        let length = self.scope.name_type(name).filter(|_| !name.is_derived())?.name_length();
        let clause = format!(
            "the value of the name `{}`, drawn at random and used for no other",
            self.show(name)
        );
        Some(Demand {
            is_learnt: !self.holds(name),
            ..self.taken_for(value, place, length, clause)
        })
    }

    fn of_public_key(
        &self,
        value: Value,
        place: Operand,
        name: Name,
        kind: PublicKey,
    ) -> Option<Demand> {
        let is_other = |known: &Operand| !matches!((known, &place), (Operand::Argument(a), Operand::Argument(b)) if a == b);
        if let Some(known) = self.public_key(name, kind).filter(is_other) {
            return Some(Demand::test(place.equals(known)));
        }
        let clause = format!("the public key of `{}`, obtained authentically", self.show(name));
        (!self.scope.follow(name).is_derived())
            .then(|| self.taken_for(value, place, kind.description().length, clause))
    }

    fn of_shared_secret(&self, value: Value, place: Operand, first: Name, second: Name) -> Demand {
        let halves = |own, other| self.public_key(other, PublicKey::DhPk).zip(self.own_name(own));
        if let Some((element, key)) = halves(first, second).or_else(|| halves(second, first)) {
            return Demand::test(Operand::IsShared([element, key, place].into()));
        }
        let clause =
            format!("the secret that `{}` and `{}` share", self.show(first), self.show(second));
        self.taken_for(value, place, LengthConstant::Group, clause)
    }

    /// Arms of other shapes have no common layout at run time. Which names are stolen is not known
    /// there at all, so a type that depends on it is met only if its arms differ in nothing but
    /// their labels. Even that acts as a corruption rule, which no goal would see.
    fn of_conditional(
        &mut self,
        value: Value,
        ty: Type,
        condition: Prop,
        arms: [Type; 2],
    ) -> Option<Demand> {
        let clause = format!(
            "`{}` holds nothing more secret than `{}` allows",
            self.show(value),
            self.show(ty)
        );
        let Some(condition) = self.condition(condition).filter(|_| self.is_string(ty)) else {
            let is_data = arms.iter().all(|&arm| self.scope.expand(arm).is_data());
            return (is_data && !self.has_goals).then(|| Demand::fact(clause));
        };
        // If one arm is secret the value comes as a `Secret`, and nothing shows that it is public
        // in another.
        let mut demand =
            if self.comes_as_public(ty) { Demand::default() } else { Demand::fact(clause) };
        let waivers = self.waived.len();
        for (arm, is_other) in arms.into_iter().zip([condition.clone().negated(), condition]) {
            demand.add(self.of_type(value, arm).within(|test| Operand::Any(vec![is_other, test])));
        }
        // The goals learn of waivers before the party's keys are known, and so before it is known
        // whether these arms are reached.
        (!self.has_goals || self.waived.len() == waivers).then_some(demand)
    }

    fn of_fields(&mut self, value: Value, ty: Type) -> Option<Demand> {
        let (of_struct, mut demand) = (self.scope.as_struct(ty)?, Demand::default());
        for (field, ty) in self.scope.fields_of(of_struct.id, of_struct.indices, value) {
            demand.add(self.of_type(field, ty));
        }
        Some(demand)
    }

    fn of_cases(&mut self, place: &Operand, ty: Type) -> Option<Demand> {
        let mut demand = Demand::default();
        for variant in self.scope.variants(ty)? {
            let Some(payload_type) = variant.payload else { continue };
            let payload = self.context.add_value("a payload", payload_type);
            self.values.push((
                payload,
                Operand::Part(place.clone().into(), variant.tag),
                payload_type,
            ));
            let inner = self.of_type(payload, payload_type);
            demand
                .add(inner.within(|test| {
                    Operand::InCase(place.clone().into(), variant.tag, test.into())
                }));
        }
        Some(demand)
    }

    pub fn of_prop(&mut self, prop: Prop) -> Demand {
        let mut demand = Demand::default();
        for prop in prop.conjuncts() {
            demand.add(if let Some(body) = self.unfolded(prop) {
                self.of_prop(body)
            } else if let Some(condition) = self.condition(prop) {
                Demand::test(condition)
            } else if self.stolen(prop).is_some_and(|name| self.is_given_up(name)) {
                Demand::default()
            } else if !self.has_goals && self.says_only_secret(prop) {
                Demand::fact(format!(
                    "`{}` is true: the adversary has not stolen that",
                    self.show(prop)
                ))
            } else if let Some((choice, name)) = self.waiver(prop) {
                self.waived.push(name);
                Demand::fact(format!(
                    "`{}` counts as stolen whenever `{}`",
                    self.show(name),
                    self.show(choice)
                ))
            } else {
                Demand::unmet(format!("`{}`", self.show(prop)))
            });
        }
        demand
    }

    /// The base name of which this says `corr`.
    fn stolen(&self, prop: Prop) -> Option<Name> {
        prop.corrupted_name().filter(|&name| !self.scope.follow(name).is_derived())
    }

    /// Whether a rule `corr adv ==> [n]` covers this base name at all indices, so that `corr(n)`
    /// asks nothing.
    pub fn is_given_up(&self, name: Name) -> bool {
        let Some((id, _)) = name.as_declared() else { return false };
        let covers = |atom: Label| {
            atom.as_name().and_then(Name::as_declared).is_some_and(|(own, indices)| {
                own == id
                    && indices
                        .iter()
                        .enumerate()
                        .all(|(position, index)| !indices[..position].contains(index))
            })
        };
        let mut rules = self.corruptions.iter().filter(|(rule, _)| rule.from.is_plainly_public());
        !self.scope.follow(name).is_derived()
            && rules.any(|(rule, _)| rule.to.atoms().into_iter().any(covers))
    }

    /// Stealing less never falsifies such a proposition, so it cannot excuse a leak as `corr(k)`
    /// can.
    fn says_only_secret(&mut self, prop: Prop) -> bool {
        match *prop.kind() {
            PropKind::Not { inner } => self.stolen(inner).is_some(),
            PropKind::And { left, right } | PropKind::Or { left, right } => {
                self.says_only_secret(left) && self.says_only_secret(right)
            }
            _ => self.unfolded(prop).is_some_and(|body| self.says_only_secret(body)),
        }
    }

    /// `b != true ==> corr(k)`, or with `==`, for a Boolean argument `b`: a switch by which the
    /// application chooses to do without `k`. It is a `corr` rule that holds only once the
    /// switch has been used.
    fn waiver(&self, prop: Prop) -> Option<(Prop, Name)> {
        let PropKind::Implies { premise: choice, conclusion } = *prop.kind() else { return None };
        let test = if let PropKind::Not { inner } = *choice.kind() { inner } else { choice };
        let (switch, setting) = test.as_equation()?;
        let (_, ty) =
            self.place(switch).filter(|(place, _)| matches!(place, Operand::Argument(_)))?;
        let is_switch =
            self.shape(ty).is_bool() && matches!(setting.kind(), ValueKind::Bool { .. });
        Some((choice, self.stolen(conclusion).filter(|_| is_switch)?))
    }
}
