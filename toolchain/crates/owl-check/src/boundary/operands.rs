//! Which values and propositions a crate can compute before a def runs.

use owl_diagnostics::Span;
use owl_resolve::ir::{Builtin, Indices, MemberId, Var};

use super::conditions::{Key, Operand};
use super::holdings::Holdings;
use crate::context::Context;
use crate::env::{Entry, Scope};
use crate::print::Printer;
use crate::reading::Reading;
use crate::rules::declarations::Corruption;
use crate::term::*;

/// How many forms are looked at for one signature. Predicates and nested structs can double at each
/// level.
const MOST_STEPS: usize = 100_000;
/// The Rust compiler, and the crate, recurse into a test.
const DEEPEST: usize = 64;

/// What is at hand at one entry point.
pub struct Operands<'a> {
    pub scope: Scope<'a, 'a>,
    pub corruptions: &'a [(Corruption, Span)],
    pub context: Context<'a>,
    /// The def's indices, each with its variable.
    pub indices: Vec<(Index, Var)>,
    /// The variables that have a value at run time: each with its place and its type.
    pub values: Vec<(Value, Operand, Type)>,
    /// The locality, and what its parties have. No key is read to test a table's first entries or
    /// a host's answer.
    pub party: Option<(Locality, &'a Holdings)>,
    /// A goal speaks of every adversary, so no signature may then assume what is stolen.
    pub has_goals: bool,
    /// The names that the signature lets the application do without.
    pub waived: Vec<Name>,
    steps: usize,
}

impl<'a> Operands<'a> {
    pub fn new(reading: &'a Reading) -> Self {
        let scope = reading.checker.scope();
        let (context, indices, values) = Default::default();
        Self {
            scope,
            corruptions: &reading.corruptions,
            context,
            indices,
            values,
            party: None,
            has_goals: reading.goals.iter().any(|aim| aim.is_concrete),
            waived: Vec::new(),
            steps: 0,
        }
    }

    pub fn show(&self, term: impl Into<Term>) -> String {
        Printer::new(self.scope, &self.context).show(term)
    }

    /// `None` once the signature has proved too large. What is left of it then counts as not
    /// checked.
    pub fn step(&mut self) -> Option<()> {
        self.steps += 1;
        (self.steps <= MOST_STEPS).then_some(())
    }

    /// The type without its refinements, abbreviations and quantifiers. It may have loose
    /// variables.
    pub fn shape(&self, ty: Type) -> Type {
        let head = self.scope.head(ty);
        head.as_exists().map_or(head, |inner| self.shape(inner.body))
    }

    /// Whether its values are strings or Booleans at run time, and not structs, cases or nothing at
    /// all.
    pub fn is_string(&self, ty: Type) -> bool {
        use TypeKind::*;
        match *self.shape(ty).kind() {
            If { then, otherwise, .. } => self.is_string(then) && self.is_string(otherwise),
            Bool { .. } | Data { .. } | Sized { .. } | Const { .. } => true,
            Name { .. } | PublicKey { .. } | SharedSecret { .. } => true,
            Unit
            | Ghost
            | Admit
            | Option { .. }
            | Named { .. }
            | Refined { .. }
            | Exists { .. } => false,
        }
    }

    /// Whether it is such a string or Boolean, and no ghost.
    pub fn is_only_bytes(&self, ty: Type) -> bool {
        let shape = self.shape(ty);
        match *shape.kind() {
            TypeKind::If { then, otherwise, .. } => {
                self.is_only_bytes(then) && self.is_only_bytes(otherwise)
            }
            _ => self.is_string(shape) && !shape.content_label().is_some_and(Label::has_ghost),
        }
    }

    /// An argument, or a field of one, with a type of which only the shape is to be used.
    pub fn place(&self, value: Value) -> Option<(Operand, Type)> {
        if let ValueKind::Apply { func: Func::Project(id, field), ref args, .. } = *value.kind() {
            let (whole, ty) = self.place(args[0])?;
            let declared =
                self.scope.as_struct(self.shape(ty)).filter(|own| own.id == id)?.declared;
            return Some((Operand::Part(whole.into(), field), declared.fields[field].body));
        }
        self.values
            .iter()
            .find(|(own, ..)| *own == value)
            .map(|(_, place, ty)| (place.clone(), *ty))
    }

    /// Whether this party is among those that the name is declared at.
    pub fn holds(&self, name: Name) -> bool {
        let Some((id, indices)) = name.as_declared() else { return false };
        let (Entry::BaseName { holders, .. }, Some((party, _))) = (self.scope.get(id), self.party)
        else {
            return false;
        };
        holders.at(indices).contains(&party)
    }

    fn index(&self, index: Index) -> Option<Var> {
        self.indices.iter().find(|(own, _)| *own == index).map(|(_, var)| *var)
    }

    fn key(&self, name: Name) -> Option<Key> {
        let (id, indices) = name.as_declared()?;
        let mut sessions: Vec<Var> =
            indices.iter().map(|&index| self.index(index)).collect::<Option<_>>()?;
        let parties = sessions.split_off(self.scope.sessions(id).min(indices.len()));
        Some(Key { id, indices: Indices { sessions, parties } })
    }

    pub fn own_name(&self, name: Name) -> Option<Operand> {
        let (name, (_, holdings)) = (self.scope.follow(name), self.party?);
        self.key(name)
            .filter(|key| self.holds(name) && holdings.names.contains(&key.id))
            .map(Operand::Name)
    }

    /// The name's public key, from the party's own keys or else from the first argument that is
    /// said to be it.
    pub fn public_key(&self, name: Name, kind: PublicKey) -> Option<Operand> {
        let name = self.scope.follow(name);
        if self.scope.name_type(name)?.keyword() != kind.description().private_key {
            return None;
        }
        let derived =
            self.own_name(name).map(|key| Operand::Apply(Builtin::PublicKey(kind), vec![key]));
        let configured = || {
            let holdings = self.party?.1;
            self.key(name)
                .filter(|key| holdings.public_keys.contains(&key.id))
                .map(Operand::PublicKey)
        };
        let given = || {
            let is_it = |ty: Type| match *self.scope.head(ty).kind() {
                TypeKind::PublicKey { name: own, .. } => self.scope.follow(own) == name,
                _ => false,
            };
            let mut arguments =
                self.values.iter().filter(|(_, place, _)| matches!(place, Operand::Argument(_)));
            arguments.find(|(.., ty)| is_it(*ty)).map(|(_, place, _)| place.clone())
        };
        derived.or_else(configured).or_else(given)
    }

    pub fn value(&mut self, value: Value) -> Option<Operand> {
        self.step()?;
        match *value.kind() {
            ValueKind::Bytes { ref bytes } => Some(Operand::Bytes(bytes.to_vec())),
            ValueKind::Bool { value } => Some(Operand::Bool(value)),
            ValueKind::Int { value } => Some(Operand::Int(value)),
            ValueKind::Length { constant } => Some(Operand::Size(constant)),
            ValueKind::Get { name } => self.own_name(name),
            ValueKind::GetPublicKey { kind, name } => self.public_key(name, kind),
            ValueKind::Apply { func: Func::Builtin(builtin), ref args, .. } => {
                self.computed(builtin, args)
            }
            ValueKind::Apply { func: Func::IsVariant(id, variant), ref args, .. } => {
                self.is_case(args[0], Some(id), self.scope.tag(id, variant))
            }
            _ => self.place(value).filter(|(_, ty)| self.is_string(*ty)).map(|(place, _)| place),
        }
    }

    /// `of_enum` is `None` for an option.
    fn is_case(&self, subject: Value, of_enum: Option<MemberId>, tag: usize) -> Option<Operand> {
        let fits = |shape: Type| {
            if of_enum.is_some() {
                shape.declaration() == of_enum
            } else {
                shape.as_option().is_some()
            }
        };
        let (place, _) = self.place(subject).filter(|(_, ty)| fits(self.shape(*ty)))?;
        Some(Operand::IsCase(place.into(), tag))
    }

    /// Integers and strings are kept apart, so that nothing rests on how an integer is encoded.
    fn computed(&mut self, builtin: Builtin, args: &[Value]) -> Option<Operand> {
        use Builtin::{And, CipherLen, Concat, Crh, Eq, IsGroupElem, IsNone, IsSome};
        use Builtin::{Length, Mult, Not, PkCipherLen, Plus, Zero};
        let takes_integers = match (builtin, args) {
            (Zero, _) => return Some(Operand::Int(0)),
            (IsNone, &[subject]) => return self.is_case(subject, None, 0),
            (IsSome, &[subject]) => return self.is_case(subject, None, 1),
            (Eq, &[left, right]) => return self.equality(left, right),
            (Builtin::PublicKey(kind @ PublicKey::DhPk), &[key]) => {
                return self.public_key(key.as_get()?, kind);
            }
            (Plus | Mult | CipherLen | PkCipherLen, _) => true,
            (And | Not | Concat | Crh | Length | IsGroupElem, _) => false,
            _ => return None,
        };
        let operands =
            args.iter().map(|&arg| self.value(arg).filter(|it| it.is_integer() == takes_integers));
        shallow(Operand::Apply(builtin, operands.collect::<Option<_>>()?))
    }

    pub fn equality(&mut self, left: Value, right: Value) -> Option<Operand> {
        let (left, right) = (self.value(left)?, self.value(right)?);
        (left.is_integer() == right.is_integer()).then(|| left.equals(right))
    }

    /// The body of a predicate, at its arguments.
    pub fn unfolded(&mut self, prop: Prop) -> Option<Prop> {
        let PropKind::Predicate { id, indices, args } = prop.kind() else { return None };
        let Entry::Predicate(definition) = self.scope.get(*id) else { return None };
        self.step().map(|()| definition.apply(indices, args))
    }

    pub fn condition(&mut self, prop: Prop) -> Option<Operand> {
        self.step()?;
        let condition = match *prop.kind() {
            PropKind::True => Operand::Bool(true),
            PropKind::False => Operand::Bool(false),
            PropKind::Not { inner } => self.condition(inner)?.negated(),
            PropKind::And { .. } => Operand::All(
                prop.conjuncts().into_iter().map(|it| self.condition(it)).collect::<Option<_>>()?,
            ),
            PropKind::Or { left, right } => self.condition(left)?.or(self.condition(right)?),
            PropKind::Implies { premise, conclusion } => {
                self.condition(premise)?.negated().or(self.condition(conclusion)?)
            }
            PropKind::Equal { left, right } => {
                self.equality(left, right).filter(|_| self.may_compare(left, right))?
            }
            // Sessions and parties are numbered apart, so only two of one kind can be compared.
            PropKind::SameIndex { left, right } if left.sort() == right.sort() => {
                Operand::Index(self.index(left)?).equals(Operand::Index(self.index(right)?))
            }
            _ => return self.unfolded(prop).and_then(|body| self.condition(body)),
        };
        shallow(condition)
    }
}

fn shallow(operand: Operand) -> Option<Operand> {
    (operand.depth() <= DEEPEST).then_some(operand)
}
