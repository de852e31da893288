//! Labels, types and propositions.

use owl_diagnostics::{Code, Diagnostic, Span};
use owl_syntax::ast::{
    self, ComparisonForm, ConnectiveTag, LabelForm, PropForm, SortTag, TypeForm,
};

use super::locals::VarSort;
use super::member::{Form, counts};
use super::scope::Namespace;
use super::{NO_MEMBER, Resolver};
use crate::ir::{
    AtomicKind, Label, LabelKind, MemberId, NameExpr, NameKind, Prop, PropKind, Sort, Type,
    TypeKind, Var,
};

pub(super) fn prop_of(span: Span, kind: PropKind) -> Prop {
    Prop { span, kind: Box::new(kind) }
}

fn type_of(span: Span, kind: TypeKind) -> Type {
    Type { span, kind: Box::new(kind) }
}

/// `corr(name)`, or `sec(name)`.
pub(super) fn corruption(span: Span, name: NameExpr, corrupt: bool) -> Prop {
    let name = Label { span: name.span, kind: LabelKind::Name(name) };
    let flows = prop_of(span, PropKind::Flows(name, Label { span, kind: LabelKind::Adv }));
    if corrupt { flows } else { prop_of(span, PropKind::Not(flows)) }
}

impl Resolver<'_> {
    pub(super) fn label(&mut self, node: ast::Label) -> Label {
        let kind = match node.form() {
            LabelForm::Group { inner } => return self.label(inner),
            LabelForm::Static => LabelKind::Static,
            LabelForm::Adv => LabelKind::Adv,
            LabelForm::Top => LabelKind::Top,
            LabelForm::Ghost => LabelKind::Ghost,
            LabelForm::Name { name } => LabelKind::Name(self.name_expr(name)),
            LabelForm::OfType { ty } => LabelKind::OfType(self.member(Namespace::Type, ty)),
            LabelForm::Range { index, body } => self.scoped(|r| {
                LabelKind::Range(r.bind(VarSort::Index, index), Box::new(r.label(body)))
            }),
            LabelForm::Join { left, and: _, right } => {
                let mut labels = match self.label(left) {
                    Label { kind: LabelKind::Join(labels), .. } => labels,
                    left => vec![left],
                };
                labels.push(self.label(right));
                LabelKind::Join(labels)
            }
        };
        Label { span: self.span(&node), kind }
    }

    pub(super) fn ty(&mut self, node: ast::Type) -> Type {
        self.ghostly(|r| r.ghost_type(node))
    }

    fn ghost_type(&mut self, node: ast::Type) -> Type {
        let span = self.span(&node);
        let kind = match node.form() {
            TypeForm::Group { inner } => return self.ty(inner),
            TypeForm::Unit => TypeKind::Unit,
            TypeForm::Ghost => TypeKind::Ghost,
            TypeForm::Bool { label } => TypeKind::Bool(self.label(label)),
            TypeForm::Data { content, length } => TypeKind::Data {
                content: self.label(content),
                length: length.map(|length| self.label(length)),
            },
            TypeForm::Sized { content, length } => {
                TypeKind::Sized { content: self.label(content), length: self.atomic(length) }
            }
            TypeForm::Const { bytes } => TypeKind::Const(self.hex(bytes)),
            TypeForm::Option { inner } => TypeKind::Option(self.ty(inner)),
            TypeForm::Lemma { fact } => TypeKind::Refined {
                var: self.hidden(span),
                base: type_of(span, TypeKind::Unit),
                fact: self.prop(fact),
            },
            TypeForm::Name { name } => TypeKind::Name(self.name_expr(name)),
            TypeForm::SecName { name } => self.name_with_secrecy(span, name, false),
            TypeForm::PubName { name } => self.name_with_secrecy(span, name, true),
            TypeForm::If { condition, then, otherwise } => {
                TypeKind::If(self.prop(condition), self.ty(then), self.ty(otherwise))
            }
            TypeForm::IfSecret { name, then } => {
                let public =
                    TypeKind::Data { content: Label { span, kind: LabelKind::Adv }, length: None };
                TypeKind::If(
                    corruption(span, self.name_expr(name), false),
                    self.ty(then),
                    type_of(span, public),
                )
            }
            TypeForm::Exists { index, body } => {
                TypeKind::Exists(self.bind(VarSort::Index, index), self.ty(body))
            }
            TypeForm::PublicKey { word, name } => {
                TypeKind::PublicKey(word.row, self.name_expr(name))
            }
            TypeForm::SharedSecret { left, right } => {
                TypeKind::SharedSecret(self.name_expr(left), self.name_expr(right))
            }
            TypeForm::Refined { var, base, fact } => {
                let base = self.ty(base);
                TypeKind::Refined {
                    var: self.bind(VarSort::Value, var),
                    base,
                    fact: self.prop(fact),
                }
            }
            TypeForm::Named { path, params } => {
                let id = self.member(Namespace::Type, path);
                let indices = self.index_args_of(id, params);
                self.check_index_total(&path, id, indices.len());
                TypeKind::Named { id, indices }
            }
        };
        type_of(span, kind)
    }

    /// `PubName(name)`, or `SecName(name)`.
    fn name_with_secrecy(&mut self, span: Span, name: ast::NameExpr, corrupt: bool) -> TypeKind {
        let name = self.name_twice(name);
        let fact = corruption(span, name.clone(), corrupt);
        TypeKind::Refined {
            var: self.hidden(span),
            base: type_of(span, TypeKind::Name(name)),
            fact,
        }
    }

    /// A name that sugar is about to copy. Copies within copies double, so they count towards the
    /// limit on expansion.
    fn name_twice(&mut self, node: ast::NameExpr) -> NameExpr {
        let spent = self.functors.spent;
        let name = self.name_expr(node);
        if self.spend(self.functors.spent - spent + node.range().len(), &node) {
            return name;
        }
        let kind =
            NameKind::Declared { id: NO_MEMBER, indices: Default::default(), args: Vec::new() };
        NameExpr { span: name.span, kind }
    }

    pub(super) fn prop(&mut self, node: ast::Prop) -> Prop {
        self.ghostly(|r| r.ghost_prop(node))
    }

    fn ghost_prop(&mut self, node: ast::Prop) -> Prop {
        let span = self.span(&node);
        let kind = match node.form() {
            PropForm::Group { inner } => return self.prop(inner),
            PropForm::True => PropKind::True,
            PropForm::False => PropKind::False,
            PropForm::Not { operand } => PropKind::Not(self.prop(operand)),
            PropForm::Binary { left, connective, right } => {
                let connect = match connective.tag() {
                    ConnectiveTag::And => PropKind::And,
                    ConnectiveTag::Or => PropKind::Or,
                    ConnectiveTag::Implies => PropKind::Implies,
                    ConnectiveTag::Iff => PropKind::Iff,
                };
                connect(self.prop(left), self.prop(right))
            }
            PropForm::Comparison(comparison) => self.comparison(comparison),
            PropForm::Holds(value) => {
                PropKind::Equal(self.atomic(value), self.atomic_of(span, AtomicKind::Bool(true)))
            }
            PropForm::Secret { name } => return corruption(span, self.name_expr(name), false),
            PropForm::Corrupt { name } => return corruption(span, self.name_expr(name), true),
            PropForm::Let { var, value, body } => {
                let value = self.atomic(value);
                PropKind::Let(self.bind(VarSort::Value, var), value, self.prop(body))
            }
            PropForm::Forall { variables, body } => {
                return self.quantify(span, PropKind::Forall, variables, body);
            }
            PropForm::Exists { variables, body } => {
                return self.quantify(span, PropKind::Exists, variables, body);
            }
            PropForm::Aad { key, value } => PropKind::Aad(self.name_expr(key), self.atomic(value)),
            PropForm::InOdh { inputs } => PropKind::InOdh(self.triple(inputs)),
            PropForm::Honest { word, key, value } => {
                PropKind::Honest(word.row, self.name_expr(key), self.atomic(value))
            }
            PropForm::Happened { def, indices, args } => self.happened(span, def, indices, args),
            PropForm::Predicate { path, indices, args } => {
                let id = self.member(Namespace::Predicate, path);
                let (indices, args) = (self.indices_of(id, indices).sessions, self.atomics(args));
                self.check_index_total(&path, id, indices.len());
                self.check_arguments(&path, id, args.len());
                PropKind::Predicate { id, indices, args }
            }
        };
        prop_of(span, kind)
    }

    fn comparison(&mut self, node: ast::Comparison) -> PropKind {
        let span = self.span(&node);
        let not = |kind| PropKind::Not(prop_of(span, kind));
        match node.form() {
            ComparisonForm::Equal { left, right } => {
                PropKind::Equal(self.atomic(left), self.atomic(right))
            }
            ComparisonForm::Unequal { left, right } => {
                not(PropKind::Equal(self.atomic(left), self.atomic(right)))
            }
            ComparisonForm::Flows { left, right } => {
                PropKind::Flows(self.label(left), self.label(right))
            }
            ComparisonForm::DoesNotFlow { left, right } => {
                not(PropKind::Flows(self.label(left), self.label(right)))
            }
            ComparisonForm::SameIndex { left, right } => self.same_index(left, right),
            ComparisonForm::OtherIndex { left, right } => not(self.same_index(left, right)),
        }
    }

    fn same_index(&mut self, left: ast::Ident, right: ast::Ident) -> PropKind {
        PropKind::SameIndex(
            self.variable(VarSort::Index, left),
            self.variable(VarSort::Index, right),
        )
    }

    /// One `quantifier` for each variable, the first outermost.
    fn quantify(
        &mut self,
        span: Span,
        quantifier: fn(Sort, Var, Prop) -> PropKind,
        variables: ast::Quantified,
        body: ast::Prop,
    ) -> Prop {
        let variables = self.bind_quantified(variables).into_iter();
        variables
            .rfold(self.prop(body), |body, (sort, var)| prop_of(span, quantifier(sort, var, body)))
    }

    pub(super) fn bind_quantified(&mut self, node: ast::Quantified) -> Vec<(Sort, Var)> {
        let bind = |(binder, sort): (_, ast::Sort)| {
            let sort = match sort.tag() {
                SortTag::Index => Sort::Index,
                SortTag::Bytes => Sort::Bytes,
            };
            (sort, self.bind(sort.into(), binder))
        };
        node.variables().map(bind).collect()
    }

    fn happened(
        &mut self,
        span: Span,
        path: ast::Path,
        indices: Option<ast::Indices>,
        args: ast::Args,
    ) -> PropKind {
        let def = self.member(Namespace::Def, path);
        let (indices, args) = (self.indices(indices), self.atomics(args));
        match self.facts(def) {
            Some(facts) if facts.indices != counts(&indices) => {
                self.impossible_event(def, "indices", span)
            }
            Some(facts) if facts.form == Form::Header => {
                self.early_events.push((def, args.len(), span))
            }
            _ => self.check_event_arguments(def, args.len(), span),
        }
        PropKind::Happened { def, indices, args }
    }

    /// Call it once every def has the signature that it will get.
    pub(super) fn check_early_events(&mut self) {
        for (def, given, span) in std::mem::take(&mut self.early_events) {
            self.check_event_arguments(def, given, span);
        }
    }

    fn check_event_arguments(&mut self, def: MemberId, given: usize, span: Span) {
        if self.facts(def).is_some_and(|facts| facts.form != Form::Header && facts.params != given)
        {
            self.impossible_event(def, "arguments", span);
        }
    }

    fn impossible_event(&mut self, def: MemberId, differing: &str, span: Span) {
        let member = &self.members[def.0 as usize];
        let message = format!(
            "`{}` has another number of {differing}, so no call of it makes this true",
            member.name
        );
        self.report(
            Diagnostic::warning(Code::HappenedMismatch, span, message)
                .with_step(member.span, "declared here"),
        );
    }
}
