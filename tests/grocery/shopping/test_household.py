"""Allergies and diets: what a filter may do, and keeping them for a household."""

import json
import random

import pytest

from steward.grocery.products.allergen_words import ALLERGENS
from steward.grocery.shopping.planner import Terms, look_up
from steward.grocery.shopping.restrictions import Restrictions
from tests.grocery.records import hit
from tests.grocery.shopping.asking import find, names
from tests.support.installation import Installation
from tests.support.needs import shared_data


@pytest.mark.parametrize(
    ("line", "options", "name", "doubt"),
    [
        ("limes", {"avoid": ["nuts"]}, "Limes", "No ingredients or contains statement"),
        ("bananas", {"diet": ["gluten free"]}, "Bananas", "Not tagged Gluten Free"),
    ],
)
async def test_loose_produce_stays_first_marked_and_in_the_total(cook, line, options, name, doubt):
    result = await cook.call("find_products", items=[line], **options)
    [item] = result["items"]
    assert (names(item), names(item, "unknown"), item["aisle"]) == ([name], [name], "Produce")
    assert item["matches"][0]["why_unknown"] == doubt
    assert result["basket"]["total"] == item["matches"][0]["price"]


async def test_when_all_is_ruled_out_it_says_why_and_offers_the_same_kind_apart(cook):
    for line, avoid, why, substitutes in [
        ("whole milk", "milk", "Whole Milk has milk among its ingredients", {"Oat Milk", "Almond Milk"}),
        ("peanut butter", "peanut", "Peanut Butter has peanut among its ingredients", {"Almond Butter"}),
        ("almond milk", "nuts", "Almond Milk has tree nut among its ingredients", {"Oat Milk"}),
        ("butter", "milk", "Salted Butter has milk among its ingredients", set()),
        ("eggs", "egg", "Large Eggs has egg among its ingredients", set()),
        ("shrimp", "shellfish", "Raw Shrimp has shellfish by its name", set()),
    ]:
        item = await find(cook, line, avoid=[avoid])
        assert (item["matches"], item["ruled_out"], set(names(item, "substitutes"))) == ([], why, substitutes)


async def test_a_match_on_its_ingredients_alone_says_so(cook):
    assert "ingredients alone" in (await find(cook, "bread", avoid=["soy"]))["matches"][0]["caution"]
    assert "caution" not in (await find(cook, "bread"))["matches"][0]


KINDS = {
    "limes": ("Produce > Fruit", ["Limes", "Large Limes", "Organic Limes, Bagged"]),
    "bananas": ("Produce > Fruit", ["Bananas", "Baby Bananas"]),
    "yogurt": ("Dairy > Yogurt", ["Key Lime Yogurt", "Banana Yogurt", "Plain Yogurt", "Yogurt, Lime"]),
    "eggs": ("Dairy > Eggs", ["Large Eggs", "Brown Eggs"]),
    "candy": ("Grocery > Candy", ["Speckled Candy Eggs", "Malted Eggs", "Milk Chocolate", "Butter Toffee"]),
    "butter": ("Dairy > Butter", ["Salted Butter", "Irish Butter"]),
    "peanut butter": ("Grocery > Nut Butters", ["Peanut Butter", "Crunchy Peanut Butter"]),
    "milk": ("Dairy > Milk", ["Whole Milk", "Skim Milk"]),
    "oat milk": ("Dairy > Milk", ["Oat Milk", "Original Oatmilk"]),
    "bread": ("Bakery > Bread", ["Banana Bread", "Egg Bread", "Butter Top Bread"]),
}


@pytest.mark.parametrize("seed", range(5))
def test_a_filter_only_removes_or_marks_and_never_changes_the_kind(load, seed):
    chance = random.Random(seed)
    kind_of = {name: kind for kind, (_, products) in KINDS.items() for name in products}
    labels = ["", "", "Water", "Sugar, cashews", "Whey, salt", "Wheat, mustard", "Rice, salt"]
    catalogue = load(
        [
            hit(
                number,
                name,
                chance.randint(1, 9),
                path=KINDS[kind_of[name]][0],
                ingredients=chance.choice(labels),
                filterTags=chance.sample(["Vegan", "Gluten Free", "Organic"], chance.randint(0, 2)),
            )
            for number, name in enumerate([*kind_of] * 2)
        ]
    )
    lines, outcomes = [kind for kind in KINDS if kind != "candy"], set()
    unfiltered = look_up(catalogue, lines, Terms(limit=20)).items
    for _ in range(30):
        restrictions = Restrictions(
            chance.sample(ALLERGENS, chance.randint(1, 3)),
            chance.sample(["mustard", "rice"], chance.randint(0, 1)),
            chance.sample(["Vegan", "Gluten Free", "Organic"], chance.randint(0, 1)),
        )
        rank = chance.choice([None, None, "unit_price"])
        for before, after in zip(
            unfiltered, look_up(catalogue, lines, Terms(restrictions, 20, rank)).items, strict=True
        ):
            order = [match.product_id for match in before.matches]
            for offered in (after.matches, after.unknown):
                assert {kind_of[match.name] for match in offered} <= {after.item}
                places = [order.index(match.product_id) for match in offered]
                # Only the lack of a diet's tag may put a product behind others of its kind.
                untagged = any("Not tagged" in (match.why_unknown or "") for match in offered)
                assert rank or untagged or places == sorted(places)
            assert bool(after.matches) != bool(after.ruled_out)
            outcomes.add("ruled out" if after.ruled_out else bool(after.matches[0].why_unknown))
    assert outcomes == {"ruled out", True, False}


async def test_the_household_applies_unasked_and_each_result_repeats_it(cook):
    await cook.call("set_household", avoid=["peanuts"], ingredients=["Mustard"])
    home = await cook.call("set_household", ingredients=["red 40", "dairy"], diet=["gluten-free"])
    assert home == {
        "avoid": ["milk", "peanut"],
        "ingredients": ["mustard", "red 40"],
        "diet": ["Gluten Free"],
        "usual": {},
    }
    await cook.call("set_household", remove=["gluten free"])
    result = await cook.call("find_products", items=["peanut butter", "broth", "jelly bean eggs", "butter"])
    assert (result["avoid"], result["avoid_ingredients"]) == (["milk", "peanut"], ["mustard", "red 40"])
    assert [each["why"] for each in result["basket"]["left_out"]] == ["ruled out"] * 4
    assert "safe" not in json.dumps(result).lower()
    table = await cook.call("query", sql="SELECT name FROM products WHERE name = 'Peanut Butter'")
    assert table["row_count"] == 1
    assert "not filtered, and the household avoids milk, peanut, mustard, red 40" in table["allergy_notice"]


async def test_lifting_is_for_one_call_and_is_named(cook):
    await cook.call("set_household", avoid=["nuts"])
    result = await cook.call("find_products", items=["peanut butter"], lift=["peanuts"])
    assert (result["avoid"], result["lifted"]) == (["tree nut"], ["peanut"])
    assert names(result["items"][0]) == ["Peanut Butter"]
    assert names(await find(cook, "peanut butter", avoid=[])) == []
    assert "It has: tree nut, peanut" in await cook.refused("find_products", items=["milk"], lift=["egg"])


async def test_a_usual_product_comes_first_unless_it_is_ruled_out(cook):
    await cook.call(
        "set_household", usual={"my milk": (await find(cook, "almond milk"))["matches"][0]["product_id"]}
    )
    for line in ("my milk", "2 cups milk"):
        item = await find(cook, line)
        assert (names(item)[0], item["usual"]) == ("Almond Milk", True)
    assert names(await find(cook, "whole milk"))[0] == "Whole Milk"
    item = await find(cook, "my milk", avoid=["nuts"])
    assert names(item)[0] == "Whole Milk"
    assert item["note"] == "Your usual one, Almond Milk, has tree nut among its ingredients."
    assert (await cook.call("set_household", remove=["my milk"]))["usual"] == {}


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"avoid": ["mustard"]}, "as ingredients"),
        ({"ingredients": ["penuts"]}, "Did you mean peanut?"),
        ({"ingredients": ["🥥"]}, "names no ingredient"),
        ({"diet": ["keto"]}, "Gluten Free"),
        ({"usual": {"milk": "caviar"}}, "no product 'caviar'"),
        ({"avoid": ["soy"], "remove": ["fish"]}, "has no 'fish'"),
    ],
)
async def test_a_change_that_cannot_be_kept_changes_nothing(cook, change, said):
    before = await cook.call("set_household", avoid=["egg"])
    assert said in await cook.refused("set_household", **change)
    assert await cook.call("set_household") == before


def test_the_household_travels_in_a_backup(settings, tmp_path):
    steward = Installation(settings)
    steward.quickly("grocery", "household", "--avoid", "sesame", "--ingredient", "coconut")
    steward.quickly("backup", tmp_path / "steward.zip")
    elsewhere = steward.but(home=tmp_path / "elsewhere")
    elsewhere.quickly("restore", tmp_path / "steward.zip")
    home = json.loads(elsewhere.quickly("grocery", "household", "--json").stdout)
    assert (home["avoid"], home["ingredients"]) == (["sesame"], ["coconut"])


def test_the_shared_cases(load):
    def rows(case, sql):
        with load(shared_data(f"cases/grocery/{case}.jsonl").read_bytes(), "108").open() as database:
            return [tuple(row) for row in database.execute(sql)]

    assert rows("size-after-count", "SELECT price_per_lb FROM products") == [(1.8144,), (1.6,)]
    found = rows("allergen-words", "SELECT group_concat(allergen) FROM product_allergens GROUP BY product_id")
    assert found == [("wheat",), ("milk,tree nut",), ("fish",), ("sesame",), ("peanut",), ("soy",)]
