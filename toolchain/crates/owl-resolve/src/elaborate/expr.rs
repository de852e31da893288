//! Expressions.

use owl_diagnostics::{Code, Span};
use owl_syntax::Node;
use owl_syntax::ast::{
    self, AtomicForm, DebugCommandForm, LemmaForm, List, OperationForm, PrefixForm, SelectorForm,
    SideTag, Statement, StepForm, TypeForm,
};
use owl_syntax::primitives::Signature;

use super::builtins;
use super::locals::VarSort;
use super::member::Form;
use super::name::LARGEST_COUNT;
use super::phrase::corruption;
use super::scope::{Namespace, Target};
use super::{NO_MEMBER, Resolver};
use crate::ir::{
    Arm, Atomic, AtomicKind, Counter, DebugCommand, Destination, Expr, ExprKind, Function, Lemma,
    Operation, PlainOperation, Prop, Selector, Sort, Type, TypeKind,
};

/// A statement that waits for the rest of its sequence. Building the chain from its end keeps the
/// stack flat.
type Pending = Box<dyn FnOnce(Expr) -> ExprKind>;

impl Resolver<'_> {
    fn expr_of(&mut self, span: Span, kind: ExprKind) -> Expr {
        Expr { id: self.node_id(span), span, kind: Box::new(kind) }
    }

    pub(super) fn expr(&mut self, node: ast::Expr) -> Expr {
        self.scoped(|r| {
            let ((statements, last), mut pending) = (node.split_last(), Vec::new());
            for statement in statements {
                let span = r.span(&statement);
                match statement {
                    Statement::Prefix(prefix) => {
                        pending.extend(r.prefix(prefix).into_iter().map(|link| (span, link)))
                    }
                    Statement::Step(step) => pending.push((span, r.discarded(step))),
                }
            }
            let last = r.step(last);
            pending
                .into_iter()
                .rfold(last, |body, (span, complete)| r.expr_of(span, complete(body)))
        })
    }

    /// A step before a `;`.
    fn discarded(&mut self, node: ast::Step) -> Pending {
        let (span, value) = (self.span(&node), self.step(node));
        let is_proof_step = matches!(*value.kind, ExprKind::Assert(_) | ExprKind::Assume(_));
        let var = if is_proof_step {
            self.hidden(span)
        } else {
            self.bind_implicit(VarSort::Value, span)
        };
        Box::new(move |body| ExprKind::Let { var, annotation: None, value, body })
    }

    /// Outermost first. Only a multiple `let` gives more than one.
    fn prefix(&mut self, node: ast::Prefix) -> Vec<Pending> {
        vec![match node.form() {
            PrefixForm::Let { bindings, values } => {
                self.check_let_order(&node, bindings, values);
                let pairs = bindings.iter().rev().zip(values.iter().rev());
                return pairs.map(|(binding, value)| self.binding(binding, value)).collect();
            }
            PrefixForm::LetGhost { var, value } => {
                let value = self.ghostly(|r| r.atomic(value));
                let var = self.bind(VarSort::Value, var);
                Box::new(move |body| ExprKind::LetGhost { var, value, body })
            }
            PrefixForm::Guard { condition } => {
                let condition = self.atomic(condition);
                Box::new(|body| ExprKind::Guard { condition, body })
            }
            PrefixForm::Input { var, endpoint } => {
                let var = self.bind(VarSort::Value, var);
                let endpoint = match endpoint {
                    Some(binder) => self.bind(VarSort::Endpoint, binder),
                    None => self.bind_implicit(VarSort::Endpoint, self.span(&node)),
                };
                Box::new(move |body| ExprKind::Input { var, endpoint, body })
            }
            PrefixForm::Operation { word, first, second, args } => {
                let args = Vec::from_iter(args.iter().map(|arg| self.atomic(arg)));
                self.check_arity(&word, word.row.description().params.len(), args.len());
                let results = self.bind_list(VarSort::Value, [first, second].into_iter());
                let operation = Operation::Binding { operation: word.row, second: results[1] };
                let value = self.expr_of(self.span(&node), ExprKind::Operation(operation, args));
                let var = results[0];
                Box::new(move |body| ExprKind::Let { var, annotation: None, value, body })
            }
            PrefixForm::Unpack { index, var, value } => {
                let value = self.atomic(value);
                let (index, var) =
                    (self.bind(VarSort::Index, index), self.bind(VarSort::Value, var));
                Box::new(move |body| ExprKind::Unpack { index, var, value, body })
            }
            PrefixForm::ChooseIndex { var, such_that } => self.choose(Sort::Index, var, such_that),
            PrefixForm::ChooseBytes { var, such_that } => self.choose(Sort::Bytes, var, such_that),
            PrefixForm::PropCase { attribute, on, when } => {
                let on = self.prop(on);
                self.split(attribute, on, when)
            }
            PrefixForm::CorrCase { attribute, name, when } => {
                let on = corruption(self.span(&name), self.ghostly(|r| r.name_expr(name)), true);
                self.split(attribute, on, when)
            }
            PrefixForm::CorrCaseNameOf { attribute: _, value, when } => {
                let (value, when) = (self.ghostly(|r| r.atomic(value)), self.condition(when));
                Box::new(|body| ExprKind::SplitOnNameOf { value, when, body })
            }
            PrefixForm::FalseElim { when } => {
                let when = self.condition(when);
                Box::new(|body| ExprKind::FalseElim { when, body })
            }
            PrefixForm::OpenTypeOf { value } => {
                let value = self.ghostly(|r| r.atomic(value));
                Box::new(|body| ExprKind::OpenTypeOf { value, body })
            }
            PrefixForm::SetOption { key, value } => {
                let (key, value) = (self.unquoted(key).into(), self.unquoted(value).into());
                Box::new(|body| ExprKind::SetOption { key, value, body })
            }
        }]
    }

    fn binding(&mut self, binding: ast::Binding, value: ast::Expr) -> Pending {
        let annotation = binding.ty.map(|ty| self.ty(ty));
        let value = self.expr(value);
        let var = self.bind(VarSort::Value, binding.var);
        Box::new(move |body| ExprKind::Let { var, annotation, value, body })
    }

    fn choose(&mut self, sort: Sort, var: ast::Binder, such_that: ast::Prop) -> Pending {
        let (var, such_that) = (self.bind(sort.into(), var), self.prop(such_that));
        Box::new(move |body| ExprKind::Choose { sort, var, such_that, body })
    }

    fn split(
        &mut self,
        attribute: Option<ast::Attribute>,
        on: Prop,
        when: Option<ast::Condition>,
    ) -> Pending {
        let only = attribute.map(|attribute| attribute.side.tag() == SideTag::True);
        let when = self.condition(when);
        Box::new(move |body| ExprKind::Split { on, only, when, body })
    }

    fn condition(&mut self, written: Option<ast::Condition>) -> Option<Prop> {
        written.map(|condition| self.prop(condition.prop))
    }

    fn step(&mut self, node: ast::Step) -> Expr {
        // A step with branches is shown by its head alone.
        let mut span = self.span(&node);
        let kind = match node.form() {
            StepForm::Group { inner } => return self.expr(inner),
            StepForm::Block { inner } => ExprKind::Block(self.expr(inner)),
            StepForm::Proof { inner } => ExprKind::Proof(self.ghostly(|r| r.expr(inner))),
            StepForm::If { condition, then, otherwise } => {
                span.end = condition.end;
                self.conditional(condition, then, otherwise)
            }
            StepForm::Case { subject, ty, arms, otherwise } => {
                span.end = ty.map_or(subject.end, |ty| ty.end);
                self.case(subject, ty.zip(otherwise), arms)
            }
            StepForm::Parse { subject, ty, fields, body, otherwise } => {
                span.end = fields.end;
                let (subject, ty) =
                    (self.atomic(subject), self.parsed_struct(ty, fields.list.count()));
                let (fields, body) = self.scoped(|r| (r.bind_values(Some(fields)), r.expr(body)));
                ExprKind::Parse {
                    subject,
                    ty,
                    fields,
                    body,
                    otherwise: otherwise.map(|branch| self.expr(branch)),
                }
            }
            StepForm::Forall { variables, assuming, body } => {
                return self.ghostly(|r| r.forall(span, variables, assuming, body));
            }
            StepForm::Pack { index, value } => {
                if index.is_none() && !self.leaves_to_checker(None) {
                    let message = "`pack` hides an index, but none is in scope";
                    self.error(Code::IndexCount, node.first_leaf(), message);
                }
                let index = index.map(|index| self.variable(VarSort::Index, index));
                ExprKind::Pack { index, value: self.expr(value) }
            }
            StepForm::Output { value, to } => ExprKind::Output {
                value: self.atomic(value),
                to: to.map(|to| self.destination(to)),
            },
            StepForm::Call { def, indices, args } => self.call(def, indices, args),
            StepForm::GetCounter { counter, indices } => {
                ExprKind::GetCounter(self.counter(counter, indices))
            }
            StepForm::IncCounter { counter, indices } => {
                ExprKind::IncCounter(self.counter(counter, indices))
            }
            StepForm::Lookup { table, key } => ExprKind::Lookup {
                table: self.member(Namespace::Table, table),
                key: self.atomic(key),
            },
            StepForm::Write { table, key, value } => {
                let table = self.member(Namespace::Table, table);
                ExprKind::Write { table, key: self.atomic(key), value: self.atomic(value) }
            }
            StepForm::Assert { prop } => ExprKind::Assert(self.prop(prop)),
            StepForm::Assume { prop } => ExprKind::Assume(self.prop(prop)),
            StepForm::Admit => ExprKind::Admit,
            StepForm::Operation(operation) => self.operation(operation),
            StepForm::Lemma(lemma) => self.ghostly(|r| r.lemma(lemma)),
            StepForm::Debug(command) => ExprKind::Debug(self.ghostly(|r| r.debug(command))),
            StepForm::Value(value) => self.value_or_operation(value),
        };
        self.expr_of(span, kind)
    }

    /// An operation whose word is not reserved is parsed as a function, which it is if the program
    /// declares one of that spelling.
    fn value_or_operation(&mut self, node: ast::Atomic) -> ExprKind {
        if let AtomicForm::Apply { function, params: None, args } = node.form()
            && let Some(operation) =
                PlainOperation::all().find(|it| it.description().word == self.text(&function))
            && !self.is_declared(Namespace::Function, &function)
        {
            let args = self.operands(&node, operation.description(), args);
            return ExprKind::Operation(Operation::Plain(operation), args);
        }
        ExprKind::Atomic(self.atomic(node))
    }

    fn conditional(
        &mut self,
        condition: ast::Atomic,
        then: ast::Expr,
        otherwise: ast::Expr,
    ) -> ExprKind {
        ExprKind::If {
            condition: self.atomic(condition),
            then: self.expr(then),
            otherwise: self.expr(otherwise),
        }
    }

    fn case(
        &mut self,
        subject: ast::Expr,
        annotation: Option<(ast::Type, ast::OtherwiseArm)>,
        arms: List<ast::Arm>,
    ) -> ExprKind {
        let subject = self.expr(subject);
        let annotation = annotation.map(|(ty, otherwise)| (self.ty(ty), otherwise));
        let arm = |arm: ast::Arm| {
            self.scoped(|r| Arm {
                span: r.span(&arm.variant),
                variant: r.text(&arm.variant).into(),
                var: arm.var.map(|binder| r.bind(VarSort::Value, binder)),
                body: r.expr(arm.body),
            })
        };
        let arms = arms.iter().map(arm).collect();
        ExprKind::Case {
            subject,
            annotation: annotation.map(|(ty, otherwise)| (ty, self.expr(otherwise.body))),
            arms,
        }
    }

    /// The type in a `parse` that binds `given` fields.
    fn parsed_struct(&mut self, written: ast::Type, given: usize) -> Type {
        let ty = match written.form() {
            TypeForm::Named { path, params } if self.leaves_to_checker(params.as_deref()) => {
                let id = self.member(Namespace::Type, path);
                let kind = Box::new(TypeKind::Named { id, indices: Vec::new() });
                Type { span: self.span(&written), kind }
            }
            _ => self.ty(written),
        };
        match *ty.kind {
            TypeKind::Named { id: NO_MEMBER, .. } => {}
            TypeKind::Named { id, .. } if self.form(id) == Some(Form::Struct) => {
                let wanted = self.facts[id.0 as usize].params;
                self.check_count(Code::ArgumentCount, "field", &written, id, [wanted, given]);
            }
            _ => {
                let help = "name the struct itself, not an abbreviation of it; for an enum or an \
                            option, use `case … as`";
                self.error_with_help(
                    Code::NotAStruct,
                    &written,
                    "`parse` takes apart a struct, and this is not one",
                    help,
                );
            }
        }
        ty
    }

    fn forall(
        &mut self,
        span: Span,
        variables: ast::Quantified,
        assuming: Option<ast::Condition>,
        body: ast::Expr,
    ) -> Expr {
        let variables = self.bind_quantified(variables);
        let mut assuming = self.condition(assuming);
        variables.into_iter().rfold(self.expr(body), |body, (sort, var)| {
            self.expr_of(span, ExprKind::Forall { sort, var, assuming: assuming.take(), body })
        })
    }

    fn destination(&mut self, node: ast::Destination) -> Destination {
        match node {
            ast::Destination::Locality(locality) => Destination::Locality(self.locality(locality)),
            ast::Destination::Endpoint(ident) => {
                Destination::Endpoint(self.variable(VarSort::Endpoint, ident))
            }
        }
    }

    fn call(
        &mut self,
        path: ast::Path,
        indices: Option<ast::Indices>,
        args: ast::Args,
    ) -> ExprKind {
        let def = self.member(Namespace::Def, path);
        let (indices, args) = (self.indices_of(def, indices), self.atomics(args));
        if self.form(def) == Some(Form::Header) {
            let message = format!(
                "`{}` has only a header so far, and a call needs its signature",
                self.text(&path)
            );
            self.mismatch(Code::CallHeader, &path, def, message);
        } else {
            self.check_indices(&path, def, &indices);
            self.check_arguments(&path, def, args.len());
        }
        ExprKind::Call { def, indices, args }
    }

    fn counter(&mut self, path: ast::Path, indices: Option<ast::Indices>) -> Counter {
        let id = self.member(Namespace::Counter, path);
        let indices = self.indices_of(id, indices);
        self.check_indices(&path, id, &indices);
        Counter { id, indices }
    }

    /// The arguments of the operation or lemma `node`.
    fn operands(&mut self, node: &Node, signature: Signature, args: ast::Args) -> Vec<Atomic> {
        let args = self.atomics(args);
        self.check_arity(node.first_leaf(), signature.params.len(), args.len());
        args
    }

    fn lemma(&mut self, node: ast::Lemma) -> ExprKind {
        let (lemma, args) = match node.form() {
            LemmaForm::Crh { args } => (Lemma::Crh, args),
            LemmaForm::KdfInjective { args } => (Lemma::KdfInjective, args),
            LemmaForm::IsConstant { args } => (Lemma::IsConstant, args),
            LemmaForm::DisjointNotEqual { args } => (Lemma::DisjointNotEqual, args),
            LemmaForm::CrossDh { name, args } => (Lemma::CrossDh(self.name_expr(name)), args),
        };
        ExprKind::Lemma(lemma, self.operands(&node, builtins::lemma(node.tag()), args))
    }

    fn operation(&mut self, node: ast::Operation) -> ExprKind {
        let (operation, signature, args) = match node.form() {
            OperationForm::Plain { word, args } => {
                (Operation::Plain(word.row), word.row.description(), args)
            }
            OperationForm::AeadEnc { counter, indices, pattern, args } => {
                let (counter, pattern) =
                    (self.counter(counter, indices), self.pattern(pattern, &node));
                (Operation::AeadEnc { counter, pattern }, builtins::AEAD_ENC, args)
            }
            OperationForm::Kdf { salt, ikm, slice, args } => {
                let [salt, ikm] = [salt, ikm]
                    .map(|list| list.iter().map(|selector| self.selector(selector)).collect());
                (Operation::Kdf { salt, ikm, slice: self.slice(slice) }, builtins::KDF, args)
            }
        };
        ExprKind::Operation(operation, self.operands(&node, signature, args))
    }

    fn selector(&mut self, node: ast::Selector) -> Selector {
        match node.form() {
            SelectorForm::Case { case, indices } => {
                let case = self.number(case, LARGEST_COUNT) as usize;
                Selector { odh: None, case, indices: self.indices(indices).sessions }
            }
            SelectorForm::Odh { odh, indices, within } => {
                let id = match self.lookup(Some(self.current()), Namespace::Odh, &odh) {
                    Some(Target::Member(id)) => id,
                    _ => NO_MEMBER,
                };
                let indices = self.indices(indices);
                if indices.all().next().is_some() {
                    self.check_indices(&odh, id, &indices);
                }
                Selector { odh: Some((id, indices)), ..self.selector(within) }
            }
        }
    }

    fn debug(&mut self, node: ast::DebugCommand) -> DebugCommand {
        match node.form() {
            DebugCommandForm::Text { text } => DebugCommand::Text(self.unquoted(text).into()),
            DebugCommandForm::TypeOf { value } => DebugCommand::TypeOf(self.atomic(value)),
            DebugCommandForm::HasType { value, ty } => {
                DebugCommand::HasType(self.atomic(value), self.ty(ty))
            }
            DebugCommandForm::StructMatches { value: written } => {
                let errors = self.errors;
                let value = self.atomic(written);
                if errors == self.errors
                    && !matches!(value.kind, AtomicKind::Apply(Function::Construct { .. }, _))
                {
                    self.error(
                        Code::NotAStruct,
                        &written,
                        "`checkStructMatches` needs a struct's constructor",
                    );
                }
                DebugCommand::StructMatches(value)
            }
            DebugCommandForm::Type { ty } => DebugCommand::Type(self.ty(ty)),
            DebugCommandForm::Label { label } => DebugCommand::Label(self.label(label)),
            DebugCommandForm::Expr { expr } => DebugCommand::Text(self.text(&expr).into()),
            DebugCommandForm::Decide { prop } => DebugCommand::Decide(self.prop(prop)),
            DebugCommandForm::Context => DebugCommand::Context,
            DebugCommandForm::PathCondition => DebugCommand::Path,
            DebugCommandForm::Modules => {
                let visible = self
                    .scope
                    .iter()
                    .filter_map(|frame| self.body(frame.body).namespaces.get(&Namespace::Module));
                let mut modules: Vec<_> =
                    visible.flat_map(|modules| modules.keys().map(String::as_str)).collect();
                modules.sort_unstable();
                DebugCommand::Text(format!("modules in scope: {}", modules.join(", ")))
            }
        }
    }
}
