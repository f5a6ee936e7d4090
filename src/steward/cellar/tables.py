"""Cellar's tables."""

from decimal import Decimal
from typing import Any

import sqlalchemy as sa
from sqlalchemy import JSON, Boolean, Column, Date, Float, Index, Integer, LargeBinary, Text, UniqueConstraint

from steward.core.storage.ownership import Moment, belongs_to, owned_table


class Amount(sa.TypeDecorator[Decimal]):
    """Money as a whole number of ten-thousandths, since SQLite has no exact decimals."""

    impl = sa.BigInteger
    cache_ok = True
    PARTS = 10_000

    def process_bind_param(self, value: Decimal | None, dialect: sa.Dialect) -> int | None:
        return None if value is None else round(value * self.PARTS)

    def process_result_value(self, value: int | None, dialect: sa.Dialect) -> Decimal | None:
        return None if value is None else Decimal(value) / self.PARTS


def _derived(name: str, kind: Any, default: object = None) -> Column[Any]:
    """A column that `derived.refresh` works out from the others, and that undo therefore need not compare."""
    return Column(name, kind, nullable=default is None, default=default, info={"derived": True})


def _record(name: str, *items: sa.schema.SchemaItem) -> sa.Table:
    """A table whose rows are written through a `Change`."""
    return owned_table(
        name, Column("id", Text, primary_key=True), Column("created_at", Moment, nullable=False), *items
    )


def _part_of_wine(name: str, *items: sa.schema.SchemaItem, ondelete: str | None = "CASCADE") -> sa.Table:
    return _record(
        name,
        Column("wine_id", Text, nullable=False),
        belongs_to("wine_id", "wines", ondelete),
        Index(f"{name}_by_wine", "owner_id", "wine_id", "created_at"),
        *items,
    )


wineries = _record(
    "wineries",
    Column("name", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("country", Text),
    Column("region", Text),
    Column("notes", Text),
    UniqueConstraint("owner_id", "key", name="wineries_by_name"),
)

cellars = _record(
    "cellars",
    Column("name", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("shelves", Integer),
    Column("rows", Integer),
    Column("columns", Integer),
    Column("capacity", Integer),
    Column("slot_capacity", Integer),
    UniqueConstraint("owner_id", "key", name="cellars_by_name"),
)

wines = _record(
    "wines",
    _derived("quantity", Integer, 0),
    _derived("search_words", Text, ""),
    Column("wine_type", Text),
    Column("price", Amount),
    Column("currency", Text, nullable=False),
    Column("drink_window_start", Integer),
    Column("drink_window_end", Integer),
    Column("vintage", Integer),
    Column("non_vintage", Boolean, nullable=False),
    _derived("name_words", Text, ""),
    _derived("identity", Text, ""),
    _derived("rating", Float),
    _derived("incomplete", Boolean, True),
    Column("name", Text, nullable=False),
    Column("winery_id", Text),
    Column("country", Text),
    Column("region", Text),
    Column("grapes", JSON, nullable=False),
    Column("bottle_size", Text),
    Column("bottle_size_ml", Integer),
    Column("food_pairings", Text),
    Column("photo_url", Text),
    Column("notes", Text),
    Column("estimated_value", Amount),
    Column("estimated_value_currency", Text),
    Column("sources", JSON, nullable=False),
    Column("updated_at", Moment, nullable=False),
    Column("wished", Boolean),
    Column("valued_on", Date),
    _derived("on_order", Integer),
    # Why a wine has no bottles, unless they are simply finished: on_order, wished or tasted.
    _derived("absence", Text),
    belongs_to("winery_id", "wineries", ondelete=None),
    # It holds all that the usual filters read, so that a search passes over it and not over the wide rows.
    Index(
        "wines_for_search",
        "owner_id",
        "created_at",
        "quantity",
        "wine_type",
        "price",
        "currency",
        "drink_window_start",
        "drink_window_end",
        "vintage",
        "search_words",
        "id",
    ),
    Index("wines_by_identity", "owner_id", "identity"),
    Index("wines_by_winery", "owner_id", "winery_id", "vintage"),
    Index("wines_by_vintage", "owner_id", "vintage", "name_words", "id"),
    Index("wines_by_price", "owner_id", "price", "currency"),
)

movements = _part_of_wine(
    "stock_movements",
    Column("movement_type", Text, nullable=False),
    Column("quantity", Integer, nullable=False),
    Column("reason", Text, nullable=False),
    Column("price", Amount),
    Column("currency", Text),
    Column("movement_date", Date, nullable=False),
    Column("notes", Text),
    Column("merchant", Text),
    Column("company", Text),
)

# Bottles that are bought but not here yet. They enter the ledger when they are received.
orders = _part_of_wine(
    "wine_orders",
    Column("quantity", Integer, nullable=False),
    Column("price", Amount),
    Column("currency", Text),
    Column("merchant", Text),
    Column("ordered_on", Date, nullable=False),
    Column("expected_on", Date),
    # A server of the first release knows no orders, and must not delete them along with their wine.
    ondelete=None,
)

tastings = _part_of_wine(
    "tasting_notes",
    Column("rating", Float),
    Column("notes", Text),
    Column("tasted_at", Date, nullable=False),
    Column("score", Float),
    Column("company", Text),
)

locations = _part_of_wine(
    "wine_locations",
    Column("cellar_id", Text),
    Column("shelf", Integer),
    Column("row", Integer),
    Column("column", Integer),
    Column("bin", Text),
    Column("quantity", Integer, nullable=False),
    belongs_to("cellar_id", "cellars", ondelete=None),
    Index("wine_locations_by_slot", "owner_id", "cellar_id", "shelf", "row", "column"),
)

photos = _part_of_wine(
    "wine_photos",
    Column("media_type", Text, nullable=False),
    Column("content", LargeBinary, nullable=False),
)

# What an imported list last said of a wine, for a later export of that list to be compared with.
listings = _part_of_wine(
    "wine_listings",
    Column("list_id", Text, nullable=False),
    Column("identity", Text, nullable=False),
    Column("quantity", Integer, nullable=False),
)

changes = owned_table(
    "cellar_changes",
    Column("id", Text, primary_key=True),
    Column("created_at", Moment, nullable=False),
    Column("summary", Text, nullable=False),
    Column("undone", Boolean, nullable=False),
    Column("undoes", Text),
    Column("steps", JSON, nullable=False),
    # None for what the first release wrote, until the next change numbers it.
    Column("sequence", Integer),
    Column("holds_photos", Boolean),
    Index("cellar_changes_by_age", "owner_id", "created_at"),
    Index("cellar_changes_in_order", "owner_id", "sequence", "created_at"),
)

sent_alerts = owned_table("cellar_alerts", Column("id", Text, primary_key=True))

WINE_PARTS = (movements, orders, tastings, locations, photos, listings)
