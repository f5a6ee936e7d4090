"""What a price buys, and what that comes to per pound, fluid ounce or piece."""

import re
from typing import NamedTuple

from steward.grocery.products.hits import Discount, Hit, Price
from steward.grocery.products.sizes import FLUID_OUNCE, POUND, Size, Unit, size_of

_MULTI_BUY = re.compile(r"\b([1-9]\d?) for \$(\d{1,4}(?:\.\d\d)?)", re.IGNORECASE)
_PER_POUND = re.compile(r"\$(\d{1,4}(?:\.\d{1,4})?) ?/ ?lb")
_COMPARED_BY: dict[Unit, float] = {"g": POUND, "mL": FLUID_OUNCE, "each": 1}


class Purchase(NamedTuple):
    price: float | None
    size: Size | None
    """What the price buys, which for weighed goods is not the pack size."""
    weighed: bool
    unit_prices: dict[Unit, float]
    """Per pound under `g`, per fluid ounce under `mL`, or per piece."""


class Deal(NamedTuple):
    price: float | None = None
    """Of one item, also when several must be bought."""
    name: str | None = None
    quantity: int | None = None
    ends: str | None = None


_NO_DEAL = Deal()


def amount_of(price: Price | None) -> float | None:
    amount = price.get("amount", 0) if price else 0
    return amount if amount >= 0.01 else None


def purchase_of(hit: Hit) -> Purchase:
    listed = hit.get("price_inStore", {})
    price, size = amount_of(listed), size_of(hit.get("packSize", ""))
    sold_by, pounds = hit.get("onlineSellByUnit"), hit.get("onlineApproxUnitWeight", 0)
    weighed = sold_by == "lb" or hit.get("isSoldByWeight", False)
    stated = _stated_per_pound(listed) if size is None or size.unit == "g" or weighed else None
    if sold_by == "lb":
        size = Size(POUND, "g")
    elif sold_by == "Each" and pounds >= 0.001:
        size = Size(pounds * POUND, "g")
    elif stated and price and (weighed or size is None or abs(price * POUND / size.amount - stated) > 0.02):
        # `products_v2` may not say how a thing is sold. Its two prices still tell what one piece weighs.
        size, weighed = Size(price / stated * POUND, "g"), True
    elif weighed:
        size = None
    if not (price and size):
        return Purchase(price, size, weighed, {})
    # The price of one piece is rounded from the price per pound, so here the stated one is the exact one.
    if weighed and stated:
        return Purchase(price, size, weighed, {size.unit: stated})
    # A gallon multiplies a fluid ounce's rounding by 128.
    exact = round(price / size.amount * _COMPARED_BY[size.unit], 7 if size.unit == "mL" else 4)
    return Purchase(price, size, weighed, {size.unit: exact})


def deal_of(loyalty: Price | None, discounts: list[Discount] | None, regular: float | None) -> Deal:
    amount = amount_of(loyalty)
    if not (amount or discounts):
        return _NO_DEAL
    for discount in discounts or ():
        if bundle := _MULTI_BUY.search(name := discount.get("name", "")):
            quantity = int(bundle[1])
            each = round(float(bundle[2]) / quantity, 4)
            return Deal(each or None, name, quantity, discount.get("expiryDate") or None)
    # An amount above the regular price is the total for a bundle of unknown size.
    if not amount or (regular and amount > regular):
        return _NO_DEAL
    name = f"${regular - amount:.2f} off" if regular else "Loyalty price"
    return Deal(amount, name, 1, discounts[0].get("expiryDate") or None if discounts else None)


def dollars(amount: float | None) -> str | None:
    """A small amount keeps a third decimal, or every milk would cost the same by the fluid ounce."""
    if amount is None:
        return None
    return f"${amount:.3f}".removesuffix("0") if 0 < amount < 0.2 else f"${amount:,.2f}"


def _stated_per_pound(price: Price) -> float | None:
    stated = _PER_POUND.match(price.get("unitPrice", ""))
    return float(stated[1]) or None if stated else None
