//! The names that a label or a type stands for, before any value is known.
//!
//! A derived name depends on values, so it is known here only by the base names that go into it.

use std::cell::Cell;
use std::collections::BTreeSet;

use owl_resolve::ir::{
    Atomic, AtomicKind, DeclKind, Function, KdfTable, Keyword, Label, LabelKind, MemberId,
    NameBody, NameExpr, NameKind, NameType, NameTypeKind, Strictness, Type, TypeKind, Var,
};
use rustc_hash::FxHashMap;

use super::{Model, TooManyInstances};
use crate::plan::{Index, Name};

/// The parts of declarations that may be visited for one model. It takes about a second.
const MOST_VISITS: u32 = 3_000_000;

pub(super) type Listing<T = ()> = Result<T, TooManyInstances>;

/// What a label joins, besides `static` and `adv`.
#[derive(Clone, Debug, Default)]
pub(super) struct Atoms {
    pub names: BTreeSet<Name>,
    pub derived: Vec<Derived>,
    pub top: bool,
    pub ghost: bool,
}

/// What may be true of a derived name, whatever the values of its variables.
#[derive(Clone, Debug)]
pub(super) struct Derived {
    /// The base names that its secrecy may rest on.
    pub roots: BTreeSet<Name>,
    /// An input is a variable, so it may be public.
    pub is_open: bool,
    pub may_be_public: bool,
    pub may_be_strict: bool,
    /// All that it may protect.
    pub protects: Atoms,
}

/// The base names that a value is made from.
#[derive(Clone, Debug, Default)]
struct Roots {
    names: BTreeSet<Name>,
    is_open: bool,
}

/// A value variable that is not listed may hold anything.
#[derive(Clone, Debug, Default)]
pub(super) struct Scope {
    indices: FxHashMap<Var, Index>,
    values: FxHashMap<Var, Roots>,
}

impl Scope {
    pub fn of(vars: impl IntoIterator<Item = Var>, indices: &[Index]) -> Self {
        Self::default().with(vars, indices)
    }

    fn with(&self, vars: impl IntoIterator<Item = Var>, indices: &[Index]) -> Self {
        let mut scope = self.clone();
        scope.indices.extend(vars.into_iter().zip(indices.iter().copied()));
        scope
    }

    fn lookup(&self, vars: impl IntoIterator<Item = Var>) -> Vec<Index> {
        vars.into_iter().map(|var| self.indices.get(&var).copied().unwrap_or(0)).collect()
    }
}

pub(super) struct Lister<'m, 'p> {
    model: &'m Model<'p>,
    visits: Cell<u32>,
    /// A table may mention a name that is derived from its own key.
    is_in_table: Cell<bool>,
}

impl<'m, 'p> Lister<'m, 'p> {
    pub fn new(model: &'m Model<'p>) -> Self {
        Self { model, visits: Cell::new(0), is_in_table: Cell::new(false) }
    }

    pub fn visit(&self) -> Listing {
        self.visits.set(self.visits.get() + 1);
        if self.visits.get() > MOST_VISITS { Err(TooManyInstances) } else { Ok(()) }
    }

    pub fn label(&self, label: &Label, scope: &Scope, found: &mut Atoms) -> Listing {
        self.visit()?;
        match &label.kind {
            LabelKind::Static | LabelKind::Adv => {}
            LabelKind::Top => found.top = true,
            LabelKind::Ghost => found.ghost = true,
            LabelKind::Name(name) => self.name(name, scope, found)?,
            LabelKind::OfType(id) => self.named_type(*id, &[], found)?,
            LabelKind::Join(parts) => {
                parts.iter().try_for_each(|part| self.label(part, scope, found))?
            }
            LabelKind::Range(var, inner) => {
                for index in self.model.tuples(1) {
                    self.label(inner, &scope.with([*var], &index), found)?;
                }
            }
        }
        Ok(())
    }

    /// What the holder of a key of this name type can read.
    pub fn protected(&self, ty: &NameType, scope: &Scope, found: &mut Atoms) -> Listing {
        match self.expand(ty, scope)? {
            (NameTypeKind::Key(_, payload) | NameTypeKind::Aead { payload, .. }, scope) => {
                let ghost = found.ghost;
                self.cover(payload, &scope, found)?;
                // A ghost takes no bytes.
                found.ghost = ghost;
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn expand<'t>(&self, ty: &'t NameType, scope: &Scope) -> Listing<(&'t NameTypeKind, Scope)>
    where
        'p: 't,
    {
        if let NameTypeKind::Named { id, indices, args } = &ty.kind
            && let Some(DeclKind::NameType { indices: binders, params, body, .. }) =
                self.model.kind(*id)
        {
            let inner = Scope::of(binders.all(), &scope.lookup(indices.all()));
            return self.expand(body, &self.pass(inner, params, args, scope)?);
        }
        Ok((&ty.kind, scope.clone()))
    }

    fn pass(&self, mut to: Scope, params: &[Var], args: &[Atomic], from: &Scope) -> Listing<Scope> {
        for (param, arg) in params.iter().zip(args) {
            let mut roots = Roots::default();
            self.roots(arg, from, &mut roots)?;
            to.values.insert(*param, roots);
        }
        Ok(to)
    }

    /// All that a value of the type may depend on, in both arms of a conditional.
    fn cover(&self, ty: &Type, scope: &Scope, found: &mut Atoms) -> Listing {
        self.visit()?;
        match &*ty.kind {
            TypeKind::Unit | TypeKind::Ghost | TypeKind::Const(_) | TypeKind::PublicKey(..) => {
                Ok(())
            }
            TypeKind::Bool(content) | TypeKind::Sized { content, .. } => {
                self.label(content, scope, found)
            }
            TypeKind::Data { content, length } => {
                [content].into_iter().chain(length).try_for_each(|it| self.label(it, scope, found))
            }
            TypeKind::Option(inner) | TypeKind::Refined { base: inner, .. } => {
                self.cover(inner, scope, found)
            }
            TypeKind::Name(name) => self.name(name, scope, found),
            TypeKind::SharedSecret(first, second) => {
                self.name(first, scope, found)?;
                self.name(second, scope, found)
            }
            TypeKind::If(_, yes, no) => {
                self.cover(yes, scope, found)?;
                self.cover(no, scope, found)
            }
            TypeKind::Exists(var, inner) => self
                .model
                .tuples(1)
                .try_for_each(|index| self.cover(inner, &scope.with([*var], &index), found)),
            TypeKind::Named { id, indices } => {
                self.named_type(*id, &scope.lookup(indices.iter().map(|index| index.var)), found)
            }
        }
    }

    fn named_type(&self, id: MemberId, at: &[Index], found: &mut Atoms) -> Listing {
        let (binders, parts): (_, Vec<&Type>) = match self.model.kind(id) {
            Some(DeclKind::Type { indices, definition, .. }) => {
                (indices, definition.iter().collect())
            }
            Some(DeclKind::Struct { indices, fields, .. }) => {
                (indices, fields.iter().map(|field| &field.ty).collect())
            }
            Some(DeclKind::Enum { indices, variants, .. }) => {
                (indices, variants.iter().filter_map(|it| it.payload.as_ref()).collect())
            }
            _ => return Ok(()),
        };
        let scope = Scope::of(binders.iter().copied(), at);
        parts.into_iter().try_for_each(|part| self.cover(part, &scope, found))
    }

    /// A base name, or else the derived name that this abbreviates with the scope of its inputs.
    fn follow<'t>(&self, name: &'t NameExpr, scope: &Scope) -> Listing<Followed<'t>>
    where
        'p: 't,
    {
        self.visit()?;
        match &name.kind {
            NameKind::Derived { slice, ty, inputs } => {
                Ok(Followed::Derived { pick: slice.pick, ty, inputs, scope: scope.clone() })
            }
            NameKind::Declared { id, indices, args } => {
                let at = scope.lookup(indices.all());
                match self.model.kind(*id) {
                    Some(DeclKind::Name {
                        indices: binders,
                        body: NameBody::Abbreviation { params, target },
                        ..
                    }) => {
                        let inner =
                            self.pass(Scope::of(binders.all(), &at), params, args, scope)?;
                        self.follow(target, &inner)
                    }
                    _ => Ok(Followed::Base(Name { id: *id, indices: at })),
                }
            }
        }
    }

    fn name(&self, name: &NameExpr, scope: &Scope, found: &mut Atoms) -> Listing {
        match self.follow(name, scope)? {
            Followed::Base(name) => drop(found.names.insert(name)),
            Followed::Derived { pick, ty, inputs, scope } => {
                found.derived.push(self.derived(pick, ty, inputs, &scope)?)
            }
        }
        Ok(())
    }

    /// The written name type need not be the table's, so both count.
    fn derived(
        &self,
        pick: usize,
        ty: &NameType,
        [salt, material, _]: &[Atomic; 3],
        scope: &Scope,
    ) -> Listing<Derived> {
        let mut roots = Roots::default();
        self.roots(salt, scope, &mut roots)?;
        self.roots(material, scope, &mut roots)?;
        if roots.is_open {
            let is_key = |name: &Name| {
                let (keyword, _) = self.model.name_kind(name.id);
                matches!(keyword, Keyword::Kdf | Keyword::DualKdf | Keyword::Dh)
            };
            for name in self.model.names().filter(is_key) {
                self.visit()?;
                roots.names.insert(name);
            }
        }
        let mut derived = Derived {
            roots: roots.names.clone(),
            is_open: roots.is_open,
            may_be_public: false,
            may_be_strict: false,
            protects: Atoms::default(),
        };
        self.protected(ty, scope, &mut derived.protects)?;
        if self.is_in_table.replace(true) {
            (derived.may_be_public, derived.may_be_strict) = (true, true);
            return Ok(derived);
        }
        for root in &roots.names {
            self.tables_of(root, pick, &mut derived)?;
        }
        self.is_in_table.set(false);
        Ok(derived)
    }

    fn tables_of(&self, root: &Name, pick: usize, derived: &mut Derived) -> Listing {
        if let Some(DeclKind::Name { indices, body: NameBody::Base { ty, .. }, .. }) =
            self.model.kind(root.id)
        {
            self.outputs_under(ty, &Scope::of(indices.all(), &root.indices), pick, derived)?;
        }
        for decl in &self.model.decls {
            let DeclKind::Odh { indices, names, table, .. } = &decl.kind else { continue };
            for at in self.model.tuples(indices.all().count()) {
                let (scope, mut pair) = (Scope::of(indices.all(), &at), Atoms::default());
                names.iter().try_for_each(|name| self.name(name, &scope, &mut pair))?;
                if pair.names.contains(root) {
                    self.outputs(table, &scope, pick, derived)?;
                }
            }
        }
        Ok(())
    }

    fn outputs_under(
        &self,
        ty: &NameType,
        scope: &Scope,
        pick: usize,
        derived: &mut Derived,
    ) -> Listing {
        match self.expand(ty, scope)? {
            (NameTypeKind::Kdf(table) | NameTypeKind::DualKdf(table), scope) => {
                self.outputs(table, &scope, pick, derived)
            }
            _ => Ok(()),
        }
    }

    /// Takes in each output at the place `pick`, at any depth. Where a key on the way is public,
    /// so is what comes of it.
    fn outputs(
        &self,
        table: &KdfTable,
        scope: &Scope,
        pick: usize,
        derived: &mut Derived,
    ) -> Listing {
        for case in &table.cases {
            for at in self.model.tuples(case.indices.len()) {
                self.visit()?;
                let scope = scope.with(case.indices.iter().copied(), &at);
                for (place, (strictness, ty)) in case.row.iter().enumerate() {
                    let is_key = matches!(
                        self.model.keyword(ty),
                        Some((Keyword::Kdf | Keyword::DualKdf, _))
                    );
                    if place == pick || is_key {
                        derived.may_be_public |= *strictness == Strictness::Public;
                    }
                    if place == pick {
                        derived.may_be_strict |= *strictness == Strictness::Strict;
                        self.protected(ty, &scope, &mut derived.protects)?;
                    }
                    self.outputs_under(ty, &scope, pick, derived)?;
                }
            }
        }
        Ok(())
    }

    fn roots(&self, atomic: &Atomic, scope: &Scope, found: &mut Roots) -> Listing {
        self.visit()?;
        match &atomic.kind {
            AtomicKind::Var(var) => match scope.values.get(var) {
                Some(roots) => {
                    found.names.extend(roots.names.iter().cloned());
                    found.is_open |= roots.is_open;
                }
                None => found.is_open = true,
            },
            AtomicKind::Unit
            | AtomicKind::Bool(_)
            | AtomicKind::Int(_)
            | AtomicKind::Bytes(_)
            | AtomicKind::Length(_) => {}
            AtomicKind::Get(name) | AtomicKind::GetPublicKey(_, name) => {
                match self.follow(name, scope)? {
                    Followed::Base(name) => drop(found.names.insert(name)),
                    Followed::Derived { inputs, scope, .. } => {
                        inputs[..2].iter().try_for_each(|it| self.roots(it, &scope, found))?
                    }
                }
            }
            AtomicKind::Gkdf(_, inputs) => {
                inputs[..2].iter().try_for_each(|input| self.roots(input, scope, found))?
            }
            AtomicKind::Apply(function, args) => {
                if let Function::Macro(id, at) = function
                    && let Some(DeclKind::Macro { indices, params, body, .. }) =
                        self.model.kind(*id)
                {
                    let at = scope.lookup(at.iter().map(|index| index.var));
                    let inner = self.pass(Scope::of(indices.all(), &at), params, args, scope)?;
                    return self.roots(body, &inner, found);
                }
                args.iter().try_for_each(|arg| self.roots(arg, scope, found))?
            }
        }
        Ok(())
    }
}

enum Followed<'t> {
    Base(Name),
    Derived { pick: usize, ty: &'t NameType, inputs: &'t [Atomic; 3], scope: Scope },
}
