"""What is particular to SQLite: one file that several processes share."""

import json
import sqlite3
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from steward.core.disk import private_folder
from steward.core.errors import StewardError, database_outage
from steward.core.folders import DATABASE_FILE
from steward.core.storage.fifo_signals import FifoSignals
from steward.core.storage.formats import STORED_FORMAT, check_format

BUSY_SECONDS = 45
CHECK_SECONDS = 5
PAGES_WORTH_A_CHECKPOINT = 100

_RESTORE = (
    "Restore it: quit whatever runs Steward, move the file away, and put a copy in its place or run "
    "`steward restore BACKUP`. With neither, Steward starts empty."
)
_REMEDIES = {
    sqlite3.SQLITE_BUSY: "Another program holds it; try again.",
    sqlite3.SQLITE_FULL: "Free some disk space and try again.",
    sqlite3.SQLITE_IOERR: "Check the disk and its free space, then try again.",
    sqlite3.SQLITE_READONLY: "Make the file and its folder writable.",
    sqlite3.SQLITE_CANTOPEN: "Make the file and its folder writable.",
    sqlite3.SQLITE_CORRUPT: _RESTORE,
    sqlite3.SQLITE_NOTADB: _RESTORE,
}


class Sqlite:
    IS_A_FILE = True
    """So it has one writer, and a read waits for no network."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / DATABASE_FILE
        self.engine = sa.create_engine(
            "sqlite://",
            creator=self._connect,
            poolclass=sa.QueuePool,
            max_overflow=-1,
            pool_use_lifo=True,
            hide_parameters=True,
            json_deserializer=_stored_json,
        )
        sa.event.listen(self.engine, "connect", _provide_owner)
        self._signals = FifoSignals(folder / "doorbells")
        # SQLite's own wait for the write lock sleeps and retries. Threads queue here instead.
        self._writing = threading.Lock()
        self._opened: int | None = None

    @contextmanager
    def transaction(self, owner: str, write: bool) -> Iterator[sa.Connection]:
        # Open connections follow a file that is moved or deleted, and what they wrote there would be lost.
        if self._inode() != self._opened:
            cause = f"The database {self.path} was moved or replaced while Steward ran."
            raise database_outage(cause, "Restart the assistant or server.")
        with self._writing if write else nullcontext(), self.engine.connect() as connection:
            connection.info.update(owner=owner, write=write)
            connection.begin()
            _driver(connection).execute("BEGIN IMMEDIATE" if write else "BEGIN")
            check_format(*_driver(connection).execute(f"SELECT ({STORED_FORMAT})").fetchone())
            yield connection

    def commit(self, connection: sa.Connection, signals: Collection[str]) -> None:
        driver = _driver(connection)
        (freed,) = driver.execute("PRAGMA freelist_count").fetchone() if connection.info["write"] else (0,)
        connection.commit()
        if freed > PAGES_WORTH_A_CHECKPOINT:
            # Only this shortens the file. If it fails, a later one does.
            with suppress(sqlite3.Error):
                driver.execute("PRAGMA wal_checkpoint(PASSIVE)")
        if signals:
            self._signals.send(signals)

    async def listen(self, on_signal: Callable[[str | None], None]) -> None:
        await self._signals.listen(on_signal)

    def is_ready(self, revision: str) -> bool:
        """The usual start, which needs no lock. Whatever is amiss is left for `upgrading` to report."""
        private_folder(self.path.parent)
        self._opened = self._inode()
        if self._opened is not None:
            with suppress(sa.exc.DBAPIError), self.engine.connect() as connection:
                return connection.exec_driver_sql(STORED_FORMAT).scalar() == revision
        return False

    @contextmanager
    def upgrading(self) -> Iterator[sa.Connection]:
        from filelock import FileLock

        lock = FileLock(private_folder(self.path.parent) / "upgrade.lock")
        try:
            if not self.path.exists():
                self.path.touch(mode=0o600)
            lock.acquire()
        except OSError as error:
            cause = f"Cannot write in {self.path.parent}: {error.strerror}."
            raise database_outage(cause, "Allow it, or set STEWARD_HOME.") from error
        try:
            with self.engine.connect() as connection:
                yield connection
                connection.commit()
            self._opened = self._inode()
        finally:
            lock.release()

    def begin_upgrade(self, connection: sa.Connection, revision: str | None) -> None:
        driver = _driver(connection)
        if revision:
            with closing(sqlite3.connect(self.path.with_name(f"steward-{revision}.db.bak"))) as copy:
                driver.backup(copy)
        if driver.execute("PRAGMA auto_vacuum").fetchone() == (0,):
            # From now on, what is deleted gives its space back. That needs room to rewrite the file.
            with suppress(sqlite3.OperationalError):
                driver.executescript("PRAGMA auto_vacuum = FULL; VACUUM")
        driver.execute("PRAGMA journal_mode = WAL")
        # SQLite alters a table by copying and dropping it, which must not cascade.
        driver.execute("PRAGMA foreign_keys = OFF")
        connection.detach()
        driver.execute("BEGIN IMMEDIATE")

    def is_outage(self, error: BaseException) -> bool:
        return _result_code(error) in _REMEDIES

    def outage(self, error: BaseException) -> StewardError:
        cause = "it holds damaged text" if is_undecodable(error) else error
        return database_outage(
            f"Cannot use the database {self.path}: {cause}.", _REMEDIES[_result_code(error)]
        )

    def damage(self) -> StewardError | None:
        """SQLite keeps no checksums, so a damaged file may show only as rows that make no sense."""
        deadline = time.monotonic() + CHECK_SECONDS
        try:
            with closing(self._connect()) as connection:
                connection.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
                if connection.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",):
                    return None
        except sqlite3.Error as error:
            if _result_code(error) != sqlite3.SQLITE_CORRUPT:
                return None
        return database_outage(f"The database {self.path} is damaged.", _RESTORE)

    def _inode(self) -> int | None:
        try:
            return self.path.stat().st_ino
        except FileNotFoundError:
            return None
        except OSError:
            return self._opened

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self.path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            # The default cache of 2 MB is smaller than the index that a search of 10,000 wines reads.
            connection.executescript(
                "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA cache_size = -20000; "
                "PRAGMA secure_delete = FAST; PRAGMA journal_size_limit = 5000000"
            )
        except sqlite3.Error:
            connection.close()
            raise
        return connection


def _provide_owner(connection: sqlite3.Connection, record: Any) -> None:
    # Not a lambda: Ctrl-C inside Python code that SQLite calls would come out as a fault of the statement.
    connection.create_function("steward_owner", 0, partial(record.info.get, "owner"), deterministic=True)


def _stored_json(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        raise sqlite3.OperationalError("Could not decode a column's JSON") from None


def _driver(connection: sa.Connection) -> sqlite3.Connection:
    driver = connection.connection.dbapi_connection
    assert isinstance(driver, sqlite3.Connection)
    return driver


def _result_code(error: BaseException) -> int:
    if is_undecodable(error):
        return sqlite3.SQLITE_CORRUPT
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def is_undecodable(error: BaseException) -> bool:
    """What is stored always decodes, so a failure is damage. The driver gives this error no code."""
    return isinstance(error, sqlite3.OperationalError) and str(error).startswith("Could not decode")
