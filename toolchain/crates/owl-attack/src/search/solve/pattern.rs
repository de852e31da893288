//! A pattern: the part of an attack that is decided, and what it still needs.

use std::rc::Rc;

use owl_resolve::ir::MemberId;

use super::order::{Moment, Order};
use super::schedule::Block;
use crate::plan::Violation;
use crate::search::paths::StepId;
use crate::search::term::{Copies, Term};
use crate::search::unify::Equation;

/// It stands for every attack that has these runs, in this order, with any values for its
/// variables.
#[derive(Clone)]
pub struct Pattern {
    pub aim: Aim,
    pub runs: Vec<Run>,
    /// Those of each run are in the run's order.
    pub events: Vec<Event>,
    pub order: Order,
    pub needs: Vec<Need>,
    /// The base names that the attacker takes.
    pub stolen: Vec<Term>,
    /// The outputs of the KDF that it takes by themselves.
    pub taken: Vec<Term>,
    /// Those of `stolen` that it has only because such an output protects them.
    pub fallen: Vec<Term>,
    /// Values that must be group elements, or must not.
    pub elements: Vec<(Term, bool)>,
    /// Terms that the attacker has, each with the moment when it first does.
    pub facts: Vec<(Term, Moment)>,
    /// Terms that it has by these moments because it chooses their variables.
    pub chosen: Vec<(Term, Moment)>,
    /// Whether nothing is needed, and what is left is to make the pattern concrete.
    pub is_closing: bool,
    pub schedule: Option<Rc<[Block]>>,
}

/// What the attack achieves.
#[derive(Clone)]
pub enum Aim {
    /// It learns some secret, which is not yet found.
    AnySecret,
    /// It learns this base name or output of a KDF.
    Recovery(Term),
    /// It tests a guess at the name against a piece that it has.
    Guess {
        name: Term,
        piece: Term,
    },
    /// The message of the event `send` tells it something of the name. `sway` is the event that
    /// says how.
    Dependence {
        sway: usize,
        send: usize,
    },
    Plain(Violation),
    /// No attack: a run leaves what the search models, for this reason.
    Unmodelled(&'static str),
    /// `indices` is a tuple. The attacker may not steal `secret` itself.
    Goal {
        id: MemberId,
        indices: Term,
        secret: Option<Term>,
    },
}

#[derive(Clone)]
pub struct Run {
    /// The last step that it has taken.
    pub at: StepId,
    /// That of its last event.
    pub moment: Moment,
    pub copies: Rc<Copies>,
}

/// A step that a run has taken, and that is more than a constraint.
#[derive(Clone, Copy)]
pub struct Event {
    pub run: usize,
    pub step: StepId,
    pub moment: Moment,
    /// The run's copy of the step's terms. That of a claim is made only when it is used.
    pub terms: Term,
    /// Differs for each event.
    pub identity: Term,
    /// Whether the attacker takes something out of it.
    pub is_read: bool,
}

/// Where the attacker looks for a secret inside a piece from which it cannot take one out.
#[derive(Clone, Copy)]
pub struct Test {
    pub piece: Term,
    /// Whether a guess at a key counts there.
    pub keys_count: bool,
}

/// Something that an attack must still bring about.
#[derive(Clone)]
pub enum Need {
    /// The attacker has the term by then. If `guessing`, it may use the guess of the aim.
    Know {
        term: Term,
        before: Moment,
        guessing: bool,
    },
    /// It gets this piece, which it neither has from the start nor chooses, by `fact`.
    Derive {
        term: Term,
        fact: Moment,
    },
    /// It makes this piece with coins of its own, unless they turn out to be an honest party's.
    Forged {
        term: Term,
        fact: Moment,
    },
    /// It cannot compute the piece by then from what it has stolen and chosen.
    Lacks {
        term: Term,
        by: Moment,
    },
    /// It takes the piece `term` out of `from`, which was sent at `sent`. Only if `relays` can a
    /// variable in `from` hold it.
    Extract {
        from: Term,
        sent: Moment,
        term: Term,
        fact: Moment,
        relays: bool,
    },
    /// It finds some secret in `from`.
    Expose {
        from: Term,
        sent: Moment,
        test: Option<Test>,
        relays: bool,
    },
    Equation(Equation),
    /// An equation that waits for the lengths of its variables.
    Parked(Equation),
    /// It steals this output of the KDF by itself, which the output's table must allow.
    Taken(Term),
    /// The formula is true at that moment. `is_unmet` says that it is not so by default. If it is
    /// universal, `done` lists the values for which an instance is a need of its own.
    Holds {
        formula: Term,
        at: Moment,
        is_unmet: bool,
        done: Vec<Term>,
    },
    /// The first term of the tuple is known by then, or is one of the others.
    Supplied {
        terms: Term,
        before: Moment,
    },
    /// Some run puts what this event gets.
    Fetch(usize),
    /// Another event breaks the claim together with this one.
    Partner(usize),
}

impl Need {
    pub fn know(term: Term, before: Moment) -> Self {
        Self::Know { term, before, guessing: false }
    }

    pub fn holds(formula: Term, at: Moment) -> Self {
        Self::Holds { formula, at, is_unmet: false, done: Vec::new() }
    }
}

/// A step of a run that the pattern has, or else of a new run.
#[derive(Clone, Copy)]
pub struct Source {
    pub step: StepId,
    pub run: Option<usize>,
    /// As in [`Need::Extract`].
    pub relays: bool,
}

/// One way to meet a need.
#[derive(Clone, Default)]
pub struct Move {
    pub needs: Vec<Need>,
    pub thefts: Vec<Term>,
    /// An output of the KDF to take by itself.
    pub output: Option<Term>,
    /// The event that meets it.
    pub source: Option<Source>,
    pub aim: Option<Aim>,
    /// The first comes before the second.
    pub sequence: Option<(Moment, Moment)>,
}

impl Move {
    pub fn needing(needs: impl IntoIterator<Item = Need>) -> Self {
        Self { needs: needs.into_iter().collect(), ..Self::default() }
    }

    pub fn from(source: Source) -> Self {
        Self { source: Some(source), ..Self::default() }
    }
}

impl Pattern {
    pub fn new(aim: Aim) -> Self {
        let (runs, events, needs, stolen, facts, chosen, schedule) = Default::default();
        let (order, is_closing, taken, fallen) = (Order::new(), false, Vec::new(), Vec::new());
        Self {
            aim,
            runs,
            events,
            order,
            needs,
            stolen,
            facts,
            chosen,
            is_closing,
            schedule,
            taken,
            fallen,
            elements: Vec::new(),
        }
    }

    /// The event in which the run took the step.
    pub fn event(&self, run: usize, step: StepId) -> Option<usize> {
        self.events.iter().position(|event| event.run == run && event.step == step)
    }

    /// A closed pattern that gets a new run or need must be closed again.
    pub fn reopen(&mut self) {
        (self.is_closing, self.schedule) = (false, None);
    }
}
