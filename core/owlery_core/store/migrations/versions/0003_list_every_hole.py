"""Lists as holes what stored jobs had as warnings or as plain assumptions, and empties the cache."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from owlery_core.proofs import ONCE_PLAIN_ASSUMPTIONS

revision = "0003"
down_revision = "0002"

_JOBS = sa.table("jobs", *map(sa.column, ("seq", "entry", "status", "toolchain")), sa.column("progress", sa.JSON))
_BATCH = 500


def upgrade() -> None:
    connection = op.get_bind()
    succeeded = sa.select(_JOBS).where(_JOBS.c.status == "succeeded").order_by(_JOBS.c.seq).limit(_BATCH)
    last = 0
    while batch := connection.execute(succeeded.where(_JOBS.c.seq > last)).all():
        last = batch[-1].seq
        for job in batch:
            if (assumptions := _assumptions(job.entry, job.progress)) != job.progress["assumptions"]:
                progress = {**job.progress, "assumptions": assumptions}
                connection.execute(sa.update(_JOBS).where(_JOBS.c.seq == job.seq).values(progress=progress))
    # Until a new worker announced its toolchain, a job that succeeded with a hole would be given to a new request.
    connection.execute(sa.update(_JOBS).values(toolchain=None))


def _assumptions(entry: str, progress: dict[str, Any]) -> list[dict[str, Any]]:
    found = [
        {**item, "group": "hole"} if item["kind"] in ONCE_PLAIN_ASSUMPTIONS else item
        for item in progress["assumptions"]
    ]
    if progress["stages"][0]["detail"].startswith("0 defs proved"):
        place = {"file": entry, "line": 1, "column": 1}
        return [*found, {"kind": "nothing-proved", "group": "hole", "message": "no def is proved", **place}]
    for warning in (item for item in progress["diagnostics"] if item["code"] == "vacuous"):
        found.append(
            {"kind": "vacuous", "group": "hole", **{key: warning[key] for key in ("message", "file", "line", "column")}}
        )
    return found
