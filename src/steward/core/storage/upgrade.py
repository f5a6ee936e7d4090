"""Bringing a database up to this release's schema."""

from typing import TYPE_CHECKING

import sqlalchemy as sa

from steward.core.errors import StewardError, database_outage
from steward.core.storage.formats import MIGRATIONS, STORED_FORMAT, revisions

if TYPE_CHECKING:
    from steward.core.storage.postgres import Postgres
    from steward.core.storage.sqlite import Sqlite


def upgrade(backend: "Sqlite | Postgres", target: str | None = None) -> None:
    """Run the missing migrations, under a lock and in one transaction."""
    known = revisions()
    target = target or known[-1]
    if backend.is_ready(target):
        return
    with backend.upgrading() as connection:
        stored = _stored_revision(connection)
        if stored == target:
            return
        if stored is not None and stored not in known:
            raise StewardError(
                "CONFLICT",
                f"This data is from a newer Steward (format {stored}; this one reads up to {known[-1]}).",
                "It was left as it is. Upgrade Steward.",
            )
        from alembic import command
        from alembic.config import Config

        backend.begin_upgrade(connection, stored)
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, target)


def _stored_revision(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    revision = connection.scalar(sa.text(STORED_FORMAT))
    if not (isinstance(revision, str) and revision.isdecimal()):
        raise database_outage(
            "The database is damaged: its format number is lost.",
            "Restore it from a copy, or run `steward restore BACKUP` on an empty one.",
        )
    return revision
