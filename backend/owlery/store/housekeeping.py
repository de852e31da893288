"""What keeps the stores right when nobody asks: lost jobs are queued again, and old ones expire."""

import logging
import time

from sqlalchemy import delete, func, select, update

from owlery.queues import QUEUES, Queue
from owlery.schemas import ACTIVE
from owlery.settings import Settings
from owlery.store import transitions
from owlery.store.artifacts import ArtifactStore
from owlery.store.database import Database
from owlery.store.tables import events, idempotency_keys, job_sources, jobs

MAX_ATTEMPTS = 3
DAY = 86_400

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
    is_old = jobs.c.finished_at < now - settings.retention_days * DAY
    with database.read() as connection:
        old = connection.execute(select(jobs).where(jobs.c.expired.is_(False), is_old).limit(200)).mappings().all()
    for job in old:
        artifacts.delete_all(job["id"])
        with database.write() as connection:
            connection.execute(delete(job_sources).where(job_sources.c.job == job["id"]))
            connection.execute(delete(events).where(events.c.job == job["id"], events.c.id < job["last_event"]))
            changes = {"expired": True, "stored_bytes": 0, "progress": {**job["progress"], "artifacts": []}}
            connection.execute(update(jobs).where(jobs.c.id == job["id"]), changes)
    with database.write() as connection:
        connection.execute(delete(idempotency_keys).where(idempotency_keys.c.created_at < now - DAY))
