//! The values of atomic expressions.

use owl_layout::{NONE, SOME, tag_at};
use owl_resolve::ir::{
    Atomic, AtomicKind, Builtin, DeclKind, Function, IndexArg, IndexRole, Indices, Var,
};

use super::crypto;
use super::truth::Truth;
use super::value::{Env, Shape, Value};
use super::world::World;
use crate::model::{Format, PKE_OVERHEAD};
use crate::plan::Primitive;

impl<'a> World<'a> {
    pub fn values(&self, atomics: &'a [Atomic], env: &Env) -> Vec<Value> {
        atomics.iter().map(|atomic| self.value(atomic, env)).collect()
    }

    pub fn value(&self, atomic: &'a Atomic, env: &Env) -> Value {
        match &atomic.kind {
            _ if !self.step() => Value::Unknown,
            AtomicKind::Var(var) => env.value(*var),
            AtomicKind::Unit => Value::Unit,
            AtomicKind::Bool(value) => Value::Bool(*value),
            AtomicKind::Int(value) => Value::Int(*value),
            AtomicKind::Bytes(bytes) => self.terms.constant(bytes),
            AtomicKind::Length(constant) => Value::Int(self.model.size(*constant)),
            AtomicKind::Get(name) => self.get(name, env),
            AtomicKind::GetPublicKey(kind, name) => {
                self.pure(Primitive::PublicKey(*kind), &[self.get(name, env)])
            }
            AtomicKind::Gkdf(slice, inputs) => {
                let (offset, length) = self.model.extent(slice);
                self.pure(Primitive::Kdf { offset, length }, &self.values(&inputs[..], env))
            }
            AtomicKind::Apply(function, args) => self.call(function, self.values(args, env), env),
        }
    }

    /// The value of a condition, an output or an operand. No proof lets these hold a ghost, so they
    /// are computed from the bytes, as a party would.
    pub fn running_value(&self, atomic: &'a Atomic, env: &Env) -> Value {
        self.is_running.set(true);
        let value = self.value(atomic, env);
        self.is_running.set(false);
        value
    }

    /// In a proof, a function of a value may depend on its ghosts, so the bytes do not give it.
    fn depends_on_ghosts(&self, args: &[Value]) -> bool {
        !self.is_running.get() && args.iter().any(Value::has_ghost)
    }

    pub fn pure(&self, primitive: Primitive, args: &[Value]) -> Value {
        if self.depends_on_ghosts(args) {
            return Value::Unknown;
        }
        self.compute(primitive, args).map_or(Value::Unknown, Value::Bytes)
    }

    pub fn build(&self, shape: Shape, parts: Vec<Value>) -> Value {
        let value = Value::build(self.model, shape, parts);
        self.terms.built(&value);
        value
    }

    fn call(&self, function: &Function, args: Vec<Value>, env: &Env) -> Value {
        match function {
            Function::Builtin(builtin) => self.builtin(*builtin, &args),
            Function::Some(_) | Function::None(_) => self.build(Shape::Option, args),
            Function::DhCombineOf(_) => self.pure(Primitive::DhCombine, &args),
            Function::Uninterpreted(id) => self.pure(Primitive::Uninterpreted(*id), &args),
            Function::Macro(id, given) => {
                let Some(DeclKind::Macro { indices, params, body, .. }) = self.model.kind(*id)
                else {
                    return Value::Unknown;
                };
                let mut inner = env.pass(indices.all(), sessions_first(indices, given, env));
                inner.set_all(params.iter().copied(), &args);
                self.value(body, &inner)
            }
            Function::Construct { ty, .. } => self.build(Shape::Struct(*ty), args),
            Function::Variant { ty, variant, .. } => {
                self.build(Shape::Variant(*ty, *variant), args)
            }
            Function::Project { ty, field, .. } => args[0]
                .open(self.model, &Format::Named(*ty))
                .map_or(Value::Unknown, |whole| whole.parts[*field].clone()),
            Function::IsVariant { ty, variant } => match args[0].composite().map(|it| it.shape) {
                Some(Shape::Variant(own, at)) if own == *ty => Value::Bool(at == *variant),
                _ => {
                    self.model.tag(*ty, *variant).map_or(Value::Unknown, |it| has_tag(&args[0], it))
                }
            },
        }
    }

    fn builtin(&self, builtin: Builtin, args: &[Value]) -> Value {
        let arithmetic =
            |operation: fn(u64, u64) -> Option<u64>, other: &Value| match (&args[0], other) {
                (Value::Int(a), Value::Int(b)) => {
                    operation(*a, *b).map_or(Value::Unknown, Value::Int)
                }
                _ => Value::Unknown,
            };
        match builtin {
            Builtin::And => Truth::all(args.iter().map(Value::is_true)).into(),
            Builtin::BothFacts => Value::Unit,
            Builtin::Not => (!args[0].is_true()).into(),
            Builtin::Plus => arithmetic(u64::checked_add, &args[1]),
            Builtin::Mult => arithmetic(u64::checked_mul, &args[1]),
            Builtin::Concat if self.depends_on_ghosts(args) => Value::Unknown,
            Builtin::Concat => self.concat(args),
            Builtin::KdfDepth => {
                args[0].bytes().map_or(Value::Unknown, |salt| Value::Int(self.kdf_depth(&salt)))
            }
            Builtin::Zero => Value::Int(0),
            Builtin::Xor => self.pure(Primitive::Xor, args),
            Builtin::Crh => self.pure(Primitive::Crh, args),
            Builtin::CipherLen => {
                arithmetic(u64::checked_add, &Value::Int(self.model.cipher_overhead))
            }
            Builtin::PkCipherLen => arithmetic(u64::checked_add, &Value::Int(PKE_OVERHEAD)),
            Builtin::Length => length(&args[0]),
            Builtin::Eq | Builtin::CheckNonce if self.depends_on_ghosts(args) => {
                self.equal(&args[0], &args[1]).into()
            }
            Builtin::Eq | Builtin::CheckNonce => args[0].same_bytes(&args[1]).into(),
            Builtin::IsGroupElem => args[0].bytes().map_or(Value::Unknown, |bytes| {
                Value::Bool(crypto::is_group_element(self.model.program.suite.group, &bytes))
            }),
            Builtin::IsSome => is_option(&args[0], SOME),
            Builtin::IsNone => is_option(&args[0], NONE),
            Builtin::DhCombine => self.pure(Primitive::DhCombine, args),
            Builtin::PublicKey(kind) => self.pure(Primitive::PublicKey(kind), args),
        }
    }
}

pub fn length(value: &Value) -> Value {
    value.bytes().map_or(Value::Unknown, |bytes| Value::Int(bytes.len() as u64))
}

fn is_option(value: &Value, place: usize) -> Value {
    match value.composite().filter(|composite| composite.shape == Shape::Option) {
        Some(option) => Value::Bool(option.parts.is_empty() == (place == NONE)),
        None => has_tag(value, tag_at(place)),
    }
}

fn has_tag(value: &Value, tag: u8) -> Value {
    value.bytes().map_or(Value::Unknown, |bytes| Value::Bool(bytes.first() == Some(&tag)))
}

/// A macro with both kinds of index takes each by its kind, in whatever order they are written. If
/// a kind is not known here, it gets none, and whatever needs one is unknown.
fn sessions_first(binders: &Indices, given: &[IndexArg], env: &Env) -> Vec<Var> {
    if binders.sessions.is_empty() || binders.parties.is_empty() {
        return given.iter().map(|arg| arg.var).collect();
    }
    let of_role = |wanted: IndexRole| {
        let role = |arg: &IndexArg| match arg.role {
            IndexRole::Any => env.role(arg.var),
            written => written,
        };
        Vec::from_iter(given.iter().filter(|arg| role(arg) == wanted).map(|arg| arg.var))
    };
    let (sessions, parties) = (of_role(IndexRole::Session), of_role(IndexRole::Party));
    if (sessions.len(), parties.len()) == (binders.sessions.len(), binders.parties.len()) {
        [sessions, parties].concat()
    } else {
        Vec::new()
    }
}
