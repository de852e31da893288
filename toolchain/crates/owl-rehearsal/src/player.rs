//! One party's part: its defs, on the messages that have reached it.

use std::collections::{BTreeMap, VecDeque};

use owl_diagnostics::Span;
use owl_resolve::ir::{
    Atomic, AtomicKind, Builtin, DeclKind, Def, Destination, Expr, ExprKind, Field, Function,
    MemberId, Operation, TypeKind, Var,
};

use crate::primitives;
use crate::script::Script;
use crate::value::{Form, Value};

#[derive(Clone)]
pub struct Message {
    pub from: MemberId,
    /// Without it, every other party.
    to: Option<MemberId>,
    pub value: Value,
}

impl Message {
    pub fn reaches(&self, party: MemberId) -> bool {
        self.to.map_or(party != self.from, |to| to == party)
    }
}

#[derive(Clone, Copy)]
pub enum Stop {
    /// For a message that nobody has sent.
    Waits(Span),
    /// What happens next depends on an unknown value, or the fuel is spent.
    Unclear(Span),
}

type Played<T> = Result<T, Stop>;

/// The variables of one def or macro.
#[derive(Default)]
struct Frame {
    values: BTreeMap<Var, Value>,
    senders: BTreeMap<Var, MemberId>,
}

pub struct Player<'a, 'p> {
    script: &'a Script<'p>,
    party: MemberId,
    inbox: VecDeque<Message>,
    counters: BTreeMap<MemberId, u64>,
    tables: BTreeMap<(MemberId, Value), Value>,
    draws: u64,
    pub sent: Vec<Message>,
    pub fuel: usize,
}

impl<'a, 'p> Player<'a, 'p> {
    pub fn new(
        script: &'a Script<'p>,
        party: MemberId,
        inbox: VecDeque<Message>,
        fuel: usize,
    ) -> Self {
        let (counters, tables, draws, sent) = Default::default();
        Self { script, party, inbox, counters, tables, draws, sent, fuel }
    }

    /// What each def returned, and why the party got no further.
    pub fn play(&mut self) -> (Vec<(MemberId, Value)>, Option<Stop>) {
        let (party, mut results) = (self.party, Vec::new());
        for def in self.script.entries.iter().filter(|def| def.locality.id == party) {
            match self.call(def, Vec::new()) {
                Ok(value) => results.push((def.id, value)),
                Err(stop) => return (results, Some(stop)),
            }
        }
        (results, None)
    }

    /// A parameter that gets no argument is unknown.
    fn call(&mut self, def: &'p Def, args: Vec<Value>) -> Played<Value> {
        let (Some(signature), Some(body)) = (&def.signature, &def.body) else {
            return Ok(Form::Unknown.leaf());
        };
        let values = signature.params.iter().map(|param| param.var).zip(args).collect();
        self.run(body, &mut Frame { values, ..Frame::default() })
    }

    fn spend(&mut self, fuel: usize, span: Span) -> Played<()> {
        self.fuel = self.fuel.saturating_sub(fuel);
        if self.fuel == 0 { Err(Stop::Unclear(span)) } else { Ok(()) }
    }

    fn run(&mut self, expr: &'p Expr, frame: &mut Frame) -> Played<Value> {
        use ExprKind::*;
        self.spend(1, expr.span)?;
        let (unit, unclear) = (Form::Unit.leaf(), Stop::Unclear(expr.span));
        let rest = match &*expr.kind {
            Atomic(atomic) => return self.evaluate(atomic, frame),
            Proof(_) | Lemma(..) | Forall { .. } | Assert(_) | Assume(_) | Debug(_) => {
                return Ok(unit);
            }
            Admit => return Err(unclear),
            Block(body)
            | Pack { value: body, .. }
            | LetGhost { body, .. }
            | Choose { body, .. }
            | Split { body, .. }
            | SplitOnNameOf { body, .. }
            | FalseElim { body, .. }
            | OpenTypeOf { body, .. }
            | SetOption { body, .. } => body,
            Let { var, value, body, .. } => {
                let value = self.run(value, frame)?;
                frame.values.insert(*var, value);
                body
            }
            Unpack { var, value, body, .. } => {
                let value = self.evaluate(value, frame)?;
                frame.values.insert(*var, value);
                body
            }
            If { condition, then, otherwise } => {
                match self.evaluate(condition, frame)?.as_bool().ok_or(unclear)? {
                    true => then,
                    false => otherwise,
                }
            }
            Guard { condition, body } => {
                match self.evaluate(condition, frame)?.as_bool().ok_or(unclear)? {
                    true => body,
                    false => return Ok(Value::option(None)),
                }
            }
            Case { subject, annotation, arms } => {
                let subject =
                    Some(self.run(subject, frame)?).filter(|it| !it.is_unknown()).ok_or(unclear)?;
                match arms.iter().find(|arm| subject.form == Form::Variant(arm.variant.clone())) {
                    Some(arm) => {
                        frame.values.extend(arm.var.into_iter().zip(subject.parts));
                        &arm.body
                    }
                    None => &annotation.as_ref().ok_or(unclear)?.1,
                }
            }
            Parse { subject, ty, fields, body, otherwise } => {
                let subject = Some(self.evaluate(subject, frame)?)
                    .filter(|it| !it.is_unknown())
                    .ok_or(unclear)?;
                match self.split(subject, self.script.fields(ty))? {
                    Some(parts) => {
                        frame.values.extend(fields.iter().copied().zip(parts));
                        body
                    }
                    None => otherwise.as_ref().ok_or(unclear)?,
                }
            }
            Input { var, endpoint, body } => {
                let message = self.inbox.pop_front().ok_or(Stop::Waits(expr.span))?;
                frame.values.insert(*var, message.value);
                frame.senders.insert(*endpoint, message.from);
                body
            }
            Output { value, to } => {
                let to = to.as_ref().and_then(|to| match to {
                    Destination::Endpoint(var) => frame.senders.get(var).copied(),
                    Destination::Locality(locality) => Some(locality.id),
                });
                let value = self.evaluate(value, frame)?;
                self.sent.push(Message { from: self.party, to, value });
                return Ok(unit);
            }
            Call { def, args, .. } => {
                let Some(DeclKind::Def(def)) = self.script.get(*def) else { return Err(unclear) };
                let args = self.evaluate_all(args, frame)?;
                return self.call(def, args);
            }
            GetCounter(counter) => return Ok(self.count(counter.id, 0)),
            IncCounter(counter) => {
                self.count(counter.id, 1);
                return Ok(unit);
            }
            Lookup { table, key } => {
                let key = self.evaluate(key, frame)?;
                return Ok(Value::option(self.tables.get(&(*table, key)).cloned()));
            }
            Write { table, key, value } => {
                let (key, value) = (self.evaluate(key, frame)?, self.evaluate(value, frame)?);
                self.tables.insert((*table, key), value);
                return Ok(unit);
            }
            Operation(operation, args) => return self.operate(operation, args, frame),
        };
        self.run(rest, frame)
    }

    /// The counter's value before this step.
    fn count(&mut self, counter: MemberId, step: u64) -> Value {
        let count = self.counters.entry(counter).or_default();
        *count += step;
        Form::Made("get_counter").of([Form::Int(*count - step).leaf()])
    }

    fn operate(
        &mut self,
        operation: &'p Operation,
        args: &'p [Atomic],
        frame: &mut Frame,
    ) -> Played<Value> {
        let args = self.evaluate_all(args, frame)?;
        self.draws += 1;
        let mut nonce = Form::Int(self.draws).leaf();
        if let Operation::AeadEnc { counter, pattern } = operation {
            frame.values.insert(pattern.counter, self.count(counter.id, 1));
            nonce = self.evaluate(&pattern.nonce, frame)?;
        }
        if let Operation::Binding { operation, second } = *operation {
            let [_, value] = primitives::results(operation, &args, nonce.clone());
            frame.values.insert(second, value);
        }
        Ok(primitives::operation(operation, &args, nonce))
    }

    /// The fields of a struct, if the value was joined from parts that fit them. The last field
    /// takes what is left.
    fn split(&mut self, value: Value, fields: &'p [Field]) -> Played<Option<Vec<Value>>> {
        let mut parts = if value.form == Form::Joined { value.parts } else { vec![value] };
        if parts.len() < fields.len() {
            return Ok(None);
        }
        if parts.len() > fields.len() {
            let rest = parts.split_off(fields.len().saturating_sub(1));
            parts.push(Form::Joined.of(rest));
        }
        for (part, field) in parts.iter().zip(fields) {
            let fits = match self.script.shape(&field.ty) {
                TypeKind::Const(bytes) => part.equals(&Form::Bytes(bytes.clone()).leaf()),
                TypeKind::Sized { length, .. } => {
                    primitives::length(part).equals(&self.evaluate(length, &Frame::default())?)
                }
                _ => None,
            };
            if fits == Some(false) {
                return Ok(None);
            }
        }
        Ok(Some(parts))
    }

    fn evaluate_all(&mut self, atomics: &'p [Atomic], frame: &Frame) -> Played<Vec<Value>> {
        atomics.iter().map(|atomic| self.evaluate(atomic, frame)).collect()
    }

    fn evaluate(&mut self, atomic: &'p Atomic, frame: &Frame) -> Played<Value> {
        let value = match &atomic.kind {
            AtomicKind::Var(var) => frame.values.get(var).cloned().unwrap_or(Form::Unknown.leaf()),
            AtomicKind::Unit => Form::Unit.leaf(),
            AtomicKind::Bool(truth) => Form::Bool(*truth).leaf(),
            AtomicKind::Int(number) => Form::Int(*number).leaf(),
            AtomicKind::Bytes(bytes) => Form::Bytes(bytes.clone()).leaf(),
            AtomicKind::Length(length) => Form::Length(*length).leaf(),
            AtomicKind::Get(name) => self.script.name(name),
            AtomicKind::GetPublicKey(kind, name) => {
                primitives::builtin(Builtin::PublicKey(*kind), &[self.script.name(name)])
            }
            AtomicKind::Gkdf(..) => Form::Unknown.leaf(),
            AtomicKind::Apply(function, args) => {
                let args = self.evaluate_all(args, frame)?;
                self.apply(function, args)?
            }
        };
        self.spend(value.size(), atomic.span).map(|()| value)
    }

    fn apply(&mut self, function: &Function, args: Vec<Value>) -> Played<Value> {
        Ok(match function {
            Function::Builtin(builtin) => primitives::builtin(*builtin, &args),
            Function::DhCombineOf(_) => primitives::builtin(Builtin::DhCombine, &args),
            Function::Some(_) | Function::None(_) => Value::option(args.into_iter().next()),
            Function::Construct { .. } => Form::Joined.of(args),
            Function::Variant { ty, variant, .. } => self.script.variant(*ty, *variant).of(args),
            Function::IsVariant { ty, variant } => {
                primitives::is_variant(&args[0], &self.script.variant(*ty, *variant))
            }
            Function::Macro(id, _)
                if let Some(DeclKind::Macro { params, body, .. }) = self.script.get(*id) =>
            {
                self.evaluate(
                    body,
                    &Frame {
                        values: params.iter().copied().zip(args).collect(),
                        ..Frame::default()
                    },
                )?
            }
            Function::Macro(..) | Function::Project { .. } | Function::Uninterpreted(_) => {
                Form::Unknown.leaf()
            }
        })
    }
}
