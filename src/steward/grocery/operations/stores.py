"""Choosing a store, and seeing which there are."""

from typing import Annotated

from pydantic import Field

from steward.core.calls.call import Call
from steward.core.calls.operation import Operation
from steward.core.errors import StewardError
from steward.core.i18n.messages import joined
from steward.core.storage.limits import RateLimit
from steward.core.text import clip
from steward.grocery.operations.arguments import StoreName
from steward.grocery.results import ListedStore, StoreList, StoreState, stamp
from steward.grocery.store.access import StoreAccess
from steward.grocery.store.chosen import choose, chosen_store
from steward.grocery.store.downloads import Download
from steward.grocery.store.places import Store, nearness, stores_at, stores_near

FORCED_REFRESHES = RateLimit("grocery.refresh", 6, "forced refreshes", "A catalogue renews itself daily.")


async def set_store(
    call: Call,
    storeNumber: StoreName,
    forceRefresh: Annotated[bool, Field(description="Fetch the catalogue again now.")] = False,
) -> StoreState:
    """Choose the user's Wegmans store, which is then remembered. Its first use fetches the whole catalogue.
    If status is "loading", the fetch goes on: call again, without forceRefresh, until it is "ready"."""
    access = StoreAccess(call)
    store, before = await access.store(storeNumber), await chosen_store(call)
    # The caller may leave while the catalogue comes, so only a refusal takes the choice back.
    await choose(call, store)
    try:
        return await prepare(call, access, store, forceRefresh)
    except StewardError:
        if await chosen_store(call) == store:
            await choose(call, before)
        raise


async def follow_store(call: Call, storeNumber: StoreName) -> StoreState:
    """Go on waiting for a store that was "loading"."""
    access = StoreAccess(call)
    store = await access.store(storeNumber)
    if (download := access.download_of(store)) is None:
        return await prepare(call, access, store, force=False)
    await download.follow(call, access.deadline, f"Fetching store {store}")
    if not download.is_running and not access.cache.catalogue(store):
        return await prepare(call, access, store, force=False)
    return state_of(access, store, download, refreshed=not download.is_running)


async def prepare(call: Call, access: StoreAccess, store: str, force: bool) -> StoreState:
    before = access.cache.catalogue(store)
    running = (last := access.download_of(store)) is not None and last.is_running
    if force and before and not running and not call.caller.admin:
        await call.write(FORCED_REFRESHES.spend)
    download = await access.fetch(store) if force or not access.on_disk(store) else None
    return state_of(access, store, download, refreshed=access.cache.catalogue(store) != before)


def state_of(access: StoreAccess, store: str, download: Download | None, *, refreshed: bool) -> StoreState:
    directory, catalogue = access.cache.directory(), access.cache.catalogue(store)
    name = str(directory.stores[store]) if directory and store in directory.stores else None
    if catalogue and not (download and download.is_running and not refreshed):
        return StoreState(
            **dict(access.provenance(catalogue)),
            storeName=name,
            status="ready",
            refreshed=refreshed,
            productCount=catalogue.product_count,
            expectedCount=catalogue.expected_count,
            source=catalogue.source,
        )
    return StoreState(
        **(dict(access.provenance(catalogue)) if catalogue else {"storeNumber": store}),
        storeName=name,
        status="loading",
        refreshed=False,
        productCount=download.count if download else 0,
        expectedCount=download.expected if download else None,
    )


async def list_stores(
    call: Call, place: Annotated[str | None, Field(max_length=100)] = None, on_disk: bool = False
) -> StoreList:
    """Wegmans' stores, and what is on disk of each. Without a network, those on disk."""
    access = StoreAccess(call)
    catalogues = {
        store: found for store in access.cache.cached_stores() if (found := access.cache.catalogue(store))
    }
    warning = None
    try:
        directory = access.cache.directory() if on_disk else await access.directory()
    except StewardError as error:
        if place or not catalogues:
            raise
        directory, warning = None, joined("Only the stores on disk are listed.", error.message)
    known = {store: Store(store, "", "", "", "", "") for store in catalogues}
    known |= directory.stores if directory else {}
    by_number = sorted(known.values(), key=lambda store: int(store.number))
    stores = stores_at(place, by_number) if place else by_number
    if place and not stores and (stores := stores_near(place, by_number)):
        warning = f"No store is at {clip(place, 60)!r}. These are the nearest by {nearness(place)}."
    chosen = await chosen_store(call)

    def listed(store: Store) -> ListedStore:
        catalogue = catalogues.get(store.number)
        return ListedStore(
            storeNumber=store.number,
            name=store.name,
            city=store.city,
            state=store.state,
            street=store.street,
            chosen=store.number == chosen,
            productCount=catalogue.product_count if catalogue else None,
            fetchedAt=stamp(catalogue.fetched_at) if catalogue else None,
        )

    wanted = [store for store in stores if store.number in catalogues or not on_disk]
    return StoreList(stores=[listed(each) for each in wanted], warning=warning)


OPERATIONS = [
    Operation(set_store, "adds", "Choose a store", alias="setStore", idempotent=True, open_world=True),
    Operation(list_stores, "reads"),
    Operation(follow_store, "reads"),
]
