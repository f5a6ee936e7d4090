"""Sizes, prices and nutrition, from a hit to its row."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from steward.grocery.catalogue.rows import Rows
from steward.grocery.products import hits
from steward.grocery.products.sizes import size_of
from tests.grocery.records import hit, hit_v2, panel


def deal(name, amount):
    return {"price_inStoreLoyalty": {"amount": amount}, "loyaltyInstoreDiscount": [{"name": name}]}


def weighed(price, per_pound, **more):
    return {"size": "1 lb.", "price_inStore": {"amount": price, "unitPrice": f"${per_pound}/lb."}, **more}


@pytest.mark.parametrize(
    ("text", "amount", "unit"),
    [
        ("1 lb.", 453.6, "g"),
        (".5 Gallon", 1892.7, "mL"),
        ("1 1/2 quarts", 1419.5, "mL"),
        ("12 x 12 fl. oz.", 4258.6, "mL"),
        ("6 pk, 16.9 FL OZ", 2998.8, "mL"),
        ("1.75 liter", 1750, "mL"),
        ("12\xa0fl.  oz.", 354.9, "mL"),
        ("750ml", 750, "mL"),
        ("1,000 ct.", 1000, "each"),
        ("1 dozen", 12, "each"),
        ("2 pieces (30 g)", 30, "g"),
    ],
)
def test_sizes(text, amount, unit):
    assert size_of(text) == (pytest.approx(amount, abs=0.1), unit)


@pytest.mark.parametrize("text", ["", "0 ounce", "75 sq. ft.", "ounce", "1/0 lb", "1,5 l"])
def test_what_is_no_size(text):
    assert size_of(text) is None


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"price": 3, "size": "12 ounce"}, {"price_per_lb": 4, "price_per_fl_oz": None}),
        ({"price": 3.2, "size": "1 quart"}, {"price_per_fl_oz": 0.1, "price_per_lb": None}),
        ({"price": 0}, {"price_in_store": None, "price_per_lb": None}),
        ({"size": "1 roll"}, {"price_per_lb": None, "price_each": None}),
        (
            weighed(11.16, 2.29, onlineSellByUnit="Each", onlineApproxUnitWeight=4.87, isSoldByWeight=True),
            {"price_per_lb": 2.29, "weight_lb": 4.87},
        ),
        (weighed(9.99, 9.99, onlineSellByUnit="lb"), {"price_per_lb": 9.99, "weight_lb": 1}),
        (weighed(10, 2.5), {"price_per_lb": 2.5, "weight_lb": 4}),
        ({"size": "1 lb.", "isSoldByWeight": True}, {"price_per_lb": None}),
        (
            {"price": 7.99, **deal("Buy 2 for $13.00", 13)},
            {"price_in_store_loyalty": 6.5, "deal_quantity": 2, "deal": "Buy 2 for $13.00"},
        ),
        ({"price": 3, **deal("DollarOff", 2.5)}, {"price_in_store_loyalty": 2.5, "deal": "$0.50 off"}),
        ({"price": 3, **deal("Mix and match", 10)}, {"price_in_store_loyalty": None}),
        (
            {"nutrition": panel(120, 2, 20, 5, "30", count="about 10")},
            {"price_per_serving": 0.3, "protein_g_per_dollar": 16.67, "label_suspect": 0},
        ),
        ({"nutrition": panel(40, 0, 10, -1, "30")}, {"protein_g": 1, "protein_g_per_dollar": None}),
        ({"nutrition": panel(220, 0, 0, 0)}, {"label_suspect": 1, "carbs_g": None, "calories": 220}),
        ({"nutrition": panel(0, 0, 0, 0)}, {"label_suspect": 0, "carbs_g": 0}),
        ({"nutrition": panel(125, 0, 4, 0), "isAlcoholItem": True}, {"label_suspect": 0, "fat_g": 0}),
        ({"nutrition": panel(100, 1, 2, 200, "30")}, {"label_suspect": 1, "protein_g_per_dollar": None}),
        ({"nutrition": panel(500, 20, 60, 20, "30")}, {"label_suspect": 1}),
        (
            {"price": 6, "size": "144 fl. oz.", "nutrition": panel(140, 0, 39, 0, "355", "mL", "1")},
            {"price_per_serving": 0.5002},
        ),
        ({}, {"calories": None, "protein_g": None, "label_suspect": None, "price_per_serving": None}),
        ({"name": "Oat\xa0Rings&nbsp;\0"}, {"name": "Oat Rings"}),
        ({"ingredients": "<b>Oats</b>,<br>Salt &amp; <2% Oil"}, {"ingredients": "Oats, Salt & <2% Oil"}),
    ],
)
def test_derived_columns(stored, fields, expected):
    (row,) = stored(hit(1, **fields))
    assert {column: row[column] for column in expected} == expected


def test_ice_cream_keeps_its_grams_though_it_is_sold_by_volume(stored):
    label = panel(200, 11, 22, 3, "90", household="2/3 cup")
    (row,) = stored(hit(1, size="1.5 quart", nutrition=label), "servings")
    assert (row["serving_g"], row["serving_ml"], row["serving_count"]) == (90, None, None)


def test_a_v2_hit_has_the_prices_of_its_store(stored):
    record = hit_v2(
        7,
        "Milk",
        {"133": 9.0, "74": 2.56},
        availableStores=[133],
        priceInStoreLoyalty={"74": {"amt": 4.0}},
        loyaltyDiscountInStore={"74": [{"nm": "Buy 2 for $4.00", "sav": 1.12, "exp": 1800000000}]},
    )
    (row,) = stored(record)
    assert (row["price_in_store"], row["price_per_fl_oz"], row["price_in_store_loyalty"]) == (2.56, 0.02, 2)
    assert (row["deal_ends"], row["is_available"], row["aisle"]) == ("2027-01-15T08:00:00+00:00", 0, None)


def test_a_field_of_the_wrong_type_is_lost_and_the_rest_is_kept(stored):
    odd = {
        "planogram": [],
        "upc": [None, 42],
        "nutrition": {"nutritions": [7]},
        "loyaltyInstoreDiscount": None,
    }
    (row,) = stored(hit(1, price="2.50", **odd) | {"storeNumber": 74})
    assert (row["price_in_store"], row["aisle"], row["upc"]) == (2.5, None, "00000000000042")


_TEXTS = st.sampled_from(
    ["", "0", "74", "lb", "Each", "1 lb.", "$0/lb", "0.000001 g", "Calories", "1 for $0"]
)
_PARTS = (
    hits.Price,
    hits.PriceV2,
    hits.Discount,
    hits.Nutrient,
    hits.Panel,
    hits.ServingText,
    hits.Nutrition,
)
_KEYS = st.sampled_from([name for part in _PARTS for name in part.__annotations__])
_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=12) | _TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=100)
@given(st.dictionaries(st.sampled_from(hits.FIELDS), _JSON, max_size=8))
def test_any_record_makes_one_product(damage):
    record = hit(1, nutrition=panel(120, 2, 20, 5, "30")) | damage | {"storeNumber": "74"}
    rows = Rows()
    rows.add("1", "Oats", hits.at_store(hits.read_hit(record), "74"))
    assert len(rows.pending["products"]) == 1
