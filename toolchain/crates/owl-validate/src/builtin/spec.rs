//! Reads the specification's functions, and evaluates them to terms.

use proc_macro2::Span;
use verus_syn::spanned::Spanned;
use verus_syn::{self as syn, Expr, Stmt};

use super::literals::{self, outside, path_of};
use super::scope::Scope;
use super::term::{Node, Term};
use super::world::World;
use crate::fault::{Checked, refuse};
use crate::gate::plain_binding;
use crate::gate::spec::Spec;
use crate::vocabulary::{self, EFFECTS, PRIMITIVES};

pub enum Value {
    Local(usize),
    Constant(Node),
    Pair(Box<[Value; 2]>),
    Case(u64, Box<Value>),
    Model(&'static str, Vec<Value>),
    Apply(usize, Vec<Value>),
}

/// What a test wants its subject to be.
pub enum Test {
    Holds,
    IsCase(u64),
}

pub struct Body {
    pub lets: Vec<(usize, Value)>,
    pub end: End,
    pub at: Span,
}

pub enum End {
    If(Test, Value, Box<[Body; 2]>),
    /// The result of a pure function, or `done`.
    Result(Value),
    Step(&'static str, Vec<Value>, Box<Next>),
    Then(Box<Body>, Box<Next>),
    Call(usize, Vec<Value>),
}

/// A closure: the slot of its parameter, and its body.
pub struct Next(pub usize, pub Body);

pub struct Definition {
    pub name: String,
    /// By slot. The parameters come first.
    pub locals: Vec<String>,
    pub body: Body,
}

pub struct Specification(pub Vec<Definition>);

/// The values of one call's slots.
pub type Frame = Vec<Option<Term>>;

impl Specification {
    pub fn read(spec: &Spec) -> Checked<Self> {
        let definitions = spec.functions.iter().enumerate().map(|(position, function)| {
            let mut reader = Reader { spec, position, scope: Scope::default() };
            function.params.iter().for_each(|param| _ = reader.scope.bind(param));
            let body = reader.block(&function.body)?;
            Ok(Definition { name: function.name.to_string(), locals: reader.scope.names, body })
        });
        definitions.collect::<Checked<_>>().map(Self)
    }

    pub fn frame(&self, function: usize, arguments: &[Term]) -> Frame {
        let mut frame: Frame = arguments.iter().copied().map(Some).collect();
        frame.resize(self.0[function].locals.len(), None);
        frame
    }
}

struct Reader<'a> {
    spec: &'a Spec,
    /// Only earlier functions can be called, so unfolding ends.
    position: usize,
    scope: Scope,
}

impl Reader<'_> {
    fn block(&mut self, block: &syn::Block) -> Checked<Body> {
        let Some((Stmt::Expr(last, None), statements)) = block.stmts.split_last() else {
            return outside(block);
        };
        let (mark, mut lets) = (self.scope.mark(), Vec::new());
        for statement in statements {
            let Stmt::Local(syn::Local {
                pat,
                init: Some(init @ syn::LocalInit { diverge: None, .. }),
                ..
            }) = statement
            else {
                return outside(statement);
            };
            let value = self.value(&init.expr)?;
            lets.push((self.bind(pat)?, value));
        }
        let mut body = self.body(last)?;
        body.lets.splice(0..0, lets);
        self.scope.close(mark);
        Ok(body)
    }

    fn bind(&mut self, pattern: &syn::Pat) -> Checked<usize> {
        match (pattern, plain_binding(pattern)) {
            (syn::Pat::Type(typed), _) => self.bind(&typed.pat),
            (syn::Pat::Wild(wild), _) => {
                Ok(self.scope.bind(&syn::Ident::new("_", wild.underscore_token.span)))
            }
            (_, Some(name)) => Ok(self.scope.bind(&name)),
            _ => outside(pattern),
        }
    }

    fn body(&mut self, expression: &Expr) -> Checked<Body> {
        let (end, at) = match expression {
            Expr::Block(syn::ExprBlock { label: None, block, .. }) => return self.block(block),
            Expr::If(syn::ExprIf {
                if_token,
                cond,
                then_branch,
                else_branch: Some((_, otherwise)),
                ..
            }) => {
                let (test, subject) = match self
                    .call(cond)
                    .as_ref()
                    .map(|(name, all, _)| (name.as_str(), &all[..]))
                {
                    Some(("holds", [subject])) => (Test::Holds, self.value(subject)?),
                    Some(("is_case", [subject, tag])) => {
                        (Test::IsCase(literals::integer(tag, &[])?), self.value(subject)?)
                    }
                    _ => return outside(cond),
                };
                (
                    End::If(
                        test,
                        subject,
                        Box::new([self.block(then_branch)?, self.body(otherwise)?]),
                    ),
                    if_token.span,
                )
            }
            _ if self.spec.functions[self.position].gives_tree => self.tree(expression)?,
            _ => (End::Result(self.value(expression)?), expression.span()),
        };
        Ok(Body { lets: Vec::new(), end, at })
    }

    fn tree(&mut self, expression: &Expr) -> Checked<(End, Span)> {
        let Some((name, arguments, at)) = self.call(expression) else { return outside(expression) };
        let end = match (name.as_str(), &arguments[..]) {
            ("done", [result]) => End::Result(self.value(result)?),
            ("then", [subtree, next]) => End::Then(Box::new(self.body(subtree)?), self.next(next)?),
            ("step", [effect, next]) => {
                let Some((name, operands, _)) = self.call(effect) else { return outside(effect) };
                match vocabulary::find(EFFECTS, &name)
                    .filter(|known| known.operands.len() == operands.len())
                {
                    Some(known) => End::Step(known.name, self.values(&operands)?, self.next(next)?),
                    None => return outside(effect),
                }
            }
            _ => {
                End::Call(self.callee(&name, arguments.len(), true, at)?, self.values(&arguments)?)
            }
        };
        Ok((end, at))
    }

    fn next(&mut self, expression: &Expr) -> Checked<Box<Next>> {
        let Expr::Closure(closure) = expression else { return outside(expression) };
        let [param] = Vec::from_iter(&closure.inputs)[..] else { return outside(expression) };
        let mark = self.scope.mark();
        let next = Next(self.bind(&param.pat)?, self.body(&closure.body)?);
        self.scope.close(mark);
        Ok(Box::new(next))
    }

    /// A call of a function that no variable hides.
    fn call<'e>(&self, expression: &'e Expr) -> Option<(String, Vec<&'e Expr>, Span)> {
        let Expr::Call(call) = expression else { return None };
        let name = path_of(&call.func).filter(|name| self.scope.find(name).is_none())?;
        Some((name, call.args.iter().collect(), call.func.span()))
    }

    fn callee(&self, name: &str, count: usize, gives_tree: bool, at: Span) -> Checked<usize> {
        let fits = |id: &usize| {
            let function = &self.spec.functions[*id];
            *id < self.position
                && function.gives_tree == gives_tree
                && function.params.len() == count
        };
        self.spec
            .find(name)
            .filter(fits)
            .map_or_else(|| refuse(at, format!("`{name}` cannot be called here")), Ok)
    }

    fn values(&mut self, expressions: &[&Expr]) -> Checked<Vec<Value>> {
        expressions.iter().map(|expression| self.value(expression)).collect()
    }

    fn value(&mut self, expression: &Expr) -> Checked<Value> {
        if let Some(path) = path_of(expression) {
            let algorithm = path
                .split_once("::")
                .and_then(|(family, name)| vocabulary::algorithm(family, name));
            let algorithm = algorithm.map(|(_, name)| Value::Constant(Node::Algorithm(name)));
            return self
                .scope
                .find(&path)
                .map(Value::Local)
                .or(algorithm)
                .map_or_else(|| outside(expression), Ok);
        }
        let Some((name, arguments, at)) = self.call(expression) else { return outside(expression) };
        let projection = ["first", "second", "payload"]
            .into_iter()
            .find(|it| *it == name && arguments.len() == 1);
        let primitive = vocabulary::find(PRIMITIVES, &name)
            .filter(|known| known.operands.len() == arguments.len());
        if let Some(name) = projection.or(primitive.map(|known| known.name)) {
            return Ok(Value::Model(name, self.values(&arguments)?));
        }
        Ok(match (name.as_str(), &arguments[..]) {
            ("unit", []) => Value::Constant(Node::Unit),
            ("boolean", [it]) => {
                Value::Constant(Node::Bool(literals::boolean(it).map_or_else(|| outside(it), Ok)?))
            }
            ("integer", [it]) => Value::Constant(Node::Int(literals::integer(it, &["nat"])?)),
            ("literal", [it]) => Value::Constant(Node::Bytes(literals::bytes(it)?.into())),
            ("pair", [first, second]) => {
                Value::Pair(Box::new([self.value(first)?, self.value(second)?]))
            }
            ("case", [tag, payload]) => {
                Value::Case(literals::integer(tag, &[])?, Box::new(self.value(payload)?))
            }
            _ => Value::Apply(
                self.callee(&name, arguments.len(), false, at)?,
                self.values(&arguments)?,
            ),
        })
    }
}

/// An `Err` holds the term, in normal form, whose constructor has to be known first.
impl<'a> World<'a> {
    pub fn evaluate(&mut self, value: &Value, frame: &Frame) -> Term {
        let node = match value {
            Value::Local(slot) => {
                return frame[*slot].expect("a variable is bound before it is in scope");
            }
            Value::Constant(node) => node.clone(),
            Value::Pair(parts) => {
                Node::Pair(self.evaluate(&parts[0], frame), self.evaluate(&parts[1], frame))
            }
            Value::Case(tag, payload) => Node::Case(*tag, self.evaluate(payload, frame)),
            Value::Apply(function, arguments) => {
                Node::Apply(*function, self.evaluate_all(arguments, frame).into())
            }
            Value::Model(name, operands) => {
                let operands = self.evaluate_all(operands, frame);
                let term = self.terms.model(name, &operands);
                if vocabulary::find(PRIMITIVES, name).is_some_and(|primitive| primitive.can_fail) {
                    self.facts.attempted.push(term);
                }
                return term;
            }
        };
        self.terms.make(node)
    }

    pub fn evaluate_all(&mut self, values: &[Value], frame: &Frame) -> Vec<Term> {
        values.iter().map(|value| self.evaluate(value, frame)).collect()
    }

    /// Runs the `let`s and `if`s at the head of `body`, and leaves it at the part that it has
    /// reached.
    pub fn settle(&mut self, body: &mut &'a Body, frame: &mut Frame) -> Result<(), Term> {
        loop {
            if let Some(table) = self.tables.at(body)
                && let Some(arm) = frame[table.slot].and_then(|value| table.arm(value, self))
            {
                *body = arm?;
                continue;
            }
            for (slot, value) in &body.lets {
                self.can_afford_a_step();
                frame[*slot] = Some(self.evaluate(value, frame));
            }
            let End::If(test, subject, arms) = &body.end else { return Ok(()) };
            let subject = self.evaluate(subject, frame);
            let subject = self.normal(subject);
            let passes = match (test, self.terms.node(subject)) {
                (Test::Holds, Node::Bool(value)) => value,
                (Test::IsCase(tag), Node::Case(own, _)) => *tag == own,
                _ => return Err(subject),
            };
            *body = &arms[usize::from(!passes)];
        }
    }

    /// The result of a pure function.
    pub fn unfold(&mut self, function: usize, arguments: &[Term]) -> Result<Term, Term> {
        let (mut body, mut frame) =
            (&self.spec.0[function].body, self.spec.frame(function, arguments));
        self.settle(&mut body, &mut frame)?;
        let End::Result(result) = &body.end else {
            unreachable!("a pure function has no other leaves")
        };
        Ok(self.evaluate(result, &frame))
    }
}
