"""A large change, worked out on a copy of the collection in memory, and then written in bulk."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from operator import itemgetter
from sys import intern
from typing import Any, TypeVar

from pydantic import BaseModel
from pydantic_core import to_json
from sqlalchemy import JSON, Executable, Table, bindparam, select

from steward.cellar.collection import derived, journal
from steward.cellar.collection.editor import Editor, Record, columns_of
from steward.cellar.collection.journal import JsonText, Step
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

    writes: list[tuple[Executable, list[Record]]]
    """Each table's inserts and updates, and then all deletes."""
    steps: str

    def save(self, tx: Transaction, summary: str, undoes: str | None = None) -> str:
        # Rows go once they are written, since the journal's entry then needs twice its size in memory.
        while self.writes:
            statement, rows = self.writes.pop(0)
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
        return next(self._steps(), None) is not None

    def check(self) -> None:
        """Refuse what `Change.finish` would. A new wine has only the bottles that it was given."""
        for wine_id in (touched := self._touched_wines & self._rows[wines].keys()):
            if self._before[wines].get(wine_id, {}) is not None:
                self._derive(wine_id, derived.tallies(self.wine(wine_id), self._parts(wine_id)))
        for wine_id in touched:
            if len(namesakes := self.rows(wines, identity=self._rows[wines][wine_id]["identity"])) > 1:
                derived.refuse_duplicates([self.wine(each["id"]) for each in namesakes])

    def in_bulk(self) -> Bulk:
        """Of a draft that is checked, and changes something. This uses it up."""
        for wine in map(self.wine, self._touched_wines & self._rows[wines].keys()):
            self._derive(wine.id, derived.columns(wine, self._parts(wine.id)))
        for indexes in self._indexes.values():
            indexes.clear()
        steps = journal.as_json(self._steps())
        writes: list[tuple[Executable, list[Record]]] = []
        for table in TABLES:
            rows = self._rows[table]
            new = [rows[row_id] for row_id, before in self._before[table].items() if before is None]
            writes.append(_insertion(table, new))
            updates: dict[frozenset[str], list[Record]] = defaultdict(list)
            for row_id, before in self._before[table].items():
                if before is not None and row_id in rows:
                    altered = {name: rows[row_id][name] for name in before}
                    updates[frozenset(before)].append({"row_id": row_id, **altered})
            writes += [(journal.statements(table).update, alike) for alike in updates.values()]
        for table in reversed(TABLES):
            gone = self._before[table].keys() - self._rows[table].keys()
            writes.append((journal.statements(table).delete, [{"row_id": row_id} for row_id in gone]))
        return Bulk(writes, steps)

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

    def _steps(self) -> Iterator[Step]:
        """One for each row, in the order of the writes."""
        for table in TABLES:
            for row_id, before in self._before[table].items():
                if (row := self._rows[table].get(row_id)) is None:
                    continue
                if before is None:
                    yield journal.step(table, row, None, row)
                elif names := [
                    name for name in before if before[name] != row[name] and name not in derived.of(table)
                ]:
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


def _insertion(table: Table, rows: list[Record]) -> tuple[Executable, list[Record]]:
    """Each value takes time under the lock, so the rows lose their empty columns, and their JSON is text."""
    statement = table.insert().inline()
    for name in columns_of(table):
        if all(row[name] is None for row in rows):
            for row in rows:
                del row[name]
        elif isinstance(table.c[name].type, JSON):
            statement = statement.values({name: bindparam(name, type_=JsonText())})
            for row in rows:
                row[name] = intern(to_json(row[name], ensure_ascii=True).decode())
    return statement, rows


def _copied(tx: Transaction, table: Table) -> Iterator[Record]:
    return (dict(zip(columns_of(table), row, strict=True)) for row in tx.execute(journal.selecting(table)))
