//! The declarations that a rehearsal looks up.

use std::collections::{BTreeMap, BTreeSet};

use owl_resolve::ir::{
    DeclKind, Def, Field, MemberId, NameBody, NameExpr, NameKind, Program, Type, TypeKind,
};

use crate::value::{Form, Value};

pub struct Script<'p> {
    /// A completion replaces its forward declaration.
    declarations: BTreeMap<MemberId, &'p DeclKind>,
    pub parties: Vec<MemberId>,
    /// The defs with a body that no other def calls.
    pub entries: Vec<&'p Def>,
}

impl<'p> Script<'p> {
    pub fn of(program: &'p Program) -> Self {
        let (mut declarations, mut parties, mut entries) =
            (BTreeMap::new(), Vec::new(), Vec::new());
        let mut called = BTreeSet::new();
        for decl in program.concrete_decls() {
            declarations.extend(decl.member().map(|id| (id, &decl.kind)));
            match &decl.kind {
                DeclKind::Locality { id, .. } => parties.push(*id),
                DeclKind::Def(def) => {
                    let Some(body) = &def.body else { continue };
                    called.extend(owl_check::callees(body).filter(|&callee| callee != def.id));
                    entries.push(&**def);
                }
                _ => {}
            }
        }
        entries.retain(|def| !called.contains(&def.id));
        Self { declarations, parties, entries }
    }

    pub fn get(&self, id: MemberId) -> Option<&'p DeclKind> {
        self.declarations.get(&id).copied()
    }

    pub fn names_at(&self, party: MemberId) -> impl Iterator<Item = MemberId> {
        self.declarations.values().filter_map(move |kind| match kind {
            DeclKind::Name { id, body: NameBody::Base { localities, .. }, .. } => {
                localities.iter().any(|locality| locality.id == party).then_some(*id)
            }
            _ => None,
        })
    }

    pub fn name(&self, name: &NameExpr) -> Value {
        let NameKind::Declared { id, .. } = name.kind else { return Form::Unknown.leaf() };
        match self.get(id) {
            Some(DeclKind::Name { body: NameBody::Abbreviation { target, .. }, .. }) => {
                self.name(target)
            }
            _ => Form::Name(id).leaf(),
        }
    }

    /// A type without its abbreviations and refinements.
    pub fn shape(&self, ty: &'p Type) -> &'p TypeKind {
        match &*ty.kind {
            TypeKind::Refined { base, .. } => self.shape(base),
            TypeKind::Named { id, .. }
                if let Some(DeclKind::Type { definition: Some(ty), .. }) = self.get(*id) =>
            {
                self.shape(ty)
            }
            kind => kind,
        }
    }

    pub fn fields(&self, ty: &'p Type) -> &'p [Field] {
        match self.shape(ty) {
            TypeKind::Named { id, .. }
                if let Some(DeclKind::Struct { fields, .. }) = self.get(*id) =>
            {
                fields
            }
            _ => &[],
        }
    }

    pub fn variant(&self, ty: MemberId, position: usize) -> Form {
        match self.get(ty) {
            Some(DeclKind::Enum { variants, .. }) => Form::Variant(variants[position].name.clone()),
            _ => Form::Unknown,
        }
    }
}
