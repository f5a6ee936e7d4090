"""A large change, worked out on a copy of the collection in memory, and then written in bulk."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from operator import itemgetter
from sys import intern
from typing import Any, TypeVar

from pydantic import BaseModel
from pydantic_core import to_json
from sqlalchemy import JSON, Column, Dialect, Executable, Table, select

from steward.cellar.collection import derived, journal
from steward.cellar.collection.editor import Editor, Record, columns_of
from steward.cellar.collection.journal import Step
from steward.cellar.tables import (
    cellars,
    listings,
    locations,
    movements,
    orders,
    photos,
    tastings,
    wineries,
    wines,
)
from steward.core.calls.call import Call
from steward.core.storage.database import Transaction

# Each comes after those that it refers to.
TABLES = (wineries, cellars, wines, movements, orders, tastings, locations, listings)
BATCH_SIZE = 1000
PLANS_WITHOUT_LOCK = 3

P = TypeVar("P")
R = TypeVar("R", bound=BaseModel)


@dataclass
class Bulk:
    """What a draft comes to."""

    inserts: list[tuple[str, list[Any]]]
    writes: list[tuple[Executable, list[Record]]]
    """The updates, and then the deletes."""
    steps: str

    def save(self, tx: Transaction, summary: str, undoes: str | None = None) -> str:
        for sql, rows in self.inserts:
            for start in range(0, len(rows), BATCH_SIZE):
                tx.stop_if_abandoned()
                tx.connection.exec_driver_sql(sql, rows[start : start + BATCH_SIZE])
        for statement, rows in self.writes:
            for start in range(0, len(rows), BATCH_SIZE):
                tx.execute(statement, rows[start : start + BATCH_SIZE])
        return journal.record(tx, summary, self.steps, undoes)


class _Index:
    def __init__(self, names: tuple[str, ...], rows: Iterable[Record]) -> None:
        self.key: Callable[[Any], object] = itemgetter(*names)
        self.groups: dict[object, list[Record]] = defaultdict(list)
        for row in rows:
            self.groups[self.key(row)].append(row)


class Draft(Editor):
    """Once it is made, it needs no transaction."""

    def __init__(self, tx: Transaction) -> None:
        super().__init__(tx.owner)
        self.version = journal.version(tx)
        self._dialect = tx.connection.dialect
        self._sources: dict[object, Record] = {}
        self._rows = {
            table: {row["id"]: self._sharing(row) for row in _copied(tx, table)} for table in TABLES
        }
        # A draft alters no photo, and need only know which wines have one.
        self._rows[photos] = {row.id: row._asdict() for row in tx.all(select(*photos.c["id", "wine_id"]))}
        self._indexes: dict[Table, dict[tuple[str, ...], _Index]] = {table: {} for table in self._rows}
        # What each touched row had in the columns that were altered. None for a new row.
        self._before: dict[Table, dict[str, Record | None]] = {table: {} for table in TABLES}
        self._touched_wines: set[str] = set()

    def rows(self, table: Table, **equal: object) -> list[Record]:
        rows = self._rows[table]
        if not equal:
            return list(rows.values())
        if "id" in equal:
            return [row] if (row := rows.get(str(equal["id"]))) else []
        index = self._index(table, *equal)
        return list(index.groups.get(index.key(equal), ()))

    def row(self, table: Table, row_id: str) -> Record:
        return self._rows[table][row_id]

    def delete(self, table: Table, row_id: str) -> None:
        row = self._rows[table].pop(row_id)
        for index in self._indexes[table].values():
            index.groups[index.key(row)].remove(row)
        if (before := self._before[table].pop(row_id, {})) is not None:
            self._before[table][row_id] = row | before
        self._touch(table, row)

    @property
    def changes_anything(self) -> bool:
        return any(map(self._added, TABLES)) or any(self._other_steps())

    def check(self) -> None:
        """Refuse what `Change.finish` would. A new wine has only the bottles that it was given."""
        for wine_id in (touched := self._touched_wines & self._rows[wines].keys()):
            if self._before[wines].get(wine_id, {}) is not None:
                self._derive(wine_id, derived.tallies(self.wine(wine_id), self._parts(wine_id)))
        counts = Counter(map(itemgetter("identity"), self._rows[wines].values()))
        for identity in {self._rows[wines][wine_id]["identity"] for wine_id in touched}:
            if counts[identity] > 1:
                namesakes = self.rows(wines, identity=identity)
                derived.refuse_duplicates([self.wine(each["id"]) for each in namesakes])

    def in_bulk(self) -> Bulk:
        """Of a draft that is checked, and changes something."""
        for wine in map(self.wine, self._touched_wines & self._rows[wines].keys()):
            self._derive(wine.id, derived.columns(wine, self._parts(wine.id)))
        for indexes in self._indexes.values():
            indexes.clear()
        inserts, steps = [], []
        for table in TABLES:
            if rows := self._added(table):
                columns = _filled_columns(table, rows)
                inserts.append(_insertion(table, columns, self._dialect))
                steps.append(journal.bulk_step(table, columns))
        writes = [*self._updates(), *self._deletes()]
        return Bulk(inserts, writes, journal.as_json(chain(steps, self._other_steps())))

    def _added(self, table: Table) -> list[Record]:
        rows = self._rows[table]
        return [rows[row_id] for row_id, before in self._before[table].items() if before is None]

    def _updates(self) -> Iterator[tuple[Executable, list[Record]]]:
        for table in TABLES:
            by_columns: dict[frozenset[str], list[Record]] = defaultdict(list)
            for row_id, before in self._before[table].items():
                if before is not None and (row := self._rows[table].get(row_id)):
                    altered = {name: row[name] for name in before}
                    by_columns[frozenset(before)].append({"row_id": row_id, **altered})
            yield from ((journal.statements(table).update, alike) for alike in by_columns.values())

    def _deletes(self) -> Iterator[tuple[Executable, list[Record]]]:
        for table in reversed(TABLES):
            gone = self._before[table].keys() - self._rows[table].keys()
            yield journal.statements(table).delete, [{"row_id": row_id} for row_id in gone]

    def _add(self, table: Table, row: Record) -> None:
        self._rows[table][row["id"]] = self._sharing(row)
        self._before[table][row["id"]] = None
        for index in self._indexes[table].values():
            index.groups[index.key(row)].append(row)
        self._touch(table, row)

    def _alter(self, table: Table, row: Record, altered: Record) -> None:
        if "wine_id" in altered:
            self._touch(table, row)
        if (before := self._before[table].setdefault(row["id"], {})) is not None:
            before |= {name: row[name] for name in altered if name not in before}
        moved = [index for names, index in self._indexes[table].items() if altered.keys() & names]
        for index in moved:
            index.groups[index.key(row)].remove(row)
        row |= altered
        for index in moved:
            index.groups[index.key(row)].append(row)
        self._touch(table, row)

    def _index(self, table: Table, *names: str) -> _Index:
        if (index := self._indexes[table].get(names)) is None:
            index = self._indexes[table][names] = _Index(names, self._rows[table].values())
        return index

    def _sharing(self, row: Record) -> Record:
        """Most wines have the same few `sources`, which would take more memory than all else."""
        if sources := row.get("sources"):
            row["sources"] = self._sources.setdefault(to_json(sources), sources)
        return row

    def _parts(self, wine_id: str) -> derived.Parts:
        return derived.parts_in(lambda table: self._index(table, "wine_id").groups.get(wine_id, ()))

    def _derive(self, wine_id: str, values: Record) -> None:
        row = self._rows[wines][wine_id]
        if altered := {name: value for name, value in values.items() if row[name] != value}:
            self._alter(wines, row, altered)

    def _touch(self, table: Table, row: Record) -> None:
        if wine_id := row["id"] if table is wines else row.get("wine_id"):
            self._touched_wines.add(wine_id)

    def _other_steps(self) -> Iterator[Step]:
        """One for each row that was altered or deleted, in the order of the writes."""
        for table in TABLES:
            for row_id, before in self._before[table].items():
                if before is None or (row := self._rows[table].get(row_id)) is None:
                    continue
                if names := [name for name in before.keys() - derived.of(table) if before[name] != row[name]]:
                    yield journal.step(
                        table, row, *({name: each[name] for name in names} for each in (before, row))
                    )
        for table in reversed(TABLES):
            for row_id, before in self._before[table].items():
                if before and row_id not in self._rows[table]:
                    yield journal.step(table, before, before, None)


class _OutdatedError(Exception):
    """The collection has changed since the plan was made."""


async def planned(call: Call, plan: Callable[[Draft], P]) -> tuple[P, str | None]:
    """With the version of the collection that it holds for."""
    draft = await call.read(Draft)
    return await call.compute(plan, draft), draft.version


async def commit(call: Call, plan: Callable[[Draft], P], save: Callable[[Transaction, P], R]) -> R:
    """Plan without the lock, and save with it. If the collection has changed in between, plan again."""

    def save_if_current(tx: Transaction, ready: P, version: str | None) -> R:
        if version != journal.version(tx):
            raise _OutdatedError
        return save(tx, ready)

    for _attempt in range(PLANS_WITHOUT_LOCK):
        with suppress(_OutdatedError):
            return await call.commit(save_if_current, *await planned(call, plan))
    # A steady stream of the user's own writes must not keep it out for good.
    return await call.commit(lambda tx: save(tx, plan(Draft(tx))))


def _filled_columns(table: Table, rows: list[Record]) -> dict[str, tuple[Any, ...]]:
    names = columns_of(table)
    columns = zip(names, zip(*map(itemgetter(*names), rows), strict=True), strict=True)
    return {name: values for name, values in columns if any(each is not None for each in values)}


def _insertion(table: Table, columns: dict[str, tuple[Any, ...]], dialect: Dialect) -> tuple[str, list[Any]]:
    """The SQL and its rows, as the driver takes them. SQLAlchemy would work that out under the lock, and
    take longer for it than the database does for the writing."""
    insert = table.insert().inline().compile(dialect=dialect, column_keys=list(columns))
    names = insert.positiontup or list(columns)
    rows = zip(*(_bound(table.c[name], columns[name], dialect) for name in names), strict=True)
    return str(insert), [row if insert.positional else dict(zip(names, row, strict=True)) for row in rows]


def _bound(column: Column[Any], values: Iterable[Any], dialect: Dialect) -> Iterable[Any]:
    if isinstance(column.type, JSON):
        return (intern(to_json(each, ensure_ascii=True).decode()) for each in values)
    convert = column.type.dialect_impl(dialect).bind_processor(dialect)
    return map(lru_cache(convert), values) if convert else values


def _copied(tx: Transaction, table: Table) -> Iterator[Record]:
    return (dict(zip(columns_of(table), row, strict=True)) for row in tx.execute(journal.selecting(table)))
