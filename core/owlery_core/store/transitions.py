"""Changes to a job's row. Each goes with its events, in the caller's transaction, under the caller's row lock."""

import time
from collections.abc import Sequence

from sqlalchemy import Connection, RowMapping, insert, update

from owlery_core.schemas import Event, FinalStatus, Progress, StageEvent, StatusEvent
from owlery_core.store.tables import events, jobs


def append(connection: Connection, job: RowMapping, new: Sequence[Event], **changes: object) -> None:
    rows = [
        {"job": job["id"], "id": number, "data": event.model_dump_json()}
        for number, event in enumerate(new, start=job["last_event"] + 1)
    ]
    if rows:
        connection.execute(insert(events), rows)
    changes["last_event"] = job["last_event"] + len(rows)
    changes["stored_bytes"] = job["stored_bytes"] + sum(_stored_bytes(event) for event in new)
    connection.execute(update(jobs).where(jobs.c.id == job["id"]), changes)


def _stored_bytes(event: Event) -> int:
    return len(event.model_dump_json()) + (event.artifact.size if event.type == "artifact" else 0)


def end(
    connection: Connection,
    job: RowMapping,
    status: FinalStatus,
    error: str | None = None,
    *,
    progress: Progress | None = None,
    first: Sequence[Event] = (),
) -> None:
    progress = progress.model_copy(deep=True) if progress else Progress.model_validate(job["progress"])
    closing: list[Event] = [*first]
    for stage in progress.stages:
        if stage.status in ("pending", "running"):
            stage.status = status if stage.status == "running" else "skipped"
            closing.append(StageEvent(stage=stage))
    if (search := progress.search) and search.status == "running":
        search.status = "cancelled" if status == "cancelled" else "undecided"
        search.summary = "the search for an attack was stopped"
    closing.append(StatusEvent(status=status, attempt=job["attempt"], error=error, search=search))
    changes = {"status": status, "error": error, "finished_at": time.time(), "progress": progress.model_dump()}
    if search and search.status == "undecided":
        changes["toolchain"] = None  # So that an equal request runs again.
    append(connection, job, closing, **changes)


def requeue(connection: Connection, job: RowMapping, **changes: object) -> None:
    if job["cancel_requested"]:
        end(connection, job, "cancelled")
        return
    event = StatusEvent(status="queued", attempt=job["attempt"])
    progress = Progress.before(job["through"]).model_dump()
    append(connection, job, [event], status="queued", started_at=None, progress=progress, **changes)
