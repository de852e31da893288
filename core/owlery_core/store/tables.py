"""The schema as it stands after the last migration. Times are seconds since the epoch."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    false,
)

metadata = MetaData()
Serial = BigInteger().with_variant(Integer, "sqlite")

owners = Table("owners", metadata, Column("name", Text, primary_key=True))


def _owner(primary_key: bool = False) -> Column[str]:
    return Column("owner", Text, ForeignKey("owners.name"), primary_key=primary_key, nullable=False)


def _job(primary_key: bool = False) -> Column[str]:
    return Column("job", Text, ForeignKey("jobs.id"), primary_key=primary_key, nullable=False)


tokens = Table(
    "tokens",
    metadata,
    Column("id", Text, primary_key=True),
    _owner(),
    Column("sha256", Text, nullable=False, unique=True),
    Column("label", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("revoked_at", Double),
)

jobs = Table(
    "jobs",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    _owner(),
    Column("request_hash", Text, nullable=False),
    Column("entry", Text, nullable=False),
    Column("through", Text, nullable=False),
    Column("require_verus", Boolean, nullable=False),
    Column("allow_holes", Boolean, nullable=False, server_default=false()),
    Column("sessions", Integer, nullable=False, server_default="2"),
    Column("name", Text),
    Column("queue", Text, nullable=False),
    Column("turn", BigInteger, nullable=False),
    Column("status", Text, nullable=False),
    Column("error", Text),
    Column("attempt", Integer, nullable=False, default=0),
    Column("lost_attempts", Integer, nullable=False, default=0),
    Column("cancel_requested", Boolean, nullable=False, default=False),
    Column("submissions", Integer, nullable=False, server_default="1"),
    Column("last_event", Integer, nullable=False, default=0),
    Column("toolchain", Text),
    Column("stored_bytes", BigInteger, nullable=False),
    Column("expired", Boolean, nullable=False, default=False),
    Column("discarded", Boolean, nullable=False, server_default=false()),
    Column("created_at", Double, nullable=False),
    Column("started_at", Double),
    Column("heartbeat_at", Double),
    Column("finished_at", Double),
    Column("progress", JSON, nullable=False),
    Index("jobs_by_owner", "owner", "seq"),
    Index("jobs_by_request", "request_hash", "seq"),
    Index("jobs_by_turn", "status", "queue", "turn", "seq"),
    Index("jobs_by_age", "expired", "finished_at"),
    Index("jobs_discarded", "discarded", "expired"),
    Index("jobs_for_quota", "owner", "expired", "created_at", "stored_bytes"),
)

job_sources = Table("job_sources", metadata, _job(primary_key=True), Column("files", JSON, nullable=False))

events = Table(
    "events",
    metadata,
    _job(primary_key=True),
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("data", Text, nullable=False),
)

idempotency_keys = Table(
    "idempotency_keys",
    metadata,
    _owner(primary_key=True),
    Column("key", Text, primary_key=True),
    _job(),
    Column("created_at", Double, nullable=False, index=True),
)

# A project's history is apart from `jobs`, since a repeated submission moves an old job to its front.
project_runs = Table(
    "project_runs",
    metadata,
    Column("seq", Serial, primary_key=True),
    _owner(),
    Column("project", Text, nullable=False),
    _job(),
    Index("runs_by_project", "owner", "project", "seq"),
    Index("runs_by_job", "job"),
)

projects = Table(
    "projects",
    metadata,
    _owner(primary_key=True),
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("lineage", JSON, nullable=False, server_default="[]"),
    Column("deleted", Boolean, nullable=False, server_default=false()),
    Column("updated_at", Double, nullable=False),
    Column("stored_bytes", BigInteger, nullable=False),
    Column("entry", Text),
    Column("files", JSON, nullable=False),
)

shares = Table(
    "shares",
    metadata,
    Column("id", Text, primary_key=True),
    _owner(),
    Column("name", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("stored_bytes", BigInteger, nullable=False),
    Column("entry", Text),
    Column("files", JSON, nullable=False),
    Index("shares_by_owner", "owner", "stored_bytes"),
)

badges = Table(
    "badges",
    metadata,
    _owner(primary_key=True),
    Column("project", Text, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
)

toolchains = Table(
    "toolchains",
    metadata,
    Column("fingerprint", Text, primary_key=True),
    Column("seen_at", Double, nullable=False),
)

public_keys = Table("public_keys", metadata, Column("pem", Text, primary_key=True))
