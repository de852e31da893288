//! Reads the body of a def or a codec as the tree or the value that it stands for.
//!
//! Verus gets the same meaning from the macros in the runtime's `model/notation.rs`. Those go by
//! the order of a constructor's fields and of a `match`'s arms, so this reader stands in the gate,
//! and lets through only names that agree with that order.

use proc_macro2::{Ident, Span};
use verus_syn::spanned::Spanned;
use verus_syn::{self as syn, Expr, Pat, Stmt};

use super::literals::{self, path_of};
use super::module::path_words;
use super::plain_binding;
use super::scope::Scope;
use super::spec::Spec;
use super::tokens::HIGHEST;
use super::trees::{Body, Definition, End, Next, Test, Value};
use crate::fault::{Checked, refuse, require};
use crate::types::{Shape, Type};
use crate::vocabulary::{self, EFFECTS, PRIMITIVES};

type Lets = Vec<(usize, Value)>;

/// A case of an enum or of an option.
struct Case {
    /// `None` for an option.
    of: Option<usize>,
    tag: u64,
    /// How many cases its type has.
    among: usize,
    has_payload: bool,
}

fn unknown<T>(node: &impl Spanned) -> Checked<T> {
    refuse(node.span(), "this is not in the notation of specifications")
}

/// The function at `position` in `spec`, with this body.
pub fn read(spec: &Spec, position: usize, body: &syn::Block) -> Checked<Definition> {
    let function = &spec.functions[position];
    let mut reader = Reader { spec, position, scope: Scope::default(), depth: 0, is_joined: false };
    function.params.iter().try_for_each(|param| reader.variable(param).map(drop))?;
    let body = reader.block(body, Lets::new())?;
    Ok(Definition { name: function.name.to_string(), locals: reader.scope.names, body })
}

struct Reader<'a> {
    spec: &'a Spec,
    /// Only earlier functions can be called, so unfolding ends.
    position: usize,
    scope: Scope,
    /// A flat text stands for a nested tree, so the bound on the text's height is not enough.
    depth: usize,
    /// Inside `let x = { … };`, whose paths end in `yield`.
    is_joined: bool,
}

impl Reader<'_> {
    /// Runs `read` this many levels further down, in a scope of its own.
    fn below<T>(
        &mut self,
        levels: usize,
        at: Span,
        read: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        self.depth += levels;
        require(self.depth < HIGHEST, at, "this is nested too deeply")?;
        let mark = self.scope.mark();
        let result = read(self)?;
        self.scope.close(mark);
        self.depth -= levels;
        Ok(result)
    }

    fn block(&mut self, block: &syn::Block, lets: Lets) -> Checked<Body> {
        let at = block.brace_token.span.close();
        self.below(1, at, |reader| reader.steps(&block.stmts, lets, at))
    }

    /// The statements from here to the end of their block, which is at `close`.
    fn steps(&mut self, mut statements: &[Stmt], mut lets: Lets, close: Span) -> Checked<Body> {
        let (end, at) = loop {
            let Some((statement, rest)) = statements.split_first() else {
                return refuse(close, "this path ends without a result");
            };
            statements = rest;
            let (pattern, value, otherwise) = match statement {
                Stmt::Local(syn::Local { pat, init: Some(init), .. }) => {
                    (Some(pat), &*init.expr, init.diverge.as_ref())
                }
                Stmt::Expr(Expr::If(test), None) => break self.guard(test, rest, close)?,
                Stmt::Expr(last, _) if rest.is_empty() => break self.end(last, &mut lets)?,
                Stmt::Expr(value, Some(_)) => (None, value, None),
                _ => return unknown(statement),
            };
            if let (Some(pattern), Some((word, otherwise))) = (pattern, otherwise) {
                let Expr::Block(syn::ExprBlock { label: None, block, .. }) = &**otherwise else {
                    return unknown(otherwise);
                };
                let subject = self.subject(value, &mut lets)?;
                let exit = self.block(block, Lets::new())?;
                let (case, then) = self.below(1, word.span, |reader| {
                    let (case, lets) = reader.case_pattern(pattern, subject)?;
                    Ok((case, reader.steps(rest, lets, close)?))
                })?;
                let arms = Box::new([then, exit]);
                break (End::If(Test::IsCase(case.tag), Value::Local(subject), arms), word.span);
            }
            if let Some(node) = self.node(value, pattern, rest, close)? {
                break node;
            }
            let Some(pattern) = pattern else { return unknown(value) };
            let value = self.value(value)?;
            self.bind(pattern, value, &mut lets)?;
        };
        Ok(Body { lets, end, at })
    }

    /// `if x { exit }` or `if !x { exit }`.
    fn guard(&mut self, test: &syn::ExprIf, rest: &[Stmt], close: Span) -> Checked<(End, Span)> {
        if let Some((word, _)) = &test.else_branch {
            return unknown(word);
        }
        let (subject, is_negated) = match &*test.cond {
            Expr::Unary(syn::ExprUnary { op: syn::UnOp::Not(_), expr, .. }) => (&**expr, true),
            subject => (subject, false),
        };
        let (subject, at) = (self.value(subject)?, test.if_token.span);
        let exit = self.block(&test.then_branch, Lets::new())?;
        let rest = self.below(1, at, |reader| reader.steps(rest, Lets::new(), close))?;
        let arms = if is_negated { [rest, exit] } else { [exit, rest] };
        Ok((End::If(Test::Holds, subject, Box::new(arms)), at))
    }

    fn end(&mut self, last: &Expr, lets: &mut Lets) -> Checked<(End, Span)> {
        match last {
            Expr::Return(syn::ExprReturn { return_token, expr: Some(result), .. })
                if !self.is_joined =>
            {
                Ok((End::Result(self.value(result)?), return_token.span))
            }
            Expr::Yield(syn::ExprYield { yield_token, expr: Some(result), .. })
                if self.is_joined =>
            {
                Ok((End::Result(self.value(result)?), yield_token.span))
            }
            Expr::Match(choice) => {
                let Body { lets: own, end, at } = self.choice(choice, lets)?;
                lets.extend(own);
                Ok((end, at))
            }
            _ => unknown(last),
        }
    }

    /// A `match`, which has one arm for each case of one type, in the order of their tags.
    fn choice(&mut self, choice: &syn::ExprMatch, lets: &mut Lets) -> Checked<Body> {
        let (subject, at) = (self.subject(&choice.expr, lets)?, choice.match_token.span);
        let (mut arms, mut of) = (Vec::new(), None);
        for (arm, tag) in choice.arms.iter().zip(1..) {
            let (None, Expr::Block(syn::ExprBlock { label: None, block, .. })) =
                (&arm.guard, &*arm.body)
            else {
                return unknown(arm);
            };
            let body = self.below(arms.len(), at, |reader| {
                let (case, lets) = reader.case_pattern(&arm.pat, subject)?;
                let is_in_place = case.tag == tag
                    && case.among == choice.arms.len()
                    && *of.get_or_insert(case.of) == case.of;
                require(is_in_place, at, "this must list its type's cases, in their order")?;
                reader.block(block, lets)
            })?;
            arms.push((tag, body));
        }
        let Some((_, last)) = arms.pop() else { return unknown(choice) };
        Ok(arms.into_iter().rfold(last, |otherwise, (tag, then)| {
            let arms = Box::new([then, otherwise]);
            let end = End::If(Test::IsCase(tag), Value::Local(subject), arms);
            Body { lets: Lets::new(), end, at }
        }))
    }

    /// An effect, a call of a def or a block, with all that follows. `None` if `value` is pure.
    fn node(
        &mut self,
        value: &Expr,
        pattern: Option<&Pat>,
        rest: &[Stmt],
        close: Span,
    ) -> Checked<Option<(End, Span)>> {
        if !self.spec.functions[self.position].gives_tree {
            return Ok(None);
        }
        let is_io = |operand: &Expr| path_of(operand).is_some_and(|name| name == "io");
        let (subtree, at) = match value {
            Expr::MethodCall(call) if is_io(&call.receiver) && call.turbofish.is_none() => {
                let (name, at) = (call.method.to_string(), call.method.span());
                let mut operands = self.values(&call.args, at)?;
                if name == "host" && !operands.is_empty() {
                    let arguments = operands.split_off(1);
                    operands.push(chain(arguments, Value::Unit));
                }
                let known = vocabulary::find(EFFECTS, &name);
                let Some(known) = known.filter(|it| it.operands.len() == operands.len()) else {
                    return unknown(call);
                };
                let next = self.next(pattern, rest, close)?;
                return Ok(Some((End::Step(known.name, operands, next), at)));
            }
            Expr::Call(call) if call.args.first().is_some_and(is_io) => {
                let at = call.func.span();
                let arguments = self.values(call.args.iter().skip(1), at)?;
                let callee = self.callee(&call.func, arguments.len(), true)?;
                (Body { lets: Lets::new(), end: End::Call(callee, arguments), at }, at)
            }
            Expr::Block(syn::ExprBlock { label: None, block, .. }) if pattern.is_some() => {
                let was_joined = std::mem::replace(&mut self.is_joined, true);
                let subtree = self.block(block, Lets::new())?;
                self.is_joined = was_joined;
                (subtree, block.brace_token.span.open())
            }
            _ => return Ok(None),
        };
        Ok(Some((End::Then(Box::new(subtree), self.next(pattern, rest, close)?), at)))
    }

    fn next(&mut self, pattern: Option<&Pat>, rest: &[Stmt], close: Span) -> Checked<Box<Next>> {
        self.below(1, close, |reader| {
            let (answer, mut lets) = (reader.unnamed(), Lets::new());
            if let Some(pattern) = pattern {
                reader.bind(pattern, Value::Local(answer), &mut lets)?;
            }
            Ok(Box::new(Next(answer, reader.steps(rest, lets, close)?)))
        })
    }

    fn variable(&mut self, name: &Ident) -> Checked<usize> {
        require(name != "io", name.span(), "this name is taken")?;
        Ok(self.scope.bind(name))
    }

    fn unnamed(&mut self) -> usize {
        self.scope.bind(&Ident::new("_", Span::call_site()))
    }

    fn keep(&mut self, value: Value, lets: &mut Lets) -> usize {
        if let Value::Local(slot) = value {
            return slot;
        }
        let slot = self.unnamed();
        lets.push((slot, value));
        slot
    }

    fn subject(&mut self, subject: &Expr, lets: &mut Lets) -> Checked<usize> {
        self.value(subject).map(|value| self.keep(value, lets))
    }

    /// Adds to `lets` what a pattern that cannot fail takes from `value`.
    fn bind(&mut self, pattern: &Pat, value: Value, lets: &mut Lets) -> Checked {
        let part = |name, whole| Value::Model(name, vec![Value::Local(whole)]);
        match (pattern, plain_binding(pattern)) {
            (_, Some(name)) => lets.push((self.variable(&name)?, value)),
            (Pat::Wild(_), _) => _ = self.keep(value, lets),
            (Pat::Tuple(tuple), _) if tuple.elems.len() > 1 => {
                let mut rest = value;
                for element in tuple.elems.iter().take(tuple.elems.len() - 1) {
                    let whole = self.keep(rest, lets);
                    self.bind(element, part("first", whole), lets)?;
                    rest = part("second", whole);
                }
                self.bind(&tuple.elems[tuple.elems.len() - 1], rest, lets)?;
            }
            (Pat::Struct(record @ syn::PatStruct { qself: None, .. }), _) => {
                let declared = self.fields(&record.path)?;
                let is_whole = record.rest.is_some() || record.fields.len() == declared.len();
                let (mut rest, mut declared) = (value, declared.iter());
                for field in &record.fields {
                    let Some(skipped) = declared.position(|own| is_named(&field.member, own))
                    else {
                        return refuse(field.span(), OUT_OF_ORDER);
                    };
                    for _ in 0..skipped {
                        rest = part("second", self.keep(rest, lets));
                    }
                    let whole = self.keep(rest, lets);
                    self.bind(&field.pat, part("first", whole), lets)?;
                    rest = part("second", whole);
                }
                require(is_whole, record.brace_token.span.close(), OUT_OF_ORDER)?;
            }
            _ => return unknown(pattern),
        }
        Ok(())
    }

    /// The case that a pattern asks of `subject`, and what it takes from the payload.
    fn case_pattern(&mut self, pattern: &Pat, subject: usize) -> Checked<(Case, Lets)> {
        let (path, payload) = match pattern {
            Pat::Ident(syn::PatIdent { ident, by_ref: None, subpat: None, .. }) => {
                (Some(ident.to_string()), None)
            }
            Pat::Path(it) if it.qself.is_none() => (path_words(&it.path), None),
            Pat::TupleStruct(it) if it.qself.is_none() && it.elems.len() == 1 => {
                (path_words(&it.path), it.elems.first())
            }
            _ => (None, None),
        };
        let case = path.and_then(|path| self.case(&path));
        let Some(case) = case.filter(|case| case.has_payload == payload.is_some()) else {
            return unknown(pattern);
        };
        let mut lets = Lets::new();
        if let Some(payload) = payload {
            self.bind(payload, Value::Model("payload", vec![Value::Local(subject)]), &mut lets)?;
        }
        Ok((case, lets))
    }

    fn case(&self, path: &str) -> Option<Case> {
        let Some((of, name)) = path.split_once("::") else {
            let place = ["None", "Some"].iter().position(|own| *own == path)?;
            return Some(Case {
                of: None,
                tag: place as u64 + 1,
                among: 2,
                has_payload: place == 1,
            });
        };
        let of = self.spec.types.find(of)?;
        let Shape::Enum(cases) = &self.spec.types.0[of].1 else { return None };
        let place = cases.iter().position(|(own, _)| own == name)?;
        let has_payload = cases[place].1.is_some();
        Some(Case { of: Some(of), tag: place as u64 + 1, among: cases.len(), has_payload })
    }

    fn callee(&self, name: &Expr, count: usize, gives_tree: bool) -> Checked<usize> {
        let fits = |id: &usize| {
            let function = &self.spec.functions[*id];
            *id < self.position
                && function.gives_tree == gives_tree
                && function.params.len() == count
        };
        let Some(word) = path_of(name) else { return unknown(name) };
        let callee = self.spec.find(&word).filter(fits);
        callee.map_or_else(|| refuse(name.span(), format!("`{word}` cannot be called here")), Ok)
    }

    /// The items of a list, which may come to be nested in each other.
    fn values<'e>(
        &mut self,
        items: impl IntoIterator<Item = &'e Expr>,
        at: Span,
    ) -> Checked<Vec<Value>> {
        let items = Vec::from_iter(items);
        self.below(items.len(), at, |reader| items.iter().map(|it| reader.value(it)).collect())
    }

    fn value(&mut self, expression: &Expr) -> Checked<Value> {
        Ok(match expression {
            Expr::Lit(_) => match literals::boolean(expression) {
                Some(truth) => Value::Bool(truth),
                None => Value::Int(literals::integer(expression, &[])?),
            },
            Expr::Array(_) => Value::Bytes(literals::bytes(expression)?.into()),
            Expr::Tuple(tuple) if tuple.elems.len() != 1 => {
                let mut parts = self.values(&tuple.elems, tuple.paren_token.span.open())?;
                parts.pop().map_or(Value::Unit, |last| chain(parts, last))
            }
            Expr::Struct(record @ syn::ExprStruct { qself: None, dot2_token: None, .. }) => {
                let (declared, at) = (self.fields(&record.path)?, record.path.span());
                let is_as_declared = record.fields.len() == declared.len()
                    && record
                        .fields
                        .iter()
                        .zip(declared)
                        .all(|(it, own)| is_named(&it.member, own));
                require(is_as_declared, at, OUT_OF_ORDER)?;
                chain(self.values(record.fields.iter().map(|field| &field.expr), at)?, Value::Unit)
            }
            Expr::Index(selection) => {
                let (slot, at) = (&*selection.expr, selection.bracket_token.span.open());
                let operands = self.values([slot, &*selection.index], at)?;
                if !matches!(operands[0], Value::Model("slot" | "at", _)) {
                    return unknown(expression);
                }
                Value::Model("at", operands)
            }
            Expr::Call(call) => self.application(call)?,
            _ => match path_of(expression).and_then(|path| self.named(&path)) {
                Some(value) => value,
                None => return unknown(expression),
            },
        })
    }

    /// A variable, a slot, an algorithm, or a case with no payload.
    fn named(&self, path: &str) -> Option<Value> {
        if let Some(case) = self.case(path) {
            return (!case.has_payload).then(|| Value::Case(case.tag, Box::new(Value::Unit)));
        }
        match path.split_once("::") {
            None => self.scope.find(path).map(Value::Local),
            Some(("slot", name)) => {
                Some(Value::Model("slot", vec![Value::Int(*self.spec.interface.slots.get(name)?)]))
            }
            Some((family, name)) => Some(Value::Algorithm(vocabulary::algorithm(family, name)?.1)),
        }
    }

    fn application(&mut self, call: &syn::ExprCall) -> Checked<Value> {
        let Some(name) = path_of(&call.func) else { return unknown(call) };
        let mut operands = self.values(&call.args, call.paren_token.span.open())?;
        if let Some(case) = self.case(&name) {
            return match (operands.pop(), case.has_payload && operands.is_empty()) {
                (Some(payload), true) => Ok(Value::Case(case.tag, Box::new(payload))),
                _ => unknown(call),
            };
        }
        Ok(match vocabulary::find(PRIMITIVES, &name) {
            Some(known) if known.operands.len() == operands.len() => {
                Value::Model(known.name, operands)
            }
            Some(known) if matches!(known.name, "concat" | "both") && operands.len() > 2 => {
                let joined = |whole, part| Value::Model(known.name, vec![whole, part]);
                operands.into_iter().reduce(joined).expect("there are operands")
            }
            _ => Value::Apply(self.callee(&call.func, operands.len(), false)?, operands),
        })
    }
}

impl<'a> Reader<'a> {
    fn fields(&self, of: &syn::Path) -> Checked<&'a [(String, Type)]> {
        let types = &self.spec.types;
        let id = path_words(of).and_then(|name| types.find(&name));
        id.and_then(|id| types.fields(&Type::Named(id))).map_or_else(|| unknown(of), Ok)
    }
}

const OUT_OF_ORDER: &str = "this must list its struct's fields, in their order";

fn is_named(member: &syn::Member, (name, _): &(String, Type)) -> bool {
    matches!(member, syn::Member::Named(own) if own == name)
}

/// Each part in a pair with those after it.
fn chain(parts: Vec<Value>, last: Value) -> Value {
    parts.into_iter().rfold(last, |rest, part| Value::Pair(Box::new([part, rest])))
}
