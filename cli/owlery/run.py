"""`owlery run`: one job from a terminal or a CI pipeline."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import tomli_w

from owlery import ci_reports, parcel
from owlery.progress import Display
from owlery_core import sources
from owlery_core.errors import Refusal, Unavailable
from owlery_core.reports import Attack, AttackReport
from owlery_core.schemas import Artifact, Event, Job, JobRequest, Unpacked
from owlery_core.settings import Settings

EXIT_STATUS = {"succeeded": 0, "rejected": 1}
_BAD_INPUT = ("bad-manifest", "encoding", "limit", "include-outside-project")
"""These say nothing against the protocol."""
_EVERY_ARTIFACT = (
    *("check.json", "attack.json", "spec.rs", "owl-map.json", "crate-files.json", "verify.json"),
    *("trace.json", "sources.tar.gz", "attestation.json", "crate.tar.gz", "bench.json"),
)
_SMALLEST_PROTOCOL = "locality alice\ndef main() @ alice : Unit = ()\n"


class JobService(Protocol):
    def unpack(self, archive: bytes, start: str) -> Unpacked: ...
    def submit(self, request: JobRequest) -> Job: ...
    def events(self, job_id: str) -> Iterator[Event]: ...
    def job(self, job_id: str) -> Job: ...
    def artifact(self, job_id: str, artifact: Artifact) -> bytes: ...
    def abandon(self, job_id: str) -> None: ...


@dataclass(frozen=True)
class Outputs:
    artifacts: Path | None = None
    sarif: Path | None = None
    junit: Path | None = None

    def clear(self) -> None:
        """However this run ends, an earlier one's crate and green reports must not pass for its own."""
        saved = [self.artifacts / name for name in _EVERY_ARTIFACT] if self.artifacts else []
        for path in (*saved, self.sarif, self.junit):
            if path and path.is_file() and not path.is_symlink():  # Not /dev/stdout.
                path.unlink()


def read_request(service: JobService, path: Path, **options: Any) -> tuple[Path, JobRequest]:
    """The project's folder as seen from here, and the request."""
    packed = parcel.pack(path)
    program = service.unpack(packed.archive, packed.start)
    root = packed.base / program.folder
    request = JobRequest(files=program.files, entry=program.entry, name=sources.project_name(root.name), **options)
    return Path(os.path.relpath(root)), request


@contextmanager
def connect(settings: Settings, server: str | None = None, token: str | None = None) -> Iterator[JobService]:
    if server is not None:
        from owlery.remote import RemoteService

        yield RemoteService(server, token, token_over_http=settings.token_over_http)
    else:
        from owlery.local import LocalService

        with tempfile.TemporaryDirectory(prefix="owlery-") as folder:
            yield LocalService(settings, Path(folder))


def follow(service: JobService, root: Path, request: JobRequest, *, verbose: bool = False) -> tuple[Job, Display]:
    job = service.submit(request)
    try:
        with Display(root, request.files, verbose=verbose) as display:
            display.introduce(job)
            for event in service.events(job.id):
                display.show(event)
    except BaseException:
        service.abandon(job.id)
        raise
    return service.job(job.id), display


def run(service: JobService, root: Path, request: JobRequest, outputs: Outputs, *, verbose: bool) -> int:
    job, display = follow(service, root, request, verbose=verbose)
    attacks = _attacks(service, job)
    display.show_attacks(attacks)
    display.conclude(job)
    if outputs.sarif:
        _write(outputs.sarif, ci_reports.sarif(job, root, attacks))
    if outputs.junit:
        _write(outputs.junit, ci_reports.junit(job, root, list(display.defs.values())))
    if outputs.artifacts:
        _save_artifacts(service, job, outputs.artifacts)
        print(f"Saved in {outputs.artifacts}: {', '.join(artifact.name for artifact in job.artifacts) or 'nothing'}")
    is_bad_input = job.status == "rejected" and any(found.code in _BAD_INPUT for found in job.diagnostics)
    return 2 if is_bad_input else EXIT_STATUS.get(job.status, 3)


def _attacks(service: JobService, job: Job) -> list[Attack]:
    for artifact in job.artifacts:
        if artifact.name == "attack.json":
            try:
                return AttackReport.model_validate_json(service.artifact(job.id, artifact)).attacks
            except Refusal as error:  # The rejection stands, and so does its exit status.
                print(f"The attack cannot be shown. {error}", file=sys.stderr)
    return []


def _save_artifacts(service: JobService, job: Job, folder: Path) -> None:
    listed = {artifact.name: artifact for artifact in job.artifacts}
    for name in _EVERY_ARTIFACT:
        if name in listed:
            data = service.artifact(job.id, listed[name])
            if hashlib.sha256(data).hexdigest() != listed[name].sha256:
                raise Unavailable(f"{name} arrived damaged: it does not match its hash.")
            _write(folder / name, data)
        else:
            (folder / name).unlink(missing_ok=True)  # It may be a link to an earlier run's.


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def prepare(settings: Settings, provider: str) -> int:
    files = {"main.owl": _SMALLEST_PROTOCOL, sources.MANIFEST: tomli_w.dumps({"provider": provider})}
    with connect(settings) as service:
        job, display = follow(service, Path(), JobRequest(files=files, through="build"), verbose=True)
    if job.status != "succeeded":
        display.conclude(job)
    return EXIT_STATUS.get(job.status, 3)
