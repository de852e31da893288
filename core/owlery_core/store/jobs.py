"""Jobs as their owners see them: read, listed and cancelled."""

from sqlalchemy import (
    Connection,
    RowMapping,
    delete,
    select,
    update,
)

from owlery_core.errors import Conflict, NotFound
from owlery_core.schemas import ACTIVE, Job, JobPage, JobSummary, Sources
from owlery_core.store import owners, transitions
from owlery_core.store.database import Database
from owlery_core.store.tables import idempotency_keys, job_sources, jobs, project_runs

_SUMMARY = [jobs.c[name] if name in jobs.c else jobs.c.progress[name].label(name) for name in JobSummary.model_fields]
_SHIPPED = ("crate.tar.gz", "attestation.json")


def view(row: RowMapping) -> Job:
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


def count_submissions(connection: Connection, job: RowMapping, change: int) -> None:
    """Under the owner's lock."""
    if job["status"] in ACTIVE:
        connection.execute(update(jobs).where(jobs.c.id == job["id"]).values(submissions=jobs.c.submissions + change))


def get(database: Database, owner: str, job_id: str) -> Job:
    with database.read() as connection:
        return view(_owned(connection, owner, job_id))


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
        return view(_owned(connection, owner, job_id))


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
    count_submissions(connection, job, -withdrawn)
    return bool(withdrawn == job["submissions"] == 1)


def stop_reusing(database: Database, job_id: str) -> None:
    """The next equal request runs afresh."""
    with database.write() as connection:
        connection.execute(update(jobs).where(jobs.c.id == job_id).values(toolchain=None))
