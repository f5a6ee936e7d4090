"""Creating, editing, merging and deleting wines, with the source of each field."""

from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

from steward.cellar import names
from steward.cellar.collection import guesses, lookup, orders, places, stock, twins
from steward.cellar.collection.editor import Editor
from steward.cellar.collection.journal import Change
from steward.cellar.fields import WINDOW, NewWine, today, window_fault
from steward.cellar.knowledge import regions
from steward.cellar.results import TYPED, Source
from steward.cellar.tables import WINE_PARTS, tastings, wineries, wines
from steward.cellar.wine import Description, Wine, described, identity_in, identity_of
from steward.core.errors import StewardError
from steward.core.i18n.messages import by_audience, joined
from steward.core.storage.database import Transaction

Values = Mapping[str, Any]
Sources = Mapping[str, Source]

VALUATION = ("estimated_value", "estimated_value_currency", "valued_on")
_DESCRIPTIVE = ("wine_type", "grapes", "region", "country", *WINDOW, "food_pairings", "photo_url", "notes")
_FILLED_FROM_A_DUPLICATE = ("winery", "bottle_size", "bottle_size_ml", *_DESCRIPTIVE)
# Fields that go with another one, and have no source of their own.
_DEPENDENT_FIELDS = {
    "winery_id",
    "currency",
    "bottle_size_ml",
    "estimated_value_currency",
    "valued_on",
    "wished",
}


def buy(
    change: Change, new: NewWine, currency: str, sources: Sources | None = None, restock: Wine | None = None
) -> tuple[str, bool]:
    """Add bottles of a wine, order them or only note it. Returns its id, and whether it was there already."""
    values = _with_winery_name(change.tx, new.stated())
    sources = dict.fromkeys(values, TYPED) | dict(sources or {})
    currency = new.currency or currency
    # A region that a rule guessed cannot set these bottles apart from a wine that is there.
    is_ruled = sources.get("region", TYPED).source == "rule"
    bottles = described(values | {"region": None} if is_ruled else values)
    if restock and not twins.is_same_bottling(restock, bottles):
        raise StewardError(
            "CONFLICT",
            f"These bottles are not {twins.told_apart(restock)}: the vintage, size, type or region differs.",
            "Add them as a wine of their own.",
        )
    namesakes = [] if restock else lookup.namesakes(change.tx, bottles)
    if existing := restock or lookup.same_wine(namesakes, bottles):
        if not restock and sources.get("grapes", TYPED).source != "rule":
            _refuse_other_grapes(existing, bottles)
        if not restock and sources.get("wine_type", TYPED).source != "rule":
            _refuse_other_colour(existing, bottles)
        complete(change, existing, values, sources)
        _acquire(change, existing.id, new, currency, sources)
        return existing.id, True
    with change.new_wine(unused_identity=None if namesakes else identity_of(bottles)):
        wine_id = create(change, {"currency": currency, **values}, sources)
        _acquire(change, wine_id, new, currency, sources)
    return wine_id, False


def _acquire(change: Change, wine_id: str, new: NewWine, currency: str, sources: Sources) -> None:
    match new.status:
        case "in_stock":
            stock.book_in(
                change,
                wine_id,
                new.quantity,
                new.price,
                currency,
                day=new.purchase_date,
                merchant=new.merchant,
                source=sources.get("price", TYPED),
            )
        case "on_order":
            lot = stock.Lot(new.quantity, new.price, currency, new.purchase_date, new.merchant)
            orders.place(change, wine_id, lot, new.expected_on)
        case "wished":
            change.update(wines, wine_id, wished=True)
        case "tasted":
            change.insert(tastings, wine_id=wine_id, tasted_at=new.purchase_date or today())


def _refuse_other_grapes(known: Wine, bottles: Description) -> None:
    """Grapes cannot tell two namesakes apart, but they can show that there are two."""
    guessed = {field: guesses.blank(field) for field in ("grapes", "wine_type") if known.is_guessed(field)}
    if twins.grapes_clash(replace(known, **guessed), bottles):
        made_of = f" of {', '.join(known.grapes)}" if known.grapes else ""
        raise StewardError(
            "CONFLICT",
            f"You have {twins.told_apart(known)}{made_of}, and these bottles seem to be of other grapes.",
            "If they are another wine, put the grape in the name. If not, correct the grapes.",
            field="grapes",
        )


def _refuse_other_colour(known: Wine, bottles: Description) -> None:
    if usual := twins.other_colour(known, bottles):
        raise StewardError(
            "CONFLICT",
            f"You have {twins.told_apart(known)}, which has no type but is likely {usual}. "
            f"These bottles are {bottles.wine_type}.",
            "Set the type of the wine that you have, then add these again.",
            field="wine_type",
        )


def create(change: Editor, values: Values, sources: Sources) -> str:
    columns = {
        "grapes": [],
        "non_vintage": False,
        **_columns(change, values),
        "sources": _noted({}, values, sources),
    }
    # The identity is set at once, so that the rest of this change can find the wine.
    return change.insert(wines, **columns, identity=identity_in(values))


def complete(change: Editor, wine: Wine, values: Values, sources: Sources) -> None:
    """Take what the wine lacks from another description of it. A fact also replaces a guess."""
    taken = {
        field: values[field]
        for field in _FILLED_FROM_A_DUPLICATE
        if values.get(field) and guesses.gives_way(wine, field, sources.get(field, TYPED))
    }
    if not window_holds(guesses.without_rules(wine), taken):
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
    values |= {field: guesses.blank(field) for field in cleared}
    if values.get("non_vintage"):
        values["vintage"] = None
    for field, follower in (
        ("bottle_size", "bottle_size_ml"),
        ("estimated_value", "estimated_value_currency"),
    ):
        if field in cleared:
            values[follower] = None
    start, end = (
        values.get(field, None if wine.is_guessed(field) else getattr(wine, field)) for field in WINDOW
    )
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


def write(change: Editor, wine: Wine, values: Values, sources: Sources) -> None:
    """Guesses that rest on these values follow them."""
    if "estimated_value" in values and "valued_on" not in values:
        values = {**values, "valued_on": None if values["estimated_value"] is None else today()}
    edited = replace(wine, **values, sources=_noted(wine.sources, values, sources))
    revised = guesses.following(wine, edited)
    followers = {field: offer.value for field, offer in revised.items()}
    noted = _noted(edited.sources, followers, {field: offer.origin for field, offer in revised.items()})
    change.update(wines, wine.id, **_columns(change, {**values, **followers}), sources=noted)


def window_holds(wine: Description, values: Values) -> bool:
    start, end = (values.get(field, getattr(wine, field)) for field in WINDOW)
    return not (start and end and end < start)


def delete(change: Change, wine_id: str) -> None:
    for table in WINE_PARTS:
        for part in change.rows(table, wine_id=wine_id):
            change.delete(table, part["id"])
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
        write(change, change.wine(kept.id), paid, sources)
    if kept.estimated_value is None and duplicate.estimated_value is not None:
        valued = {field: getattr(duplicate, field) for field in VALUATION}
        write(change, change.wine(kept.id), valued, sources)
    change.update(wines, kept.id, wished=kept.wished or duplicate.wished)
    for table in WINE_PARTS:
        for part in change.rows(table, wine_id=duplicate.id):
            change.update(table, part["id"], wine_id=kept.id)
    places.combine(change, kept.id)
    change.delete(wines, duplicate.id)


def _columns(change: Editor, values: Values) -> dict[str, Any]:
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
        # A price of 0 is one.
        if field not in _DEPENDENT_FIELDS and (value or isinstance(value, Decimal)):
            noted[field] = sources.get(field, TYPED).stored
    return noted


def _find_or_create_winery(change: Editor, name: str) -> str:
    known = change.named(wineries, name)
    return known["id"] if known else change.insert(wineries, name=name, key=names.key(name))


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
