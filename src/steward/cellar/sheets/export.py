"""The collection as CSV: a row for each purchase and place that a wine's bottles are from."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any

from sqlalchemy import select

from steward.cellar.collection import lookup, places, stock
from steward.cellar.collection.stock import Lot
from steward.cellar.results import Location, Source
from steward.cellar.sheets.entries import Details, Note
from steward.cellar.sheets.grid import FORMULA_STARTS
from steward.cellar.tables import tastings, wines
from steward.core.storage.database import Transaction

COLUMNS = (
    "name winery vintage quantity price currency purchase_date wine_type grapes region country "
    "drink_window_start drink_window_end bottle_size cellar shelf row column bin food_pairings notes "
    "photo_url estimated_value estimated_value_currency steward_details merchant valued_on"
)


def as_csv(tx: Transaction) -> bytes:
    everything = lookup.fetch(tx, lookup.WINES.order_by(wines.c.created_at))
    lots, located = stock.lots(tx, everything), places.by_wine(tx)
    notes = defaultdict(list)
    for tasting in tx.all(select(tastings).order_by(tastings.c.created_at)):
        notes[tasting.wine_id].append(
            Note.model_construct(
                rating=tasting.score or tasting.rating,
                notes=tasting.notes,
                tasted_at=tasting.tasted_at,
                company=tasting.company,
            )
        )
    rows: list[Sequence[object]] = [COLUMNS.split()]
    for wine in everything:
        sources = {field: Source.model_validate(origin) for field, origin in wine.sources.items()}
        details = Details(
            price=wine.price, currency=wine.currency, sources=sources, tasting_notes=notes[wine.id]
        )
        fields = vars(wine) | {
            "vintage": "NV" if wine.non_vintage else wine.vintage,
            "grapes": "; ".join(wine.grapes),
        }
        once = {"steward_details": details.model_dump_json(exclude_defaults=True)}
        for share in list(_shares(lots[wine.id][::-1], located[wine.id])) or [{"quantity": 0}]:
            row = fields | share | once
            rows.append([row.get(column) for column in COLUMNS.split()])
            once = {}
    return written(rows)


def written(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    # With every cell quoted, a spreadsheet that expects semicolons cannot cut a formula out of one.
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(_cell, row) for row in rows)
    # The mark tells Excel that this is UTF-8.
    return text.getvalue().encode("utf-8-sig")


def _shares(lots: Sequence[Lot], locations: Sequence[Location]) -> Iterator[dict[str, Any]]:
    """The bottles, cut wherever the purchase or the place changes."""
    waiting = [location.model_dump() for location in locations]
    for lot in lots:
        left = lot.quantity
        while left:
            place = waiting[0] if waiting else {"quantity": left}
            quantity = min(left, place["quantity"])
            yield place | {
                "quantity": quantity,
                "price": lot.price,
                "currency": lot.currency,
                "purchase_date": lot.bought,
                "merchant": lot.merchant,
            }
            left -= quantity
            place["quantity"] -= quantity
            waiting = [each for each in waiting if each["quantity"]]


def _cell(value: object) -> str:
    if isinstance(value, Decimal):
        return f"{value:.2f}" if value == round(value, 2) else f"{value:.4f}"
    text = "" if value is None else str(value)
    return f"'{text}" if text.startswith((*FORMULA_STARTS, "'")) else text
