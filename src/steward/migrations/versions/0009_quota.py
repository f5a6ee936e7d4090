"""A user's own quota, how long a coding agent may stay silent, and whether a client shows views."""

from alembic import op
from sqlalchemy import Boolean, Column, Integer

from steward.migrations.owned import MOMENT

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("users", Column("quota_mb", Integer))
    op.add_column("ping_agents", Column("alive_until", MOMENT))
    op.add_column("mcp_sessions", Column("has_views", Boolean))
