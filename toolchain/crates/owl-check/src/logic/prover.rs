//! Keeps one solver's assertion stack in step with the typing context.

use owl_resolve::suite::Group;
use owl_smt::{Answer, Lease, Pool, SolverError};
use rustc_hash::FxHashSet;

use super::background::{Loader, Topic, signature};
use super::encode::{Encoder, Symbols};
use super::lemmas::Lemmas;
use super::selection::Distant;
use crate::context::Context;
use crate::env::{Moment, Scope};
use crate::term::{Prop, Sorted, Term};

/// One `push` of the solver.
struct Frame {
    /// How many facts lie below it.
    start: usize,
    topics: Vec<Topic>,
}

/// One Z3 process, and what it has been told.
pub struct Prover<'a> {
    solver: Lease<'a>,
    group: Group,
    symbols: Symbols,
    loaded: FxHashSet<Topic>,
    frames: Vec<Frame>,
    /// The context's nodes that the solver holds.
    asserted: Vec<usize>,
    /// When the axioms that it holds were in force.
    moment: Moment,
    /// `None` if it is given every fact and axiom.
    distant: Option<Distant>,
    has_left_out: bool,
    lemmas: Lemmas,
    has_met_lemma: bool,
}

impl<'a> Prover<'a> {
    /// Has this many solvers read the signature ahead of their use.
    pub fn prepare(pool: &Pool, count: usize) {
        pool.prepare(&signature(), count);
    }

    /// Leases a solver. A selective prover leaves out distant facts, as `selection.rs` describes.
    pub fn new(pool: &'a Pool, group: Group, is_selective: bool) -> Result<Self, SolverError> {
        let solver = pool.lease(&signature())?;
        let (symbols, loaded) = (Symbols::new(solver.suffix()), FxHashSet::default());
        Ok(Self {
            solver,
            group,
            symbols,
            loaded,
            frames: Vec::new(),
            asserted: Vec::new(),
            moment: 0,
            distant: is_selective.then(Distant::default),
            has_left_out: false,
            lemmas: Lemmas::Written,
            has_met_lemma: false,
        })
    }

    /// Call it before the first question.
    pub fn with_lemmas(self, lemmas: Lemmas) -> Self {
        Self { lemmas, ..self }
    }

    /// Whether the solver was given a term that an inferred lemma would speak of.
    pub fn has_met_lemma(&self) -> bool {
        self.has_met_lemma
    }

    /// `Unsatisfiable` means that the goal follows from the context.
    pub fn ask(
        &mut self,
        scope: Scope,
        context: &Context,
        goal: Prop,
        budget: u32,
    ) -> Result<Answer, SolverError> {
        self.follow(scope, context);
        self.tell(scope, |loader| loader.load(goal.into()));
        self.push();
        self.tell(scope, |loader| loader.assert(goal.negated()));
        let reassociates = !self.loaded.contains(&Topic::LongConcatenation);
        if reassociates {
            self.solver.send("(assert reassociate)");
        }
        let answer = self.solver.check(budget)?;
        self.pop();
        let was_limited = !reassociates && goal.contains(compares_concatenations);
        Ok(if answer == Answer::Open && was_limited { Answer::OutOfBudget } else { answer })
    }

    /// Whether the solver lacked some fact or axiom at the last question.
    pub fn has_left_out(&self) -> bool {
        self.has_left_out
    }

    fn follow(&mut self, scope: Scope, context: &Context) {
        let spine = context.spine();
        // A node determines all before it, so the last one that agrees ends the common part.
        let agreed = (0..spine.len().min(self.asserted.len()))
            .rfind(|&depth| spine[depth] == self.asserted[depth]);
        let mut common =
            agreed.filter(|_| self.moment == scope.moment).map_or(0, |depth| depth + 1);
        if std::mem::replace(&mut self.moment, scope.moment) != scope.moment {
            self.symbols.forget_definitions();
        }
        if let Some(distant) = self
            .distant
            .as_mut()
            .filter(|distant| common < distant.count || !distant.suits(context))
        {
            (*distant, common) = (Distant::of(context), 0);
        }
        while self.asserted.len() > common {
            self.pop();
        }
        if self.asserted.is_empty() {
            self.start(scope, spine);
        }
        // The context has just been cut back to `common`, and is likely to be again. So it is to
        // where its innermost cases begin.
        for end in [common, context.depth_before_cases(), spine.len()] {
            let nodes = &spine[self.asserted.len().min(end)..end];
            if nodes.is_empty() {
                continue;
            }
            self.push();
            self.asserted.extend(nodes);
            self.tell(scope, |loader| {
                for prop in nodes.iter().map(|&node| context.fact(node).prop) {
                    if !loader.distant.is_some_and(|distant| distant.omits(prop)) {
                        loader.give(prop);
                    }
                }
            });
        }
    }

    /// The lowest frame: the axioms about no name, and what is kept of the distant facts.
    fn start(&mut self, scope: Scope, spine: &[usize]) {
        let count = self.distant.as_ref().map_or(0, |distant| distant.count);
        self.push();
        self.asserted.extend(&spine[..count.max(1)]);
        self.has_left_out = count > 0;
        self.tell(scope, |loader| {
            loader.load_axioms(None);
            loader
                .distant
                .into_iter()
                .flat_map(|distant| &distant.general)
                .for_each(|&prop| loader.give(prop));
        });
    }

    fn tell(&mut self, scope: Scope, work: impl FnOnce(&mut Loader)) {
        let mut loader = Loader {
            encoder: Encoder { symbols: &mut self.symbols, scope, binders: Vec::new() },
            group: self.group,
            loaded: &mut self.loaded,
            added: &mut self.frames.last_mut().expect("the empty context has a frame").topics,
            assertions: String::new(),
            distant: self.distant.as_ref(),
            hops: 0,
            unfoldings: 0,
            has_left_out: &mut self.has_left_out,
            lemmas: self.lemmas,
            has_met_lemma: &mut self.has_met_lemma,
        };
        work(&mut loader);
        let assertions = loader.assertions;
        self.solver.send(&std::mem::take(&mut self.symbols.pending));
        self.solver.send(&assertions);
    }

    fn push(&mut self) {
        self.solver.push();
        self.frames.push(Frame { start: self.asserted.len(), topics: Vec::new() });
    }

    fn pop(&mut self) {
        self.solver.pop();
        let frame = self.frames.pop().expect("each pop has its push");
        self.asserted.truncate(frame.start);
        for topic in frame.topics {
            self.loaded.remove(&topic);
        }
    }
}

fn compares_concatenations(term: Term) -> bool {
    let Term::Prop(prop) = term else { return false };
    prop.as_equation()
        .is_some_and(|(left, right)| left.as_concat().is_some() && right.as_concat().is_some())
}
