"""Tables that belong to no user. Only `as_system` reaches them."""

from sqlalchemy import JSON, Column, ForeignKey, Index, Integer, Table, Text

from steward.core.storage.ownership import Moment, metadata

attempts = Table(
    "attempts",
    metadata,
    Column("key", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("expires_at", Moment, nullable=False),
    Index("attempts_by_age", "expires_at"),
)

oauth_clients = Table(
    "oauth_clients",
    metadata,
    Column("id", Text, primary_key=True),
    Column("description", JSON, nullable=False),
    Column("secret_digest", Text),
    # Anyone may register, so a client lapses unless a user lets it in.
    Column("expires_at", Moment),
    Index("oauth_clients_by_age", "expires_at"),
)

device_requests = Table(
    "device_requests",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("user_code", Text, nullable=False, unique=True),
    Column("name", Text, nullable=False),
    Column("address", Text, nullable=False),
    Column("scope", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("user_id", Text, ForeignKey("users.id", ondelete="CASCADE")),
    Column("poll_seconds", Integer, nullable=False),
    Column("polled_at", Moment),
    Column("expires_at", Moment, nullable=False),
)

signing_salts = Table("signing_salts", metadata, Column("salt", Text, primary_key=True))
