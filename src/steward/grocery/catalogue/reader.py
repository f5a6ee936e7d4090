"""A finished catalogue, and what is known about it."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from steward.core.errors import StewardError
from steward.core.i18n.messages import _, by_audience, from_data
from steward.core.storage.sqlite import is_undecodable
from steward.grocery.catalogue.schema import FORMAT
from steward.grocery.catalogue.snapshots import Snapshots, reading


@dataclass(frozen=True)
class Catalogue:
    path: Path
    store: str
    fetched_at: datetime
    source: str
    """The index that it came from, or `file`."""
    product_count: int
    expected_count: int
    has_allergen_data: bool
    warning: str | None

    @contextmanager
    def open(self) -> Iterator[sqlite3.Connection]:
        """For our own queries. A caller's go through the sandbox."""
        try:
            with reading(self.path) as database:
                yield database
        except StewardError:
            raise
        except Exception as error:
            if not shows_damage(error, self.path):
                raise
            raise damaged(self.store) from error


def newest_catalogue(snapshots: Snapshots) -> Catalogue | None:
    """A snapshot that cannot be read is passed over, so that it gets fetched again."""
    for path in snapshots.paths():
        with suppress(sqlite3.Error, ValueError, TypeError, LookupError):
            return catalogue_at(path)
    return None


@lru_cache(256)
def catalogue_at(path: Path) -> Catalogue:
    with reading(path) as database:
        if database.execute("PRAGMA user_version").fetchone()[0] != FORMAT:
            raise ValueError("Another release of Steward made this catalogue.")
        [facts] = map(dict, database.execute("SELECT * FROM _edition"))
        facts["warning"] = facts["warning"] and _warning_in(database, facts["warning"], facts["source"])
    facts["fetched_at"] = datetime.fromisoformat(facts["fetched_at"])
    return Catalogue(path, **facts)


def _warning_in(database: sqlite3.Connection, plain: str, source: str) -> str:
    """The first release stored only an assistant's wording, which for a fetch may name an index."""
    if database.execute("SELECT 1 FROM sqlite_master WHERE name = '_warning'").fetchone():
        [[data]] = database.execute("SELECT data FROM _warning")
        warning: str = from_data(json.loads(data))
        return warning
    return (
        plain
        if source == "file"
        else by_audience(plain, page=_("This catalogue may be incomplete or old. Refresh it under Store."))
    )


def is_damage(error_name: str) -> bool:
    return error_name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_CANTOPEN", "SQLITE_IOERR"))


def shows_damage(error: Exception, snapshot: Path) -> bool:
    """Whether a damaged file explains the error. Its rows may have been read, and made no sense."""
    if is_undecodable(error) or is_damage(getattr(error, "sqlite_errorname", "")):
        return True
    try:
        with reading(snapshot) as database:
            return bool(database.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok")
    except sqlite3.Error:
        return True


def damaged(store: str | None) -> StewardError:
    """`store` is None for the list of stores."""
    if store is None:
        return StewardError(
            "SERVICE_UNAVAILABLE",
            _("The list of stores is damaged."),
            "Run: steward grocery clear",
            page=_("On the server, run: steward grocery clear"),
        )
    return StewardError(
        "SERVICE_UNAVAILABLE",
        _("Store {store}'s catalogue is damaged or gone.", store=store),
        "Fetch it again: call setStore with forceRefresh.",
        terminal=f"Fetch it again: steward grocery refresh {store}",
        page=_("Refresh it under Store."),
    )
