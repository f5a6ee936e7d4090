"""The collection in numbers. Each breakdown adds up to the total, and currencies stay apart."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Integer, Select, func, literal_column, select

from steward.cellar.advice.holdings import GRAPES_AS_JSON, IN_STOCK, WINDOW
from steward.cellar.amounts import by_currency
from steward.cellar.collection import lookup, stock
from steward.cellar.fields import FIRST_YEAR, today
from steward.cellar.knowledge import grapes, inference, regions
from steward.cellar.names import key
from steward.cellar.results import Money
from steward.cellar.tables import movements, wines
from steward.cellar.wine import Window, described
from steward.core.calls.models import Result
from steward.core.storage.database import Row, Transaction

MAX_GROUPS = 30
MONTHS_SHOWN = 24
UNKNOWN = "unknown"

_DAILY_MOVEMENTS = (
    select(movements.c.movement_date, movements.c.movement_type, func.sum(movements.c.quantity))
    .where(movements.c.reason.not_in([stock.HISTORY, "correction"]))
    .group_by(movements.c.movement_date, movements.c.movement_type)
)


def _counted_by(*columns: ColumnElement[Any]) -> Select[Any]:
    """The bottles and the wines in stock that share these values, and then the values."""
    positions = (literal_column(str(at), Integer) for at in range(3, 3 + len(columns)))
    return select(func.sum(wines.c.quantity), func.count(), *columns).where(IN_STOCK).group_by(*positions)


# True of all. It makes SQLite read the wines in the order that they lie in, and not by their price.
_AS_STORED = wines.c.created_at > datetime(FIRST_YEAR, 1, 1, tzinfo=UTC)
_BY_STYLE = _counted_by(*wines.c["region", "country", "wine_type"], GRAPES_AS_JSON).where(_AS_STORED)
_BY_AGE = _counted_by(*WINDOW, wines.c.non_vintage).where(_AS_STORED)
_BY_ESTIMATE = _counted_by(*wines.c["estimated_value_currency", "estimated_value"]).where(
    wines.c.estimated_value.is_not(None), _AS_STORED
)
_BY_WINERY = _counted_by(wines.c.winery_id)


class Group(Result):
    name: str
    bottles: int
    wines: int


class Month(Result):
    month: str
    bottles_in: int = 0
    bottles_out: int = 0


class Stats(Result):
    bottles: int
    wines: int
    value: dict[str, Money]
    """What the bottles in stock cost, by currency."""
    bottles_without_price: int
    estimated_value: dict[str, Money]
    bottles_with_estimate: int
    oldest_vintage: int | None
    breakdowns: dict[str, list[Group]]
    months: list[Month]


def gather(tx: Transaction) -> Stats:
    styles, ages, estimates = (tx.all(query) for query in (_BY_STYLE, _BY_AGE, _BY_ESTIMATE))
    year, cost = today().year, stock.bottles_by_price(tx)
    winery, wider_region = lookup.winery_names(tx).get, cache(_wider_region)
    return Stats(
        bottles=sum(row[0] for row in styles),
        wines=sum(row[1] for row in styles),
        value=by_currency(cost),
        bottles_without_price=sum(bottles for _, price, bottles in cost if price is None),
        estimated_value=by_currency((currency, value, bottles) for bottles, _, currency, value in estimates),
        bottles_with_estimate=sum(row[0] for row in estimates),
        oldest_vintage=min(filter(None, (row.vintage for row in ages)), default=None),
        breakdowns={
            "wine_type": _groups(styles, lambda row: row.wine_type),
            "country": _groups(styles, lambda row: row.country or _country_of(row.region)),
            "region": _groups(styles, lambda row: wider_region(row.region, row.country)),
            "grape": _groups(styles, lambda row: next(map(grapes.usual_name, json.loads(row[-1])), None)),
            "winery": _groups(tx.all(_BY_WINERY), lambda row: winery(row[2])),
            "vintage": _groups(ages, lambda row: "NV" if row.non_vintage else str(row.vintage or UNKNOWN)),
            "ready": _groups(ages, lambda row: Window(*row[2:6]).readiness(year)),
        },
        months=_months(tx),
    )


def _wider_region(region: str | None, country: str | None) -> str | None:
    """Pauillac and Pomerol are both counted as Bordeaux."""
    place = region and inference.locate(described({"region": region, "country": country}))
    return str(place.lineage[-2].name) if place and place.parent else region


def _country_of(region: str | None) -> str | None:
    place = regions.named(region or "")
    return place.country.name if place else None


def _groups(counts: Sequence[Row], group_of: Callable[[Row], str | None]) -> list[Group]:
    spellings: dict[str, str] = {}
    bottles, kinds = Counter[str](), Counter[str]()
    for row in counts:
        name = group_of(row) or UNKNOWN
        name = spellings.setdefault(key(name), name)
        bottles[name] += row[0]
        kinds[name] += row[1]
    ranked = sorted(bottles, key=lambda name: (name != UNKNOWN, -bottles[name], name))
    shown, rest = sorted(ranked[:MAX_GROUPS], key=lambda name: name == UNKNOWN), ranked[MAX_GROUPS:]
    groups = [Group(name=name, bottles=bottles[name], wines=kinds[name]) for name in shown]
    others = Group(
        name="other", bottles=sum(bottles[name] for name in rest), wines=sum(kinds[name] for name in rest)
    )
    return [*groups, others] if rest else groups


def _months(tx: Transaction) -> list[Month]:
    months: dict[str, Month] = {}
    for day, direction, bottles in tx.all(_DAILY_MOVEMENTS):
        name = f"{day:%Y-%m}"
        month = months.setdefault(name, Month(month=name))
        if direction == "in":
            month.bottles_in += bottles
        else:
            month.bottles_out += bottles
    return [months[name] for name in sorted(months)[-MONTHS_SHOWN:]]
