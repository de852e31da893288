"""Saved projects, their badges, and shared snapshots."""

import secrets
import time

from sqlalchemy import Connection, RowMapping, delete, insert, select, update

from owlery import sources
from owlery.errors import Conflict, NotFound
from owlery.schemas import Job, Project, ProjectSummary, ProjectUpdate, Share, Snapshot
from owlery.settings import Settings
from owlery.store import jobs, owners
from owlery.store.database import Database, insert_if_absent
from owlery.store.tables import badges, projects, shares

_ROW_BYTES = 1024
"""Charged for each row and its file names, so that empty projects are not free."""


def _stored_bytes(snapshot: Snapshot) -> int:
    if snapshot.entry is not None:
        sources.check_path(snapshot.entry)
    return sources.measure(snapshot.files) + sum(map(len, snapshot.files)) + _ROW_BYTES


def _find(connection: Connection, owner: str, project_id: str) -> RowMapping | None:
    return connection.execute(select(projects).filter_by(owner=owner, id=project_id)).mappings().first()


def summaries(database: Database, owner: str) -> list[ProjectSummary]:
    query = select(*(projects.c[name] for name in ProjectSummary.model_fields)).filter_by(owner=owner)
    with database.read() as connection:
        rows = connection.execute(query.order_by(projects.c.updated_at.desc())).mappings()
        return [ProjectSummary.model_validate(dict(row)) for row in rows]


def get(database: Database, owner: str, project_id: str) -> Project:
    with database.read() as connection:
        row = _find(connection, owner, project_id)
    if row is None:
        raise NotFound(f"There is no project {project_id!r}.")
    return Project.model_validate(dict(row))


def save(database: Database, settings: Settings, owner: str, project_id: str, change: ProjectUpdate) -> Project:
    size = _stored_bytes(change)
    content = change.model_dump(exclude={"revision"})
    with database.write() as connection:
        owners.lock(connection, owner)
        old = _find(connection, owner, project_id)
        if old and all(old[name] == value for name, value in content.items()):
            return Project.model_validate(dict(old))  # A retry whose first answer was lost.
        if old and old["revision"] != change.revision:
            raise Conflict(f"The project was changed elsewhere: it is at revision {old['revision']}.")
        owners.check_storage_quota(connection, settings, owner, size - (old["stored_bytes"] if old else 0))
        values = {**content, "revision": change.revision + 1, "updated_at": time.time(), "stored_bytes": size}
        if old:
            connection.execute(update(projects).filter_by(owner=owner, id=project_id).values(values))
        else:
            connection.execute(insert(projects).values(owner=owner, id=project_id, **values))
    return Project.model_validate({"id": project_id, **values})


def remove(database: Database, owner: str, project_id: str) -> None:
    with database.write() as connection:
        connection.execute(delete(badges).filter_by(owner=owner, project=project_id))
        connection.execute(delete(projects).filter_by(owner=owner, id=project_id))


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
    latest = jobs.page(database, badge.owner, badge.project, None, 1).items
    return jobs.get(database, badge.owner, latest[0].id) if latest else None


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
