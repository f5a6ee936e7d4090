"""The tables that all apps share."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    Table,
    Text,
    false,
)

from steward.core.storage.ownership import Moment, metadata, owned_table

users = Table(
    "users",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("admin", Boolean, nullable=False),
    Column("tier", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("disabled", Boolean, nullable=False, server_default=false()),
    Column("password_hash", Text),
    # Who this is to the outside issuer.
    Column("subject", Text),
    Column("quota_mb", Integer),
    Index("users_by_subject", "subject", unique=True),
)

tokens = owned_table(
    "tokens",
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("name", Text),
    Column("expires_at", Moment),
    Column("digest", Text, nullable=False, unique=True),
    Column("read_only", Boolean, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("apps", JSON),
    Column("details", JSON),
)

own_settings = owned_table(
    "own_settings",
    Column("model", Text),
    Column("model_base_url", Text),
    Column("sealed_key", Text),
    Column("currency", Text),
)

preferences = owned_table(
    "preferences",
    Column("name", Text, primary_key=True),
    Column("value", JSON, nullable=False),
)

replays = owned_table(
    "replays",
    Column("operation", Text, primary_key=True),
    Column("request_id", Text, primary_key=True),
    Column("fingerprint", Text, nullable=False),
    Column("result", JSON, nullable=False),
    Column("created_at", Moment, nullable=False),
    Index("replays_by_age", "owner_id", "created_at"),
)

limit_uses = owned_table(
    "limit_uses",
    Column("name", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("used_at", Moment, nullable=False),
)

limit_overrides = owned_table(
    "limit_overrides",
    Column("name", Text, primary_key=True),
    Column("per_hour", Integer, nullable=False),
)

jobs = owned_table(
    "jobs",
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("key", Text),
    Column("payload", JSON, nullable=False),
    Column("state", Text, nullable=False),
    Column("done", Float, nullable=False, default=0),
    Column("total", Float),
    Column("message", Text),
    Column("result", JSON),
    Column("error", JSON),
    Column("attempts", Integer, nullable=False, default=0),
    Column("rerun", Boolean, nullable=False, default=False),
    Column("lease", Text),
    # When it may be claimed: its start time, or the end of the current lease.
    Column("due_at", Moment, nullable=False),
    Column("created_at", Moment, nullable=False),
    Index("jobs_due", "state", "due_at"),
    Index("jobs_by_key", "owner_id", "kind", "key"),
)

request_counts = Table(
    "request_counts",
    metadata,
    Column("minute", BigInteger, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("total", BigInteger, nullable=False),
)

mcp_sessions = Table(
    "mcp_sessions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("user_id", Text, ForeignKey("users.id", ondelete="CASCADE"), nullable=False),
    Column("client", Text),
    Column("has_views", Boolean),
    Column("used_at", Moment, nullable=False),
    Index("mcp_sessions_by_user", "user_id", "used_at"),
)
