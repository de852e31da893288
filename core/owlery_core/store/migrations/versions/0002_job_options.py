"""A job's name, whether it allows holes, and how many submissions wait for it."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("submissions", sa.Integer(), nullable=False, server_default="1"))
    op.add_column("jobs", sa.Column("allow_holes", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("jobs", sa.Column("name", sa.Text()))
