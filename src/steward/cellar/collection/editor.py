"""Reading and altering a collection's rows, whether in the database or in a draft."""

from abc import ABC, abstractmethod
from dataclasses import fields
from datetime import datetime, timedelta
from functools import cache
from operator import itemgetter
from typing import Any

from sqlalchemy import Table

from steward.cellar import names
from steward.cellar.tables import wineries, wines
from steward.cellar.wine import Wine
from steward.core import clock
from steward.core.storage.ownership import new_id

Record = dict[str, Any]
"""A row, without its owner."""

TICK = timedelta(microseconds=1)

_WINE_FIELDS = itemgetter(*(field.name for field in fields(Wine)))


class Editor(ABC):
    def __init__(self, owner: str) -> None:
        self._owner = owner
        self._moment = clock.now()

    @abstractmethod
    def rows(self, table: Table, **equal: object) -> list[Record]:
        """Those with these values, the oldest first. Alter them only through `update`."""

    @abstractmethod
    def delete(self, table: Table, row_id: str) -> None: ...

    @abstractmethod
    def _add(self, table: Table, row: Record) -> None: ...

    @abstractmethod
    def _alter(self, table: Table, row: Record, altered: Record) -> None: ...

    def row(self, table: Table, row_id: str) -> Record:
        (found,) = self.rows(table, id=row_id)
        return found

    def named(self, table: Table, reference: str) -> Record | None:
        """A winery or a cellar, by its name or its id."""
        found = self.rows(table, key=names.key(reference)) or self.rows(table, id=reference)
        return next(iter(found), None)

    def wine(self, wine_id: str) -> Wine:
        row = self.row(wines, wine_id)
        winery = row["winery_id"] and self.row(wineries, row["winery_id"])["name"]
        return Wine(*_WINE_FIELDS({**row, "winery": winery, "owner_id": self._owner}))

    def insert(self, table: Table, **values: Any) -> str:
        moment = self._next_moment()
        row = {**_blank(table), "id": new_id(), "created_at": moment, **values}
        if table is wines and not row["updated_at"]:
            row["updated_at"] = moment
        self._add(table, row)
        return str(row["id"])

    def update(self, table: Table, row_id: str, /, **values: Any) -> None:
        row = self.row(table, row_id)
        if altered := {name: value for name, value in values.items() if row[name] != value}:
            if table is wines:
                altered.setdefault("updated_at", self._next_moment())
            self._alter(table, row, altered)

    def come_after(self, moment: datetime) -> None:
        """What is added from here on is younger than that, even if the clock was set back since."""
        self._moment = max(self._moment, moment)

    def _next_moment(self) -> datetime:
        """Rows are ordered by age, so no two may share a moment, however coarse the clock."""
        self._moment += TICK
        return self._moment


@cache
def columns_of(table: Table) -> list[str]:
    # A column's name is of a subclass of str, which pydantic is slow to write as JSON.
    return [str(column.name) for column in table.columns if column.name != "owner_id"]


@cache
def _blank(table: Table) -> Record:
    return {name: getattr(table.c[name].default, "arg", None) for name in columns_of(table)}
