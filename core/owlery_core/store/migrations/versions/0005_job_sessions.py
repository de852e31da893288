"""The bound of a job's search for an attack."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("sessions", sa.Integer(), nullable=False, server_default="2"))
