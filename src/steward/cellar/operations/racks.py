"""What the pages need to draw a cellar as a grid, and to fill it."""

from math import ceil
from typing import Annotated

from pydantic import Field
from sqlalchemy import func, select

from steward.cellar.collection import lookup, places, search
from steward.cellar.operations.cellars import Cellar, CellarId, bottles_by_cellar, occupancy
from steward.cellar.operations.wines import WineList
from steward.cellar.results import ListedWine, WineSummary, wine_fields
from steward.cellar.tables import locations, wines
from steward.core.calls import paging
from steward.core.calls.call import Call
from steward.core.calls.models import Result
from steward.core.calls.operation import SPREAD, Operation

SLOTS_ON_A_PAGE = 600
WINES_ON_A_PAGE = 25

_ALL_PLACED = (
    select(locations.c.wine_id)
    .join(wines, wines.c.id == locations.c.wine_id)
    .group_by(locations.c.wine_id, wines.c.quantity)
    .having(func.sum(locations.c.quantity) >= wines.c.quantity)
    .correlate(None)
)


class FilledSlot(WineSummary):
    location_id: str
    bottles: int


class RackRow(Result):
    shelf: int
    row: int
    first_column: int
    slots: list[FilledSlot | None]


class Rack(Cellar):
    stated_capacity: int | None
    stated_slot_capacity: int | None
    loose: int
    """Bottles in it that lie in no slot."""
    grid: list[RackRow]
    next_cursor: str | None


def get_rack(
    call: Call,
    id: CellarId,
    cursor: paging.Cursor = None,
    max_slots: Annotated[
        int | None,
        Field(ge=1, le=SLOTS_ON_A_PAGE, description="On a page. A longer row then comes in parts."),
    ] = None,
) -> Rack:
    """A cellar's slots, row by row. One without a size reaches as far as its bottles."""
    cellar, first = lookup.cellar(call.tx, id), paging.offset_of(cursor)
    reach = places.extent(call.tx, cellar.id)
    shelves, rows, columns = (getattr(cellar, size) or reach[axis] or 0 for axis, size in places.AXES.items())
    width = min(columns, max_slots or columns) or 1
    parts = ceil(columns / width)
    # The numbers beside a row and above a shelf take room too.
    count = max(1, (max_slots or SLOTS_ON_A_PAGE) // (width + 2))
    lines = range(shelves * rows * parts)
    page = lines[first : first + (count - count % rows if count > rows > 0 else count)]
    starts = [
        (line // parts // rows + 1, line // parts % rows + 1, line % parts * width + 1) for line in page
    ]
    filled = places.slots_in_use(call.tx, cellar.id)
    visible = [
        each for each in filled if (each.shelf, each.row, each.column - (each.column - 1) % width) in starts
    ]
    held = lookup.several(call.tx, [each.wine_id for each in visible])
    slots = {
        (each.shelf, each.row, each.column): FilledSlot(
            **wine_fields(wine), location_id=each.id, bottles=each.quantity
        )
        for each, wine in zip(visible, held, strict=True)
    }
    fields = occupancy(call.tx, cellar, bottles_by_cellar(call.tx))
    return Rack(
        **fields,
        stated_capacity=cellar.capacity,
        stated_slot_capacity=cellar.slot_capacity,
        loose=fields["bottles"] - sum(each.quantity for each in filled),
        grid=[
            RackRow(
                shelf=shelf,
                row=row,
                first_column=start,
                slots=[slots.get((shelf, row, at)) for at in range(start, min(start + width, columns + 1))],
            )
            for shelf, row, start in starts
        ],
        next_cursor=paging.encode_cursor(page.stop) if page.stop < len(lines) else None,
    )


def list_unplaced_wines(
    call: Call, filters: Annotated[search.Filters, SPREAD], cursor: paging.Cursor = None
) -> WineList:
    """The wines that have a bottle without a place."""
    offset = paging.offset_of(cursor)
    rows, total, _ = search.find(call, filters, offset, WINES_ON_A_PAGE + 1, wines.c.id.not_in(_ALL_PLACED))
    page, next_cursor = paging.page_of(
        [ListedWine(**wine_fields(row)) for row in rows], offset, WINES_ON_A_PAGE
    )
    return WineList(wines=page, total=total, next_cursor=next_cursor, note=None)


OPERATIONS = [Operation(get_rack, "reads"), Operation(list_unplaced_wines, "reads")]
