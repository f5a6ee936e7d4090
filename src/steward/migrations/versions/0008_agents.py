"""Ping's agents and the messages to them, attachments, and richer questions."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, Integer, LargeBinary, Text

from steward.migrations.owned import MOMENT, belongs_to, create_owned_table

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("pings", Column("format", Text))
    op.add_column("pings", Column("descriptions", JSON))
    op.add_column("pings", Column("multi_select", Boolean))
    op.add_column("pings", Column("attachments", JSON))
    op.add_column("pings", Column("batch_id", Text))
    op.add_column("ping_outbox", Column("tapped_option", Integer))
    create_owned_table(
        "ping_attachments",
        Column("ping_id", Text, primary_key=True),
        Column("number", Integer, primary_key=True),
        Column("content", LargeBinary, nullable=False),
        belongs_to("ping_id", "pings"),
    )
    create_owned_table(
        "ping_agents",
        Column("id", Text, primary_key=True),
        Column("name", Text, nullable=False),
        Column("project", Text),
        Column("branch", Text),
        Column("state", Text, nullable=False),
        Column("detail", Text),
        Column("turn", Text),
        Column("waker", Text),
        Column("wakeable_until", MOMENT),
        Column("seen_at", MOMENT, nullable=False),
    )
    create_owned_table(
        "ping_messages",
        Column("id", Text, primary_key=True),
        Column("agent_id", Text, nullable=False),
        Column("text", Text, nullable=False),
        Column("status", Text, nullable=False),
        Column("created_at", MOMENT, nullable=False),
        Column("taken_at", MOMENT),
        belongs_to("agent_id", "ping_agents"),
    )
