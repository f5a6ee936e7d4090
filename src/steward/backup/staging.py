"""Checking a backup, by loading it into a database of its own.

That database starts with the tables of the release that made the backup, and is migrated like any other. So a
backup opens in every later release with no code for its age.
"""

import shutil
import sqlite3
import struct
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa
from pydantic import ValidationError

from steward.backup import rows
from steward.backup.archive import FORMAT, Manifest, Reader
from steward.backup.saving import Progress
from steward.core.calls.caller import OWNER
from steward.core.calls.files import MEGABYTE
from steward.core.disk import is_out_of_room
from steward.core.errors import StewardError
from steward.core.manifest import manifests
from steward.core.settings import Settings
from steward.core.storage.database import Database, Transaction
from steward.core.storage.formats import revisions
from steward.core.storage.upgrade import upgrade

_BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, NotImplementedError, OSError)
_BROKEN_RECORD = (ValueError, OverflowError, RecursionError, TypeError, LookupError, AttributeError)
_REFUSED_ROW = (sa.exc.StatementError, sqlite3.Error)


@dataclass(frozen=True)
class Staged:
    manifest: Manifest
    database: Database
    """It is up to date, and the rows belong to `owner`."""


@contextmanager
def staged(path: Path, settings: Settings, progress: Progress) -> Iterator[Staged]:
    try:
        temporary = tempfile.TemporaryDirectory(prefix="steward-restore-")
    except OSError as error:
        raise _no_room(error) from error
    with temporary as folder:
        scratch = settings.model_copy(update={"home": Path(folder), "database_url": None})
        with closing(Database(scratch)) as database:
            try:
                with path.open("rb") as file:
                    reader = Reader(file)
                    manifest = _manifest(reader, path)
                    _check_room(reader.unpacked_size, folder)
                    _load(reader, manifest, database, progress)
                progress(0, None, "Rebuilding indexes")
                _reindex(database, settings)
            except StewardError as error:
                # Only the scratch database has been written to so far.
                if error.__cause__ and _is_the_disks_fault(error.__cause__):
                    raise _no_room(error.__cause__) from error
                raise
            except (*_BROKEN_ZIP, *_BROKEN_RECORD, *_REFUSED_ROW) as error:
                raise _no_room(error) if _is_the_disks_fault(error) else _refusal(path, error) from error
            yield Staged(manifest, database)


def _manifest(reader: Reader, path: Path) -> Manifest:
    told = reader.description
    if not isinstance(told, dict) or told.get("kind") != "steward-backup":
        raise ValueError("its manifest is another program's")
    newer = StewardError(
        "CONFLICT", f"{path} is from a newer Steward.", "Nothing was changed. Upgrade Steward."
    )
    # A later format may have other fields.
    if isinstance(told.get("format"), int) and told["format"] > FORMAT:
        raise newer
    try:
        manifest = Manifest.model_validate(told)
    except ValidationError as error:
        raise ValueError(f"its manifest has a wrong {error.errors()[0]['loc'][0]}") from None
    if manifest.revision not in revisions():
        raise newer
    return manifest


def _check_room(size: int, folder: str) -> None:
    # SQLite writes everything twice: to its log, and then to its file.
    if 2 * size > (free := shutil.disk_usage(folder).free):
        raise StewardError(
            "TOO_LARGE",
            f"Checking this backup takes {2 * size // MEGABYTE:,} MB in {Path(folder).parent}, "
            f"which has {free // MEGABYTE:,} MB free.",
            "Nothing was changed. Set TMPDIR to a folder with more room.",
        )


def _load(reader: Reader, manifest: Manifest, database: Database, progress: Progress) -> None:
    upgrade(database.backend, manifest.revision)
    with database.backend.transaction(OWNER.id, write=True) as connection:
        (as_it_was := sa.MetaData()).reflect(connection)
        tables = rows.carried(as_it_was)
        if odd := manifest.rows.keys() ^ {table.name for table in tables}:
            raise ValueError(f"its list of tables is wrong about {min(odd)[:80]}")
        tx, done, total = Transaction(connection, OWNER.id, write=True), 0, sum(manifest.rows.values())
        for table in tables:
            for count in rows.write(tx, table, reader.table(table, manifest.rows[table.name])):
                progress(done := done + count, total, "Checking")
        connection.commit()


def _reindex(database: Database, settings: Settings) -> None:
    with database.as_user(OWNER.id, write=True) as tx:
        try:
            for app in manifests().values():
                if app.reindexer:
                    app.load(app.reindexer)(tx, settings)
        except StewardError as broken_rule:
            raise ValueError(broken_rule.message) from None


def _is_the_disks_fault(error: BaseException) -> bool:
    cause = getattr(error, "orig", error)
    if isinstance(cause, OSError):
        return is_out_of_room(cause)
    return getattr(cause, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)


def _no_room(error: BaseException) -> StewardError:
    return StewardError(
        "SERVICE_UNAVAILABLE",
        "Cannot check the backup, since the temporary folder is full or unusable: "
        f"{getattr(error, 'orig', error)}.",
        "Nothing was changed. Free some space, or set TMPDIR to a folder with more room.",
    )


def _refusal(path: Path, error: Exception) -> StewardError:
    if isinstance(error, PermissionError):
        return StewardError("VALIDATION_ERROR", f"Cannot read {path}: {error.strerror}.", "Allow it.")
    cause = str(getattr(error, "orig", error))[:200]
    if cause == "File is not a zip file":
        cause = "it is cut off, or another kind of file"
    return StewardError(
        "VALIDATION_ERROR",
        f"{path} is no whole Steward backup ({cause}).",
        "Nothing was changed. Copy it again, or use another.",
    )
