"""Transactions, alike on SQLite and PostgreSQL."""

import logging
import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

import sqlalchemy as sa

from steward.core.errors import StewardError
from steward.core.settings import Settings
from steward.core.storage.sqlite import Sqlite, is_undecodable
from steward.core.storage.upgrade import upgrade

if TYPE_CHECKING:
    from steward.core.storage.postgres import Postgres

log = logging.getLogger(__name__)

E = TypeVar("E", bound=sa.Executable)
Row = sa.Row[*tuple[Any, ...]]
Parameters = Mapping[str, Any] | Sequence[Mapping[str, Any]] | None


def prepared(query: E) -> E:
    """PostgreSQL plans it once, which takes longer than running it.

    Only for a look-up by key: a plan that suits one user's few rows may be ruinous for another's many.
    """
    return query.execution_options(prepare=True)


class Transaction:
    """One transaction of one user. A user's writing transactions run one after another."""

    def __init__(self, connection: sa.Connection, owner: str, write: bool) -> None:
        self.connection = connection
        self.owner = owner
        self.write = write
        self.signals: set[str] = set()
        self.stop_if_abandoned: Callable[[], None] = lambda: None

    def execute(self, statement: sa.Executable, parameters: Parameters = None) -> sa.CursorResult[Any]:
        if statement.is_dml and not self.write:
            raise RuntimeError("A reading transaction cannot write.")
        self.stop_if_abandoned()
        return self.connection.execute(statement, parameters)

    def all(self, query: sa.Executable, parameters: Parameters = None) -> Sequence[Row]:
        return self.execute(query, parameters).all()

    def first(self, query: sa.Executable, parameters: Parameters = None) -> Row | None:
        return self.execute(query, parameters).first()

    def scalar(self, query: sa.Executable, parameters: Parameters = None) -> Any:
        return self.execute(query, parameters).scalar()

    def scalars(self, query: sa.Executable, parameters: Parameters = None) -> Sequence[Any]:
        return self.execute(query, parameters).scalars().all()

    def insert(self, table: sa.Table, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            self.execute(_insert(table), rows)

    def put(self, table: sa.Table, **values: Any) -> None:
        """Insert a row, or update the one that has its primary key."""
        same_key = [
            column == values[column.name] for column in table.primary_key if column.name != "owner_id"
        ]
        if not self.execute(table.update().where(*same_key).values(values)).rowcount:
            self.insert(table, [values])

    def savepoint(self) -> AbstractContextManager[object]:
        return self.connection.begin_nested()

    def signal(self, topic: str, *, everyone: bool = False) -> None:
        """Once this commits, wake whoever waits on the topic, in any process."""
        self.signals.add(topic if everyone else f"{self.owner}/{topic}")


class Database:
    """Opened, and brought up to date, by its first transaction."""

    def __init__(self, settings: Settings) -> None:
        self.backend: Sqlite | Postgres
        if settings.database_url:
            from steward.core.storage import postgres

            direct = settings.listen_url.get_secret_value() if settings.listen_url else None
            self.backend = postgres.Postgres(
                settings.database_url.get_secret_value(), direct, settings.database_connections
            )
        else:
            self.backend = Sqlite(settings.data_folder)
        self._up_to_date = False
        self._upgrading = threading.Lock()

    @contextmanager
    def as_user(self, owner: str, *, write: bool = False) -> Iterator[Transaction]:
        try:
            self._ensure_up_to_date()
            with self.backend.transaction(owner, write) as connection:
                tx = Transaction(connection, owner, write)
                yield tx
                self.backend.commit(connection, tx.signals)
        except (sa.exc.DBAPIError, sa.exc.TimeoutError, sqlite3.Error) as error:
            cause = getattr(error, "orig", error)
            if not self.backend.is_outage(cause):
                raise
            log.warning("The database failed: %s", "damaged text" if is_undecodable(cause) else cause)
            raise self.backend.outage(cause) from error

    def as_system(self, *, write: bool = False) -> AbstractContextManager[Transaction]:
        """For sign-in, admin commands and finding due work. It owns nothing: see `across_owners`."""
        return self.as_user("", write=write)

    def damage(self) -> StewardError | None:
        return self.backend.damage()

    def close(self) -> None:
        self.backend.engine.dispose()

    def _ensure_up_to_date(self) -> None:
        if not self._up_to_date:
            with self._upgrading:
                if not self._up_to_date:
                    upgrade(self.backend)
                    self._up_to_date = True


@cache
def _insert(table: sa.Table) -> sa.Insert:
    """Built once, and inline, so that the owner's id is not read back."""
    return table.insert().inline()
