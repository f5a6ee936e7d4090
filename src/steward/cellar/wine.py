"""A wine as the code passes it around, and what makes two bottles the same wine."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from operator import attrgetter
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict

from steward.cellar.names import STANDARD_ML, full_name, key, size_text

WINES_CACHED = 20_000
FACTS = ("typed", "imported")
"""The sources that are no guesses."""

Readiness = Literal["ready", "too_young", "past", "unknown"]


class Window(NamedTuple):
    """When to drink a wine. Both ends are inclusive years, and a missing end is open."""

    start: int | None
    end: int | None
    vintage: int | None
    is_estimate: bool

    def readiness(self, year: int) -> Readiness:
        if self.start is None and self.end is None:
            return "unknown"
        if self.start and year < self.start:
            return "too_young"
        return "past" if self.end and year > self.end and not self.may_be_fading(year) else "ready"

    def may_be_fading(self, year: int) -> bool:
        """An estimate has just ended. The longer a wine was to keep, the less exact its end is."""
        if not (self.end and self.end < year and self.is_estimate):
            return False
        return 2 * (year - self.end - 1) <= self.end - (self.vintage or self.end)


class StoredSource(TypedDict):
    source: str
    confidence: NotRequired[str]
    model: NotRequired[str]


@dataclass
class Description:
    """What is known of a wine, whether or not it is in the collection."""

    name: str
    winery: str | None
    vintage: int | None
    non_vintage: bool
    bottle_size_ml: int | None
    wine_type: str | None
    grapes: list[str]
    region: str | None
    country: str | None
    drink_window_start: int | None
    drink_window_end: int | None

    @property
    def label(self) -> str:
        """As one would write it on a list: "2019 Antinori Tignanello (150cl)"."""
        year = "NV" if self.non_vintage else self.vintage
        ml = self.bottle_size_ml or STANDARD_ML
        size = "" if ml == STANDARD_ML else f" ({size_text(ml)})"
        return f"{year or ''} {full_name(self.name, self.winery)}{size}".lstrip()


# Not frozen, and built by position: a frozen one takes several times as long to make, for thousands at once.
@dataclass
class Wine(Description):
    """A wine of the collection, as it was when it was read. `lookup` makes these."""

    id: str
    owner_id: str
    winery_id: str | None
    quantity: int
    price: Decimal | None
    currency: str
    estimated_value: Decimal | None
    estimated_value_currency: str | None
    bottle_size: str | None
    food_pairings: str | None
    photo_url: str | None
    notes: str | None
    rating: float | None
    wished: bool | None
    valued_on: date | None
    on_order: int | None
    absence: str | None
    sources: dict[str, StoredSource]
    identity: str
    name_words: str
    created_at: datetime
    updated_at: datetime

    def is_guessed(self, field: str) -> bool:
        return field in self.sources and self.sources[field]["source"] not in FACTS

    @property
    def window(self) -> Window:
        return Window(
            self.drink_window_start, self.drink_window_end, self.vintage, self.is_guessed("drink_window_end")
        )


_IDENTIFYING_FIELDS = ("name", "winery", "vintage", "non_vintage", "bottle_size_ml")
_IDENTIFYING = attrgetter(*_IDENTIFYING_FIELDS)
_NOTHING_KNOWN = dict.fromkeys(field.name for field in fields(Description)) | {
    "name": "",
    "non_vintage": False,
}


def described(values: Mapping[str, Any]) -> Description:
    """From whichever fields a caller, a sentence or a file's row has given."""
    known: dict[str, Any] = _NOTHING_KNOWN | {
        name: values[name] for name in _NOTHING_KNOWN if values.get(name)
    }
    known["grapes"] = known["grapes"] or []
    return Description(**known)


def identity_text(wine: Description) -> str:
    return _identity_text(*_IDENTIFYING(wine))


def identity_of(wine: Description) -> str:
    """Equal for the same winery, name, vintage and size, whether or not the name repeats the winery."""
    return _identity(*_IDENTIFYING(wine))


def identity_in(values: Mapping[str, Any]) -> str:
    """`identity_of` what these values describe."""
    return _identity(*map(values.get, _IDENTIFYING_FIELDS))


def _identity_text(name: str, winery: str | None, vintage: int | None, is_nv: bool, ml: int | None) -> str:
    return f"{key(full_name(name, winery))}|{'NV' if is_nv else vintage or ''}|{ml or STANDARD_ML}"


@lru_cache(WINES_CACHED)
def _identity(*identifying: Any) -> str:
    return hashlib.blake2b(_identity_text(*identifying).encode(), digest_size=12).hexdigest()
