"""What workers tell the API of themselves: which toolchain they run, and which key they sign with."""

import time

from sqlalchemy import ScalarSelect, func, select, update

from owlery_core.store.database import Database, insert_if_absent
from owlery_core.store.tables import public_keys, toolchains


def announce_toolchain(database: Database, fingerprint: str) -> None:
    now = time.time()
    with database.write() as connection:
        insert_if_absent(connection, toolchains, fingerprint=fingerprint, seen_at=now)
        connection.execute(update(toolchains).where(toolchains.c.fingerprint == fingerprint).values(seen_at=now))


def current() -> ScalarSelect[str]:
    """The toolchain that a worker announced last, so that an upgrade empties the cache at once."""
    latest = select(func.max(toolchains.c.seen_at)).scalar_subquery()
    return select(toolchains.c.fingerprint).where(toolchains.c.seen_at == latest).scalar_subquery()


def announce_key(database: Database, pem: str) -> None:
    with database.write() as connection:
        insert_if_absent(connection, public_keys, pem=pem)


def keys(database: Database) -> str:
    with database.read() as connection:
        return "".join(connection.scalars(select(public_keys.c.pem).order_by(public_keys.c.pem)))
