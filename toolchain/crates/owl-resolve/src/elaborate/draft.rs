//! What each form of declaration says of its member, before the member is added to its body.

use owl_diagnostics::{Code, Diagnostic};
use owl_syntax::ast::{self, List};

use super::locals::VarSort;
use super::member::{Facts, Form, counts};
use super::name::LARGEST_COUNT;
use super::{NO_MEMBER, Resolver};
use crate::SymbolKind;
use crate::ir::{
    DeclKind, Field, Indices, Keyword, MemberId, NameBody, NameExpr, NameKind, Var, Variant,
};

const MOST_VARIANTS: usize = 256;

/// Nothing is in scope in its own declaration, so `kind` has [`NO_MEMBER`] where the member's id
/// will be.
pub(super) struct Draft {
    pub facts: Facts,
    pub kind: DeclKind,
}

/// The indices and value parameters of a declaration, which are its first variables.
struct Head {
    indices: Indices,
    params: Vec<Var>,
}

impl Head {
    fn facts(&self, form: Form) -> Facts {
        Facts::new(form, counts(&self.indices), self.params.len())
    }
}

type WrittenIndices<'t> = Option<ast::IndexBinders<'t>>;

impl Resolver<'_> {
    fn head(&mut self, indices: WrittenIndices, params: Option<ast::Binders>) -> Head {
        Head { indices: self.bind_indices(indices), params: self.bind_values(params) }
    }

    pub(super) fn draft_locality(&mut self, arity: Option<ast::Nat>) -> Draft {
        let arity = arity.map_or(0, |number| self.number(number, LARGEST_COUNT) as usize);
        Draft {
            facts: Facts::new(Form::Locality, (arity, 0), 0),
            kind: DeclKind::Locality { id: NO_MEMBER, arity },
        }
    }

    pub(super) fn draft_abstract_name(&mut self, indices: WrittenIndices) -> Draft {
        let head = self.head(indices, None);
        let facts = head.facts(Form::AbstractName);
        Draft {
            facts,
            kind: DeclKind::Name { id: NO_MEMBER, indices: head.indices, body: NameBody::Abstract },
        }
    }

    pub(super) fn draft_base_name(
        &mut self,
        node: ast::Decl,
        ident: ast::Ident,
        indices: WrittenIndices,
        ty: ast::NameType,
        at: List<ast::Locality>,
    ) -> Draft {
        let head = self.head(indices, None);
        self.locals.declares_keys = true;
        let (ty, secrets) = match self.declared_name_type(ty) {
            (None, ty) => (ty, None),
            (Some(kind), secret) => {
                let (ty, id) = self.declare_secrets(node, ident, &head.indices, kind, secret);
                (ty, Some((kind, id)))
            }
        };
        let body = NameBody::Base {
            ty,
            localities: at.iter().map(|locality| self.locality(locality)).collect(),
        };
        Draft {
            facts: Facts { secrets, ..head.facts(Form::BaseName) },
            kind: DeclKind::Name { id: NO_MEMBER, indices: head.indices, body },
        }
    }

    pub(super) fn draft_name_abbreviation(
        &mut self,
        indices: WrittenIndices,
        params: Option<ast::Binders>,
        target: ast::NameExpr,
    ) -> Draft {
        let (head, target) = (self.head(indices, params), self.name_expr(target));
        let facts =
            Facts { abbreviates: declared_name(&target), ..head.facts(Form::NameAbbreviation) };
        let body = NameBody::Abbreviation { params: head.params, target };
        Draft { facts, kind: DeclKind::Name { id: NO_MEMBER, indices: head.indices, body } }
    }

    pub(super) fn draft_name_type(
        &mut self,
        indices: WrittenIndices,
        params: Option<ast::Binders>,
        body: ast::NameType,
    ) -> Draft {
        let head = self.head(indices, params);
        self.locals.declares_keys = true;
        let (key, body) = self.declared_name_type(body);
        let keyword = key.map(Keyword::Key).or(self.keyword_of(&body));
        let facts = Facts { counter: self.locals.counter, keyword, ..head.facts(Form::NameType) };
        Draft {
            facts,
            kind: DeclKind::NameType {
                id: NO_MEMBER,
                indices: head.indices,
                params: head.params,
                body,
            },
        }
    }

    pub(super) fn draft_odh(
        &mut self,
        indices: WrittenIndices,
        names: [ast::NameExpr; 2],
        table: ast::KdfTable,
    ) -> Draft {
        let head = self.head(indices, None);
        self.locals.declares_keys = true;
        let (names, table) = (self.odh_names(names, &head.indices), self.kdf_table(table));
        Draft {
            facts: head.facts(Form::Odh),
            kind: DeclKind::Odh { id: NO_MEMBER, indices: head.indices, names, table },
        }
    }

    pub(super) fn draft_counter(
        &mut self,
        indices: WrittenIndices,
        locality: ast::Locality,
    ) -> Draft {
        let (head, locality) = (self.head(indices, None), self.locality(locality));
        let facts = head.facts(Form::Counter);
        Draft { facts, kind: DeclKind::Counter { id: NO_MEMBER, indices: head.indices, locality } }
    }

    pub(super) fn draft_table(&mut self, ty: ast::Type, locality: ast::Locality) -> Draft {
        let kind =
            DeclKind::Table { id: NO_MEMBER, ty: self.ty(ty), locality: self.locality(locality) };
        Draft { facts: Facts::new(Form::Table, (0, 0), 0), kind }
    }

    pub(super) fn draft_type(
        &mut self,
        indices: WrittenIndices,
        definition: Option<ast::Type>,
    ) -> Draft {
        let (head, definition) = (self.head(indices, None), definition.map(|ty| self.ty(ty)));
        let form = if definition.is_some() { Form::TypeAbbreviation } else { Form::AbstractType };
        Draft {
            facts: head.facts(form),
            kind: DeclKind::Type { id: NO_MEMBER, indices: head.indices.sessions, definition },
        }
    }

    pub(super) fn draft_struct(
        &mut self,
        indices: WrittenIndices,
        fields: List<ast::Field>,
    ) -> Draft {
        let (head, fields) = (self.head(indices, None), self.fields(fields));
        let facts = Facts { params: fields.len(), ..head.facts(Form::Struct) };
        Draft {
            facts,
            kind: DeclKind::Struct { id: NO_MEMBER, indices: head.indices.sessions, fields },
        }
    }

    pub(super) fn draft_enum(
        &mut self,
        indices: WrittenIndices,
        variants: List<ast::Variant>,
    ) -> Draft {
        let (head, variants) = (self.head(indices, None), self.variants(variants));
        let facts = head.facts(Form::Enum);
        Draft {
            facts,
            kind: DeclKind::Enum { id: NO_MEMBER, indices: head.indices.sessions, variants },
        }
    }

    pub(super) fn draft_uninterpreted_func(&mut self, arity: ast::Nat) -> Draft {
        let arity = self.number(arity, LARGEST_COUNT) as usize;
        let kind = DeclKind::UninterpretedFunc { id: NO_MEMBER, arity };
        Draft { facts: Facts::new(Form::Uninterpreted, (0, 0), arity), kind }
    }

    pub(super) fn draft_func(
        &mut self,
        indices: WrittenIndices,
        params: ast::Binders,
        body: ast::Atomic,
    ) -> Draft {
        let (head, body) = (self.head(indices, Some(params)), self.atomic(body));
        let facts = head.facts(Form::Macro);
        Draft {
            facts,
            kind: DeclKind::Macro {
                id: NO_MEMBER,
                indices: head.indices,
                params: head.params,
                body,
            },
        }
    }

    pub(super) fn draft_predicate(
        &mut self,
        indices: WrittenIndices,
        params: ast::Binders,
        body: ast::Prop,
    ) -> Draft {
        let (head, body) = (self.head(indices, Some(params)), self.prop(body));
        let (facts, indices) = (head.facts(Form::Predicate), head.indices.sessions);
        Draft {
            facts,
            kind: DeclKind::Predicate { id: NO_MEMBER, indices, params: head.params, body },
        }
    }

    /// Each is in scope in the later ones, and stays so.
    pub(super) fn fields(&mut self, fields: List<ast::Field>) -> Vec<Field> {
        let field = |field: ast::Field| {
            let ty = self.ty(field.ty);
            self.define(&field.name, SymbolKind::Variable, self.span(&field), String::new());
            Field { var: self.bind(VarSort::Value, field.name), ty }
        };
        fields.iter().map(field).collect()
    }

    fn variants(&mut self, variants: List<ast::Variant>) -> Vec<Variant> {
        if let Some(extra) = variants.iter().nth(MOST_VARIANTS) {
            let message =
                format!("an enum has at most {MOST_VARIANTS} variants: its tag is one byte");
            self.error(Code::TooManyVariants, &extra, message);
        }
        let variant = |variant: ast::Variant| Variant {
            name: self.text(&variant.name).into(),
            span: self.span(&variant.name),
            payload: variant.payload.map(|ty| self.ty(ty)),
        };
        variants.iter().map(variant).collect()
    }

    /// A module knows all the `odh` declarations on its own names only if no other module can make
    /// one.
    fn odh_names(&mut self, written: [ast::NameExpr; 2], indices: &Indices) -> [NameExpr; 2] {
        let errors = self.errors;
        let mut occurring = Vec::new();
        let names = written.map(|written| {
            let name = self.name_expr(written);
            match self.own_base_name(&name) {
                Ok(positions) => occurring.extend(positions),
                Err(fault) if errors == self.errors => {
                    let message =
                        format!("an `odh` takes `DH` names of its own module, and this {fault}");
                    self.error(Code::OdhName, &written, message);
                }
                Err(_) => {}
            }
            name
        });
        if let Some(unused) = indices
            .all()
            .find(|index| errors == self.errors && !occurring.contains(&(index.0 as usize)))
        {
            let index = &self.locals.vars[unused.0 as usize];
            let message =
                format!("the index `{}` occurs in neither name of this `odh`", index.name);
            let note = "one secret would then have a table for each value of the index";
            self.report(Diagnostic::error(Code::OdhName, index.span, message).with_note(note));
        }
        names
    }

    /// The indices that remain once `name` is expanded to a base name of this body, or why it
    /// cannot be.
    fn own_base_name(&self, name: &NameExpr) -> Result<Vec<usize>, String> {
        if matches!(&name.kind, NameKind::Declared { args, .. } if !args.is_empty()) {
            return Err("one has value arguments".into());
        }
        let (mut id, mut indices) = declared_name(name).ok_or("is a derived name")?;
        while let Some(facts) = self.facts(id).filter(|facts| facts.form == Form::NameAbbreviation)
        {
            let (target, taken) = facts.abbreviates.as_ref().ok_or("abbreviates a derived name")?;
            (id, indices) = (
                *target,
                taken.iter().filter_map(|&position| indices.get(position).copied()).collect(),
            );
        }
        match self.members.get(id.0 as usize) {
            Some(member) if member.body != self.current() => {
                Err(format!("is `{}`, which is declared elsewhere", member.path))
            }
            _ if self.form(id) == Some(Form::AbstractName) => Err("one is abstract".into()),
            _ => Ok(indices),
        }
    }
}

/// The member that a name refers to, and its indices. A declaration's own indices are its first
/// variables.
fn declared_name(name: &NameExpr) -> Option<(MemberId, Vec<usize>)> {
    let NameKind::Declared { id, indices, .. } = &name.kind else { return None };
    Some((*id, indices.all().map(|index| index.0 as usize).collect()))
}
