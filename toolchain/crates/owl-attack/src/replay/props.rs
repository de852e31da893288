//! The truth of propositions, at one moment of an execution.

use std::ops::Range;
use std::ptr;

use owl_diagnostics::Span;
use owl_resolve::ir::{
    Atomic, DeclKind, KeyKind, Label, LabelKind, MemberId, NameExpr, NameTypeKind, Prop, PropKind,
    Sort, Var,
};
use owl_resolve::suite::Group;

use super::keys::Denoted;
use super::truth::Truth;
use super::value::{Bytes, Env, Value};
use super::world::World;
use crate::plan::{Index, Name, Primitive};

/// A claim is tried at every value of this many ghost indices at most.
const MOST_GHOST_INDICES: usize = 3;

/// One of the things that a label joins.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Atom {
    Adv,
    Top,
    Ghost,
    Base(Name),
    Derived(Bytes),
    Unknown,
}

impl<'a> World<'a> {
    /// For a claim in a def's body. It is true or false only if it is so whichever values the
    /// body's ghost indices have.
    pub fn holds_anyway(&self, prop: &'a Prop, env: &Env) -> Truth {
        let mut env = env.clone();
        let first = self.holds(prop, &mut env.clone());
        let ghosts = env.bound_indices().filter(|(_, index)| index.is_none());
        let ghosts = Vec::from_iter(ghosts.map(|(var, _)| var));
        if first != Truth::Unknown || !(1..=MOST_GHOST_INDICES).contains(&ghosts.len()) {
            return first;
        }
        self.holds_at_any(&ghosts, prop, &mut env)
    }

    fn holds_at_any(&self, ghosts: &[Var], prop: &'a Prop, env: &mut Env) -> Truth {
        let Some((ghost, rest)) = ghosts.split_first() else { return self.holds(prop, env) };
        let cases = self.at_each_index(*ghost, env, |env| self.holds_at_any(rest, prop, env));
        cases.reduce(Truth::agreed).unwrap_or(Truth::Unknown)
    }

    /// The values that stand for all of an index. Indices never run out, but those that no run uses
    /// are alike, so it is enough to try one that no variable has either.
    pub fn index_values(&self, env: &Env) -> Range<Index> {
        let highest = env.bound_indices().filter_map(|(_, index)| index).max();
        0..self.model.index_count().max(highest.map_or(0, |index| index + 2))
    }

    /// What `body` gives at each of those values of `var`.
    pub fn at_each_index<T>(
        &self,
        var: Var,
        env: &mut Env,
        mut body: impl FnMut(&mut Env) -> T,
    ) -> impl Iterator<Item = T> {
        self.index_values(env).map(move |index| {
            env.set_index(var, Some(index));
            let result = body(env);
            env.unset(var);
            result
        })
    }

    pub fn holds(&self, prop: &'a Prop, env: &mut Env) -> Truth {
        match &*prop.kind {
            _ if !self.step() => Truth::Unknown,
            PropKind::True => Truth::True,
            PropKind::False => Truth::False,
            PropKind::Not(inner) => !self.holds(inner, env),
            PropKind::And(p, q) => self.holds(p, env).and(|| self.holds(q, env)),
            PropKind::Or(p, q) => self.holds(p, env).or(|| self.holds(q, env)),
            PropKind::Implies(p, q) => (!self.holds(p, env)).or(|| self.holds(q, env)),
            PropKind::Iff(p, q) => match (self.holds(p, env), self.holds(q, env)) {
                (Truth::Unknown, _) | (_, Truth::Unknown) => Truth::Unknown,
                (p, q) => (p == q).into(),
            },
            PropKind::Equal(a, b) => self.equal(&self.value(a, env), &self.value(b, env)),
            PropKind::SameIndex(i, j) => match (env.index(*i), env.index(*j)) {
                (Some(i), Some(j)) => (i == j).into(),
                _ => Truth::Unknown,
            },
            PropKind::Flows(from, to) => {
                let to = self.atoms(to, env);
                Truth::all(self.atoms(from, env).iter().map(|atom| self.flows(atom, &to)))
            }
            PropKind::Let(var, value, body) => {
                env.set(*var, self.value(value, env));
                self.holds(body, env)
            }
            PropKind::Forall(sort, var, body) => {
                !self.exists(*sort, *var, env, &|env| !self.holds(body, env))
            }
            PropKind::Exists(sort, var, body) => {
                self.exists(*sort, *var, env, &|env| self.holds(body, env))
            }
            PropKind::Aad(name, data) => self.aad(name, data, env),
            PropKind::Happened { def, indices, args } => {
                let indices = Vec::from_iter(indices.all().map(|var| env.index(var)));
                self.happened(prop, *def, &indices, &self.values(args, env))
            }
            PropKind::InOdh(inputs) => self.in_odh(prop.span, &self.values(inputs, env)),
            PropKind::Honest(kind, key, text) => self.is_honest(*kind, key, text, env),
            PropKind::Predicate { id, indices, args } => {
                let Some(DeclKind::Predicate { indices: binders, params, body, .. }) =
                    self.model.kind(*id)
                else {
                    return Truth::Unknown;
                };
                let mut inner = env.pass(binders.iter().copied(), indices.iter().copied());
                inner.set_all(params.iter().copied(), &self.values(args, env));
                self.holds(body, &mut inner)
            }
        }
    }

    /// The `==` of propositions. Values with the same bytes may still differ in their ghosts.
    pub fn equal(&self, first: &Value, second: &Value) -> Truth {
        match (first, second) {
            (Value::Bound(a), Value::Bound(b)) if a == b => Truth::True,
            (Value::Bound(_) | Value::Unknown, Value::Bound(_) | Value::Unknown) => Truth::Unknown,
            (Value::Bound(depth), other) | (other, Value::Bound(depth)) => {
                let mut comparisons = self.comparisons.borrow_mut();
                match comparisons.get_mut(*depth).filter(|_| other.same_bytes(other).is_true()) {
                    Some(compared) if !other.has_ghost() => compared.push(other.clone()),
                    _ => return Truth::Unknown,
                }
                Truth::False
            }
            _ if first.has_ghost() || second.has_ghost() => {
                first.same_bytes(second).and(|| match first.composite().zip(second.composite()) {
                    Some((first, second)) if first.shape == second.shape => {
                        let parts = first.parts.iter().zip(&second.parts);
                        Truth::all(parts.map(|(a, b)| self.equal(a, b))).max(Truth::Unknown)
                    }
                    _ => Truth::Unknown,
                })
            }
            _ => first.same_bytes(second),
        }
    }

    /// Over bytes, the body is first tried at a value that is unlike all that it is compared with.
    /// That stands for every value but those, so trying them as well covers all. Any other use of
    /// the variable is unknown, and then only a witness can settle it.
    fn exists(
        &self,
        sort: Sort,
        var: Var,
        env: &mut Env,
        body: &dyn Fn(&mut Env) -> Truth,
    ) -> Truth {
        if sort == Sort::Index {
            return Truth::any(self.at_each_index(var, env, body));
        }
        let depth = self.comparisons.borrow().len();
        self.comparisons.borrow_mut().push(Vec::new());
        env.set(var, Value::Bound(depth));
        let elsewhere = body(env);
        let mut witnesses = self.comparisons.borrow_mut().pop().unwrap_or_default();
        env.set(var, Value::Unknown);
        if elsewhere == Truth::Unknown {
            let seen = self.events.iter().flat_map(|event| &event.args).chain(env.values());
            witnesses.extend(seen.filter(|value| value.bytes().is_some()).cloned());
        }
        elsewhere.or(|| {
            Truth::any(witnesses.into_iter().map(|witness| {
                env.set(var, witness);
                body(env)
            }))
        })
    }

    fn happened(&self, prop: &Prop, def: MemberId, at: &[Option<u32>], args: &[Value]) -> Truth {
        let only = self.only_event.filter(|(own, _)| ptr::eq(*own, prop)).map(|(_, event)| event);
        let events = self.events.iter().enumerate().filter(|(number, event)| {
            event.def == def
                && (event.indices.len(), event.args.len()) == (at.len(), args.len())
                && only.is_none_or(|only| only == *number)
        });
        Truth::any(events.map(|(_, event)| {
            let indices = at.iter().zip(&event.indices).map(|(wanted, index)| {
                wanted.map_or(Truth::Unknown, |wanted| (wanted == *index).into())
            });
            Truth::all(indices.chain(args.iter().zip(&event.args).map(|(a, b)| self.equal(a, b))))
        }))
    }

    fn aad(&self, name: &'a NameExpr, data: &'a Atomic, env: &Env) -> Truth {
        let Some((ty, mut inner)) = self.type_of(name, env) else { return Truth::Unknown };
        let NameTypeKind::Aead { aad, key, condition, .. } = &ty.kind else {
            return Truth::Unknown;
        };
        inner.set_all([*aad, *key], &[self.value(data, env), self.get(name, env)]);
        self.holds(condition, &mut inner)
    }

    /// It speaks only of the `odh` declarations of the module in which it is written.
    fn in_odh(&self, written: Span, inputs: &[Value]) -> Truth {
        let Some(material) = inputs[1].bytes() else { return Truth::Unknown };
        let Some(pair) = self.shared_secrets.borrow().get(&material).cloned() else {
            // With X25519 alone, bytes that are no honest key may give an honest secret.
            return match self.model.program.suite.group {
                Group::PrimeOrder => Truth::False,
                Group::X25519 => Truth::Unknown,
            };
        };
        let module = |id| self.model.program.member(id).body;
        let around = self.model.decls.iter().filter(|decl| {
            let Span { file, start, end } = decl.span;
            file == written.file && (start..end).contains(&written.start)
        });
        let modules = Vec::from_iter(around.filter_map(|decl| decl.member()).map(module));
        Truth::any(self.odh_tables(&pair).into_iter().map(|(id, table, mut env)| {
            let is_here = modules.iter().map(|own| Truth::from(*own == module(id)));
            env.set_all(table.binders, &[0, 2, 1].map(|place| inputs[place].clone()));
            is_here.reduce(Truth::agreed).unwrap_or(Truth::Unknown).and(|| {
                Truth::any(table.cases.iter().map(|case| {
                    Truth::any(
                        self.model.tuples(case.indices.len()).take_while(|_| self.step()).map(
                            |at| {
                                let binders = case.indices.iter().zip(at);
                                binders.for_each(|(var, index)| env.set_index(*var, Some(index)));
                                self.holds(&case.condition, &mut env)
                            },
                        ),
                    )
                }))
            })
        }))
    }

    /// A party's ciphertext is honest if it holds a value of the key's payload type. Of its other
    /// ciphertexts, a proof may say either.
    fn is_honest(&self, kind: KeyKind, key: &'a NameExpr, text: &'a Atomic, env: &Env) -> Truth {
        let (Some(text), Denoted::Base(name)) =
            (self.value(text, env).bytes(), self.denote(key, env))
        else {
            return Truth::Unknown;
        };
        if kind == KeyKind::Kem {
            return match self.capsules.get(&text) {
                Some(secret) if self.doubtful.contains(secret) => Truth::Unknown,
                made => (made.and_then(|secret| self.kem_key_of(secret)) == Some(name)).into(),
            };
        }
        let Some(public) = kind.description().name.public_key else { return Truth::Unknown };
        let public = self.pure(Primitive::PublicKey(public), &[self.get(key, env)]);
        let Some(sealed) = self.sealed.get(&text) else { return Truth::False };
        public.same_bytes(&Value::Bytes(sealed.key.clone())).and(|| match self.type_of(key, env) {
            Some((ty, mut env)) => match &ty.kind {
                NameTypeKind::Key(_, payload) => {
                    self.inhabits(&sealed.payload, payload, &mut env).max(Truth::Unknown)
                }
                _ => Truth::Unknown,
            },
            None => Truth::Unknown,
        })
    }

    pub fn atoms(&self, label: &'a Label, env: &mut Env) -> Vec<Atom> {
        match &label.kind {
            _ if !self.step() => vec![Atom::Unknown],
            LabelKind::Static => Vec::new(),
            LabelKind::Adv => vec![Atom::Adv],
            LabelKind::Top => vec![Atom::Top],
            LabelKind::Ghost => vec![Atom::Ghost],
            LabelKind::OfType(_) => vec![Atom::Adv, Atom::Unknown],
            LabelKind::Name(name) => vec![self.atom(name, env)],
            LabelKind::Join(parts) => parts.iter().flat_map(|it| self.atoms(it, env)).collect(),
            LabelKind::Range(var, inner) => {
                self.at_each_index(*var, env, |env| self.atoms(inner, env)).flatten().collect()
            }
        }
    }

    pub fn atom(&self, name: &'a NameExpr, env: &Env) -> Atom {
        match self.denote(name, env) {
            Denoted::Base(name) => Atom::Base(name),
            Denoted::Derived(value, ..) => Atom::Derived(value),
            Denoted::Unknown => Atom::Unknown,
        }
    }

    /// Whether it flows to `adv`.
    pub fn is_corrupt(&self, atom: &Atom) -> Truth {
        match atom {
            Atom::Adv => Truth::True,
            Atom::Top if self.corruption.has_top() => Truth::True,
            Atom::Top | Atom::Unknown => Truth::Unknown,
            Atom::Ghost => Truth::False,
            Atom::Base(name) => !self.is_secret_name(name),
            Atom::Derived(value) => !self.is_secret(value),
        }
    }

    /// Only flows to `adv` are ever certainly false: the declarations do not fix the others.
    pub fn flows(&self, atom: &Atom, to: &[Atom]) -> Truth {
        let is_listed = *atom != Atom::Unknown && to.contains(atom);
        let is_below_top = !matches!(atom, Atom::Ghost | Atom::Unknown) && to.contains(&Atom::Top);
        match self.is_corrupt(atom) {
            _ if is_listed || is_below_top || to.contains(&Atom::Ghost) => Truth::True,
            Truth::True if to.contains(&Atom::Adv) => Truth::True,
            Truth::False if to.iter().all(|atom| self.is_corrupt(atom).is_true()) => Truth::False,
            _ => Truth::Unknown,
        }
    }
}
