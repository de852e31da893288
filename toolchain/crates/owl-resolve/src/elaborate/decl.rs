//! Declarations, and the rules on their order and on declaring an identifier again.

use owl_diagnostics::{Diagnostic, Span};
use owl_syntax::{Kind, Node};

use super::locals::{Locals, VarSort};
use super::member::{Facts, Form, counts, describe_counts};
use super::name::LARGEST_COUNT;
use super::outline::Outline;
use super::scope::{Namespace, Target};
use super::{NO_MEMBER, Resolver};
use crate::ir::{Decl, DeclKind, Field, Indices, Item, Member, MemberId, NameBody, NameExpr, NameKind, Variant};
use crate::{Symbol, SymbolKind};

const MOST_VARIANTS: usize = 256;

/// Every def with a body is checked against all the declarations of these kinds in its module.
const BEFORE_DEFS: [&str; 8] = ["locality", "name", "counter", "table", "odh", "corr", "corr_group", "module"];

/// A member's declaration, resolved, before it is added to its body.
pub(super) struct Draft {
    pub namespace: Namespace,
    pub facts: Facts,
    pub kind: DeclKind,
}

impl<'p> Resolver<'p> {
    pub(super) fn declaration(&mut self, node: &'p Node, doc: String) {
        self.check_order(node);
        self.locals = Locals::default();
        match node.lead() {
            "include" => {
                let help = "move it out of the module; its declarations are then in scope here too";
                self.error_with_help(
                    "nested-include",
                    node,
                    "`include` is allowed only at the top level of a file",
                    help,
                );
                self.incomplete = true;
            }
            "set_option" => {
                let [key, value] = [0, 1].map(|position| self.unquoted(node.part(position)).to_owned());
                self.emit(node, DeclKind::SetOption { key, value });
            }
            "corr" | "corr_group" => self.corruption_rule(node),
            "module" => self.module_declaration(node, doc),
            "locality" if node.has("=") => {
                let target = Target::Alias(self.member(Namespace::Locality, node.last_part()));
                self.enter(Namespace::Locality, self.text(node.part(0)), node.part(0), target);
                self.define(node.part(0), SymbolKind::Locality, self.span(node), doc);
            }
            _ => self.member_declaration(node, doc),
        }
    }

    fn check_order(&mut self, node: &Node) {
        if let Some(def) = self.current_body().first_def.filter(|_| BEFORE_DEFS.contains(&node.lead())) {
            let message = format!("a `{}` cannot be declared after a def with a body", node.lead());
            let diagnostic = Diagnostic::error("declaration-order", self.span(&node.children[0]), message);
            self.report(
                diagnostic.with_step(def, "this def has a body").with_help("move the declaration above that def"),
            );
        }
    }

    pub(super) fn emit(&mut self, node: &Node, kind: DeclKind) {
        let vars = std::mem::take(&mut self.locals.vars);
        self.items.push(Item::Decl(Decl {
            span: self.span(node),
            vars,
            kind,
            application: self.current_application(),
        }));
    }

    pub(super) fn define(&mut self, ident: &Node, kind: SymbolKind, summary: Span, doc: String) {
        if self.mode.copy_for.is_none() {
            self.symbols.definitions.insert(self.span(ident), Symbol { kind, summary, doc, members: Vec::new() });
        }
    }

    pub(super) fn new_member(&mut self, ident: &Node, facts: Facts, doc: String) -> MemberId {
        let (name, body) = (self.text(ident), self.current());
        let prefix = self.body(body).prefix.len();
        let path = if self.spend(prefix, ident) { format!("{}{name}", self.body(body).prefix) } else { name.into() };
        self.members.push(Member { name: name.into(), path, body, span: self.span(ident), doc, is_projected: false });
        self.facts.push(facts);
        MemberId(self.members.len() as u32 - 1)
    }

    fn corruption_rule(&mut self, node: &Node) {
        let indices = self.bind_indices(node).sessions;
        let values = self.bind_list(VarSort::Value, node.child(Kind::Binders));
        let written = node.parts().filter(|part| !matches!(part.kind, Kind::Indices | Kind::Binders));
        let mut labels: Vec<_> = written.map(|label| self.label(label)).collect();
        let kind = match node.lead() {
            "corr" => DeclKind::Corr { indices, values, from: labels.remove(0), to: labels.remove(0) },
            _ => DeclKind::CorrGroup { indices, values, labels },
        };
        let rule = (self.span(node), Outline::of(&kind));
        self.current_body().rules.push(rule);
        self.emit(node, kind);
    }

    fn member_declaration(&mut self, node: &Node, doc: String) {
        let (ident, errors) = (node.part(0), self.errors);
        let Draft { namespace, mut facts, mut kind } = self.draft(node);
        (facts.outline, facts.height) = (Outline::of(&kind), node.height as usize);
        let summary = node
            .child(Kind::Signature)
            .map_or(self.span(node), |signature| Span { end: signature.end, ..self.span(node) });
        self.define(ident, facts.form.symbol_kind(), summary, doc.clone());
        let earlier = self.body(self.current()).get(namespace, self.text(ident)).map(|entry| entry.target.clone());
        let id = match earlier {
            Some(Target::Member(id)) if self.facts[id.0 as usize].form.is_completed_by(facts.form) => {
                self.complete(id, ident, facts, errors == self.errors, doc);
                id
            }
            _ => {
                let id = self.new_member(ident, facts, doc);
                self.enter(namespace, self.text(ident), ident, Target::Member(id));
                // A struct or an enum that is declared twice would report each of its functions too.
                if earlier.is_none() {
                    self.enter_functions(node, id);
                }
                id
            }
        };
        set_id(&mut kind, id);
        if let DeclKind::Def(def) = &kind {
            self.record_def(node, def);
        }
        self.emit(node, kind);
    }

    /// `is_sound` says that the completion resolved, so that a difference is not the echo of another error.
    fn complete(&mut self, id: MemberId, ident: &Node, facts: Facts, is_sound: bool, doc: String) {
        let (earlier, declared) = (&self.facts[id.0 as usize], self.members[id.0 as usize].span);
        let difference = if earlier.indices != facts.indices {
            Some(format!("it has {}, not {}", describe_counts(facts.indices), describe_counts(earlier.indices)))
        } else if facts.form == Form::NameAbbreviation && facts.params > 0 && self.is_mentioned(declared) {
            Some("it takes value arguments, and has been used without them".into())
        } else if !earlier.head.is_identical(&facts.head, |id| id) {
            Some("its locality differs".into())
        } else if earlier.form == Form::Signature && !earlier.outline.is_identical(&facts.outline, |id| id) {
            Some("its parameters, `requires` or result type differ".into())
        } else {
            None
        };
        if let Some(difference) = difference.filter(|_| is_sound) {
            let message = format!("`{}` does not agree with its forward declaration: {difference}", self.text(ident));
            let diagnostic = Diagnostic::error("completion-mismatch", self.span(ident), message);
            let note = "the two are compared as written, apart from the spelling of variables";
            self.report(diagnostic.with_step(declared, "declared here").with_note(note));
        }
        self.refer(self.span(ident), declared);
        if !facts.form.expands() || self.check_acyclic(id, &facts.outline, ident) {
            self.facts[id.0 as usize] = facts;
        }
        if !doc.is_empty() {
            self.members[id.0 as usize].doc = doc;
        }
    }

    fn is_mentioned(&self, declared: Span) -> bool {
        self.symbols.references.iter().any(|reference| reference.target == declared)
    }

    /// The constructors, projections and tests of a struct or an enum.
    fn enter_functions(&mut self, node: &Node, ty: MemberId) {
        if node.lead() == "struct" {
            self.enter(Namespace::Function, self.text(node.part(0)), node.part(0), Target::Constructor(ty));
        }
        for (position, field) in node.all(Kind::Field).enumerate() {
            self.enter(Namespace::Function, self.text(field.part(0)), field.part(0), Target::Field(ty, position));
            self.define(field.part(0), SymbolKind::Field, self.span(field), String::new());
        }
        for (variant, written) in node.all(Kind::Variant).enumerate() {
            let (ident, has_payload) = (written.part(0), written.parts().count() == 2);
            self.enter(Namespace::Function, self.text(ident), ident, Target::Variant { ty, variant, has_payload });
            self.enter(Namespace::Function, &format!("{}?", self.text(ident)), ident, Target::Test(ty, variant));
            self.define(ident, SymbolKind::Variant, Span { start: ident.start, ..self.span(written) }, String::new());
        }
    }

    /// Nothing is in scope in its own declaration, so the member's id is filled in afterwards.
    fn draft(&mut self, node: &Node) -> Draft {
        let id = NO_MEMBER;
        let indices = self.bind_indices(node);
        let params = self.bind_list(VarSort::Value, node.child(Kind::Binders));
        let facts = {
            let (indices, params) = (counts(&indices), params.len());
            move |form| Facts::new(form, indices, params)
        };
        self.locals.declares_keys = matches!(node.lead(), "name" | "nametype" | "odh");
        let (namespace, facts, kind) = match node.lead() {
            "def" => return self.def(node, indices),
            "locality" => {
                let arity = node.child(Kind::Nat).map_or(0, |number| self.number(number, LARGEST_COUNT) as usize);
                (Namespace::Locality, Facts::new(Form::Locality, (arity, 0), 0), DeclKind::Locality { id, arity })
            }
            "name" if node.has(":") => {
                let ty = self.name_type(node.after(":").expect("the node is complete"));
                let localities = node.all(Kind::Locality).map(|locality| self.locality(locality)).collect();
                (
                    Namespace::Name,
                    facts(Form::BaseName),
                    DeclKind::Name { id, indices, body: NameBody::Base { ty, localities } },
                )
            }
            "name" if node.has("=") => {
                self.locals.declares_keys = false;
                let target = self.name_expr(node.last_part());
                let facts = Facts { abbreviates: declared_name(&target), ..facts(Form::NameAbbreviation) };
                (
                    Namespace::Name,
                    facts,
                    DeclKind::Name { id, indices, body: NameBody::Abbreviation { params, target } },
                )
            }
            "name" => {
                (Namespace::Name, facts(Form::AbstractName), DeclKind::Name { id, indices, body: NameBody::Abstract })
            }
            "nametype" => {
                let body = self.name_type(node.last_part());
                let facts = Facts { counter: self.locals.counter, ..facts(Form::NameType) };
                (Namespace::NameType, facts, DeclKind::NameType { id, indices, params, body })
            }
            "odh" => {
                let names = self.odh_names(node, &indices);
                (
                    Namespace::Odh,
                    facts(Form::Odh),
                    DeclKind::Odh { id, indices, names, table: self.kdf_table(node.last_part()) },
                )
            }
            "counter" => {
                let locality = self.locality(node.last_part());
                (Namespace::Counter, facts(Form::Counter), DeclKind::Counter { id, indices, locality })
            }
            "table" => {
                let (ty, locality) = (self.ty(node.part(1)), self.locality(node.part(2)));
                (Namespace::Table, facts(Form::Table), DeclKind::Table { id, ty, locality })
            }
            "type" => {
                let definition = node.after("=").map(|ty| self.ty(ty));
                let form = if definition.is_some() { Form::TypeAbbreviation } else { Form::AbstractType };
                (Namespace::Type, facts(form), DeclKind::Type { id, definition })
            }
            "struct" => {
                let fields = self.fields(node);
                let facts = Facts { params: fields.len(), ..facts(Form::Struct) };
                (Namespace::Type, facts, DeclKind::Struct { id, indices: indices.sessions, fields })
            }
            "enum" => (
                Namespace::Type,
                facts(Form::Enum),
                DeclKind::Enum { id, indices: indices.sessions, variants: self.variants(node) },
            ),
            "func" if node.has("arity") => {
                let arity = self.number(node.last_part(), LARGEST_COUNT) as usize;
                (
                    Namespace::Function,
                    Facts::new(Form::Uninterpreted, (0, 0), arity),
                    DeclKind::UninterpretedFunc { id, arity },
                )
            }
            "func" => (
                Namespace::Function,
                facts(Form::Macro),
                DeclKind::Macro { id, indices, params, body: self.atomic(node.last_part()) },
            ),
            _ => {
                let body = self.prop(node.last_part());
                (
                    Namespace::Predicate,
                    facts(Form::Predicate),
                    DeclKind::Predicate { id, indices: indices.sessions, params, body },
                )
            }
        };
        Draft { namespace, facts, kind }
    }

    /// Each is in scope in the later ones, and stays so.
    pub(super) fn fields(&mut self, owner: &Node) -> Vec<Field> {
        let field = |field: &Node| {
            let ty = self.ty(field.part(1));
            self.define(field.part(0), SymbolKind::Variable, self.span(field), String::new());
            Field { var: self.bind(VarSort::Value, field.part(0)), ty }
        };
        owner.all(Kind::Field).map(field).collect()
    }

    fn variants(&mut self, node: &Node) -> Vec<Variant> {
        if let Some(extra) = node.all(Kind::Variant).nth(MOST_VARIANTS) {
            self.error(
                "too-many-variants",
                extra,
                format!("an enum has at most {MOST_VARIANTS} variants: its tag is one byte"),
            );
        }
        let variant = |variant: &Node| Variant {
            name: self.text(variant.part(0)).into(),
            span: self.span(variant.part(0)),
            payload: variant.parts().nth(1).map(|ty| self.ty(ty)),
        };
        node.all(Kind::Variant).map(variant).collect()
    }

    /// A module knows all the `odh` declarations on its own names only if no other module can make one.
    fn odh_names(&mut self, node: &Node, indices: &Indices) -> [NameExpr; 2] {
        let errors = self.errors;
        let mut occurring = Vec::new();
        let names = [":", ","].map(|token| {
            let written = node.after(token).expect("the node is complete");
            let name = self.name_expr(written);
            match self.own_base_name(&name) {
                Ok(positions) => occurring.extend(positions),
                Err(fault) if errors == self.errors => {
                    self.error(
                        "odh-name",
                        written,
                        format!("an `odh` takes `DH` names of its own module, and this {fault}"),
                    );
                }
                Err(_) => {}
            }
            name
        });
        if let Some(unused) =
            indices.all().find(|index| errors == self.errors && !occurring.contains(&(index.0 as usize)))
        {
            let index = &self.locals.vars[unused.0 as usize];
            let message = format!("the index `{}` occurs in neither name of this `odh`", index.name);
            let note = "one secret would then have a table for each value of the index";
            self.report(Diagnostic::error("odh-name", index.span, message).with_note(note));
        }
        names
    }

    /// The indices that remain once `name` is expanded to a base name of this body, or why it cannot be.
    fn own_base_name(&self, name: &NameExpr) -> Result<Vec<usize>, String> {
        if matches!(&name.kind, NameKind::Declared { args, .. } if !args.is_empty()) {
            return Err("one has value arguments".into());
        }
        let (mut id, mut indices) = declared_name(name).ok_or("is a derived name")?;
        while let Some(facts) = self.facts(id).filter(|facts| facts.form == Form::NameAbbreviation) {
            let (target, taken) = facts.abbreviates.as_ref().ok_or("abbreviates a derived name")?;
            (id, indices) = (*target, taken.iter().filter_map(|&position| indices.get(position).copied()).collect());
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

/// The member that a name refers to, and its indices. A declaration's own indices are its first variables.
fn declared_name(name: &NameExpr) -> Option<(MemberId, Vec<usize>)> {
    let NameKind::Declared { id, indices, .. } = &name.kind else { return None };
    Some((*id, indices.all().map(|index| index.0 as usize).collect()))
}

fn set_id(kind: &mut DeclKind, member: MemberId) {
    use DeclKind::*;
    match kind {
        Locality { id, .. }
        | Name { id, .. }
        | NameType { id, .. }
        | Odh { id, .. }
        | Counter { id, .. }
        | Table { id, .. }
        | Type { id, .. }
        | Struct { id, .. }
        | Enum { id, .. }
        | UninterpretedFunc { id, .. }
        | Macro { id, .. }
        | Predicate { id, .. }
        | StandsForAbstractType(id) => *id = member,
        Def(def) => def.id = member,
        SetOption { .. } | Corr { .. } | CorrGroup { .. } => {}
    }
}
