"""What `find_products` answers."""

import sqlite3
from typing import Literal

from steward.core import clock
from steward.core.calls.models import Omissible, Result
from steward.core.text import clip
from steward.grocery.moments import moment_of
from steward.grocery.visit import Provenance


class Deal(Result):
    name: str
    price: float
    """Of one item, with the loyalty card."""
    ends: str | None


class Offer(Result):
    price: float | None
    unit_price: float | None
    aisle: str | None


class Match(Result):
    product_id: str
    name: str
    pack_size: str | None
    price: float | None
    unit_price: float | None
    per: Literal["lb", "fl oz", "each"] | None
    aisle: str | None
    about_lb: Omissible[float]
    """What the price of weighed goods buys."""
    deal: Omissible[Deal]
    available: Omissible[Literal[False]]
    why_unknown: Omissible[str] = None
    elsewhere: Omissible[dict[str, Offer | None]] = None
    """By store number. None where that store does not list the product."""

    @classmethod
    def of(cls, product: sqlite3.Row) -> "Match":
        return cls(
            product_id=product["product_id"],
            name=clip(product["name"], 150),
            pack_size=product["pack_size"],
            price=product["price_in_store"],
            unit_price=product["unit_price"],
            per=product["per"],
            aisle=product["aisle"],
            about_lb=product["weight_lb"] if product["is_sold_by_weight"] else None,
            deal=_current_deal(product),
            available=False if product["is_available"] == 0 else None,
        )


class Item(Result):
    item: str
    aisle: str | None
    matches: list[Match]
    unknown: Omissible[list[Match]]
    note: Omissible[str]


class Basket(Result):
    """The first match of each item that has a price in every store compared."""

    storeNumber: str
    fetchedAt: str
    total: float
    items_compared: int


class ShoppingList(Provenance):
    avoid: list[str]
    diet: list[str]
    allergy_notice: Omissible[str]
    walking_order: Literal["store", "typical"]
    items: list[Item]
    comparison: Omissible[list[Basket]]


def _current_deal(product: sqlite3.Row) -> Deal | None:
    price, ends = product["price_in_store_loyalty"], product["deal_ends"]
    if price is None or (ends and _has_passed(ends)):
        return None
    return Deal(name=product["deal"], price=price, ends=ends)


def _has_passed(moment: str) -> bool:
    return (time := moment_of(moment)) is not None and time < clock.now()
