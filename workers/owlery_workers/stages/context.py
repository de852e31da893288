"""What a stage is given, and how it calls `owl`."""

import fcntl
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from owlery_core import toolchain
from owlery_core.reports import CrateSettings, DebugLine, DefLine, Diagnostic, DiagnosticLine, EventLine, Report
from owlery_core.sandbox import Limits, Sandbox
from owlery_core.schemas import ArtifactEvent, DefEvent, DiagnosticEvent, FinalStatus, StageName
from owlery_core.scratch import locked, write_files
from owlery_core.settings import Settings
from owlery_core.store.artifacts import ArtifactStore
from owlery_core.store.attempts import Attempt
from owlery_workers.reporter import Reporter

AnyReport = TypeVar("AnyReport", bound=Report)

PROOFS = "proofs"
_NAME_BYTES = 255
_EXIT_STATUSES = {"accepted": (0,), "rejected": (1, 2), "undecided": (2, 3)}


class Stopped(Exception):
    """The job ends here."""

    def __init__(self, status: FinalStatus, reason: str | None) -> None:
        self.status, self.reason = status, reason and reason.replace("\0", "\ufffd")  # PostgreSQL's text has no NUL.


@dataclass
class Products:
    """What stages hand on. It is kept in memory, so no later stage can alter the crate that was verified."""

    proofs: dict[str, bytes] = field(default_factory=dict)
    crate: dict[str, bytes] = field(default_factory=dict)
    crate_settings: CrateSettings | None = None
    runner: bytes = b""


@dataclass
class Context:
    stage: StageName
    job: Attempt
    settings: Settings
    artifacts: ArtifactStore
    reporter: Reporter
    products: Products
    scratch: Path
    _last_line: str = ""

    @property
    def limits(self) -> Limits:
        return Limits.for_stages(self.settings)

    @property
    def source_files(self) -> dict[str, bytes]:
        return {path: text.encode() for path, text in self.job.program.files.items()}

    def log(self, line: str) -> None:
        self._last_line = line
        self.reporter.log(self.stage, line)

    @contextmanager
    def exclusive(self, folder: Path) -> Iterator[None]:
        """Waits its turn at a folder that workers share, and can be cancelled meanwhile."""
        with ExitStack() as held:
            while True:
                self.reporter.tick()
                try:
                    held.enter_context(locked(folder, fcntl.LOCK_EX | fcntl.LOCK_NB))
                    break
                except BlockingIOError:
                    time.sleep(0.2)
            yield

    def publish(self, name: str, data: bytes) -> None:
        artifact = self.artifacts.put(self.job.job_id, self.stage, name, data)
        self.reporter.progress.artifacts.append(artifact)
        self.reporter.emit(ArtifactEvent(artifact=artifact))

    @property
    def hole_options(self) -> list[str]:
        return ["--allow-holes"] if self.job.allow_holes else []

    def lay_out_project(self) -> list[str]:
        """Writes the sources, and returns the arguments with which `owl` reads them."""
        # `owl` may name the crate for the project's folder, so that is called as the user's own is.
        name = (self.job.name or "").replace("/", " ").encode()[:_NAME_BYTES].decode(errors="ignore")
        root = f"sources/{name if name.strip('.') else 'project'}"
        write_files(self.scratch / root, self.source_files)
        return [f"{root}/{self.job.program.entry}", "--root", root]

    def owl(
        self,
        arguments: Sequence[str],
        shape: type[AnyReport],
        read_only: Sequence[Path] = (),
        variables: Mapping[str, str] | None = None,
    ) -> tuple[AnyReport, bytes]:
        """The report and its bytes. A verdict counts only when the exit status says the same."""
        owl, z3 = toolchain.owl(), toolchain.z3()
        variables = {"OWL_Z3": str(z3), "OWL_CACHE_DIR": PROOFS, **(variables or {})}
        box = Sandbox(self.scratch, self.limits, [owl, z3, *read_only], variables=variables)
        result = box.run([owl, *arguments, "--format", "json", "--events"], self._on_line, self.reporter.tick)
        try:
            report = shape.model_validate_json(result.stdout)
        except ValidationError:
            report = None
        if report is None or result.status not in _EXIT_STATUSES[report.verdict]:
            reason = f"`owl {arguments[0]}` exited with status {result.status} and no verdict."
            raise Stopped("failed", f"{reason} {self._last_line:.300}".strip())
        for diagnostic in report.diagnostics:
            self.add_diagnostic(diagnostic)
        return report, result.stdout

    def _on_line(self, line: str) -> None:
        try:
            event = EventLine.model_validate_json(line).root
        except ValidationError:
            self.log(line)
            return
        match event:
            case DiagnosticLine():
                self.add_diagnostic(Diagnostic.model_validate(event.model_dump()))
            case DefLine() if self.stage == "check":  # Compiling goes over the same defs again.
                self.reporter.emit(DefEvent.model_validate(event.model_dump()))
            case DebugLine() if self.stage == "check":
                for part in f"{event.file}:{event.line}: {event.message}".splitlines():
                    self.log(part)

    def add_diagnostic(self, diagnostic: Diagnostic) -> None:
        if diagnostic not in self.reporter.progress.diagnostics:
            self.reporter.progress.diagnostics.append(diagnostic)
            self.reporter.emit(DiagnosticEvent(stage=self.stage, diagnostic=diagnostic))

    def run_protocol(self, mode: str) -> bytes:
        """The JSON that the built crate prints for `verdict` or `bench`."""
        write_files(self.scratch, {"run": self.products.runner})
        (self.scratch / "run").chmod(0o700)
        result = Sandbox(self.scratch, self.limits).run(["./run", mode], self.log, self.reporter.tick)
        if result.status != 0:
            raise Stopped("failed", f"The built crate exited with status {result.status} in its {mode} run.")
        return result.stdout


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def first_error(report: Report) -> str:
    return next((item.message for item in report.diagnostics if item.severity == "error"), "No reason was given.")


def require_acceptance(report: Report) -> None:
    if report.verdict == "rejected":
        raise Stopped("rejected", counted(sum(item.severity == "error" for item in report.diagnostics), "error"))
    if report.verdict == "undecided":
        raise Stopped("undecided", first_error(report))
