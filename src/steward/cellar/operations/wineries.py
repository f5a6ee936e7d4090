"""Wineries."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field
from sqlalchemy import func, select

from steward.cellar import names
from steward.cellar.collection import lookup, records
from steward.cellar.collection.journal import Change
from steward.cellar.fields import Limit, Name, Prose
from steward.cellar.knowledge import regions
from steward.cellar.results import Changed, WineSummary, wine_fields
from steward.cellar.tables import wineries, wines
from steward.cellar.wine import identity_of
from steward.core.calls import paging
from steward.core.calls.call import Call
from steward.core.calls.models import Input, Result
from steward.core.calls.operation import SPREAD, Operation
from steward.core.errors import StewardError
from steward.core.storage.database import Row, Transaction

WINES_ON_A_PAGE = 25

WineryId = Annotated[Name, Field(description="Its id or name.")]

_OWN = wines.c.winery_id == wineries.c.id
_WINERIES = select(
    wineries,
    select(func.count(wines.c.id)).where(_OWN).scalar_subquery().label("wine_count"),
    select(func.coalesce(func.sum(wines.c.quantity), 0)).where(_OWN).scalar_subquery().label("bottles"),
).order_by(wineries.c.key)


class WineryFields(Input):
    country: Name | None = Field(None, description="Name or code.")
    region: Name | None = Field(None, description="Its region.")
    notes: Prose | None = Field(None, description="Free text.")

    def columns(self) -> dict[str, Any]:
        given = self.model_dump(exclude_unset=True)
        return given | {"country": regions.country_name(self.country)} if self.country else given


class Winery(Result):
    id: str
    name: str
    country: str | None
    region: str | None
    notes: str | None
    wine_count: int
    bottles: int


class ChangedWinery(Changed, Winery):
    pass


class WineryDetails(Winery):
    wines: list[WineSummary]
    next_cursor: str | None


class WineryList(Result):
    wineries: list[Winery]
    total: int
    next_cursor: str | None


def list_wineries(
    call: Call,
    search: Annotated[Name | None, Field(description="Part of a name.")] = None,
    limit: Limit = 50,
    cursor: paging.Cursor = None,
) -> WineryList:
    """The wineries, by name, with their bottles."""
    fits = wineries.c.key.contains(names.key(search or ""), autoescape=True)
    page, next_cursor = paging.page_of_rows(call.tx, _WINERIES.where(fits), Winery, cursor, limit)
    total = call.tx.scalar(select(func.count(wineries.c.id)).where(fits))
    return WineryList(wineries=page, total=total, next_cursor=next_cursor)


def get_winery(call: Call, id: WineryId, cursor: paging.Cursor = None) -> WineryDetails:
    """A winery and its wines."""
    winery, offset = _get(call.tx, id), paging.offset_of(cursor)
    rows = lookup.fetch(call.tx, _wines_of(winery).offset(offset).limit(WINES_ON_A_PAGE + 1))
    page, next_cursor = paging.page_of(
        [WineSummary(**wine_fields(row)) for row in rows], offset, WINES_ON_A_PAGE
    )
    return WineryDetails(**winery._mapping, wines=page, next_cursor=next_cursor)


def add_winery(
    call: Call, name: Annotated[Name, Field(description="Its name.")], about: Annotated[WineryFields, SPREAD]
) -> ChangedWinery:
    """Create a winery, as add_wine does."""
    change = Change(call.tx)
    winery_id = change.insert(wineries, **lookup.free_name(call.tx, wineries, name), **about.columns())
    return _changed(change, winery_id, f"Created the winery {name}.")


def update_winery(
    call: Call,
    id: WineryId,
    about: Annotated[WineryFields, SPREAD],
    name: Annotated[Name | None, Field(description="A new name.")] = None,
) -> ChangedWinery:
    """Rename or edit a winery. Null clears a field."""
    winery, change = _get(call.tx, id), Change(call.tx)
    renamed = lookup.free_name(call.tx, wineries, name, winery.id) if name else {}
    change.update(wineries, winery.id, **renamed, **about.columns())
    return _changed(change, winery.id, f"Edited the winery {winery.name}.")


def merge_wineries(
    call: Call, id: WineryId, into: Annotated[Name, Field(description="The winery to keep.")]
) -> ChangedWinery:
    """Merge a duplicate winery into another. Wines that then are the same are merged too."""
    duplicate, kept, change = _get(call.tx, id), _get(call.tx, into, "into"), Change(call.tx)
    if duplicate.id == kept.id:
        raise StewardError(
            "VALIDATION_ERROR", "Both are the same winery.", "Name two different ones.", field="into"
        )
    for wine in lookup.fetch(call.tx, _wines_of(duplicate)):
        moved = replace(wine, winery=kept.name)
        if twin := lookup.duplicate_of(call.tx, moved):
            records.merge(change, wine, twin)
            wine = twin
        if wine.winery_id in (None, duplicate.id):
            change.update(wines, wine.id, winery_id=kept.id, identity=identity_of(moved))
    change.update(
        wineries,
        kept.id,
        **{field: getattr(kept, field) or getattr(duplicate, field) for field in WineryFields.model_fields},
    )
    change.delete(wineries, duplicate.id)
    return _changed(change, kept.id, f"Merged the winery {duplicate.name} into {kept.name}.")


def _get(tx: Transaction, reference: str, field: str = "id") -> Row:
    return tx.execute(_WINERIES.where(wineries.c.id == lookup.winery(tx, reference, field).id)).one()


def _wines_of(winery: Row) -> Any:
    return lookup.WINES.where(wines.c.winery_id == winery.id).order_by(wines.c.created_at.desc())


def _changed(change: Change, winery_id: str, summary: str) -> ChangedWinery:
    change_id = change.finish(summary)
    return ChangedWinery(**_get(change.tx, winery_id)._mapping, change_id=change_id)


OPERATIONS = [
    Operation(list_wineries, "reads", "List wineries"),
    Operation(get_winery, "reads", "Show a winery"),
    Operation(add_winery, "adds", "Create a winery", idempotent=True),
    Operation(update_winery, "changes", "Edit a winery", idempotent=True),
    Operation(merge_wineries, "changes", "Merge two wineries", idempotent=True),
]
