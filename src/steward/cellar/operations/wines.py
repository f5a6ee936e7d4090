"""Reading one wine, and searching them all."""

from typing import Annotated

from steward.cellar.collection import lookup, parts, search
from steward.cellar.collection.derived import missing_fields
from steward.cellar.fields import Limit, WineId
from steward.cellar.results import ListedWine, Location, Movement, Order, SourcedWine, Tasting, wine_fields
from steward.core.calls import paging
from steward.core.calls.call import Call
from steward.core.calls.models import Remark, Result
from steward.core.calls.operation import SPREAD, Operation
from steward.core.i18n.messages import joined


class WineDetails(SourcedWine):
    missing: list[str]
    has_photo: bool
    unplaced: int
    wine_locations: list[Location]
    orders: list[Order]
    tasting_notes: list[Tasting]
    stock_movements: list[Movement]
    next_cursor: str | None
    """Leads to older notes and movements."""


class WineList(Result):
    wines: list[ListedWine]
    total: int
    next_cursor: str | None
    note: Remark | None


def get_wine(call: Call, id: WineId, cursor: paging.Cursor = None) -> WineDetails:
    """One wine in full: places, tasting notes, stock history, and the source of each field."""
    wine = lookup.wine(call.tx, id)
    located, ordered, tasted, moved, has_photo = parts.of_wine(call.tx, wine)
    # Notes and movements are paged as one list, since either can be the long one.
    history: list[Tasting | Movement] = [*tasted, *moved]
    fields = wine_fields(wine)
    room = paging.PAGE_CHARACTERS - len(str(fields)) - 250 * len(located) - len(str(ordered))
    offset = paging.offset_of(cursor)
    page = paging.fitting(history[offset:], room)
    end = offset + len(page)
    return WineDetails(
        **fields,
        missing=missing_fields(wine),
        has_photo=has_photo,
        unplaced=wine.quantity - sum(each.quantity for each in located),
        wine_locations=located,
        orders=ordered,
        tasting_notes=[each for each in page if isinstance(each, Tasting)],
        stock_movements=[each for each in page if isinstance(each, Movement)],
        next_cursor=paging.encode_cursor(end) if end < len(history) else None,
    )


def list_wines(
    call: Call, filters: Annotated[search.Filters, SPREAD], limit: Limit = 25, cursor: paging.Cursor = None
) -> WineList:
    """Search the wines in stock. Filters combine: "Bordeaux under 100, ready to drink" is region, max_price
    and ready. Accents and typos are forgiven."""
    offset = paging.offset_of(cursor)
    rows, total, corrected = search.find(call, filters, offset, limit + 1)
    page, next_cursor = paging.page_of(
        [ListedWine.model_validate(wine_fields(row)) for row in rows], offset, limit
    )
    notes = [f"Read {word!r} as {' or '.join(map(repr, known))}." for word, known in corrected.items()]
    if not total:
        notes += search.reasons_for_nothing(call.tx, filters, call.settings.currency)
    return WineList(wines=page, total=total, next_cursor=next_cursor, note=joined(*notes) or None)


OPERATIONS = [
    Operation(get_wine, "reads", "Show a wine"),
    Operation(list_wines, "reads", "Search the collection"),
]
