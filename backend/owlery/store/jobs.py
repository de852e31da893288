"""Jobs as their owners see them: submitted, read, listed and cancelled."""

import hashlib
import json
import secrets
import time
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import (
    Boolean,
    ColumnElement,
    Connection,
    RowMapping,
    Select,
    and_,
    bindparam,
    case,
    delete,
    func,
    insert,
    or_,
    select,
    update,
)

from owlery import sources
from owlery.errors import Conflict, Invalid, NotFound
from owlery.queues import Queue, queue_for
from owlery.schemas import ACTIVE, Job, JobPage, JobRequest, JobSummary, Progress, Sources, StatusEvent
from owlery.settings import Settings
from owlery.store import fleet, owners, transitions
from owlery.store.database import Database
from owlery.store.tables import events, idempotency_keys, job_sources, jobs, project_runs

_SUMMARY = [jobs.c[name] if name in jobs.c else jobs.c.progress[name].label(name) for name in JobSummary.model_fields]

# A submission's statements are built once, since building them costs more than running them.
_IN_FLIGHT = and_(jobs.c.status.in_(ACTIVE), jobs.c.cancel_requested.is_(False))
_DECIDED = and_(jobs.c.status.in_(("succeeded", "rejected")), jobs.c.toolchain.in_(fleet.current()))


def _latest(condition: ColumnElement[bool]) -> Select[Any]:
    is_usable = case((and_(condition, jobs.c.expired.is_(False)), True), else_=False)
    equal = select(jobs).where(jobs.c.request_hash == bindparam("request_hash"), is_usable)
    return equal.order_by(jobs.c.seq.desc()).limit(1)


_REPLAYABLE = and_(_DECIDED, bindparam("may_replay", type_=Boolean))
_REUSABLE = _latest(or_(_IN_FLIGHT, _REPLAYABLE))
"""The same request in flight, or decided by the toolchain that the workers have now."""
_REUSABLE_BY_STRANGERS = _latest(_REPLAYABLE)
"""Anonymous callers are one owner, so a job's id is all that sets its caller apart. Nobody else gets it in flight."""
_QUEUE = select(
    func.count(), func.min(jobs.c.turn), func.max(case((jobs.c.owner == bindparam("owner"), jobs.c.turn)))
).where(jobs.c.status == "queued", jobs.c.queue == bindparam("queue"))
_INSERT = insert(jobs).returning(jobs)
_SHIPPED = ("crate.tar.gz", "attestation.json")


@dataclass(frozen=True)
class Submission:
    job: Job
    repeat: bool
    waiting_before: int = 0
    """How many jobs a new one found in its queue."""


def _view(row: RowMapping) -> Job:
    job = Job.model_validate({**row, **row["progress"]})
    if job.status == "cancelled":  # It may have been stopped after its build.
        job.artifacts = [artifact for artifact in job.artifacts if artifact.name not in _SHIPPED]
    return job


def _owned(connection: Connection, owner: str, job_id: str, *, lock: bool = False) -> RowMapping:
    query = select(jobs).where(jobs.c.id == job_id, jobs.c.owner == owner)
    row = connection.execute(query.with_for_update(key_share=True) if lock else query).mappings().first()
    if row is None:
        raise NotFound(f"There is no job {job_id!r}.")
    return row


def submit(
    database: Database, settings: Settings, owner: str, request: JobRequest, idempotency_key: str | None = None
) -> Submission:
    if request.require_verus and request.through in ("check", "compile"):
        raise Invalid(f"Verus is required, but it runs in the verify stage, and this job ends after {request.through}.")
    program = sources.program(request.files, request.entry)
    identity: list[object] = [owner, program.files, program.entry, request.through, request.require_verus]
    identity += request.model_dump(include={"allow_holes", "name"}, exclude_defaults=True).items()
    request_hash = hashlib.sha256(json.dumps(identity).encode()).hexdigest()
    is_stranger = owner == owners.ANONYMOUS
    if is_stranger and idempotency_key:
        idempotency_key = f"{request_hash} {idempotency_key}"  # So that nobody can use up another's key.
    with database.write() as connection:
        owners.lock(connection, owner)
        if idempotency_key and (keyed := _by_idempotency_key(connection, owner, idempotency_key, request_hash)):
            if is_stranger:  # This may be a retry, or someone else who chose the same key.
                _count_submissions(connection, keyed, +1)
            return Submission(_view(keyed), repeat=True)
        reusable = _REUSABLE_BY_STRANGERS if is_stranger else _REUSABLE
        wanted = {"request_hash": request_hash, "may_replay": not request.fresh}
        earlier = connection.execute(reusable, wanted).mappings().first()
        row, waiting = (earlier, 0) if earlier else _create(connection, settings, owner, request, program, request_hash)
        if earlier:
            _count_submissions(connection, earlier, +1)
        if idempotency_key:
            keyed_row = {"owner": owner, "key": idempotency_key, "job": row["id"], "created_at": time.time()}
            connection.execute(insert(idempotency_keys), keyed_row)
        if request.project and not is_stranger:
            run = {"owner": owner, "project": request.project, "job": row["id"]}
            connection.execute(delete(project_runs).filter_by(**run))
            connection.execute(insert(project_runs), run)
    return Submission(_view(row), repeat=earlier is not None, waiting_before=waiting)


def _count_submissions(connection: Connection, job: RowMapping, change: int) -> None:
    """Under the owner's lock."""
    if job["status"] in ACTIVE:
        connection.execute(update(jobs).where(jobs.c.id == job["id"]).values(submissions=jobs.c.submissions + change))


def _by_idempotency_key(connection: Connection, owner: str, key: str, request_hash: str) -> RowMapping | None:
    query = select(jobs).join(idempotency_keys).where(idempotency_keys.c.owner == owner, idempotency_keys.c.key == key)
    row = connection.execute(query).mappings().first()
    if row and row["request_hash"] != request_hash:
        raise Invalid("This Idempotency-Key was already used for a different request.")
    return row


def _create(
    connection: Connection,
    settings: Settings,
    owner: str,
    request: JobRequest,
    program: sources.Program,
    request_hash: str,
) -> tuple[RowMapping, int]:
    size = sources.measure(program.files)
    owners.check_job_quota(connection, settings, owner)
    owners.check_storage_quota(connection, settings, owner, size)
    queue = queue_for(request.through)
    turn, waiting = _place_in_queue(connection, owner, queue)
    values = {
        "id": secrets.token_hex(16),
        "owner": owner,
        "request_hash": request_hash,
        "entry": program.entry,
        "through": request.through,
        "require_verus": request.require_verus,
        "allow_holes": request.allow_holes,
        "name": request.name,
        "queue": queue,
        "turn": turn,
        "status": "queued",
        "last_event": 1,
        "stored_bytes": size,
        "created_at": time.time(),
        "progress": Progress.before(request.through).model_dump(),
    }
    row = connection.execute(_INSERT, values).mappings().one()
    connection.execute(insert(job_sources), {"job": row["id"], "files": program.files})
    queued = StatusEvent(status="queued", attempt=0).model_dump_json()
    connection.execute(insert(events), {"job": row["id"], "id": 1, "data": queued})
    return row, waiting


def _place_in_queue(connection: Connection, owner: str, queue: Queue) -> tuple[int, int]:
    """A new job's turn, and how many jobs wait.

    Owners take turns: a job goes behind its owner's others, but not behind another owner's whole backlog.
    """
    waiting, front, owners_last = connection.execute(_QUEUE, {"owner": owner, "queue": queue}).one()
    return int(front or 0) if owners_last is None else int(owners_last) + 1, waiting


def get(database: Database, owner: str, job_id: str) -> Job:
    with database.read() as connection:
        return _view(_owned(connection, owner, job_id))


def get_sources(database: Database, owner: str, job_id: str) -> Sources:
    with database.read() as connection:
        job = _owned(connection, owner, job_id)
        files = connection.scalar(select(job_sources.c.files).where(job_sources.c.job == job_id))
    if files is None:
        raise NotFound("This job has expired, and its sources with it.")
    return Sources(files=files, entry=job["entry"])


def page(database: Database, owner: str, project: str | None, cursor: int | None, limit: int) -> JobPage:
    listed = project_runs if project else jobs
    query = select(listed.c.seq, *_SUMMARY).where(listed.c.owner == owner)
    if project:
        query = query.select_from(project_runs.join(jobs)).where(project_runs.c.project == project)
    if cursor is not None:
        query = query.where(listed.c.seq < cursor)
    with database.read() as connection:
        rows = connection.execute(query.order_by(listed.c.seq.desc()).limit(limit + 1)).mappings().all()
    return JobPage(
        items=[JobSummary.model_validate(dict(row)) for row in rows[:limit]],
        next=str(rows[limit - 1]["seq"]) if len(rows) > limit else None,
    )


def cancel(database: Database, owner: str, job_id: str, submission: str | None = None) -> Job:
    """With the idempotency key of a `submission`, the job ends only if no other submission waits for it."""
    with database.write() as connection:
        owners.lock(connection, owner)
        job = _owned(connection, owner, job_id, lock=True)
        if job["status"] in ACTIVE and _release(connection, job, submission):
            if job["status"] == "queued":
                transitions.end(connection, job, "cancelled")
            else:
                connection.execute(update(jobs).where(jobs.c.id == job_id).values(cancel_requested=True))
        return _view(_owned(connection, owner, job_id))


def _release(connection: Connection, job: RowMapping, submission: str | None) -> bool:
    """Gives up the caller's claim on a job, and says whether the job should end."""
    keys = delete(idempotency_keys).filter_by(owner=job["owner"], job=job["id"])
    if job["owner"] == owners.ANONYMOUS:
        if job["submissions"] > 1:
            raise Conflict("This job was given to more than one request, so an anonymous caller cannot cancel it.")
        connection.execute(keys)  # Or the next caller to choose this key would get a cancelled job.
        return True
    if submission is None:
        return True
    withdrawn = connection.execute(keys.filter_by(key=submission)).rowcount
    _count_submissions(connection, job, -withdrawn)
    return bool(withdrawn == job["submissions"] == 1)


def stop_reusing(database: Database, job_id: str) -> None:
    """The next equal request runs afresh."""
    with database.write() as connection:
        connection.execute(update(jobs).where(jobs.c.id == job_id).values(toolchain=None))


@dataclass(frozen=True)
class Position:
    """How far a job's events go, and whether more will come."""

    last_event: int
    active: bool


def positions(database: Database, job_ids: Collection[str]) -> dict[str, Position]:
    query = select(jobs.c.id, jobs.c.last_event, jobs.c.status).where(jobs.c.id.in_(job_ids))
    with database.read() as connection:
        return {row.id: Position(row.last_event, row.status in ACTIVE) for row in connection.execute(query)}


def events_after(database: Database, job_id: str, after: int) -> list[tuple[int, str]]:
    query = select(events.c.id, events.c.data).where(events.c.job == job_id, events.c.id > after)
    with database.read() as connection:
        return [(row.id, row.data) for row in connection.execute(query.order_by(events.c.id).limit(200))]
