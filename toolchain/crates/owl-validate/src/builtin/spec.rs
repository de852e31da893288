//! Evaluates the specification's functions to terms.

use super::term::{Node, Term};
use super::world::World;
pub use crate::gate::trees::{Body, End, Next, Specification, Test, Value};
use crate::vocabulary::{self, PRIMITIVES};

/// The values of one call's slots.
pub type Frame = Vec<Option<Term>>;

impl Specification {
    /// The frame at the start of a call.
    pub fn frame(&self, function: usize, arguments: &[Term]) -> Frame {
        let mut frame: Frame = arguments.iter().copied().map(Some).collect();
        frame.resize(self.0[function].locals.len(), None);
        frame
    }
}

/// An `Err` holds the term, in normal form, whose constructor has to be known first.
impl<'a> World<'a> {
    pub fn evaluate(&mut self, value: &Value, frame: &Frame) -> Term {
        let node = match value {
            Value::Local(slot) => {
                return frame[*slot].expect("a variable is bound before it is in scope");
            }
            Value::Unit => Node::Unit,
            Value::Bool(truth) => Node::Bool(*truth),
            Value::Int(number) => Node::Int(*number),
            Value::Bytes(bytes) => Node::Bytes(bytes.clone()),
            Value::Algorithm(name) => Node::Algorithm(name),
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
