"""Connections and transactions, the same on SQLite and PostgreSQL."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine, Table, create_engine, event, func, make_url, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import OperationalError

from owlery import tls
from owlery.errors import Unavailable
from owlery.settings import Settings

MIGRATIONS = Path(__file__).parent / "migrations"
_MIGRATION_LOCK = 0x6F776C


def sqlite_engine(url: str, *, durable: bool = True) -> Engine:
    engine = create_engine(url, connect_args={"timeout": 30}, pool_size=16, max_overflow=-1)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        connection.execute("PRAGMA foreign_keys = ON")

    return engine


class Database:
    def __init__(self, url: str) -> None:
        self._is_sqlite = url.startswith("sqlite")
        # SQLite makes a blocked writer sleep and try again, so this process's writers queue here instead.
        self._writer: AbstractContextManager[Any] = threading.Lock() if self._is_sqlite else nullcontext()
        if self._is_sqlite:
            self.engine = sqlite_engine(url)
        else:
            self.engine = create_engine(
                tls.checked_postgres(make_url(url).set(drivername="postgresql+psycopg")),
                pool_pre_ping=True,
                # The server ends the transaction of a frozen process, whose locks would hold up its job for ever.
                connect_args={"connect_timeout": 5, "options": "-c idle_in_transaction_session_timeout=10s"},
            )

    def read(self) -> Connection:
        return self.engine.connect()

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self._writer, self.engine.begin() as connection:
            if self._is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def migrate(self) -> None:
        """Safe when several processes start at once."""
        from alembic import command, config  # Slow to import, and most processes never migrate.

        with self.write() as connection:
            if not self._is_sqlite:
                connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            options = config.Config(attributes={"connection": connection})
            options.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(options, "head")


def insert_if_absent(connection: Connection, table: Table, **values: object) -> None:
    dialect = sqlite if connection.dialect.name == "sqlite" else postgresql
    connection.execute(dialect.insert(table).values(values).on_conflict_do_nothing())


def open_database(settings: Settings) -> Database:
    """The settings' database, brought up to date."""
    settings.make_data_dir()
    database = Database(settings.database)
    try:
        database.migrate()
    except OperationalError as error:
        raise Unavailable(f"The database cannot be opened: {error.orig}") from error
    return database
