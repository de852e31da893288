//! The token: where in its tree a function stands. Each method mirrors a contract in the runtime's
//! `effects.rs`.

use proc_macro2::Span;

use super::difference::describe;
use super::spec::{Body, End, Frame, Next};
use super::term::Term;
use super::world::World;

#[derive(Clone, Copy)]
enum Position<'a> {
    /// With the number of its frame.
    In(&'a Body, usize),
    /// A subtree has been walked to its end.
    Done(Term),
}

#[derive(Clone)]
pub struct Token<'a> {
    position: Position<'a>,
    stack: Vec<(&'a Next, usize)>,
    /// With the function that each belongs to.
    frames: Vec<(usize, Frame)>,
    /// The node that was last looked at.
    pub at: Span,
}

/// How the code departs from the tree.
pub type Departure<T> = Result<T, String>;

impl<'a> Token<'a> {
    pub fn at_start_of(function: usize, arguments: &[Term], world: &World<'a>) -> Self {
        let body = &world.spec.0[function].body;
        let frames = vec![(function, world.spec.frame(function, arguments))];
        Self { position: Position::In(body, 0), stack: Vec::new(), frames, at: body.at }
    }

    /// Moves to the next node, and into calls other than one of `stop_at`. `None` if the position
    /// is `Done`.
    fn head(
        &mut self,
        stop_at: Option<usize>,
        world: &mut World<'a>,
    ) -> Departure<Option<(&'a End, usize)>> {
        while let Position::In(mut body, frame) = self.position {
            let settled = world.persist(|world| world.settle(&mut body, &mut self.frames[frame].1));
            (self.position, self.at) = (Position::In(body, frame), body.at);
            settled.ok_or(
                "the specification branches on something that the validator cannot tell apart",
            )?;
            self.position = match &body.end {
                End::Result(result) => {
                    Position::Done(world.evaluate(result, &self.frames[frame].1))
                }
                End::Call(callee, arguments) if stop_at != Some(*callee) => {
                    let arguments = world.evaluate_all(arguments, &self.frames[frame].1);
                    self.frames.push((*callee, world.spec.frame(*callee, &arguments)));
                    Position::In(&world.spec.0[*callee].body, self.frames.len() - 1)
                }
                node => return Ok(Some((node, frame))),
            };
        }
        Ok(None)
    }

    fn resume(&mut self, (Next(slot, body), frame): (&'a Next, usize), answer: Term) {
        self.frames[frame].1[*slot] = Some(answer);
        self.position = Position::In(body, frame);
    }

    pub fn step(
        &mut self,
        effect: &str,
        operands: &[Term],
        answer: Term,
        world: &mut World<'a>,
    ) -> Departure<()> {
        match self.head(None, world)? {
            Some((End::Step(expected, values, next), frame)) if *expected == effect => {
                let expected = world.evaluate_all(values, &self.frames[frame].1);
                self.compare(
                    &format!("`{effect}` has the wrong operand"),
                    operands,
                    &expected,
                    world,
                )?;
                self.resume((next, frame), answer);
                Ok(())
            }
            other => Err(unexpected(&format!("performs `{effect}`"), other)),
        }
    }

    pub fn enter(&mut self, world: &mut World<'a>) -> Departure<()> {
        match self.head(None, world)? {
            Some((End::Then(subtree, next), frame)) => {
                self.stack.push((next, frame));
                self.position = Position::In(subtree, frame);
                Ok(())
            }
            other => Err(unexpected("enters a subtree", other)),
        }
    }

    pub fn leave(&mut self, world: &mut World<'a>) -> Departure<()> {
        let result = self.result("leaves a subtree", world)?;
        let next = self.stack.pop().ok_or("the code leaves a subtree that it has not entered")?;
        self.resume(next, result);
        Ok(())
    }

    /// The callee walks the whole subtree, as its own contract promises.
    pub fn call(
        &mut self,
        callee: usize,
        arguments: &[Term],
        result: Term,
        world: &mut World<'a>,
    ) -> Departure<()> {
        let name = &world.spec.0[callee].name;
        let written = if let Position::In(body, _) = self.position { Some(body) } else { None };
        match self.head(Some(callee), world)? {
            Some((End::Call(_, values), frame)) => {
                let expected = world.evaluate_all(values, &self.frames[frame].1);
                self.compare(
                    &format!("`{name}` has the wrong argument"),
                    arguments,
                    &expected,
                    world,
                )?;
                self.skip_to(result);
                Ok(())
            }
            other => match written {
                Some(Body { end: End::Call(expected, _), at, .. }) => {
                    self.at = *at;
                    Err(format!(
                        "the code calls `{name}`, where the specification calls `{}`",
                        world.spec.0[*expected].name
                    ))
                }
                _ => Err(unexpected(&format!("calls `{name}`"), other)),
            },
        }
    }

    /// The current subtree has been shown to end in `result`.
    pub fn skip_to(&mut self, result: Term) {
        self.position = Position::Done(result);
    }

    /// The subtree that was current in `start` is done, and its result is `value`.
    pub fn finish(
        &mut self,
        value: Term,
        start: Option<&Self>,
        world: &mut World<'a>,
    ) -> Departure<()> {
        let expected = self.result("gives its result", world)?;
        let identify = |(next, frame): &(&Next, usize)| (std::ptr::from_ref(*next), *frame);
        if !self
            .stack
            .iter()
            .map(identify)
            .eq(start.into_iter().flat_map(|start| &start.stack).map(identify))
        {
            return Err("the code has not left exactly the subtrees that it entered".into());
        }
        self.compare("the result is wrong", &[value], &[expected], world)
    }

    fn result(&mut self, action: &str, world: &mut World<'a>) -> Departure<Term> {
        match (self.head(None, world)?, self.position) {
            (_, Position::Done(result)) => Ok(result),
            (other, _) => Err(unexpected(action, other)),
        }
    }

    pub fn compare(
        &self,
        what: &str,
        actual: &[Term],
        expected: &[Term],
        world: &mut World<'a>,
    ) -> Departure<()> {
        assert_eq!(actual.len(), expected.len(), "both readers count operands");
        match actual
            .iter()
            .zip(expected)
            .find(|(actual, expected)| !world.are_equal(**actual, **expected))
        {
            Some((actual, expected)) => {
                Err(format!("{what}: {}", describe(*actual, *expected, &self.frames, world)))
            }
            None => Ok(()),
        }
    }
}

fn unexpected(action: &str, node: Option<(&End, usize)>) -> String {
    let expected = match node {
        Some((End::Step(effect, ..), _)) => format!("expects `{effect}`"),
        Some(_) => "starts a call or a branch that joins again".into(),
        None => "has no more effects".into(),
    };
    format!("the code {action}, where the specification {expected}")
}
