import io

import pytest

from steward.grocery.catalogue.saved_hits import Lines, load_hits
from steward.grocery.store.cache import Cache
from tests.grocery.records import as_lines, small_store
from tests.grocery.stand_in import standing_in
from tests.support.assistant import in_process


@pytest.fixture
def wegmans():
    with standing_in() as wegmans:
        wegmans.stock(small_store("74") + small_store("108", markup=0.5)[:6])
        yield wegmans


@pytest.fixture
def settings(settings):
    """No network, no pauses before giving up on it, and a deadline that only an endless query meets."""
    return settings.model_copy(update={"grocery_retry_seconds": 0, "grocery_query_seconds": 40})


@pytest.fixture
def online(settings, wegmans):
    return settings.model_copy(update={"wegmans_url": wegmans.url, "algolia_url": wegmans.url})


@pytest.fixture
def load(settings):
    """Put a catalogue on disk, from hits or from a file's bytes."""

    def load(hits, store="74"):
        snapshots = Cache(settings).snapshots(store)
        snapshots.folder.mkdir(parents=True, exist_ok=True)
        return load_hits(
            snapshots, store, Lines(io.BytesIO(hits if isinstance(hits, bytes) else as_lines(hits))), int
        )

    return load


@pytest.fixture
def stored(load):
    """The rows that one hit makes in a table."""

    def stored(hit, table="products"):
        with load([hit]).open() as database:
            return [dict(row) for row in database.execute(f"SELECT * FROM {table}")]

    return stored


@pytest.fixture
async def shopper(settings, load):
    """An assistant with store 74 chosen, and no network."""
    load(small_store())
    async with in_process("grocery", settings) as assistant:
        await assistant.call("setStore", storeNumber="74")
        yield assistant
