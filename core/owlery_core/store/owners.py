"""Owners, their tokens and their limits."""

import hashlib
import re
import secrets
import time
from collections.abc import Sequence

from sqlalchemy import Connection, RowMapping, Text, and_, bindparam, func, insert, select, update

from owlery_core.errors import Invalid, NotFound, OverQuota
from owlery_core.schemas import ACTIVE
from owlery_core.settings import MIB, Settings
from owlery_core.store.database import Database, insert_if_absent
from owlery_core.store.tables import jobs, owners, projects, shares, tokens

LOCAL = "local"
"""Whoever uses a server on loopback with no token. It is their machine, so no quota applies."""
ANONYMOUS = "anonymous"

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._@-]{0,63}")

# These run for each request or submission, and building a statement costs more than running it.
_OWNER = bindparam("owner", type_=Text)
_LOCK = select(owners).where(owners.c.name == _OWNER).with_for_update(key_share=True)
_KEPT_JOBS = and_(jobs.c.owner == _OWNER, jobs.c.expired.is_(False))
_RECENT = select(func.count(), func.min(jobs.c.created_at)).where(_KEPT_JOBS, jobs.c.created_at > bindparam("since"))
_OWNERS_OF_ACTIVE = select(jobs.c.owner).where(jobs.c.status.in_(ACTIVE))
_STORED = select(
    select(func.sum(jobs.c.stored_bytes)).where(_KEPT_JOBS).scalar_subquery(),
    select(func.sum(projects.c.stored_bytes)).where(projects.c.owner == _OWNER).scalar_subquery(),
    select(func.sum(shares.c.stored_bytes)).where(shares.c.owner == _OWNER).scalar_subquery(),
)
_HOLDER = select(tokens.c.owner).where(tokens.c.sha256 == bindparam("sha256"), tokens.c.revoked_at.is_(None))


def lock(connection: Connection, owner: str) -> None:
    """Makes this owner's changes take turns, so that two requests cannot both slip under a limit."""
    if connection.scalar(_LOCK, {"owner": owner}) is None:
        insert_if_absent(connection, owners, name=owner)
        connection.execute(_LOCK, {"owner": owner})


def check_job_quota(connection: Connection, settings: Settings, owner: str) -> None:
    if owner == LOCAL:
        return
    now = time.time()
    count, oldest = connection.execute(_RECENT, {"owner": owner, "since": now - 60}).one()
    if count >= settings.owner_jobs_per_minute:
        message = f"You have reached your limit of {settings.owner_jobs_per_minute} jobs a minute."
        raise OverQuota(message, retry_after=int(oldest + 61 - now))
    active = connection.scalars(_OWNERS_OF_ACTIVE).all().count(owner)
    if active >= settings.owner_active_jobs:
        message = f"You have reached your limit of {settings.owner_active_jobs} queued and running jobs."
        raise OverQuota(message, retry_after=5)


def check_storage_quota(connection: Connection, settings: Settings, owner: str, more_bytes: int) -> None:
    if owner == LOCAL or more_bytes <= 0:
        return
    used = sum(int(total or 0) for total in connection.execute(_STORED, {"owner": owner}).one())
    if used + more_bytes > settings.owner_storage_mib * MIB:
        message = f"You have reached your limit of {settings.owner_storage_mib} MiB of storage."
        raise OverQuota(f"{message} Delete a project, or wait for old jobs to expire.", retry_after=3600)


def _hash(token: str) -> str:
    """A token has 256 random bits, so a fast hash is enough."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def create_token(database: Database, owner: str, label: str = "") -> str:
    if owner == ANONYMOUS or not _NAME.fullmatch(owner):
        raise Invalid(f"An owner's name has up to 64 letters, digits and '._@-', and is not '{ANONYMOUS}'.")
    token_id = secrets.token_hex(4)
    token = f"owlery_{token_id}_{secrets.token_urlsafe(32)}"
    with database.write() as connection:
        lock(connection, owner)
        row = {"id": token_id, "owner": owner, "sha256": _hash(token), "label": label, "created_at": time.time()}
        connection.execute(insert(tokens), row)
    return token


def owner_of(database: Database, token: str) -> str | None:
    with database.read() as connection:
        owner: str | None = connection.scalar(_HOLDER, {"sha256": _hash(token)})
    return owner


def list_tokens(database: Database) -> Sequence[RowMapping]:
    with database.read() as connection:
        return connection.execute(select(tokens).order_by(tokens.c.created_at)).mappings().all()


def revoke_token(database: Database, token_id: str) -> None:
    with database.write() as connection:
        if not connection.execute(
            update(tokens).where(tokens.c.id == token_id).values(revoked_at=time.time())
        ).rowcount:
            raise NotFound(f"There is no token {token_id!r}. `owlery token list` shows the ids.")


def revoke_all_tokens(database: Database) -> None:
    with database.write() as connection:
        connection.execute(update(tokens).where(tokens.c.revoked_at.is_(None)).values(revoked_at=time.time()))
