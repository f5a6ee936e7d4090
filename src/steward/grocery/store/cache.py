"""Where Grocery's files lie, and bringing them up to date. Any number of processes share them."""

from contextlib import suppress
from datetime import datetime, timedelta

from anyio import to_thread

from steward.core import clock
from steward.core.disk import private_folder
from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.core.settings import Settings
from steward.grocery.catalogue.reader import Catalogue, newest_catalogue
from steward.grocery.catalogue.snapshots import Snapshots
from steward.grocery.settings import GrocerySettings
from steward.grocery.store.directory import Directory, newest_directory, write_directory
from steward.grocery.store.downloads import Download
from steward.grocery.store.places import store_number_in

STALE_AFTER = timedelta(hours=24)


def is_stale(fetched_at: datetime) -> bool:
    return clock.now() - fetched_at > STALE_AFTER


class Cache:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings.of(GrocerySettings)
        self._folder = private_folder(settings.cache_folder) / "grocery"
        self.directory_snapshots = Snapshots(self._folder / "stores")
        self._by_store: dict[str, Snapshots] = {}

    def snapshots(self, store: str) -> Snapshots:
        if store not in self._by_store:
            if store_number_in(store) != store:
                raise ValueError("An unchecked store number came near a path.")
            self._by_store[store] = Snapshots(self._folder / store)
        return self._by_store[store]

    def catalogue(self, store: str) -> Catalogue | None:
        return newest_catalogue(self.snapshots(store))

    def directory(self) -> Directory | None:
        return newest_directory(self.directory_snapshots)

    def cached_stores(self) -> list[str]:
        names = [path.name for path in self._folder.glob("*") if store_number_in(path.name) == path.name]
        return sorted(names, key=int)

    async def fetch_directory(self) -> Directory:
        from steward.grocery.wegmans.web import open_web, store_records

        before = self.directory()
        async with self.directory_snapshots.locked():
            if (now := self.directory()) and now != before:
                return now
            async with open_web(self._settings) as web:
                records = await store_records(web)
            return await to_thread.run_sync(write_directory, self.directory_snapshots, records)

    async def fetch_catalogue(self, store: str, download: Download) -> None:
        from steward.grocery.wegmans.crawl import fetch_catalogue

        snapshots, before = self.snapshots(store), self.catalogue(store)
        directory = await self._directory_with(store)
        if directory and store not in directory.stores and before is None:
            raise StewardError(
                "NOT_FOUND",
                _("Wegmans has no store {store}.", store=store),
                'Give a place instead, such as "Geneva, NY".',
                page=_("Find yours by its town, under Store."),
                field="storeNumber",
            )
        async with snapshots.locked():
            # Another process may have done the work while this one waited for the lock.
            if self.catalogue(store) in (before, None):
                await fetch_catalogue(self._settings, snapshots, store, download.report)

    async def _directory_with(self, store: str) -> Directory | None:
        """A catalogue can do without it, so its failure is not the catalogue's."""
        directory = self.directory()
        if directory is None or is_stale(directory.fetched_at):
            with suppress(StewardError):
                return await self.fetch_directory()
            return directory if directory and store in directory.stores else None
        return directory
