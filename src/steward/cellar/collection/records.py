"""Creating, editing, merging and deleting wines, with the source of each field."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sqlalchemy import select

from steward.cellar import names
from steward.cellar.collection import lookup, places, stock
from steward.cellar.collection.journal import Change
from steward.cellar.fields import WINDOW, NewWine, window_fault
from steward.cellar.knowledge import regions
from steward.cellar.results import TYPED, Source
from steward.cellar.tables import WINE_PARTS, wineries, wines
from steward.cellar.wine import FACTS, Description, Wine, described, identity_of
from steward.core.errors import StewardError
from steward.core.i18n.messages import by_audience, joined
from steward.core.storage.database import Transaction

Values = Mapping[str, Any]
Sources = Mapping[str, Source]

_EMPTY: Values = {"grapes": [], "non_vintage": False}
_DESCRIPTIVE = ("wine_type", "grapes", "region", "country", *WINDOW, "food_pairings", "photo_url", "notes")
_FILLED_FROM_A_DUPLICATE = ("winery", "bottle_size", "bottle_size_ml", *_DESCRIPTIVE)
# Fields that go with another one, and have no source of their own.
_DEPENDENT_FIELDS = {"winery_id", "currency", "bottle_size_ml", "estimated_value_currency"}


def buy(change: Change, new: NewWine, currency: str, sources: Sources | None = None) -> tuple[str, bool]:
    """Add bottles of a wine. Returns its id, and whether it was there already."""
    values = _with_winery_name(change.tx, new.stated())
    sources = dict.fromkeys(values, TYPED) | dict(sources or {})
    currency = new.currency or currency
    if existing := lookup.same_wine(change.tx, described(values)):
        complete(change, existing, values, sources)
        wine_id = existing.id
    else:
        wine_id = create(change, {"currency": currency, **values}, sources)
    stock.book_in(change, wine_id, new.quantity, new.price, currency, source=sources.get("price", TYPED))
    return wine_id, existing is not None


def create(change: Change, values: Values, sources: Sources) -> str:
    columns = {**_EMPTY, **_columns(change, values), "sources": _noted({}, values, sources)}
    # The identity is set at once, so that the rest of this change can find the wine.
    return change.insert(wines, **columns, identity=identity_of(described(values)))


def complete(change: Change, wine: Wine, values: Values, sources: Sources) -> None:
    """Take what the wine lacks from another description of it. A fact also replaces a guess."""

    def is_wanted(field: str) -> bool:

        return not getattr(wine, field) or (
            wine.is_guessed(field) and sources.get(field, TYPED).source in FACTS
        )

    taken = {
        field: values[field] for field in _FILLED_FROM_A_DUPLICATE if values.get(field) and is_wanted(field)
    }
    if not window_holds(wine, taken):
        taken = {field: value for field, value in taken.items() if field not in WINDOW}
    if identity_of(replace(wine, **taken)) != wine.identity:
        taken.pop("winery", None)
    if taken:
        write(change, wine, taken, sources)


def edit(change: Change, wine: Wine, stated: Values, cleared: set[str]) -> None:
    values = _with_winery_name(change.tx, stated)
    if both := sorted(cleared & values.keys()):
        raise StewardError(
            "VALIDATION_ERROR",
            by_audience(f"{both[0]} is both set and cleared.", page="It is both set and cleared."),
            "Choose one.",
            field=both[0],
        )
    values |= {field: _EMPTY.get(field) for field in cleared}
    if values.get("non_vintage"):
        values["vintage"] = None
    for field, follower in (
        ("bottle_size", "bottle_size_ml"),
        ("estimated_value", "estimated_value_currency"),
    ):
        if field in cleared:
            values[follower] = None
    start, end = (values.get(field, getattr(wine, field)) for field in WINDOW)
    if start and end and end < start:
        cause = joined(by_audience("drink_window_end:", terminal="", page=""), window_fault(start, end))
        raise StewardError(
            "VALIDATION_ERROR",
            cause,
            "Give both ends.",
            page="Correct one of them.",
            field="drink_window_end",
        )
    write(change, wine, values, {})
    if values.keys() & {"price", "currency"}:
        stock.reprice(change, wine.id, values.get("price", wine.price), values.get("currency", wine.currency))


def write(change: Change, wine: Wine, values: Values, sources: Sources) -> None:
    change.update(wines, wine.id, **_columns(change, values), sources=_noted(wine.sources, values, sources))


def window_holds(wine: Description, values: Values) -> bool:
    start, end = (values.get(field, getattr(wine, field)) for field in WINDOW)
    return not (start and end and end < start)


def delete(change: Change, wine_id: str) -> None:
    for table in WINE_PARTS:
        for part_id in change.tx.scalars(select(table.c.id).where(table.c.wine_id == wine_id)):
            change.delete(table, part_id)
    change.delete(wines, wine_id)


def merge(change: Change, duplicate: Wine, kept: Wine) -> None:
    """Move a duplicate's bottles, history, notes and places to the wine that is kept."""
    if duplicate.id == kept.id:
        raise StewardError(
            "VALIDATION_ERROR", "Both are the same wine.", "Name two different ones.", field="into"
        )
    sources = {field: Source.model_validate(origin) for field, origin in duplicate.sources.items()}
    complete(change, kept, vars(duplicate), sources)
    if kept.price is None and duplicate.price is not None:
        paid = {"price": duplicate.price, "currency": duplicate.currency}
        write(change, lookup.wine(change.tx, kept.id), paid, sources)
    for table in WINE_PARTS:
        for part_id in change.tx.scalars(select(table.c.id).where(table.c.wine_id == duplicate.id)):
            change.update(table, part_id, wine_id=kept.id)
    places.combine(change, kept.id)
    change.delete(wines, duplicate.id)


def _columns(change: Change, values: Values) -> dict[str, Any]:
    columns = dict(values)
    if columns.get("country"):
        columns["country"] = regions.country_name(columns["country"])
    if "winery" in columns:
        winery = columns.pop("winery")
        columns["winery_id"] = winery and _find_or_create_winery(change, winery)
    return columns


def _noted(earlier: Values, values: Values, sources: Sources) -> dict[str, Any]:
    noted = {field: origin for field, origin in earlier.items() if field not in values}
    for field, value in values.items():
        if field not in _DEPENDENT_FIELDS and value is not False and value not in (None, []):
            noted[field] = sources.get(field, TYPED).model_dump()
    return noted


def _find_or_create_winery(change: Change, name: str) -> str:
    known = lookup.by_id_or_name(change.tx, wineries, name)
    return known.id if known else change.insert(wineries, name=name, key=names.key(name))


def _with_winery_name(tx: Transaction, stated: Mapping[str, Any]) -> dict[str, Any]:
    """A wine's fields, with `winery_id` turned into the winery's name."""
    values = dict(stated)
    if "winery_id" in values:
        winery = lookup.by_id_or_name(tx, wineries, values.pop("winery_id"))
        if winery is None:
            raise StewardError(
                "VALIDATION_ERROR",
                by_audience("winery_id names no winery.", page="There is no such winery."),
                "Take one from list_wineries, or give winery, a name.",
                page="Type its name.",
                field="winery_id",
            )
        if names.key(values.get("winery", winery.name)) != winery.key:
            raise StewardError(
                "VALIDATION_ERROR",
                by_audience(
                    f"winery_id is {winery.name}, but winery differs.",
                    page=f"The chosen winery is {winery.name}.",
                ),
                "Give one.",
                field="winery",
            )
        values["winery"] = winery.name
    return values
