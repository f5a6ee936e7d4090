"""Looking after the cache. None of this is a tool."""

import io
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated, BinaryIO

import anyio
from anyio import to_thread
from pydantic import Field

from steward.core.calls.call import Call
from steward.core.calls.files import Upload
from steward.core.calls.models import Remark
from steward.core.calls.operation import Operation
from steward.core.errors import StewardError
from steward.core.i18n.messages import joined
from steward.core.text import clip
from steward.grocery.catalogue.snapshots import Snapshots
from steward.grocery.operations.arguments import AnotherStore, StoreName
from steward.grocery.operations.stores import prepare, state_of
from steward.grocery.results import Checked, Cleared, KeyFound, LoadedStore, StoreState
from steward.grocery.settings import GrocerySettings
from steward.grocery.sql.sandbox import Sandbox
from steward.grocery.store.access import StoreAccess
from steward.grocery.store.chosen import chosen_store

_GENEVA = "74"

Encoding = Annotated[str | None, Field(max_length=40, description="The file's, if it is not Unicode.")]


async def refresh_store(call: Call, storeNumber: AnotherStore = None) -> StoreState:
    """Fetch a catalogue again, without choosing its store."""
    access = StoreAccess(call)
    return await prepare(call, access, await access.store(storeNumber), force=True)


async def load_store(
    call: Call,
    storeNumber: StoreName,
    file: Upload,
    warning: Annotated[Remark, Field(max_length=200)] = "",
    encoding: Encoding = None,
) -> LoadedStore:
    """Build a store's catalogue from saved hits, as JSON Lines. Each answer from it repeats the warning."""
    return await _load(call, storeNumber, io.BytesIO(file.content), encoding, warning)


async def load_store_from_disk(
    call: Call, storeNumber: StoreName, location: str, encoding: Encoding = None
) -> LoadedStore:
    """`load_store` for a command on this machine, which need not hold a whole store's hits in memory."""
    if call.origin.via != "cli":
        raise StewardError(
            "FORBIDDEN",
            "A server does not open files for a caller.",
            "Send it to load_store.",
            page="Upload it instead.",
            field="location",
        )
    path = Path(location)
    try:
        if path.stat() and not path.is_file():
            raise StewardError(
                "VALIDATION_ERROR", f"{path} is not an ordinary file.", "Name a file.", field="location"
            )
        with path.open("rb") as file:
            return await _load(call, storeNumber, file, encoding)
    except FileNotFoundError:
        raise StewardError(
            "NOT_FOUND", f"There is no file {path}.", "Give its whole path.", field="location"
        ) from None
    except OSError as error:
        raise StewardError(
            "VALIDATION_ERROR",
            f"Cannot read {clip(location, 300)}: {error.strerror}.",
            "Check the path.",
            field="location",
        ) from None


async def clear_stores(call: Call, storeNumber: AnotherStore = None) -> Cleared:
    """Delete one store's catalogue, or else every catalogue and the list of stores."""
    access = StoreAccess(call)
    stores = [await access.store(storeNumber)] if storeNumber is not None else access.cache.cached_stores()
    cleared = Cleared(stores=[], products_deleted=0)
    # Windows cannot delete a file that is open.
    await call.runtime.singleton(Sandbox).release_files()
    for store in stores:
        async with _locked(access, access.cache.snapshots(store)) as snapshots:
            if catalogue := access.cache.catalogue(store):
                cleared.stores.append(store)
                cleared.products_deleted += catalogue.product_count
            snapshots.clear()
    if storeNumber is None:
        async with _locked(access, access.cache.directory_snapshots) as snapshots:
            snapshots.clear()
    return cleared


async def refresh_key(call: Call) -> KeyFound:
    """Find the search key again. The key itself is never shown."""
    from steward.grocery.wegmans.key import cached_key, find_key
    from steward.grocery.wegmans.web import open_web

    async with open_web(call.settings.of(GrocerySettings)) as web:
        before = cached_key(web.settings)
        credentials, place = await find_key(web)
    return KeyFound(found_in=place, changed=credentials != before)


async def check_assumptions(
    call: Call, storeNumber: AnotherStore = None, with_records: bool = False
) -> Checked:
    """Test what the client assumes against the live site: on this store, the chosen one, or Geneva."""
    from steward.grocery.assumptions import Inspection
    from steward.grocery.wegmans.web import open_web

    place = storeNumber or await chosen_store(call) or _GENEVA
    checked = Checked(storeNumber=await StoreAccess(call).store(place), findings=[])
    async with open_web(call.settings.of(GrocerySettings)) as web:
        inspection = Inspection(web, checked.storeNumber)
        async for finding in inspection.findings():
            checked.findings.append(finding)
            call.progress(len(checked.findings), message=finding.assumption)
        checked.records = await inspection.records() if with_records else None
    return checked


async def _load(
    call: Call, place: str, file: BinaryIO, encoding: str | None, warning: str = ""
) -> LoadedStore:
    from steward.grocery.catalogue.saved_hits import Lines, load_hits

    access = StoreAccess(call)
    store = await access.store(place)
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    lines = Lines(file, encoding)

    def progress() -> None:
        call.progress(file.tell(), size, f"Loading store {store}")

    async with _locked(access, access.cache.snapshots(store)) as snapshots:
        await to_thread.run_sync(load_hits, snapshots, store, lines, progress, warning)
    state = state_of(access, store, None, refreshed=True)
    state.warning = joined(state.warning or "", lines.guess.remark or "") or None
    return LoadedStore(**vars(state), assumedEncoding=lines.guess.assumed)


@asynccontextmanager
async def _locked(access: StoreAccess, snapshots: Snapshots) -> AsyncIterator[Snapshots]:
    with anyio.CancelScope(deadline=access.deadline) as waiting:
        async with snapshots.locked():
            waiting.deadline = float("inf")
            yield snapshots
            return
    raise StewardError("CONFLICT", "That store is being fetched.", "Try again when the fetch has ended.")


OPERATIONS = [
    Operation(refresh_store, "adds"),
    Operation(load_store, "changes", admin_only=True),
    Operation(load_store_from_disk, "changes", admin_only=True),
    Operation(clear_stores, "changes", admin_only=True),
    Operation(check_assumptions, "reads", admin_only=True),
    Operation(refresh_key, "changes", admin_only=True),
]
