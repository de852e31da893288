"""Jobs' events, read for many followers at once."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import bindparam, select

from owlery_core.errors import NotFound
from owlery_core.schemas import ACTIVE
from owlery_core.store.database import Database
from owlery_core.store.tables import events, jobs

_PAGE = 200
_JOBS = select(jobs.c.id, jobs.c.owner, jobs.c.status, jobs.c.last_event, jobs.c.expired).where(
    jobs.c.id.in_(bindparam("ids"))
)
_EVENTS = (
    select(events.c.job, events.c.id, events.c.data)
    .where(events.c.job.in_(bindparam("ids")), events.c.id > bindparam("after"), events.c.id <= bindparam("until"))
    .order_by(events.c.job, events.c.id)
)


@dataclass(frozen=True)
class Position:
    """How far a job's events go, and whether more will come."""

    last_event: int
    active: bool


def positions(database: Database, job_ids: Collection[str]) -> dict[str, Position]:
    """A job that is not there has ended."""
    with database.read() as connection:
        rows = connection.execute(_JOBS, {"ids": list(job_ids)})
        found = {row.id: Position(row.last_event, row.status in ACTIVE) for row in rows}
    return dict.fromkeys(job_ids, Position(0, active=False)) | found


@dataclass(frozen=True)
class Cursor:
    owner: str
    job_id: str
    after: int


Page = list[tuple[int, str]]
"""Events as JSON, each with its number."""


def pages(database: Database, cursors: Sequence[Cursor]) -> list[Page | NotFound]:
    """What comes next for each cursor. Cursors that stand at the same number share a query."""
    with database.read() as connection:
        rows = {row.id: row for row in connection.execute(_JOBS, {"ids": [cursor.job_id for cursor in cursors]})}
        starts: dict[Cursor, int] = {}
        for cursor in cursors:
            if (job := rows.get(cursor.job_id)) and job.owner == cursor.owner:
                # Numbers have no gaps, but an expired job keeps only its last event.
                starts[cursor] = max(cursor.after, job.last_event - 1) if job.expired else cursor.after
        found: dict[tuple[str, int], Page] = defaultdict(list)
        for after in set(starts.values()):
            ids = [cursor.job_id for cursor, start in starts.items() if start == after]
            until = min(after + _PAGE, max(rows[job_id].last_event for job_id in ids))
            for job_id, number, data in connection.execute(_EVENTS, {"ids": ids, "after": after, "until": until}):
                found[job_id, after].append((number, data))
    return [
        found[cursor.job_id, starts[cursor]] if cursor in starts else NotFound(f"There is no job {cursor.job_id!r}.")
        for cursor in cursors
    ]
