//! Atomic expressions.

use owl_resolve::ir::{
    Atomic, AtomicKind, Builtin, DeclKind, Function, IndexArg, IndexRole, LengthConstant, MemberId,
    Type,
};

use super::{Body, Bounds, Scope, Value};
use crate::ir::{Branch, Case, Content, Effect, End, Format, Head, Primitive, Product, Term};
use crate::operators::HalfType;
use crate::{Lowering, not_supported};

/// Macros are written out where they are used, and nested ones can double at each level.
const MOST_ATOMICS: usize = 200_000;

/// A field or payload, with its declared type and what a message calls it.
type Part<'a> = (Content, &'a Type, String);

fn int(number: u64) -> Value {
    Value::new(Term::Int(number), Format::Int).within(Bounds::exactly(number))
}

fn boolean(term: Term) -> Value {
    Value::new(term, Format::Bool)
}

/// Whether two strings are equal: a secret byte if either is secret.
pub(super) fn equal(a: Value, b: Value) -> Value {
    match a.is_secret_bytes() || b.is_secret_bytes() {
        true => Value::new(Primitive::SecretEqual.of([a.term, b.term]), Format::sized(true, 1)),
        false => boolean(Primitive::Equal.of([a.term, b.term])),
    }
}

impl<'a> Body<'_, 'a> {
    pub(super) fn atomic(&mut self, atomic: &'a Atomic) -> Lowering<Value> {
        self.atomics += 1;
        if self.atomics > MOST_ATOMICS {
            return not_supported(
                self.span,
                format!("this def has over {MOST_ATOMICS} terms once its funcs are expanded"),
            );
        }
        if let Some(evidence) = self.scope.evidence {
            self.is_reached =
                evidence.public.contains(&atomic.id) || evidence.secret.contains(&atomic.id);
        }
        let value = match &atomic.kind {
            _ if self.is_erased(atomic) => Value::UNIT,
            AtomicKind::Var(var) => self.variable(*var),
            AtomicKind::Unit | AtomicKind::Gkdf(..) => Value::UNIT,
            AtomicKind::Bool(value) => boolean(Term::Bool(*value)),
            AtomicKind::Int(value) => int(*value),
            AtomicKind::Bytes(bytes) => Value::literal(bytes.clone()),
            AtomicKind::Length(constant) => int(self.cx.unit.suite.size(*constant)),
            AtomicKind::Get(name) => self.get(name, Effect::Name)?,
            AtomicKind::GetPublicKey(_, name) => self.get(name, Effect::PublicKey)?,
            AtomicKind::Apply(function, operands) => self.apply(function, operands)?,
        };
        Ok(self.with_evidence(atomic.id, value))
    }

    /// Whether it is computed from a ghost, and is ghost itself. Nothing real can depend on it, so
    /// it is not computed.
    fn is_erased(&self, atomic: &Atomic) -> bool {
        let is_ghost =
            self.is_reached && self.scope.evidence.is_some_and(|it| !it.real.contains(&atomic.id));
        is_ghost
            && match &atomic.kind {
                AtomicKind::Var(var) => self.variable(*var).format == Format::Unit,
                AtomicKind::Apply(_, operands) => {
                    operands.iter().any(|operand| self.is_erased(operand))
                }
                _ => true,
            }
    }

    /// An integer inside another value counts as public, so one that tells a secret length goes in
    /// as secret bytes.
    fn storable(&mut self, part: Value) -> Lowering<Value> {
        if part.format == Format::Int && !part.bounds.is_public {
            self.bytes(part)
        } else {
            Ok(part)
        }
    }

    fn atomics(&mut self, operands: &'a [Atomic]) -> Lowering<Vec<Value>> {
        operands.iter().map(|operand| self.atomic(operand)).collect()
    }

    pub(super) fn string_list(&mut self, operands: &'a [Atomic]) -> Lowering<Vec<Value>> {
        operands
            .iter()
            .map(|operand| self.atomic(operand).and_then(|value| self.bytes(value)))
            .collect()
    }

    pub(super) fn strings<const N: usize>(
        &mut self,
        operands: &'a [Atomic],
    ) -> Lowering<[Value; N]> {
        let strings = self.string_list(operands)?;
        strings.try_into().or_else(|_| not_supported(self.span, format!("this needs {N} operands")))
    }

    fn apply(&mut self, function: &'a Function, operands: &'a [Atomic]) -> Lowering<Value> {
        match function {
            Function::Builtin(builtin) => self.builtin(*builtin, operands),
            Function::DhCombineOf(_) => self.builtin(Builtin::DhCombine, operands),
            Function::Some(_) => {
                let option =
                    self.atomic(&operands[0]).and_then(|payload| self.storable(payload))?.some();
                Ok(Value { format: self.cx.within_limits(option.format, self.span)?, ..option })
            }
            Function::None(_) => Ok(Value::none()),
            Function::Uninterpreted(id) => self.uninterpreted(*id, operands),
            Function::Macro(id, indices) => self.expand(*id, indices, operands),
            Function::Construct { ty, .. } => {
                let format = Format::Named(self.cx.named_type(*ty, self.span)?);
                let Some((id, laid_out)) = self.cx.fields(&format) else {
                    unreachable!("only a struct has a constructor")
                };
                let DeclKind::Struct { fields, .. } = &self.cx.decl(*ty, self.span)?.kind else {
                    unreachable!("as above")
                };
                let parts = laid_out.into_iter().zip(fields);
                let parts = parts
                    .map(|(it, field)| {
                        (it.content, &field.ty, format!("the field `{}`", it.owl_name))
                    })
                    .collect();
                self.construct(Head::Product(Product::Struct(id)), parts, operands, format)
            }
            Function::Variant { ty, variant, .. } => {
                let (format, case, payload) = self.variant(*ty, *variant)?;
                self.construct(Head::Case(case), Vec::from_iter(payload), operands, format)
            }
            Function::IsVariant { ty, variant } => {
                let (_, case, _) = self.variant(*ty, *variant)?;
                self.is_case(&operands[0], case)
            }
            // Projections are for proofs alone.
            Function::Project { .. } => Ok(Value::UNIT),
        }
    }

    fn variant(
        &mut self,
        ty: MemberId,
        position: usize,
    ) -> Lowering<(Format, Case, Option<Part<'a>>)> {
        let format = Format::Named(self.cx.named_type(ty, self.span)?);
        let DeclKind::Enum { variants, .. } = &self.cx.decl(ty, self.span)?.kind else {
            unreachable!("only an enum has cases")
        };
        let mut cases = self.cx.cases(&format).into_iter().flatten();
        let (case, variant) = cases
            .find(|(_, case)| case.owl_name == variants[position].name)
            .expect("it is declared");
        let what = format!("the payload of `{}`", variant.owl_name);
        Ok((
            format,
            case,
            variants[position].payload.as_ref().map(|ty| (variant.content, ty, what)),
        ))
    }

    /// The checker lets a constructor take operands of any type, and then sees only the bytes. So
    /// does this.
    fn construct(
        &mut self,
        head: Head,
        declared: Vec<Part<'a>>,
        operands: &'a [Atomic],
        format: Format,
    ) -> Lowering<Value> {
        let mut parts = Vec::new();
        for ((content, ty, what), operand) in declared.iter().zip(operands) {
            if !self.cx.decls.is_ghost(ty) {
                let part = self.atomic(operand).and_then(|part| self.storable(part))?;
                let span = if self.scope.evidence.is_some() { operand.span } else { self.span };
                self.require_room(&part, content, what, span)?;
                parts.push((content, *ty, part));
            }
        }
        let fits = parts.iter().all(|(content, _, part)| match content {
            Content::Erased => part.format == Format::Unit,
            Content::Constant(bytes) if matches!(part.term, Term::Bytes(_)) => {
                part.term == Term::Bytes(bytes.clone())
            }
            _ => self.converts_safely(
                &part.format,
                part.may_release,
                content.stored().unwrap_or(&Format::PUBLIC),
            ),
        });
        if !fits {
            self.cx.require_injective(&format, self.span)?;
            let tag = if let Head::Case(case) = head { vec![case.tag] } else { Vec::new() };
            let strings = parts.into_iter().map(|(_, ty, part)| self.laid_out(part, ty));
            return Ok(Value::concat(
                [Ok(Value::literal(tag))].into_iter().chain(strings).collect::<Lowering<_>>()?,
            ));
        }
        let mut stored = Vec::new();
        for (content, _, part) in parts {
            match content {
                Content::Stored(format) => stored.push(self.convert(part, format)?.term),
                Content::Constant(bytes) if !matches!(part.term, Term::Bytes(_)) => {
                    let test = equal(self.public(part)?, Value::literal(bytes.clone()));
                    self.effect("fits", Effect::Require, [test.term], Format::Unit);
                }
                Content::Constant(_) | Content::Erased => {}
            }
        }
        Ok(Value::new(head.of(stored), format))
    }

    /// The bytes of a field or payload. If the checker gave it its type, a decoder will trust them
    /// to have that type's layout, and release what lies where the public fields should.
    fn laid_out(&mut self, part: Value, ty: &'a Type) -> Lowering<Value> {
        if self.cx.decls.leaves(ty).into_iter().any(|leaf| self.cx.decls.is_ghost(leaf)) {
            return not_supported(
                self.span,
                "this payload may be ghost, so it cannot hold a value of running code",
            );
        }
        if !self.cx.may_misfit(ty)? {
            return self.bytes(part);
        }
        let format = self.cx.format(ty)?;
        if let Some(length) = format.length() {
            let bytes = self.bytes(part).map(|bytes| self.settled("field", bytes))?;
            let test = Primitive::HasLength.of([bytes.term.clone(), Term::Int(length)]);
            self.effect("fits", Effect::Require, [test], Format::Unit);
            return Ok(bytes);
        }
        if !self.converts_safely(&part.format, part.may_release, &format) {
            return not_supported(
                self.span,
                "an option's length must be checked here: take it apart with `case` first",
            );
        }
        self.convert(part, &format).and_then(|option| self.bytes(option))
    }

    fn is_case(&mut self, operand: &'a Atomic, wanted: Case) -> Lowering<Value> {
        let value = self.atomic(operand)?;
        let Some(cases) = self
            .cx
            .cases(&value.format)
            .filter(|cases| cases.iter().any(|(case, _)| *case == wanted))
        else {
            let bytes = self.bytes(value)?;
            let tag = Value {
                term: Primitive::Slice.of([bytes.term, Term::Int(0), Term::Int(1)]),
                ..bytes
            };
            return Ok(equal(tag, Value::literal(vec![wanted.tag])));
        };
        let (span, subject) = (self.span, self.settled("subject", value).term);
        let arms = cases.into_iter().map(|(case, variant)| {
            self.arm(case, &variant.content, |_, _| {
                Ok(End::Return(span, boolean(Term::Bool(case == wanted))))
            })
        });
        let arms = arms.collect::<Lowering<_>>()?;
        self.joined(End::Branch(Branch { span, subject, arms }))
    }

    fn expand(
        &mut self,
        id: MemberId,
        arguments: &[IndexArg],
        operands: &'a [Atomic],
    ) -> Lowering<Value> {
        let decl = self.cx.decl(id, self.span)?;
        let DeclKind::Macro { indices, params, body, .. } = &decl.kind else {
            unreachable!("it is a macro")
        };
        let mut inner = Scope { decl: Some(decl), ..Scope::default() };
        let (sessions, parties): (Vec<&IndexArg>, Vec<_>) =
            arguments.iter().partition(|index| match index.role {
                IndexRole::Any => self.is_session(index.var),
                role => role == IndexRole::Session,
            });
        for (param, index) in
            indices.sessions.iter().zip(sessions).chain(indices.parties.iter().zip(parties))
        {
            inner.values.insert(*param, self.variable(index.var));
        }
        for (param, operand) in params.iter().zip(self.atomics(operands)?) {
            inner.values.insert(*param, self.settled(&decl.vars[param.0 as usize].name, operand));
        }
        let outer = std::mem::replace(&mut self.scope, inner);
        let value = self.atomic(body);
        self.scope = outer;
        // A short constant would lend the func's name to equal ones that have nothing to do with
        // it.
        if let Ok(Value { term, .. }) = &value
            && (matches!(term, Term::Compound(..))
                || matches!(term, Term::Bytes(it) if it.len() > 4))
        {
            self.funcs.entry(term.clone()).or_insert(id);
        }
        value
    }

    fn is_session(&self, var: owl_resolve::ir::Var) -> bool {
        match self.scope.decl.map(|decl| &decl.kind) {
            Some(DeclKind::Def(def)) => def.indices.sessions.contains(&var),
            Some(DeclKind::Macro { indices, .. }) => indices.sessions.contains(&var),
            _ => false,
        }
    }

    fn arithmetic(&mut self, primitive: Primitive, operands: Vec<Value>) -> Lowering<Value> {
        let bounds = [operands[0].bounds, operands[1].bounds];
        let terms =
            operands.into_iter().map(|operand| Ok(self.convert(operand, &Format::Int)?.term));
        let term = primitive.of(terms.collect::<Lowering<Vec<_>>>()?);
        let operation =
            if primitive == Primitive::Add { u64::checked_add } else { u64::checked_mul };
        Ok(Value::new(term, Format::Int).within(self.require_no_overflow(bounds, operation)?))
    }

    /// A primitive whose result has a fixed size, and is as secret as its operand.
    fn digest(
        &mut self,
        primitive: Primitive,
        operands: &'a [Atomic],
        size: LengthConstant,
    ) -> Lowering<Value> {
        let [operand] = self.keyed(primitive, operands)?;
        let format = Format::sized(operand.is_secret_bytes(), self.cx.unit.suite.size(size));
        Ok(Value::new(primitive.of([operand.term]), format))
    }

    /// On public booleans and integers these are machine operations; anything else is compared as
    /// bytes.
    fn logic(&mut self, builtin: Builtin, operands: &'a [Atomic]) -> Lowering<Value> {
        let values = self.atomics(operands)?;
        let (primitive, format) = match builtin {
            Builtin::And => (Primitive::Both, Format::Bool),
            Builtin::Not => (Primitive::Not, Format::Bool),
            _ => (Primitive::SameInt, Format::Int),
        };
        if values.iter().all(|value| {
            value.format == format && (format == Format::Bool || value.bounds.is_public)
        }) {
            return Ok(boolean(
                primitive.of(values.into_iter().map(|value| value.term).collect::<Vec<_>>()),
            ));
        }
        let mut strings =
            values.into_iter().map(|value| self.bytes(value)).collect::<Lowering<Vec<_>>>()?;
        let expected = match builtin {
            Builtin::And => Value::literal(vec![1, 1]),
            Builtin::Not => Value::literal(vec![0]),
            _ => strings.pop().unwrap_or(Value::UNIT),
        };
        Ok(equal(Value::concat(strings), expected))
    }

    fn builtin(&mut self, builtin: Builtin, operands: &'a [Atomic]) -> Lowering<Value> {
        match builtin {
            Builtin::BothFacts | Builtin::KdfDepth => Ok(Value::UNIT),
            Builtin::Zero => Ok(int(0)),
            Builtin::And | Builtin::Not | Builtin::Eq | Builtin::CheckNonce => {
                self.logic(builtin, operands)
            }
            Builtin::Plus => {
                self.atomics(operands).and_then(|values| self.arithmetic(Primitive::Add, values))
            }
            Builtin::Mult => self
                .atomics(operands)
                .and_then(|values| self.arithmetic(Primitive::Multiply, values)),
            Builtin::CipherLen | Builtin::PkCipherLen => {
                let values = vec![self.atomic(&operands[0])?, int(self.cx.overhead(builtin))];
                self.arithmetic(Primitive::Add, values)
            }
            Builtin::Length => {
                let [string] = self.strings(operands)?;
                let bounds = string.length().measured();
                Ok(Value::new(Primitive::Length.of([string.term]), Format::Int).within(bounds))
            }
            Builtin::Concat => self.string_list(operands).map(Value::concat),
            Builtin::Xor => {
                let [a, b] = self.strings(operands).map(|[a, b]| a.alike(b))?;
                let length = a.format.length().zip(b.format.length()).map(|(a, b)| a.min(b));
                let format = Format::Bytes { secret: a.is_secret_bytes(), length };
                let bounds = a.length().combined(b.length(), u64::min);
                Ok(Value::new(Primitive::Xor.of([a.term, b.term]), format).within(bounds))
            }
            Builtin::Crh => self.digest(Primitive::Hash, operands, LengthConstant::Crh),
            Builtin::PublicKey(kind) => {
                self.digest(HalfType::of(kind).primitive, operands, kind.description().length)
            }
            Builtin::IsGroupElem => {
                self.digest(Primitive::IsGroupElement, operands, LengthConstant::Tag)
            }
            Builtin::DhCombine => {
                let [element, key] = self.strings(operands)?;
                // An element of small order stops the def, for all to see.
                let element = self.public(element)?;
                self.require_keys(Primitive::DhCombine, [&element, &key])?;
                let format = Format::sized(true, self.cx.unit.suite.size(LengthConstant::Group));
                Ok(Value::new(Primitive::DhCombine.of([element.term, key.term]), format))
            }
            Builtin::IsSome => self.is_case(&operands[0], Case::SOME),
            Builtin::IsNone => self.is_case(&operands[0], Case::NONE),
        }
    }
}
