"""Cellars, and how full they are."""

from collections import Counter
from math import prod
from typing import Annotated, Any

from pydantic import Field
from sqlalchemy import func, select

from steward.cellar.collection import lookup, places
from steward.cellar.collection.journal import Change
from steward.cellar.collection.places import Coordinate
from steward.cellar.fields import Count, Name
from steward.cellar.results import Changed, Location
from steward.cellar.tables import cellars, locations, wines
from steward.core.calls import paging
from steward.core.calls.call import Call
from steward.core.calls.models import Input, Result
from steward.core.calls.operation import SPREAD, Operation
from steward.core.errors import StewardError
from steward.core.storage.database import Row, Transaction

PAGE = 100

CellarId = Annotated[Name, Field(description="Its id or name.")]


class Layout(Input):
    shelves: Coordinate | None = Field(None, description="How many.")
    rows: Coordinate | None = Field(None, description="Per shelf.")
    columns: Coordinate | None = Field(None, description="Per row.")
    capacity: Count | None = Field(None, description="Default: its slots.")
    slot_capacity: Count | None = Field(None, description="Bottles per slot; default 1.")


class Cellar(Result):
    id: str
    name: str
    shelves: int | None
    rows: int | None
    columns: int | None
    capacity: int | None
    slot_capacity: int
    bottles: int
    free: int | None


class ChangedCellar(Changed, Cellar):
    pass


class CellarList(Result):
    cellars: list[Cellar]
    bottles_in_bins: int
    unplaced: int
    next_cursor: str | None


class Occupant(Location):
    wine_id: str
    wine: str


class CellarContents(Cellar):
    wine_locations: list[Occupant]
    next_cursor: str | None


def add_cellar(
    call: Call, name: Annotated[Name, Field(description="Its name.")], layout: Annotated[Layout, SPREAD]
) -> ChangedCellar:
    """Create a cellar, fridge or rack."""
    change = Change(call.tx)
    cellar_id = change.insert(cellars, **lookup.free_name(call.tx, cellars, name), **layout.model_dump())
    return _changed(change, cellar_id, f"Created the cellar {name}.")


def update_cellar(
    call: Call,
    id: CellarId,
    layout: Annotated[Layout, SPREAD],
    name: Annotated[Name | None, Field(description="A new name.")] = None,
) -> ChangedCellar:
    """Rename or resize a cellar."""
    cellar, change = lookup.cellar(call.tx, id), Change(call.tx)
    values = layout.model_dump(exclude_unset=True) | (
        lookup.free_name(call.tx, cellars, name, cellar.id) if name else {}
    )
    places.check_fits(cellar._asdict() | values, places.extent(call.tx, cellar.id), resizing=True)
    depth, fullest = places.slot_capacity(cellar._asdict() | values), _fullest_slot(call.tx, cellar)
    was_open = not places.has_slot_capacity(cellar._asdict())
    if was_open and not layout.slot_capacity:
        # Its first size must not make the slots too small for what is in them.
        if places.has_slot_capacity(cellar._asdict() | values) and depth < fullest:
            values["slot_capacity"] = fullest
    elif depth < fullest and (was_open or depth < places.slot_capacity(cellar._asdict())):
        raise StewardError(
            "CONFLICT",
            f"A slot of {cellar.name} holds {fullest} bottles.",
            "Move some first.",
            field="slot_capacity",
        )
    change.update(cellars, cellar.id, **values)
    return _changed(change, cellar.id, f"Edited the cellar {cellar.name}.")


def delete_cellar(call: Call, id: CellarId) -> Changed:
    """Delete a cellar. Its bottles stay in stock, without a place."""
    cellar, change = lookup.cellar(call.tx, id), Change(call.tx)
    for location_id in call.tx.scalars(select(locations.c.id).where(locations.c.cellar_id == cellar.id)):
        change.delete(locations, location_id)
    change.delete(cellars, cellar.id)
    return Changed(change_id=change.finish(f"Deleted the cellar {cellar.name}."))


def list_cellars(call: Call, cursor: paging.Cursor = None) -> CellarList:
    """The cellars, with how full each is."""
    held, offset = bottles_by_cellar(call.tx), paging.offset_of(cursor)
    rows = call.tx.all(select(cellars).order_by(cellars.c.key).offset(offset).limit(PAGE + 1))
    page, next_cursor = paging.page_of(
        [Cellar(**occupancy(call.tx, row, held)) for row in rows], offset, PAGE
    )
    in_stock = call.tx.scalar(select(func.sum(wines.c.quantity))) or 0
    return CellarList(
        cellars=page, bottles_in_bins=held[None], unplaced=in_stock - held.total(), next_cursor=next_cursor
    )


def get_cellar(call: Call, id: CellarId, cursor: paging.Cursor = None) -> CellarContents:
    """What lies where in a cellar, slot by slot."""
    cellar, offset = lookup.cellar(call.tx, id), paging.offset_of(cursor)
    by_slot = [*(locations.c[axis].nulls_last() for axis in places.AXES), locations.c.created_at]
    inside = places.LOCATIONS.where(locations.c.cellar_id == cellar.id).order_by(None).order_by(*by_slot)
    rows = call.tx.all(inside.offset(offset).limit(PAGE + 1))
    occupants = [
        Occupant(**dict(places.as_location(row)), wine_id=wine.id, wine=wine.label)
        for row, wine in zip(rows, lookup.several(call.tx, [row.wine_id for row in rows]), strict=True)
    ]
    page, next_cursor = paging.page_of(occupants, offset, PAGE)
    return CellarContents(
        **occupancy(call.tx, cellar, bottles_by_cellar(call.tx)), wine_locations=page, next_cursor=next_cursor
    )


def bottles_by_cellar(tx: Transaction) -> Counter[str | None]:
    sums = select(locations.c.cellar_id, func.sum(locations.c.quantity)).group_by(locations.c.cellar_id)
    return Counter({row[0]: row[1] for row in tx.all(sums)})


def occupancy(tx: Transaction, cellar: Row, held: Counter[str | None]) -> dict[str, Any]:
    is_open = not places.has_slot_capacity(cellar._asdict())
    depth = max(1, _fullest_slot(tx, cellar)) if is_open else places.slot_capacity(cellar._asdict())
    capacity = (
        cellar.capacity or depth * prod(getattr(cellar, size) or 0 for size in places.AXES.values()) or None
    )
    # A slot that was overfilled before slots had a capacity takes no room from the others.
    excess = (
        sum(max(0, each.quantity - depth) for each in places.slots_in_use(tx, cellar.id))
        if not cellar.capacity
        else 0
    )
    free = capacity and max(0, capacity - held[cellar.id] + excess)
    return cellar._asdict() | {
        "capacity": capacity,
        "slot_capacity": depth,
        "bottles": held[cellar.id],
        "free": free,
    }


def _fullest_slot(tx: Transaction, cellar: Row) -> int:
    return max((each.quantity for each in places.slots_in_use(tx, cellar.id)), default=0)


def _changed(change: Change, cellar_id: str, summary: str) -> ChangedCellar:
    cellar = lookup.cellar(change.tx, cellar_id)
    return ChangedCellar(
        **occupancy(change.tx, cellar, bottles_by_cellar(change.tx)), change_id=change.finish(summary)
    )


OPERATIONS = [
    Operation(add_cellar, "adds", "Create a cellar", idempotent=True),
    Operation(update_cellar, "changes", "Rename or resize a cellar", idempotent=True),
    Operation(delete_cellar, "changes"),
    Operation(list_cellars, "reads", "List cellars"),
    Operation(get_cellar, "reads", "Show a cellar"),
]
