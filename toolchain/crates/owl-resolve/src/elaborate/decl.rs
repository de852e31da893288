//! Declarations, and the rules on their order and on declaring an identifier again.

use owl_diagnostics::{Code, Diagnostic, Span};
use owl_syntax::Node;
use owl_syntax::ast::{self, DeclForm, DeclTag};

use super::Resolver;
use super::draft::Draft;
use super::locals::Locals;
use super::member::{Facts, Form, describe_counts};
use super::module::ModuleKind;
use super::outline::Outline;
use super::scope::{Namespace, Target};
use crate::ir::{Decl, DeclKind, Item, Member, MemberId};
use crate::{Symbol, SymbolKind};

/// Every def with a body is checked against all the declarations of these forms in its module.
fn must_precede_defs(tag: DeclTag) -> bool {
    use DeclTag::*;
    match tag {
        Locality | LocalityAlias | AbstractName | BaseName | NameAbbreviation | Counter | Table
        | Odh => true,
        Corr | CorrGroup | Module | ModuleType => true,
        Include | SetOption | NameType | Type | Struct | Enum | Func | UninterpretedFunc
        | Predicate => false,
        Def | DefHeader | Goal => false,
    }
}

impl<'p> Resolver<'p> {
    pub(super) fn declaration(&mut self, node: ast::Decl<'p>, doc: String) {
        use DeclForm::*;
        self.check_order(node);
        self.locals = Locals::default();
        let errors = self.errors;
        let (name, draft) = match node.form() {
            Include { path: _ } => {
                let help = "move it out of the module; its declarations are then in scope here too";
                self.error_with_help(
                    Code::NestedInclude,
                    &node,
                    "`include` is allowed only at the top level of a file",
                    help,
                );
                self.incomplete = true;
                return;
            }
            SetOption { key, value } => {
                let (key, value) = (self.unquoted(key).into(), self.unquoted(value).into());
                return self.emit(&node, DeclKind::SetOption { key, value });
            }
            Corr { indices, values, from, to } => {
                let (indices, values) =
                    (self.bind_indices(indices).sessions, self.bind_values(values));
                let (from, to) = (self.label(from), self.label(to));
                return self.emit_rule(node, DeclKind::Corr { indices, values, from, to });
            }
            CorrGroup { indices, values, labels } => {
                let (indices, values) =
                    (self.bind_indices(indices).sessions, self.bind_values(values));
                let labels = labels.iter().map(|label| self.label(label)).collect();
                return self.emit_rule(node, DeclKind::CorrGroup { indices, values, labels });
            }
            Module { name, params, annotation, body } => {
                let id = self.declare_module(node, name, doc);
                return self.define_module(id, name, ModuleKind::Module, params, annotation, body);
            }
            ModuleType { name, params, annotation, body } => {
                let id = self.declare_module(node, name, doc);
                return self.define_module(id, name, ModuleKind::Type, params, annotation, body);
            }
            LocalityAlias { name, target } => {
                let target = Target::Alias(self.member(Namespace::Locality, target));
                self.enter(Namespace::Locality, self.text(&name), &name, target);
                return self.define(&name, SymbolKind::Locality, self.span(&node), doc);
            }
            Locality { name, arity } => (name, self.draft_locality(arity)),
            AbstractName { name, indices } => (name, self.draft_abstract_name(indices)),
            BaseName { name, indices, ty, localities } => {
                (name, self.draft_base_name(node, name, indices, ty, localities))
            }
            NameAbbreviation { name, indices, params, target } => {
                (name, self.draft_name_abbreviation(indices, params, target))
            }
            NameType { name, indices, params, body } => {
                (name, self.draft_name_type(indices, params, body))
            }
            Odh { name, indices, left, right, table } => {
                (name, self.draft_odh(indices, [left, right], table))
            }
            Counter { name, indices, locality } => (name, self.draft_counter(indices, locality)),
            Table { name, ty, locality } => (name, self.draft_table(ty, locality)),
            Type { name, indices, definition } => (name, self.draft_type(indices, definition)),
            Struct { name, indices, fields } => (name, self.draft_struct(indices, fields)),
            Enum { name, indices, variants } => (name, self.draft_enum(indices, variants)),
            UninterpretedFunc { name, arity } => (name, self.draft_uninterpreted_func(arity)),
            Func { name, indices, params, body } => (name, self.draft_func(indices, params, body)),
            Predicate { name, indices, params, body } => {
                (name, self.draft_predicate(indices, params, body))
            }
            Goal { name, indices, when, claim, unless } => {
                (name, self.draft_goal(indices, when, claim, unless))
            }
            DefHeader { name, indices, locality } => {
                (name, self.draft_def(indices, locality, None, None))
            }
            Def { name, indices, signature, body } => {
                (name, self.draft_def(indices, signature.locality, Some(signature), body))
            }
        };
        self.add_member(node, &name, draft, errors == self.errors, doc);
    }

    fn check_order(&mut self, node: ast::Decl) {
        if let Some(def) = self.current_body().first_def.filter(|_| must_precede_defs(node.tag())) {
            let message =
                format!("a `{}` cannot be declared after a def with a body", self.keyword(&node));
            let diagnostic =
                Diagnostic::error(Code::DeclarationOrder, self.span(node.first_leaf()), message);
            self.report(
                diagnostic
                    .with_step(def, "this def has a body")
                    .with_help("move the declaration above that def"),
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
            self.symbols
                .definitions
                .insert(self.span(ident), Symbol { kind, summary, doc, members: Vec::new() });
        }
    }

    pub(super) fn new_member(&mut self, ident: &Node, facts: Facts, doc: String) -> MemberId {
        let (name, body) = (self.text(ident), self.current());
        let prefix = self.body(body).prefix.len();
        let path = if self.spend(prefix, ident) {
            format!("{}{name}", self.body(body).prefix)
        } else {
            name.into()
        };
        self.members.push(Member {
            name: name.into(),
            path,
            body,
            span: self.span(ident),
            doc,
            is_projected: false,
            secrets_of: None,
        });
        self.facts.push(facts);
        MemberId(self.members.len() as u32 - 1)
    }

    fn emit_rule(&mut self, node: ast::Decl, kind: DeclKind) {
        let rule = (self.span(&node), Outline::of(&kind));
        self.current_body().rules.push(rule);
        self.emit(&node, kind);
    }

    /// `is_sound` says that the draft resolved without an error.
    fn add_member(
        &mut self,
        node: ast::Decl,
        ident: &Node,
        draft: Draft,
        is_sound: bool,
        doc: String,
    ) {
        let Draft { mut facts, mut kind } = draft;
        let (namespace, secrets) = (facts.form.namespace(), facts.secrets);
        (facts.outline, facts.height) = (Outline::of(&kind), node.height as usize);
        let end = node.find::<ast::Signature>().map_or(node.end, |signature| signature.end);
        let summary = Span { end, ..self.span(&node) };
        self.define(ident, facts.form.symbol_kind(), summary, doc.clone());
        let earlier = self
            .body(self.current())
            .get(namespace, self.text(ident))
            .map(|entry| entry.target.clone());
        let id = match earlier {
            Some(Target::Member(id))
                if self.facts[id.0 as usize].form.is_completed_by(facts.form) =>
            {
                self.complete(id, ident, facts, is_sound, doc);
                id
            }
            _ => {
                let id = self.new_member(ident, facts, doc);
                self.enter(namespace, self.text(ident), ident, Target::Member(id));
                // A struct or an enum that is declared twice would report each of its functions
                // too.
                if earlier.is_none() {
                    self.enter_functions(node, id);
                }
                id
            }
        };
        set_id(&mut kind, id);
        if let Some((key, secrets)) = secrets {
            self.members[secrets.0 as usize].secrets_of = Some((key, id));
        }
        if let (DeclKind::Def(def), DeclForm::Def { body: Some(_), .. }) = (&kind, node.form()) {
            self.record_body(&node, ident, def);
        }
        self.emit(&node, kind);
    }

    /// `is_sound` says that the completion resolved, so that a difference is not the echo of
    /// another error.
    fn complete(&mut self, id: MemberId, ident: &Node, facts: Facts, is_sound: bool, doc: String) {
        let (earlier, declared) = (&self.facts[id.0 as usize], self.members[id.0 as usize].span);
        let difference = if earlier.indices != facts.indices {
            Some(format!(
                "it has {}, not {}",
                describe_counts(facts.indices),
                describe_counts(earlier.indices)
            ))
        } else if facts.form == Form::NameAbbreviation
            && facts.params > 0
            && self.is_mentioned(declared)
        {
            Some("it takes value arguments, and has been used without them".into())
        } else if !earlier.head.is_identical(&facts.head, |id| id) {
            Some("its locality differs".into())
        } else if earlier.form == Form::Signature
            && !earlier.outline.is_identical(&facts.outline, |id| id)
        {
            Some("its parameters, `requires` or result type differ".into())
        } else {
            None
        };
        if let Some(difference) = difference.filter(|_| is_sound) {
            let message = format!(
                "`{}` does not agree with its forward declaration: {difference}",
                self.text(ident)
            );
            let diagnostic = Diagnostic::error(Code::CompletionMismatch, self.span(ident), message);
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
    fn enter_functions(&mut self, node: ast::Decl, ty: MemberId) {
        if let DeclForm::Struct { name, fields, .. } = node.form() {
            self.enter(Namespace::Function, self.text(&name), &name, Target::Constructor(ty));
            for (position, field) in fields.iter().enumerate() {
                self.enter(
                    Namespace::Function,
                    self.text(&field.name),
                    &field.name,
                    Target::Field(ty, position),
                );
                self.define(&field.name, SymbolKind::Field, self.span(&field), String::new());
            }
        } else if let DeclForm::Enum { variants, .. } = node.form() {
            for (variant, written) in variants.iter().enumerate() {
                let (ident, has_payload) = (&written.name, written.payload.is_some());
                self.enter(
                    Namespace::Function,
                    self.text(ident),
                    ident,
                    Target::Variant { ty, variant, has_payload },
                );
                self.enter(
                    Namespace::Function,
                    &format!("{}?", self.text(ident)),
                    ident,
                    Target::Test(ty, variant),
                );
                let summary = Span { start: ident.start, ..self.span(&written) };
                self.define(ident, SymbolKind::Variant, summary, String::new());
            }
        }
    }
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
        Goal(goal) => goal.id = member,
        SetOption { .. } | Corr { .. } | CorrGroup { .. } => {}
    }
}
