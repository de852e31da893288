//! What a caller gives the checker, and what it gets back.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use owl_diagnostics::{Code, Diagnostic, FileId, Span, Verdict};
use owl_resolve::ir::{MemberId, NodeId};
pub use owl_smt::{Answer, Pool};

use crate::boundary::Boundary;

/// How to check. The default proves every def afresh, on all cores.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The folder of the proof cache; `None` proves everything afresh.
    pub cache: Option<PathBuf>,
    /// Checks this def or goal alone, named by its path or its identifier. The verdict is at
    /// best undecided.
    pub only_def: Option<String>,
    /// Takes the flows and subtypings that fail on trust. The verdict is at best undecided.
    pub lax: bool,
    /// Lets the proof rest on every hole. `owl_report::check` reads this and the next; the checker
    /// only lists holes.
    pub allow_holes: bool,
    /// Turns every hole into an error, even one that is allowed.
    pub deny_assumptions: bool,
    /// Fills [`Outcome::secrecy`], at the cost of more queries.
    pub record_secrecy: bool,
    /// Fills [`Outcome::views`] for this byte offset, checking only the def around it. The verdict
    /// is at best undecided.
    pub inspect: Option<(FileId, u32)>,
    /// Sends an [`Event::Question`] for each question to the solver. The proof cache is then
    /// neither read nor written.
    pub report_questions: bool,
    /// Z3's resource count for one needed proof; `None` is the default.
    pub budget: Option<u64>,
    /// `None` uses every core. The outcome does not depend on it.
    pub threads: Option<usize>,
    /// Set it to stop the check; the verdict is then undecided.
    pub cancel: Arc<AtomicBool>,
    /// Keep a clone between checks, and they start no new solver processes.
    pub solvers: Arc<Pool>,
}

/// Sent from the checker's threads as things happen. Every def is first announced as waiting.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// A def has a new status.
    Def(&'a DefReport),
    /// A goal has a new status. The checker says only that it waits or is being proved: the rest
    /// depends on the whole project, so `owl_report::check` says it.
    Goal(&'a GoalReport),
    /// An error or a warning was found.
    Diagnostic(&'a Diagnostic),
    /// What a `debug` command printed.
    Debug(Span, &'a str),
    /// Only with [`Options::report_questions`].
    Question(&'a SolverQuestion),
}

/// One goal that went to the solver. A goal that is settled without it is not reported.
#[derive(Clone, Debug)]
pub struct SolverQuestion {
    /// The statement or declaration that needed it.
    pub span: Span,
    /// As in "when `k` is corrupt"; `None` before any split.
    pub case: Option<String>,
    /// As Owl text. `False` asks whether the case is contradictory.
    pub goal: String,
    /// The solver is given the goal's negation, so [`Answer::Unsatisfiable`] means that it is
    /// proved.
    pub answer: Answer,
    /// Whether it was a second try, with every fact and the whole budget.
    pub is_retry: bool,
    /// By the clock, with the time to send the facts that the solver lacked.
    pub time: Duration,
}

/// All that one check found.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// In source order.
    pub diagnostics: Vec<Diagnostic>,
    /// All that an acceptance takes on trust, in source order.
    pub assumptions: Vec<Assumption>,
    /// In the program's order.
    pub goals: Vec<GoalReport>,
    /// The predicates and type abbreviations that no result type spells out.
    pub definitions: Vec<Definition>,
    /// When the adversary has each name.
    pub names: Vec<NameReport>,
    /// One for each def with a body.
    pub defs: Vec<DefReport>,
    /// By def.
    pub secrecy: BTreeMap<MemberId, Secrecy>,
    /// With [`Options::inspect`], one for each case that reaches the place.
    pub views: Vec<CaseView>,
    /// What a generated crate must enforce.
    pub boundary: Boundary,
}

impl Outcome {
    /// By the diagnostics alone: holes are not counted.
    pub fn verdict(&self) -> Verdict {
        Verdict::of(&self.diagnostics)
    }

    /// The assumptions that are gaps in the proof.
    pub fn holes(&self) -> impl Iterator<Item = &Assumption> {
        self.assumptions.iter().filter(|assumption| assumption.group == AssumptionGroup::Hole)
    }

    /// Whether [`Outcome::names`] may be claimed. Secrecy is a property of the whole program.
    pub fn is_proof(&self) -> bool {
        self.verdict() == Verdict::Accepted && !self.proves_nothing()
    }

    /// Keeps a goal proved only if the program on which it rests is.
    pub fn settle_goals(&mut self, is_program_proved: bool) {
        let has_holes = self.holes().next().is_some();
        for goal in self.goals.iter_mut().filter(|goal| goal.status == DefStatus::Proved) {
            goal.status = if is_program_proved { DefStatus::Proved } else { DefStatus::Undecided };
            goal.rests_on_holes = is_program_proved && has_holes;
        }
    }

    /// Whether it has the hole [`NOTHING_PROVED`].
    pub fn proves_nothing(&self) -> bool {
        self.holes().any(|hole| hole.kind == NOTHING_PROVED)
    }
}

/// The kind of hole that a program has if no def of it is proved.
pub const NOTHING_PROVED: &str = "nothing-proved";
/// The kind of hole that a proof has if it holds for an empty reason.
pub const VACUOUS: &str = Code::Vacuous.name();

/// Something that an acceptance takes on trust.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Assumption {
    /// The construct that makes it.
    pub span: Span,
    /// Stable, in kebab case.
    pub kind: &'static str,
    /// Whether it is a hole.
    pub group: AssumptionGroup,
    /// What is taken to be true.
    pub message: String,
    /// What `Owl.toml` calls this hole, if it can be named there. `owl_report::check` fills in
    /// this and the next.
    pub name: Option<String>,
    /// Whether the proof may rest on this hole.
    pub allowed: bool,
}

impl Assumption {
    /// One that is not yet named or allowed.
    pub fn new(span: Span, kind: &'static str, group: AssumptionGroup, message: String) -> Self {
        Self { span, kind, group, message, name: None, allowed: false }
    }
}

/// Whether an assumption weakens the proof, or is part of what was proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AssumptionGroup {
    /// A gap in the proof.
    Hole,
    /// Part of what the program says about its world.
    Model,
}

/// When the adversary has one name.
#[derive(Clone, Debug)]
pub struct NameReport {
    /// The name.
    pub id: MemberId,
    /// Its path, with its indices: `key<i@n>`.
    pub name: String,
    /// The keyword of its name type, or `abstract`.
    pub kind: &'static str,
    /// Its declaration.
    pub span: Span,
    /// Whether the adversary has it in every run.
    pub always_public: bool,
    /// The least sets of other names whose corruption gives this one away.
    pub falls_with: Vec<Vec<String>>,
    /// Whether `falls_with` stops at names that have hundreds of such sets themselves. What gives
    /// those away is then in their own reports alone.
    pub is_abridged: bool,
}

/// What a goal claims.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GoalKind {
    /// `secret …`
    Secrecy,
    /// A proposition.
    Agreement,
    /// `once …`
    InjectiveAgreement,
}

/// A goal, and how far its proof has come.
#[derive(Clone, Debug)]
pub struct GoalReport {
    /// The goal.
    pub id: MemberId,
    /// Its path, with its indices.
    pub name: String,
    /// The whole declaration.
    pub span: Span,
    /// What it claims.
    pub kind: GoalKind,
    /// `Undecided` too if its own proof is done, but that of the program is not.
    pub status: DefStatus,
    /// Whether it is proved only if the program's holes are true.
    pub rests_on_holes: bool,
    /// Whether the proof came from the cache.
    pub cached: bool,
    /// What it says, in words.
    pub sentence: String,
    /// What follows its colon, as Owl text with predicates spelled out.
    pub statement: String,
}

/// A predicate or a type abbreviation.
#[derive(Clone, Debug)]
pub struct Definition {
    /// A use of it, with its own parameters.
    pub name: String,
    /// The whole declaration.
    pub span: Span,
    /// What it stands for, as Owl text.
    pub text: String,
}

/// How far the proof of one def has come.
#[derive(Clone, Debug)]
pub struct DefReport {
    /// The def.
    pub id: MemberId,
    /// Its path.
    pub name: String,
    /// The whole declaration.
    pub span: Span,
    /// Where it stands.
    pub status: DefStatus,
    /// Whether the proof came from the cache.
    pub cached: bool,
    /// By the clock, summed over its tasks.
    pub time: Duration,
    /// The result type, as Owl text with its predicates and abbreviations spelled out.
    pub guarantee: String,
}

/// A def waits, is being proved, and then has one of the other four.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefStatus {
    /// Its proof has not begun.
    Waiting,
    /// Its proof is under way.
    Proving,
    /// Its body meets its signature.
    Proved,
    /// It has an error.
    Failed,
    /// A limit was reached, or the check is lax.
    Undecided,
    /// The options leave it out, or a declaration that it needs has an error.
    Skipped,
}

/// What was proved about the values of one def's running code. It covers every `Atomic` that the
/// body evaluates, at any depth (but not inside a macro's body), and the result of every operation,
/// `call`, `lookup` and `get_counter`. A node in neither set lies in code that the checker did not
/// reach: it is dead, or behind a hole.
#[derive(Clone, Debug, Default)]
pub struct Secrecy {
    /// Proved public in every case that reaches it.
    pub public: BTreeSet<NodeId>,
    /// Not proved public in at least one case.
    pub secret: BTreeSet<NodeId>,
    /// Its length is not proved public in at least one case.
    pub secret_length: BTreeSet<NodeId>,
    /// In at least one case it is neither a ghost nor plain data with the label `ghost`.
    pub real: BTreeSet<NodeId>,
    /// What each `parse` or `case` rests on.
    pub matches: BTreeSet<(NodeId, Match)>,
}

/// What a `parse` or `case` rests on in at least one case, which compiled code must then make true.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
pub enum Match {
    /// The subject is only bytes, and passes the format check before its parts are bound.
    Checked,
    /// The subject may be secret and ill formed, and nothing of the whole expression can be seen.
    Silent,
    /// The subject is an option whose payload may not have the type written after `as`.
    Misannotated,
}

/// What is known just before the statement at the inspected offset, in one corruption case.
#[derive(Clone, Debug)]
pub struct CaseView {
    /// As in "when `k` is corrupt"; `None` before any split.
    pub case: Option<String>,
    /// Those in scope, oldest first.
    pub variables: Vec<ValueView>,
    /// As Owl text, oldest first.
    pub facts: Vec<String>,
    /// The innermost atomic expression or binder at the offset.
    pub focus: Option<ValueView>,
}

/// A value in a [`CaseView`], with its type as Owl text.
#[derive(Clone, Debug)]
pub struct ValueView {
    /// Empty for an expression that is not a variable.
    pub name: String,
    /// Where it is bound or written.
    pub span: Span,
    /// Its type in this case.
    pub ty: String,
    /// Whether it is proved public in this case.
    pub public: bool,
}
