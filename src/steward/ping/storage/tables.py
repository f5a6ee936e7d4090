"""Ping's tables."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Index, Integer, LargeBinary, Text, UniqueConstraint

from steward.core.storage.ownership import Moment, belongs_to, owned_table

pings = owned_table(
    "pings",
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("title", Text),
    Column("message", Text, nullable=False),
    Column("options", JSON, nullable=False),
    Column("project", Text),
    Column("branch", Text),
    Column("agent", Text),
    # The server process or Claude Code session that asked, and for a permission, the tool call's digest.
    Column("asker", Text),
    Column("subject", Text),
    Column("request_id", Text),
    Column("button_key", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("response", Text),
    Column("comment", Text),
    Column("answered_via", Text),
    Column("created_at", Moment, nullable=False),
    Column("expires_at", Moment, nullable=False),
    Column("closed_at", Moment),
    Column("format", Text),
    Column("descriptions", JSON),
    Column("multi_select", Boolean),
    # The files' names, in order.
    Column("attachments", JSON),
    # Of questions that were asked together, the first one's id.
    Column("batch_id", Text),
    UniqueConstraint("owner_id", "request_id", name="pings_by_request"),
    Index("pings_by_age", "owner_id", "created_at"),
    Index("pings_by_status", "owner_id", "status", "expires_at"),
)

queued_answers = owned_table(
    "ping_queue",
    Column("id", Text, primary_key=True),
    Column("text", Text, nullable=False),
    Column("match", Text),
    Column("project", Text),
    Column("created_at", Moment, nullable=False),
    Column("expires_at", Moment, nullable=False),
    Column("ping_id", Text),
    belongs_to("ping_id", "pings"),
)

devices = owned_table(
    "ping_devices",
    Column("id", Text, primary_key=True),
    Column("channel", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("address", Text, nullable=False),
    Column("secrets", JSON, nullable=False),
    Column("created_at", Moment, nullable=False),
)

outbox = owned_table(
    "ping_outbox",
    Column("ping_id", Text, primary_key=True),
    # No foreign key: the row goes on telling what happened after its device is gone.
    Column("device_id", Text, primary_key=True),
    Column("channel", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("detail", Text),
    Column("shown", Boolean, nullable=False),
    # Set while a send is under way, so that it stays set if the outcome is never known.
    Column("in_doubt", Boolean, nullable=False),
    Column("failures", Integer, nullable=False),
    Column("due_at", Moment),
    Column("tapped_option", Integer),
    belongs_to("ping_id", "pings"),
    Index("ping_outbox_due", "owner_id", "due_at"),
)

heard_replies = owned_table(
    "ping_replies",
    Column("device_id", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    # Unix seconds, on the ntfy server's clock.
    Column("time", BigInteger, nullable=False),
    belongs_to("device_id", "ping_devices"),
)

counters = owned_table(
    "ping_counters",
    Column("name", Text, primary_key=True),
    Column("total", BigInteger, nullable=False),
)

attachments = owned_table(
    "ping_attachments",
    Column("ping_id", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("content", LargeBinary, nullable=False),
    belongs_to("ping_id", "pings"),
)

agents = owned_table(
    "ping_agents",
    # The `asker` of its pings.
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("project", Text),
    Column("branch", Text),
    Column("state", Text, nullable=False),
    Column("detail", Text),
    Column("turn", Text),
    # The one hook that waits to wake it.
    Column("waker", Text),
    Column("wakeable_until", Moment),
    # A hook that waits keeps pushing this on. On an agent that has ended, it means that the end is presumed.
    Column("alive_until", Moment),
    Column("seen_at", Moment, nullable=False),
)

messages = owned_table(
    "ping_messages",
    Column("id", Text, primary_key=True),
    Column("agent_id", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("taken_at", Moment),
    belongs_to("agent_id", "ping_agents"),
)
