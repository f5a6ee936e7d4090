"""The journal. Every write goes through a `Change`, which keeps what is needed to take it back."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from functools import cache
from typing import NamedTuple

from pydantic_core import to_json
from sqlalchemy import Executable, Table, bindparam, func, select
from sqlalchemy.types import UserDefinedType

from steward.cellar.collection import derived
from steward.cellar.collection.editor import Editor, Record, columns_of
from steward.cellar.tables import changes, photos, wineries, wines
from steward.core import clock
from steward.core.storage.database import Row, Transaction
from steward.core.storage.ownership import new_id

KEPT_FOR = timedelta(days=90)
ALWAYS_KEPT = 50
PHOTO_DELETIONS_KEPT = 5


class _JsonText(UserDefinedType[str]):
    """JSON that is written out already, so that a large one need not be while the lock is held."""

    cache_ok = True


NEWEST_FIRST = select(changes).order_by(changes.c.sequence.desc().nulls_first(), changes.c.created_at.desc())
_LAST = NEWEST_FIRST.with_only_columns(changes.c.id, changes.c.sequence).limit(1)
_RECORD = changes.insert().inline().values(steps=bindparam("json", type_=_JsonText()), undone=False)


class Step(NamedTuple):
    """One row's values before and after. None means that the row was not there."""

    table: str
    id: str
    wine_id: str | None
    before: Record | None
    after: Record | None


# A server of the first release knows too little to undo this release's changes. This step makes it refuse.
_NO_SUCH_ROW = Step("wines", "", None, None, {})
_MANY = "*"
# A photo's content never changes, and a copy here would outlive the photo.
_NOT_COMPARED = {"id", "created_at", "updated_at", "sources", "content"}


class Statements(NamedTuple):
    insert: Executable
    update: Executable
    delete: Executable


class Change(Editor):
    """It writes each row at once, but for those of a `new_wine`."""

    def __init__(self, tx: Transaction) -> None:
        super().__init__(tx.owner)
        self.tx = tx
        self._steps: list[Step] = []
        self._seen: dict[Table, dict[str, Record]] = defaultdict(dict)
        self._held_back: dict[Table, list[str]] | None = None
        self._up_to_date: set[str] = set()

    def rows(self, table: Table, **equal: object) -> list[Record]:
        found = [
            dict(zip(columns_of(table), row, strict=True))
            for row in self.tx.all(selecting(table, *equal), equal)
        ]
        self._seen[table] |= {row["id"]: row for row in found}
        return found

    def row(self, table: Table, row_id: str) -> Record:
        return self._seen[table].get(row_id) or super().row(table, row_id)

    def delete(self, table: Table, row_id: str) -> None:
        row = self.row(table, row_id)
        self.tx.execute(statements(table).delete, {"row_id": row_id})
        del self._seen[table][row_id]
        self._note(step(table, row, row, None))

    @contextmanager
    def new_wine(self, unused_identity: str | None) -> Iterator[None]:
        """For adding a wine and its first rows, which `rows` does not find meanwhile. They are written at the
        end, with the derived columns. If the wine has the `unused_identity`, `finish` need not look at it."""
        self._held_back = defaultdict(list)
        yield
        held_back, self._held_back = self._held_back, None
        rows = {table: [self._seen[table][row_id] for row_id in ids] for table, ids in held_back.items()}
        (added,) = rows[wines]
        added |= derived.columns(self.wine(added["id"]), derived.parts_in(lambda table: rows.get(table, ())))
        for table, new in rows.items():
            self.tx.insert(table, new)
        if added["identity"] == unused_identity:
            self._up_to_date.add(added["id"])

    def finish(self, summary: str, undoes: str | None = None) -> str | None:
        """Bring derived columns up to date, and return the change's id: None if it did nothing."""
        if not self._steps:
            return None
        outdated = self._touched_wines() - self._up_to_date
        derived.refresh(self.tx, outdated)
        for wine_id in outdated:
            self._seen[wines].pop(wine_id, None)
        holds_photos = any(each.table == photos.name and each.after is None for each in self._steps)
        return record(self.tx, summary, as_json(self._steps), undoes, holds_photos=holds_photos)

    def _add(self, table: Table, row: Record) -> None:
        if self._held_back is None:
            self.tx.execute(statements(table).insert, row)
        else:
            self._held_back[table].append(row["id"])
        self._seen[table][row["id"]] = row
        self._note(step(table, row, None, row))

    def _alter(self, table: Table, row: Record, altered: Record) -> None:
        if not (self._held_back and row["id"] in self._held_back.get(table, ())):
            self.tx.execute(statements(table).update, {"row_id": row["id"], **altered})
        self._seen[table][row["id"]] = row | altered
        self._note(step(table, row, {name: row[name] for name in altered}, altered))

    def _note(self, taken: Step) -> None:
        self._steps.append(taken)
        self._up_to_date -= {taken.wine_id}

    def _touched_wines(self) -> set[str]:
        touched = {each.wine_id for each in self._steps}
        for each in self._steps:
            if each.before and each.after:
                touched.add(each.after.get("wine_id"))
                if each.table == wineries.name:
                    touched.update(self.tx.scalars(select(wines.c.id).where(wines.c.winery_id == each.id)))
        return {wine_id for wine_id in touched if wine_id}


def step(table: Table, row: Record, before: Record | None, after: Record | None) -> Step:
    """Of a new row, it keeps only what shows a later change. What it leaves out of that was None."""
    if before is None:
        after = {name: row[name] for name in _noted(table) if row[name] is not None}
    return Step(
        str(table.name), row["id"], row["id"] if table is wines else row.get("wine_id"), before, after
    )


def bulk_step(table: Table, columns: Mapping[str, Sequence[object]]) -> Step:
    """For many new rows. It has a list for each column, which takes half the room of a step for each row."""
    noted = {name: columns[name] for name in ("id", *_noted(table)) if name in columns}
    return Step(str(table.name), _MANY, None, None, noted)


def steps_of(past: Row) -> list[Step]:
    """One for each row."""
    steps: list[Step] = []
    for each in map(Step._make, past.steps):
        if each.id == _MANY and each.after:
            steps += _row_by_row(each.table, each.after)
        elif each != _NO_SUCH_ROW:
            steps.append(each)
    return steps


def _row_by_row(table: str, columns: Record) -> Iterator[Step]:
    for values in zip(*columns.values(), strict=True):
        row_id = (row := dict(zip(columns, values, strict=True))).pop("id")
        yield Step(table, row_id, row_id if table == wines.name else row.get("wine_id"), None, row)


@cache
def compared(table: Table) -> list[str]:
    """The columns in which a row must be as a change left it, for that change to be undone."""
    return [name for name in columns_of(table) if name not in _NOT_COMPARED | derived.of(table)]


def as_json(steps: Iterable[Step]) -> str:
    return to_json([*steps, _NO_SUCH_ROW], bytes_mode="base64", ensure_ascii=True).decode()


def record(
    tx: Transaction, summary: str, steps: str, undoes: str | None = None, *, holds_photos: bool = False
) -> str:
    """Enter a change whose rows are written, and return its id."""
    change_id, number = new_id(), _last_number(tx) + 1
    entry = {"summary": summary, "undoes": undoes, "json": steps, "holds_photos": holds_photos}
    tx.execute(_RECORD, {"id": change_id, "created_at": clock.now(), "sequence": number, **entry})
    if number % ALWAYS_KEPT == 0:
        _forget_old(tx, number)
    if holds_photos:
        _forget_photos(tx)
    return change_id


def version(tx: Transaction) -> str | None:
    """The last change's id. While it is the same, so is the collection."""
    last: str | None = tx.scalar(_LAST)
    return last


def find(tx: Transaction, change_id: str) -> Row | None:
    return tx.first(selecting(changes, "id"), {"id": change_id})


def _last_number(tx: Transaction) -> int:
    last = tx.first(_LAST)
    if last is None or last.sequence:
        return int(last.sequence) if last else 0
    highest = tx.scalar(select(func.max(changes.c.sequence))) or 0
    unnumbered = tx.scalars(
        select(changes.c.id).where(changes.c.sequence.is_(None)).order_by(changes.c.created_at)
    )
    numbered = [{"row_id": each, "sequence": at} for at, each in enumerate(unnumbered, highest + 1)]
    tx.execute(statements(changes).update, numbered)
    return highest + len(numbered)


def _forget_old(tx: Transaction, number: int) -> None:
    """Age counts from the earliest date of the last changes, so a clock that runs ahead erases nothing."""
    is_recent = changes.c.sequence > number - ALWAYS_KEPT
    before = tx.scalar(select(func.min(changes.c.created_at)).where(is_recent)) - KEPT_FOR
    tx.execute(changes.delete().where(~is_recent, changes.c.created_at < before))


def _forget_photos(tx: Transaction) -> None:
    """Or a deleted photo would take more room here than it did before."""
    for past in tx.all(NEWEST_FIRST.where(changes.c.holds_photos).offset(PHOTO_DELETIONS_KEPT)):
        for each in steps_of(past):
            if each.table == photos.name and each.before:
                each.before.pop("content", None)
        tx.execute(statements(changes).update, {"row_id": past.id, "steps": past.steps, "holds_photos": None})


@cache
def _noted(table: Table) -> list[str]:
    return [*compared(table), "identity"] if table is wines else compared(table)


@cache
def selecting(table: Table, *equal: str) -> Executable:
    matching = (table.c[name] == bindparam(name) for name in equal)
    query = select(*table.c[*columns_of(table)]).where(*matching)
    # To sort by age, a database may pass over the unique index that would find the one row.
    return query if {"id", "key"}.intersection(equal) else query.order_by(table.c.created_at)


@cache
def statements(table: Table) -> Statements:
    this = table.c.id == bindparam("row_id")
    return Statements(table.insert().inline(), table.update().where(this), table.delete().where(this))
