"""What keeps the stores right when nobody asks: lost jobs are queued again, and old ones expire."""

import logging
import time

from sqlalchemy import ColumnElement, and_, delete, func, select, update

from owlery_core.queues import QUEUES, Queue
from owlery_core.schemas import ACTIVE
from owlery_core.settings import Settings
from owlery_core.store import transitions
from owlery_core.store.artifacts import ArtifactStore
from owlery_core.store.database import Database
from owlery_core.store.tables import events, idempotency_keys, job_sources, jobs

MAX_ATTEMPTS = 3
DAY = 86_400
_DISCARDED = and_(jobs.c.discarded.is_(True), jobs.c.status.not_in(ACTIVE))

log = logging.getLogger(__name__)


def reap(database: Database, settings: Settings) -> None:
    silent = select(jobs).where(
        jobs.c.status == "running", jobs.c.heartbeat_at < time.time() - settings.silence_seconds
    )
    with database.write() as connection:
        for job in connection.execute(silent.with_for_update(key_share=True, skip_locked=True)).mappings().all():
            log.warning("The worker of job %s fell silent in attempt %d", job["id"], job["attempt"])
            lost = job["lost_attempts"] + 1
            if lost < MAX_ATTEMPTS or job["cancel_requested"]:
                transitions.requeue(connection, job, lost_attempts=lost)
            else:
                transitions.end(connection, job, "failed", f"The job lost its worker {MAX_ATTEMPTS} times.")


def active_counts(database: Database) -> dict[tuple[Queue, str], int]:
    query = select(jobs.c.queue, jobs.c.status, func.count()).where(jobs.c.status.in_(ACTIVE))
    with database.read() as connection:
        rows = connection.execute(query.group_by(jobs.c.status, jobs.c.queue))
        counts = {(queue, status): count for queue, status, count in rows}
    return {(queue, status): counts.get((queue, status), 0) for queue in QUEUES for status in ACTIVE}


def expire(database: Database, artifacts: ArtifactStore, settings: Settings) -> None:
    """An expired job keeps its verdict and its last event. Projects and shares are never touched."""
    now = time.time()
    _expire(database, artifacts, jobs.c.finished_at < now - settings.retention_days * DAY)
    _expire(database, artifacts, _DISCARDED)
    with database.write() as connection:
        connection.execute(delete(idempotency_keys).where(idempotency_keys.c.created_at < now - DAY))


def expire_discarded(database: Database, artifacts: ArtifactStore, owner: str) -> None:
    """The runs of an owner's deleted projects."""
    _expire(database, artifacts, and_(_DISCARDED, jobs.c.owner == owner))


def _expire(database: Database, artifacts: ArtifactStore, is_due: ColumnElement[bool]) -> None:
    with database.read() as connection:
        due = connection.execute(select(jobs).where(jobs.c.expired.is_(False), is_due).limit(200)).mappings().all()
    for job in due:
        artifacts.delete_all(job["id"])
        # Diagnostics and goals quote the sources.
        removed = ("artifacts", "diagnostics", "goals") if job["discarded"] else ("artifacts",)
        progress = {**job["progress"], **{part: [] for part in removed}}
        with database.write() as connection:
            connection.execute(delete(job_sources).where(job_sources.c.job == job["id"]))
            connection.execute(delete(events).where(events.c.job == job["id"], events.c.id < job["last_event"]))
            changes = {"expired": True, "stored_bytes": 0, "progress": progress}
            connection.execute(update(jobs).where(jobs.c.id == job["id"]), changes)
