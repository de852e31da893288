"""A project's lineage, a record of its deletion, and the jobs that go with a deleted project."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_PROJECTS = sa.table("projects", sa.column("revision"), sa.column("lineage", sa.JSON))


def upgrade() -> None:
    op.add_column("projects", sa.Column("lineage", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("projects", sa.Column("deleted", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("jobs", sa.Column("discarded", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.create_index("jobs_discarded", "jobs", ["discarded", "expired"])
    connection = op.get_bind()
    # Not at random: a backup that is restored and migrated again must give the versions that browsers know.
    for number in connection.scalars(sa.select(_PROJECTS.c.revision).distinct()).all():
        at_revision = sa.update(_PROJECTS).where(_PROJECTS.c.revision == number)
        connection.execute(at_revision.values(lineage=[f"migrated.{number}"]))
