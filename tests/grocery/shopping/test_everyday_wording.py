"""Sizes, labels and shopping lists as people really write them."""

import pytest

from steward.grocery.products.sizes import FLUID_OUNCE, POUND, size_of
from steward.grocery.shopping.planner import Terms, look_up
from tests.grocery.records import hit, small_store


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("12/12 fl oz", 144 * FLUID_OUNCE),
        ("24/16.9 fl. oz.", 405.6 * FLUID_OUNCE),
        ("2 x 6 x 12 fl oz", 144 * FLUID_OUNCE),
        ("12 cans 12 fl oz", 144 * FLUID_OUNCE),
        ("12 fl oz, 12 pack", 144 * FLUID_OUNCE),
        ("12 oz. fl.", 12 * FLUID_OUNCE),
        ("half gallon", 64 * FLUID_OUNCE),
        ("½ gallon", 64 * FLUID_OUNCE),
        ("4/4 oz", POUND),
        ("15 oz x 4", 3.75 * POUND),
        ("500g × 2", 1000),
        ("12 fl. oz. x 6 pack", 72 * FLUID_OUNCE),
        ("8 oz (x2)", POUND),
        ("3/4 lb", 0.75 * POUND),
        ("16 oz (8 ct)", POUND),
        ("1 lb. 8 oz.", 1.5 * POUND),
        ("1-1/2 lb", 1.5 * POUND),
        ("1½ lb", 1.5 * POUND),
    ],
)
def test_a_size_is_the_whole_packs(text, amount):
    assert size_of(text).amount == pytest.approx(amount)


@pytest.mark.parametrize("text", ["6-12 fl oz", "3-4 lb", "12 - 12 oz cans", "3 to 4 lb."])
def test_a_size_with_two_readings_is_unknown(text):
    assert size_of(text) is None


@pytest.mark.parametrize(
    "markup", ["<li>Rice</li><li>Milk</li>", "<td>Oat</td> <td>Milk</td>", "<b>Salt</b><b>Whey</b>"]
)
def test_markup_does_not_join_two_ingredients(stored, markup):
    assert [row["allergen"] for row in stored(hit(1, ingredients=markup), "product_allergens")] == ["milk"]


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("bananas - 6", "Bananas"),
        ("bananas, 2 lbs", "Bananas"),
        ("whole milk (2 gallons)", "Hill Whole Milk"),
        ("yogurt", "Plain Greek Yogurt"),
        ("half & half", "Half and Half"),
        ("gluten free cookies", "Gluten Free Peanut Cookies"),
        ("peanut free cookies", None),
        ("dairy free milk", None),
        ("vegan yogurt", None),
    ],
)
def test_the_first_match(load, line, name):
    more = [
        hit(20, "Gluten Free Peanut Cookies"),
        hit(21, "Rye, Half Loaf"),
        hit(22, "Half and Half"),
        hit(23, "Vanilla Yogurt", path="Dairy > Yogurt > Greek"),
    ]
    [item] = look_up(load(small_store() + more), [line], Terms(limit=1)).items
    assert [match.name for match in item.matches] == ([name] if name else [])
