"""Fetching every product of a store, though one query returns at most a thousand."""

from collections.abc import Callable

import anyio
from anyio import to_thread

from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.core.tasks import task_group
from steward.grocery.catalogue.builder import Builder, building
from steward.grocery.catalogue.reader import Catalogue
from steward.grocery.catalogue.snapshots import Snapshots
from steward.grocery.products.hits import FIELDS, read_hit
from steward.grocery.settings import GrocerySettings
from steward.grocery.wegmans.algolia import MAX_FACET_VALUES, MAX_HITS, Algolia, Found
from steward.grocery.wegmans.indexes import Source, choose_source
from steward.grocery.wegmans.slices import FACETS, Slice, cut
from steward.grocery.wegmans.web import ADVICE, CONNECTIONS, open_web

MAX_QUERIES = 600

Report = Callable[[int, int], None]
"""Takes the products so far, and those expected."""


async def fetch_catalogue(
    settings: GrocerySettings, snapshots: Snapshots, store: str, report: Report
) -> Catalogue:
    """One slice that fails, fails the whole fetch. Hold the snapshots' lock."""
    async with open_web(settings) as web:
        algolia = await Algolia.connect(web)
        source = await choose_source(algolia, settings, store)
        report(0, source.expected)
        with building(snapshots, store) as builder:
            crawl = _Crawl(algolia, source, builder, report)
            await crawl.take(Slice((source.filters,), source.expected))
            warnings = filter(None, [source.warning])
            return await to_thread.run_sync(builder.publish, source.index, crawl.expected(), warnings)


class _Crawl:
    def __init__(self, algolia: Algolia, source: Source, builder: Builder, report: Report) -> None:
        self._algolia = algolia
        self._source = source
        self._builder = builder
        self._report = report
        self._queries = 0
        # Held until a reply is written, so that replies cannot pile up in memory.
        self._connections = anyio.Semaphore(CONNECTIONS)
        self._writer = anyio.CapacityLimiter(1)

    def expected(self) -> int:
        """The first count can be an estimate."""
        return max(self._source.expected, self._builder.count)

    async def take(self, piece: Slice) -> None:
        fetched = piece.size <= MAX_HITS
        if fetched and await self._fetch(piece):
            return
        async with self._connections:
            counts = await self._search(
                piece, hitsPerPage=0, facets=FACETS, maxValuesPerFacet=MAX_FACET_VALUES
            )
        if parts := cut(piece._replace(size=counts.nbHits), counts.facets):
            async with task_group() as tasks:
                for part in parts:
                    tasks.start_soon(self.take, part)
        elif not fetched:
            # It fits after all, or nothing divides it. What is missed then shows as a shortfall.
            await self._fetch(piece)

    async def _fetch(self, piece: Slice) -> bool:
        """Whether that was all of it."""
        async with self._connections:
            found = await self._search(piece, hitsPerPage=MAX_HITS, attributesToRetrieve=FIELDS)
            await to_thread.run_sync(self._builder.add, map(read_hit, found.hits), limiter=self._writer)
        self._report(self._builder.count, self.expected())
        return found.is_whole

    async def _search(self, piece: Slice, **parameters: object) -> Found:
        self._queries += 1
        if self._queries > MAX_QUERIES:
            raise StewardError(
                "SERVICE_UNAVAILABLE",
                _("{queries} queries did not cover the store.", queries=MAX_QUERIES),
                ADVICE,
            )
        return await self._algolia.search(self._source.index, piece.filters, **parameters)
