//! Expressions.

use owl_diagnostics::Span;
use owl_syntax::{Kind, Node};

use super::locals::VarSort;
use super::member::Form;
use super::name::LARGEST_COUNT;
use super::phrase::corruption;
use super::scope::{Namespace, Target};
use super::{NO_MEMBER, OPERATIONS, Resolver};
use crate::ir::{
    Arm, Atomic, AtomicKind, Counter, DebugCommand, Destination, Expr, ExprKind, Function, Lemma, Operation, Prop,
    Selector, Sort, TypeKind,
};

/// A statement that waits for the rest of its sequence. Building the chain from its end keeps the stack flat.
type Pending = (Span, Box<dyn FnOnce(Expr) -> ExprKind>);

impl Resolver<'_> {
    fn expr_of(&mut self, span: Span, kind: ExprKind) -> Expr {
        Expr { id: self.node_id(span), span, kind: Box::new(kind) }
    }

    pub(super) fn expr(&mut self, node: &Node) -> Expr {
        self.scoped(|r| {
            let (mut pending, last) = (Vec::new(), node.last_part());
            for statement in node.parts().take_while(|statement| statement.start < last.start) {
                r.statement(statement, &mut pending);
            }
            let last = r.step(last);
            pending.into_iter().rev().fold(last, |body, (span, complete)| r.expr_of(span, complete(body)))
        })
    }

    fn statement(&mut self, node: &Node, pending: &mut Vec<Pending>) {
        let span = self.span(node);
        if node.kind != Kind::Prefix {
            let value = self.step(node);
            let is_proof_step = matches!(*value.kind, ExprKind::Assert(_) | ExprKind::Assume(_));
            let var = if is_proof_step { self.hidden(span) } else { self.bind_implicit(VarSort::Value, span) };
            pending.push((span, Box::new(move |body| ExprKind::Let { var, annotation: None, value, body })));
        } else if node.lead() == "let" && !node.has("ghost") {
            self.check_let_order(node);
            for (field, value) in node.all(Kind::Field).rev().zip(node.all(Kind::Expr).rev()) {
                let annotation = field.after(":").map(|ty| self.ty(ty));
                let value = self.expr(value);
                let var = self.bind(VarSort::Value, field.part(0));
                pending.push((span, Box::new(move |body| ExprKind::Let { var, annotation, value, body })));
            }
        } else {
            pending.push((span, self.prefix(node)));
        }
    }

    fn condition(&mut self, owner: &Node) -> Option<Prop> {
        owner.child(Kind::Condition).map(|condition| self.prop(condition.part(0)))
    }

    fn prefix(&mut self, node: &Node) -> Box<dyn FnOnce(Expr) -> ExprKind> {
        match node.lead() {
            "let" => {
                let value = self.ghostly(|r| r.atomic(node.part(1)));
                let var = self.bind(VarSort::Value, node.part(0));
                Box::new(move |body| ExprKind::LetGhost { var, value, body })
            }
            "guard" => {
                let condition = self.atomic(node.part(0));
                Box::new(|body| ExprKind::Guard { condition, body })
            }
            "input" => {
                let var = self.bind(VarSort::Value, node.part(0));
                let endpoint = match node.after(",") {
                    Some(binder) => self.bind(VarSort::Endpoint, binder),
                    None => self.bind_implicit(VarSort::Endpoint, self.span(node)),
                };
                Box::new(move |body| ExprKind::Input { var, endpoint, body })
            }
            "unpack" => {
                let value = self.atomic(node.part(2));
                let (index, var) = (self.bind(VarSort::Index, node.part(0)), self.bind(VarSort::Value, node.part(1)));
                Box::new(move |body| ExprKind::Unpack { index, var, value, body })
            }
            word @ ("choose_idx" | "choose_bv") => {
                let sort = if word == "choose_idx" { Sort::Index } else { Sort::Bytes };
                let (var, such_that) = (self.bind(sort.into(), node.part(0)), self.prop(node.part(1)));
                Box::new(move |body| ExprKind::Choose { sort, var, such_that, body })
            }
            "pcase" | "corr_case" => self.split(node),
            "false_elim" => {
                let when = self.condition(node);
                Box::new(|body| ExprKind::FalseElim { when, body })
            }
            "openTyOf" => {
                let value = self.ghostly(|r| r.atomic(node.part(0)));
                Box::new(|body| ExprKind::OpenTypeOf { value, body })
            }
            _ => {
                let [key, value] = [0, 1].map(|position| self.unquoted(node.part(position)).to_owned());
                Box::new(|body| ExprKind::SetOption { key, value, body })
            }
        }
    }

    fn split(&mut self, node: &Node) -> Box<dyn FnOnce(Expr) -> ExprKind> {
        let only = node.child(Kind::Attribute).map(|attribute| attribute.has("assume true]"));
        let subject = node.part(usize::from(only.is_some()));
        if node.has("nameOf") {
            let (value, when) = (self.ghostly(|r| r.atomic(subject)), self.condition(node));
            return Box::new(|body| ExprKind::SplitOnNameOf { value, when, body });
        }
        let on = match node.lead() {
            "pcase" => self.prop(subject),
            _ => corruption(self.span(subject), self.ghostly(|r| r.name_expr(subject)), true),
        };
        let when = self.condition(node);
        Box::new(move |body| ExprKind::Split { on, only, when, body })
    }

    fn step(&mut self, node: &Node) -> Expr {
        let whole = self.span(node);
        let head = |last: &Node| Span { end: last.end, ..whole };
        let (span, kind) = match node.lead() {
            _ if node.kind != Kind::Step => (whole, ExprKind::Atomic(self.atomic(node))),
            "(" => return self.expr(node.part(0)),
            "{" => (whole, ExprKind::Block(self.expr(node.part(0)))),
            "proof" => (whole, ExprKind::Proof(self.ghostly(|r| r.expr(node.part(0))))),
            "if" => (head(node.part(0)), self.conditional(node)),
            "case" => (head(node.after("as").unwrap_or(node.part(0))), self.case(node)),
            "parse" => (head(node.part(2)), self.parse(node)),
            "forall" => return self.ghostly(|r| r.forall(node)),
            "pack" => (
                whole,
                ExprKind::Pack { index: self.variable(VarSort::Index, node.part(0)), value: self.expr(node.part(1)) },
            ),
            _ => (whole, self.simple_step(node)),
        };
        self.expr_of(span, kind)
    }

    fn conditional(&mut self, node: &Node) -> ExprKind {
        ExprKind::If {
            condition: self.atomic(node.part(0)),
            then: self.expr(node.part(1)),
            otherwise: self.expr(node.part(2)),
        }
    }

    fn case(&mut self, node: &Node) -> ExprKind {
        let subject = self.expr(node.part(0));
        let ty = node.after("as").map(|ty| self.ty(ty));
        let arm = |arm: &Node| {
            self.scoped(|r| Arm {
                span: r.span(arm.part(0)),
                variant: r.text(arm.part(0)).into(),
                var: arm.child(Kind::Binder).map(|binder| r.bind(VarSort::Value, binder)),
                body: r.expr(arm.last_part()),
            })
        };
        let arms = node.all(Kind::Arm).filter(|arm| arm.lead() == "|").map(arm).collect();
        ExprKind::Case { subject, annotation: ty.map(|ty| (ty, self.expr(node.last_part().last_part()))), arms }
    }

    fn parse(&mut self, node: &Node) -> ExprKind {
        let (subject, ty) = (self.atomic(node.part(0)), self.ty(node.part(1)));
        let given = node.part(2).parts().count();
        match *ty.kind {
            TypeKind::Named { id: NO_MEMBER, .. } => {}
            TypeKind::Named { id, .. } if self.form(id) == Some(Form::Struct) => {
                let wanted = self.facts[id.0 as usize].params;
                self.check_count("argument-count", "field", node.part(1), id, [wanted, given]);
            }
            _ => {
                let help =
                    "name the struct itself, not an abbreviation of it; for an enum or an option, use `case … as`";
                self.error_with_help(
                    "not-a-struct",
                    node.part(1),
                    "`parse` takes apart a struct, and this is not one",
                    help,
                );
            }
        }
        let (fields, body) = self.scoped(|r| (r.bind_list(VarSort::Value, Some(node.part(2))), r.expr(node.part(3))));
        ExprKind::Parse { subject, ty, fields, body, otherwise: node.after("otherwise").map(|arm| self.expr(arm)) }
    }

    fn forall(&mut self, node: &Node) -> Expr {
        let binders = self.bind_quantified(node.part(0));
        let mut assuming = self.condition(node);
        binders.into_iter().rev().fold(self.expr(node.last_part()), |body, (sort, var)| {
            self.expr_of(self.span(node), ExprKind::Forall { sort, var, assuming: assuming.take(), body })
        })
    }

    /// A step that holds no expression.
    fn simple_step(&mut self, node: &Node) -> ExprKind {
        match node.lead() {
            "output" => {
                let value = self.atomic(node.part(0));
                let to = node.parts().nth(1).map(|to| match to.kind {
                    Kind::Locality => Destination::Locality(self.locality(to)),
                    _ => Destination::Endpoint(self.variable(VarSort::Endpoint, to)),
                });
                ExprKind::Output { value, to }
            }
            "call" => self.call(node),
            "get_counter" => ExprKind::GetCounter(self.counter(node)),
            "inc_counter" => ExprKind::IncCounter(self.counter(node)),
            "lookup" => {
                ExprKind::Lookup { table: self.member(Namespace::Table, node.part(0)), key: self.atomic(node.part(1)) }
            }
            "write" => ExprKind::Write {
                table: self.member(Namespace::Table, node.part(0)),
                key: self.atomic(node.part(1)),
                value: self.atomic(node.part(2)),
            },
            "assert" => ExprKind::Assert(self.prop(node.part(0))),
            "assume" => ExprKind::Assume(self.prop(node.part(0))),
            "admit" => ExprKind::Admit,
            "debug" => ExprKind::Debug(self.ghostly(|r| r.debug(node))),
            word if word.ends_with("_lemma") => self.ghostly(|r| r.lemma(node)),
            _ => ExprKind::Operation(self.operation(node), self.operands(node)),
        }
    }

    fn call(&mut self, node: &Node) -> ExprKind {
        let path = node.part(0);
        let def = self.member(Namespace::Def, path);
        let (indices, args) = (self.indices(node), self.atomics(Some(node.last_part())));
        if self.form(def) == Some(Form::Header) {
            let message = format!("`{}` has only a header so far, and a call needs its signature", self.text(path));
            self.mismatch("call-header", path, def, message);
        } else {
            self.check_indices(path, def, &indices);
            self.check_arguments(path, def, args.len());
        }
        ExprKind::Call { def, indices, args }
    }

    fn counter(&mut self, owner: &Node) -> Counter {
        let (id, indices) = (self.member(Namespace::Counter, owner.part(0)), self.indices(owner));
        self.check_indices(owner.part(0), id, &indices);
        Counter { id, indices }
    }

    fn operands(&mut self, node: &Node) -> Vec<Atomic> {
        let args = self.atomics(Some(node.last_part()));
        let primitive = OPERATIONS.iter().find(|primitive| primitive.word == node.lead());
        self.check_arity(
            &node.children[0],
            primitive.expect("the grammar has these operations").params.len(),
            args.len(),
        );
        args
    }

    fn lemma(&mut self, node: &Node) -> ExprKind {
        let lemma = match node.lead() {
            "crh_lemma" => Lemma::Crh,
            "kdf_inj_lemma" => Lemma::KdfInjective,
            "is_constant_lemma" => Lemma::IsConstant,
            "disjoint_not_eq_lemma" => Lemma::DisjointNotEqual,
            _ => Lemma::CrossDh(self.name_expr(node.part(0))),
        };
        ExprKind::Lemma(lemma, self.operands(node))
    }

    fn operation(&mut self, node: &Node) -> Operation {
        match node.lead() {
            "aenc" => Operation::AEnc,
            "adec" => Operation::ADec,
            "st_aead_enc" => Operation::AeadEnc { counter: self.counter(node), pattern: self.pattern(node) },
            "st_aead_dec" => Operation::AeadDec,
            "pkenc" => Operation::PkEnc,
            "pkdec" => Operation::PkDec,
            "mac" => Operation::Mac,
            "mac_vrfy" => Operation::MacVerify,
            "sign" => Operation::Sign,
            "vrfy" => Operation::Verify,
            _ => {
                let for_salt = node.children.iter().take_while(|child| child.token() != Some(";"));
                let for_salt = for_salt.filter(|child| child.kind == Kind::Selector).count();
                let mut salt: Vec<_> = node.all(Kind::Selector).map(|selector| self.selector(selector)).collect();
                let ikm = salt.split_off(for_salt);
                Operation::Kdf { salt, ikm, slice: self.slice(node.child(Kind::Slice).expect("the node is complete")) }
            }
        }
    }

    fn selector(&mut self, node: &Node) -> Selector {
        if node.lead() != "odh" {
            let case = self.number(node.part(0), LARGEST_COUNT) as usize;
            return Selector { odh: None, case, indices: self.indices(node).sessions };
        }
        let id = match self.lookup(Some(self.current()), Namespace::Odh, node.part(0)) {
            Some(Target::Member(id)) => id,
            _ => NO_MEMBER,
        };
        let indices = self.indices(node);
        self.check_indices(node.part(0), id, &indices);
        Selector { odh: Some((id, indices)), ..self.selector(node.last_part()) }
    }

    fn debug(&mut self, node: &Node) -> DebugCommand {
        match node.tokens().nth(1) {
            None => DebugCommand::Text(self.unquoted(node.part(0)).into()),
            Some("printTyOf") => DebugCommand::TypeOf(self.atomic(node.part(0))),
            Some("resolveANF") => DebugCommand::ResolveAnf(self.atomic(node.part(0))),
            Some("hasType") => DebugCommand::HasType(self.atomic(node.part(0)), self.ty(node.part(1))),
            Some("checkStructMatches") => {
                let errors = self.errors;
                let value = self.atomic(node.part(0));
                if errors == self.errors && !matches!(value.kind, AtomicKind::Apply(Function::Construct { .. }, _)) {
                    self.error("not-a-struct", node.part(0), "`checkStructMatches` needs a struct's constructor");
                }
                DebugCommand::StructMatches(value)
            }
            Some("printTy") => DebugCommand::Type(self.ty(node.part(0))),
            Some("printLabel") => DebugCommand::Label(self.label(node.part(0))),
            Some("printExpr") => DebugCommand::Text(self.text(node.part(0)).into()),
            Some("decideProp") => DebugCommand::Decide(self.prop(node.part(0))),
            Some("printTyContext") => DebugCommand::Context,
            Some("printPathCondition") => DebugCommand::Path,
            Some(_) => {
                let visible =
                    self.scope.iter().filter_map(|frame| self.body(frame.body).namespaces.get(&Namespace::Module));
                let mut modules: Vec<_> = visible.flat_map(|modules| modules.keys().map(String::as_str)).collect();
                modules.sort_unstable();
                DebugCommand::Text(format!("modules in scope: {}", modules.join(", ")))
            }
        }
    }
}
