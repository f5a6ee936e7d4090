"""Putting a checked backup in the place of a user's data."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from steward.backup import rows, saving
from steward.backup.saving import Progress
from steward.backup.staging import Staged
from steward.core import clock
from steward.core.calls import jobs
from steward.core.calls.caller import OWNER, Caller
from steward.core.errors import StewardError
from steward.core.settings import Settings
from steward.core.storage import quota
from steward.core.storage.database import Database, Transaction
from steward.core.storage.sqlite import Sqlite
from steward.core.storage.tables import jobs as job_rows
from steward.core.storage.tables import replays


def restore(
    backup: Staged, database: Database, user: Caller, settings: Settings, *, replace: bool, progress: Progress
) -> tuple[dict[str, int], Path | None]:
    """Returns how many rows each table now has, and the copy of what the user had before."""

    def save_a_copy(tx: Transaction) -> Path | None:
        if not any(rows.counts(tx).values()):
            return None
        if not replace:
            raise StewardError("CONFLICT", f"{user.name} stored something just now.", "Run this again.")
        return saving.save_before_restore(tx, user, settings, progress)

    with backup.database.as_user(OWNER.id, write=True) as source:
        _adapt(source, backup.manifest.user_id, user.id)
        counts = rows.counts(source)
    with database.as_user(user.id) as tx:
        extent, copy = _extent(tx), save_a_copy(tx)
    with database.as_user(user.id, write=True) as tx, ExitStack() as on_failure:
        on_failure.callback(lambda: _discard(copy))
        if _extent(tx) != extent:
            _discard(copy)
            copy = save_a_copy(tx)
        _replace(tx, backup.database, sum(counts.values()), progress)
        on_failure.pop_all()
    return counts, copy


def _discard(copy: Path | None) -> None:
    if copy:
        copy.unlink(missing_ok=True)


def _extent(tx: Transaction) -> object:
    """It changes with nearly every write, and is far quicker to take than a copy."""
    return rows.counts(tx), quota.bytes_stored(tx)


def _adapt(source: Transaction, old_user: str, new_user: str) -> None:
    def renamed(fields: dict[str, Any]) -> dict[str, Any]:
        return fields | {"user_id": new_user} if fields.get("user_id") == old_user else fields

    # A stored result is the one place besides `owner_id` that names the user.
    for row in source.all(sa.select(replays)) if old_user != new_user else ():
        same = replays.update().filter_by(operation=row.operation, request_id=row.request_id)
        source.execute(same.values(result=json.loads(json.dumps(row.result), object_hook=renamed)))
    # Whichever process held a job when the backup was made is not at work here.
    held = job_rows.update().where(job_rows.c.lease.is_not(None))
    source.execute(held.values(lease=None, attempts=0, due_at=clock.now()))


def _replace(tx: Transaction, staged: Database, total: int, progress: Progress) -> None:
    for table in reversed(rows.carried()):
        tx.execute(table.delete())
    done = 0
    for count in (_attached if tx.connection.dialect.name == "sqlite" else _sent)(tx, staged):
        progress(done := done + count, total, "Restoring")
    tx.signal(jobs.NEW_WORK, everyone=True)


def _attached(tx: Transaction, staged: Database) -> Iterator[int]:
    """SQLite has one writer for all users, so it copies the rows itself, which is many times quicker."""
    assert isinstance(staged.backend, Sqlite)
    tx.connection.exec_driver_sql("ATTACH ? AS staged", (str(staged.backend.path),))
    # It cannot be detached within the transaction, so the connection ends with that.
    tx.connection.detach()
    for table in rows.carried():
        names = list(rows.kinds(table))
        source = sa.table(table.name, *map(sa.column, names), schema="staged")
        copying = table.insert().from_select(["owner_id", *names], sa.select(sa.literal(tx.owner), source))
        yield tx.execute(copying).rowcount


def _sent(tx: Transaction, staged: Database) -> Iterator[int]:
    with staged.as_user(OWNER.id) as source:
        for table in rows.carried():
            try:
                yield from rows.write(tx, table, rows.read(source, table))
            except sa.exc.DataError as error:
                raise StewardError(
                    "VALIDATION_ERROR",
                    f"This database refuses a row of {table.name}: {str(error.orig).splitlines()[0]}.",
                    "Nothing was changed. Correct it where the backup was made, and make another.",
                ) from None
