"""Filtering, searching and sorting the collection."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field
from sqlalchemy import ColumnElement, and_, case, func, or_, select, type_coerce

from steward.cellar.amounts import SIZE_NAMES
from steward.cellar.collection import lookup, spelling
from steward.cellar.collection.derived import GRAPE_MARK, PLACE_MARK
from steward.cellar.fields import Name, Price, Rating, Status, StoredCurrency, WineType, Year, today
from steward.cellar.knowledge import grapes, regions, vocabulary
from steward.cellar.names import STANDARD_ML, loose
from steward.cellar.tables import locations, wines
from steward.cellar.wine import Readiness, Wine
from steward.core.calls.call import Call
from steward.core.calls.models import Input
from steward.core.i18n.messages import by_audience, joined
from steward.core.storage.database import Transaction
from steward.core.text import counted

Condition = ColumnElement[bool]
Sort = Literal["newest", "name", "vintage", "price", "rating", "quantity", "drink_by"]

_SORT_COLUMNS: dict[Sort, Any] = {
    "newest": wines.c.created_at,
    "name": case(
        (wines.c.non_vintage, func.substr(wines.c.name_words, len(" nv ") + 1)),
        else_=func.ltrim(wines.c.name_words, " 0123456789"),
    ),
    "vintage": wines.c.vintage,
    "price": wines.c.price,
    "rating": wines.c.rating,
    "quantity": wines.c.quantity,
    "drink_by": wines.c.drink_window_end,
}
_HAS_STATUS: dict[str, Condition] = {
    "in_stock": wines.c.quantity > 0,
    "on_order": wines.c.on_order > 0,
    "wished": wines.c.wished.is_(True),
    "tasted": wines.c.absence == "tasted",
    "finished": and_(wines.c.quantity == 0, func.coalesce(wines.c.absence, "tasted") == "tasted"),
}
ESTIMATE_A_WINDOW = by_audience(
    "enrich_wine can estimate one.",
    terminal="To estimate one, run steward cellar enrich.",
    page="Estimate one under Timeline.",
)
LOOK_AHEAD = 300
WORDS_CACHED = 128
_WINE = {"wine", "wines", "wein", "weine", "vin", "vins", "vino", "vini"}
_HIGHEST_FIRST = ("newest", "rating", "quantity")


class Filters(Input):
    search: str | None = Field(None, max_length=200, description="Words of a name, place or grape.")
    winery_id: Name | None = Field(None, description="A winery's id or name.")
    region: Name | None = Field(None, description="Includes its appellations.")
    country: Name | None = Field(None, description="Name or code.")
    grape: Name | None = Field(None, description="Or a synonym.")
    wine_type: WineType | None = Field(None, description="Colour or style.")
    min_vintage: Year | None = Field(None, description="Inclusive.")
    max_vintage: Year | None = Field(None, description="Inclusive.")
    min_price: Price | None = Field(None, description="Per bottle.")
    max_price: Price | None = Field(None, description="Per bottle.")
    currency: StoredCurrency | None = Field(None, description="Of those prices.")
    ready: Annotated[Readiness, BeforeValidator(lambda state: "ready" if state is True else state)] | None = (
        Field(None, description="By drinking window.")
    )
    min_rating: Rating | None = Field(None, description="The user's own.")
    cellar: Name | None = Field(None, description="A cellar's id or name.")
    incomplete: bool | None = Field(None, description="Lacks details.")
    status: Status | None = Field(None, description="Default: in_stock.")
    finished: bool = Field(False, description="Only wines with no bottle left.")
    include_finished: bool = Field(False, description="Those as well.")
    sort: Sort = Field("newest", description="The order.")
    descending: bool | None = Field(None, description="Default: by the sort.")


def find(
    call: Call, filters: Filters, offset: int, limit: int, *also: Condition
) -> tuple[list[Wine], int, dict[str, list[str]]]:
    """Up to `limit` wines, how many there are in all, and the words that were taken for typos."""
    tx, vocabularies = call.tx, call.runtime.singleton(spelling.Vocabularies)
    conditions = [*_conditions(tx, filters, call.settings.currency), *also]
    words = _searched_words(filters)

    def page(corrected: dict[str, list[str]]) -> tuple[list[Wine], int]:
        # A long word rules out the most wines, and the others are then not looked for.
        longest_first = sorted(words, key=len, reverse=True)
        has_words = (or_(*map(_has_word, corrected.get(word, [word]))) for word in longest_first)
        return _page(tx, [*conditions, *has_words], _order(filters), offset, limit)

    if not (words and vocabularies.has(tx)):
        found, total = page({})
        if total or not words:
            return found, total, {}
    corrected = spelling.corrections(vocabularies.of(tx), words)
    found, total = page(corrected)
    return found, total, corrected


def reasons_for_nothing(tx: Transaction, filters: Filters, currency: str) -> Iterator[str]:
    """The wines that a search left out for what is not known of them, or for being finished."""

    def count(*conditions: Condition, **relaxed: object) -> str | None:
        wider = _conditions(tx, filters.model_copy(update=relaxed), currency)
        words = map(_has_word, _searched_words(filters))
        found = tx.scalar(select(func.count(wines.c.id)).where(*words, *wider, *conditions))
        return counted(found, "wine") if found else None

    if filters.ready and (some := count(ready="unknown")):
        yield joined(f"Left out for having no drinking window: {some}.", ESTIMATE_A_WINDOW)
    if filters.min_price is not None or filters.max_price is not None:
        incomparable = or_(wines.c.price.is_(None), wines.c.currency != (filters.currency or currency))
        if some := count(incomparable, min_price=None, max_price=None, currency=None):
            yield f"Left out for having no price in {filters.currency or currency}: {some}."
    if filters.status or filters.finished or filters.include_finished:
        return
    for status, words in (("on_order", "on order"), ("wished", "only wished for")):
        if some := count(status=status):
            yield f"Left out for being {words}: {some}."
    if some := count(finished=True):
        see_them = by_audience(
            "Set include_finished.", terminal="See them with --finished.", page="Tick “With finished wines”."
        )
        yield joined(f"Left out for being finished: {some}.", see_them)


def _searched_words(filters: Filters) -> list[str]:
    """In "red wine" and "vin rouge", the colour says it all."""
    words = loose(filters.search or "").split()
    has_type = any(word in vocabulary.TYPES_BY_PRECEDENCE or vocabulary.type_called(word) for word in words)
    return [word for word in words if not (has_type and word in _WINE)]


@cache
def _is_ready(state: Readiness, year: int) -> Condition:
    start, end = wines.c.drink_window_start, wines.c.drink_window_end
    # The opposite of `Window.may_be_fading`.
    is_stated = ~lookup.is_guessed("drink_window_end")
    is_over = or_(2 * (year - end - 1) > end - func.coalesce(wines.c.vintage, end), is_stated)
    match state:
        case "too_young":
            return start > year
        case "past":
            return and_(end < year, is_over)
        case "unknown":
            return and_(start.is_(None), end.is_(None))
    return and_(
        ~_is_ready("unknown", year),
        func.coalesce(start, year) <= year,
        or_(func.coalesce(end, year) >= year, ~is_over),
    )


def _page(
    tx: Transaction, conditions: Sequence[Condition], order: Sequence[Any], offset: int, limit: int
) -> tuple[list[Wine], int]:
    # Most searches end within the look-ahead, and then need no second pass to be counted.
    ids = tx.scalars(select(wines.c.id).where(*conditions).order_by(*order).limit(offset + LOOK_AHEAD))
    is_whole = len(ids) < offset + LOOK_AHEAD
    total = len(ids) if is_whole else tx.scalar(select(func.count()).select_from(wines).where(*conditions))
    return lookup.several(tx, ids[offset : offset + limit]), total


def _conditions(tx: Transaction, filters: Filters, currency: str) -> Iterator[Condition]:
    if filters.status or filters.finished or not filters.include_finished:
        yield _HAS_STATUS[filters.status or ("finished" if filters.finished else "in_stock")]
    if filters.winery_id:
        yield wines.c.winery_id == lookup.winery(tx, filters.winery_id, "winery_id").id
    if filters.cellar:
        cellar = lookup.cellar(tx, filters.cellar, "cellar")
        yield wines.c.id.in_(select(locations.c.wine_id).where(locations.c.cellar_id == cellar.id))
    if filters.wine_type:
        yield wines.c.wine_type == filters.wine_type
    if filters.incomplete is not None:
        yield wines.c.incomplete == filters.incomplete
    if filters.ready:
        yield _is_ready(filters.ready, today().year)
    yield from _within(wines.c.vintage, filters.min_vintage, filters.max_vintage)
    yield from _within(wines.c.rating, filters.min_rating, None)
    yield from _within(wines.c.price, filters.min_price, filters.max_price)
    if filters.currency or filters.min_price is not None or filters.max_price is not None:
        yield wines.c.currency == (filters.currency or currency)
    if filters.region:
        yield _has_phrase(PLACE_MARK, filters.region, regions.named(filters.region))
    if filters.country:
        yield _has_phrase(PLACE_MARK, filters.country, regions.country(filters.country))
    if filters.grape:
        yield _has_phrase(GRAPE_MARK, filters.grape, grapes.named(filters.grape))


def _within(column: ColumnElement[Any], lowest: object, highest: object) -> Iterator[Condition]:
    if lowest is not None:
        yield _unindexed(column) >= lowest
    if highest is not None:
        yield _unindexed(column) <= highest


@cache
def _unindexed(column: ColumnElement[Any]) -> ColumnElement[Any]:
    """Adding 0 keeps SQLite from taking the column's own index, which is five times slower for a search."""
    return type_coerce(column + 0, column.type)


def _has_phrase(mark: str, asked: str, known: regions.Region | grapes.Grape | None) -> Condition:
    """A known name must match whole, or Syrah would find Petite Syrah."""
    return (
        _contains(f"{mark} {loose(known.name)} {mark}")
        if known
        else _contains(mark, f" {loose(asked)} ", mark)
    )


@lru_cache(WORDS_CACHED)
def _has_word(word: str) -> Condition:
    # A long word may be part of a compound: "burgunder" finds Weissburgunder.
    forms = [word if len(word) > 4 else f" {word}"]
    for mark, known in ((GRAPE_MARK, grapes.named(word)), (PLACE_MARK, regions.named(word))):
        if known and word not in loose(known.name):
            forms.append(f"{mark} {loose(known.name)} {mark}")
    meant: list[Condition] = []
    if (kind := vocabulary.type_called(word)) and kind != word:
        meant.append(wines.c.wine_type == kind)
    if ml := SIZE_NAMES.get(word.removesuffix("s")):
        meant.append(func.coalesce(wines.c.bottle_size_ml, STANDARD_ML) == ml)
    return or_(*map(_contains, forms), *meant)


def _contains(*pieces: str) -> Condition:
    escaped = (re.sub("[/%_]", r"/\g<0>", piece) for piece in pieces)
    return wines.c.search_words.like(f"%{'%'.join(escaped)}%", escape="/")


def _order(filters: Filters) -> list[Any]:
    column = _SORT_COLUMNS[filters.sort]
    descending = filters.sort in _HIGHEST_FIRST if filters.descending is None else filters.descending
    ordered = column.desc() if descending else column.asc()
    return [ordered] if filters.sort == "newest" else [ordered.nulls_last(), wines.c.created_at.desc()]
