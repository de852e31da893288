//! Labels, types and propositions.

use owl_diagnostics::{Diagnostic, Span};
use owl_syntax::{Kind, Node};

use super::locals::VarSort;
use super::member::{Form, counts};
use super::scope::Namespace;
use super::{NO_MEMBER, Resolver};
use crate::ir::{
    AtomicKind, Label, LabelKind, MemberId, NameExpr, NameKind, Prop, PropKind, Sort, Type, TypeKind, Var,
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
    pub(super) fn label(&mut self, node: &Node) -> Label {
        let kind = match node.lead() {
            "(" => return self.label(node.part(0)),
            "static" => LabelKind::Static,
            "adv" => LabelKind::Adv,
            "top" => LabelKind::Top,
            "ghost" => LabelKind::Ghost,
            "[" => LabelKind::Name(self.name_expr(node.part(0))),
            "#" => LabelKind::OfType(self.member(Namespace::Type, node.part(0))),
            "/\\_" => {
                self.scoped(|r| LabelKind::Range(r.bind(VarSort::Index, node.part(0)), Box::new(r.label(node.part(1)))))
            }
            _ => {
                let mut labels = match self.label(node.part(0)) {
                    Label { kind: LabelKind::Join(labels), .. } => labels,
                    left => vec![left],
                };
                labels.push(self.label(node.part(1)));
                LabelKind::Join(labels)
            }
        };
        Label { span: self.span(node), kind }
    }

    pub(super) fn ty(&mut self, node: &Node) -> Type {
        if node.lead() == "(" {
            return self.ty(node.part(0));
        }
        type_of(self.span(node), self.ghostly(|r| r.type_kind(node)))
    }

    fn type_kind(&mut self, node: &Node) -> TypeKind {
        let span = self.span(node);
        match node.lead() {
            "Unit" => TypeKind::Unit,
            "Ghost" => TypeKind::Ghost,
            "Bool" => TypeKind::Bool(self.label(node.part(0))),
            "Data" => {
                let content = self.label(node.part(0));
                match node.parts().nth(1) {
                    Some(length) if !node.has(",") => TypeKind::Sized { content, length: self.atomic(length) },
                    length => TypeKind::Data { content, length: length.map(|length| self.label(length)) },
                }
            }
            "Const" => TypeKind::Const(self.hex(node.part(0))),
            "Option" => TypeKind::Option(self.ty(node.part(0))),
            "Lemma" => TypeKind::Refined {
                var: self.hidden(span),
                base: type_of(span, TypeKind::Unit),
                fact: self.prop(node.part(0)),
            },
            "Name" => TypeKind::Name(self.name_expr(node.part(0))),
            word @ ("SecName" | "PubName") => {
                let name = self.name_twice(node.part(0));
                let fact = corruption(span, name.clone(), word == "PubName");
                TypeKind::Refined { var: self.hidden(span), base: type_of(span, TypeKind::Name(name)), fact }
            }
            "if" => TypeKind::If(self.prop(node.part(0)), self.ty(node.part(1)), self.ty(node.part(2))),
            "sec" => {
                let public = TypeKind::Data { content: Label { span, kind: LabelKind::Adv }, length: None };
                TypeKind::If(
                    corruption(span, self.name_expr(node.part(0)), false),
                    self.ty(node.part(1)),
                    type_of(span, public),
                )
            }
            "exists" => TypeKind::Exists(self.bind(VarSort::Index, node.part(0)), self.ty(node.part(1))),
            "vk" => TypeKind::Vk(self.name_expr(node.part(0))),
            "dhpk" => TypeKind::DhPk(self.name_expr(node.part(0))),
            "encpk" => TypeKind::EncPk(self.name_expr(node.part(0))),
            "shared_secret" => TypeKind::SharedSecret(self.name_expr(node.part(0)), self.name_expr(node.part(1))),
            _ if node.kind == Kind::Refinement => {
                let base = self.ty(node.part(1));
                TypeKind::Refined { var: self.bind(VarSort::Value, node.part(0)), base, fact: self.prop(node.part(2)) }
            }
            _ => {
                let id = self.member(Namespace::Type, node.part(0));
                let indices = self.index_args(node.child(Kind::Params));
                self.check_index_total(node.part(0), id, indices.len());
                TypeKind::Named { id, indices }
            }
        }
    }

    /// A name that sugar is about to copy. Copies within copies double, so they count towards the limit on expansion.
    fn name_twice(&mut self, node: &Node) -> NameExpr {
        let spent = self.functors.spent;
        let name = self.name_expr(node);
        if self.spend(self.functors.spent - spent + node.range().len(), node) {
            return name;
        }
        let kind = NameKind::Declared { id: NO_MEMBER, indices: Default::default(), args: Vec::new() };
        NameExpr { span: name.span, kind }
    }

    pub(super) fn prop(&mut self, node: &Node) -> Prop {
        if node.kind == Kind::Prop && node.lead() == "(" {
            return self.prop(node.part(0));
        }
        prop_of(self.span(node), self.ghostly(|r| r.prop_kind(node)))
    }

    fn prop_kind(&mut self, node: &Node) -> PropKind {
        let span = self.span(node);
        let token = node.tokens().next().unwrap_or("");
        match (node.kind, token) {
            (Kind::Binary, "/\\" | "\\/" | "==>" | "<==>") => {
                let connect = match token {
                    "/\\" => PropKind::And,
                    "\\/" => PropKind::Or,
                    "==>" => PropKind::Implies,
                    _ => PropKind::Iff,
                };
                connect(self.prop(node.part(0)), self.prop(node.part(1)))
            }
            (Kind::Comparison, _) => {
                let (left, right) = (node.part(0), node.part(1));
                let positive = match token {
                    "==" | "!=" => PropKind::Equal(self.atomic(left), self.atomic(right)),
                    "<=" | "!<=" => PropKind::Flows(self.label(left), self.label(right)),
                    _ => PropKind::SameIndex(self.variable(VarSort::Index, left), self.variable(VarSort::Index, right)),
                };
                if token.starts_with('!') { PropKind::Not(prop_of(span, positive)) } else { positive }
            }
            (Kind::Predicate, _) => {
                let id = self.member(Namespace::Predicate, node.part(0));
                let (indices, args) = (self.indices(node).sessions, self.atomics(Some(node.last_part())));
                self.check_index_total(node.part(0), id, indices.len());
                self.check_arguments(node.part(0), id, args.len());
                PropKind::Predicate { id, indices, args }
            }
            (Kind::Prop, _) => self.keyword_prop(node),
            _ => PropKind::Equal(self.atomic(node), self.atomic_of(span, AtomicKind::Bool(true))),
        }
    }

    fn keyword_prop(&mut self, node: &Node) -> PropKind {
        let span = self.span(node);
        match node.lead() {
            "True" => PropKind::True,
            "False" => PropKind::False,
            "!" => PropKind::Not(self.prop(node.part(0))),
            word @ ("sec" | "corr") => *corruption(span, self.name_expr(node.part(0)), word == "corr").kind,
            "let" => {
                let value = self.atomic(node.part(1));
                PropKind::Let(self.bind(VarSort::Value, node.part(0)), value, self.prop(node.part(2)))
            }
            word @ ("forall" | "exists") => {
                let quantify = if word == "forall" { PropKind::Forall } else { PropKind::Exists };
                let binders = self.bind_quantified(node.part(0)).into_iter().rev();
                *binders
                    .fold(self.prop(node.part(1)), |body, (sort, var)| prop_of(span, quantify(sort, var, body)))
                    .kind
            }
            "aad" => PropKind::Aad(self.name_expr(node.part(0)), self.atomic(node.part(1))),
            "in_odh" => PropKind::InOdh(self.triple(node.part(0))),
            "honest_pk_enc" => PropKind::HonestPkEnc(self.name_expr(node.part(0)), self.atomic(node.part(1))),
            _ => self.happened(node),
        }
    }

    pub(super) fn bind_quantified(&mut self, node: &Node) -> Vec<(Sort, Var)> {
        let sorts = node.tokens().filter(|token| matches!(*token, "idx" | "bv"));
        let sorts = sorts.map(|word| if word == "idx" { Sort::Index } else { Sort::Bytes });
        sorts.zip(node.parts()).map(|(sort, binder)| (sort, self.bind(sort.into(), binder))).collect()
    }

    fn happened(&mut self, node: &Node) -> PropKind {
        let path = node.part(0);
        let def = self.member(Namespace::Def, path);
        let (indices, args) = (self.indices(node), self.atomics(Some(node.last_part())));
        match self.facts(def) {
            Some(facts) if facts.indices != counts(&indices) => self.impossible_event(def, "indices", self.span(node)),
            Some(facts) if facts.form == Form::Header => self.early_events.push((def, args.len(), self.span(node))),
            _ => self.check_event_arguments(def, args.len(), self.span(node)),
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
        if self.facts(def).is_some_and(|facts| facts.form != Form::Header && facts.params != given) {
            self.impossible_event(def, "arguments", span);
        }
    }

    fn impossible_event(&mut self, def: MemberId, differing: &str, span: Span) {
        let member = &self.members[def.0 as usize];
        let message = format!("`{}` has another number of {differing}, so no call of it makes this true", member.name);
        self.report(Diagnostic::warning("happened-mismatch", span, message).with_step(member.span, "declared here"));
    }
}
