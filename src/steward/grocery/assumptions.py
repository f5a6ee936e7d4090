"""What this client assumes about Wegmans, tested one by one with a few queries."""

import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from steward.core.errors import StewardError
from steward.core.text import storable
from steward.grocery.products.hits import FIELDS, Hit, at_store, read_hit
from steward.grocery.products.prices import purchase_of
from steward.grocery.results import Finding
from steward.grocery.store.directory import aisles_in
from steward.grocery.wegmans.algolia import MAX_FACET_VALUES, MAX_HITS, Algolia
from steward.grocery.wegmans.credentials import KEY
from steward.grocery.wegmans.indexes import FILTERS, Source, choose_source
from steward.grocery.wegmans.key import IN_SCRIPTS, find_key
from steward.grocery.wegmans.slices import FACETS, Slice, cut
from steward.grocery.wegmans.web import Web, store_records

T = TypeVar("T")

_RECORDS_SAVED = 3
_MOST_KEPT = 30
"""Of one list in a record. A product may have hundreds of barcodes."""
_FIELD_TESTS: dict[str, Callable[[Hit], object]] = {
    "ids and names": lambda hit: (hit.get("productId") or hit.get("productID")) and hit.get("productName"),
    "prices and readable pack sizes": lambda hit: purchase_of(hit).unit_prices,
    "aisles": lambda hit: hit.get("planogram", {}).get("aisle"),
    "nutrition panels": lambda hit: hit.get("nutrition", {}).get("nutritions"),
    "ingredients": lambda hit: hit.get("ingredients"),
    "allergen statements": lambda hit: hit.get("allergensAndWarnings"),
    "diet tags": lambda hit: hit.get("filterTags"),
}


class _BrokenError(Exception):
    pass


class _UntestableError(Exception):
    """An assumption that this one rests on is broken."""


def _expect(holds: object, detail: str) -> str:
    if not holds:
        raise _BrokenError(detail)
    return detail


class Inspection:
    def __init__(self, web: Web, store: str) -> None:
        self._web = web
        self._store = store
        self._stores: list[dict[str, object]] | None = None
        self._algolia: Algolia | None = None
        self._source: Source | None = None
        self._sample: list[Hit] | None = None
        self._site_stores: list[object] = []

    async def findings(self) -> AsyncIterator[Finding]:
        tests: dict[str, Callable[[], Awaitable[str]]] = {
            "The site lists its stores": self._lists_stores,
            "The store has a walking order": self._has_walking_order,
            "The search key is in the site's scripts": self._key_is_in_scripts,
            "The key opens an index with the store's products": self._has_index,
            "The preferred index is kept up to date": self._index_is_fresh,
            f"One query returns up to {MAX_HITS:,} hits": self._returns_a_full_page,
            "Facets and filters divide the store": self._divides,
            **{f"Hits have {what}": partial(self._hits_have, test) for what, test in _FIELD_TESTS.items()},
        }
        for assumption, test in tests.items():
            try:
                yield Finding(assumption=assumption, status="holds", detail=await test())
            except _UntestableError:
                yield Finding(assumption=assumption, status="not tested", detail="")
            except _BrokenError as error:
                yield Finding(assumption=assumption, status="broken", detail=error.args[0])
            except StewardError as error:
                # The next step is mostly to run this very check.
                yield Finding(assumption=assumption, status="broken", detail=error.cause)

    async def records(self) -> list[object]:
        """A store and a few hits of each index, whole and unfiltered: a filter may be what broke."""
        records: list[object] = [{"store": store} for store in self._site_stores[:1]]
        for index in FILTERS if self._algolia else ():
            with suppress(StewardError):
                found = await _needed(self._algolia).search(index, "", hitsPerPage=_RECORDS_SAVED)
                records += [{"index": index, "hit": hit} for hit in found.hits[:_RECORDS_SAVED]]
        return [_without_secrets(record) for record in records]

    async def _lists_stores(self) -> str:
        fields = {"storeNumber", "name", "city", "stateAbbreviation"}
        records = self._site_stores = await store_records(self._web)
        self._stores = [each for each in records if isinstance(each, dict) and fields <= each.keys()] or None
        return _expect(
            self._stores, f"{len(self._stores or ())} of {len(records)} have a number and a place."
        )

    async def _has_walking_order(self) -> str:
        by_number = {str(record["storeNumber"]): record for record in _needed(self._stores)}
        aisles = aisles_in(by_number.get(self._store, {}).get("aislePositionMapping"))
        return _expect(aisles, f"Store {self._store} orders {len(aisles)} aisles.")

    async def _key_is_in_scripts(self) -> str:
        credentials, place = await find_key(self._web)
        self._algolia = Algolia(self._web, credentials)
        return _expect(place == IN_SCRIPTS, f"Found in {place}.")

    async def _has_index(self) -> str:
        self._source = await choose_source(_needed(self._algolia), self._web.settings, self._store)
        return f"{self._source.index} has {self._source.expected:,}."

    async def _index_is_fresh(self) -> str:
        source = _needed(self._source)
        changed = f"Last changed {source.newest:%Y-%m-%d}." if source.newest else "Its records have no dates."
        return _expect(not source.warning, source.warning or changed)

    async def _returns_a_full_page(self) -> str:
        source = _needed(self._source)
        found = await _needed(self._algolia).search(
            source.index, source.filters, hitsPerPage=MAX_HITS, attributesToRetrieve=FIELDS
        )
        self._sample = [hit for record in found.hits if (hit := at_store(read_hit(record), self._store))]
        return _expect(len(found.hits) >= min(found.nbHits, MAX_HITS), f"{len(found.hits):,} came.")

    async def _divides(self) -> str:
        source, algolia = _needed(self._source), _needed(self._algolia)
        counts = await algolia.search(
            source.index, source.filters, hitsPerPage=0, facets=FACETS, maxValuesPerFacet=MAX_FACET_VALUES
        )
        if counts.nbHits <= MAX_HITS:
            return "It fits in one query."
        parts = cut(Slice((source.filters,), counts.nbHits), counts.facets)
        _expect(parts, "No known facet divides it.")
        # The first is written with NOT, and the last with OR.
        for part in (parts[0], parts[-1]):
            found = await algolia.search(source.index, part.filters, hitsPerPage=0)
            is_near = abs(found.nbHits - part.size) <= 0.1 * part.size + 10
            _expect(is_near, f"A filter for {part.size:,} products found {found.nbHits:,}.")
        return f"The first cut makes {len(parts)} slices."

    async def _hits_have(self, test: Callable[[Hit], object]) -> str:
        sample = _needed(self._sample)
        count = sum(1 for hit in sample if test(hit))
        return _expect(count, f"{count:,} of {len(sample):,}.")


def _without_secrets(value: object) -> object:
    """Anything that looks like a key goes, wherever the site has put it."""
    if isinstance(value, dict):
        return {name: _without_secrets(each) for name, each in value.items() if not name.startswith("_")}
    if isinstance(value, list):
        return [_without_secrets(each) for each in value[:_MOST_KEPT]]
    return re.sub(KEY, "…", storable(value)) if isinstance(value, str) else value


def _needed(value: T | None) -> T:
    if value is None:
        raise _UntestableError
    return value
