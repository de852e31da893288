//! Runs one function on unknown arguments, along every path, with its specification beside it.
//!
//! A call is taken at its contract. That is sound because every function is run, and none calls
//! itself.

use std::mem;

use proc_macro2::Span;
use rustc_hash::{FxHashMap, FxHashSet};
use verus_syn::Member;

use super::code::{Case, Code, Expr, Kind, Pattern, Statement};
use super::dispatch::Tables;
use super::spec::Specification;
use super::term::{Node, Term};
use super::tree::{Departure, Token};
use super::typing::{self, fits};
use super::world::{Sight, World};
use crate::fault::{Checked, Fault, FaultKind};
use crate::gate::Library;
use crate::gate::code::Function;
use crate::types::Type;
use crate::vocabulary::Operation;

/// A pair of pairs doubles a type with each statement, until a value of it overflows the stack.
const LARGEST_TYPE: usize = 1024;

#[derive(Clone)]
struct Typed {
    term: Term,
    of: Type,
}

enum Stop {
    /// The function has returned, as it should.
    Returned,
    Failed(Fault),
}

type Flow<T> = Result<T, Stop>;

/// The code's side of a path.
#[derive(Clone)]
struct State<'a> {
    locals: Vec<Option<Typed>>,
    token: Token<'a>,
    /// The operations that could have failed.
    attempted: Vec<(Term, Span)>,
}

struct Run<'a> {
    library: &'a Library,
    function: &'a Function,
    world: World<'a>,
    arguments: Vec<Term>,
    state: State<'a>,
    /// The type at which each join was last found to end, unless all of its arms return.
    joins: FxHashMap<*const Expr, Option<Type>>,
    tables: Tables<'a, Expr>,
}

/// Whether the function keeps its contract.
///
/// It is first run without looking into the pure functions that it calls, nor, in a codec, into the
/// parts of its value. That is enough for code that makes the calls of its specification, and it
/// keeps the work in step with the function's own text. A failure counts only once it has been seen
/// with everything unfolded.
pub fn check(function: &Function, code: &Code, library: &Library, spec: &Specification) -> Checked {
    let pure_form = |it: &Function| if it.io.is_none() { Some(it.namesake) } else { it.yields };
    let callees = code.callees.iter().filter_map(|callee| pure_form(&library.functions[*callee]));
    let (opaque, is_shallow) = (FxHashSet::from_iter(callees), pure_form(function).is_some());
    let attempt =
        |sight| check_in(World::new(&library.spec.types, spec, sight), function, code, library);
    let is_opaque = |function| opaque.contains(&function);
    match attempt(Sight { is_opaque: &is_opaque, is_shallow }) {
        Err(_) if is_shallow || !opaque.is_empty() => attempt(Sight::WHOLE),
        outcome => outcome,
    }
}

fn check_in<'a>(
    mut world: World<'a>,
    function: &'a Function,
    code: &'a Code,
    library: &'a Library,
) -> Checked {
    let mut locals: Vec<Option<Typed>> = function
        .params
        .iter()
        .map(|(_, of)| Some(Typed { term: world.opened(of), of: of.clone() }))
        .collect();
    let arguments: Vec<Term> = locals.iter().flatten().map(|param| param.term).collect();
    locals.resize(code.slots, None);
    let state = State {
        locals,
        token: Token::at_start_of(function.namesake, &arguments, &world),
        attempted: Vec::new(),
    };
    let (joins, tables) = Default::default();
    let mut run = Run { library, function, world, arguments, state, joins, tables };
    run.every_path(|run| run.finish(&code.body))
}

impl<'a> Run<'a> {
    /// Runs `path` once for each way through it, and comes back to the present state.
    fn every_path(&mut self, mut path: impl FnMut(&mut Self) -> Flow<()>) -> Checked {
        let (facts, state, outer) =
            (self.world.facts.clone(), self.state.clone(), mem::take(&mut self.world.choices));
        loop {
            if let Err(Stop::Failed(fault)) = path(self) {
                return Err(fault);
            }
            self.world.go_back_to(facts.clone());
            self.state = state.clone();
            if !self.world.choices.advance() {
                self.world.choices = outer;
                return Ok(());
            }
        }
    }

    fn fail<T>(&self, at: Span, message: impl Into<String>) -> Flow<T> {
        let (kind, message) = match self.world.is_out_of_budget() {
            true => (
                FaultKind::Undecided,
                format!("`{}` has too many paths for the validator", self.function.name),
            ),
            false => (FaultKind::Mismatch, message.into()),
        };
        Err(Stop::Failed(Fault { kind, message, at, in_spec: Some(self.state.token.at) }))
    }

    fn ill_typed<T>(&self, at: Span, of: &Type) -> Flow<T> {
        self.fail(at, format!("a value of type `{}` cannot stand here", self.world.types.show(of)))
    }

    fn converted(&self, value: Typed, wanted: &Type, at: Span) -> Flow<Typed> {
        if fits(&value.of, wanted) {
            Ok(Typed { of: wanted.clone(), ..value })
        } else {
            self.ill_typed(at, &value.of)
        }
    }

    fn with_token<T>(
        &mut self,
        at: Span,
        action: impl FnOnce(&mut Token<'a>, &mut World<'a>) -> Departure<T>,
    ) -> Flow<T> {
        action(&mut self.state.token, &mut self.world).or_else(|message| self.fail(at, message))
    }

    /// Evaluates the function's result.
    fn finish<T>(&mut self, result: &'a Expr) -> Flow<T> {
        let (value, at) = self.evaluate_placed(result)?;
        self.give(value, at)
    }

    fn give<T>(&mut self, value: Typed, at: Span) -> Flow<T> {
        let term = self.converted(value, &self.function.result, at)?.term;
        self.with_token(at, |token, world| token.finish(term, None, world))?;
        if let Some(pure) = self.function.yields {
            let expected = self.world.terms.make(Node::Apply(pure, self.arguments[..].into()));
            self.with_token(at, |token, world| {
                token.compare("the result is wrong", &[term], &[expected], world)
            })?;
        }
        self.fails_only_as_specified(0)?;
        Err(Stop::Returned)
    }

    /// A contract allows any error. The validator also refuses an operation that can fail and that
    /// the specification does not compute: it could end honest runs, or tell something of a
    /// secret by failing.
    fn fails_only_as_specified(&mut self, since: usize) -> Flow<()> {
        let written: FxHashSet<Term> = self.world.facts.attempted.iter().copied().collect();
        let others: Vec<_> =
            self.state.attempted[since..].iter().filter(|it| !written.contains(&it.0)).collect();
        if others.is_empty() {
            return Ok(());
        }
        let allowed: FxHashSet<Term> =
            written.into_iter().map(|term| self.world.normal(term)).collect();
        match others.into_iter().find(|(term, _)| !allowed.contains(&self.world.normal(*term))) {
            Some((_, at)) => self.fail(
                *at,
                "this operation can fail, and the specification does not compute it here",
            ),
            None => Ok(()),
        }
    }

    fn evaluate_all(&mut self, expressions: &'a [Expr]) -> Flow<(Vec<Term>, Vec<Type>)> {
        expressions.iter().map(|it| self.evaluate(it).map(|value| (value.term, value.of))).collect()
    }

    /// Also says which leaf of the branches gave the value.
    fn evaluate_placed(&mut self, expression: &'a Expr) -> Flow<(Typed, Span)> {
        match &expression.kind {
            Kind::Block(statements, last) => {
                for (position, statement) in statements.iter().enumerate() {
                    let next = statements.get(position + 1).map(|next| &next.value.kind);
                    self.execute(
                        statement,
                        matches!(
                            (&statement.value.kind, next),
                            (Kind::Match(..), Some(Kind::Leave))
                        ),
                    )?;
                }
                self.evaluate_placed(last)
            }
            Kind::Match(subject, arms) => {
                if let Some(arm) = self.arm_in_table(expression) {
                    return self.evaluate_placed(arm);
                }
                let subject = self.evaluate(subject)?;
                for (pattern, arm) in arms {
                    if self.matches(pattern, &subject, expression.at)? {
                        return self.evaluate_placed(arm);
                    }
                }
                self.fail(expression.at, "a case is not covered")
            }
            _ => Ok((self.evaluate(expression)?, expression.at)),
        }
    }

    /// The arm that this path takes, if a table starts here and gives it.
    fn arm_in_table(&mut self, expression: &'a Expr) -> Option<&'a Expr> {
        let table = self.tables.at(expression)?;
        // Each of its tests is well typed only then.
        let value = self.state.locals[table.slot].as_ref().filter(|it| it.of == Type::Public)?.term;
        loop {
            match table.arm(value, &mut self.world)? {
                Ok(arm) => return Some(arm),
                Err(byte) => self.world.distinguish(byte, None)?,
            }
        }
    }

    fn evaluate(&mut self, expression: &'a Expr) -> Flow<Typed> {
        let at = expression.at;
        if !self.world.can_afford_a_step() {
            return self.fail(at, "");
        }
        let (node, of) = match &expression.kind {
            Kind::Block(..) | Kind::Match(..) => return Ok(self.evaluate_placed(expression)?.0),
            Kind::Local(slot) => {
                return Ok(self.state.locals[*slot].clone().expect("bound before it is in scope"));
            }
            Kind::Constant(node, of) => (node.clone(), of.clone()),
            Kind::Pair(parts) => {
                let (first, second) = (self.evaluate(&parts[0])?, self.evaluate(&parts[1])?);
                (Node::Pair(first.term, second.term), Type::pair(first.of, second.of))
            }
            Kind::Struct(of, fields) => return self.construct(of, fields),
            Kind::Case(case, payload) => self.inject(*case, payload.as_deref(), at)?,
            Kind::Field(whole, member) => {
                let whole = self.evaluate(whole)?;
                let position = match (member, &whole.of, self.world.types.fields(&whole.of)) {
                    (Member::Named(name), _, Some(fields)) => {
                        fields.iter().position(|(own, _)| name == own)
                    }
                    (Member::Unnamed(index), Type::Pair(_), _) => Some(index.index as usize),
                    _ => None,
                };
                return position
                    .and_then(|it| self.part(&whole, it))
                    .map_or_else(|| self.ill_typed(at, &whole.of), Ok);
            }
            Kind::Runtime(operation, operands) => return self.compute(operation, operands, at),
            Kind::Effect(effect, declared, operands) => {
                return self.perform(effect, declared.as_ref(), operands, at);
            }
            Kind::Enter => (self.with_token(at, Token::enter).map(|()| Node::Unit)?, Type::Unit),
            Kind::Leave => (self.with_token(at, Token::leave).map(|()| Node::Unit)?, Type::Unit),
            Kind::Call(callee, arguments) => {
                return self.call(&self.library.functions[*callee], arguments, at);
            }
            Kind::OrNone(option) => {
                let option = self.evaluate(option)?;
                let none = Typed { term: self.world.terms.none(), of: Type::Never.option() };
                return self
                    .project(Case { of: None, tag: 2 }, &option, at)?
                    .map_or_else(|| self.give(none, at), Ok);
            }
            Kind::Return(result) => return self.finish(result),
        };
        if of.size() > LARGEST_TYPE {
            return self.fail(at, "the type of this value is too large");
        }
        Ok(Typed { term: self.world.terms.make(node), of })
    }

    fn execute(&mut self, statement: &'a Statement, is_join: bool) -> Flow<()> {
        let at = statement.value.at;
        let mut value =
            if is_join { self.join(&statement.value)? } else { self.evaluate(&statement.value)? };
        if let Some(declared) = &statement.declared {
            value = self.converted(value, declared, at)?;
        }
        if self.matches(&statement.pattern, &value, at)? {
            return Ok(());
        }
        statement.otherwise.iter().try_for_each(|otherwise| self.evaluate(otherwise).map(drop))?;
        self.fail(at, "a case is not covered")
    }

    /// Each arm must walk the current subtree to its end, and give its result. What follows is then
    /// run once, for any result, so paths add up and do not multiply. No arm can change a
    /// variable.
    fn join(&mut self, branch: &'a Expr) -> Flow<Typed> {
        let key = std::ptr::from_ref(branch);
        if !self.world.choices.are_repeating() {
            let (start, mut common) = (self.state.clone(), None);
            let arm = |run: &mut Self| {
                let (value, at) = run.evaluate_placed(branch)?;
                run.with_token(at, |token, world| {
                    token.finish(value.term, Some(&start.token), world)
                })?;
                let joined = value.of.join(common.as_ref().unwrap_or(&Type::Never));
                common = Some(joined.map_or_else(|| run.ill_typed(at, &value.of), Ok)?);
                run.fails_only_as_specified(start.attempted.len())
            };
            self.every_path(arm).map_err(Stop::Failed)?;
            self.joins.insert(key, common);
        }
        let of = self.joins[&key].clone().ok_or(Stop::Returned)?;
        let term = self.world.unknown(&of);
        self.state.token.skip_to(term);
        Ok(Typed { term, of })
    }

    fn construct(&mut self, of: &Type, written: &'a [(usize, Expr)]) -> Flow<Typed> {
        let mut fields = Vec::new();
        for (position, expression) in written {
            let value = self.evaluate(expression)?;
            let wanted = &self.world.types.fields(of).expect("the reader has looked")[*position].1;
            fields.push((*position, self.converted(value, wanted, expression.at)?.term));
        }
        fields.sort_by_key(|(position, _)| *position);
        let fields: Vec<Term> = fields.into_iter().map(|(_, term)| term).collect();
        Ok(Typed { term: self.world.terms.chain(&fields), of: of.clone() })
    }

    fn inject(&mut self, case: Case, payload: Option<&'a Expr>, at: Span) -> Flow<(Node, Type)> {
        let value = match payload {
            Some(payload) => self.evaluate(payload)?,
            None => Typed { term: self.world.terms.make(Node::Unit), of: Type::Unit },
        };
        let node = Node::Case(case.tag, value.term);
        let Some(of) = case.of.map(Type::Named) else {
            return Ok((node, if payload.is_some() { value.of } else { Type::Never }.option()));
        };
        let wanted = self.world.types.payload(&of, case.tag).expect("the reader has looked");
        self.converted(value, &wanted, at)?;
        Ok((node, of))
    }

    /// Of a pair or a struct.
    fn part(&mut self, whole: &Typed, position: usize) -> Option<Typed> {
        let terms = &mut self.world.terms;
        let (term, of) = match (&whole.of, position) {
            (Type::Pair(parts), 0) => (terms.model("first", &[whole.term]), &parts.0),
            (Type::Pair(parts), 1) => (terms.model("second", &[whole.term]), &parts.1),
            (of, _) => {
                (terms.field(whole.term, position), &self.world.types.fields(of)?.get(position)?.1)
            }
        };
        Some(Typed { term, of: of.clone() })
    }

    /// The payload, on the paths where `value` is in that case.
    fn project(&mut self, case: Case, value: &Typed, at: Span) -> Flow<Option<Typed>> {
        let is_right_type =
            case.of.map_or(matches!(value.of, Type::Option(_)), |id| value.of == Type::Named(id));
        let decided = self.world.decide(value.term, &value.of).filter(|_| is_right_type);
        match (decided, self.world.types.payload(&value.of, case.tag)) {
            (Some(Node::Case(tag, _)), _) if tag != case.tag => Ok(None),
            (Some(Node::Case(_, term)), Some(of)) => Ok(Some(Typed { term, of })),
            _ => self.ill_typed(at, &value.of),
        }
    }

    fn matches(&mut self, pattern: &Pattern, value: &Typed, at: Span) -> Flow<bool> {
        let parts: Vec<(usize, &Pattern)> = match (pattern, &value.of) {
            (Pattern::Any, _) => return Ok(true),
            (Pattern::Bind(slot), _) => {
                self.state.locals[*slot] = Some(value.clone());
                return Ok(true);
            }
            (Pattern::Bool(wanted), Type::Bool) => match self.world.decide(value.term, &value.of) {
                Some(Node::Bool(own)) => return Ok(own == *wanted),
                _ => return self.ill_typed(at, &value.of),
            },
            (Pattern::Case(case, inner), _) => {
                return self
                    .project(*case, value, at)?
                    .map_or(Ok(false), |payload| self.matches(inner, &payload, at));
            }
            (Pattern::Pair(parts), Type::Pair(_)) => parts.iter().enumerate().collect(),
            (Pattern::Struct(of, fields), own) if of == own => {
                fields.iter().map(|(position, it)| (*position, it)).collect()
            }
            _ => return self.ill_typed(at, &value.of),
        };
        for (position, pattern) in parts {
            let part = self.part(value, position).expect("the type has that part");
            if !self.matches(pattern, &part, at)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn compute(&mut self, operation: &Operation, operands: &'a [Expr], at: Span) -> Flow<Typed> {
        let (terms, types) = self.evaluate_all(operands)?;
        let of = typing::result_of(operation, &types, self.world.types)
            .or_else(|message| self.fail(at, message))?;
        let (prefix, name, operands) = match operation.name.strip_suffix("_after") {
            Some(name) => (Some(terms[0]), name, &terms[1..]),
            None => (None, operation.name, &terms[..]),
        };
        let mut term = if matches!(name, "share" | "hide") {
            terms[0]
        } else {
            self.world.terms.model(name, operands)
        };
        if operation.can_fail {
            self.state.attempted.push((term, at));
        }
        if let Some(prefix) = prefix {
            term = self.world.terms.model("concat", &[prefix, term]);
        }
        Ok(Typed { term, of: of.unwrap_or_else(|| types[0].clone()) })
    }

    fn perform(
        &mut self,
        effect: &Operation,
        declared: Option<&Type>,
        operands: &'a [Expr],
        at: Span,
    ) -> Flow<Typed> {
        let (terms, types) = self.evaluate_all(operands)?;
        let fixed = typing::result_of(effect, &types, self.world.types)
            .or_else(|message| self.fail(at, message))?;
        let interface = &self.library.spec.interface;
        let slot = terms.first().and_then(|slot| self.slot_number(*slot)).unwrap_or(u64::MAX);
        let (table, host) = (interface.tables.get(&slot), interface.hosts.get(&slot));
        // Any other type would make the runtime fail on a value that the interface allows.
        let of = match (effect.name, &types[..]) {
            ("lookup", _) => {
                table.map(|entry| entry.clone().option()).filter(|of| Some(of) == declared)
            }
            ("write", [.., value]) => {
                fixed.filter(|_| table.is_some_and(|entry| fits(value, entry)))
            }
            ("host", [_, given]) => host
                .filter(|it| fits(given, &it.0) && Some(&it.1) == declared)
                .map(|it| it.1.clone()),
            ("accept", [Type::Option(payload)]) => Some((**payload).clone()),
            _ => fixed,
        };
        let Some(of) = of else {
            return self.fail(
                at,
                format!(
                    "`{}` must be written with the types that the interface gives it",
                    effect.name
                ),
            );
        };
        let term = if effect.name == "release" { terms[0] } else { self.world.unknown(&of) };
        self.with_token(at, |token, world| token.step(effect.name, &terms, term, world))?;
        Ok(Typed { term, of })
    }

    fn slot_number(&self, slot: Term) -> Option<u64> {
        match self.world.terms.node(slot) {
            Node::Model("at" | "slot", operands) => self.slot_number(operands[0]),
            Node::Int(number) => Some(number),
            _ => None,
        }
    }

    fn call(&mut self, callee: &Function, arguments: &'a [Expr], at: Span) -> Flow<Typed> {
        let (terms, types) = self.evaluate_all(arguments)?;
        if types.len() != callee.params.len()
            || !types.iter().zip(&callee.params).all(|(given, it)| fits(given, &it.1))
        {
            return self.fail(at, format!("`{}` takes other arguments", callee.name));
        }
        if callee.io.is_none() {
            let term = self.world.terms.make(Node::Apply(callee.namesake, terms.into()));
            return Ok(Typed { term, of: callee.result.clone() });
        }
        let term = match callee.yields {
            Some(pure) => self.world.terms.make(Node::Apply(pure, terms[..].into())),
            None => self.world.unknown(&callee.result),
        };
        self.with_token(at, |token, world| token.call(callee.namesake, &terms, term, world))?;
        Ok(Typed { term, of: callee.result.clone() })
    }
}
