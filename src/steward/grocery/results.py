"""What Grocery's operations return."""

import sqlite3
from datetime import datetime
from typing import Any, Literal, NamedTuple

from pydantic import Field

from steward.core import clock
from steward.core.calls.models import Omissible, Remark, Result
from steward.core.i18n.messages import joined
from steward.core.text import clip
from steward.grocery.products.hits import moment_of

BY_INGREDIENTS_ALONE = "Judged by its ingredients alone: no contains statement"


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


class Protein(Result):
    g_per_dollar: float | None
    g_per_100_kcal: float | None


class Verdict(NamedTuple):
    """What a shopper's restrictions say of one product."""

    ruled_out: str | None = None
    """Why, in words that follow the product's name."""
    unknown: str | None = None
    """Why the catalogue cannot say."""
    by_ingredients_alone: bool = False
    is_last_resort: bool = False
    """It is a prepared food without a diet's tag, so any that has the tag comes before it."""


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
    caution: Omissible[str] = None
    protein: Omissible[Protein] = None
    elsewhere: Omissible[dict[str, Offer | None]] = None
    """By store number. None where that store does not list the product."""

    @classmethod
    def of(cls, product: sqlite3.Row, verdict: Verdict, with_protein: bool = False) -> "Match":
        protein = (product["protein_g_per_dollar"], product["protein_g_per_100_kcal"])
        return cls(
            product_id=product["product_id"],
            name=clip(product["name"], 150),
            pack_size=product["pack_size"],
            price=product["price_in_store"],
            unit_price=product["unit_price"],
            per=product["per"],
            aisle=product["aisle"],
            about_lb=product["weight_lb"] if product["is_sold_by_weight"] else None,
            deal=current_deal(product),
            why_unknown=verdict.unknown,
            caution=BY_INGREDIENTS_ALONE if verdict.by_ingredients_alone else None,
            protein=Protein(g_per_dollar=protein[0], g_per_100_kcal=protein[1]) if with_protein else None,
            available=False if product["is_available"] == 0 else None,
        )


class Need(Result):
    quantity: float
    unit: Literal["g", "mL", "each", "pack", "part"]


class Buy(Result):
    """Of the first match, for its item and for those that are counted with it."""

    packs: Omissible[int]
    pounds: Omissible[float]
    cost: float | None
    before_deals: float | None
    assumed: Omissible[Literal[True]]
    """An amount could not be turned into packs, so this may be too little."""


class Item(Result):
    item: str
    line: Omissible[str]
    """The line that it was a part of."""
    name: str
    understood: str
    need: Omissible[Need]
    aisle: str | None
    buy: Omissible[Buy] = None
    counted_with: Omissible[str] = None
    """An earlier item that has the same product, and whose `buy` covers this one."""
    usual: Omissible[Literal[True]]
    matches: list[Match]
    unknown: Omissible[list[Match]]
    ruled_out: Omissible[str]
    substitutes: Omissible[list[Match]]
    note: Omissible[Remark]


class LeftOut(Result):
    item: str
    why: str


class Saving(Result):
    item: str
    product_id: str
    name: str
    pack_size: str | None
    saves: float


class Basket(Result):
    total: float
    """With the loyalty card's deals, and without tax or deposits."""
    before_deals: float
    products: int
    left_out: list[LeftOut]
    budget: Omissible[float] = None
    over_budget: Omissible[float] = None
    cheaper: Omissible[list[Saving]] = None
    """The largest savings."""
    cheapest_total: Omissible[float] = None
    """With every saving, named or not."""


class StoreTotal(Result):
    """One of the first match of each item that has a price in every store compared."""

    storeNumber: str
    fetchedAt: str
    total: float
    items_compared: int


class Usual(Result):
    product_id: str
    name: str
    pack_size: str | None


class Household(Result):
    avoid: list[str] = Field(default_factory=list)
    ingredients: list[str] = Field(default_factory=list)
    diet: list[str] = Field(default_factory=list)
    usual: dict[str, Usual] = Field(default_factory=dict)


class Filtered(Provenance):
    """What held for this answer, from the household and from the call."""

    avoid: list[str]
    avoid_ingredients: Omissible[list[str]]
    diet: list[str]
    lifted: Omissible[list[str]]
    allergy_notice: Omissible[str]


class ShoppingList(Filtered):
    walking_order: Literal["store", "typical"]
    basket: Basket
    skipped: Omissible[list[str]]
    """Lines that were taken for headings or a recipe's steps."""
    items: list[Item]
    comparison: Omissible[list[StoreTotal]]


class Found(Match):
    protein_g_per_dollar: float | None
    protein_g_per_100_kcal: float | None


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
    ruled_out: str | None
    """Why the household cannot have it."""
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


class Products(Filtered):
    order: str
    ruled_out: int
    """How many were passed over on the way to these."""
    products: list[Found]
    note: Remark | None
    next_cursor: str | None


class Product(Provenance):
    product: Details


class Filters(Result):
    diets: list[str]
    always_avoided: list[str]
    household: Household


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
    allergy_notice: Omissible[str] = None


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
    records: Omissible[list[Any]] = None
    """A few as the site sent them, if they were asked for."""


def stamp(moment: datetime) -> str:
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}"


def current_deal(product: sqlite3.Row) -> Deal | None:
    price, ends = product["price_in_store_loyalty"], product["deal_ends"]
    if price is None or (ends and _has_passed(ends)):
        return None
    return Deal(name=product["deal"], price=price, ends=ends)


def _has_passed(moment: str) -> bool:
    return (time := moment_of(moment)) is not None and time < clock.now()
