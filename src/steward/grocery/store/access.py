"""One call's way to its data: from the disk if it is there, and else from Wegmans, within the call's time."""

import re
from functools import partial

import anyio

from steward.core import clock
from steward.core.calls.call import Call
from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.core.text import clip
from steward.grocery.catalogue.reader import Catalogue
from steward.grocery.results import Provenance, stamp
from steward.grocery.store.cache import Cache, is_stale
from steward.grocery.store.chosen import chosen_store
from steward.grocery.store.directory import Directory
from steward.grocery.store.downloads import Download, Downloads
from steward.grocery.store.places import store_at, store_number_in

_DIRECTORY = "stores"
_PLACE = re.compile(r"\d{5}(-\d{4})?|(?=.*[^\W\d])\w[\w\s.,'’&/()#-]*")


class StoreAccess:
    def __init__(self, call: Call) -> None:
        self.cache = call.runtime.singleton(Cache)
        self.deadline = anyio.current_time() + call.origin.seconds
        self._call = call
        self._downloads = call.runtime.singleton(Downloads)
        # A command's process ends with its answer, and would take a refresh with it.
        self._outlives_call = call.origin.via != "cli"

    async def store(self, place: str | None, field: str = "storeNumber") -> str:
        """The number of the store at that place, or else of the caller's chosen one."""
        if place is None:
            if number := await chosen_store(self._call):
                return number
            raise StewardError(
                "VALIDATION_ERROR",
                "No store is chosen.",
                'Call setStore with a number or a place ("Geneva, NY"), or send storeNumber.',
                terminal="Give --store, or choose one: steward grocery use STORE",
                page="Choose one under Store.",
                field=field,
            )
        if number := store_number_in(place):
            return number
        if not _PLACE.fullmatch(place.strip()):
            raise StewardError(
                "VALIDATION_ERROR",
                f"{clip(place, 60)!r} is no store.",
                'Give a number (74) or a place ("Geneva, NY").',
                field=field,
            )
        return store_at(place, (await self.directory()).stores.values(), field).number

    async def directory(self) -> Directory:
        async def work(download: Download) -> None:
            await self.cache.fetch_directory()

        if directory := self.cache.directory():
            if self._is_due(_DIRECTORY, directory):
                self._downloads.start(self._call, _DIRECTORY, work)
            return directory
        download = self._downloads.start(self._call, _DIRECTORY, work)
        await download.follow(self._call, self.deadline, "Fetching the list of stores")
        if directory := self.cache.directory():
            return directory
        raise StewardError("TIMEOUT", "The list of stores is still being fetched.", "Ask again in a moment.")

    async def catalogue(self, store: str) -> Catalogue:
        if catalogue := self.on_disk(store):
            return catalogue
        download = await self.fetch(store)
        if catalogue := self.cache.catalogue(store):
            return catalogue
        so_far = f" ({download.count:,} of {download.expected:,} products)" if download.expected else ""
        raise StewardError("TIMEOUT", f"Store {store} is still loading{so_far}.", "Ask again in a moment.")

    def on_disk(self, store: str) -> Catalogue | None:
        """Old data answers too, while its refresh runs."""
        catalogue = self.cache.catalogue(store)
        if catalogue and self._is_due(store, catalogue):
            self._start(store)
        return catalogue

    async def fetch(self, store: str) -> Download:
        """Start or join the store's download, and wait for as long as the caller can."""
        last = self.download_of(store)
        # A failure that takes longer than a call would otherwise look like loading for ever.
        untold = last and last.failed_lately and not last.error_was_told and not self.cache.catalogue(store)
        download = last if last and untold else self._start(store)
        await download.follow(self._call, self.deadline, f"Fetching store {store}")
        return download

    def download_of(self, store: str) -> Download | None:
        return self._downloads.latest.get(store)

    def provenance(self, data: Catalogue | Directory) -> Provenance:
        store, warning = (data.store, data.warning) if isinstance(data, Catalogue) else (None, None)
        download = self.download_of(store or _DIRECTORY)
        provenance = Provenance(
            storeNumber=store,
            fetchedAt=stamp(data.fetched_at),
            ageHours=round((clock.now() - data.fetched_at).total_seconds() / 3600, 1),
            refreshing=bool(download and download.is_running),
            warning=warning,
        )
        if download and download.error and download.ended_at and download.ended_at > data.fetched_at:
            provenance.warn(_("The last refresh failed: {reason}", reason=download.error.message))
        return provenance

    def _start(self, store: str) -> Download:
        return self._downloads.start(self._call, store, partial(self.cache.fetch_catalogue, store))

    def _is_due(self, name: str, data: Catalogue | Directory) -> bool:
        last = self._downloads.latest.get(name)
        return self._outlives_call and is_stale(data.fetched_at) and not (last and last.failed_lately)
