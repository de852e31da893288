//! The fragment of Rust that the validator reads: no loop, recursion, mutation, arithmetic,
//! indexing or closure.
//!
//! A call that can fail must be followed by `?`, or be the function's result. An error then ends
//! the function at once, after a prefix of its effects, so only the paths without errors need to be
//! run.

use proc_macro2::Span;
use verus_syn::spanned::Spanned;
use verus_syn::{self as syn, BinOp, Pat, UnOp};

use super::term::Node;
use crate::fault::{Checked, refuse, require};
use crate::gate::code::Function;
use crate::gate::literals::{self, outside, path_of};
use crate::gate::module::path_words;
use crate::gate::scope::Scope;
use crate::gate::{Library, plain_binding};
use crate::types::{Shape, Type, type_arguments};
use crate::vocabulary::{self, Operation, PRIMITIVES, SHORTHANDS};

pub struct Expr {
    pub kind: Kind,
    pub at: Span,
}

pub enum Kind {
    Local(usize),
    Constant(Node, Type),
    Pair(Box<[Expr; 2]>),
    /// The fields' positions, in the order in which they are evaluated.
    Struct(Type, Vec<(usize, Expr)>),
    Case(Case, Option<Box<Expr>>),
    Field(Box<Expr>, syn::Member),
    Runtime(&'static Operation, Vec<Expr>),
    /// With the type that Rust takes the answer to have, where that is written.
    Effect(&'static Operation, Option<Type>, Vec<Expr>),
    Enter,
    Leave,
    /// A position in the library's functions.
    Call(usize, Vec<Expr>),
    /// `?` on an option.
    OrNone(Box<Expr>),
    Return(Box<Expr>),
    Block(Vec<Statement>, Box<Expr>),
    Match(Box<Expr>, Vec<(Pattern, Expr)>),
}

/// A case of a named enum, or else of an option.
#[derive(Clone, Copy)]
pub struct Case {
    pub of: Option<usize>,
    pub tag: u64,
}

pub struct Statement {
    pub pattern: Pattern,
    pub declared: Option<Type>,
    pub value: Expr,
    pub otherwise: Option<Expr>,
}

pub enum Pattern {
    Any,
    Bind(usize),
    Bool(bool),
    Pair(Box<[Pattern; 2]>),
    Struct(Type, Vec<(usize, Pattern)>),
    Case(Case, Box<Pattern>),
}

pub struct Code {
    /// The parameters have the first.
    pub slots: usize,
    pub body: Expr,
    pub callees: Vec<usize>,
}

/// What Rust type an expression must have.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    Value,
    /// A `Result`, which stands for the value in its `Ok`.
    Outcome,
}

pub fn read(function: &Function, library: &Library) -> Checked<Code> {
    let mut reader = Reader { library, function, scope: Scope::default(), callees: Vec::new() };
    function.params.iter().for_each(|(name, _)| _ = reader.scope.bind(name));
    let body = reader.block(&function.body, reader.returned())?;
    Ok(Code { slots: reader.scope.names.len(), body, callees: reader.callees })
}

struct Reader<'a> {
    library: &'a Library,
    function: &'a Function,
    scope: Scope,
    callees: Vec<usize>,
}

fn unit(at: Span) -> Expr {
    Expr { kind: Kind::Constant(Node::Unit, Type::Unit), at }
}

fn truth(value: bool, at: Span) -> Expr {
    Expr { kind: Kind::Constant(Node::Bool(value), Type::Bool), at }
}

fn choice(condition: Expr, then: Expr, otherwise: Expr) -> Kind {
    Kind::Match(Box::new(condition), vec![(Pattern::Bool(true), then), (Pattern::Any, otherwise)])
}

impl Reader<'_> {
    fn returned(&self) -> Wanted {
        if self.function.io.is_some() { Wanted::Outcome } else { Wanted::Value }
    }

    fn is_token(&self, expression: &syn::Expr) -> bool {
        self.function
            .io
            .as_ref()
            .is_some_and(|io| path_of(expression).is_some_and(|name| io == &name))
    }

    fn block(&mut self, block: &syn::Block, wanted: Wanted) -> Checked<Expr> {
        let (mark, at) = (self.scope.mark(), block.brace_token.span.close());
        let (statements, last) = match block.stmts.split_last() {
            Some((syn::Stmt::Expr(last, None), rest)) => (rest, Some(last)),
            Some((syn::Stmt::Expr(last @ syn::Expr::Return(_), _), rest)) => (rest, Some(last)),
            _ => (&block.stmts[..], None),
        };
        let statements =
            statements.iter().map(|statement| self.statement(statement)).collect::<Checked<_>>()?;
        require(last.is_some() || wanted == Wanted::Value, at, "a `Result` is expected here")?;
        let last = last.map_or(Ok(unit(at)), |last| self.expression(last, wanted))?;
        self.scope.close(mark);
        Ok(Expr { at: last.at, kind: Kind::Block(statements, Box::new(last)) })
    }

    fn statement(&mut self, statement: &syn::Stmt) -> Checked<Statement> {
        let (pattern, init) = match statement {
            syn::Stmt::Expr(value, _) => {
                return Ok(Statement {
                    pattern: Pattern::Any,
                    declared: None,
                    value: self.value(value)?,
                    otherwise: None,
                });
            }
            syn::Stmt::Local(syn::Local {
                tracked: None,
                ghost: None,
                pat,
                init: Some(init),
                ..
            }) => (pat, init),
            _ => return outside(statement),
        };
        let (pattern, declared) = match pattern {
            Pat::Type(typed) => (&*typed.pat, Some(self.library.spec.types.read(&typed.ty)?)),
            _ => (pattern, None),
        };
        let mut value = self.value(&init.expr)?;
        if let Kind::Effect(_, answer @ None, _) = &mut value.kind {
            answer.clone_from(&declared);
        }
        let otherwise =
            init.diverge.as_ref().map(|(_, otherwise)| self.value(otherwise)).transpose()?;
        Ok(Statement { pattern: self.pattern(pattern)?, declared, value, otherwise })
    }

    fn value(&mut self, expression: &syn::Expr) -> Checked<Expr> {
        self.expression(expression, Wanted::Value)
    }

    fn boxed(&mut self, expression: &syn::Expr) -> Checked<Box<Expr>> {
        self.value(expression).map(Box::new)
    }

    fn values<'e>(
        &mut self,
        expressions: impl IntoIterator<Item = &'e syn::Expr>,
    ) -> Checked<Vec<Expr>> {
        expressions.into_iter().map(|expression| self.value(expression)).collect()
    }

    fn expression(&mut self, expression: &syn::Expr, wanted: Wanted) -> Checked<Expr> {
        let (kind, at) = match expression {
            syn::Expr::Paren(it) => return self.expression(&it.expr, wanted),
            syn::Expr::Block(it) if it.label.is_none() => return self.block(&it.block, wanted),
            syn::Expr::Call(call) => return self.call(call, wanted),
            syn::Expr::MethodCall(call) => (self.method(call, wanted)?, call.method.span()),
            syn::Expr::If(it) => (self.conditional(it, wanted)?, it.if_token.span),
            syn::Expr::Match(it) => {
                let subject = self.boxed(&it.expr)?;
                let arms = it.arms.iter().map(|arm| match &arm.guard {
                    Some((_, guard)) => outside(guard),
                    None => self.arm(&arm.pat, |reader| reader.expression(&arm.body, wanted)),
                });
                (Kind::Match(subject, arms.collect::<Checked<_>>()?), it.match_token.span)
            }
            syn::Expr::Return(syn::ExprReturn { return_token, expr: Some(result), .. }) => (
                Kind::Return(Box::new(self.expression(result, self.returned())?)),
                return_token.span,
            ),
            _ if wanted == Wanted::Outcome => {
                return refuse(expression.span(), "`Ok(…)` or a call is expected here");
            }
            _ => return self.operand(expression),
        };
        Ok(Expr { kind, at })
    }

    fn operand(&mut self, expression: &syn::Expr) -> Checked<Expr> {
        let (kind, at) = match expression {
            syn::Expr::Reference(it) if it.mutability.is_none() => return self.value(&it.expr),
            syn::Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr, .. }) => {
                return self.value(expr);
            }
            syn::Expr::Unary(syn::ExprUnary { op: UnOp::Not(not), expr, .. }) => {
                let negation = vocabulary::find(PRIMITIVES, "not").expect("the runtime has it");
                (Kind::Runtime(negation, vec![self.value(expr)?]), not.span)
            }
            syn::Expr::Binary(syn::ExprBinary { left, op: op @ BinOp::And(_), right, .. }) => {
                (choice(self.value(left)?, self.value(right)?, truth(false, op.span())), op.span())
            }
            syn::Expr::Binary(syn::ExprBinary { left, op: op @ BinOp::Or(_), right, .. }) => {
                (choice(self.value(left)?, truth(true, op.span()), self.value(right)?), op.span())
            }
            // Under `?`, only a call can be a `Result`: a block could run on after the error.
            syn::Expr::Try(it) if self.function.io.is_some() => match &*it.expr {
                call @ (syn::Expr::Call(_) | syn::Expr::MethodCall(_)) => {
                    return self.expression(call, Wanted::Outcome);
                }
                _ => return outside(expression),
            },
            syn::Expr::Try(it) => (Kind::OrNone(self.boxed(&it.expr)?), it.question_token.span),
            syn::Expr::Lit(it) => match literals::boolean(expression) {
                Some(value) => return Ok(truth(value, it.span())),
                None => (
                    Kind::Constant(Node::Int(literals::integer(expression, &["u64"])?), Type::Int),
                    it.span(),
                ),
            },
            syn::Expr::Tuple(it) => match Vec::from_iter(&it.elems)[..] {
                [] => return Ok(unit(it.span())),
                [a, b] => (
                    Kind::Pair(Box::new([self.value(a)?, self.value(b)?])),
                    it.paren_token.span.join(),
                ),
                _ => return outside(it),
            },
            syn::Expr::Field(it) => {
                (Kind::Field(self.boxed(&it.base)?, it.member.clone()), it.member.span())
            }
            syn::Expr::Struct(it) if it.qself.is_none() && it.dot2_token.is_none() => {
                let (of, positions) =
                    self.fields(&it.path, it.fields.iter().map(|field| &field.member), false)?;
                let values = self.values(it.fields.iter().map(|field| &field.expr))?;
                (Kind::Struct(of, positions.into_iter().zip(values).collect()), it.path.span())
            }
            syn::Expr::Path(it) => (
                path_of(expression)
                    .and_then(|name| self.named(&name))
                    .map_or_else(|| outside(it), Ok)?,
                it.span(),
            ),
            _ => return outside(expression),
        };
        Ok(Expr { kind, at })
    }

    fn named(&self, name: &str) -> Option<Kind> {
        let algorithm =
            name.split_once("::").and_then(|(family, name)| vocabulary::algorithm(family, name));
        let algorithm = algorithm
            .map(|(family, name)| Kind::Constant(Node::Algorithm(name), Type::Algorithm(family)));
        self.scope
            .find(name)
            .map(Kind::Local)
            .or(algorithm)
            .or_else(|| Some(Kind::Case(self.case(name, false)?, None)))
    }

    fn case(&self, name: &str, has_payload: bool) -> Option<Case> {
        if name == if has_payload { "Some" } else { "None" } {
            return Some(Case { of: None, tag: 1 + u64::from(has_payload) });
        }
        let (of, name) = name.split_once("::")?;
        let of = self.library.spec.types.find(of)?;
        let Shape::Enum(cases) = &self.library.spec.types.0[of].1 else { return None };
        let position = cases
            .iter()
            .position(|(own, payload)| own == name && payload.is_some() == has_payload)?;
        Some(Case { of: Some(of), tag: position as u64 + 1 })
    }

    /// A struct, and the positions of the fields that are written. None is written twice.
    fn fields<'m>(
        &self,
        path: &syn::Path,
        members: impl Iterator<Item = &'m syn::Member>,
        may_omit: bool,
    ) -> Checked<(Type, Vec<usize>)> {
        let types = &self.library.spec.types;
        let Some(of) = path_words(path).and_then(|name| types.find(&name)).map(Type::Named) else {
            return outside(path);
        };
        let Some(fields) = types.fields(&of) else { return outside(path) };
        let mut positions = Vec::new();
        for member in members {
            match fields
                .iter()
                .position(|(name, _)| matches!(member, syn::Member::Named(own) if own == name))
            {
                Some(position) if !positions.contains(&position) => positions.push(position),
                _ => return refuse(member.span(), "this field is unknown, or is written twice"),
            }
        }
        require(may_omit || positions.len() == fields.len(), path.span(), "a field is missing")?;
        Ok((of, positions))
    }

    fn conditional(&mut self, it: &syn::ExprIf, wanted: Wanted) -> Checked<Kind> {
        let (subject, then) = match &*it.cond {
            syn::Expr::Let(test) => (
                self.boxed(&test.expr)?,
                self.arm(&test.pat, |reader| reader.block(&it.then_branch, wanted))?,
            ),
            condition => (
                self.boxed(condition)?,
                (Pattern::Bool(true), self.block(&it.then_branch, wanted)?),
            ),
        };
        require(
            it.else_branch.is_some() || wanted == Wanted::Value,
            it.if_token.span,
            "`else` is missing",
        )?;
        let otherwise = it
            .else_branch
            .as_ref()
            .map_or(Ok(unit(it.if_token.span)), |it| self.expression(&it.1, wanted))?;
        Ok(Kind::Match(subject, vec![then, (Pattern::Any, otherwise)]))
    }

    fn arm(
        &mut self,
        pattern: &Pat,
        body: impl FnOnce(&mut Self) -> Checked<Expr>,
    ) -> Checked<(Pattern, Expr)> {
        let mark = self.scope.mark();
        let arm = (self.pattern(pattern)?, body(self)?);
        self.scope.close(mark);
        Ok(arm)
    }

    fn call(&mut self, call: &syn::ExprCall, wanted: Wanted) -> Checked<Expr> {
        let Some(name) = path_of(&call.func).filter(|name| self.scope.find(name).is_none()) else {
            return outside(&call.func);
        };
        let (arguments, at) = (Vec::from_iter(&call.args), call.func.span());
        let runtime = name.strip_prefix("rt::").and_then(|name| {
            vocabulary::find(PRIMITIVES, name).or(vocabulary::find(SHORTHANDS, name))
        });
        let callee = self.library.functions.iter().position(|function| function.name == name);
        let (kind, can_fail) = match (name.as_str(), &arguments[..], runtime, callee) {
            ("Ok", [value], ..) => (self.value(value)?.kind, true),
            ("rt::literal", [syn::Expr::Reference(array)], ..) => (
                Kind::Constant(Node::Bytes(literals::bytes(&array.expr)?.into()), Type::Public),
                false,
            ),
            (_, _, Some(operation), _) => {
                (Kind::Runtime(operation, self.values(arguments)?), operation.can_fail)
            }
            (_, _, _, Some(callee)) => {
                let has_token = self.library.functions[callee].io.is_some();
                let is_given = arguments.first().is_some_and(|first| self.is_token(first));
                require(
                    has_token == is_given,
                    at,
                    "the token must be passed to exactly the functions that take it",
                )?;
                self.callees.push(callee);
                (
                    Kind::Call(callee, self.values(arguments.into_iter().skip(has_token.into()))?),
                    has_token,
                )
            }
            (_, [payload], ..) => match self.case(&name, true) {
                Some(case) => (Kind::Case(case, Some(self.boxed(payload)?)), false),
                None => return outside(&call.func),
            },
            _ => return outside(&call.func),
        };
        errors_are_passed_on(can_fail, wanted, at)?;
        Ok(Expr { kind, at })
    }

    fn method(&mut self, call: &syn::ExprMethodCall, wanted: Wanted) -> Checked<Kind> {
        let (name, at) = (call.method.to_string(), call.method.span());
        if !self.is_token(&call.receiver) {
            return outside(&call.method);
        }
        let effect = vocabulary::effect_of(&name);
        errors_are_passed_on(effect.is_some(), wanted, at)?;
        let written = call
            .turbofish
            .as_ref()
            .map(|list| type_arguments(list).and_then(|all| all.last().copied()));
        let answer = match (name.as_str(), written) {
            (_, None) => None,
            ("lookup", Some(Some(entry))) => Some(self.library.spec.types.read(entry)?.option()),
            ("host" | "accept", Some(Some(answer))) => Some(self.library.spec.types.read(answer)?),
            _ => return outside(&call.turbofish),
        };
        Ok(match (effect, name.as_str(), call.args.len()) {
            (Some(effect), ..) => Kind::Effect(effect, answer, self.values(&call.args)?),
            (_, "enter", 0) => Kind::Enter,
            (_, "leave", 0) => Kind::Leave,
            (_, "gave_up", 0) => unit(at).kind,
            _ => return outside(&call.method),
        })
    }

    fn pattern(&mut self, pattern: &Pat) -> Checked<Pattern> {
        let case = |path: Option<String>, has_payload| {
            path.and_then(|name| self.case(&name, has_payload)).map_or_else(|| outside(pattern), Ok)
        };
        if let Some(name) = plain_binding(pattern) {
            require(
                self.function.io.as_ref() != Some(&name),
                name.span(),
                "this would hide the token",
            )?;
            return Ok(Pattern::Bind(self.scope.bind(&name)));
        }
        Ok(match pattern {
            Pat::Wild(_) => Pattern::Any,
            Pat::Reference(it) if it.mutability.is_none() => self.pattern(&it.pat)?,
            Pat::Lit(syn::ExprLit { lit: syn::Lit::Bool(it), .. }) => Pattern::Bool(it.value),
            Pat::Ident(syn::PatIdent {
                by_ref: None,
                mutability: None,
                subpat: None,
                ident,
                ..
            }) => Pattern::Case(case(Some(ident.to_string()), false)?, Box::new(Pattern::Any)),
            Pat::Path(it) if it.qself.is_none() => {
                Pattern::Case(case(path_words(&it.path), false)?, Box::new(Pattern::Any))
            }
            Pat::TupleStruct(it) if it.qself.is_none() && it.elems.len() == 1 => Pattern::Case(
                case(path_words(&it.path), true)?,
                Box::new(self.pattern(&it.elems[0])?),
            ),
            Pat::Tuple(it) if it.elems.is_empty() => Pattern::Any,
            Pat::Tuple(it) if it.elems.len() == 2 => {
                Pattern::Pair(Box::new([self.pattern(&it.elems[0])?, self.pattern(&it.elems[1])?]))
            }
            Pat::Struct(it) if it.qself.is_none() => {
                let (of, positions) = self.fields(
                    &it.path,
                    it.fields.iter().map(|field| &field.member),
                    it.rest.is_some(),
                )?;
                let parts = it
                    .fields
                    .iter()
                    .map(|field| self.pattern(&field.pat))
                    .collect::<Checked<Vec<_>>>()?;
                Pattern::Struct(of, positions.into_iter().zip(parts).collect())
            }
            _ => return outside(pattern),
        })
    }
}

fn errors_are_passed_on(can_fail: bool, wanted: Wanted, at: Span) -> Checked {
    require(
        !can_fail || wanted == Wanted::Outcome,
        at,
        "this can fail, and its error must be passed on with `?`",
    )?;
    require(can_fail || wanted == Wanted::Value, at, "a `Result` is expected here")
}
