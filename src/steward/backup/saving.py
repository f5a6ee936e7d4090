"""Making a backup."""

from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from steward import __version__
from steward.backup import rows
from steward.backup.archive import Manifest, Writer
from steward.core import clock
from steward.core.calls.caller import Caller
from steward.core.disk import replacing
from steward.core.errors import StewardError
from steward.core.storage.database import Transaction
from steward.core.storage.formats import revisions

Progress = Callable[[float, float | None, str | None], None]


def save(tx: Transaction, user: Caller, path: Path, progress: Progress) -> Manifest:
    """One transaction sees one moment, whatever running servers write meanwhile."""
    manifest = Manifest(
        revision=revisions()[-1],
        steward=__version__,
        created_at=clock.now(),
        user=user.name,
        user_id=user.id,
        rows=rows.counts(tx),
    )
    done, total = 0, sum(manifest.rows.values())

    def reported(table: sa.Table) -> Iterator[rows.Record]:
        nonlocal done
        for record in rows.read(tx, table):
            progress(done := done + 1, total, "Saving")
            yield record

    try:
        with replacing(path, private=True) as file, closing(Writer(file)) as writer:
            writer.add_manifest(manifest)
            for table in rows.carried():
                writer.add_table(table.name, reported(table))
    except OSError as error:
        raise StewardError(
            "SERVICE_UNAVAILABLE",
            f"Cannot write {path}: {error.strerror}.",
            "Check the place and its free space, or name another.",
        ) from None
    return manifest
