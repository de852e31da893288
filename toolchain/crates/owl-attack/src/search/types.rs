//! What a type says of a value at run time: how it is decoded, and when a value is of the type.

use owl_resolve::ir::{DeclKind, Field, MemberId, Type, TypeKind, Variant};

use super::phrases::{Scope, Translator};
use super::term::{Form, Op, Reading, Sort, Term};
use crate::model::Format;

/// A format with more combinations of variants than this is not searched in full.
const MOST_SHAPES: usize = 256;

/// What a named type is.
pub enum Definition<'m> {
    Alias(&'m Type),
    Struct(MemberId, &'m [Field]),
    Enum(MemberId, &'m [Variant]),
    Abstract,
}

impl<'m> Translator<'m> {
    /// The definition of the type `id`, and the scope that gives its indices.
    pub fn definition(
        &mut self,
        scope: Scope,
        id: MemberId,
        at: &[Term],
    ) -> (Scope, Definition<'m>) {
        let Some(decl) = self.model.decl(id) else { return (scope, Definition::Abstract) };
        let (indices, definition) = match &decl.kind {
            DeclKind::Type { indices, definition: Some(ty), .. } => {
                (indices, Definition::Alias(ty))
            }
            DeclKind::Struct { indices, fields, .. } => (indices, Definition::Struct(id, fields)),
            DeclKind::Enum { indices, variants, .. } => (indices, Definition::Enum(id, variants)),
            _ => return (scope, Definition::Abstract),
        };
        (self.enter(decl, indices.iter().copied(), at), definition)
    }

    /// A variable, with the format's length if it has one.
    fn blank(&mut self, format: &Format, bound: bool) -> Term {
        let length = match format {
            Format::Constant(bytes) => return self.store.bytes(bytes),
            Format::Unit => return self.unit(),
            Format::Ghost => None,
            _ => self.model.size_of(format).bytes(),
        };
        self.store.leaf(Op::Var { sort: Sort::Bytes, bound }, length)
    }

    /// The pattern of a struct. If a field before the last has no known length, the pattern takes
    /// the fields of the struct that it meets, as a program does with one in memory.
    fn struct_pattern(&mut self, ty: MemberId, fields: &[Term]) -> Term {
        let parsed = self.record(ty, fields, Reading::Parsed);
        let lengths = self.store.args(parsed).iter().map(|&field| self.store.length(field));
        let mut on_the_wire = lengths.filter(|&length| length != Some(0)).rev().skip(1);
        if on_the_wire.all(|it| it.is_some()) {
            parsed
        } else {
            self.record(ty, fields, Reading::Held)
        }
    }

    /// A struct's pattern with one variable for each field.
    pub fn outline(&mut self, ty: MemberId, bound: bool) -> Option<Term> {
        let formats = self.model.fields(ty)?.iter().map(|field| self.model.format(&field.ty));
        let fields =
            Vec::from_iter(formats.collect::<Vec<_>>().iter().map(|it| self.blank(it, bound)));
        Some(self.struct_pattern(ty, &fields))
    }

    /// The patterns of which bytes must fit one to be decoded.
    pub fn shapes(&mut self, format: &Format, bound: bool) -> Vec<Term> {
        if !self.store.budget.spend(1) {
            return Vec::new();
        }
        let model = self.model;
        match format {
            Format::Bool => vec![self.boolean(false), self.boolean(true)],
            Format::Option(payload) => {
                let payloads = self.shapes(payload, bound).into_iter().map(Some);
                payloads.chain([None]).map(|it| self.option(it, Reading::Parsed)).collect()
            }
            Format::Named(id) if let Some(variants) = model.variants(*id) => {
                let mut shapes = Vec::new();
                for (place, variant) in variants.iter().enumerate() {
                    let format =
                        variant.payload.as_ref().map_or(Format::Unit, |it| model.format(it));
                    for payload in self.shapes(&format, bound) {
                        shapes.extend(self.variant(*id, place, Some(payload), Reading::Parsed));
                    }
                }
                shapes
            }
            Format::Named(id) => {
                let mut rows = vec![Vec::new()];
                for field in model.fields(*id).unwrap_or_default() {
                    let shapes = self.shapes(&model.format(&field.ty), bound);
                    let longer = |row: &Vec<Term>| {
                        Vec::from_iter(shapes.iter().map(|&shape| [&row[..], &[shape]].concat()))
                    };
                    rows = rows.iter().flat_map(longer).collect();
                    if rows.len() > MOST_SHAPES {
                        self.gap.get_or_insert("a struct with very many combinations of variants");
                        rows.truncate(MOST_SHAPES);
                    }
                }
                rows.iter().map(|row| self.struct_pattern(*id, row)).collect()
            }
            Format::Ghost
            | Format::Unit
            | Format::Constant(_)
            | Format::Bytes(_)
            | Format::Undecodable => vec![self.blank(format, bound)],
        }
    }

    /// The one value of a type such as `Name(n)`.
    pub fn singleton(&mut self, scope: Scope, ty: &'m Type) -> Option<Term> {
        Some(match &*ty.kind {
            TypeKind::Unit => self.unit(),
            TypeKind::Const(bytes) => self.store.bytes(bytes),
            TypeKind::Name(name) => self.name(scope, name),
            TypeKind::PublicKey(kind, name) => {
                let secret = self.name(scope, name);
                self.store.public_key(*kind, secret)
            }
            TypeKind::SharedSecret(a, b) => self.shared_secret(scope, a, b),
            _ => return None,
        })
    }

    /// That the value is of the type. Labels play no part: what they call public is published.
    pub fn belongs(&mut self, scope: Scope, value: Term, ty: &'m Type) -> Term {
        match &*ty.kind {
            _ if !self.store.budget.spend(1) => self.store.truth(true),
            TypeKind::Ghost | TypeKind::Data { .. } => self.store.truth(true),
            TypeKind::Unit
            | TypeKind::Const(_)
            | TypeKind::Name(_)
            | TypeKind::PublicKey(..)
            | TypeKind::SharedSecret(..) => {
                let only = self.singleton(scope, ty).unwrap_or(value);
                self.store.equal(value, only)
            }
            TypeKind::Bool(_) => {
                let constants = [self.boolean(false), self.boolean(true)];
                let cases = constants.map(|constant| self.store.equal(value, constant));
                self.store.or(&cases)
            }
            TypeKind::Sized { length, .. } => {
                let (found, wanted) = (self.store.length_of(value), self.atomic(scope, length));
                self.store.equal(found, wanted)
            }
            TypeKind::Option(payload) => {
                let cases = [(Form::Option(false), None), (Form::Option(true), Some(payload))];
                self.belongs_to_one(scope, value, &cases)
            }
            TypeKind::Refined { var, base, fact } => {
                self.set(scope, *var, value);
                let both = [self.belongs(scope, value, base), self.prop(scope, fact)];
                self.store.and(&both)
            }
            TypeKind::If(condition, yes, no) => {
                let condition = self.prop(scope, condition);
                let (yes, no) = (self.belongs(scope, value, yes), self.belongs(scope, value, no));
                self.store.choice(condition, yes, no)
            }
            TypeKind::Exists(var, inner) => {
                let vars = self.quantify_indices(scope, &[*var]);
                let body = self.belongs(scope, value, inner);
                self.store.exists(&vars, body)
            }
            TypeKind::Named { id, indices } => {
                let at = self.index_args(scope, indices);
                match self.definition(scope, *id, &at) {
                    (_, Definition::Abstract) => self.store.truth(true),
                    (inner, Definition::Alias(ty)) => self.belongs(inner, value, ty),
                    (inner, Definition::Struct(id, fields)) => {
                        self.is_struct(inner, value, id, fields)
                    }
                    (inner, Definition::Enum(id, variants)) => {
                        let cases = variants.iter().enumerate();
                        let cases =
                            cases.map(|(at, it)| (Form::Variant(id, at), it.payload.as_ref()));
                        self.belongs_to_one(inner, value, &Vec::from_iter(cases))
                    }
                }
            }
        }
    }

    fn is_struct(&mut self, scope: Scope, value: Term, id: MemberId, fields: &'m [Field]) -> Term {
        let pattern = if self.fields(value, id).is_some() { None } else { self.outline(id, true) };
        let values = self.fields(pattern.unwrap_or(value), id).unwrap_or_default();
        let all = self.all_belong(scope, &values, fields);
        pattern.map_or(all, |pattern| self.store.fits(value, pattern, all))
    }

    /// That each value is of its field's type. Each field then stands for its value.
    pub fn all_belong(&mut self, scope: Scope, values: &[Term], fields: &'m [Field]) -> Term {
        let mut all = Vec::new();
        for (field, &value) in fields.iter().zip(values) {
            all.push(self.belongs(scope, value, &field.ty));
            self.set(scope, field.var, value);
        }
        self.store.and(&all)
    }

    /// The value of this form, which is a variant or an option, with this payload.
    pub fn case(&mut self, form: Form, payload: Option<Term>, reading: Reading) -> Option<Term> {
        match form {
            Form::Variant(id, place) => self.variant(id, place, payload, reading),
            Form::Option(is_some) => Some(self.option(payload.filter(|_| is_some), reading)),
            Form::Struct(_) | Form::Packed => None,
        }
    }

    fn belongs_to_one(
        &mut self,
        scope: Scope,
        value: Term,
        cases: &[(Form, Option<&'m Type>)],
    ) -> Term {
        let (known, mut formulas) = (self.store.parts_of(value), Vec::new());
        for &(form, ty) in cases {
            let held =
                known.as_ref().filter(|(found, _)| *found == form).map(|(_, parts)| parts[1]);
            let payload = held.unwrap_or_else(|| self.bound(Sort::Bytes));
            let body = match ty {
                Some(ty) => self.belongs(scope, payload, ty),
                None => self.store.truth(true),
            };
            if held.is_some() {
                return body;
            }
            let pattern = self.case(form, Some(payload), Reading::Parsed);
            formulas.extend(pattern.map(|pattern| self.store.fits(value, pattern, body)));
        }
        self.store.or(&formulas)
    }
}
