//! All that a run of each def can do, as a tree of steps.

use owl_resolve::ir::MemberId;

use super::term::Term;
use crate::plan::Violation;

/// A step, by its place in [`Paths`].
pub type StepId = usize;

/// A way from a def's result to a part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Field(MemberId, usize),
    Payload,
}

/// What runs share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Table(MemberId),
    /// The values of this struct that defs have returned, and that the application keeps.
    Results(MemberId),
}

/// What the program promises at a step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Claim {
    /// The formula that breaks it.
    Plain(Violation),
    /// The goal's indices, and the formula that breaks it.
    Agreement(MemberId),
    /// The goal's indices, the formula under which it speaks, and the secret.
    Secrecy(MemberId),
    /// The goal's indices, the formula under which it speaks, a variable for a run, the formula
    /// that this run is the event, and a term that no two returns have in common.
    Once(MemberId),
    /// The formula under which the run does something that the search does not model.
    Modelled(&'static str),
}

/// What a step does. Each line lists the step's terms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The root of a def's tree.
    Root,
    /// The indices, and the arguments.
    Begin,
    /// Other runs may go first.
    Wait,
    /// The message.
    Receive,
    /// The result of a def without a body.
    Answer,
    /// The message. Other runs may go next.
    Send,
    /// A part of the result, and the formula under which it is public.
    Publish(Vec<Access>),
    /// A value that the attacker has by now or, if `early`, before anything runs.
    Known {
        early: bool,
    },
    /// A value that the application supplies, and each secret that it may be. Otherwise it is
    /// known.
    Supplied {
        early: bool,
    },
    /// A formula.
    Holds,
    /// The def starts: its indices and arguments.
    Event(MemberId),
    /// The instance of a counter, and its value. Without a member, the encapsulations to one key.
    Count {
        counter: Option<MemberId>,
        advances: bool,
    },
    /// A key, and the value. For a result, which has this way to it: the struct's indices, and its
    /// fields.
    Put(Place, Vec<Access>),
    /// As `Put`.
    Get(Place),
    /// The key of a lookup that fails.
    Miss(MemberId),
    /// A key and a value that the table starts with.
    Preset(MemberId),
    /// `st_aead_enc`: its key, and its nonce.
    Seal,
    Claim(Claim),
    /// What the run sends next may depend on a secret: a name, and a supplied value that may be
    /// made from it. If it is `supposed`, the value is the name's first byte, and only a test of
    /// that dependence takes the steps beneath.
    Sway {
        supposed: bool,
    },
}

pub struct Step {
    pub def: MemberId,
    pub kind: Kind,
    /// A tuple.
    pub terms: Term,
    /// That tuple, with all that the steps before it say of its variables.
    pub seen: Term,
    pub parent: Option<StepId>,
    /// Where each variable in `seen` is from, if the step gives something away.
    pub origins: Vec<(Term, Origin)>,
    /// The steps beneath it are those between it and this one.
    end: StepId,
}

/// How a variable got its value.
#[derive(Clone, Copy)]
pub enum Origin {
    /// The attacker has had the value.
    Attacker,
    /// It lay directly inside this term, which the run received or fetched.
    Inside(Term),
    /// The application supplied it. It is known, or is one of the terms in this tuple.
    Among(Term),
    Unknown,
}

/// The trees of all defs. Each step comes directly before those beneath it.
#[derive(Default)]
pub struct Paths {
    pub steps: Vec<Step>,
}

impl Paths {
    pub fn push(
        &mut self,
        def: MemberId,
        parent: Option<StepId>,
        kind: Kind,
        terms: [Term; 2],
    ) -> StepId {
        let ([terms, seen], id) = (terms, self.steps.len());
        self.steps.push(Step { def, kind, terms, seen, parent, origins: Vec::new(), end: id + 1 });
        id
    }

    /// Call it once all steps are pushed.
    pub fn finish(&mut self) {
        for id in (0..self.steps.len()).rev() {
            if let Step { parent: Some(parent), end, .. } = self.steps[id] {
                self.steps[parent].end = self.steps[parent].end.max(end);
            }
        }
    }

    /// Whether a run that has taken `later` has taken `step`.
    pub fn leads_to(&self, step: StepId, later: StepId) -> bool {
        (step..self.steps[step].end).contains(&later)
    }

    /// The step, and those before it, from last to first.
    pub fn back_from(&self, step: StepId) -> impl Iterator<Item = StepId> + '_ {
        std::iter::successors(Some(step), |&step| self.steps[step].parent)
    }

    pub fn children(&self, step: StepId) -> impl Iterator<Item = StepId> + '_ {
        let inside = move |child: StepId| self.leads_to(step, child).then_some(child);
        std::iter::successors(inside(step + 1), move |&child| inside(self.steps[child].end))
    }

    /// Whether a run takes the step only if a name happens to start with some byte.
    pub fn is_supposed(&self, step: StepId) -> bool {
        self.back_from(step).any(|it| self.steps[it].kind == Kind::Sway { supposed: true })
    }

    pub fn all(&self, is_wanted: impl Fn(&Kind) -> bool) -> Vec<StepId> {
        (0..self.steps.len()).filter(|&id| is_wanted(&self.steps[id].kind)).collect()
    }

    /// Whether a run may change what other runs find, after this step and before it next waits.
    pub fn has_effects_after(&self, step: StepId) -> bool {
        self.children(step).any(|child| match self.steps[child].kind {
            Kind::Wait => false,
            Kind::Event(_) | Kind::Put(Place::Table(_), _) => true,
            Kind::Count { advances: true, .. } => true,
            _ => self.has_effects_after(child),
        })
    }
}

impl std::ops::Index<StepId> for Paths {
    type Output = Step;

    fn index(&self, id: StepId) -> &Step {
        &self.steps[id]
    }
}
