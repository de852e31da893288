//! Lowers one function. This file keeps its variables and statements; the others each take a family
//! of constructs.

mod atomic;
mod bounds;
mod calls;
mod control;
mod convert;
mod guards;
mod matching;
mod nonces;
mod operations;
mod state;
mod tickets;

use std::collections::{BTreeMap, HashMap};

use owl_check::{Match, Secrecy};
use owl_diagnostics::Span;
use owl_resolve::ir::{Decl, MemberId, NodeId, Var};

pub(crate) use bounds::Bounds;
pub(crate) use control::uses_random_nonces;
pub(crate) use convert::Value;
use tickets::Tickets;

use crate::context::Context;
use crate::ir::{
    Arm, Block, Case, Content, Effect, End, Format, Function, FunctionId, Local, LocalInfo,
    Product, Role, Statement, StatementKind, Term,
};
use crate::{Lowering, not_supported};

/// The variables of the def or macro whose text is being lowered.
#[derive(Default)]
struct Scope<'a> {
    decl: Option<&'a Decl>,
    values: BTreeMap<Var, Value>,
    /// `None` inside a macro, of which the checker records nothing.
    evidence: Option<&'a Secrecy>,
}

pub(crate) struct Body<'c, 'a> {
    pub cx: &'c mut Context<'a>,
    /// Of the construct being lowered.
    pub span: Span,
    locality: Option<MemberId>,
    scope: Scope<'a>,
    locals: Vec<LocalInfo>,
    params: Vec<Local>,
    statements: Vec<Statement>,
    /// The slots read on this path. A name or public key never changes, so once is enough.
    fetched: Vec<(Term, Value)>,
    /// The terms behind the locals that `settled` made.
    definitions: BTreeMap<usize, Term>,
    /// Whether this path has been made to stop.
    is_stopped: bool,
    /// Whether the checker reached the latest operand.
    is_reached: bool,
    atomics: usize,
    funcs: HashMap<Term, MemberId>,
    tickets: Tickets<'a>,
}

impl<'c, 'a> Body<'c, 'a> {
    pub fn for_codec(cx: &'c mut Context<'a>, span: Span) -> Self {
        let (scope, locals, params, statements, fetched, definitions) = Default::default();
        Self {
            cx,
            span,
            locality: None,
            scope,
            locals,
            params,
            statements,
            fetched,
            definitions,
            is_stopped: false,
            is_reached: true,
            atomics: 0,
            funcs: HashMap::new(),
            tickets: Tickets::default(),
        }
    }

    pub fn finish(self, name: String, role: Role, result: Format, end: End) -> Function {
        let Self { span, locals, params, statements, funcs, .. } = self;
        Function {
            name,
            span,
            role,
            locals,
            params,
            result,
            body: Block { statements, end },
            funcs,
        }
    }

    fn local(&mut self, hint: &str, format: Format) -> (Local, Value) {
        let local = Local(self.locals.len());
        let (name, wish) = (String::new(), hint.into());
        self.locals.push(LocalInfo { name, wish, is_named: false, format: format.clone() });
        let term = if format == Format::Unit { Term::Unit } else { Term::Local(local) };
        (local, Value::new(term, format))
    }

    pub fn param(&mut self, name: &str, format: Format) -> Value {
        let (local, value) = self.local(name, format);
        self.locals[local.0].is_named = true;
        self.params.push(local);
        value
    }

    fn push(&mut self, kind: StatementKind) {
        self.statements.push(Statement { span: self.span, kind });
    }

    /// A value that can be mentioned twice without being computed twice.
    fn settled(&mut self, hint: &str, value: Value) -> Value {
        if !matches!(value.term, Term::Compound(..)) {
            return value;
        }
        let (local, named) = self.local(hint, value.format);
        self.definitions.insert(local.0, value.term.clone());
        self.push(StatementKind::Let(local, value.term));
        Value { bounds: value.bounds, ..named.released_if(value.may_release) }
    }

    fn effect(
        &mut self,
        hint: &str,
        effect: Effect,
        operands: impl Into<Vec<Term>>,
        answer: Format,
    ) -> Value {
        let (local, value) = self.local(hint, answer);
        self.push(StatementKind::Effect(local, effect, operands.into()));
        value
    }

    pub fn call_function(&mut self, hint: &str, callee: FunctionId, arguments: Vec<Term>) -> Value {
        let (local, value) = self.local(hint, self.cx.unit.functions[callee.0].result.clone());
        self.push(StatementKind::Call(local, callee, arguments));
        value
    }

    fn var_name(&self, var: Var) -> &'a str {
        self.scope.decl.map_or("", |decl| &decl.vars[var.0 as usize].name)
    }

    fn bind(&mut self, var: Var, value: Value) {
        let name = self.var_name(var);
        let value = self.settled("value", value);
        if let Term::Local(local) = value.term
            && !self.locals[local.0].is_named
            && name.contains(char::is_alphanumeric)
        {
            self.locals[local.0].wish = name.into();
            self.locals[local.0].is_named = true;
        }
        self.scope.values.insert(var, value);
    }

    /// A variable that is not bound here is a ghost.
    fn variable(&self, var: Var) -> Value {
        self.scope.values.get(&var).cloned().unwrap_or(Value::UNIT)
    }

    fn index(&self, var: Var) -> Lowering<Term> {
        match self.variable(var) {
            Value { term, format: Format::Int, .. } => Ok(term),
            _ => not_supported(
                self.span,
                format!("the index `{}` has no value at run time", self.var_name(var)),
            ),
        }
    }

    /// The value of a node, with leave to release it if the checker proved it public wherever it is
    /// reached.
    fn with_evidence(&mut self, node: NodeId, value: Value) -> Value {
        let Some(evidence) = self.scope.evidence else { return value };
        let is_secret = evidence.secret.contains(&node);
        // Nothing is proved of code that the checker found dead. If it runs after all, it must not
        // touch a secret.
        if !is_secret && !evidence.public.contains(&node) && self.cx.is_secret(&value.format) {
            self.stop();
        }
        let is_public = if value.format == Format::Int {
            !is_secret
        } else {
            !evidence.secret_length.contains(&node)
        };
        Value { bounds: value.bounds.public_if(is_public), ..value.released_if(!is_secret) }
    }

    /// Ends this path with an error.
    fn stop(&mut self) {
        if !std::mem::replace(&mut self.is_stopped, true) {
            self.effect("unreachable", Effect::Require, [Term::Bool(false)], Format::Unit);
        }
    }

    fn rests_on(&self, node: NodeId, basis: Match) -> bool {
        self.scope.evidence.is_some_and(|evidence| evidence.matches.contains(&(node, basis)))
    }

    /// Collects what `fill` emits in a block of its own.
    pub fn block<Leaf>(
        &mut self,
        fill: impl FnOnce(&mut Self) -> Lowering<End<Leaf>>,
    ) -> Lowering<Block<Leaf>> {
        let (outer, fetched, span) =
            (std::mem::take(&mut self.statements), self.fetched.len(), self.span);
        let was_stopped = self.is_stopped;
        let end = fill(self)?;
        self.is_stopped = was_stopped;
        self.fetched.truncate(fetched);
        self.span = span;
        Ok(Block { statements: std::mem::replace(&mut self.statements, outer), end })
    }

    /// The value of a field or payload, with the local that holds it if it is stored.
    fn part(&mut self, hint: &str, content: &Content) -> (Option<Local>, Value) {
        match content {
            Content::Erased => (None, Value::UNIT),
            Content::Constant(bytes) => (None, Value::literal(bytes.clone())),
            Content::Stored(format) => {
                let (local, value) = self.local(
                    hint,
                    if *format == Format::Never { Format::Unit } else { format.clone() },
                );
                (Some(local), value.within(Bounds::UNKNOWN.public_if(*format == Format::Int)))
            }
        }
    }

    pub fn arm<Leaf>(
        &mut self,
        case: Case,
        content: &Content,
        fill: impl FnOnce(&mut Self, Value) -> Lowering<End<Leaf>>,
    ) -> Lowering<Arm<Leaf>> {
        let (local, payload) = self.part("inner", content);
        Ok(Arm {
            case: Some((case, local)),
            is_failure: false,
            body: self.block(|body| fill(body, payload))?,
        })
    }

    /// Every declared field of a struct.
    pub fn unpack(&mut self, record: Value) -> Vec<Value> {
        let Some((id, fields)) = self.cx.fields(&record.format) else {
            unreachable!("only a struct has fields")
        };
        let (locals, values): (Vec<_>, _) =
            fields.iter().map(|field| self.part(&field.name, &field.content)).unzip();
        self.push(StatementKind::Unpack(
            Product::Struct(id),
            locals.into_iter().flatten().collect(),
            record.term,
        ));
        values
    }

    pub fn unpack_pair(&mut self, pair: Value, hints: [&str; 2]) -> [Value; 2] {
        let Format::Pair(formats) = pair.format else { unreachable!("the runtime gives a pair") };
        let [(first, a), (second, b)] =
            [0, 1].map(|side| self.local(hints[side], formats[side].clone()));
        self.push(StatementKind::Unpack(Product::Pair, vec![first, second], pair.term));
        [a, b]
    }
}
