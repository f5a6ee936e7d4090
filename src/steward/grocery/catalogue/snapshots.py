"""The snapshots of one cached file.

A finished snapshot is never changed: the next one is renamed into place beside it. So readers need
no lock, and the swap also works on Windows, where an open file cannot be replaced.
"""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager, closing, contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from steward.core.errors import StewardError
from steward.core.i18n.messages import _, by_audience
from steward.core.locks import folder_lock


class Snapshots:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def paths(self) -> list[Path]:
        """The newest first."""
        try:
            names = os.listdir(self.folder)  # noqa: PTH208 - on every query, and a third of the cost
        except OSError:
            return []
        return [_joined(self.folder, name) for name in sorted(names, reverse=True) if _is_snapshot(name)]

    def locked(self) -> AbstractAsyncContextManager[None]:
        """One writer at a time, across processes."""
        return folder_lock(self.folder)

    @contextmanager
    def draft(self) -> Iterator[sqlite3.Connection]:
        """An empty database, which is thrown away unless it is published. Hold the lock."""
        with _disk_errors(self.folder):
            self._draft.unlink(missing_ok=True)
            try:
                with closing(sqlite3.connect(self._draft, check_same_thread=False)) as database:
                    # Only three products fit a usual page. Larger pages are fewer to split and to write.
                    database.executescript(
                        "PRAGMA page_size=16384; PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF;"
                        "PRAGMA cache_size=-32000"
                    )
                    yield database
            finally:
                self._draft.unlink(missing_ok=True)

    def publish(self, database: sqlite3.Connection) -> Path:
        database.commit()
        database.close()
        with self._draft.open("r+b") as file:
            os.fsync(file.fileno())
        older = self.paths()
        number = max(time.time_ns(), int(older[0].stem) + 1 if older else 0)
        snapshot = self._draft.replace(self.folder / f"{number:020}.db")
        # The last one stays, since a reader may be about to open it.
        for path in older[1:]:
            with suppress(OSError):
                path.unlink()
        return snapshot

    def clear(self) -> None:
        """Hold the lock."""
        with _disk_errors(self.folder):
            for path in [self._draft, *reversed(self.paths())]:
                path.unlink(missing_ok=True)

    @property
    def _draft(self) -> Path:
        return self.folder / "draft.tmp"


@lru_cache(256)
def address_of(snapshot: Path) -> str:
    return f"{snapshot.absolute().as_uri()}?mode=ro&immutable=1"


@contextmanager
def reading(snapshot: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(address_of(snapshot), uri=True)) as database:
        database.row_factory = sqlite3.Row
        yield database


@lru_cache(256)
def _joined(folder: Path, name: str) -> Path:
    """Every query asks for this path, and making one anew costs as much as a simple query does."""
    return folder / name


def _is_snapshot(name: str) -> bool:
    return name.endswith(".db") and name[:-3].isdecimal()


@contextmanager
def _disk_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        cause = f"Cannot write to {folder}: {getattr(error, 'strerror', None) or error}."
        raise StewardError(
            "SERVICE_UNAVAILABLE",
            by_audience(cause, page=_("The server cannot write to its disk.")),
            _("Check that the disk has room and that no other program holds its files, then try again."),
        ) from error
