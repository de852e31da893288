//! A declaration as a flat list of marks, without spans, parentheses or the spelling of bound
//! variables.
//!
//! Two declarations are identical, as matching and completion require, exactly when their outlines
//! are equal.

use std::mem::{Discriminant, discriminant};

use rustc_hash::FxHashMap;

use crate::ir::*;

#[derive(Clone, Debug, PartialEq)]
enum Mark {
    Name(Discriminant<NameKind>),
    NameType(Discriminant<NameTypeKind>),
    Label(Discriminant<LabelKind>),
    Type(Discriminant<TypeKind>),
    Prop(Discriminant<PropKind>),
    Atomic(Discriminant<AtomicKind>),
    Function(Discriminant<Function>),
    Claim(Discriminant<Claim>),
    Number(u64),
    Bytes(Vec<u8>),
    Slice(Slice),
    /// Counted by the order of binding.
    Var(Option<u32>),
    Member(MemberId),
    /// `#t#`, which says nothing of what `t` is.
    LabelOf(MemberId),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Outline(Vec<Mark>);

impl Outline {
    pub fn of(kind: &DeclKind) -> Self {
        let mut writer = Writer::default();
        writer.declaration(kind);
        Self(writer.marks)
    }

    pub fn of_head(def: &Def) -> Self {
        let mut writer = Writer::default();
        writer.head(def);
        Self(writer.marks)
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    pub fn mentions(&self) -> impl Iterator<Item = MemberId> {
        self.0.iter().filter_map(|mark| if let Mark::Member(id) = mark { Some(*id) } else { None })
    }

    /// Whether they are equal, taking each member for the one that it `denotes`.
    pub fn is_identical(&self, other: &Self, denotes: impl Fn(MemberId) -> MemberId) -> bool {
        self.size() == other.size()
            && self.0.iter().zip(&other.0).all(|pair| match pair {
                (Mark::Member(a), Mark::Member(b)) | (Mark::LabelOf(a), Mark::LabelOf(b)) => {
                    denotes(*a) == denotes(*b)
                }
                (a, b) => a == b,
            })
    }
}

#[derive(Default)]
struct Writer {
    marks: Vec<Mark>,
    numbers: FxHashMap<Var, u32>,
    bound: u32,
}

impl Writer {
    fn mark(&mut self, mark: Mark) -> &mut Self {
        self.marks.push(mark);
        self
    }

    fn number(&mut self, number: usize) -> &mut Self {
        self.mark(Mark::Number(number as u64))
    }

    fn word(&mut self, word: &str) -> &mut Self {
        self.mark(Mark::Bytes(word.into()))
    }

    fn member(&mut self, id: &MemberId) -> &mut Self {
        self.mark(Mark::Member(*id))
    }

    fn each<T>(
        &mut self,
        items: &[T],
        write: impl for<'w> Fn(&'w mut Self, &T) -> &'w mut Self,
    ) -> &mut Self {
        items.iter().fold(self.number(items.len()), write)
    }

    fn bind(&mut self, var: &Var) -> &mut Self {
        self.numbers.insert(*var, self.bound);
        self.bound += 1;
        self
    }

    fn var(&mut self, var: &Var) -> &mut Self {
        self.mark(Mark::Var(self.numbers.get(var).copied()))
    }

    fn bind_all(&mut self, vars: &[Var]) -> &mut Self {
        self.each(vars, Self::bind)
    }

    fn bind_indices(&mut self, indices: &Indices) -> &mut Self {
        self.bind_all(&indices.sessions).bind_all(&indices.parties)
    }

    fn reference(&mut self, id: &MemberId, indices: &Indices, args: &[Atomic]) -> &mut Self {
        self.member(id)
            .each(&indices.sessions, Self::var)
            .each(&indices.parties, Self::var)
            .each(args, Self::atomic)
    }

    fn instance(&mut self, id: &MemberId, indices: &[IndexArg]) -> &mut Self {
        self.member(id)
            .each(indices, |writer, index| writer.number(index.role as usize).var(&index.var))
    }

    fn locality(&mut self, locality: &Locality) -> &mut Self {
        self.member(&locality.id).each(&locality.indices, Self::var)
    }

    fn field(&mut self, field: &Field) -> &mut Self {
        self.ty(&field.ty).bind(&field.var)
    }

    fn head(&mut self, def: &Def) -> &mut Self {
        self.bind_indices(&def.indices).locality(&def.locality)
    }

    /// The identifiers of a struct's fields are left out: they are entries of its body, and matched
    /// as those.
    fn declaration(&mut self, kind: &DeclKind) -> &mut Self {
        match kind {
            DeclKind::SetOption { .. } | DeclKind::StandsForAbstractType(_) => self,
            DeclKind::Locality { arity, .. } | DeclKind::UninterpretedFunc { arity, .. } => {
                self.number(*arity)
            }
            DeclKind::Name { indices, body, .. } => match body {
                NameBody::Abstract => self.bind_indices(indices),
                NameBody::Base { ty, localities } => {
                    self.bind_indices(indices).name_type(ty).each(localities, Self::locality)
                }
                NameBody::Abbreviation { params, target } => {
                    self.bind_indices(indices).bind_all(params).name(target)
                }
            },
            DeclKind::NameType { indices, params, body, .. } => {
                self.bind_indices(indices).bind_all(params).name_type(body)
            }
            DeclKind::Odh { indices, names, table, .. } => {
                self.bind_indices(indices).each(names, Self::name).table(table)
            }
            DeclKind::Counter { indices, locality, .. } => {
                self.bind_indices(indices).locality(locality)
            }
            DeclKind::Table { ty, locality, .. } => self.ty(ty).locality(locality),
            DeclKind::Corr { indices, values, from, to } => {
                self.bind_all(indices).bind_all(values).label(from).label(to)
            }
            DeclKind::CorrGroup { indices, values, labels } => {
                self.bind_all(indices).bind_all(values).each(labels, Self::label)
            }
            DeclKind::Type { indices, definition, .. } => {
                self.bind_all(indices).each(definition.as_slice(), Self::ty)
            }
            DeclKind::Struct { indices, fields, .. } => {
                self.bind_all(indices).each(fields, Self::field)
            }
            DeclKind::Enum { indices, variants, .. } => {
                self.bind_all(indices).each(variants, |writer, variant| {
                    writer.word(&variant.name).each(variant.payload.as_slice(), Self::ty)
                })
            }
            DeclKind::Macro { indices, params, body, .. } => {
                self.bind_indices(indices).bind_all(params).atomic(body)
            }
            DeclKind::Predicate { indices, params, body, .. } => {
                self.bind_all(indices).bind_all(params).prop(body)
            }
            DeclKind::Def(def) => {
                self.head(def).each(def.signature.as_slice(), |writer, signature| {
                    writer
                        .each(&signature.params, Self::field)
                        .prop(&signature.requires)
                        .ty(&signature.result)
                })
            }
            DeclKind::Goal(goal) => self.goal(goal),
        }
    }

    fn goal(&mut self, goal: &Goal) -> &mut Self {
        self.bind_indices(&goal.indices).each(goal.when.as_slice(), |writer, when| {
            writer.reference(&when.def, &when.indices, &[]).bind_all(&when.params);
            writer
                .each(when.variant.as_slice(), |writer, word| writer.word(word))
                .bind(&when.result)
        });
        self.mark(Mark::Claim(discriminant(&goal.claim)));
        match &goal.claim {
            Claim::SecretName(name) => self.name(name),
            Claim::SecretValue(value) => self.atomic(value),
            Claim::Holds(prop) | Claim::Once(prop) => self.prop(prop),
        }
        .prop(&goal.unless)
    }

    fn name(&mut self, name: &NameExpr) -> &mut Self {
        self.mark(Mark::Name(discriminant(&name.kind)));
        match &name.kind {
            NameKind::Declared { id, indices, args } => self.reference(id, indices, args),
            NameKind::Derived { slice, ty, inputs } => {
                self.mark(Mark::Slice(slice.clone())).name_type(ty).each(&inputs[..], Self::atomic)
            }
        }
    }

    fn name_type(&mut self, ty: &NameType) -> &mut Self {
        use NameTypeKind::*;
        self.mark(Mark::NameType(discriminant(&ty.kind)));
        match &ty.kind {
            Dh => self,
            Nonce(length) => self.number(*length as usize),
            Key(kind, payload) => self.number(*kind as usize).ty(payload),
            Aead { payload, aad, key, condition, counter, pattern } => {
                self.ty(payload).bind(aad).bind(key).prop(condition);
                self.member(counter).bind(&pattern.counter).atomic(&pattern.nonce)
            }
            Kdf(table) | DualKdf(table) => self.table(table),
            Named { id, indices, args } => self.reference(id, indices, args),
        }
    }

    fn table(&mut self, table: &KdfTable) -> &mut Self {
        self.bind_all(&table.binders).each(&table.cases, |writer, case| {
            writer.bind_all(&case.indices).prop(&case.condition);
            writer.each(&case.row, |writer, (strictness, ty)| {
                writer.number(*strictness as usize).name_type(ty)
            })
        })
    }

    fn label(&mut self, label: &Label) -> &mut Self {
        self.mark(Mark::Label(discriminant(&label.kind)));
        match &label.kind {
            LabelKind::Static | LabelKind::Adv | LabelKind::Top | LabelKind::Ghost => self,
            LabelKind::Name(name) => self.name(name),
            LabelKind::OfType(id) => self.mark(Mark::LabelOf(*id)),
            LabelKind::Join(labels) => self.each(labels, Self::label),
            LabelKind::Range(var, body) => self.bind(var).label(body),
        }
    }

    /// `Data<L, |L|>` is written as `Data<L>`.
    fn data_labels(&mut self, content: &Label, length: Option<&Label>) -> &mut Self {
        let (start, bound) = (self.marks.len(), self.bound);
        let middle = self.label(content).marks.len();
        self.bound = bound;
        length.into_iter().fold(&mut *self, Self::label);
        self.bound = bound;
        if self.marks[start..middle] == self.marks[middle..] {
            self.marks.truncate(middle);
        }
        self.word(">")
    }

    fn ty(&mut self, ty: &Type) -> &mut Self {
        use TypeKind::*;
        self.mark(Mark::Type(discriminant(&ty.kind)));
        match &*ty.kind {
            Unit | Ghost => self,
            Bool(label) => self.label(label),
            Data { content, length } => self.data_labels(content, length.as_ref()),
            Sized { content, length } => self.label(content).atomic(length),
            Const(bytes) => self.mark(Mark::Bytes(bytes.clone())),
            Option(inner) => self.ty(inner),
            Name(name) => self.name(name),
            PublicKey(kind, name) => self.number(*kind as usize).name(name),
            SharedSecret(first, second) => self.name(first).name(second),
            Refined { var, base, fact } => self.ty(base).bind(var).prop(fact),
            If(condition, then, otherwise) => self.prop(condition).ty(then).ty(otherwise),
            Exists(var, body) => self.bind(var).ty(body),
            Named { id, indices } => self.instance(id, indices),
        }
    }

    fn prop(&mut self, prop: &Prop) -> &mut Self {
        use PropKind::*;
        self.mark(Mark::Prop(discriminant(&prop.kind)));
        match &*prop.kind {
            True | False => self,
            Not(inner) => self.prop(inner),
            And(left, right) | Or(left, right) | Implies(left, right) | Iff(left, right) => {
                self.prop(left).prop(right)
            }
            Equal(left, right) => self.atomic(left).atomic(right),
            SameIndex(left, right) => self.var(left).var(right),
            Flows(from, to) => self.label(from).label(to),
            Let(var, value, body) => self.atomic(value).bind(var).prop(body),
            Forall(sort, var, body) | Exists(sort, var, body) => {
                self.number(*sort as usize).bind(var).prop(body)
            }
            Aad(name, value) => self.name(name).atomic(value),
            Honest(kind, name, value) => self.number(*kind as usize).name(name).atomic(value),
            Happened { def, indices, args } => self.reference(def, indices, args),
            InOdh(inputs) => self.each(inputs, Self::atomic),
            Predicate { id, indices, args } => {
                self.member(id).each(indices, Self::var).each(args, Self::atomic)
            }
        }
    }

    fn atomic(&mut self, atomic: &Atomic) -> &mut Self {
        use AtomicKind::*;
        self.mark(Mark::Atomic(discriminant(&atomic.kind)));
        match &atomic.kind {
            Var(var) => self.var(var),
            Unit => self,
            Bool(value) => self.number((*value).into()),
            Int(value) => self.mark(Mark::Number(*value)),
            Bytes(bytes) => self.mark(Mark::Bytes(bytes.clone())),
            Length(constant) => self.number(*constant as usize),
            Get(name) => self.name(name),
            GetPublicKey(kind, name) => self.number(*kind as usize).name(name),
            Gkdf(slice, inputs) => {
                self.mark(Mark::Slice(slice.clone())).each(&inputs[..], Self::atomic)
            }
            Apply(function, args) => self.function(function).each(args, Self::atomic),
        }
    }

    fn function(&mut self, function: &Function) -> &mut Self {
        self.mark(Mark::Function(discriminant(function)));
        match function {
            Function::Builtin(builtin) => self.word(builtin.description().word),
            Function::Some(ty) | Function::None(ty) => self.each(ty.as_slice(), Self::ty),
            Function::DhCombineOf(names) => self.each(&names[..], Self::name),
            Function::Uninterpreted(id) => self.member(id),
            Function::Macro(id, indices) | Function::Construct { ty: id, indices } => {
                self.instance(id, indices)
            }
            Function::Project { ty, field: position, indices }
            | Function::Variant { ty, variant: position, indices } => {
                self.instance(ty, indices).number(*position)
            }
            Function::IsVariant { ty, variant } => self.member(ty).number(*variant),
        }
    }
}
