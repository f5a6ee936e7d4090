"""All wines at once, with only what advice goes by. The few that it chooses are then read whole."""

import json
from collections.abc import Callable, Iterator
from functools import cache, cached_property, lru_cache
from typing import NamedTuple, TypeVar

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Integer,
    Text,
    bindparam,
    case,
    cast,
    select,
    type_coerce,
)

from steward.cellar.collection.lookup import is_guessed, winery_names
from steward.cellar.fields import today
from steward.cellar.knowledge import grapes, inference, pairing
from steward.cellar.names import full_name, loose
from steward.cellar.tables import wines
from steward.cellar.wine import WINES_CACHED, Window, described
from steward.core.storage.database import Transaction

T = TypeVar("T")

GRAND_YEARS = 25

IN_STOCK = wines.c.quantity > 0
_THIS_YEAR = bindparam("year", callable_=lambda: today().year, type_=Integer)
GRAPES_AS_JSON = cast(wines.c.grapes, Text)


WINDOW = (
    wines.c.drink_window_start,
    wines.c.drink_window_end,
    wines.c.vintage,
    # Reading the sources is slow, and only a window that has ended goes by them.
    case((wines.c.drink_window_end < _THIS_YEAR, is_guessed("drink_window_end")), else_=False).label(
        "is_estimate"
    ),
)
_HELD = select(
    *wines.c["id", "quantity"],
    type_coerce(wines.c.price, BigInteger),
    *wines.c["currency", "bottle_size_ml", "rating"],
    case((wines.c.food_pairings.is_(None), None), (~is_guessed("food_pairings"), wines.c.food_pairings)),
    *WINDOW,
    *wines.c["winery_id", "name", "region", "country", "wine_type"],
    GRAPES_AS_JSON,
).order_by(wines.c.created_at)
_WINDOWS = select(wines.c.id, wines.c.quantity, *WINDOW).where(IN_STOCK).order_by(wines.c.created_at)


# One object for all that are equal. They are looked up for each wine, and this spares comparing them.
_shared: Callable[[T], T] = lru_cache(WINES_CACHED)(lambda value: value)


class Character:
    """What a wine's name, place and grapes imply. Each part is worked out once, when it is first needed."""

    def __init__(self, *described_by: str | None) -> None:
        values = dict(
            zip(("winery", "name", "region", "country", "wine_type", "grapes"), described_by, strict=True)
        )
        self.wine = described(values | {"grapes": json.loads(values["grapes"] or "[]")})

    @cached_property
    def profile(self) -> pairing.Profile | None:
        return _shared(pairing.profile_of(self.wine))

    @cached_property
    def variety(self) -> tuple[str | None, str | None]:
        """Its type and its main grape."""
        kind, varieties = inference.type_and_grapes(self.wine)
        return _shared((kind, grapes.usual_name(varieties[0]) if varieties else None))

    @cached_property
    def traits(self) -> tuple[tuple[str, str], ...]:
        """What a person may have a taste for."""
        (kind, grape), place = self.variety, inference.locate(self.wine)
        region = place.lineage[-2].name if place and place.parent else self.wine.region
        traits = {"winery": self.wine.winery, "grape": grape, "region": region, "wine_type": kind}
        return tuple(_shared((trait, name)) for trait, name in traits.items() if name)

    @cached_property
    def is_grand(self) -> bool:
        estate = inference.estate_of(self.wine)
        span = estate.styles[0].span if estate and inference.is_main_wine(self.wine, estate) else None
        return bool(span and span[1] > GRAND_YEARS) or inference.is_grand_cru(inference.locate(self.wine))

    @cached_property
    def words(self) -> list[str]:
        return loose(f"{full_name(self.wine.name, self.wine.winery)} {self.wine.region or ''}").split()


_character = lru_cache(WINES_CACHED)(Character)


class Held(NamedTuple):
    id: str
    quantity: int
    price: int | None
    """As `Amount` stores it."""
    currency: str
    bottle_size_ml: int | None
    rating: float | None
    own_pairings: str | None
    window: Window
    character: Character


class Bottles(NamedTuple):
    id: str
    quantity: int
    window: Window


def where(tx: Transaction, condition: ColumnElement[bool]) -> list[Held]:
    """The oldest first."""
    winery, window, held = winery_names(tx).get, cache(Window), []
    for row in tx.all(_HELD.where(condition)):
        (
            wine_id, quantity, price, currency, ml, rating, own_pairings,
            start, end, vintage, is_estimate,
            winery_id, name, region, country, kind, varieties,
        ) = row  # fmt: skip
        years = window(start, end, vintage, is_estimate)
        character = _character(winery(winery_id), name, region, country, kind, varieties)
        held.append(Held(wine_id, quantity, price, currency, ml, rating, own_pairings, years, character))
    return held


def windows(tx: Transaction) -> Iterator[Bottles]:
    """Of the wines in stock, the oldest first."""
    window = cache(Window)
    return (Bottles(wine_id, quantity, window(*rest)) for wine_id, quantity, *rest in tx.all(_WINDOWS))
