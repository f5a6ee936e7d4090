"""A user's rows, as plain values that mean the same in both databases."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import sqlalchemy as sa

from steward.core.storage.database import Transaction
from steward.core.storage.ownership import Moment, metadata, owned_tables

Record = dict[str, Any]

CREDENTIALS = ("tokens",)
"""They open one server, and a copied file must not open it."""
BYTES_AT_ONCE = 8_000_000
ROWS_AT_ONCE = 2_000


def carried(tables: sa.MetaData = metadata) -> list[sa.Table]:
    return [table for table in owned_tables(tables) if table.name not in CREDENTIALS]


def kinds(table: sa.Table) -> dict[str, sa.types.TypeEngine[Any]]:
    """The stored type of each column but the owner's: money, for one, is a whole number here."""
    stored = {column.name: getattr(column.type, "impl_instance", column.type) for column in table.columns}
    del stored["owner_id"]
    return {name: Moment() if isinstance(kind, sa.DateTime) else kind for name, kind in stored.items()}


def counts(tx: Transaction) -> dict[str, int]:
    return {table.name: tx.scalar(sa.select(sa.func.count()).select_from(table)) for table in carried()}


def read(tx: Transaction, table: sa.Table) -> Iterator[Record]:
    """A few at a time, however large they are. JSON comes as its text, which tells `null` from NULL."""
    columns = [_plain(table.c[name], kind).label(name) for name, kind in kinds(table).items()]
    lengths = [sa.func.length(each) for each in columns if isinstance(each.type, sa.Text | sa.LargeBinary)]
    widest = sum(filter(None, tx.all(sa.select(sa.literal(1), *map(sa.func.max, lengths)))[0]))
    at_once = max(1, min(ROWS_AT_ONCE, BYTES_AT_ONCE // widest))
    with tx.execute(sa.select(*columns).execution_options(yield_per=at_once)) as found:
        for row in found:
            yield row._asdict()


def write(tx: Transaction, table: sa.Table, records: Iterable[Record]) -> Iterator[int]:
    """Store the records as the transaction's user. Yields how many each step stored."""
    types = kinds(table)
    in_json = [name for name, kind in types.items() if isinstance(kind, sa.JSON)]
    types |= dict.fromkeys(in_json, sa.JSON(none_as_null=True))
    plain = sa.table(table.name, sa.column("owner_id"), *(sa.column(*each) for each in types.items()))
    for batch in _batches(records):
        rows = [row | {name: _value(row[name]) for name in in_json} | {"owner_id": tx.owner} for row in batch]
        tx.execute(plain.insert(), rows)
        yield len(rows)


def _plain(column: sa.Column[Any], kind: sa.types.TypeEngine[Any]) -> sa.ColumnElement[Any]:
    return sa.cast(column, sa.Text) if isinstance(kind, sa.JSON) else sa.type_coerce(column, kind)


def _value(text: str | None) -> Any:
    if text is None:
        return None
    return sa.JSON.NULL if (value := json.loads(text)) is None else value


def _batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    batch, size = [], 0
    for record in records:
        batch.append(record)
        size += sum(len(value) for value in record.values() if isinstance(value, str | bytes))
        if len(batch) == ROWS_AT_ONCE or size > BYTES_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
