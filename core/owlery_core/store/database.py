"""Connections and transactions, the same on SQLite and PostgreSQL.

Nothing is kept in a PostgreSQL session from one transaction to the next, so a pooler may give each another session.
"""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, false, func, make_url, select, update
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import OperationalError

from owlery_core import disks, tls
from owlery_core.errors import StoreFault
from owlery_core.settings import Settings
from owlery_core.store.tables import owners

MIGRATIONS = Path(__file__).parent / "migrations"
_MIGRATION_LOCK = 0x6F776C
_WHAT = "the database"
# SQLite's names for its errors, and PostgreSQL's SQLSTATE codes.
_FULL = ("SQLITE_FULL", "53100")
_READ_ONLY = ("SQLITE_READONLY", "25006")


def _sqlite_engine(url: str) -> Engine:
    engine = create_engine(url, connect_args={"timeout": 30}, pool_size=16, max_overflow=-1)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA foreign_keys = ON")

    return engine


def _postgres_engine(url: URL) -> Engine:
    return create_engine(
        tls.checked_postgres(url.set(drivername="postgresql+psycopg")),
        pool_pre_ping=True,
        connect_args={"connect_timeout": 5, "prepare_threshold": None},
    )


class Database:
    """Where the database is away, full or read-only, any use of it raises a `StoreFault` that says so."""

    def __init__(self, url: str) -> None:
        self._is_sqlite = url.startswith("sqlite")
        self._folder = Path(make_url(url).database or "").parent if self._is_sqlite else None
        self._was_full = False
        # SQLite makes a blocked writer sleep and try again, so this process's writers queue here instead.
        self._writer: AbstractContextManager[Any] = threading.Lock() if self._is_sqlite else nullcontext()
        self.engine = _sqlite_engine(url) if self._is_sqlite else _postgres_engine(make_url(url))
        event.listen(self.engine, "handle_error", self._explain)
        self._reader = self.engine if self._is_sqlite else self.engine.execution_options(isolation_level="AUTOCOMMIT")

    def read(self) -> Connection:
        """Each statement sees what was committed before it, and holds nothing afterwards."""
        return self._reader.connect()

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self._writer, self.engine.begin() as connection:
            if self._is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                # The server ends the transaction of a frozen process, whose locks would hold up its job for ever.
                connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '10s'")
            yield connection

    def _explain(self, context: ExceptionContext) -> StoreFault | None:
        if context.is_pre_ping:
            return None  # The pool makes a new connection.
        error = context.original_exception
        code = getattr(error, "sqlite_errorname", None) or getattr(error, "sqlstate", None) or ""
        if code.startswith(_FULL):
            self._was_full = True
            return disks.full(_WHAT)
        if code.startswith(_READ_ONLY):
            # A connection stays read-only after its file is mended, or after another server has become the primary.
            context.is_disconnect = True
            return self._disk_fault() or StoreFault("The database is read-only.")
        if isinstance(context.sqlalchemy_exception, OperationalError) or context.is_disconnect:
            return self._disk_fault() or StoreFault("The database cannot be reached.")
        return None

    def _disk_fault(self) -> StoreFault | None:
        """SQLite may say no more than that it cannot open or write a file."""
        try:
            if self._folder:
                disks.probe(self._folder, _WHAT)
        except StoreFault as fault:
            return fault
        return None

    def require_room(self) -> None:
        if self._folder:
            disks.require_room(self._folder, _WHAT)

    def probe(self) -> None:
        """Raises unless the database takes writes."""
        if fault := self._disk_fault():
            raise fault
        with self.write() as connection:
            connection.execute(update(owners).where(false()).values(name=owners.c.name))
            if self._was_full and not self._is_sqlite:
                # PostgreSQL does not tell how much room it has, but a new table needs some.
                connection.exec_driver_sql("CREATE TEMPORARY TABLE probe ON COMMIT DROP AS SELECT 1")
        self._was_full = False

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
    with disks.writing("the data folder"):
        settings.make_data_dir()
    database = Database(settings.database)
    database.migrate()
    return database
