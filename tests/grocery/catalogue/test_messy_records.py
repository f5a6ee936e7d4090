"""The captured records that are easiest to get wrong."""

import json
from contextlib import ExitStack

import pytest
from pytest import approx  # noqa: PT013

from steward.grocery.catalogue.saved_hits import Lines, load_hits
from steward.grocery.products.hits import read_hit
from steward.grocery.shopping.planner import Terms, look_up
from steward.grocery.shopping.restrictions import Restrictions
from steward.grocery.store.cache import Cache
from steward.grocery.store.directory import write_directory
from steward.grocery.store.places import store_at
from steward.grocery.wegmans.algolia import Found
from tests.grocery.whole_store import real_hits
from tests.support.needs import shared_data
from tests.support.settings import Settings


@pytest.fixture(scope="module")
def catalogues(tmp_path_factory):
    cache, catalogues = Cache(Settings(home=tmp_path_factory.mktemp("messy"))), {}
    for store in ("68", "74", "108", "156"):
        cache.snapshots(store).folder.mkdir(parents=True)
        with shared_data("grocery/wegmans_hits.jsonl").open("rb") as file:
            catalogues[store] = load_hits(cache.snapshots(store), store, Lines(file), int)
    return catalogues


@pytest.fixture(scope="module")
def rows(catalogues):
    with ExitStack() as stack:
        databases = {store: stack.enter_context(each.open()) for store, each in catalogues.items()}

        def rows(object_id, source="products LEFT JOIN servings USING (product_id)"):
            store, product = object_id.split("-")
            sql = f"SELECT * FROM {source} WHERE product_id LIKE ?"
            return [dict(row) for row in databases[store].execute(sql, [product])]

        yield rows


def near(number):
    return approx(number, rel=0.005)


GLUTEN_TAGS = {"Gluten Free", "NationalBrandGlutenFree"}
RIGHT_VALUES = {
    "108-57084": {
        "price_per_lb": 2.29,
        "price_in_store": 11.16,
        "weight_lb": 4.87,
        "serving_count": near(19.7),
        "is_approximate": 1,
        "protein_g_per_dollar": near(47.7),
    },
    "108-92685": {"price_per_lb": 0.53, "price_in_store": 0.21, "weight_lb": 0.38},
    "108-655440": {
        "price_per_lb": 9.99,
        "serving_count": 7.96,
        "allergen_caution": 1,
        "allergen_source": "ingredients",
    },
    "108-55826": {"price_per_lb": 7.99, "serving_count": 4},
    "108-51429": {"price_each": near(0.87), "price_per_lb": None, "weight_lb": None},
    "74-94427": {
        "price_per_fl_oz": 0.0233594,
        "price_in_store_loyalty": 2.79,
        "deal_ends": "2026-02-08T04:59:59.999Z",
        "serving_count": 16,
        "is_approximate": 1,
    },
    "74-59583": {"price_per_fl_oz": 0.0545313},
    "74-42593": {"serving_count": 8, "is_approximate": 1},
    "108-56668": {"serving_count": 4.5, "is_approximate": 0},
    "108-164850": {"serving_count": None, "price_per_serving": None},
    "74-93989": {"serving_ml": 240, "serving_g": None, "allergen_source": "ingredients"},
    "74-608096": {"serving_ml": 240, "serving_g": None},
    "156-804790": {"serving_g": 28, "serving_ml": None},
    "74-94001": {"serving_ml": 240, "serving_g": None, "serving_count": 8},
    "74-369251": {"serving_g": 170},
    "74-786121": {"serving_count": 1.0},
    "108-499805": {"serving_g": 56.7, "serving_count": 8},
    "74-937574": {"serving_g": None, "serving_ml": None, "serving_count": None, "protein_g_per_dollar": None},
    "108-357243": {"protein_g": 24, "protein_g_per_100g": None, "protein_g_per_dollar": None},
    "108-176308": {"calories": None, "protein_g": None, "label_suspect": None},
    "108-24317": {"calories": None, "protein_g": None, "allergen_source": None},
    "74-43435": {"protein_g": 1, "protein_g_per_dollar": None},
    "74-35092": {"label_suspect": 1, "calories": 130, "protein_g": None, "protein_g_per_dollar": None},
    "108-28115": {"label_suspect": 1, "calories": 220, "carbs_g": None, "fat_g": None},
    "74-33261": {"aisle": "Front End Register Area", "is_available": 0},
}


@pytest.mark.parametrize("object_id", RIGHT_VALUES)
def test_a_record_has_its_right_values(rows, object_id):
    (row,) = rows(object_id)
    assert {column: row[column] for column in RIGHT_VALUES[object_id]} == RIGHT_VALUES[object_id]


@pytest.mark.parametrize(
    ("object_id", "nutrient", "bound"),
    [("74-94001", "Cholesterol", 5), ("74-43435", "Protein", 1), ("74-94625", "Dietary Fiber", 1)],
)
def test_a_negative_quantity_means_less_than(rows, object_id, nutrient, bound):
    (fact,) = [row for row in rows(object_id, "nutrition_facts") if row["nutrient"] == nutrient]
    assert (fact["quantity"], fact["is_less_than"]) == (bound, 1)


def test_the_bagel_cannot_win_lowest_carb(rows):
    assert "Total Carbohydrate" not in {row["nutrient"] for row in rows("108-28115", "nutrition_facts")}


@pytest.mark.parametrize(
    ("object_id", "statuses"),
    [
        ("74-93989", {"milk": "ingredient"}),
        (
            "74-786121",
            dict.fromkeys(("milk", "wheat", "soy"), "declared")
            | dict.fromkeys(("peanut", "tree nut"), "precautionary"),
        ),
        ("74-58149", {"tree nut": "declared"}),
        ("74-59583", {"milk": "declared"}),
        ("108-655440", {}),
        ("108-24317", {}),
    ],
)
def test_allergens(rows, object_id, statuses):
    assert {row["allergen"]: row["status"] for row in rows(object_id, "product_allergens")} == statuses


def test_html_is_stripped(rows):
    texts = [row["ingredients"] for row in rows("68-%") if row["ingredients"]]
    assert texts
    assert not [text for text in texts if "<" in text or "strong>" in text]


def test_gluten_free_takes_the_national_brands_too(catalogues):
    national = [
        hit for hit in real_hits() if {"NationalBrandGlutenFree"} == GLUTEN_TAGS & {*hit["filterTags"]}
    ]
    assert national
    for hit in national:
        [item] = look_up(
            catalogues[hit["storeNumber"]], hit["upc"][:1], Terms(Restrictions(diets=["Gluten Free"]), 20)
        ).items
        assert hit["productId"] in [match.product_id for match in item.matches]


def test_any_code_of_a_product_finds_it(catalogues, rows):
    assert "00000000040112" in [row["upc"] for row in rows("108-92685", "product_upcs")]
    items = look_up(catalogues["108"], ["4011", "40112"], Terms()).items
    assert [item.matches[0].product_id for item in items] == ["92685", "92685"]


def test_one_product_in_two_stores_has_each_stores_price(rows):
    prices = {hit["objectID"]: hit["price_inStore"]["amount"] for hit in real_hits()}
    for object_id in ("68-53556", "108-53556"):
        assert [row["price_in_store"] for row in rows(object_id)] == [prices[object_id]]


def test_products_of_one_name_differ_by_their_size(catalogues):
    [item] = look_up(catalogues["74"], ["fat free milk"], Terms()).items
    assert {match.name for match in item.matches} == {"Wegmans Fat Free Milk"}
    assert len({match.pack_size for match in item.matches}) == 3


def test_every_record_is_kept_and_has_a_unit_price(catalogues, rows):
    products = [row for store in catalogues for row in rows(f"{store}-%")]
    assert len(products) == len(real_hits())
    assert all(row["price_per_lb"] or row["price_per_fl_oz"] or row["price_each"] for row in products)


def test_a_captured_reply_reads():
    results = json.loads(shared_data("grocery/response_store74_milk.json").read_bytes())["results"]
    found = [Found.model_validate(result) for result in results]
    assert "74" in {read_hit(hit).get("storeNumber") for each in found for hit in each.hits}


def test_the_captured_store_list_orders_every_captured_aisle(settings):
    snapshots = Cache(settings).directory_snapshots
    snapshots.folder.mkdir(parents=True)
    directory = write_directory(
        snapshots, json.loads(shared_data("grocery/api_stores_sample_3.json").read_bytes())
    )
    assert store_at("Fairfax, Virginia", directory.stores.values()).number == "16"
    assert {hit["planogram"]["aisle"] for hit in real_hits()} <= directory.aisle_positions("1").keys()
