"""The collection in numbers. Each breakdown adds up to the total, and currencies stay apart."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal

from sqlalchemy import func, select

from steward.cellar.collection import lookup, stock
from steward.cellar.knowledge import grapes, inference, regions
from steward.cellar.names import key
from steward.cellar.results import Money, readiness
from steward.cellar.tables import movements
from steward.cellar.wine import Wine, described
from steward.core.calls.models import Result
from steward.core.storage.database import Transaction

MAX_GROUPS = 30
MONTHS_SHOWN = 24
UNKNOWN = "unknown"

_DAILY_MOVEMENTS = (
    select(movements.c.movement_date, movements.c.movement_type, func.sum(movements.c.quantity))
    .where(movements.c.reason.not_in([stock.HISTORY, "correction"]))
    .group_by(movements.c.movement_date, movements.c.movement_type)
)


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
    held = lookup.in_stock(tx)
    lots = [lot for of_wine in stock.lots(tx, held).values() for lot in of_wine]
    estimated = [wine for wine in held if wine.estimated_value is not None]
    return Stats(
        bottles=sum(wine.quantity for wine in held),
        wines=len(held),
        value=by_currency((lot.currency, lot.price, lot.quantity) for lot in lots),
        bottles_without_price=sum(lot.quantity for lot in lots if lot.price is None),
        estimated_value=by_currency(
            (wine.estimated_value_currency, wine.estimated_value, wine.quantity) for wine in estimated
        ),
        bottles_with_estimate=sum(wine.quantity for wine in estimated),
        oldest_vintage=min((wine.vintage for wine in held if wine.vintage), default=None),
        breakdowns={name: _groups(held, group_of) for name, group_of in _GROUPINGS.items()},
        months=_months(tx),
    )


def by_currency(prices: Iterable[tuple[str | None, Decimal | None, int]]) -> dict[str, Decimal]:
    sums: dict[str, Decimal] = defaultdict(Decimal)
    for currency, price, quantity in prices:
        if currency and price is not None:
            sums[currency] += price * quantity
    return dict(sorted(sums.items()))


def _wider_region(wine: Wine) -> str | None:
    """Pauillac and Pomerol are both counted as Bordeaux."""
    place = wine.region and inference.place_of(described({"region": wine.region, "country": wine.country}))
    return str(place.lineage[-2].name) if place and place.parent else wine.region


def _country(wine: Wine) -> str | None:
    place = regions.named(wine.region or "")
    return wine.country or (place.country.name if place else None)


_GROUPINGS: dict[str, Callable[[Wine], str | None]] = {
    "wine_type": lambda wine: wine.wine_type,
    "country": _country,
    "region": _wider_region,
    "grape": lambda wine: grapes.usual_name(wine.grapes[0]) if wine.grapes else None,
    "winery": lambda wine: wine.winery,
    "vintage": lambda wine: "NV" if wine.non_vintage else str(wine.vintage or UNKNOWN),
    "ready": readiness,
}


def _groups(held: Sequence[Wine], group_of: Callable[[Wine], str | None]) -> list[Group]:
    names: dict[str, str] = {}
    quantities = defaultdict(list)
    for wine in held:
        name = group_of(wine) or UNKNOWN
        quantities[names.setdefault(key(name), name)].append(wine.quantity)
    groups = [Group(name=name, bottles=sum(each), wines=len(each)) for name, each in quantities.items()]
    ranked = sorted(groups, key=lambda group: (group.name != UNKNOWN, -group.bottles, group.name))
    shown, rest = ranked[:MAX_GROUPS], ranked[MAX_GROUPS:]
    shown.sort(key=lambda group: group.name == UNKNOWN)
    others = Group(
        name="other", bottles=sum(each.bottles for each in rest), wines=sum(each.wines for each in rest)
    )
    return [*shown, others] if rest else shown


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
