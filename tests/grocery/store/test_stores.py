"""Choosing a store, and keeping its catalogue fresh."""

import threading
from contextlib import contextmanager
from functools import partial

import anyio
import pytest
from anyio import to_thread

from steward.core.errors import StewardError
from steward.grocery.store.cache import Cache
from tests.grocery.records import small_store, store_record
from tests.support.assistant import in_process
from tests.support.installation import Installation
from tests.support.loopback import Reply

MILK_PRICE = "SELECT price_in_store FROM products WHERE product_id = '4'"


@contextmanager
def holding(wegmans, then=False):
    """Keeps back the products until the block ends. Yields an event that is set when they are asked for."""
    asked, released = threading.Event(), threading.Event()

    def intercept(request, query):
        if "productName" not in query.get("attributesToRetrieve", ()):
            return False
        asked.set()
        released.wait(120)
        return then

    wegmans.intercept = intercept
    try:
        yield asked
    finally:
        released.set()


async def test_the_first_use_fetches_with_progress_and_the_next_needs_no_network(online, settings):
    reported = anyio.Event()

    async def note(done, total, message):
        if (total, message) == (14, "Fetching store 74"):
            reported.set()

    async with in_process("grocery", online) as assistant:
        state = await assistant.call("setStore", storeNumber=74, on_progress=note)
        with anyio.fail_after(60):
            await reported.wait()
    expected = {"storeNumber": "74", "storeName": "Geneva, NY", "status": "ready", "productCount": 14}
    assert (
        state.items() >= (expected | {"refreshed": True, "expectedCount": 14, "source": "products"}).items()
    )
    async with in_process("grocery", settings) as assistant:
        assert (await assistant.call("query", sql=MILK_PRICE))["rows"] == [[2.99]]
        again = await assistant.call("setStore", storeNumber="geneva")
    assert again.items() >= (expected | {"refreshed": False, "fetchedAt": state["fetchedAt"]}).items()


async def test_places(online, load):
    for store in ("74", "108", "25", "18", "59"):
        load(small_store(store), store)
    places = {
        "Geneva, NY": "74",
        "raleigh north carolina": "108",
        "the Pittsford Wegmans": "25",
        "#074": "74",
    }
    async with in_process("grocery", online) as assistant:
        for place, number in (
            places | {"East Avenue, Rochester": "18", "01803": "59", "27609": "108"}
        ).items():
            assert (await assistant.call("setStore", storeNumber=place))["storeNumber"] == number
        for place, words in {
            "Rochester, NY": "fits 2 stores. Choose one by number: 18 (East Avenue, Rochester, NY; 18 Main",
            "Genva": "Did you mean 74 (Geneva",
            "Geneva, NC": "NOT_FOUND: No store is at",
            "999": "NOT_FOUND: Wegmans has no store 999",
        }.items():
            assert words in await assistant.refused("setStore", storeNumber=place)
        assert (await assistant.call("query", sql="SELECT 1"))["storeNumber"] == "108"


async def test_stores_can_be_queried_before_one_is_chosen(online):
    async with in_process("grocery", online) as assistant:
        assert "Call setStore" in await assistant.refused("query", sql="SELECT 1")
        sql = "SELECT store_number, zip_code FROM stores WHERE state = 'MA'"
        result = await assistant.call("query", sql=sql, database="stores")
    assert (result["rows"], result["storeNumber"]) == ([["59", "01803"]], None)


async def test_a_catalogue_does_not_need_the_list_of_stores(online, wegmans):
    wegmans.stores = {"error": "moved"}
    async with in_process("grocery", online) as assistant:
        assert (await assistant.call("setStore", storeNumber="74"))["productCount"] == 14
        assert "no list of stores" in await assistant.refused("setStore", storeNumber="Geneva")


@pytest.mark.both_databases
async def test_the_choice_is_each_users_own_and_is_seen_at_once_by_other_processes(settings, load, stranger):
    load(small_store("74"))
    load(small_store("108"), "108")

    async def chosen(assistant):
        return (await assistant.call("query", sql="SELECT 1"))["storeNumber"]

    async with (
        in_process("grocery", settings) as owner,
        in_process("grocery", settings) as owner_elsewhere,
        in_process("grocery", settings, caller=stranger) as other,
    ):
        await owner.call("setStore", storeNumber="74")
        assert "No store is chosen" in await other.refused("query", sql="SELECT 1")
        await other.call("setStore", storeNumber="108")
        assert [await chosen(each) for each in (owner, owner, owner, other)] == ["74", "74", "74", "108"]
        await owner_elsewhere.call("setStore", storeNumber="108")
        assert await chosen(owner) == "108"


async def test_past_the_call_limit_it_says_loading_and_goes_on(online, wegmans):
    async with in_process("grocery", online) as assistant:
        with holding(wegmans) as asked:
            assert (await assistant.invoke("setStore", storeNumber="74", seconds=0.01))["status"] == "loading"
            assert await to_thread.run_sync(asked.wait, 60)
            state = await assistant.invoke("setStore", storeNumber="74", seconds=0.01)
            assert (state["status"], state["productCount"], state["expectedCount"]) == ("loading", 0, 14)
            with pytest.raises(StewardError, match=r"still loading \(0 of 14 products\)"):
                await assistant.invoke("query", sql=MILK_PRICE, seconds=0.01)
        assert (await assistant.call("query", sql=MILK_PRICE))["rows"] == [[2.99]]
    assert len(wegmans.hit_queries) == 2


async def test_a_failure_after_loading_is_told_to_the_next_call(online, wegmans):
    async with in_process("grocery", online) as assistant:
        with holding(wegmans, then=Reply({"message": "No"}, 400)):
            assert (await assistant.invoke("setStore", storeNumber="74", seconds=0.01))["status"] == "loading"
        assert "HTTP 400" in await assistant.refused("setStore", storeNumber="74")
        wegmans.intercept = lambda request, query: False
        assert (await assistant.call("setStore", storeNumber="74"))["status"] == "ready"


async def test_old_data_answers_while_one_process_refreshes(online, wegmans, load, later):
    load(small_store(markup=1))
    later(hours=25)
    async with in_process("grocery", online) as one, in_process("grocery", online) as two:
        with holding(wegmans) as asked:
            for assistant in (one, two):
                result = await assistant.call("query", sql=MILK_PRICE, storeNumber="74")
                assert (result["rows"], result["refreshing"], result["ageHours"]) == ([[3.99]], True, 25)
            assert await to_thread.run_sync(asked.wait, 60)
        for assistant in (one, two):
            await assistant.invoke("follow_store", storeNumber="74")
            result = await assistant.call("query", sql=MILK_PRICE, storeNumber="74")
            assert (result["rows"], result["refreshing"], result["ageHours"]) == ([[2.99]], False, 0)
    assert len(wegmans.hit_queries) == 2


async def test_a_failed_refresh_is_reported_and_rests(online, wegmans, load, later):
    load(small_store())
    later(hours=25)
    wegmans.stock([])
    async with in_process("grocery", online) as assistant:
        assert (await assistant.call("setStore", storeNumber="74"))["status"] == "ready"
        with pytest.raises(StewardError):
            await assistant.invoke("follow_store", storeNumber="74")
        result = await assistant.call("query", sql=MILK_PRICE)
        assert (result["rows"], result["refreshing"]) == ([[2.99]], False)
        assert "The last refresh failed: Wegmans lists no products" in result["warning"]
        later(minutes=16)
        assert (await assistant.call("query", sql=MILK_PRICE))["refreshing"]


async def test_a_damaged_catalogue_is_fetched_again(online):
    folder = Cache(online).snapshots("74").folder
    folder.mkdir(parents=True)
    (folder / "1.db").write_bytes(b"junk" * 2000)
    async with in_process("grocery", online) as assistant:
        assert (await assistant.call("query", sql=MILK_PRICE, storeNumber="74"))["rows"] == [[2.99]]


async def test_a_user_cannot_force_refreshes_without_end(online, stranger):
    async with in_process("grocery", online, caller=stranger) as assistant:
        for _ in range(7):
            await assistant.call("setStore", storeNumber="74", forceRefresh=True)
        assert "RATE_LIMIT" in await assistant.refused("setStore", storeNumber="74", forceRefresh=True)
    assert len(Cache(online).snapshots("74").paths()) == 2


def test_a_killed_fetch_leaves_the_catalogue_and_frees_the_lock(online, wegmans, load):
    steward, good = Installation(online), load(small_store(markup=1))
    with holding(wegmans) as asked, steward.start("grocery", "refresh", "74") as process:
        assert asked.wait(120)
        process.kill()
    assert Cache(online).catalogue("74") == good
    assert steward.quickly("grocery", "refresh", "74").exit_code == 0
    assert "2.99" in steward.quickly("grocery", "query", MILK_PRICE, "--store", "74").stdout
    assert not list(good.path.parent.glob("*.tmp"))


def test_a_swap_never_touches_a_file_that_a_reader_holds(load, monkeypatch):
    """Windows can neither delete nor replace an open file."""
    oldest = load(small_store(markup=2))
    load(small_store(markup=1))
    unlink = type(oldest.path).unlink

    def as_on_windows(path, **options):
        if path == oldest.path:
            raise PermissionError
        unlink(path, **options)

    monkeypatch.setattr(type(oldest.path), "unlink", as_on_windows)
    with oldest.open() as old, load(small_store()).open() as new:
        assert [each.execute(MILK_PRICE).fetchone()[0] for each in (old, new)] == [4.99, 2.99]


async def test_a_store_stays_chosen_if_the_caller_leaves_during_its_first_fetch(online, wegmans):
    async with in_process("grocery", online) as assistant:
        with holding(wegmans) as asked:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(partial(assistant.invoke, "setStore", storeNumber="74"))
                await to_thread.run_sync(asked.wait, 120)
                tasks.cancel_scope.cancel()
        assert (await assistant.invoke("current_store"))["store"]["storeNumber"] == "74"
        await assistant.refused("setStore", storeNumber="999")
        assert (await assistant.invoke("current_store"))["store"]["storeNumber"] == "74"


@pytest.mark.parametrize(
    ("place", "stores", "is_guess"),
    [
        ("Raliegh NC", ["108"], True),
        ("Mount Laurel", ["10"], False),
        ("14617", ["25", "18", "74"], True),
        ("94110", [], False),
    ],
)
async def test_a_place_without_a_store_suggests_the_nearest(online, wegmans, place, stores, is_guess):
    wegmans.stores = [*wegmans.stores, store_record(10, "Mt. Laurel", "Mt. Laurel", "NJ", "08054")]
    async with in_process("grocery", online) as assistant:
        listed = await assistant.invoke("list_stores", place=place)
        assert [store["storeNumber"] for store in listed["stores"]] == stores
        assert bool(listed["warning"]) == is_guess
        if is_guess:
            assert f"Did you mean {stores[0]} " in await assistant.refused("setStore", storeNumber=place)
