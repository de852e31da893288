"""What the toolchain prints. `make generate` writes this file from the Rust types in `owl-json`: edit those."""

from __future__ import annotations

from typing import Literal

from pydantic import Field, RootModel

from owlery_core.model import Model


class Assumption(Model):
    """Something that a proof rests on, as a job lists it."""

    allowed: bool = False
    """Whether Owl.toml or the request allows this hole."""
    column: int
    """From 1."""
    file: str
    """Relative to the project's folder."""
    group: Literal["hole", "model"]
    """A `hole` was not proved. The others are part of the statement that was."""
    kind: str
    """Stable, in kebab case."""
    line: int
    """From 1."""
    message: str
    """What is assumed."""
    name: str | None = None
    """What to put among the `holes` of Owl.toml to allow this hole, if it can be named there."""


class CheckSubject(Model):
    """The text that a notification speaks of."""

    entry: str | None
    """The URI of the file that the check starts from, if the project tells which."""
    files: list[str]
    """The URI of each file that the check reads."""
    versions: dict[str, int]
    """The version of each open document, by its URI."""


class DefLocation(Model):
    """A line of Owl, and the def that it is in."""

    def_: str = Field(..., alias="def")
    """The def's path."""
    file: str
    """Relative to the project's folder."""
    line: int
    """From 1."""


class DefPlace(Model):
    """A def and how far its proof has come, as a job's events give it."""

    end_line: int
    """The last line of its declaration."""
    file: str
    """Relative to the project's folder."""
    line: int
    """The first line of its declaration."""
    name: str
    """Its path."""
    status: Literal["waiting", "proving", "proved", "failed", "undecided", "skipped"]
    """It waits, is being proved, and then has one of the other four."""


class DefReport(DefPlace):
    """What the check found of one def."""

    cached: bool
    """The proof came from the cache."""
    column: int
    """The column of its first character."""
    end_column: int
    """Just past its last character."""
    guarantee: str
    """Its result type, as Owl text with its predicates and abbreviations spelled out."""
    ms: float
    """How long the proof took."""


class DefTiming(Model):
    """A step's time and traffic."""

    bytes_received: int
    """In all its messages."""
    bytes_sent: int
    """In all its messages."""
    def_: str = Field(..., alias="def")
    """The def that it runs."""
    median_ns: int
    """Half of the samples are faster."""
    p10_ns: int
    """A tenth of the samples are faster."""
    p90_ns: int
    """A tenth of the samples are slower."""
    party: str
    """Who runs it."""
    primitive_share: float
    """The part of its time that cryptographic primitives take, from 0 to 1."""
    samples: int
    """How many times it ran."""


class DefLine(DefReport):
    """A def's status has changed."""

    event: Literal["def"]


class FilesQuestion(Model):
    """Asks `owl files` how `owl` reads a project."""

    files: dict[str, str]
    """Text by relative path."""
    target: str
    """A file or a folder among them, or empty for all of them."""


class FunctionVerdict(Model):
    """One verifier's verdict on one function or law."""

    name: str
    """Its name in the crate."""
    verdict: Literal["accepted", "rejected", "undecided"]
    """Whether it was proved."""


class LineMapEntry(Model):
    """The generated lines that come from one Owl line. All count from 1."""

    file: str
    """The Owl file."""
    line: int
    """The Owl line."""
    rust: list[int]
    """Lines of `src/code.rs`."""
    spec: list[int]
    """Lines of `src/spec.rs`."""


class NotTimed(Model):
    """A step that did not complete, and so was not timed."""

    def_: str = Field(..., alias="def")
    """The def that it ran."""
    party: str
    """Who ran it."""
    reason: str
    """Why it did not complete."""


class Primitive(Model):
    """Where one primitive's code comes from."""

    algorithm: str
    """What the suite chose for it."""
    operation: str
    """Its names in Owl, as Markdown."""
    origin: str
    """The library that has the code."""
    verified: bool
    """Whether the provider's code for it is formally verified."""


class Span(Model):
    """Lines and columns count from 1, columns in characters."""

    column: int
    """The column of the first character."""
    end_column: int
    """Just past the last character."""
    end_line: int
    """The last line."""
    file: str
    """Relative to the project's folder."""
    line: int
    """The first line."""


class SpannedAssumption(Assumption):
    """An assumption, with the end of the text that makes it."""

    end_column: int
    """Just past the last character."""
    end_line: int
    """The last line."""


class Step(Span):
    """A place, and what is said of it."""

    message: str
    """What happens there."""


class Stop(Model):
    """A step that did not complete."""

    def_: str = Field(..., alias="def")
    """The def that it ran."""
    file: str
    """The Owl file in which it stopped."""
    line: int
    """The line at which it stopped."""
    outcome: Literal["failed", "blocked", "not run", "completed", "idle"]
    """`failed`, `blocked` or `not run`."""
    party: str
    """Who ran it."""
    reason: str
    """The cause, in words."""


class SymbolicValue(Model):
    """A value, as the way in which it was made."""

    form: str
    """`unknown`, `constant`, `name`, `joined`, `variant`, or the primitive that made it."""
    name: str | None = None
    """Of a name or a variant."""
    parts: list[SymbolicValue]
    """What it was made of. An encryption's first two are its key and its plaintext."""


class Throughput(Model):
    """A step's speed at one size of payload."""

    def_: str = Field(..., alias="def")
    """The def that it runs."""
    median_ns: int
    """Half of the samples are faster."""
    megabytes_per_second: float
    """At the median time."""
    p10_ns: int
    """A tenth of the samples are faster."""
    p90_ns: int
    """A tenth of the samples are slower."""
    party: str
    """Who runs it."""
    payload_bytes: int
    """The size."""
    samples: int
    """How many times it ran."""


class TraceCheck(Model):
    """A decryption, or a check of a MAC or a signature."""

    kind: str
    """`decryption`, `tag` or `signature`."""
    line: int | None
    """Its Owl line."""
    message: str | None
    """The message that it vouches for, in hex, if it passed."""
    name: str | None
    """The name that has just those bytes."""


class TraceField(Model):
    """Where a field lies in a message."""

    length: int
    """In bytes."""
    name: str
    """As in the source."""
    offset: int
    """In bytes."""


class TraceMessage(Model):
    """One message on the wire."""

    bytes: str
    """In hex."""
    def_: str = Field(..., alias="def")
    """The def's path."""
    fields: list[TraceField]
    """That struct's fields."""
    file: str
    """Relative to the project's folder."""
    format: str | None
    """The struct that it encodes."""
    from_: str = Field(..., alias="from")
    """The party that sent it."""
    index: int
    """Its position among the messages, from 0."""
    length: int
    """In bytes."""
    line: int
    """From 1."""
    received: DefLocation | None
    """Where it was taken."""
    to: str | None
    """The party that took it, or else the one that it was addressed to."""


class TraceStep(Model):
    """One call of a def."""

    checks: list[TraceCheck]
    """The cryptographic checks that it made."""
    def_: str = Field(..., alias="def")
    """The def's path."""
    detail: str | None
    """Why it did not complete."""
    file: str
    """Relative to the project's folder."""
    line: int
    """From 1."""
    outcome: Literal["failed", "blocked", "not run", "completed", "idle"]
    """How it ended."""
    result: str | None
    """What it returned."""


class Variable(Model):
    """A variable in one corruption case."""

    name: str
    """As in the source."""
    secrecy: str
    """`public` or `secret`."""
    type: str
    """Its type, as Owl text."""


class Verifier(Model):
    """What one verifier said."""

    functions: list[FunctionVerdict]
    """Its verdict on each function and each law."""
    ms: float
    """How long it took."""
    name: Literal["builtin", "verus"]
    """Which one it is."""
    verdict: Literal["accepted", "rejected", "undecided"]
    """On the whole crate."""
    version: str
    """Its own version."""


class AttackStep(Model):
    """One thing that happens in an attack."""

    bytes: str | None
    """The message or the value in the replay, in hexadecimal."""
    kind: Literal["steal", "supply", "start", "send", "deliver", "return", "compute", "violation"]
    """What happens."""
    label: str
    """For an arrow or a box: the message, the call or the value, as in `aenc(link, pin)`."""
    learnt: list[str]
    """What the attacker knows after this step and did not know before."""
    party: str | None
    """The lane of the party that takes part, from `parties`. Without one, the attacker acts alone."""
    place: Span | None
    """The text that makes this step, if any does."""
    run: str | None
    """The run of that party, as in `report<0@1>`. A def's second run ends in ` #2`."""
    text: str
    """The step as a sentence. Owl text in it stands between backticks."""


class Bench(Model):
    """What `run bench` prints, and the artifact `bench.json`."""

    completed: bool
    """Whether every step of it completed."""
    defs: list[DefTiming]
    """Each step that completed."""
    not_timed: list[NotTimed]
    """The other steps."""
    provider: str
    """The library that the primitives come from."""
    scenario: str
    """The scenario that was timed."""
    suite: str
    """The cipher suite's name."""
    throughput: list[Throughput]
    """Each step that carries a payload, at several sizes."""


class CaseContext(Model):
    """What the checker knows at one place, in one corruption case."""

    case: str | None
    """The case in words, if the def has split into cases."""
    facts: list[str]
    """What is known to hold, as Owl text."""
    variables: list[Variable]
    """Those in scope."""


class CrateSettings(Model):
    """What a crate is called, and which cryptography it uses."""

    algorithms: dict[str, str]
    """The suite's choices, spelled as in Owl.toml."""
    name: str
    """Of its Cargo package."""
    primitives: list[Primitive]
    """Where each primitive's code comes from."""
    provider: str
    """The library that the primitives come from."""
    suite: str
    """The cipher suite's name, or `custom`."""


class DefContext(Model):
    """The answer to `owl/context`: what the checker knows at the cursor."""

    cases: list[CaseContext]
    """One for each corruption case that reaches the cursor."""
    def_: str = Field(..., alias="def")
    """The def around the cursor."""


class Definition(Span):
    """A predicate or a type abbreviation."""

    name: str
    """A use of it, with its own parameters."""
    text: str
    """What it stands for, as Owl text."""


class DebugLine(Step):
    """A `debug` statement was reached."""

    event: Literal["debug"]


class Fix(Span):
    """An edit that mends what a diagnostic reports."""

    text: str
    """What to put in its place."""
    title: str
    """For a menu."""


class GoalReport(Span):
    """A goal that the program states, and what the check found of it."""

    cached: bool = False
    """The proof came from the cache."""
    kind: Literal["secrecy", "agreement", "injective-agreement"]
    """What it claims."""
    name: str
    """Its path, with its indices."""
    rests_on_holes: bool = False
    """It is proved only if the holes are true, all of which are allowed."""
    sentence: str
    """What it says, in a plain sentence. Owl text in it stands between backticks."""
    statement: str
    """What follows its colon, as Owl text with predicates and aliases expanded."""
    status: Literal["waiting", "proving", "proved", "failed", "undecided", "skipped"]
    """As a def's. It is `proved` only if the whole program is, since it rests on every def."""


class LineMap(Model):
    """The file `owl-map.json`. No verdict depends on it."""

    entries: list[LineMapEntry]
    """In the order of files and lines."""


class NameReport(Span):
    """When a name stays secret."""

    abridged: bool = False
    """Whatever gives away the names in `falls_with` gives this one away too, and is not listed."""
    always_public: bool
    """The adversary has it in every case."""
    falls_with: list[list[str]]
    """The least sets of other names whose corruption gives this one away."""
    kind: str
    """The keyword of its name type, or `abstract`."""
    name: str
    """Its path, with its indices."""


class RehearsalStop(Span):
    """Where a party stopped in a rehearsal."""

    why: Literal["waits", "unclear"]
    """It `waits` for a message, or it is `unclear` how it goes on."""


class RehearsedMessage(Model):
    """One message of a rehearsal."""

    from_: str = Field(..., alias="from")
    """The party that sent it."""
    to: list[str]
    """The parties that it can reach."""
    value: SymbolicValue
    """What was sent."""


class RehearsedResult(Model):
    """What one def returned in a rehearsal."""

    def_: str = Field(..., alias="def")
    """Its path."""
    value: SymbolicValue
    """Its result."""


class SecurityReport(Model):
    """What was proved of each goal, each name and each def."""

    definitions: list[Definition] = Field([], validate_default=True)
    """The predicates and type abbreviations that no result type spells out."""
    defs: list[DefReport]
    """In the program's order."""
    goals: list[GoalReport] = Field([], validate_default=True)
    """In the program's order."""
    names: list[NameReport]
    """Empty unless the program is proved."""


class SolverQuestion(Span):
    """One question to Z3."""

    answer: Literal["proved", "unproved", "out-of-budget"]
    """What Z3 said."""
    case: str | None
    """The corruption case in which it was asked."""
    goal: str
    """As Owl text."""
    ms: float
    """How long Z3 took."""
    retry: bool
    """It was asked for the second time, with every fact and the whole budget."""


class TraceParty(Model):
    """What one party did."""

    name: str
    """Its locality."""
    outcome: Literal["failed", "blocked", "not run", "completed", "idle"]
    """That of its first step that did not complete, if there is one."""
    steps: list[TraceStep]
    """In its order."""


class Attack(Model):
    """A run of the protocol in which a claim fails."""

    goal: str
    """The name of the goal that it breaks, or else the claim, as in "`pin` stays secret"."""
    kind: Literal["recovery", "guess", "dependence", "assertion", "result", "call", "nonce-reuse", "goal"]
    """What sort of claim that is."""
    parties: list[str]
    """The parties that take part, with their indices, as in `meter<0>`. The attacker is not one."""
    place: Span
    """Where the claim is made: a goal, a name, an `assert`, a result type, a call or an encryption."""
    steps: list[AttackStep]
    """In order of time. The last has the kind `violation`."""
    stolen: list[str]
    """The names that the attacker takes before the run, without those that fall with them."""
    summary: str
    """What is broken, in a sentence."""


class Diagnostic(Span):
    """An error or a warning."""

    case: str | None = None
    """The corruption case in which it arose."""
    code: str
    """`owl explain CODE` describes it."""
    fix: Fix | None = None
    """An edit that mends it."""
    help: str | None = None
    """What to do about it."""
    message: str
    """What is wrong."""
    notes: list[str] = []
    """Further facts."""
    severity: Literal["error", "warning"]
    """Only an error stands in the way of an acceptance."""
    steps: list[Step] = Field([], validate_default=True)
    """The path of a leak, or related places."""
    undecided: bool = False
    """The error says that something is not known, and not that it is wrong."""


class GoalLine(GoalReport):
    """A goal's status has changed."""

    event: Literal["goal"]


class DiagnosticLine(Diagnostic):
    """An error or a warning was found."""

    event: Literal["diagnostic"]


class QuestionLine(SolverQuestion):
    """Z3 has answered. Only `--show-questions` gives these."""

    event: Literal["question"]


class EventLine(RootModel[DefLine | GoalLine | DiagnosticLine | DebugLine | QuestionLine]):
    root: DefLine | GoalLine | DiagnosticLine | DebugLine | QuestionLine
    """One line that `--events` writes to standard error."""


class FilesReport(Model):
    """How `owl` reads a project."""

    entry: str | None
    """The file that it starts from, if it can tell."""
    lacks_include: bool
    """An `include` names a file that is not there."""
    opened: list[str]
    """With these files alone, `owl` reads the same project."""
    refusals: list[Diagnostic]
    """The errors for which `owl` would exit with status 2."""
    visible: list[str]
    """All files but hidden ones and a generated crate's copies of the sources."""


class RehearsedParty(Model):
    """What one party did in a rehearsal."""

    holds: list[str]
    """The names that it has from the start."""
    name: str
    """Its locality."""
    results: list[RehearsedResult]
    """One for each def that it completed."""
    stop: RehearsalStop | None
    """Present if it did not complete them all."""


class Report(Model):
    """What every command prints with `--format json`."""

    diagnostics: list[Diagnostic]
    """The errors and the warnings."""
    verdict: Literal["accepted", "rejected", "undecided"]
    """It follows from the diagnostics alone."""


class Trace(Model):
    """One scenario's messages and outcomes, and the artifact `trace.json`."""

    completed: bool
    """Whether every step completed."""
    messages: list[TraceMessage]
    """In the order in which they were sent."""
    names: dict[str, str]
    """The bytes of each name, in hex."""
    other_scenarios: list[Trace] | None = None
    """Only the outermost trace of a judgement has these."""
    parties: list[TraceParty]
    """One for each locality."""
    scenario: str
    """Its name."""


class VerifyReport(Report):
    """What `owl verify` prints, and the artifact `verify.json`."""

    disagreement: bool
    """One verifier accepted the crate, and the other rejected it."""
    specification_is_compiled: bool | None = None
    """With `--against`: whether that project compiles to this specification."""
    specification_sha256: str
    """Of `src/spec.rs`, which every verdict is relative to."""
    verifiers: list[Verifier]
    """Those that ran. None runs on a crate that lacks the form of a generated one."""


class AttackReport(Model):
    """What `owl attack` prints."""

    attacks: list[Attack]
    """Each was replayed with real cryptography, and each breaks a different claim."""
    diagnostics: list[Diagnostic]
    """Those of reading, parsing and resolving the program."""
    reason: str | None
    """Why the verdict is `undecided`."""
    sessions: int
    """The bound: how often the attacker may start each def."""
    verdict: Literal["found", "none", "undecided", "ill-formed"]
    """Whether there is an attack."""


class CheckProgress(CheckSubject):
    """The notification `owl/progress`."""

    defs: list[DefReport]
    """How far each def has come."""
    diagnostics: list[Diagnostic] | None = None
    """Those found so far, if there are any."""


class CheckReport(Report):
    """What `owl check` prints, and the artifact `check.json`."""

    assumptions: list[SpannedAssumption]
    """What the proof rests on."""
    report: SecurityReport
    """What was proved."""


class CompileReport(CheckReport):
    """What `owl compile` prints."""

    crate: CrateSettings | None = None
    """Present if a crate was written."""


class Judgement(Model):
    """What `run verdict` prints: whether the honest runs show that the protocol works."""

    guesses: list[str]
    """What the harness had to make up, since `Owl.toml` has no scenario."""
    scenario: str
    """That scenario's name."""
    stops: list[Stop]
    """Causes come before their effects: failures, then waits, then steps that never started."""
    trace: Trace
    """All that happened."""
    verdict: Literal["completed", "one-sided", "undecided", "failed"]
    """Of the scenario that ended worst."""


class Rehearsal(Model):
    """The answer to `owl/rehearsal`: one run of the program on symbols, with no adversary."""

    messages: list[RehearsedMessage]
    """In the order in which they were sent."""
    parties: list[RehearsedParty]
    """One for each locality."""


class CheckFinished(CheckSubject):
    """The notification `owl/checked`."""

    result: CheckReport
    """What `owl check` would print."""


SymbolicValue.model_rebuild()
Trace.model_rebuild()
