"""Putting a checked backup in the place of a user's data."""

import json
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from steward.backup import rows
from steward.backup.saving import Progress
from steward.backup.staging import Staged
from steward.core import clock
from steward.core.calls import jobs
from steward.core.calls.caller import OWNER
from steward.core.errors import StewardError
from steward.core.storage.database import Transaction
from steward.core.storage.tables import jobs as job_rows
from steward.core.storage.tables import replays


def restore(backup: Staged, tx: Transaction, progress: Progress) -> dict[str, int]:
    """All or nothing, since it is one transaction. Returns how many rows each table now has."""
    tables = rows.carried()
    for table in reversed(tables):
        tx.execute(table.delete())
    with backup.database.as_user(OWNER.id) as source:
        counts, done = rows.counts(source), 0
        for table in tables:
            records = rows.read(source, table)
            if table is replays:
                records = _with_new_user(records, backup.manifest.user_id, tx.owner)
            try:
                for count in rows.write(tx, table, records):
                    progress(done := done + count, sum(counts.values()), "Restoring")
            except sa.exc.DataError as error:
                raise StewardError(
                    "VALIDATION_ERROR",
                    f"This database refuses a row of {table.name}: {str(error.orig).splitlines()[0]}.",
                    "Nothing was changed. Correct it where the backup was made, and make another.",
                ) from None
    # Whichever process held a job when the backup was made is not at work here.
    held = job_rows.update().where(job_rows.c.lease.is_not(None))
    tx.execute(held.values(lease=None, attempts=0, due_at=clock.now()))
    tx.signal(jobs.NEW_WORK, everyone=True)
    return counts


def _with_new_user(records: Iterator[rows.Record], old: str, new: str) -> Iterator[rows.Record]:
    """A stored result is the one place besides `owner_id` that names the user."""

    def renamed(fields: dict[str, Any]) -> dict[str, Any]:
        return fields | {"user_id": new} if fields.get("user_id") == old else fields

    for record in records:
        yield record | {"result": json.dumps(json.loads(record["result"], object_hook=renamed))}
