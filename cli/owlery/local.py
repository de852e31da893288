"""Jobs run by this process, through the same stores and stages as a server's, in a folder that is thrown away."""

import logging
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from owlery_core import reader, sandbox
from owlery_core.errors import Refusal
from owlery_core.queues import queue_for
from owlery_core.schemas import Artifact, Event, Job, JobEvent, JobRequest, Unpacked
from owlery_core.settings import Settings
from owlery_core.store import attempts, jobs, streams, submissions
from owlery_core.store.artifacts import ArtifactStore
from owlery_core.store.database import open_database
from owlery_core.store.owners import LOCAL
from owlery_core.uploads import Upload
from owlery_workers import pipeline

log = logging.getLogger(__name__)


class LocalService:
    def __init__(self, settings: Settings, folder: Path) -> None:
        private = {"data_dir": folder, "database_url": None, "artifacts_url": None}
        self._settings = settings.model_copy(update={**private, "signing_key_file": settings.signing_key})
        self._database = open_database(self._settings)
        self._artifacts = ArtifactStore(self._settings)
        self._interrupt = threading.Event()
        sandbox.probe(folder, settings)
        if not sandbox.SUPPORTED:
            log.warning("There is no sandbox on this system: stages run with your own rights.")

    def unpack(self, archive: bytes, start: str) -> Unpacked:
        return Upload(self._settings, archive).program_at(start)

    def submit(self, request: JobRequest) -> Job:
        program = reader.program(self._settings, request.files, request.entry)
        [outcome] = submissions.submit_all(self._database, self._settings, [submissions.Order(LOCAL, request, program)])
        if isinstance(outcome, Refusal):
            raise outcome
        attempt = attempts.claim(self._database, queue_for(request.through), toolchain="this run's alone")
        assert attempt
        self._work = ThreadPoolExecutor(1).submit(
            pipeline.run, attempt, self._settings, self._artifacts, self._interrupt
        )
        return outcome.job

    def events(self, job_id: str) -> Iterator[Event]:
        seen = 0
        while True:
            working = not self._work.done()
            [batch] = streams.pages(self._database, [streams.Cursor(LOCAL, job_id, seen)])
            if isinstance(batch, Refusal):
                raise batch
            yield from (JobEvent.model_validate_json(data).root for _, data in batch)
            if batch:
                seen = batch[-1][0]
            elif working:
                time.sleep(0.02)
            else:
                return self._work.result()  # Raises what kept the worker from ending the job.

    def job(self, job_id: str) -> Job:
        return jobs.get(self._database, LOCAL, job_id)

    def artifact(self, job_id: str, artifact: Artifact) -> bytes:
        return self._artifacts.get(job_id, artifact)

    def abandon(self, job_id: str) -> None:
        self._interrupt.set()
        wait([self._work])
