"""All that belongs to one wine, read in one statement: on PostgreSQL, each is a round trip."""

from collections import defaultdict
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from sqlalchemy import Executable, Text, bindparam, cast, literal_column, null, select, union_all

from steward.cellar.collection import places
from steward.cellar.results import Location, Movement, Order, Tasting
from steward.cellar.tables import locations, movements, orders, photos, tastings
from steward.cellar.wine import Wine
from steward.core.storage.database import Row, Transaction, prepared


class WineParts(NamedTuple):
    locations: list[Location]
    orders: list[Order]
    tastings: list[Tasting]
    """The latest first, as are the movements."""
    movements: list[Movement]
    has_photo: bool


def of_wine(tx: Transaction, wine: Wine) -> WineParts:
    rows: dict[str, list[Row]] = defaultdict(list)
    for row in tx.all(_all_parts(with_orders=bool(wine.on_order)), {"wine": wine.id}):
        rows[row.part].append(row)
    return WineParts(
        locations=[places.as_location(row) for row in rows[locations.name]],
        orders=[Order(**row._mapping) for row in rows[orders.name]],
        tastings=[Tasting(**row._mapping) for row in _latest_first(rows[tastings.name], "tasted_at")],
        movements=[Movement(**row._mapping) for row in _latest_first(rows[movements.name], "movement_date")],
        has_photo=photos.name in rows,
    )


def _latest_first(rows: list[Row], day: str) -> list[Row]:
    return sorted(rows, key=attrgetter(day))[::-1]


@cache
def _all_parts(*, with_orders: bool) -> Executable:
    """The oldest first. `part` names a row's table, and the other tables' columns are null."""
    whole = (tastings, movements, orders) if with_orders else (tastings, movements)
    queries = {table: select(table) for table in whole} | {
        locations: places.LOCATIONS.order_by(None),
        photos: select(photos.c.created_at),
    }
    empty = {
        name: cast(null(), column.type)
        for query in queries.values()
        for name, column in query.selected_columns.items()
        if name not in ("owner_id", "wine_id")
    }
    padded = (
        query.with_only_columns(
            literal_column(f"'{table.name}'", Text).label("part"),
            *(query.selected_columns.get(name, nothing).label(name) for name, nothing in empty.items()),
        ).where(table.c.wine_id == bindparam("wine"))
        for table, query in queries.items()
    )
    return prepared(union_all(*padded).order_by("created_at"))
