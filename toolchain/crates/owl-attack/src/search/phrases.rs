//! Atomic expressions and names, as terms.

use owl_layout::{NONE, SOME, tag_at};
use owl_resolve::ir::{
    Atomic, AtomicKind, Builtin, Decl, DeclKind, Function, IndexArg, Indices, MemberId, NameBody,
    NameExpr, NameKind, NameType, NameTypeKind, Slice, Var,
};
use rustc_hash::FxHashMap;

use super::formula::Logic;
use super::primitives::Crypto;
use super::term::{Form, Op, Reading, Sort, Store, Term};
use crate::model::{Format, Model, PKE_OVERHEAD};

/// The values of one use of a declaration's variables.
#[derive(Clone, Copy, Debug)]
pub struct Scope(usize);

/// Turns the pure phrases of a program into terms.
pub struct Translator<'m> {
    pub model: &'m Model<'m>,
    pub store: Store<'m>,
    /// Each binder has its own variable, so a later value may overwrite an earlier one.
    scopes: Vec<(&'m Decl, FxHashMap<Var, Term>)>,
    /// What must hold for the terms that were just made to have their meaning.
    pub definitions: Vec<Term>,

    /// Inside a proposition: each value of which a field was taken, with the struct's pattern.
    pub projections: Option<Vec<(Term, Term)>>,
    /// The variable for the run in which each `happened` did, if that matters.
    pub occasion: Option<Term>,
    /// Whether the present proposition is one that an attack would break.
    pub is_claim: bool,
    /// The first thing met that the search does not model.
    pub gap: Option<&'static str>,
}

impl<'m> Translator<'m> {
    pub fn new(store: Store<'m>) -> Self {
        let (scopes, definitions, projections, occasion, is_claim, gap) = Default::default();
        Self {
            model: store.model,
            store,
            scopes,
            definitions,
            projections,
            occasion,
            is_claim,
            gap,
        }
    }

    /// A scope of `decl`, in which `vars` have `values`.
    pub fn enter(
        &mut self,
        decl: &'m Decl,
        vars: impl IntoIterator<Item = Var>,
        values: &[Term],
    ) -> Scope {
        self.store.budget.spend(4);
        self.scopes.push((decl, vars.into_iter().zip(values.iter().copied()).collect()));
        Scope(self.scopes.len() - 1)
    }

    /// Forgets all scopes.
    pub fn leave_all(&mut self) {
        self.scopes.clear();
    }

    pub fn decl(&self, scope: Scope) -> &'m Decl {
        self.scopes[scope.0].0
    }

    pub fn set(&mut self, scope: Scope, var: Var, value: Term) {
        self.scopes[scope.0].1.insert(var, value);
    }

    pub fn get(&mut self, scope: Scope, var: Var) -> Term {
        let value = self.scopes[scope.0].1.get(&var).copied();
        value.unwrap_or_else(|| self.unknown("a variable that has no value at run time"))
    }

    /// The variables that stand for indices, with their values, in the order of their binders.
    pub fn indices_in(&self, scope: Scope) -> Vec<(Var, Term)> {
        let store = &self.store;
        let is_index =
            |it| matches!(store.op(it), Op::Index(_) | Op::Var { sort: Sort::Index, bound: false });
        let values =
            self.scopes[scope.0].1.iter().map(|(&var, &value)| (var, store.resolve(value)));
        let mut indices = Vec::from_iter(values.filter(|&(_, value)| is_index(value)));
        indices.sort_by_key(|&(var, _)| var.0);
        indices
    }

    /// The base names that a key of this name type gives away, as far as they are known yet.
    pub fn protected(&mut self, scope: Scope, ty: &NameType) -> Vec<Term> {
        let indices = self.indices_in(scope);
        self.store.protected(ty, &indices).unwrap_or_default()
    }

    pub fn get_all(&mut self, scope: Scope, vars: impl IntoIterator<Item = Var>) -> Vec<Term> {
        vars.into_iter().map(|var| self.get(scope, var)).collect()
    }

    pub fn index_args(&mut self, scope: Scope, indices: &[IndexArg]) -> Vec<Term> {
        self.get_all(scope, indices.iter().map(|index| index.var))
    }

    /// The indices and then the arguments of a use of a declaration.
    pub fn operands(&mut self, scope: Scope, indices: &Indices, args: &'m [Atomic]) -> Vec<Term> {
        [self.get_all(scope, indices.all()), self.atomics(scope, args)].concat()
    }

    /// Notes that the search is incomplete, and gives a value to go on with.
    pub fn unknown(&mut self, what: &'static str) -> Term {
        self.gap.get_or_insert(what);
        self.store.var(Sort::Bytes, None)
    }

    pub fn unit(&mut self) -> Term {
        self.store.bytes(&[])
    }

    pub fn boolean(&mut self, value: bool) -> Term {
        self.store.bytes(&[value.into()])
    }

    pub fn atomics(&mut self, scope: Scope, atomics: &'m [Atomic]) -> Vec<Term> {
        atomics.iter().map(|atomic| self.atomic(scope, atomic)).collect()
    }

    pub fn atomic(&mut self, scope: Scope, atomic: &'m Atomic) -> Term {
        if !self.store.budget.spend(1) {
            return self.unit();
        }
        match &atomic.kind {
            AtomicKind::Var(var) => self.get(scope, *var),
            AtomicKind::Unit => self.unit(),
            AtomicKind::Bool(value) => self.boolean(*value),
            AtomicKind::Int(value) => self.store.number(*value),
            AtomicKind::Bytes(bytes) => self.store.bytes(bytes),
            AtomicKind::Length(constant) => self.store.number(self.model.size(*constant)),
            AtomicKind::Get(name) => self.name(scope, name),
            AtomicKind::GetPublicKey(kind, name) => {
                let secret = self.name(scope, name);
                self.store.public_key(*kind, secret)
            }
            AtomicKind::Gkdf(slice, inputs) => self.kdf(scope, slice, &inputs[..]),
            AtomicKind::Apply(function, args) => match self.test(scope, atomic) {
                Some(test) => self.outcome(test),
                None => {
                    let args = self.atomics(scope, args);
                    self.application(scope, function, &args)
                }
            },
        }
    }

    pub fn kdf(&mut self, scope: Scope, slice: &Slice, inputs: &'m [Atomic]) -> Term {
        let ((offset, length), inputs) = (self.model.extent(slice), self.atomics(scope, inputs));
        self.store.apply(Crypto::Kdf { offset, length }, &inputs)
    }

    /// The formula that says that the value is `true`.
    pub fn condition(&mut self, scope: Scope, atomic: &'m Atomic) -> Term {
        if let AtomicKind::Apply(Function::Macro(id, indices), args) = &atomic.kind {
            let args = self.atomics(scope, args);
            if let Some((inner, body)) = self.expand_macro(scope, *id, indices, &args) {
                return self.condition(inner, body);
            }
        }
        self.test(scope, atomic).unwrap_or_else(|| {
            let (value, truth) = (self.atomic(scope, atomic), self.boolean(true));
            self.store.equal(value, truth)
        })
    }

    /// The formula of a function that gives a Boolean.
    fn test(&mut self, scope: Scope, atomic: &'m Atomic) -> Option<Term> {
        let AtomicKind::Apply(function, args) = &atomic.kind else { return None };
        let tag = match (function, &args[..]) {
            (Function::Builtin(Builtin::And), [a, b]) => {
                let both = [self.condition(scope, a), self.condition(scope, b)];
                return Some(self.store.and(&both));
            }
            (Function::Builtin(Builtin::Not), [a]) => {
                let inner = self.condition(scope, a);
                return Some(self.store.not(inner));
            }
            (Function::Builtin(Builtin::Eq | Builtin::CheckNonce), [a, b]) => {
                let (a, b) = (self.atomic(scope, a), self.atomic(scope, b));
                return Some(self.store.equal(a, b));
            }
            (Function::Builtin(Builtin::IsGroupElem), [a]) => {
                let value = self.atomic(scope, a);
                return Some(self.store.formula(Logic::Element, &[value]));
            }
            (Function::Builtin(Builtin::IsSome), _) => tag_at(SOME),
            (Function::Builtin(Builtin::IsNone), _) => tag_at(NONE),
            (Function::IsVariant { ty, variant }, _) => self.model.tag(*ty, *variant)?,
            _ => return None,
        };
        let value = self.atomic(scope, args.first()?);
        let parts = [self.store.bytes(&[tag]), self.bound(Sort::Bytes)];
        let (pattern, truth) = (self.store.concat(&parts), self.store.truth(true));
        Some(self.store.fits(value, pattern, truth))
    }

    pub fn bound(&mut self, sort: Sort) -> Term {
        self.store.leaf(Op::Var { sort, bound: true }, None)
    }

    /// The Boolean that is true when the formula is.
    fn outcome(&mut self, test: Term) -> Term {
        if let Some(value) = self.store.as_truth(test) {
            return self.boolean(value);
        }
        let result = self.store.var(Sort::Bytes, Some(1));
        let cases = [true, false].map(|value| {
            let constant = self.boolean(value);
            let both = [self.store.equal(result, constant), self.store.signed(test, value)];
            self.store.and(&both)
        });
        let definition = self.store.or(&cases);
        self.definitions.push(definition);
        result
    }

    fn expand_macro(
        &mut self,
        scope: Scope,
        id: MemberId,
        at: &[IndexArg],
        args: &[Term],
    ) -> Option<(Scope, &'m Atomic)> {
        let decl = self.model.decl(id)?;
        let DeclKind::Macro { indices, params, body, .. } = &decl.kind else { return None };
        let values = [&self.index_args(scope, at), args].concat();
        Some((self.enter(decl, indices.all().chain(params.iter().copied()), &values), body))
    }

    fn application(&mut self, scope: Scope, function: &'m Function, args: &[Term]) -> Term {
        let value = match function {
            Function::Builtin(builtin) => Some(self.builtin(*builtin, args)),
            Function::Some(_) | Function::None(_) => {
                Some(self.option(args.first().copied(), Reading::Made))
            }
            Function::DhCombineOf(_) => Some(self.store.apply(Crypto::Dh, args)),
            Function::Uninterpreted(id) => Some(self.store.apply(Crypto::Uninterpreted(*id), args)),
            Function::Macro(id, indices) => self
                .expand_macro(scope, *id, indices, args)
                .map(|(inner, body)| self.atomic(inner, body)),
            Function::Construct { ty, .. } => Some(self.record(*ty, args, Reading::Made)),
            Function::Project { ty, field, .. } => self.project(args[0], *ty, *field),
            Function::Variant { ty, variant, .. } => {
                self.variant(*ty, *variant, args.first().copied(), Reading::Made)
            }
            Function::IsVariant { .. } => None,
        };
        value.unwrap_or_else(|| self.unknown("a function that has no meaning at run time"))
    }

    fn builtin(&mut self, builtin: Builtin, args: &[Term]) -> Term {
        match builtin {
            Builtin::BothFacts => self.unit(),
            Builtin::Zero => self.store.number(0),
            Builtin::KdfDepth => self.store.make(Op::Depth, args),
            Builtin::Plus => self.arithmetic(Op::Plus, args),
            Builtin::Mult => self.arithmetic(Op::Times, args),
            Builtin::CipherLen | Builtin::PkCipherLen => {
                let is_symmetric = builtin == Builtin::CipherLen;
                let more = if is_symmetric { self.model.cipher_overhead } else { PKE_OVERHEAD };
                let more = self.store.number(more);
                self.arithmetic(Op::Plus, &[args[0], more])
            }
            Builtin::Length => self.store.length_of(args[0]),
            Builtin::Concat => self.store.concat(args),
            Builtin::Xor => self.xor(args[0], args[1]),
            Builtin::Crh => self.store.apply(Crypto::Crh, args),
            Builtin::DhCombine => self.store.apply(Crypto::Dh, args),
            Builtin::PublicKey(kind) => self.store.public_key(kind, args[0]),
            Builtin::And
            | Builtin::Not
            | Builtin::Eq
            | Builtin::CheckNonce
            | Builtin::IsGroupElem
            | Builtin::IsSome
            | Builtin::IsNone => self.unknown("a test with the wrong number of arguments"),
        }
    }

    fn arithmetic(&mut self, op: Op, args: &[Term]) -> Term {
        let is_number = |&arg: &Term| self.store.is_number(arg) || self.store.is_bound_var(arg);
        if !args.iter().all(is_number) {
            self.gap.get_or_insert("arithmetic on bytes");
        }
        self.store.make(op, args)
    }

    /// The longer operand is cut.  Under a quantifier, unknown lengths are taken to be equal.
    fn xor(&mut self, a: Term, b: Term) -> Term {
        let operands = match (self.store.length(a), self.store.length(b)) {
            (Some(first), Some(second)) if first == second => [a, b],
            (Some(first), Some(second)) => {
                let cut = Op::Slice { start: 0, length: first.min(second) };
                [a, b].map(|operand| self.store.make(cut, &[operand]))
            }
            _ if !self.store.has_bound_var(a) && !self.store.has_bound_var(b) => {
                self.common_starts(a, b)
            }
            (Some(_), None) => [a, b],
            (None, _) => [b, a],
        };
        self.store.apply(Crypto::Xor, &operands)
    }

    /// As much of the start of each as the shorter has.
    fn common_starts(&mut self, a: Term, b: Term) -> [Term; 2] {
        let store = &mut self.store;
        let lengths = [a, b].map(|it| store.length_of(it));
        if store.same(lengths[0], lengths[1]) {
            return [a, b];
        }
        let [first, second, first_rest, second_rest] =
            [(); 4].map(|()| store.var(Sort::Bytes, None));
        let lengths = [first, second].map(|it| store.length_of(it));
        let wholes = [[first, first_rest], [second, second_rest]].map(|it| store.concat(&it));
        let is_whole = [first_rest, second_rest].map(|it| store.has_length(it, 0));
        self.definitions.extend([
            store.equation(a, wholes[0]),
            store.equation(b, wholes[1]),
            store.equation(lengths[0], lengths[1]),
            store.or(&is_whole),
        ]);
        [first, second]
    }

    fn project(&mut self, value: Term, ty: MemberId, field: usize) -> Option<Term> {
        if let Some(fields) = self.fields(value, ty) {
            return fields.get(field).copied();
        }
        let pattern = self.outline(ty, self.projections.is_some())?;
        match &mut self.projections {
            Some(projections) => projections.push((value, pattern)),
            None => {
                let definition = self.store.equal(value, pattern);
                self.definitions.push(definition);
            }
        }
        self.fields(pattern, ty)?.get(field).copied()
    }

    /// The value of a name.
    pub fn name(&mut self, scope: Scope, name: &'m NameExpr) -> Term {
        match self.follow(scope, name) {
            (scope, NameKind::Derived { slice, inputs, .. }) => self.kdf(scope, slice, &inputs[..]),
            (scope, NameKind::Declared { id, indices, .. }) => {
                let indices = self.get_all(scope, indices.all());
                self.store.name(*id, &indices)
            }
        }
    }

    /// The base name or the derived name that this one abbreviates.
    fn follow(&mut self, scope: Scope, name: &'m NameExpr) -> (Scope, &'m NameKind) {
        if let NameKind::Declared { id, indices, args } = &name.kind
            && let Some(decl) = self.model.decl(*id)
            && let DeclKind::Name { indices: binders, body, .. } = &decl.kind
            && let NameBody::Abbreviation { params, target } = body
        {
            let values = self.operands(scope, indices, args);
            let inner = self.enter(decl, binders.all().chain(params.iter().copied()), &values);
            return self.follow(inner, target);
        }
        (scope, &name.kind)
    }

    /// The name type of a name, with abbreviations expanded. An abstract name has none.
    pub fn type_of(&mut self, scope: Scope, name: &'m NameExpr) -> Option<NameTypeIn<'m>> {
        match self.follow(scope, name) {
            (scope, NameKind::Derived { ty, .. }) => Some(self.expand(scope, ty)),
            (scope, NameKind::Declared { id, indices, .. }) => {
                let indices = self.get_all(scope, indices.all());
                self.declared_type(*id, &indices)
            }
        }
    }

    pub fn declared_type(&mut self, id: MemberId, at: &[Term]) -> Option<NameTypeIn<'m>> {
        let decl = self.model.decl(id)?;
        let DeclKind::Name { indices, body: NameBody::Base { ty, .. }, .. } = &decl.kind else {
            return None;
        };
        let scope = self.enter(decl, indices.all(), at);
        Some(self.expand(scope, ty))
    }

    pub fn expand(&mut self, scope: Scope, ty: &'m NameType) -> NameTypeIn<'m> {
        if let NameTypeKind::Named { id, indices, args } = &ty.kind
            && let Some(decl) = self.model.decl(*id)
            && let DeclKind::NameType { indices: binders, params, body, .. } = &decl.kind
        {
            let values = self.operands(scope, indices, args);
            let inner = self.enter(decl, binders.all().chain(params.iter().copied()), &values);
            return self.expand(inner, body);
        }
        (scope, &ty.kind)
    }

    /// A struct. Its ghost fields take no bytes.
    pub fn record(&mut self, ty: MemberId, values: &[Term], reading: Reading) -> Term {
        let fields = self.model.fields(ty).unwrap_or_default().iter().zip(values);
        let parts: Vec<_> = fields
            .map(|(field, &value)| self.stored(&self.model.format(&field.ty), value))
            .collect();
        self.store.make(Op::Value(Form::Struct(ty), reading), &parts)
    }

    pub fn variant(
        &mut self,
        ty: MemberId,
        variant: usize,
        payload: Option<Term>,
        reading: Reading,
    ) -> Option<Term> {
        let tag = self.store.bytes(&[self.model.tag(ty, variant)?]);
        let payload = match self.model.variants(ty)?[variant].payload.as_ref().zip(payload) {
            Some((ty, payload)) => self.stored(&self.model.format(ty), payload),
            None => self.unit(),
        };
        Some(self.store.make(Op::Value(Form::Variant(ty, variant), reading), &[tag, payload]))
    }

    pub fn option(&mut self, payload: Option<Term>, reading: Reading) -> Term {
        let tag = self.store.bytes(&[tag_at(if payload.is_some() { SOME } else { NONE })]);
        let head = Op::Value(Form::Option(payload.is_some()), reading);
        let payload = payload.unwrap_or_else(|| self.unit());
        self.store.make(head, &[tag, payload])
    }

    pub fn packed(&mut self, value: Term, index: Term, reading: Reading) -> Term {
        let hidden = self.store.make(Op::Ghost, &[index]);
        self.store.make(Op::Value(Form::Packed, reading), &[value, hidden])
    }

    fn stored(&mut self, format: &Format, value: Term) -> Term {
        if *format == Format::Ghost { self.store.make(Op::Ghost, &[value]) } else { value }
    }

    /// The fields of a value that is known to be such a struct.
    pub fn fields(&self, value: Term, ty: MemberId) -> Option<Vec<Term>> {
        self.store.parts_of(value).filter(|(form, _)| *form == Form::Struct(ty)).map(|it| it.1)
    }
}

/// A name type that is no abbreviation, with the scope of its variables.
pub type NameTypeIn<'m> = (Scope, &'m NameTypeKind);

impl Store<'_> {
    /// The form of a struct, an enum or an option, and its arguments with their ghosts unwrapped.
    pub fn parts_of(&self, value: Term) -> Option<(Form, Vec<Term>)> {
        let Op::Value(form, _) = self.op(value) else { return None };
        if form == Form::Packed {
            return self.parts_of(self.args(value)[0]);
        }
        let open =
            |&part: &Term| if self.op(part) == Op::Ghost { self.args(part)[0] } else { part };
        Some((form, self.args(value).iter().map(open).collect()))
    }
}
