"""Telling which store a number or a place means."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from difflib import get_close_matches

from steward.core.errors import StewardError
from steward.core.i18n.messages import by_audience, joined
from steward.core.text import clip, counted
from steward.grocery.products.names import words_of

_STATES = {
    "CT": "Connecticut",
    "DC": "District of Columbia",
    "DE": "Delaware",
    "MA": "Massachusetts",
    "MD": "Maryland",
    "NC": "North Carolina",
    "NJ": "New Jersey",
    "NY": "New York",
    "PA": "Pennsylvania",
    "VA": "Virginia",
}
_NUMBER = re.compile(r"(?:store\s?)?#?0?0?([1-9][0-9]{0,3})", re.IGNORECASE | re.ASCII)
_FILLER = {"wegmans", "store", "the", "in", "on", "at"}
_SPELLED_OUT = {"mt": "mount", "ft": "fort", "st": "street", "saint": "street", "ave": "avenue", "rd": "road"}
_ZIP_CODE = re.compile(r"\b\d{5}\b")
_CANDIDATES_NAMED = 15
_NEAREST = 3
_ZIP_CODES_APART = 2000
"""Codes further apart than this are in different states, and say nothing of distance."""


def store_number_in(text: str) -> str | None:
    """The only way from a caller's text to a number that may go into a path or a filter."""
    text = text.strip()
    is_zip_code = len(text) == 5 and text.isdigit()
    found = None if is_zip_code else _NUMBER.fullmatch(text)
    return found[1] if found else None


@dataclass(frozen=True)
class Store:
    number: str
    name: str
    city: str
    state: str
    zip_code: str
    street: str

    def __str__(self) -> str:
        return ", ".join(dict.fromkeys(filter(None, (self.name, self.city, self.state))))

    def fit(self, words: set[str]) -> int:
        """How well the words name this store: 2 by its town or name, 1 by its address, or 0."""
        region = set(words_of(f"{self.state} {_STATES.get(self.state, '')} {self.zip_code}"))
        for label in (self.city, self.name):
            if (own := _words(label)) and own <= words <= own | region:
                return 2
        return int(words <= region | _words(f"{self.name} {self.city} {self.street}"))


def stores_at(place: str, stores: Collection[Store]) -> list[Store]:
    """The stores that fit best."""
    if number := store_number_in(place):
        return [store for store in stores if store.number == number]
    words = _words(place)
    fits = {store: store.fit(words) for store in stores} if words else {}
    best = max(fits.values(), default=0)
    return [store for store, fit in fits.items() if fit == best > 0]


def stores_near(place: str, stores: Collection[Store]) -> list[Store]:
    """For a place with no store. The list of stores has no map of ZIP codes, but neighbours' are close."""
    if code := _ZIP_CODE.search(place):
        gaps = {
            store: abs(int(own[0]) - int(code[0]))
            for store in stores
            if (own := _ZIP_CODE.match(store.zip_code))
        }
        return sorted((store for store, gap in gaps.items() if gap < _ZIP_CODES_APART), key=gaps.__getitem__)[
            :_NEAREST
        ]
    towns = {label.lower() for store in stores for label in (store.name, store.city)}
    near = get_close_matches(
        re.sub(r",.*| [a-z]{2}$", "", place.lower().strip()), towns, n=_NEAREST, cutoff=0.7
    )
    return [store for town in near for store in stores if town in (store.name.lower(), store.city.lower())]


def nearness(place: str) -> str:
    return "the number of their ZIP codes" if _ZIP_CODE.search(place) else "spelling"


def store_at(place: str, stores: Collection[Store], field: str = "storeNumber") -> Store:
    found = stores_at(place, stores)
    if len(found) == 1:
        return found[0]
    shown = repr(clip(place, 60))
    if found:
        raise StewardError(
            "VALIDATION_ERROR",
            f"{shown} fits {counted(len(found), 'store')}.",
            f"Choose one by number: {_listed(found)}.",
            field=field,
        )
    near = stores_near(place, stores)
    hint = f"Did you mean {_listed(near)}?" if near else "Check the spelling."
    everything = by_audience(
        'The database "stores" lists them all.', terminal="See them all: steward grocery stores", page=""
    )
    raise StewardError("NOT_FOUND", f"No store is at {shown}.", joined(hint, everything), field=field)


def _words(text: str) -> set[str]:
    return {_SPELLED_OUT.get(word, word) for word in words_of(text)} - _FILLER


def _listed(stores: list[Store]) -> str:
    named = [f"{store.number} ({store}; {store.street})" for store in dict.fromkeys(stores)]
    more = f", and {len(named) - _CANDIDATES_NAMED} more" if named[_CANDIDATES_NAMED:] else ""
    return ", ".join(named[:_CANDIDATES_NAMED]) + more
