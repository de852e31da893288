//! Which values and propositions a crate can compute before a def runs.

use owl_diagnostics::Span;
use owl_resolve::ir::{Builtin, Indices, Var};

use super::conditions::{Key, Operand};
use super::holdings::Holdings;
use crate::context::Context;
use crate::env::{Entry, Scope};
use crate::reading::Reading;
use crate::term::{Func, KeyKind, Op, Printer, Term};

/// How many formers are looked at for one signature. Predicates and nested structs can double at each level.
const MOST_STEPS: usize = 100_000;
/// The Rust compiler, and the crate, recurse into a test.
const DEEPEST: usize = 64;

/// What is at hand at one entry point.
pub struct Operands<'a> {
    pub scope: Scope<'a, 'a>,
    /// Whoever has the first label has the second.
    pub corruptions: &'a [(Term, Term, Span)],
    pub context: Context<'a>,
    /// The def's indices, each with its variable.
    pub indices: Vec<(Term, Var)>,
    /// The variables that have a value at run time: each with its place and its type.
    pub values: Vec<(Term, Operand, Term)>,
    /// The locality, and what its parties have. No key is read to test a table's first entries or a host's answer.
    pub party: Option<(Term, &'a Holdings)>,
    steps: usize,
}

impl<'a> Operands<'a> {
    pub fn new(reading: &'a Reading) -> Self {
        let scope = reading.checker.scope();
        let (context, indices, values) = Default::default();
        Self { scope, corruptions: &reading.corruptions, context, indices, values, party: None, steps: 0 }
    }

    pub fn show(&self, term: Term) -> String {
        Printer::new(self.scope, &self.context).show(term)
    }

    /// `None` once the signature has proved too large. What is left of it then counts as not checked.
    pub fn step(&mut self) -> Option<()> {
        self.steps += 1;
        (self.steps <= MOST_STEPS).then_some(())
    }

    /// The type without its refinements, abbreviations and quantifiers. It may have loose variables.
    pub fn shape(&self, ty: Term) -> Term {
        let head = self.scope.head(ty);
        if head.is(&Op::Packed) { self.shape(head.args()[0].args()[0]) } else { head }
    }

    /// Whether its values are strings or Booleans at run time, and not structs, cases or nothing at all.
    pub fn is_string(&self, ty: Term) -> bool {
        use Op::*;
        match self.shape(ty).view() {
            (If, &[_, then, otherwise]) => self.is_string(then) && self.is_string(otherwise),
            (op, _) => matches!(op, Bool | Data | Sized | Const | Name | Vk | EncPk | DhPk | SharedSecret),
        }
    }

    /// Whether it is such a string or Boolean, and no ghost.
    pub fn is_only_bytes(&self, ty: Term) -> bool {
        match self.shape(ty).view() {
            (Op::If, &[_, then, otherwise]) => self.is_only_bytes(then) && self.is_only_bytes(otherwise),
            (Op::Data | Op::Sized | Op::Bool, [label, ..]) => !label.atoms().contains(&Op::GhostLabel.leaf()),
            _ => self.is_string(ty),
        }
    }

    /// An argument, or a field of one, with a type of which only the shape is to be used.
    pub fn place(&self, value: Term) -> Option<(Operand, Term)> {
        if let (&Op::Apply(Func::Project(id, field)), &[_, whole]) = value.view() {
            let (whole, ty) = self.place(whole)?;
            let (_, declared) = self.scope.as_struct(self.shape(ty)).filter(|(own, _)| *own == id)?;
            return Some((Operand::Part(whole.into(), field), declared.fields[field].args()[0]));
        }
        self.values.iter().find(|(own, ..)| *own == value).map(|(_, place, ty)| (place.clone(), *ty))
    }

    /// Whether this party is among those that the name is declared at.
    pub fn holds(&self, name: Term) -> bool {
        let (&Op::Declared(id), indices) = name.view() else { return false };
        let (Entry::BaseName { holders, .. }, Some((party, _))) = (self.scope.get(id), self.party) else {
            return false;
        };
        holders.apply(indices).args().contains(&party)
    }

    fn index(&self, index: Term) -> Option<Var> {
        self.indices.iter().find(|(own, _)| *own == index).map(|(_, var)| *var)
    }

    fn key(&self, name: Term) -> Option<Key> {
        let (&Op::Declared(id), indices) = name.view() else { return None };
        let mut sessions: Vec<Var> = indices.iter().map(|&index| self.index(index)).collect::<Option<_>>()?;
        let parties = sessions.split_off(self.scope.sessions(id).min(indices.len()));
        Some(Key { id, indices: Indices { sessions, parties } })
    }

    pub fn own_name(&self, name: Term) -> Option<Operand> {
        let (name, (_, holdings)) = (self.scope.follow(name), self.party?);
        self.key(name).filter(|key| self.holds(name) && holdings.names.contains(&key.id)).map(Operand::Name)
    }

    /// The name's public key, from the party's own keys or else from the first argument that is said to be it.
    /// `half` computes it from the private key.
    pub fn public_key(&self, name: Term, half: Builtin) -> Option<Operand> {
        let name = self.scope.follow(name);
        let is_of_this_kind = matches!(
            (half, self.scope.name_type(name)?.op()),
            (Builtin::DhPk, Op::Dh) | (Builtin::Vk, Op::Key(KeyKind::Sig)) | (Builtin::EncPk, Op::Key(KeyKind::Pke))
        );
        if !is_of_this_kind {
            return None;
        }
        let derived = self.own_name(name).map(|key| Operand::Apply(half, vec![key]));
        let configured = || {
            let holdings = self.party?.1;
            self.key(name).filter(|key| holdings.public_keys.contains(&key.id)).map(Operand::PublicKey)
        };
        let given = || {
            let is_it = |ty: Term| match self.scope.head(ty).view() {
                (Op::DhPk | Op::Vk | Op::EncPk, &[own]) => self.scope.follow(own) == name,
                _ => false,
            };
            let mut arguments = self.values.iter().filter(|(_, place, _)| matches!(place, Operand::Argument(_)));
            arguments.find(|(.., ty)| is_it(*ty)).map(|(_, place, _)| place.clone())
        };
        derived.or_else(configured).or_else(given)
    }

    pub fn value(&mut self, term: Term) -> Option<Operand> {
        self.step()?;
        match term.view() {
            (Op::Bytes(bytes), _) => Some(Operand::Bytes(bytes.to_vec())),
            (&Op::BoolValue(value), _) => Some(Operand::Bool(value)),
            (&Op::Int(value), _) => Some(Operand::Int(value)),
            (&Op::Length(constant), _) => Some(Operand::Size(constant)),
            (Op::Get, &[name]) => self.own_name(name),
            (Op::GetVk, &[name]) => self.public_key(name, Builtin::Vk),
            (Op::GetEncPk, &[name]) => self.public_key(name, Builtin::EncPk),
            (&Op::Apply(Func::Builtin(builtin)), [_, args @ ..]) => self.computed(builtin, args),
            (&Op::Apply(Func::IsVariant(id, variant)), &[_, subject]) => {
                self.is_case(subject, &Op::Named(id), self.scope.tag(id, variant))
            }
            _ => self.place(term).filter(|(_, ty)| self.is_string(*ty)).map(|(place, _)| place),
        }
    }

    fn is_case(&self, subject: Term, former: &Op, tag: usize) -> Option<Operand> {
        let (place, _) = self.place(subject).filter(|(_, ty)| self.shape(*ty).is(former))?;
        Some(Operand::IsCase(place.into(), tag))
    }

    /// Integers and strings are kept apart, so that nothing rests on how an integer is encoded.
    fn computed(&mut self, builtin: Builtin, args: &[Term]) -> Option<Operand> {
        use Builtin::*;
        let takes_integers = match (builtin, args) {
            (Zero, _) => return Some(Operand::Int(0)),
            (IsNone, &[subject]) => return self.is_case(subject, &Op::Option, 0),
            (IsSome, &[subject]) => return self.is_case(subject, &Op::Option, 1),
            (Eq, &[left, right]) => return self.equality(left, right),
            (DhPk, &[key]) if key.is(&Op::Get) => return self.public_key(key.args()[0], DhPk),
            (Plus | Mult | CipherLen | PkCipherLen, _) => true,
            (And | Not | Concat | Crh | Length | IsGroupElem, _) => false,
            _ => return None,
        };
        let operands = args.iter().map(|&arg| self.value(arg).filter(|it| it.is_integer() == takes_integers));
        shallow(Operand::Apply(builtin, operands.collect::<Option<_>>()?))
    }

    pub fn equality(&mut self, left: Term, right: Term) -> Option<Operand> {
        let (left, right) = (self.value(left)?, self.value(right)?);
        (left.is_integer() == right.is_integer()).then(|| left.equals(right))
    }

    /// The body of a predicate, at its arguments.
    pub fn unfolded(&mut self, prop: Term) -> Option<Term> {
        let (&Op::Predicate(id), &[indices, args]) = prop.view() else { return None };
        let Entry::Abbreviation(definition) = self.scope.get(id) else { return None };
        self.step().map(|()| definition.apply(&[indices.args(), args.args()].concat()))
    }

    pub fn condition(&mut self, prop: Term) -> Option<Operand> {
        self.step()?;
        let condition = match prop.view() {
            (Op::True, _) => Operand::Bool(true),
            (Op::False, _) => Operand::Bool(false),
            (Op::Not, &[inner]) => self.condition(inner)?.negated(),
            (Op::And, _) => {
                Operand::All(prop.conjuncts().into_iter().map(|it| self.condition(it)).collect::<Option<_>>()?)
            }
            (Op::Or, &[left, right]) => self.condition(left)?.or(self.condition(right)?),
            (Op::Implies, &[left, right]) => self.condition(left)?.negated().or(self.condition(right)?),
            (Op::Equal, &[left, right]) => self.equality(left, right).filter(|_| self.may_compare(left, right))?,
            // Sessions and parties are numbered apart, so only two of one kind can be compared.
            (Op::SameIndex, &[left, right]) if left.var_kind() == right.var_kind() => {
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
