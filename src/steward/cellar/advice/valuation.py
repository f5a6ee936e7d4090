"""What the stock cost and what it is worth, in one currency, for an insurer."""

from collections.abc import Mapping, Sequence
from datetime import date
from decimal import ROUND_HALF_UP, Decimal

from steward.cellar.collection import lookup, stock
from steward.cellar.fields import today
from steward.cellar.names import STANDARD_ML, full_name, key
from steward.cellar.results import Money
from steward.cellar.wine import Wine
from steward.core.calls.models import Result
from steward.core.storage.database import Transaction

CENT = Decimal("0.01")


class Line(Result):
    id: str
    wine: str
    wine_type: str | None
    region: str | None
    bottle_size_ml: int
    bottles: int
    bottles_without_price: int
    cost: Money | None
    value: Money | None
    basis: str | None
    """Of the value: stated, estimate or cost."""
    valued_on: date | None


class Valuation(Result):
    day: date
    currency: str
    rates: dict[str, Money]
    missing_rates: list[str]
    """While there are any, there are no lines and no totals."""
    bottles: int
    bottles_without_price: int = 0
    bottles_without_value: int = 0
    cost: Money | None = None
    value: Money | None = None
    lines: list[Line]


def make(tx: Transaction, currency: str, rates: Mapping[str, Decimal]) -> Valuation:
    """A rate is what one unit of that currency is worth in `currency`."""
    held = sorted(
        lookup.in_stock(tx), key=lambda wine: (key(full_name(wine.name, wine.winery)), wine.vintage or 0)
    )
    lots = stock.lots(tx, held)
    used = {lot.currency for each in lots.values() for lot in each if lot.price is not None}
    used |= {wine.estimated_value_currency for wine in held if wine.estimated_value is not None}
    foreign = sorted(code for code in used if code and code != currency)
    report = Valuation(
        day=today(),
        currency=currency,
        rates={code: rates[code] for code in foreign if code in rates},
        missing_rates=[code for code in foreign if code not in rates],
        bottles=sum(wine.quantity for wine in held),
        lines=[],
    )
    if not report.missing_rates:
        report.lines = lines = [_line(wine, lots[wine.id], {**rates, currency: Decimal(1)}) for wine in held]
        report.cost = sum((line.cost for line in lines if line.cost), Decimal(0))
        report.value = sum((line.value for line in lines if line.value), Decimal(0))
        report.bottles_without_price = sum(line.bottles_without_price for line in lines)
        report.bottles_without_value = sum(
            line.bottles_without_price for line in lines if line.basis in (None, "cost")
        )
    return report


def as_rows(report: Valuation) -> list[Sequence[object]]:
    money = report.currency
    header = [
        "date",
        "wine",
        "type",
        "region",
        "size_ml",
        "bottles",
        "bottles_without_price",
        f"cost_{money}",
        f"value_{money}",
        "value_basis",
        "valued_on",
    ]
    lines = [[report.day, *line.model_dump(exclude={"id"}).values()] for line in report.lines]
    total = [
        report.day,
        "Total",
        "",
        "",
        "",
        report.bottles,
        report.bottles_without_price,
        report.cost,
        report.value,
    ]
    rates = [[report.day, f"1 {code} = {rate:f} {money}"] for code, rate in report.rates.items()]
    return [header, *lines, total, *rates]


def _line(wine: Wine, lots: list[stock.Lot], rates: Mapping[str, Decimal]) -> Line:
    paid = [
        lot.price * lot.quantity * rates[lot.currency]
        for lot in lots
        if lot.price is not None and lot.currency
    ]
    cost = value = sum(paid, Decimal(0)).quantize(CENT, ROUND_HALF_UP) if paid else None
    basis = "cost" if paid else None
    if wine.estimated_value is not None and wine.estimated_value_currency:
        value = (wine.estimated_value * wine.quantity * rates[wine.estimated_value_currency]).quantize(
            CENT, ROUND_HALF_UP
        )
        basis = "estimate" if wine.is_guessed("estimated_value") else "stated"
    return Line(
        id=wine.id,
        wine=wine.label,
        wine_type=wine.wine_type,
        region=wine.region,
        bottle_size_ml=wine.bottle_size_ml or STANDARD_ML,
        bottles=wine.quantity,
        bottles_without_price=sum(lot.quantity for lot in lots if lot.price is None),
        cost=cost,
        value=value,
        basis=basis,
        valued_on=wine.valued_on,
    )
