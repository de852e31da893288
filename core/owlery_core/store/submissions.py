"""New jobs, and repeats of earlier ones."""

import hashlib
import json
import secrets
import time
from collections.abc import Sequence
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
)

from owlery_core import sources
from owlery_core.errors import Invalid, OverQuota, Refusal
from owlery_core.queues import Queue, queue_for
from owlery_core.schemas import ACTIVE, Job, JobRequest, Progress, StatusEvent
from owlery_core.settings import Settings
from owlery_core.store import fleet, owners
from owlery_core.store.database import Database
from owlery_core.store.jobs import count_submissions, view
from owlery_core.store.tables import events, idempotency_keys, job_sources, jobs, project_runs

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
_SEEN = select(jobs.c.request_hash).where(jobs.c.request_hash.in_(bindparam("hashes"))).distinct()
_QUEUED = StatusEvent(status="queued", attempt=0).model_dump_json()


@dataclass(frozen=True)
class Order:
    owner: str
    request: JobRequest
    program: sources.Program
    idempotency_key: str | None = None
    intact: str | None = None
    """The id of an ended job whose artifacts were just seen in their store."""


@dataclass(frozen=True)
class Submission:
    job: Job
    repeat: bool
    waiting_before: int = 0
    """How many jobs a new one found in its queue."""


@dataclass(frozen=True)
class Replay:
    """Nothing was stored. This job would answer the order, so look at its artifacts, outside the transaction."""

    job: Job


def submit_all(database: Database, settings: Settings, orders: Sequence[Order]) -> list[Submission | Replay | Refusal]:
    """One transaction, and so one wait for the disk, serves them all."""
    outcomes: list[Submission | Replay | Refusal] = []
    hashes, new_sources = [_hash(order) for order in orders], []
    with database.write() as connection:
        for owner in sorted({order.owner for order in orders}):  # In one order, so that two servers cannot deadlock.
            owners.lock(connection, owner)
        seen = set(connection.scalars(_SEEN, {"hashes": hashes}))
        for order, request_hash in zip(orders, hashes, strict=True):
            try:
                outcome = _submit(connection, settings, order, request_hash, is_seen=request_hash in seen)
            except (Invalid, OverQuota) as refusal:
                outcomes.append(refusal)
                continue
            outcomes.append(outcome)
            seen.add(request_hash)
            if isinstance(outcome, Submission) and not outcome.repeat:
                new_sources.append({"job": outcome.job.id, "files": order.program.files})
        if new_sources:
            connection.execute(insert(job_sources), new_sources)
            connection.execute(insert(events), [{"job": row["job"], "id": 1, "data": _QUEUED} for row in new_sources])
    return outcomes


def _hash(order: Order) -> str:
    request, program = order.request, order.program
    identity: list[object] = [order.owner, program.files, program.entry, request.through, request.require_verus]
    identity += request.model_dump(include={"allow_holes", "sessions", "name"}, exclude_defaults=True).items()
    return hashlib.sha256(json.dumps(identity).encode()).hexdigest()


def _submit(
    connection: Connection, settings: Settings, order: Order, request_hash: str, *, is_seen: bool
) -> Submission | Replay:
    """It refuses only before its first write, since the transaction goes on."""
    owner, request, key = order.owner, order.request, order.idempotency_key
    if request.require_verus and request.through in ("check", "compile"):
        raise Invalid(f"Verus is required, but it runs in the verify stage, and this job ends after {request.through}.")
    is_stranger = owner == owners.ANONYMOUS
    if is_stranger and key:
        key = f"{request_hash} {key}"  # So that nobody can use up another's key.
    if key and (keyed := _by_idempotency_key(connection, owner, key, request_hash)):
        if is_stranger:  # This may be a retry, or someone else who chose the same key.
            count_submissions(connection, keyed, +1)
        return Submission(view(keyed), repeat=True)
    reusable = _REUSABLE_BY_STRANGERS if is_stranger else _REUSABLE
    wanted = {"request_hash": request_hash, "may_replay": not request.fresh}
    earlier = connection.execute(reusable, wanted).mappings().first() if is_seen else None
    if earlier and earlier["status"] not in ACTIVE and earlier["id"] != order.intact:
        return Replay(view(earlier))
    row, waiting = (earlier, 0) if earlier else _create(connection, settings, order, request_hash)
    if earlier:
        count_submissions(connection, earlier, +1)
    if key:
        keyed_row = {"owner": owner, "key": key, "job": row["id"], "created_at": time.time()}
        connection.execute(insert(idempotency_keys), keyed_row)
    if request.project and not is_stranger:
        run = {"owner": owner, "project": request.project, "job": row["id"]}
        connection.execute(delete(project_runs).filter_by(**run))
        connection.execute(insert(project_runs), run)
    return Submission(view(row), repeat=earlier is not None, waiting_before=waiting)


def _by_idempotency_key(connection: Connection, owner: str, key: str, request_hash: str) -> RowMapping | None:
    query = select(jobs).join(idempotency_keys).where(idempotency_keys.c.owner == owner, idempotency_keys.c.key == key)
    row = connection.execute(query).mappings().first()
    if row and row["request_hash"] != request_hash:
        raise Invalid("This Idempotency-Key was already used for a different request.")
    return row


def _create(connection: Connection, settings: Settings, order: Order, request_hash: str) -> tuple[RowMapping, int]:
    """Only the job's own row. `submit_all` adds the sources and first events of all its jobs together."""
    owner, request, program = order.owner, order.request, order.program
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
        "sessions": request.sessions,
        "name": request.name,
        "queue": queue,
        "turn": turn,
        "status": "queued",
        "last_event": 1,
        "stored_bytes": size,
        "created_at": time.time(),
        "progress": Progress.before(request.through).model_dump(),
    }
    return connection.execute(_INSERT, values).mappings().one(), waiting


def _place_in_queue(connection: Connection, owner: str, queue: Queue) -> tuple[int, int]:
    """A new job's turn, and how many jobs wait.

    Owners take turns: a job goes behind its owner's others, but not behind another owner's whole backlog.
    """
    waiting, front, owners_last = connection.execute(_QUEUE, {"owner": owner, "queue": queue}).one()
    return int(front or 0) if owners_last is None else int(owners_last) + 1, waiting
