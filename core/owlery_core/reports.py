"""What the toolchain prints, as the API passes it on."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Verdict = Literal["accepted", "rejected", "undecided"]
DefStatus = Literal["waiting", "proving", "proved", "failed", "undecided", "skipped"]


class Model(BaseModel):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True, use_attribute_docstrings=True)


class Span(Model):
    """Lines and columns count from 1."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int


class Step(Span):
    message: str


class Fix(Span):
    title: str
    text: str


class Diagnostic(Span):
    code: str
    severity: Literal["error", "warning"]
    message: str
    undecided: bool = False
    """The error says that something is not known, and not that it is wrong."""
    case: str | None = None
    """The corruption case in which it arose."""
    steps: list[Step] = []
    """The path of a leak, or related places."""
    notes: list[str] = []
    help: str | None = None
    fix: Fix | None = None


class Assumption(Model):
    kind: str
    group: Literal["hole", "model"]
    message: str
    file: str
    line: int
    column: int
    name: str | None = None
    """What to put among the `holes` of Owl.toml to allow this hole, if it can be named there."""
    allowed: bool = False
    """Whether Owl.toml or the request allows this hole."""


class NameReport(Model):
    name: str
    kind: str
    file: str
    line: int
    always_public: bool
    falls_with: list[list[str]]
    """The least sets of other names whose corruption gives this one away."""


class DefPlace(Model):
    name: str
    file: str
    line: int
    end_line: int
    status: DefStatus


class DefReport(DefPlace):
    cached: bool
    ms: float
    guarantee: str


class SecurityReport(Model):
    names: list[NameReport] = []
    defs: list[DefReport] = []


class Report(Model):
    verdict: Verdict
    diagnostics: list[Diagnostic]


class CheckReport(Report):
    """The artifact `check.json`."""

    assumptions: list[Assumption] = []
    report: SecurityReport = SecurityReport()


class FunctionVerdict(Model):
    name: str
    verdict: Verdict


class Verifier(Model):
    name: Literal["builtin", "verus"]
    version: str
    verdict: Verdict
    ms: float
    functions: list[FunctionVerdict]


class VerifyReport(Report):
    """The artifact `verify.json`."""

    verifiers: list[Verifier]
    disagreement: bool = False


class CrateFile(Model):
    path: str
    size: int
    sha256: str
    text: str


class Primitive(Model):
    operation: str
    algorithm: str
    origin: str
    verified: bool
    """Whether the provider's code for it is formally verified."""


class CrateFiles(Model):
    """The artifact `crate-files.json`."""

    files: list[CrateFile]
    primitives: list[Primitive] = []
