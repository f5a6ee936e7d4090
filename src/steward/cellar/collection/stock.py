"""The ledger of bottles in and out, and what the bottles that are left cost."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from operator import itemgetter
from typing import Literal, NamedTuple

from sqlalchemy import BigInteger, bindparam, func, select, type_coerce

from steward.cellar.amounts import money_text
from steward.cellar.collection import derived, places
from steward.cellar.collection.editor import Editor, Record
from steward.cellar.collection.journal import Change
from steward.cellar.fields import today
from steward.cellar.results import IMPORTED, TYPED, Location, Source
from steward.cellar.tables import Amount, movements, wines
from steward.cellar.wine import Wine
from steward.core.errors import StewardError
from steward.core.storage.database import Transaction
from steward.core.text import counted

Reason = Literal["purchase", "gift", "drunk", "sold", "broken", "correction"]

HISTORY = "history"
"""The reason of an imported bottle that came and went before the ledger began."""
ODD_PRICE_FACTOR = 50

_AGE = itemgetter("movement_date", "created_at")
_NEWEST_FIRST = (movements.c.movement_date.desc(), movements.c.created_at.desc())
_PURCHASES = select(movements).where(movements.c.movement_type == "in", movements.c.reason != HISTORY)
_PRICE = (movements.c.currency, type_coerce(movements.c.price, BigInteger))
_BEGUN = select(movements.c.wine_id).where(movements.c.movement_type == "out").distinct().correlate(None)
_WHOLE_PURCHASES = (
    _PURCHASES.with_only_columns(*_PRICE, func.sum(movements.c.quantity))
    .where(movements.c.wine_id.not_in(_BEGUN))
    .group_by(*_PRICE)
)
_BEGUN_PURCHASES = (
    _PURCHASES.with_only_columns(*_PRICE, movements.c.quantity, wines.c.id, wines.c.quantity)
    .join(wines, wines.c.id == movements.c.wine_id)
    .where(movements.c.wine_id.in_(_BEGUN), wines.c.quantity > 0)
    .order_by(*_NEWEST_FIRST)
)
_PRICED = select(func.count()).where(wines.c.currency == bindparam("currency"), wines.c.price > 0)
_CHEAPER = _PRICED.where(wines.c.price <= bindparam("price"))


class Lot(NamedTuple):
    """Bottles in stock that came in together."""

    quantity: int
    price: Decimal | None
    currency: str | None
    bought: date | None
    merchant: str | None = None


def book_in(
    change: Editor,
    wine_id: str,
    quantity: int,
    price: Decimal | None,
    currency: str,
    *,
    reason: str = "purchase",
    day: date | None = None,
    notes: str | None = None,
    merchant: str | None = None,
    company: str | None = None,
    source: Source = TYPED,
) -> None:
    """The wine's own `price` is the one that was entered last. A wish for it is fulfilled."""
    paid = {} if price is None else {"price": price, "currency": currency}
    _book(
        change, wine_id, "in", quantity, reason, day, notes=notes, merchant=merchant, company=company, **paid
    )
    wine = change.row(wines, wine_id)
    priced = paid | {"sources": wine["sources"] | {"price": source.stored}} if paid else {}
    if wine["wished"] and not paid and len(change.rows(movements, wine_id=wine_id)) == 1:
        # The price of a wish was never paid.
        sources = {name: origin for name, origin in wine["sources"].items() if name != "price"}
        priced = {"price": None, "sources": sources}
    if wine["wished"] or not priced.items() <= wine.items():
        change.update(wines, wine_id, **priced, wished=None)


def book_out(
    change: Editor,
    wine: Wine,
    quantity: int,
    *,
    reason: str = "drunk",
    day: date | None = None,
    location_id: str | None = None,
    **details: object,
) -> list[Location]:
    """Returns the places to take the bottles from. Unless one is named, unplaced bottles go first."""
    ledger = change.rows(movements, wine_id=wine.id)
    if quantity > (held := sum(map(derived.signed, ledger))):
        raise StewardError(
            "CONFLICT",
            f"{wine.label} has {counted(held, 'bottle')} in stock, so {quantity} cannot go out.",
            "If that count is wrong, book the missing bottles in first.",
            field="quantity",
        )
    change.come_after(ledger[-1]["created_at"])
    _book(change, wine.id, "out", quantity, reason, day, **details)
    if location_id:
        return places.free(change, wine, quantity, location_id)
    unplaced = held - sum(each.quantity for each in places.held(change, wine.id))
    return places.free(change, wine, max(0, quantity - unplaced))


def book_consumed(
    change: Editor, wine_id: str, lot: Lot, day: date | None, reason: str, notes: str | None
) -> None:
    """Book bottles that left before the ledger knew of them. Stock and places stay as they are."""
    _book(
        change,
        wine_id,
        "in",
        lot.quantity,
        HISTORY,
        lot.bought or day,
        price=lot.price,
        currency=lot.currency,
        merchant=lot.merchant,
    )
    _book(change, wine_id, "out", lot.quantity, reason, day, notes=notes)


def balance(change: Editor, wine_id: str) -> int:
    return sum(map(derived.signed, change.rows(movements, wine_id=wine_id)))


def left_of_purchases(change: Editor, wine_id: str) -> Iterator[tuple[Record, int]]:
    """As `lots`, for one wine: each purchase, and how many of its bottles are in stock."""
    ledger = change.rows(movements, wine_id=wine_id)
    left, purchases = sum(map(derived.signed, ledger)), filter(_is_a_purchase, ledger)
    for purchase in sorted(purchases, key=_AGE, reverse=True):
        left -= (held := min(purchase["quantity"], left))
        yield purchase, held


def reprice(change: Change, wine_id: str, price: Decimal | None, currency: str) -> None:
    """Correct the last priced purchase, and price those that have none. None forgets that one price."""
    purchases = [each for each in change.rows(movements, wine_id=wine_id) if _is_a_purchase(each)]
    priced = [each["id"] for each in purchases if each["price"] is not None]
    unpriced = [] if price is None else [each["id"] for each in purchases if each["price"] is None]
    for purchase_id in [*priced[-1:], *unpriced]:
        change.update(movements, purchase_id, price=price, currency=None if price is None else currency)


def price_as(change: Editor, wine_id: str, listed: Sequence[Lot], may_correct: bool) -> bool:
    """Give the bottles in stock the prices that a list has for them. Returns whether any changed."""
    wanted: Counter[tuple[Decimal | None, str | None]] = Counter()
    for lot in listed:
        wanted[lot.price, lot.currency] += 0 if lot.price is None else lot.quantity
    if not wanted.total():
        return False
    unmatched: list[tuple[Record, int]] = []
    for purchase, held in left_of_purchases(change, wine_id):
        agreeing = min(held, wanted[purchase["price"], purchase["currency"]])
        wanted[purchase["price"], purchase["currency"]] -= agreeing
        if held > agreeing and (may_correct or purchase["price"] is None):
            unmatched.append((purchase, held - agreeing))
    last = None
    for purchase, bottles in sorted(unmatched, key=lambda each: each[0]["price"] is not None):
        rest = purchase["quantity"]
        for price, currency in list(+wanted):
            if count := min(bottles, wanted[price, currency]):
                wanted[price, currency] -= count
                bottles, rest, last = bottles - count, rest - count, {"price": price, "currency": currency}
                if rest:
                    change.update(movements, purchase["id"], quantity=rest)
                    _book(
                        change,
                        wine_id,
                        "in",
                        count,
                        purchase["reason"],
                        purchase["movement_date"],
                        merchant=purchase["merchant"],
                        **last,
                    )
                else:
                    change.update(movements, purchase["id"], **last)
    if last:
        sources = change.row(wines, wine_id)["sources"] | {"price": IMPORTED.stored}
        change.update(wines, wine_id, **last, sources=sources)
    return last is not None


def lots(tx: Transaction, held: Sequence[Wine]) -> dict[str, list[Lot]]:
    """The purchases that each wine's stock is left from, newest first: the oldest bottles go first."""
    left = {wine.id: wine.quantity for wine in held}
    found: dict[str, list[Lot]] = defaultdict(list)
    for purchase in tx.all(_PURCHASES.order_by(*_NEWEST_FIRST)):
        if quantity := min(purchase.quantity, left.get(purchase.wine_id, 0)):
            left[purchase.wine_id] -= quantity
            found[purchase.wine_id].append(
                Lot(quantity, purchase.price, purchase.currency, purchase.movement_date, purchase.merchant)
            )
    return found


def bottles_by_price(tx: Transaction) -> list[tuple[str | None, Decimal | None, int]]:
    """What all `lots` come to: each currency and price, and the bottles in stock that cost it."""
    bottles = Counter(
        {(currency, price): int(bought) for currency, price, bought in tx.all(_WHOLE_PURCHASES)}
    )
    left: dict[str, int] = {}
    for currency, price, bought, wine_id, in_stock in tx.all(_BEGUN_PURCHASES):
        if held := min(bought, left.setdefault(wine_id, in_stock)):
            left[wine_id] -= held
            bottles[currency, price] += held
    return [
        (currency, None if price is None else Decimal(price) / Amount.PARTS, held)
        for (currency, price), held in bottles.items()
    ]


def price_warnings(tx: Transaction, price: Decimal | None, currency: str) -> list[str]:
    """A misread decimal mark makes a price 100 times too high, so one far above the median is pointed out."""
    if not price:
        return []
    cheaper = tx.scalar(_CHEAPER, {"currency": currency, "price": price / ODD_PRICE_FACTOR})
    # The wine itself is among the priced ones.
    if not cheaper or 2 * cheaper < tx.scalar(_PRICED, {"currency": currency}) - 1:
        return []
    return [odd_price(price, currency)]


def odd_price(price: Decimal, currency: str) -> str:
    return f"{money_text(price, currency)} is {ODD_PRICE_FACTOR} times the median price or more. Check it."


def _is_a_purchase(movement: Record) -> bool:
    return bool(movement["movement_type"] == "in" and movement["reason"] != HISTORY)


def _book(
    change: Editor,
    wine_id: str,
    direction: str,
    quantity: int,
    reason: str,
    day: date | None,
    **details: object,
) -> None:
    entry = {
        "movement_type": direction,
        "quantity": quantity,
        "reason": reason,
        "movement_date": day or today(),
    }
    change.insert(movements, wine_id=wine_id, **entry, **details)
