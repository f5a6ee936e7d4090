"""Where bottles lie. A slot (shelf, row and column) holds one wine; a shelf, a row or a bin holds any."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import product
from math import prod
from typing import Annotated, Any

from pydantic import Field, WithJsonSchema
from sqlalchemy import bindparam, func, select

from steward.cellar import names
from steward.cellar.collection import lookup
from steward.cellar.collection.editor import Editor, Record
from steward.cellar.collection.journal import Change
from steward.cellar.fields import Name
from steward.cellar.results import Location
from steward.cellar.tables import cellars, locations
from steward.cellar.wine import Wine
from steward.core.calls.models import Input
from steward.core.errors import StewardError
from steward.core.i18n.messages import by_audience, joined
from steward.core.storage.database import Row, Transaction
from steward.core.text import counted

AXES = {"shelf": "shelves", "row": "rows", "column": "columns"}
"""Each coordinate, and the cellar's count of it."""

Coordinate = Annotated[int, Field(ge=1, le=1000), WithJsonSchema({"type": "integer"})]

LOCATIONS = (
    select(locations, cellars.c.name.label("cellar"))
    .outerjoin(cellars, cellars.c.id == locations.c.cellar_id)
    .order_by(locations.c.created_at)
)
_OF_WINE = LOCATIONS.where(locations.c.wine_id == bindparam("wine"))
_SLOT = [locations.c[name] for name in ("cellar_id", *AXES)]


class Place(Input):
    cellar: Name | None = Field(None, description="Name or id; created if new.")
    shelf: Coordinate | None = Field(None, description="From 1.")
    row: Coordinate | None = Field(None, description="From 1.")
    column: Coordinate | None = Field(None, description="From 1.")
    bin: Name | None = Field(None, description="Or a free-text place.")

    @property
    def is_given(self) -> bool:
        return any(getattr(self, name) for name in Place.model_fields)

    @property
    def is_slot(self) -> bool:
        return bool(self.shelf and self.row and self.column)


def of_wine(tx: Transaction, wine_id: str) -> list[Location]:
    return [as_location(row) for row in tx.all(_OF_WINE, {"wine": wine_id})]


def held(change: Editor, wine_id: str) -> list[Location]:
    """`of_wine`, in the midst of a change."""
    return [_location(change, row) for row in change.rows(locations, wine_id=wine_id)]


def by_wine(tx: Transaction) -> dict[str, list[Location]]:
    found = defaultdict(list)
    for row in tx.all(LOCATIONS):
        found[row.wine_id].append(as_location(row))
    return found


def as_location(row: Row) -> Location:
    return Location(**row._mapping, place=in_words(row._asdict()))


def in_words(place: Mapping[str, Any]) -> str:
    parts = [place["cellar"], *(f"{axis} {place[axis]}" for axis in AXES if place[axis]), place["bin"]]
    return ", ".join(part for part in parts if part)


def slot_capacity(cellar: Mapping[str, Any]) -> int:
    """As stated, or else what the cellar's capacity comes to for each slot."""
    slots = prod(cellar[size] or 0 for size in AXES.values())
    return int(
        cellar["slot_capacity"] or (-(-cellar["capacity"] // slots) if cellar["capacity"] and slots else 1)
    )


def slots_in_use(tx: Transaction, cellar_id: str) -> list[Row]:
    return list(
        tx.all(
            select(locations).where(
                locations.c.cellar_id == cellar_id, *(part.is_not(None) for part in _SLOT)
            )
        )
    )


def has_slot_capacity(cellar: Mapping[str, Any]) -> bool:
    """A cellar that was only named may have boxes for slots, so they hold whatever is put there."""
    return bool(cellar["slot_capacity"] or all(cellar[size] for size in AXES.values()))


def put(change: Editor, wine_id: str, place: Place, quantity: int) -> None:
    cellar = _cellar(change, place)
    spot = {"cellar_id": cellar and cellar["id"], **{axis: getattr(place, axis) for axis in AXES}}
    if cellar:
        check_fits(cellar, spot)
    if cellar and place.is_slot:
        there = change.rows(locations, **spot)
        if taken := next((each for each in there if each["wine_id"] != wine_id), None):
            raise StewardError(
                "CONFLICT",
                f"{_location(change, taken).place} holds {change.wine(taken['wine_id']).label}.",
                "Move that first, or choose another slot.",
            )
        needed, room = quantity + sum(each["quantity"] for each in there), slot_capacity(cellar)
        if needed > room and has_slot_capacity(cellar):
            raise StewardError(
                "CONFLICT",
                f"A slot of {cellar['name']} holds {counted(room, 'bottle')}, "
                f"and this one would have {needed}.",
                "Use next_free to spread them, or raise slot_capacity with update_cellar.",
                page="Put them in the next free slots, or give the rack deeper slots.",
                terminal="Give the rack deeper slots on its page, in steward serve.",
                field="quantity",
            )
    change.insert(locations, wine_id=wine_id, **spot, bin=place.bin, quantity=quantity)
    combine(change, wine_id)


def put_in_free_slots(change: Change, wine_id: str, place: Place, quantity: int) -> None:
    """Shelf by shelf and row by row, within the shelf, row or column that `place` names."""
    cellar = lookup.cellar(change.tx, place.cellar or _only_cellar(change)["id"], "cellar")
    room = slot_capacity(cellar._asdict())
    used: dict[tuple[int, ...], Row] = {
        (each.shelf, each.row, each.column): each for each in slots_in_use(change.tx, cellar.id)
    }
    reach = [
        [
            number
            for number in range(1, (getattr(cellar, size) or 0) + 1)
            if getattr(place, axis) in (None, number)
        ]
        for axis, size in AXES.items()
    ]
    left = quantity
    for slot in product(*reach):
        there = used.get(slot)
        space = room if there is None else room - there.quantity if there.wine_id == wine_id else 0
        if (count := min(left, space)) > 0:
            spot = dict(zip(AXES, slot, strict=True))
            change.insert(locations, wine_id=wine_id, cellar_id=cellar.id, **spot, quantity=count)
            if not (left := left - count):
                combine(change, wine_id)
                return
    raise StewardError(
        "CONFLICT",
        f"{cellar.name} has free slots there for {counted(quantity - left, 'bottle')}, not for {quantity}.",
        "Place fewer, or give it more shelves, rows and columns.",
        field="quantity",
    )


def free(change: Editor, wine: Wine, quantity: int, location_id: str | None = None) -> list[Location]:
    """Take up to `quantity` bottles from one of a wine's places, or from those that were filled first."""
    freed = []
    for location in [at(change, wine, location_id, quantity)] if location_id else held(change, wine.id):
        if taken := min(quantity, location.quantity):
            quantity -= taken
            freed.append(location.model_copy(update={"quantity": taken}))
            if taken == location.quantity:
                change.delete(locations, location.id)
            else:
                change.update(locations, location.id, quantity=location.quantity - taken)
    return freed


def at(change: Editor, wine: Wine, location_id: str, at_least: int, field: str = "location_id") -> Location:
    located = held(change, wine.id)
    location = next((each for each in located if each.id == location_id), None)
    if location is None:
        raise StewardError("NOT_FOUND", f"{wine.label} has no such location.", offered(located), field=field)
    if location.quantity < at_least:
        raise StewardError(
            "CONFLICT",
            f"{location.place} holds only {counted(location.quantity, 'bottle')} of it.",
            "Take fewer from there.",
            field="quantity",
        )
    return location


def offered(located: list[Location]) -> str:
    listed = (lookup.with_id(f"{each.quantity} in {each.place}", each.id) for each in located[:20])
    whole = joined("Its bottles: ", joined(*listed, separator="; "), ".", separator="")
    return whole if located else "None of its bottles has a place."


def combine(change: Editor, wine_id: str) -> None:
    """Leave one row for each place that the wine lies in."""
    first: dict[object, str] = {}
    located = change.rows(locations, wine_id=wine_id)
    for each in located if len(located) > 1 else []:
        spot = (*(each[part.name] for part in _SLOT), names.key(each["bin"] or ""))
        if (kept := first.setdefault(spot, each["id"])) != each["id"]:
            change.update(
                locations, kept, quantity=change.row(locations, kept)["quantity"] + each["quantity"]
            )
            change.delete(locations, each["id"])


def check_fits(cellar: Mapping[str, Any], spot: Mapping[str, Any], *, resizing: bool = False) -> None:
    for axis, size in AXES.items():
        if cellar[size] and (spot[axis] or 0) > cellar[size]:
            raise StewardError(
                "CONFLICT",
                f"{cellar['name']} has {counted(cellar[size], axis, size)}, so no bottle can lie in {axis} "
                f"{spot[axis]}.",
                "Move those bottles first." if resizing else f"Choose another place, or give it more {size}.",
                field=size if resizing else axis,
            )


def check_all(tx: Transaction) -> None:
    """What `put` checks, for rows that come back by another way."""
    is_slot = (part.is_not(None) for part in _SLOT)
    if tx.first(
        select(*_SLOT).where(*is_slot).group_by(*_SLOT).having(func.count(locations.c.wine_id.distinct()) > 1)
    ):
        raise StewardError("CONFLICT", "A slot would hold two wines.", "Move one of them first.")
    for cellar in tx.all(select(cellars)):
        check_fits(cellar._asdict(), extent(tx, cellar.id))


def extent(tx: Transaction, cellar_id: str) -> dict[str, Any]:
    highest = select(*(func.max(locations.c[axis]).label(axis) for axis in AXES))
    return tx.execute(highest.where(locations.c.cellar_id == cellar_id)).one()._asdict()


def _location(change: Editor, row: Record) -> Location:
    named = row | {"cellar": row["cellar_id"] and change.row(cellars, row["cellar_id"])["name"]}
    return Location(**named, place=in_words(named))


def _cellar(change: Editor, place: Place) -> Record | None:
    if place.cellar:
        return change.named(cellars, place.cellar) or change.row(
            cellars, change.insert(cellars, name=place.cellar, key=names.key(place.cellar))
        )
    return _only_cellar(change) if place.shelf or place.row or place.column else None


def _only_cellar(change: Editor) -> Record:
    if len(only := change.rows(cellars)) != 1:
        raise StewardError(
            "VALIDATION_ERROR",
            by_audience(
                "A shelf, row or column needs a cellar.", page="A shelf, row or column needs a rack."
            ),
            "Give its name.",
            field="cellar",
        )
    return only[0]
