"""What the pages need to draw a cellar as a grid, and to fill it."""

from typing import Annotated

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
    slots: list[FilledSlot | None]


class Rack(Cellar):
    stated_capacity: int | None
    stated_slot_capacity: int | None
    loose: int
    """Bottles in it that lie in no slot."""
    grid: list[RackRow]
    next_cursor: str | None


def get_rack(call: Call, id: CellarId, cursor: paging.Cursor = None) -> Rack:
    """A cellar's slots, row by row. One without a size reaches as far as its bottles."""
    cellar, first = lookup.cellar(call.tx, id), paging.offset_of(cursor)
    reach = places.extent(call.tx, cellar.id)
    shelves, rows, columns = (getattr(cellar, size) or reach[axis] or 0 for axis, size in places.AXES.items())
    lines = range(shelves * rows if columns else 0)
    page = lines[first : first + max(1, SLOTS_ON_A_PAGE // (columns or 1))]
    filled = places.slots_in_use(call.tx, cellar.id)
    visible = [(each, line) for each in filled if (line := (each.shelf - 1) * rows + each.row - 1) in page]
    held = lookup.several(call.tx, [each.wine_id for each, _ in visible])
    slots = {
        (line, each.column): FilledSlot(**wine_fields(wine), location_id=each.id, bottles=each.quantity)
        for (each, line), wine in zip(visible, held, strict=True)
    }
    fields = occupancy(call.tx, cellar, bottles_by_cellar(call.tx))
    return Rack(
        **fields,
        stated_capacity=cellar.capacity,
        stated_slot_capacity=cellar.slot_capacity,
        loose=fields["bottles"] - sum(each.quantity for each in filled),
        grid=[
            RackRow(
                shelf=line // rows + 1,
                row=line % rows + 1,
                slots=[slots.get((line, column + 1)) for column in range(columns)],
            )
            for line in page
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
