//! The interpreter of defs. A run keeps its own stack, so it can wait at an `input` while others
//! go on.

use std::ops::Range;

use owl_diagnostics::Span;
use owl_resolve::ir::{
    Arm, Atomic, Def, Expr, ExprKind, Indices, MemberId, Prop, Sort, Type, Var, descendants,
};

use super::Tested;
use super::crypto::{Outcome, Stop};
use super::execution::{Breach, Execution, Happening};
use super::held::Held;
use super::truth::Truth;
use super::value::{Composite, Env, Flaw, Shape, Value, decode};
use super::world::Event;
use crate::model::Format;
use crate::plan::{Index, RunId, Violation};

/// A def that the attacker started.
pub struct Run<'a> {
    pub def: &'a Def,
    pub indices: Vec<Index>,
    pub waiting: Waiting<'a>,
    pub outputs: Vec<Value>,
    pub result: Option<Held>,
    calls: Vec<Call<'a>>,
}

#[derive(Clone, Copy)]
pub enum Waiting<'a> {
    Input {
        var: Var,
        body: &'a Expr,
        span: Span,
    },
    /// For the result of a def without a body, whose call is the innermost.
    Host {
        def: &'a Def,
        span: Span,
    },
    Pause,
    Returned,
    /// It met an error, or left what a proof speaks of.
    Stopped,
}

/// The run itself, or a call within it.
struct Call<'a> {
    def: &'a Def,
    /// Its place among the world's events.
    event: usize,
    env: Env,
    frames: Vec<Frame<'a>>,
}

/// What to do with a value.
enum Frame<'a> {
    Let { var: Var, body: &'a Expr },
    Case { annotation: Option<&'a (Type, Expr)>, arms: &'a [Arm] },
    Forall { var: Var, values: Range<Index>, assuming: Option<&'a Prop>, body: &'a Expr },
}

enum Next<'a> {
    Evaluate(&'a Expr),
    Give(Value),
    Wait(Waiting<'a>),
}

impl<'a> Run<'a> {
    pub fn new(def: &'a Def, indices: Vec<Index>) -> Self {
        let waiting = Waiting::Stopped;
        Self { def, indices, waiting, outputs: Vec::new(), result: None, calls: Vec::new() }
    }

    fn call(&mut self) -> &mut Call<'a> {
        self.calls.last_mut().expect("a run that has not returned is in some def")
    }

    /// The variables of the innermost call.
    pub fn env(&mut self) -> &mut Env {
        &mut self.call().env
    }

    /// The def of the innermost call.
    pub fn current_def(&mut self) -> &'a Def {
        self.call().def
    }
}

impl<'a> Execution<'a> {
    pub fn enter_def(
        &mut self,
        run: RunId,
        def: &'a Def,
        at: Vec<Index>,
        args: Vec<Value>,
        env: Env,
    ) {
        let event = self.world.events.len();
        self.world.events.push(Event { def: def.id, indices: at, args });
        self.runs[run].calls.push(Call { def, event, env, frames: Vec::new() });
    }

    pub fn resume_at(&mut self, run: RunId, expr: &'a Expr) -> Tested {
        self.resume(run, Next::Evaluate(expr))
    }

    pub fn resume_with(&mut self, run: RunId, value: Value) -> Tested {
        self.resume(run, Next::Give(value))
    }

    fn resume(&mut self, run: RunId, mut next: Next<'a>) -> Tested {
        loop {
            let step = match next {
                Next::Wait(waiting) => {
                    self.runs[run].waiting = waiting;
                    return Ok(());
                }
                _ if self.breach.is_some() || !self.world.step() => Err(Stop),
                Next::Evaluate(expr) => self.evaluate(run, expr),
                Next::Give(value) => match self.runs[run].call().frames.pop() {
                    Some(frame) => self.give(run, frame, value),
                    None => Ok(self.leave_def(run, value)?),
                },
            };
            next = step.unwrap_or(Next::Wait(Waiting::Stopped));
        }
    }

    /// Notes the breach if it is the one that the plan claims, and `is_broken`.
    pub fn claim(
        &mut self,
        violation: &Violation,
        breach: Breach,
        is_broken: impl FnOnce(&Self) -> bool,
    ) {
        if self.plan.violation == *violation && is_broken(self) {
            self.breach = Some(breach);
        }
    }

    fn evaluate(&mut self, run: RunId, expr: &'a Expr) -> Outcome<Next<'a>> {
        let (world, call) = (&self.world, self.runs[run].call());
        let env = &mut call.env;
        let is_true = |condition: &'a Atomic, env: &Env| match world
            .running_value(condition, env)
            .is_true()
        {
            Truth::Unknown => Err(Stop),
            known => Ok(known.is_true()),
        };
        Ok(match &*expr.kind {
            ExprKind::Atomic(atomic) => Next::Give(world.value(atomic, env)),
            ExprKind::Block(body)
            | ExprKind::Proof(body)
            | ExprKind::Pack { value: body, .. }
            | ExprKind::Split { only: None, body, .. }
            | ExprKind::SplitOnNameOf { body, .. }
            | ExprKind::FalseElim { body, .. }
            | ExprKind::OpenTypeOf { body, .. }
            | ExprKind::SetOption { body, .. } => Next::Evaluate(body),
            ExprKind::Let { var, value, body, .. } => {
                call.frames.push(Frame::Let { var: *var, body });
                Next::Evaluate(value)
            }
            ExprKind::LetGhost { var, value, body } => {
                env.set(*var, world.value(value, env));
                Next::Evaluate(body)
            }
            ExprKind::If { condition, then, otherwise } => {
                Next::Evaluate(if is_true(condition, env)? { then } else { otherwise })
            }
            ExprKind::Guard { condition, body } => match is_true(condition, env)? {
                true => Next::Evaluate(body),
                false => Next::Give(Value::option(None)),
            },
            ExprKind::Case { subject, annotation, arms } => {
                call.frames.push(Frame::Case { annotation: annotation.as_ref(), arms });
                Next::Evaluate(subject)
            }
            ExprKind::Parse { subject, ty, fields, body, otherwise } => {
                match world.value(subject, env).open(world.model, &world.model.format(ty)) {
                    Ok(whole) => {
                        env.set_all(fields.iter().copied(), &whole.parts);
                        world.terms.built(&Value::Composite(whole));
                        Next::Evaluate(body)
                    }
                    Err(Flaw::Malformed) => Next::Evaluate(otherwise.as_ref().ok_or(Stop)?),
                    Err(Flaw::Undecodable) => return Err(Stop),
                }
            }
            ExprKind::Input { var, body, .. } => {
                Next::Wait(Waiting::Input { var: *var, body, span: expr.span })
            }
            ExprKind::Output { value, .. } => {
                let message = world.running_value(value, env);
                self.send(run, message, expr.span)?
            }
            ExprKind::Call { def, indices, args } => {
                self.call(run, *def, indices, args, expr.span)?
            }
            ExprKind::GetCounter(counter) => Next::Give(self.count(run, counter, 0)?),
            ExprKind::IncCounter(counter) => {
                self.count(run, counter, 1)?;
                Next::Give(Value::Unit)
            }
            ExprKind::Lookup { table, key } => {
                let key = world.running_value(key, env).bytes().ok_or(Stop)?;
                Next::Give(Value::option(self.tables.get(&(*table, key)).cloned()))
            }
            ExprKind::Write { table, key, value } => {
                let key = world.running_value(key, env).bytes().ok_or(Stop)?;
                self.tables.insert((*table, key), world.value(value, env));
                Next::Give(Value::Unit)
            }
            ExprKind::Operation(operation, args) => {
                Next::Give(self.operate(run, operation, args, expr.span)?)
            }
            ExprKind::Lemma(..) | ExprKind::Debug(_) => Next::Give(Value::Unit),
            ExprKind::Unpack { index, var, value, body } => {
                env.set(*var, world.value(value, env));
                env.set_index(*index, None);
                Next::Evaluate(body)
            }
            ExprKind::Choose { sort: Sort::Bytes, body, .. } => Next::Evaluate(body),
            ExprKind::Choose { sort: Sort::Index, var, such_that, body } => {
                let witness = world.index_values(env).find(|&index| {
                    env.set_index(*var, Some(index));
                    world.holds(such_that, env).is_true()
                });
                env.set_index(*var, witness);
                Next::Evaluate(body)
            }
            ExprKind::Forall { sort: Sort::Index, var, assuming, body } => {
                let (values, assuming) = (world.index_values(env), assuming.as_ref());
                call.frames.push(Frame::Forall { var: *var, values, assuming, body });
                Next::Give(Value::Unit)
            }
            // No run can try all bytes, or show that what the body assumes is true of them.
            ExprKind::Forall { sort: Sort::Bytes, body, .. } => {
                if descendants(body).any(may_be_hole) {
                    return Err(Stop);
                } else {
                    Next::Give(Value::Unit)
                }
            }
            ExprKind::Assert(prop) => {
                let (def, env) = (call.def.id, env.clone());
                let breach = Breach { run, span: expr.span, values: Vec::new(), def };
                self.claim(&Violation::Assertion(expr.span), breach, |this| {
                    this.world.holds_anyway(prop, &env).is_false()
                });
                Next::Give(Value::Unit)
            }
            ExprKind::Assume(prop) if world.holds_anyway(prop, env).is_true() => {
                Next::Give(Value::Unit)
            }
            ExprKind::Split { on, only: Some(side), body, .. }
                if world.holds_anyway(on, env) == Truth::from(*side) =>
            {
                Next::Evaluate(body)
            }
            ExprKind::Assume(_) | ExprKind::Admit | ExprKind::Split { .. } => return Err(Stop),
        })
    }

    fn give(&mut self, run: RunId, frame: Frame<'a>, value: Value) -> Outcome<Next<'a>> {
        let (world, call) = (&self.world, self.runs[run].call());
        match frame {
            Frame::Let { var, body } => {
                world.terms.call_it(&value, call.def.id, var);
                call.env.set(var, value);
                Ok(Next::Evaluate(body))
            }
            Frame::Case { annotation, arms } => self.choose_arm(run, &value, annotation, arms),
            Frame::Forall { var, mut values, assuming, body } => {
                while let Some(index) = values.next() {
                    call.env.set_index(var, Some(index));
                    match assuming.map_or(Truth::True, |it| world.holds_anyway(it, &call.env)) {
                        Truth::True => {
                            call.frames.push(Frame::Forall { var, values, assuming, body });
                            return Ok(Next::Evaluate(body));
                        }
                        Truth::Unknown if descendants(body).any(may_be_hole) => return Err(Stop),
                        Truth::Unknown | Truth::False => {}
                    }
                }
                call.env.unset(var);
                Ok(Next::Give(Value::Unit))
            }
        }
    }

    fn choose_arm(
        &mut self,
        run: RunId,
        subject: &Value,
        annotation: Option<&'a (Type, Expr)>,
        arms: &'a [Arm],
    ) -> Outcome<Next<'a>> {
        let model = self.world.model;
        let format = match (annotation, subject.composite().map(|composite| composite.shape)) {
            (Some((ty, _)), _) => model.format(ty),
            (None, Some(Shape::Variant(id, _))) => Format::Named(id),
            (None, Some(Shape::Option)) => Format::Option(Box::new(Format::Bytes(None))),
            (None, _) => self.format_of_arms(arms)?,
        };
        let opened = match subject.open(model, &format) {
            Ok(opened) => opened,
            Err(Flaw::Malformed) => return Ok(Next::Evaluate(&annotation.ok_or(Stop)?.1)),
            Err(Flaw::Undecodable) => return Err(Stop),
        };
        // An option in memory is not decoded, but its bytes would be. Only types tell which of the
        // two this is, so the run goes on only if both agree.
        if let (Format::Option(payload), [Value::Bytes(bytes)]) = (&format, &opened.parts[..])
            && decode(model, payload, bytes).err() == Some(Flaw::Malformed)
        {
            return Err(Stop);
        }
        let name = self.variant_name(&opened).ok_or(Stop)?;
        let arm = arms.iter().find(|arm| arm.variant == name).ok_or(Stop)?;
        self.runs[run].env().set_all(arm.var, &opened.parts);
        self.world.terms.built(&Value::Composite(opened));
        Ok(Next::Evaluate(&arm.body))
    }

    pub fn variant_name(&self, value: &Composite) -> Option<&'a str> {
        match value.shape {
            Shape::Variant(id, at) => Some(&self.world.model.variants(id)?[at].name),
            Shape::Option => Some(if value.parts.is_empty() { "None" } else { "Some" }),
            Shape::Struct(_) => None,
        }
    }

    /// The one enum or option that has just these variants.
    fn format_of_arms(&self, arms: &[Arm]) -> Outcome<Format> {
        let model = self.world.model;
        let has_just = |names: Vec<&str>| {
            names.len() == arms.len() && arms.iter().all(|arm| names.contains(&&*arm.variant))
        };
        let enums = model.decls.iter().filter_map(|decl| decl.member()).filter(|&id| {
            model.variants(id).is_some_and(|all| has_just(all.iter().map(|it| &*it.name).collect()))
        });
        let option =
            has_just(vec!["None", "Some"]).then(|| Format::Option(Box::new(Format::Bytes(None))));
        match &Vec::from_iter(enums.map(Format::Named).chain(option))[..] {
            [only] => Ok(only.clone()),
            _ => Err(Stop),
        }
    }

    fn send(&mut self, run: RunId, message: Value, span: Span) -> Outcome<Next<'a>> {
        let seen = match message {
            Value::Int(_) => message.clone(),
            _ => Value::Bytes(message.bytes().ok_or(Stop)?),
        };
        self.world.terms.built(&message);
        let outputs = &mut self.runs[run].outputs;
        let pauses = self.plan.pauses.contains(&(run, outputs.len()));
        outputs.push(seen);
        self.history.push(Happening::Send { run, message, span });
        Ok(if pauses { Next::Wait(Waiting::Pause) } else { Next::Give(Value::Unit) })
    }

    fn call(
        &mut self,
        run: RunId,
        id: MemberId,
        indices: &Indices,
        args: &'a [Atomic],
        span: Span,
    ) -> Outcome<Next<'a>> {
        let def = self.world.model.def(id).ok_or(Stop)?;
        let (signature, caller) = (def.signature.as_ref().ok_or(Stop)?, self.runs[run].env());
        let (at, args) =
            (caller.indices(indices.all()).ok_or(Stop)?, self.world.values(args, caller));
        let mut env = Env::at(&def.indices, &at);
        env.set_all(signature.params.iter().map(|param| param.var), &args);
        let breach = Breach { run, span, values: args.clone(), def: id };
        self.claim(&Violation::Call(span), breach, |Self { world, .. }| {
            let mut env = env.clone();
            let params = signature.params.iter().zip(&args);
            Truth::all(params.map(|(param, arg)| world.inhabits(arg, &param.ty, &mut env)))
                .and(|| world.holds(&signature.requires, &mut env))
                .is_false()
        });
        self.enter_def(run, def, at, args, env);
        Ok(def.body.as_ref().map_or(Next::Wait(Waiting::Host { def, span }), Next::Evaluate))
    }

    fn leave_def(&mut self, run: RunId, value: Value) -> Tested<Next<'a>> {
        let Call { def, event, mut env, .. } = self.runs[run].calls.pop().expect("it is in a def");
        let result = &def.signature.as_ref().expect("it was entered by its signature").result;
        let is_outermost = self.runs[run].calls.is_empty();
        // A crate would have stopped with an error where this was computed.
        if matches!(value, Value::Unknown) && self.world.model.format(result) != Format::Ghost {
            return Ok(Next::Wait(Waiting::Stopped));
        }
        if is_outermost {
            self.world.terms.built(&value);
            self.history.push(Happening::Return { run, value: value.clone() });
        }
        let breach = Breach { run, span: result.span, values: vec![value.clone()], def: def.id };
        self.claim(&Violation::Result(def.id), breach, |this| {
            this.world.inhabits(&value, result, &mut env.clone()).is_false()
        });
        self.watch_return(run, event, &value)?;
        if !is_outermost {
            return Ok(Next::Give(value));
        }
        self.runs[run].result = Some(self.world.labelled(&value, result, &mut env));
        Ok(Next::Wait(Waiting::Returned))
    }
}

/// A callee may have no body, or a hole of its own.
fn may_be_hole(expr: &Expr) -> bool {
    use ExprKind::{Admit, Assume, Call, Split};
    matches!(*expr.kind, Assume(_) | Admit | Split { only: Some(_), .. } | Call { .. })
}
