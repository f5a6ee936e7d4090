"""The journal. Every write goes through a `Change`, which keeps what is needed to take it back."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import cache
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python
from sqlalchemy import Executable, Table, bindparam, select

from steward.cellar.collection import derived
from steward.cellar.tables import changes, wineries, wines
from steward.core import clock
from steward.core.storage.database import Row, Transaction
from steward.core.storage.ownership import new_id

KEPT_FOR = timedelta(days=90)

NEWEST_FIRST = select(changes).order_by(changes.c.created_at.desc())
_FORGET_OLD = changes.delete().where(changes.c.created_at < bindparam("before"))


class Step(NamedTuple):
    """One row's values before and after. None means that the row was not there."""

    table: str
    id: str
    wine_id: str | None
    before: dict[str, Any] | None
    after: dict[str, Any] | None


class _Statements(NamedTuple):
    insert: Executable
    select: Executable
    update: Executable
    delete: Executable


class Change:
    def __init__(self, tx: Transaction) -> None:
        self.tx = tx
        self._steps: list[Step] = []
        self._moment = clock.now()

    def insert(self, table: Table, **values: Any) -> str:
        row = _blank(table) | {"id": new_id(), "created_at": self._next_moment()}
        if table is wines:
            row["updated_at"] = row["created_at"]
        row |= values
        self.tx.execute(_statements(table).insert, row)
        self._note(table, row, None, row)
        return str(row["id"])

    def update(self, table: Table, row_id: str, /, **values: Any) -> None:
        row = _values(self.tx.execute(_statements(table).select, {"row_id": row_id}).one())
        if altered := {name: value for name, value in values.items() if row[name] != value}:
            if table is wines:
                altered.setdefault("updated_at", self._next_moment())
            self.tx.execute(_statements(table).update, {"row_id": row_id, **altered})
            self._note(table, row, {name: row[name] for name in altered}, altered)

    def delete(self, table: Table, row_id: str) -> None:
        row = _values(self.tx.execute(_statements(table).delete, {"row_id": row_id}).one())
        self._note(table, row, row, None)

    def finish(self, summary: str, undoes: str | None = None) -> str | None:
        """Bring derived columns up to date, and return the change's id: None if it did nothing."""
        if not self._steps:
            return None
        derived.refresh(self.tx, self._touched_wines())
        self.tx.execute(_FORGET_OLD, {"before": self._moment - KEPT_FOR})
        entry = {"summary": summary, "undone": False, "undoes": undoes, "steps": as_json(self._steps)}
        change_id = new_id()
        self.tx.insert(changes, [{"id": change_id, "created_at": self._next_moment(), **entry}])
        return change_id

    def _note(
        self,
        table: Table,
        row: Mapping[str, Any],
        before: dict[str, Any] | None,
        after: dict[str, Any] | None,
    ) -> None:
        wine_id = row["id"] if table is wines else row.get("wine_id")
        self._steps.append(Step(table.name, row["id"], wine_id, before, after))

    def _touched_wines(self) -> set[str]:
        touched = {step.wine_id for step in self._steps}
        for step in self._steps:
            if step.before and step.after:
                touched.add(step.after.get("wine_id"))
                if step.table == wineries.name:
                    touched.update(self.tx.scalars(select(wines.c.id).where(wines.c.winery_id == step.id)))
        return {wine_id for wine_id in touched if wine_id}

    def _next_moment(self) -> datetime:
        """Rows are ordered by age, so no two may share a moment, however coarse the clock."""
        self._moment = max(clock.now(), self._moment + timedelta(microseconds=1))
        return self._moment


def find(tx: Transaction, table: Table, row_id: str) -> Row | None:
    return tx.first(_statements(table).select, {"row_id": row_id})


def as_json(value: Any) -> Any:
    return to_jsonable_python(value, bytes_mode="base64")


@cache
def _statements(table: Table) -> _Statements:
    """Built once: an import runs them for thousands of rows."""
    this = table.c.id == bindparam("row_id")
    return _Statements(
        table.insert().inline(),
        select(table).where(this),
        table.update().where(this),
        table.delete().where(this).returning(table),
    )


@cache
def _blank(table: Table) -> dict[str, Any]:
    # A column's name is of a subclass of str, which pydantic is slow to write as JSON.
    return {str(column.name): None for column in table.columns if column.default is None}


def _values(row: Row) -> dict[str, Any]:
    return {name: value for name, value in row._asdict().items() if name != "owner_id"}
