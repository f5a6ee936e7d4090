"""How much a user stores, and keeping that within their quota."""

import time
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, TypeVar

import sqlalchemy as sa

from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.core.storage.database import Transaction
from steward.core.storage.ownership import owned_tables

T = TypeVar("T")

# A user at the quota must still be able to answer a ping, or to delete something that undo keeps.
SMALL_WRITE, ROOM_FOR_SMALL_WRITES = 4_000, 1.1
# Other nodes write too, so an estimate goes stale.
SECONDS_BETWEEN_MEASUREMENTS = 60


class _Estimate(NamedTuple):
    at_most: int
    stale_at: float


class Quotas:
    """Measuring reads all of a user's rows, so most writes only add to an estimate that errs high."""

    def __init__(self) -> None:
        self._estimates: dict[str, _Estimate] = {}

    def within(self, megabytes: int, work: Callable[[Transaction], T], tx: Transaction) -> T:
        quota, known = megabytes * 10**6, self._estimates.get(tx.owner)
        if known is None or known.at_most > quota or known.stale_at < time.monotonic():
            known = _Estimate(bytes_stored(tx), time.monotonic() + SECONDS_BETWEEN_MEASUREMENTS)
        sent = 0

        @sa.event.listens_for(tx.connection, "after_cursor_execute", named=True)
        def count(statement: str, context: Any, **rest: Any) -> None:
            nonlocal sent
            if context.isinsert or context.isupdate or statement.startswith("INSERT"):
                # A bulk import sends plain SQL, with rows in the driver's own form.
                for row in context.compiled_parameters if context.compiled else context.parameters:
                    sent += sum(map(_most_bytes, row.values() if isinstance(row, dict) else row))

        result = work(tx)
        if (used := known.at_most + sent) > quota:
            used = bytes_stored(tx)
            allowed = SMALL_WRITE if used <= quota * ROOM_FOR_SMALL_WRITES else 0
            if used > quota and used - known.at_most > allowed:
                raise StewardError(
                    "TOO_LARGE",
                    _("That would take you past your storage of {megabytes:,} MB.", megabytes=megabytes),
                    _("Delete something, or ask the server's operator for more."),
                )
        self._estimates[tx.owner] = known._replace(at_most=used)
        return result


def bytes_stored(tx: Transaction) -> int:
    """Those of the user's texts and files. Numbers, dates and the database's indexes are not counted."""
    return int(tx.scalar(_sum_of_lengths(tx.connection.dialect.name)))


@cache
def _sum_of_lengths(dialect: str) -> sa.Select[Any]:
    def length(column: sa.Column[Any]) -> sa.ColumnElement[Any]:
        if dialect == "sqlite":
            return sa.func.length(sa.cast(column, sa.LargeBinary))
        return sa.func.octet_length(sa.cast(column, sa.Text) if isinstance(column.type, sa.JSON) else column)

    def of(table: sa.Table) -> sa.Select[Any]:
        columns = [each for each in table.c if isinstance(each.type, sa.Text | sa.LargeBinary | sa.JSON)]
        total = sum((sa.func.coalesce(length(each), 0) for each in columns), sa.literal(0))
        return sa.select(sa.func.sum(total).label("bytes")).select_from(table)

    by_table = sa.union_all(*map(of, owned_tables())).subquery()
    return sa.select(sa.func.coalesce(sa.func.sum(by_table.c.bytes), 0))


def _most_bytes(value: object) -> int:
    return len(value) if isinstance(value, bytes) else 4 * len(str(value))
