//! Whether a value is of a type, and which parts of a result the attacker may read.

use std::collections::BTreeSet;
use std::rc::Rc;

use owl_resolve::ir::{DeclKind, Label, NameExpr, NameType, PublicKey, Type, TypeKind, Var};

use super::atomics::length;
use super::held::{Held, Taint};
use super::keys::{Denoted, Origin};
use super::props::Atom;
use super::truth::Truth;
use super::value::{Composite, Env, Flaw, Shape, Value};
use super::world::World;
use crate::model::Format;
use crate::plan::{Name, Primitive};

/// A struct, an enum or an option, taken apart.
struct Opened<'a> {
    whole: Rc<Composite>,
    /// Each part's type, and the variable that stands for the part in the later types.
    types: Vec<(&'a Type, Option<Var>)>,
    /// The variables of those types.
    env: Env,
}

impl<'a> Opened<'a> {
    fn enter(&mut self, at: usize) -> (Value, &'a Type) {
        let ((ty, var), value) = (self.types[at], self.whole.parts[at].clone());
        if let Some(var) = var {
            self.env.set(var, value.clone());
        }
        (value, ty)
    }
}

impl<'a> World<'a> {
    /// Labels are left out, since bytes do not show them.
    pub fn inhabits(&self, value: &Value, ty: &'a Type, env: &mut Env) -> Truth {
        self.test(value, None, ty, env)
    }

    /// Whether the application may certainly supply this for the type: it has the type, and each
    /// part depends only on secrets that its label allows.
    pub fn admits(&self, held: &Held, ty: &'a Type, env: &mut Env) -> bool {
        self.test(&held.value, Some(held), ty, env).is_true()
    }

    fn test(&self, value: &Value, held: Option<&Held>, ty: &'a Type, env: &mut Env) -> Truth {
        let labelled = |content: &'a Label, length: Option<&'a Label>, env: &mut Env| {
            Truth::from(held.is_none_or(|held| {
                self.allows(content, &held.content, env)
                    && length
                        .map_or(held.length.is_public(), |it| self.allows(it, &held.length, env))
            }))
        };
        // Nothing labels the choice among the names of an `exists`, so it must be public.
        let is_fixed = Truth::from(held.is_none_or(|held| !held.is_chosen_by_secret));
        let is = |only: Value| is_fixed.and(|| self.equal(value, &only));
        match &*ty.kind {
            _ if !self.step() => Truth::Unknown,
            TypeKind::Ghost => Truth::True,
            TypeKind::Unit => is(Value::Unit),
            TypeKind::Const(bytes) => is(bytes.clone().into()),
            TypeKind::Bool(label) => labelled(label, None, env)
                .and(|| value.is_true().or(|| value.same_bytes(&Value::Bool(false)))),
            TypeKind::Data { content, length } => {
                labelled(content, Some(length.as_ref().unwrap_or(content)), env)
            }
            TypeKind::Sized { content, length: wanted } => labelled(content, None, env)
                .and(|| length(value).same_bytes(&self.value(wanted, env))),
            TypeKind::Name(name) => is(self.get(name, env))
                .and(|| (held.is_none() || self.is_as_declared(name, env)).into()),
            TypeKind::PublicKey(kind, name) => is(self.public_half(*kind, name, env)),
            TypeKind::SharedSecret(first, second) => {
                let pair = [self.public_half(PublicKey::DhPk, first, env), self.get(second, env)];
                is(self.pure(Primitive::DhCombine, &pair))
            }
            TypeKind::Refined { var, base, fact } => self.test(value, held, base, env).and(|| {
                env.set(*var, value.clone());
                self.holds(fact, env)
            }),
            TypeKind::If(condition, yes, no) => match self.holds(condition, env) {
                Truth::True => self.test(value, held, yes, env),
                Truth::False => self.test(value, held, no, env),
                Truth::Unknown => {
                    self.test(value, held, yes, env).agreed(self.test(value, held, no, env))
                }
            },
            TypeKind::Exists(var, inner) => {
                Truth::any(self.at_each_index(*var, env, |env| self.test(value, held, inner, env)))
            }
            TypeKind::Option(_) | TypeKind::Named { .. } => {
                if let Some((definition, mut inner)) = self.definition(ty, env) {
                    return self.test(value, held, definition, &mut inner);
                }
                match self.open(value, ty, env) {
                    Err(Flaw::Malformed) => Truth::False,
                    Err(Flaw::Undecodable) if self.is_abstract(ty) => {
                        // Public bytes are a value of some type that it may stand for.
                        held.map_or(Truth::Unknown, |held| held.is_public().into())
                    }
                    Err(Flaw::Undecodable) => Truth::Unknown,
                    Ok(mut opened) => {
                        let parts = match held.map(|held| held.parts_of(&opened.whole)) {
                            Some(None) => return Truth::False,
                            parts => parts.flatten(),
                        };
                        Truth::all((0..opened.types.len()).map(|at| {
                            let (value, ty) = opened.enter(at);
                            self.test(&value, parts.as_ref().map(|it| &it[at]), ty, &mut opened.env)
                        }))
                    }
                }
            }
        }
    }

    /// A def's result, with what each part may depend on according to its type. Where the type
    /// leaves a choice open, every possibility counts.
    pub fn labelled(&self, value: &Value, ty: &'a Type, env: &mut Env) -> Held {
        let leaf = |content, length| Held::new(value.clone(), content, length);
        let of_name = |atom| self.taint(vec![atom]);
        let hidden = || leaf(Taint::unknown(), Taint::unknown());
        match &*ty.kind {
            _ if !self.step() => hidden(),
            TypeKind::Ghost => hidden(),
            TypeKind::Unit | TypeKind::Const(_) | TypeKind::PublicKey(..) => {
                Held::public(value.clone())
            }
            TypeKind::Bool(label) => leaf(self.taint(self.atoms(label, env)), Taint::default()),
            TypeKind::Data { content, length } => leaf(
                self.taint(self.atoms(content, env)),
                self.taint(self.atoms(length.as_ref().unwrap_or(content), env)),
            ),
            TypeKind::Sized { content, length } => match self.model.constant_number(length) {
                Some(_) => leaf(self.taint(self.atoms(content, env)), Taint::default()),
                None => hidden(),
            },
            TypeKind::Name(name) => leaf(of_name(self.atom(name, env)), Taint::default()),
            TypeKind::SharedSecret(first, second) => {
                let [first, second] = [first, second].map(|name| of_name(self.atom(name, env)));
                let is_known = first.is_public() || second.is_public();
                leaf(
                    if is_known { Taint::default() } else { first.join(&second) },
                    Taint::default(),
                )
            }
            TypeKind::Refined { base, .. } => self.labelled(value, base, env),
            TypeKind::If(condition, yes, no) => match self.holds(condition, env) {
                Truth::True => self.labelled(value, yes, env),
                Truth::False => self.labelled(value, no, env),
                Truth::Unknown => {
                    self.labelled(value, yes, env).join(self.labelled(value, no, env))
                }
            },
            TypeKind::Exists(var, inner) => {
                let choices = self.at_each_index(*var, env, |env| {
                    let is_possible = !self.inhabits(value, inner, env).is_false();
                    is_possible.then(|| self.labelled(value, inner, env))
                });
                choices.flatten().reduce(Held::join).unwrap_or_else(hidden)
            }
            TypeKind::Option(_) | TypeKind::Named { .. } => {
                if let Some((definition, mut inner)) = self.definition(ty, env) {
                    return self.labelled(value, definition, &mut inner);
                }
                let Ok(mut opened) = self.open(value, ty, env) else { return hidden() };
                let parts = (0..opened.types.len()).map(|at| {
                    let (value, ty) = opened.enter(at);
                    self.labelled(&value, ty, &mut opened.env)
                });
                let parts = parts.collect();
                Held::composite(self.model, Value::Composite(opened.whole), parts)
            }
        }
    }

    fn taint(&self, atoms: Vec<Atom>) -> Taint {
        let secret = atoms.into_iter().filter(|atom| !self.is_corrupt(atom).is_true());
        secret.fold(Taint::default(), |taint, atom| match atom {
            Atom::Base(name) => taint.join(&Taint::of(name)),
            _ => Taint::unknown(),
        })
    }

    fn allows(&self, label: &'a Label, taint: &Taint, env: &mut Env) -> bool {
        let atoms = self.atoms(label, env);
        taint.names().is_some_and(|names| {
            names.iter().all(|name| self.flows(&Atom::Base(name.clone()), &atoms).is_true())
        })
    }

    fn public_half(&self, kind: PublicKey, name: &'a NameExpr, env: &Env) -> Value {
        self.pure(Primitive::PublicKey(kind), &[self.get(name, env)])
    }

    /// Anybody can write `KDF<…; N>(…)` with any `N`. An application has a value of that type only
    /// if a secret key's table gives it that very name type.
    fn is_as_declared(&self, name: &'a NameExpr, env: &Env) -> bool {
        let Denoted::Derived(value, written, env) = self.denote(name, env) else { return true };
        let Some(key) = self.key(&value) else { return false };
        let (Origin::Derived(_), Some(declared)) = (&key.origin, key.ty) else { return false };
        let [written, declared] = [(written, &env), (declared, &key.env)].map(|(ty, env)| {
            let (ty, env) = self.expand(ty, env);
            let spelling = self.sources.text(ty.span).replace(char::is_whitespace, "");
            (spelling, self.protected_by(ty, &env))
        });
        written == declared
    }

    /// The base names that a key of this name type gives away. `None` if there is more to it.
    pub fn protected_by(&self, ty: &NameType, env: &Env) -> Option<BTreeSet<Name>> {
        let indices = env.bound_indices().filter_map(|(var, index)| Some((var, index?)));
        self.model.protected_by(ty, indices)
    }

    fn is_abstract(&self, ty: &Type) -> bool {
        let TypeKind::Named { id, .. } = &*ty.kind else { return false };
        matches!(self.model.kind(*id), Some(DeclKind::Type { definition: None, .. }))
    }

    /// What an abbreviation stands for, and the variables of that.
    fn definition(&self, ty: &Type, env: &Env) -> Option<(&'a Type, Env)> {
        let TypeKind::Named { id, indices } = &*ty.kind else { return None };
        let DeclKind::Type { indices: binders, definition, .. } = self.model.kind(*id)? else {
            return None;
        };
        let inner = env.pass(binders.iter().copied(), indices.iter().map(|index| index.var));
        Some((definition.as_ref()?, inner))
    }

    fn open(&self, value: &Value, ty: &'a Type, env: &Env) -> Result<Opened<'a>, Flaw> {
        let (id, indices) = match &*ty.kind {
            TypeKind::Named { id, indices } => (*id, indices.iter().map(|index| index.var)),
            TypeKind::Option(payload) => {
                // Whether the payload has its format is for its own type to say.
                let whole =
                    value.open(self.model, &Format::Option(Box::new(Format::Bytes(None))))?;
                let types = whole.parts.iter().map(|_| (payload, None)).collect();
                return Ok(Opened { whole, types, env: env.clone() });
            }
            _ => return Err(Flaw::Undecodable),
        };
        let whole = value.open(self.model, &self.model.format(ty))?;
        let (binders, types) = match (self.model.kind(id), whole.shape) {
            (Some(DeclKind::Struct { indices, fields, .. }), _) => {
                (indices, fields.iter().map(|field| (&field.ty, Some(field.var))).collect())
            }
            (Some(DeclKind::Enum { indices, variants, .. }), Shape::Variant(_, at)) => {
                (indices, variants[at].payload.iter().map(|payload| (payload, None)).collect())
            }
            _ => return Err(Flaw::Undecodable),
        };
        Ok(Opened { whole, types, env: env.pass(binders.iter().copied(), indices) })
    }
}
