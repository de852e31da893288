"""The API's requests, responses and events."""

from datetime import datetime
from typing import Annotated, Literal, get_args

from pydantic import ConfigDict, Field, RootModel, StrictBool, StringConstraints, computed_field

from owlery_core.lineage import MAX_STRANDS
from owlery_core.model import Model
from owlery_core.proofs import Proof, proof_on
from owlery_core.reports import Assumption, DefPlace, Diagnostic, GoalReport, Primitive, Verifier

StageName = Literal["check", "compile", "verify", "build", "bench"]
FinalStatus = Literal["succeeded", "rejected", "undecided", "failed", "cancelled"]
JobStatus = Literal["queued", "running", FinalStatus]
StageStatus = Literal["pending", "running", "skipped", FinalStatus]
SearchStatus = Literal["running", "found", "none", "undecided", "skipped", "cancelled"]

DEFAULT_SESSIONS, MOST_SESSIONS = 2, 4
STAGES: tuple[StageName, ...] = get_args(StageName)
ACTIVE: tuple[JobStatus, ...] = ("queued", "running")

Id = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$")]
Version = Annotated[str, StringConstraints(pattern=r"^[a-z0-9]{1,32}\.[1-9][0-9]{0,14}$")]
Lineage = Annotated[list[Version], Field(min_length=1, max_length=MAX_STRANDS)]
Title = Annotated[str, StringConstraints(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$")]


class Problem(Model):
    """An RFC 9457 problem document."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    """The cause, for whoever wrote the request. It may name fields, headers and patterns."""
    message: str
    """What went wrong and what to do, for the user of a page that sent the request."""


class Sources(Model):
    files: dict[str, str]
    """Text by relative path: at most 200 files, and 4 MiB in all."""
    entry: str | None = None
    """Without it: the `entry` of Owl.toml, else main.owl, else an only .owl file."""


class Unpacked(Sources):
    folder: str
    """Where in the archive the files' paths start."""
    left_out: dict[str, str] = {}
    """Files that the program does not use and that cannot be kept, each with the reason."""


class JobRequest(Sources):
    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={"examples": [{"files": {"main.owl": "locality alice\n"}, "through": "check"}]},
    )

    through: StageName = "bench"
    """The last stage to run."""
    require_verus: StrictBool = False
    """End as undecided unless Verus itself gives the verify stage's verdict."""
    allow_holes: StrictBool = False
    """Allow every hole in the proof, and not only those that Owl.toml names."""
    fresh: StrictBool = False
    """Run again, even if an equal request has been decided. One that is in flight is still shared."""
    sessions: Annotated[int, Field(ge=1, le=MOST_SESSIONS, strict=True)] = DEFAULT_SESSIONS
    """If the checker rejects the program: how often the attacker may start each def in the search for an attack."""
    name: Title | None = None
    """What the project's folder is called. It names the crate, unless Owl.toml or the entry file does."""
    project: Id | None = None
    """Puts the job in this project's history, and on its badge."""


class Stage(Model):
    name: StageName
    status: StageStatus
    ms: int | None = None
    detail: str | None = None


class Search(Model):
    """The search for an attack, which follows a rejection by the checker. `attack.json` has the attacks."""

    status: SearchStatus
    """`none`: there is no attack within `sessions`. `skipped`: the program does not parse or resolve."""
    sessions: int
    summary: str
    """The same in words, with the reason if it is undecided."""
    ms: int | None = None


class Artifact(Model):
    name: str
    stage: StageName
    size: int
    sha256: str
    media_type: str


class CrateFile(Model):
    path: str
    size: int
    sha256: str
    text: str


class CrateFiles(Model):
    """The artifact `crate-files.json`."""

    files: list[CrateFile]
    primitives: list[Primitive] = []


class Progress(Model):
    """What one attempt at a job has found so far."""

    stages: list[Stage]
    diagnostics: list[Diagnostic] = []
    assumptions: list[Assumption] = []
    goals: list[GoalReport] = []
    search: Search | None = None
    verifiers: list[Verifier] = []
    artifacts: list[Artifact] = []

    @staticmethod
    def before(through: StageName) -> "Progress":
        wanted = STAGES[: STAGES.index(through) + 1]
        return Progress(stages=[Stage(name=name, status="pending" if name in wanted else "skipped") for name in STAGES])


class JobSummary(Model):
    id: str
    status: JobStatus
    """`rejected`: the protocol is at fault. `failed`: the service is. `undecided`: there is no answer either way."""
    entry: str
    through: StageName
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    error: str | None
    """Why the job is undecided or failed, or how its honest run went wrong."""
    expired: bool
    """Retention, or the deletion of its project, has removed its sources, events and artifacts."""
    assumptions: list[Assumption] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def proof(self) -> Proof | None:
        """What a job that succeeded has proved.

        `complete`: the protocol, with no hole. `assuming`: the same, if its allowed holes are true. `empty`: nothing,
        since it has no def. `incomplete`: a hole was not allowed, which only a job of the first release can have.
        """
        return proof_on(self.assumptions) if self.status == "succeeded" else None


class Job(Progress, JobSummary):
    attempt: int
    require_verus: bool
    allow_holes: bool
    sessions: int
    name: str | None


class JobPage(Model):
    items: list[JobSummary]
    next: str | None
    """The `cursor` of the next page."""


class StatusEvent(Model):
    """A final status is a job's last event. A second `queued` means that the job starts again."""

    type: Literal["status"] = "status"
    status: JobStatus
    attempt: int
    error: str | None = None
    search: Search | None = None
    """A second `running` says that the search for an attack has begun, and the final status has its result."""


class StageEvent(Model):
    type: Literal["stage"] = "stage"
    stage: Stage


class DefEvent(DefPlace):
    type: Literal["def"] = "def"
    ms: float | None = None


class DiagnosticEvent(Model):
    type: Literal["diagnostic"] = "diagnostic"
    stage: StageName
    diagnostic: Diagnostic


class LogEvent(Model):
    type: Literal["log"] = "log"
    stage: StageName
    lines: list[str]


class ArtifactEvent(Model):
    type: Literal["artifact"] = "artifact"
    artifact: Artifact


Event = StatusEvent | StageEvent | DefEvent | DiagnosticEvent | LogEvent | ArtifactEvent


class JobEvent(RootModel[Annotated[Event, Field(discriminator="type")]]):
    """The `data` of one server-sent event."""


class Example(Model):
    id: str
    title: str
    summary: str
    flawed: bool
    """It is meant to be rejected."""
    entry: str
    readme: str
    files: dict[str, str]


class Explanation(Model):
    code: str
    markdown: str


class Snapshot(Sources):
    name: Title


class ProjectUpdate(Snapshot):
    """Has `revision` or `lineage`."""

    revision: Annotated[int, Field(ge=0, lt=2**31, strict=True)] | None = None
    """The revision that this change was made to; 0 for a new project."""
    lineage: Lineage | None = None
    """A new version, as `RANDOM.1`, and then the `lineage` that this change was made to."""


class ProjectSummary(Model):
    id: str
    name: str
    revision: int
    """Counts the saves. It goes back when a backup is restored."""
    version: str
    """Never repeats."""
    deleted: bool
    updated_at: datetime


class Project(ProjectSummary, Sources):
    lineage: list[str]
    """Its version, and then those that it grew from."""


class Share(Snapshot):
    id: str
    created_at: datetime


class Badge(Model):
    url: str


class SignIn(Model):
    token: Annotated[str, StringConstraints(max_length=200)]


class Session(Model):
    access: Literal["local", "token", "anonymous", "none"]
    owner: str | None


class Health(Model):
    status: Literal["ok"] = "ok"
    version: str
