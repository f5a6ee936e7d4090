"""Getting every product from a service that gives a thousand at a time, and sometimes none."""

from itertools import count

import httpx2
import pytest

from steward.grocery.store.cache import Cache
from steward.grocery.wegmans import web
from steward.grocery.wegmans.algolia import hosts_of
from tests.grocery.records import hit, hit_v2, small_store
from tests.grocery.stand_in import APP_ID
from tests.grocery.whole_store import slim_store
from tests.support.assistant import in_process
from tests.support.loopback import Reply, serving
from tests.support.needs import chromium
from tests.support.settings import Settings


async def fetch(settings, store="74", **changes):
    async with in_process("grocery", settings.model_copy(update=changes)) as assistant:
        return await assistant.invoke("setStore", storeNumber=store, forceRefresh=True, seconds=170)


async def failure(settings, **changes):
    async with in_process("grocery", settings.model_copy(update=changes)) as assistant:
        return await assistant.refused("setStore", storeNumber="74", forceRefresh=True)


def first(times, reply):
    """An interception of the first few searches."""
    seen = count()
    return lambda request, query: reply if next(seen) < times else False


def test_the_stand_in_keeps_algolias_rules(wegmans):
    wegmans.stock([hit(number, consumerBrandName=f"B{number % 150}") for number in range(1200)])
    headers = {"X-Algolia-Application-Id": APP_ID, "X-Algolia-API-Key": wegmans.key}
    with httpx2.Client(base_url=wegmans.url, headers=headers) as http:

        def search(**query):
            return http.post("/1/indexes/*/queries", json={"requests": [{"indexName": "products", **query}]})

        (capped,) = search(hitsPerPage=5000, facets=["consumerBrandName"]).json()["results"]
        (beyond,) = search(hitsPerPage=500, page=2).json()["results"]
        assert (len(capped["hits"]), capped["nbHits"], beyond["hits"], beyond["nbHits"]) == (
            1000,
            1200,
            [],
            0,
        )
        assert len(capped["facets"]["consumerBrandName"]) == 100
        for filters in ("NOT (a:1 OR a:2)", "(a:1 AND b:1) OR c:1", "brand:'Bob's'", "a:Milk & Juice"):
            assert search(filters=filters).status_code == 400
        assert http.post("/1/indexes/products/browse").status_code == 403


@pytest.mark.slow
@pytest.mark.parametrize("childless", [0, 2500])
async def test_a_whole_store_takes_few_queries(online, wegmans, childless):
    wegmans.stock(slim_store(childless))
    state = await fetch(online, "108")
    assert (state["productCount"], state["expectedCount"], state["warning"]) == (30_665, 30_665, None)
    assert len(wegmans.hit_queries) <= 60


async def test_awkward_names_and_products_in_no_category_are_fetched(online, wegmans):
    paths = ['Bob\'s "Best" > A & B, C\\D'] * 700 + ['Bob\'s "Best" > X OR Y'] * 600 + ['Bob\'s "Best"'] * 200
    paths += [""] * 50 + [f"Small {number % 120}" for number in range(360)]
    wegmans.stock([hit(number, path=path) for number, path in enumerate(paths)] + small_store("108"))
    assert (await fetch(online))["productCount"] == len(paths)
    assert len(wegmans.hit_queries) <= 4
    assert all(query["attributesToRetrieve"] and not query["analytics"] for query in wegmans.hit_queries)


@pytest.mark.parametrize(
    "trait",
    [
        lambda number: {"consumerBrandName": f"Brand {number % 1100}" if number % 4 else None},
        lambda number: {"ebtEligible": number % 2 == 0, "isLoyalty": number % 3 == 0},
        lambda number: {"keywords": ["all", f"a{number % 7}", f"b{number % 5}"]},
    ],
    ids=["brands", "flags", "keywords"],
)
async def test_a_big_category_with_no_children_is_cut_another_way(online, wegmans, trait):
    wegmans.stock([hit(number, **trait(number)) for number in range(2500)])
    assert (await fetch(online))["productCount"] == 2500
    assert len(wegmans.hit_queries) <= 10


async def test_counts_that_are_too_low_lose_nothing(online, wegmans):
    wegmans.stock(
        [hit(number, path=f"Aisle {number % 4}") for number in range(2400)], estimate=lambda n: n // 2
    )
    assert (await fetch(online))["productCount"] == 2400


async def test_a_shortfall_is_reported(online, wegmans):
    wegmans.stock([hit(number) for number in range(1100)])
    state = await fetch(online)
    assert (state["productCount"], state["expectedCount"]) == (1000, 1100)
    assert state["warning"] == "This catalogue has 1,000 of 1,100 products."


async def test_one_odd_record_does_not_fail_the_store(online, wegmans):
    wegmans.stock([*small_store(), hit(50, name=None), hit(51, "Odd", price=float("nan"), size="\ud800")])
    state = await fetch(online)
    assert state["warning"] == "This catalogue has 15 of 16 products. 1 record could not be read."


async def test_other_stores_hits_are_dropped_when_the_filter_is_ignored(online, wegmans):
    wegmans.indexes["products"].ignored.add("storeNumber")
    assert (await fetch(online))["productCount"] == 14
    wegmans.stock(small_store("108")).ignored.add("storeNumber")
    assert "products ignores the store filter" in await failure(online)


@pytest.mark.parametrize(
    ("old_records", "reason"),
    [
        (None, "does not exist"),
        ([], "has no product of this store"),
        ([hit(1, lastUpdated="2020-02-01T00:00:00+00:00")], "has not changed since 2020-02-01"),
    ],
)
async def test_the_newer_index_is_the_fallback(online, wegmans, old_records, reason):
    wegmans.indexes.clear()
    if old_records is not None:
        wegmans.stock(old_records)
    wegmans.stock([hit_v2(1, "Milk", {"74": 3}), hit_v2(2, "Cream", {"108": 4})], "products_v2")
    state = await fetch(online)
    assert (state["source"], state["productCount"]) == ("products_v2", 1)
    assert reason in state["warning"]


async def test_an_abandoned_index_is_better_than_none_and_says_so(online, wegmans):
    wegmans.stock([hit(1, lastUpdated="2020-02-01T00:00:00+00:00")])
    assert (await fetch(online))["warning"].startswith("Prices may be old")


async def test_the_index_and_the_filter_are_settings(online, wegmans):
    wegmans.stock([hit_v2(1, "Milk", {"74": 3}, fulfillmentInStore=[])], "products_v2")
    state = await fetch(online, algolia_index="products_v2", algolia_filter="soldAtStores:{store}")
    assert state["source"] == "products_v2"
    assert state["warning"].startswith("Only 0 in 100 products came with an aisle.")


async def test_an_index_that_the_key_may_not_read_is_passed_over(online, wegmans):
    refusal = Reply({"message": "Index not allowed with this API key"}, 403)
    wegmans.intercept = lambda request, query: query["indexName"] == "products" and refusal
    wegmans.stock([hit_v2(1, "Milk", {"74": 3})], "products_v2")
    state = await fetch(online)
    assert (state["source"], state["productCount"]) == ("products_v2", 1)
    assert "key may not read products" in state["warning"]


@pytest.mark.parametrize(
    "planogram",
    [
        {"108": {"aisle": "2"}, "74": {"aisle": "07A"}},
        {"aisle": {"108": "2", "74": "07A"}},
        {"108": "2", "74": "07A"},
    ],
)
def test_aisles_that_are_keyed_by_store(stored, planogram):
    assert stored(hit_v2(1, "Milk", {"74": 3, "108": 3}, planogram=planogram))[0]["aisle"] == "07A"


@pytest.mark.parametrize(("field", "said"), [("planogram", "an aisle"), ("nutrition", "nutrition facts")])
async def test_a_catalogue_says_what_it_has_lost_until_that_is_back(online, wegmans, field, said):
    assert (await fetch(online))["warning"] is None
    wegmans.stock([each | {field: None} for each in small_store()])
    for _ in range(2):
        assert (await fetch(online))["warning"] == f"Only 0 in 100 products came with {said}."
    wegmans.stock(small_store())
    assert (await fetch(online))["warning"] is None


async def test_the_key_is_cached_and_found_again_when_it_is_rotated(online, wegmans):
    await fetch(online)
    await fetch(online)
    assert wegmans.paths.count("/") == 1
    wegmans.key = "f" * 32
    assert (await fetch(online))["refreshed"]
    assert wegmans.paths.count("/") == 2


async def test_a_key_that_stays_refused_is_tried_twice_on_each_index(online, wegmans):
    wegmans.published_key = "e" * 32
    message = await failure(online)
    assert "refused the site's own key (HTTP 403" in message
    assert wegmans.published_key not in message
    assert wegmans.paths.count("/1/indexes/*/queries") == 4


@pytest.mark.slow
async def test_a_browser_finds_a_key_that_the_scripts_hide(online, wegmans):
    chromium()
    wegmans.key_is_hidden = True
    assert (await fetch(online))["productCount"] == 14
    assert "/shop/search" in wegmans.paths


async def test_without_the_browser_extra_the_error_names_it(online, wegmans, monkeypatch):
    wegmans.key_is_hidden = True
    monkeypatch.setattr("steward.core.extras.has_extra", lambda module: False)
    assert "needs the browser extra" in await failure(online)


@pytest.mark.parametrize("reply", [Reply({}, 429), Reply("Oops", 502), None], ids=["429", "502", "hang-up"])
async def test_a_passing_failure_is_waited_out(online, wegmans, reply):
    wegmans.intercept = first(2, reply)
    assert (await fetch(online))["productCount"] == 14


async def test_pauses_double_and_heed_retry_after(online, wegmans, monkeypatch):
    pauses = []
    monkeypatch.setattr(web.Web, "_hold_all_requests", lambda _, seconds: pauses.append(seconds))
    replies = iter(
        [Reply({}, 429), Reply({}, 429, {"Retry-After": "20"}), Reply({}, 429, {"Retry-After": "999"})]
    )
    wegmans.intercept = lambda request, query: next(replies, Reply({}, 429))
    assert (await failure(online, grocery_retry_seconds=1)).startswith("RATE_LIMIT_EXCEEDED")
    assert pauses[1:3] == [20, 30]
    assert all(most / 2 <= pause <= most for pause, most in zip(pauses, [1, 20, 30, 8, 16], strict=True))


async def test_the_next_host_takes_over_and_the_failed_one_rests(online, wegmans, nowhere):
    asked = []
    with serving(lambda request: asked.append(request) or Reply("Oops", 503)) as failing:
        state = await fetch(online, algolia_url=nowhere, algolia_fallback_urls=(failing, wegmans.url))
    assert (state["productCount"], len(asked)) == (14, 1)


def test_algolias_own_hosts():
    main, *spares = hosts_of(Settings(), APP_ID)
    assert main == "https://testapp123-dsn.algolia.net"
    assert sorted(spares) == [f"https://testapp123-{number}.algolianet.com" for number in (1, 2, 3)]


@pytest.mark.parametrize(
    ("records", "reply", "words"),
    [
        ([], False, "lists no products for store 74"),
        (small_store()[:5], False, "Only 5 products came, so store 74 keeps its catalogue of 14"),
        (small_store(), Reply("Oops", 500), "answered with error 500"),
        (small_store(), Reply({"message": "Bad filter"}, 400), "HTTP 400, 'Bad filter'"),
        (small_store(), Reply("<html>"), "reply is unreadable"),
    ],
)
async def test_a_bad_fetch_never_replaces_a_good_catalogue(online, wegmans, load, records, reply, words):
    good = load(small_store())
    wegmans.stock(records)
    wegmans.intercept = lambda request, query: "productName" in query["attributesToRetrieve"] and reply
    assert words in await failure(online)
    assert Cache(online).catalogue("74") == good
    assert not list(good.path.parent.glob("*.tmp"))
