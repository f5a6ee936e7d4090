"""What Grocery's operations return."""

import sqlite3
from datetime import datetime
from typing import Any, Literal

from steward.core import clock
from steward.core.calls.models import Omissible, Remark, Result
from steward.core.i18n.messages import joined
from steward.core.text import clip
from steward.grocery.products.hits import moment_of


class Provenance(Result):
    """Which data answered, and how old it is."""

    storeNumber: str | None
    fetchedAt: str
    ageHours: float
    refreshing: bool
    warning: Remark | None

    def warn(self, sentence: str) -> None:
        self.warning = joined(self.warning or "", sentence)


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
    note: Omissible[Remark]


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


class Found(Match):
    protein_g_per_dollar: float | None


class Nutrient(Result):
    nutrient: str
    quantity: float
    unit: str | None
    percent_daily: float | None
    is_less_than: bool


class Details(Match):
    brand: str | None
    category_path: str | None
    description: str | None
    tags: list[str]
    ingredients: str | None
    warnings: str | None
    allergens: dict[str, str]
    """The status of each one that the label names. The others are unknown."""
    allergen_source: str | None
    allergen_caution: bool
    nutrients: list[Nutrient]
    label_suspect: bool | None
    price_per_serving: float | None
    protein_g_per_dollar: float | None
    household_measurement: str | None
    serving_g: float | None
    serving_ml: float | None
    serving_count: float | None


class Products(Provenance):
    products: list[Found]
    note: Remark | None
    next_cursor: str | None


class Product(Provenance):
    product: Details


class Filters(Result):
    diets: list[str]
    always_avoided: list[str]


class StoreState(Result):
    storeNumber: str
    storeName: str | None
    status: Literal["ready", "loading"]
    refreshed: bool
    productCount: int
    expectedCount: int | None
    fetchedAt: str | None = None
    ageHours: float | None = None
    refreshing: bool = True
    source: str | None = None
    warning: Remark | None = None


class LoadedStore(StoreState):
    assumedEncoding: str | None
    """Set if the file was not Unicode, and no encoding was named."""


class CurrentStore(Result):
    store: StoreState | None


class ListedStore(Result):
    storeNumber: str
    name: str
    city: str
    state: str
    street: str
    chosen: bool
    productCount: int | None
    fetchedAt: str | None


class StoreList(Result):
    stores: list[ListedStore]
    warning: Remark | None


class Category(Result):
    path: str
    name: str
    level: int
    product_count: int


class Categories(Provenance):
    categories: list[Category]


class Table(Provenance):
    columns: list[str]
    rows: list[Any]
    row_count: int
    truncated: bool


class Schema(Result):
    text: str


class Cleared(Result):
    stores: list[str]
    products_deleted: int


class KeyFound(Result):
    found_in: str
    changed: bool


class Finding(Result):
    assumption: str
    status: Literal["holds", "broken", "not tested"]
    detail: Remark


class Checked(Result):
    storeNumber: str
    findings: list[Finding]


def stamp(moment: datetime) -> str:
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}"


def _current_deal(product: sqlite3.Row) -> Deal | None:
    price, ends = product["price_in_store_loyalty"], product["deal_ends"]
    if price is None or (ends and _has_passed(ends)):
        return None
    return Deal(name=product["deal"], price=price, ends=ends)


def _has_passed(moment: str) -> bool:
    return (time := moment_of(moment)) is not None and time < clock.now()
