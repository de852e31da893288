"""Jobs as workers see them. An attempt's number fences off a worker that the job was taken from."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, RowMapping, and_, select, update

from owlery_core.queues import Queue, queue_for
from owlery_core.schemas import Event, FinalStatus, Progress, StageName, StatusEvent
from owlery_core.sources import Program
from owlery_core.store import transitions
from owlery_core.store.database import Database
from owlery_core.store.tables import job_sources, jobs

_WAKING_SECONDS = 1
"""An idle worker has taken a new job by this time."""


class Superseded(Exception):
    """The job is no longer this attempt's."""


@dataclass
class Attempt:
    """Every method may be called again after an error: a write that did commit is not repeated."""

    database: Database
    job_id: str
    number: int
    program: Program
    through: StageName
    require_verus: bool
    allow_holes: bool
    sessions: int
    name: str | None
    last_event: int

    def _is_mine(self) -> ColumnElement[bool]:
        return and_(jobs.c.id == self.job_id, jobs.c.attempt == self.number, jobs.c.status == "running")

    def _lock(self, connection: Connection) -> RowMapping:
        job = connection.execute(select(jobs).where(self._is_mine()).with_for_update(key_share=True)).mappings().first()
        if job is None:
            raise Superseded
        return job

    def is_cancelled(self) -> bool:
        with self.database.read() as connection:
            cancelled: bool | None = connection.scalar(select(jobs.c.cancel_requested).where(self._is_mine()))
        if cancelled is None:
            raise Superseded
        return cancelled

    def holds_up_a_check(self) -> bool:
        """Whether this job has a slot for quick checks, while one of those finds no other."""
        if queue_for(self.through) != "check":
            return False
        waiting = select(jobs.c.id).filter_by(status="queued", queue="check")
        overdue = waiting.where(jobs.c.created_at < time.time() - _WAKING_SECONDS)
        with self.database.read() as connection:
            return connection.scalar(overdue.limit(1)) is not None

    def beat(self) -> None:
        with self.database.write() as connection:
            connection.execute(update(jobs).where(self._is_mine()).values(heartbeat_at=time.time()))

    def record(self, events: Sequence[Event], progress: Progress) -> None:
        with self.database.write() as connection:
            job = self._lock(connection)
            if job["last_event"] == self.last_event:
                transitions.append(connection, job, events, progress=progress.model_dump())
        self.last_event += len(events)

    def finish(self, events: Sequence[Event], progress: Progress, status: FinalStatus, error: str | None) -> None:
        with self.database.write() as connection:
            transitions.end(connection, self._lock(connection), status, error, progress=progress, first=events)

    def release(self) -> None:
        """Gives the job back, when its worker is told to stop."""
        with self.database.write() as connection:
            transitions.requeue(connection, self._lock(connection))


def claim(database: Database, queue: Queue, toolchain: str) -> Attempt | None:
    """Starts an attempt at the job whose turn it is."""
    waiting = select(jobs).where(jobs.c.status == "queued", jobs.c.queue == queue).order_by(jobs.c.turn, jobs.c.seq)
    with database.write() as connection:
        job = connection.execute(waiting.limit(1).with_for_update(key_share=True, skip_locked=True)).mappings().first()
        if job is None:
            return None
        number, now = job["attempt"] + 1, time.time()
        changes = {"attempt": number, "toolchain": toolchain, "started_at": now, "heartbeat_at": now}
        transitions.append(
            connection, job, [StatusEvent(status="running", attempt=number)], status="running", **changes
        )
        files = connection.scalars(select(job_sources.c.files).where(job_sources.c.job == job["id"])).one()
    options = {name: job[name] for name in ("through", "require_verus", "allow_holes", "sessions", "name")}
    return Attempt(
        database, job["id"], number, Program(files, job["entry"]), **options, last_event=job["last_event"] + 1
    )
