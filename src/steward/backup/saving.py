"""Making a backup."""

import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import IO

import sqlalchemy as sa

from steward import __version__
from steward.backup import rows
from steward.backup.archive import Manifest, Writer
from steward.core import clock
from steward.core.calls.caller import Caller
from steward.core.disk import private_folder, replacing
from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.core.manifest import manifests
from steward.core.settings import Settings
from steward.core.storage.database import Transaction
from steward.core.storage.formats import revisions

Progress = Callable[[float, float | None, str | None], None]


def save(tx: Transaction, user: Caller, settings: Settings, path: Path, progress: Progress) -> Manifest:
    try:
        with replacing(path, private=True) as file:
            return _write(tx, user, settings, file, path.resolve().parent, progress)
    except OSError as error:
        raise StewardError(
            "SERVICE_UNAVAILABLE",
            f"Cannot write {path}: {error.strerror}.",
            "Check the place and its free space, or name another.",
        ) from None


def for_download(tx: Transaction, user: Caller, settings: Settings) -> IO[bytes]:
    """In a file that has no name, so that nothing is left of it once it is closed."""
    folder = private_folder(settings.data_folder)
    try:
        with ExitStack() as on_failure:
            file = on_failure.enter_context(tempfile.TemporaryFile(dir=folder))
            _write(tx, user, settings, file, folder, lambda *progress: None)
            file.seek(0)
            on_failure.pop_all()
    except OSError as error:
        cause = _("Cannot write in {folder}: {reason}.", folder=folder, reason=error.strerror)
        raise StewardError("SERVICE_UNAVAILABLE", cause, _("Ask the server's operator.")) from None
    return file


def save_before_restore(tx: Transaction, user: Caller, settings: Settings, progress: Progress) -> Path:
    copy = settings.data_folder / f"before-restore-{user.id}-{clock.now():%Y%m%d-%H%M%S-%f}.zip"
    save(tx, user, settings, copy, progress)
    return copy


def delete_copies(user_id: str, settings: Settings) -> None:
    for copy in settings.data_folder.glob(f"before-restore-{user_id}-*.zip"):
        copy.unlink(missing_ok=True)
    for before_upgrade in settings.data_folder.glob("steward-*.db.bak"):
        with closing(sqlite3.connect(before_upgrade, isolation_level=None)) as database:
            database.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
            database.execute("DELETE FROM users WHERE id = ?", (user_id,))
            database.execute("VACUUM")


def _write(
    tx: Transaction, user: Caller, settings: Settings, file: IO[bytes], scratch: Path, progress: Progress
) -> Manifest:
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
    conversions = [app.load(app.for_backup) for app in manifests().values() if app.for_backup]

    def reported(table: sa.Table) -> Iterator[rows.Record]:
        nonlocal done
        for record in rows.read(tx, table):
            progress(done := done + 1, total, "Saving")
            for convert in conversions:
                record = convert(table.name, record, settings)
            yield record

    with closing(Writer(file, scratch)) as writer:
        writer.add_manifest(manifest)
        for table in rows.carried():
            writer.add_table(table.name, reported(table))
    return manifest
