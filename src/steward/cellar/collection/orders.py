"""Bottles on order. They are no stock until they are received."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta

from sqlalchemy import bindparam, select

from steward.cellar.collection import lookup, stock
from steward.cellar.collection.editor import Editor
from steward.cellar.collection.journal import Change
from steward.cellar.collection.stock import Lot
from steward.cellar.fields import today
from steward.cellar.results import Order
from steward.cellar.tables import orders, wines
from steward.cellar.wine import Wine
from steward.core.errors import StewardError
from steward.core.i18n.messages import joined
from steward.core.storage.database import Transaction
from steward.core.text import counted

_OF_WINE = select(orders).where(orders.c.wine_id == bindparam("wine")).order_by(orders.c.created_at)


def of_wine(tx: Transaction, wine_id: str) -> list[Order]:
    return [Order(**row._mapping) for row in tx.all(_OF_WINE, {"wine": wine_id})]


def one_of(tx: Transaction, wine: Wine, order_id: str | None) -> Order:
    found = [order for order in of_wine(tx, wine.id) if order_id in (None, order.id)]
    if not found:
        raise StewardError(
            "NOT_FOUND", f"{wine.label} has no such order.", "It may have been received already."
        )
    if len(found) > 1:
        listed = (lookup.with_id(f"{each.quantity} of {each.ordered_on}", each.id) for each in found[:20])
        raise StewardError(
            "CONFLICT",
            joined(
                f"{wine.label} has {len(found)} orders: ", joined(*listed, separator="; "), ".", separator=""
            ),
            "Give the order_id of one.",
            terminal="Give one as --order.",
            page="Choose one on its page.",
            field="order_id",
        )
    return found[0]


def reschedule(change: Change, order: Order, day: date | None) -> None:
    if day is None:
        raise StewardError(
            "VALIDATION_ERROR", "The new day is missing.", "Give the day they are expected.", field="day"
        )
    change.update(orders, order.id, expected_on=day)


def place(change: Editor, wine_id: str, lot: Lot, expected_on: date | None = None) -> None:
    change.insert(
        orders,
        wine_id=wine_id,
        quantity=lot.quantity,
        price=lot.price,
        currency=None if lot.price is None else lot.currency,
        merchant=lot.merchant,
        ordered_on=lot.bought or today(),
        expected_on=expected_on,
    )
    change.update(wines, wine_id, wished=None)


def bring_to(change: Editor, wine_id: str, lots: Sequence[Lot]) -> None:
    """Have as many bottles on order as these lots have. Orders that are there keep their details."""
    open_orders = [Order(**row) for row in change.rows(orders, wine_id=wine_id)]
    missing = sum(lot.quantity for lot in lots) - sum(order.quantity for order in open_orders)
    for order in open_orders:
        if gone := min(order.quantity, max(0, -missing)):
            reduce(change, order, gone)
            missing += gone
    alike: Counter[Lot] = Counter()
    for lot in reversed(lots):
        alike[lot._replace(quantity=0)] += lot.quantity
    for lot, count in alike.items():
        if quantity := min(count, missing):
            place(change, wine_id, lot._replace(quantity=quantity))
            missing -= quantity


def receive(change: Change, wine_id: str, order: Order, quantity: int, day: date | None) -> None:
    if day and day > today() + timedelta(days=1):
        raise StewardError(
            "VALIDATION_ERROR", "That day has not come yet.", "Give the day they arrived.", field="day"
        )
    reduce(change, order, quantity)
    stock.book_in(
        change,
        wine_id,
        quantity,
        order.price,
        order.currency or "",
        day=day,
        merchant=order.merchant,
        notes=f"Ordered on {order.ordered_on}.",
    )


def reduce(change: Editor, order: Order, quantity: int) -> None:
    if quantity > order.quantity:
        raise StewardError(
            "CONFLICT",
            f"That order has only {counted(order.quantity, 'bottle')} left.",
            "Give no more than that.",
            field="quantity",
        )
    if quantity == order.quantity:
        change.delete(orders, order.id)
    else:
        change.update(orders, order.id, quantity=order.quantity - quantity)
