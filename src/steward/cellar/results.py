"""Wines and their parts, as results show them."""

from datetime import date, datetime
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import PlainSerializer

from steward.cellar.fields import Confidence, today
from steward.cellar.wine import FACTS, Readiness, Wine
from steward.core.calls.models import Omissible, Result

Money = Annotated[Decimal, PlainSerializer(float, when_used="json")]


class Source(Result):
    """Where a field's value came from. All but `typed` and `imported` are guesses."""

    source: Literal["typed", "imported", "label", "rule", "model", "assistant"]
    confidence: Omissible[Confidence] = None
    model: Omissible[str] = None

    @cached_property
    def stored(self) -> dict[str, str]:
        """Shared by all the fields that have this source."""
        return self.model_dump()


TYPED = Source.model_construct(source="typed")
IMPORTED = Source.model_construct(source="imported")


class Changed(Result):
    change_id: str | None
    """None if nothing needed to change."""


class Named(Result):
    id: str
    name: str


class WineSummary(Result):
    """Enough of a wine to choose it by."""

    id: str
    label: str
    name: str
    vintage: int | None
    quantity: int
    status: str
    """in_stock, finished, on_order, wished or tasted."""
    wine_type: str | None
    drink_window_start: int | None
    drink_window_end: int | None
    ready: Readiness
    may_be_fading: bool
    """Its window is an estimate and has just ended, so it still counts as ready."""
    rating: float | None
    guessed: list[str]


class ListedWine(WineSummary):
    user_id: str
    winery_id: str | None
    winery: Named | None
    non_vintage: bool
    grapes: list[str]
    region: str | None
    country: str | None
    price: Money | None
    currency: str
    estimated_value: Money | None
    estimated_value_currency: str | None
    valued_on: date | None
    on_order: int
    wished: bool
    bottle_size: str | None
    bottle_size_ml: int | None
    food_pairings: str | None
    photo_url: str | None
    created_at: datetime
    updated_at: datetime


class SourcedWine(ListedWine):
    notes: str | None
    sources: dict[str, Source]


class Movement(Result):
    id: str
    movement_type: str
    quantity: int
    reason: str
    price: Money | None
    currency: str | None
    movement_date: date
    notes: str | None
    merchant: str | None
    company: str | None


class Order(Result):
    id: str
    quantity: int
    price: Money | None
    currency: str | None
    merchant: str | None
    ordered_on: date
    expected_on: date | None


class Tasting(Result):
    id: str
    rating: float | None
    notes: str | None
    tasted_at: date
    score: float | None
    """As it was given, if out of 20 or 100."""
    company: str | None


class Location(Result):
    id: str
    place: str
    quantity: int
    cellar_id: str | None
    cellar: str | None
    shelf: int | None
    row: int | None
    column: int | None
    bin: str | None


def wine_fields(wine: Wine) -> dict[str, Any]:
    """The fields of any result that shows a wine."""
    window, year = wine.window, today().year
    return vars(wine) | {
        "user_id": wine.owner_id,
        "label": wine.label,
        "status": "in_stock" if wine.quantity else wine.absence or "finished",
        "on_order": wine.on_order or 0,
        "wished": bool(wine.wished),
        "winery": wine.winery_id and {"id": wine.winery_id, "name": wine.winery},
        "ready": window.readiness(year),
        "may_be_fading": window.may_be_fading(year),
        "guessed": sorted(name for name, origin in wine.sources.items() if origin["source"] not in FACTS),
    }
