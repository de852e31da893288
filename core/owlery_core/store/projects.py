"""Saved projects, their badges, and shared snapshots."""

import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, RowMapping, delete, insert, select, update

from owlery_core import lineage, sources
from owlery_core.errors import Conflict, Invalid, NotFound
from owlery_core.schemas import Job, Project, ProjectSummary, ProjectUpdate, Share, Snapshot
from owlery_core.settings import Settings
from owlery_core.store import jobs as job_store
from owlery_core.store import owners, transitions
from owlery_core.store.database import Database, insert_if_absent
from owlery_core.store.tables import badges, idempotency_keys, job_sources, jobs, project_runs, projects, shares

_ROW_BYTES = 1024
"""Charged for each row and its file names, so that empty projects are not free."""
_DELETED: dict[str, Any] = {"name": "", "files": {}, "entry": None, "stored_bytes": 0, "revision": 0, "deleted": True}
_DELETIONS_KEPT = 500


@dataclass(frozen=True)
class Saved:
    project: Project
    revived: bool
    """The change was made to a project that had been deleted meanwhile."""


def _stored_bytes(snapshot: Snapshot) -> int:
    if snapshot.entry is not None:
        sources.check_path(snapshot.entry)
    return sources.measure(snapshot.files) + sum(map(len, snapshot.files)) + _ROW_BYTES


def _find(connection: Connection, owner: str, project_id: str) -> RowMapping | None:
    return connection.execute(select(projects).filter_by(owner=owner, id=project_id)).mappings().first()


def _view(row: Mapping[Any, Any]) -> Project:
    return Project.model_validate({**row, "version": row["lineage"][0]})


def summaries(database: Database, owner: str, *, with_deleted: bool) -> list[ProjectSummary]:
    columns = (column for column in projects.c if column.name != "files")
    query = select(*columns).filter_by(owner=owner).order_by(projects.c.updated_at.desc())
    with database.read() as connection:
        rows = connection.execute(query if with_deleted else query.filter_by(deleted=False)).mappings()
        return [ProjectSummary.model_validate({**row, "version": row["lineage"][0]}) for row in rows]


def get(database: Database, owner: str, project_id: str, *, with_deleted: bool) -> Project:
    with database.read() as connection:
        row = _find(connection, owner, project_id)
    if row is None or (row["deleted"] and not with_deleted):
        raise NotFound(f"There is no project {project_id!r}.")
    return _view(row)


def _write(connection: Connection, owner: str, project_id: str, old: RowMapping | None, **values: Any) -> Project:
    values |= {"lineage": lineage.joined(values["lineage"], old["lineage"] if old else []), "updated_at": time.time()}
    if old:
        values["revision"] = old["revision"] + 1
        connection.execute(update(projects).filter_by(owner=owner, id=project_id).values(values))
    else:
        connection.execute(insert(projects).values(owner=owner, id=project_id, **values))
    return _view({"id": project_id, **values})


def _is_news(old: RowMapping, change: ProjectUpdate) -> bool:
    """False for a request that is late or repeated. Refuses one that would replace text unknown to its sender."""
    is_same = not old["deleted"] and (old["name"], old["files"]) == (change.name, change.files)
    if change.lineage:
        if lineage.includes(old["lineage"], change.lineage):
            return False
        is_stale = not (old["deleted"] or is_same or lineage.includes(change.lineage, old["lineage"]))
    else:
        if is_same and old["entry"] == change.entry:
            return False
        is_stale = change.revision != (0 if old["deleted"] else old["revision"])
    if is_stale and old["deleted"]:
        raise Conflict("The project was deleted elsewhere. To create it again, save it with revision 0.")
    if is_stale:
        raise Conflict(f"The project was changed elsewhere: it is at revision {old['revision']}.")
    return True


def save(database: Database, settings: Settings, owner: str, project_id: str, change: ProjectUpdate) -> Saved:
    if (change.revision is None) == (change.lineage is None):
        raise Invalid("Say what this change was made to, with either `revision` or `lineage`.")
    size = _stored_bytes(change)
    grown = change.lineage or lineage.fresh()
    with database.write() as connection:
        owners.lock(connection, owner)
        old = _find(connection, owner, project_id)
        if old and not _is_news(old, change):
            return Saved(_view(old), revived=False)
        owners.check_storage_quota(connection, settings, owner, size - (old["stored_bytes"] if old else 0))
        content = change.model_dump(include={"name", "files", "entry"})
        values = {**content, "revision": (change.revision or 0) + 1, "stored_bytes": size, "deleted": False}
        project = _write(connection, owner, project_id, old, lineage=grown, **values)
    return Saved(project, revived=bool(old and old["deleted"] and lineage.are_related(grown, old["lineage"])))


def remove(database: Database, owner: str, project_id: str, deletion: list[str] | None) -> None:
    """Leaves an empty row, from which browsers learn of it. Its runs are discarded with it."""
    with database.write() as connection:
        owners.lock(connection, owner)
        old = _find(connection, owner, project_id)
        if old and deletion and not old["deleted"] and not lineage.includes(deletion, old["lineage"]):
            raise Conflict("The project was changed elsewhere, so it was not deleted. Look at it, and delete it again.")
        if old or deletion:
            _write(connection, owner, project_id, old, lineage=deletion or lineage.fresh(), **_DELETED)
            _forget_old_deletions(connection, owner)
        connection.execute(delete(badges).filter_by(owner=owner, project=project_id))
        _discard_runs(connection, owner, project_id)


def _forget_old_deletions(connection: Connection, owner: str) -> None:
    """They count against no quota. A browser that still holds a forgotten one saves it again."""
    deleted = select(projects.c.id).filter_by(owner=owner, deleted=True).order_by(projects.c.updated_at.desc())
    forgotten = projects.c.id.in_(deleted.offset(_DELETIONS_KEPT))
    connection.execute(delete(projects).where(projects.c.owner == owner, forgotten))


def _discard_runs(connection: Connection, owner: str, project_id: str) -> None:
    """Ends them and removes their sources, unless another project has the same run. Housekeeping does the rest."""
    runs = select(project_runs.c.job).filter_by(owner=owner)
    only_here = runs.filter_by(project=project_id).except_(runs.where(project_runs.c.project != project_id))
    query = select(jobs).where(jobs.c.id.in_(only_here)).with_for_update(key_share=True)
    for job in connection.execute(query).mappings().all():
        if job["status"] == "queued":
            transitions.end(connection, job, "cancelled")
    changes = {"discarded": True, "cancel_requested": True, "toolchain": None}
    connection.execute(update(jobs).where(jobs.c.id.in_(only_here)).values(changes))
    for table in (job_sources, idempotency_keys):
        connection.execute(delete(table).where(table.c.job.in_(only_here)))
    connection.execute(delete(project_runs).filter_by(owner=owner, project=project_id))


def badge_key(database: Database, owner: str, project_id: str) -> str:
    with database.write() as connection:
        owners.lock(connection, owner)
        insert_if_absent(connection, badges, owner=owner, project=project_id, key=secrets.token_hex(16))
        key: str = connection.scalars(select(badges.c.key).filter_by(owner=owner, project=project_id)).one()
    return key


def badge_job(database: Database, key: str) -> Job | None:
    with database.read() as connection:
        badge = connection.execute(select(badges).filter_by(key=key)).first()
    if badge is None:
        raise NotFound("There is no such badge.")
    latest = job_store.page(database, badge.owner, badge.project, None, 1).items
    return job_store.get(database, badge.owner, latest[0].id) if latest else None


def share(database: Database, settings: Settings, owner: str, snapshot: Snapshot) -> Share:
    size = _stored_bytes(snapshot)
    values = {**snapshot.model_dump(), "id": secrets.token_hex(16), "created_at": time.time()}
    with database.write() as connection:
        owners.lock(connection, owner)
        owners.check_storage_quota(connection, settings, owner, size)
        connection.execute(insert(shares).values(owner=owner, stored_bytes=size, **values))
    return Share.model_validate(values)


def get_share(database: Database, share_id: str) -> Share:
    with database.read() as connection:
        row = connection.execute(select(shares).filter_by(id=share_id)).mappings().first()
    if row is None:
        raise NotFound("There is no such share.")
    return Share.model_validate(dict(row))
