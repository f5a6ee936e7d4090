import json

import pytest

from steward.grocery.shopping.walk import Walk
from tests.grocery.records import hit, hit_v2, small_store
from tests.grocery.shopping.asking import find, names
from tests.support.assistant import in_process


async def test_milk_is_plain_milk(shopper):
    item = await find(shopper, "milk", limit=10)
    assert names(item)[:3] == ["Hill Whole Milk", "Hill Vitamin D Whole Milk", "Hill Chocolate Milk"]
    assert names(item)[-1] == "Milk Chocolate"
    assert item["matches"][0] == {
        "product_id": "3",
        "name": "Hill Whole Milk",
        "pack_size": "0.5 gallon",
        "price": 2.39,
        "unit_price": 0.0373,
        "per": "fl oz",
        "aisle": "Dairy",
    }


async def test_items_as_people_write_them(shopper):
    for wish, name in {
        "milk chocolate": "Milk Chocolate",
        "Chocolate milk": "Hill Chocolate Milk",
        "almond milk": "Original Almondmilk",
        "yogurt, greek": "Plain Greek Yogurt",
        "- [ ] 2 lbs of BANANAS": "Bananas",
        "3. a gallon of milk": "Hill Whole Milk",
        "onion x2": "Red Onions",
        '"banana*" (': "Bananas",
        "4011": "Bananas",
        "0 77890 94427 1": "Hill Vitamin D Whole Milk",
    }.items():
        item = await find(shopper, wish)
        assert (names(item)[0], item.get("note")) == (name, None), wish


async def test_a_guess_says_that_it_is_one(shopper):
    misspelled, partial = await find(shopper, "yoghurt"), await find(shopper, "cavendish bananas")
    assert (names(misspelled), names(partial)) == (["Plain Greek Yogurt"], ["Bananas"])
    assert "nearest" in misspelled["note"]
    assert "only: bananas" in partial["note"]
    for wish in ("garlic", "!!!", "NOT", "99999999"):
        assert await find(shopper, wish) == {
            "item": wish,
            "name": wish.lower(),
            "understood": wish.lower(),
            "aisle": None,
            "matches": [],
            "note": "Nothing matches. Try another word for it.",
        }


async def test_the_list_is_in_each_stores_own_walking_order(online, wegmans):
    wegmans.stock(small_store("74") + small_store("108"))
    wishes = ["caviar", "ginger cookies", "bananas", "milk"]
    async with in_process("grocery", online) as assistant:
        for store, order in (("74", ["Dairy", "09B", "Produce"]), ("108", ["Produce", "09B", "Dairy"])):
            result = await assistant.call("find_products", items=wishes, storeNumber=store)
            assert [item["aisle"] for item in result["items"]] == [*order, None]
            assert result["walking_order"] == "store"


async def test_without_the_stores_order_a_typical_one_is_used_and_named(shopper):
    assert (await shopper.call("find_products", items="milk\n\nbananas"))["walking_order"] == "typical"
    aisles = ["Produce", "Dairy 2", "Dairy 10", "2", "09B", "12", "Frozen 1", "Patio", None]
    by_name = sorted(aisles, key=str)
    assert sorted(by_name, key=Walk({}).place_of) == aisles


async def test_cheapest_goes_by_unit_price_among_the_same_kind_of_thing(shopper):
    item = await find(shopper, "milk", cheapest=True, limit=10)
    assert names(item) == ["Hill Vitamin D Whole Milk", "Hill Whole Milk", "Hill Chocolate Milk"]


async def test_avoiding_nuts(shopper):
    result = await shopper.call("find_products", items=["cookies", "marzipan"], avoid=["nuts"], limit=10)
    cookies, marzipan = result["items"]
    assert result["avoid"] == ["tree nut", "peanut"]
    assert names(cookies) == ["Ginger Cookies"]
    assert {match["name"]: match["why_unknown"] for match in cookies["unknown"]} == {
        "Bakery Cookies": "No ingredients or contains statement",
        "Sugar Cookies": "Warns of allergens that it does not name",
    }
    assert (marzipan["matches"], marzipan["unknown"]) == ([], [])
    assert "ruled out" in marzipan["note"]
    assert "safe" not in json.dumps(result).lower()
    assert (await find(shopper, "almondmilk", avoid="tree nuts"))["matches"] == []


async def test_the_avoid_setting_adds_to_every_call(settings, load):
    load(small_store())
    async with in_process("grocery", settings.model_copy(update={"grocery_avoid": ("dairy",)})) as assistant:
        result = await assistant.call("find_products", items=["milk"], avoid=["egg"], storeNumber=74)
    assert result["avoid"] == ["milk", "egg"]
    assert names(result["items"][0], "substitutes") == ["Original Almondmilk"]


async def test_a_catalogue_without_allergen_data_refuses_the_filter(shopper, load):
    load([hit_v2(1, "Peanuts", {"133": 2})], "133")
    assert "no allergen data" in await shopper.refused(
        "find_products", items=["peanuts"], avoid=["peanut"], storeNumber=133
    )


async def test_diet_tags(shopper):
    assert set(names(await find(shopper, "cookies", diet=["gluten-free"]))) == {
        "Ginger Cookies",
        "Lemon Cookies",
    }
    [cookies] = (await find(shopper, "cookies", diet=["Gluten Free", "vegan"]))["matches"]
    assert cookies["why_unknown"] == "Not tagged Vegan"
    assert "Gluten Free, Vegan" in await shopper.refused("find_products", items=["milk"], diet=["keto"])


async def test_a_deal_is_shown_until_it_ends(shopper, later):
    deal = (await find(shopper, "ginger"))["matches"][0]["deal"]
    assert (deal["name"], deal["price"]) == ("Buy 2 for $4.00", 2)
    later(days=365 * 100)
    assert "deal" not in (await find(shopper, "ginger"))["matches"][0]


async def test_comparing_stores_totals_only_what_all_of_them_sell(shopper, load):
    load(small_store("108", markup=0.5)[:6], "108")
    result = await shopper.call("find_products", items=["bananas", "milk", "yogurt"], compareWith=[108, "74"])
    offers = {item["item"]: item["matches"][0]["elsewhere"]["108"] for item in result["items"]}
    assert (offers["milk"]["price"], offers["yogurt"]) == (2.89, None)
    assert [
        (each["storeNumber"], each["total"], each["items_compared"]) for each in result["comparison"]
    ] == [
        ("74", 2.6, 2),
        ("108", 3.6, 2),
    ]


async def test_a_long_list_loses_matches_but_no_item(shopper, load):
    load([hit(number, f"Oat Rings {'with honey ' * 9}{number}") for number in range(30)])
    result = await shopper.call("find_products", items=["oat rings"] * 50, limit=20)
    assert len(result["items"]) == 50
    assert all(item["matches"] for item in result["items"])
    assert "Send fewer items" in result["warning"]


@pytest.mark.parametrize("items", [[], [" "], ["milk"] * 51, ["m" * 501]])
async def test_a_list_past_its_limits_is_refused(shopper, items):
    assert (await shopper.refused("find_products", items=items)).startswith("VALIDATION_ERROR: items")
