"""Lists and recipes as people write them, and the basket that they make."""

import pytest

from steward.grocery.lists.wishes import read_wish
from steward.grocery.shopping.planner import Terms, look_up
from tests.grocery import recipe_lines
from tests.grocery.records import hit
from tests.grocery.shopping.market import market

FIRST_MATCHES = {
    "2 large eggs, beaten": ["Large Eggs"],
    "1 lb shrimp, peeled and deveined": ["Raw Shrimp"],
    "Juice of 2 limes (about ¼ cup)": ["Limes"],
    "3 garlic cloves, crushed with a little salt": ["Garlic"],
    "500ml/17fl oz hot beef or chicken stock": ["Chicken Broth"],
    "2 tbsp ghee or butter, plus more for the pan": ["Salted Butter"],
    "4 boneless, skinless chicken thighs": ["Chicken Thighs"],
    "2 courgettes": ["Zucchini"],
    "cheddar": ["Cheddar Cheese"],
    "▢ OJ": ["Orange Juice"],
    "* evoo": ["Extra Virgin Olive Oil"],
    "milk, eggs, and bread": ["Whole Milk", "Large Eggs", "Wheat Bread"],
    "Fruit: 2 limes; grapes": ["Limes", "Green Grapes"],
    "salt and freshly ground pepper, to taste": ["Sea Salt", "Black Pepper"],
    "mac and cheese": ["Mac and Cheese"],
    "yogurt, greek": ["Greek Vanilla Yogurt"],
    "milk (oat)": ["Oat Milk"],
    "milk not almond": ["Whole Milk"],
    "yogurt, no banana or lime": ["Greek Vanilla Yogurt"],
    "high protein yogurt": ["Greek Vanilla Yogurt"],
    "zucc": ["Zucchini"],
    "can you grab milk and saffron": ["Whole Milk", None],
    "we're out of eggs": ["Large Eggs"],
    "milk/eggs/bread": ["Whole Milk", "Large Eggs", "Wheat Bread"],
    "milk eggs wheat bread": ["Whole Milk", "Large Eggs", "Wheat Bread"],
    "milk/eggs/saffron": ["Whole Milk", "Large Eggs", None],
    "1/2 lb shrimp/2 limes/garlic": ["Raw Shrimp", "Limes", "Garlic"],
    "1 cup milk/yogurt/butter": ["Whole Milk"],
    "bread, no nuts/milk/eggs": ["Wheat Bread"],
    "100g/4oz butter/cheddar": ["Salted Butter"],
    "oat/almond/whole milk": ["Oat Milk"],
    "fruit (limes/grapes/bananas)": ["Limes", "Green Grapes", "Bananas"],
    "fruit (limes and grapes)": ["Limes", "Green Grapes"],
    "fruit (limes, grapes)": ["Limes", "Green Grapes"],
    "1 tsp each salt, pepper and flour": ["Sea Salt", "Black Pepper", "All Purpose Flour"],
    "Salt, pepper, and garlic to taste": ["Sea Salt", "Black Pepper", "Garlic"],
    "Zest and juice of 1 lime": ["Limes"],
    "2 eggs + 1 egg yolk": ["Large Eggs", "Large Eggs"],
    "1 tbsp flour mixed with water": ["All Purpose Flour"],
    "1 sm. onion, chopped": ["Yellow Onions"],
    "big bag of whole wheat bread": ["Wheat Bread"],
    "skip the milk": [None],
    "not from concentrate orange juice": ["Orange Juice"],
    "butter (dairy allergy!)": [None],
    "organic half and half": [None],
    "orange juice bottles": ["Orange Juice"],
    "meat (chicken thighs)": ["Chicken Thighs"],
    "beans red or black": ["Black Beans"],
    "black beans can": ["Black Beans"],
    "1 tsp vanilla": [None],
    "2 tbsp fish sauce": [None],
    "coconut milk": [None],
    "banana peppers from the jar": [None],
    "chicken gizzards": [None],
}


def test_each_line_finds_what_it_asks_for(load):
    catalogue = load(market())
    found = {line: look_up(catalogue, [line], Terms()).items for line in FIRST_MATCHES}
    firsts = {
        line: [next((m.name for m in item.matches), None) for item in items] for line, items in found.items()
    }
    assert firsts == FIRST_MATCHES
    assert "Almond Milk" not in [match.name for match in found["milk not almond"][0].matches]
    assert found["2 large eggs, beaten"][0].understood == "2 eggs"


@pytest.mark.parametrize(
    "line",
    [
        "not almond milk",
        "any milk but almond",
        "milk, avoid almond",
        "milk - don't get almond",
        "no almond milk",
    ],
)
def test_ways_to_say_not(load, line):
    [item] = look_up(load(market()), [line], Terms(limit=20)).items
    assert item.understood == "milk, not almond"
    assert {match.name for match in item.matches} == {"Whole Milk", "Oat Milk"}


def test_the_line_says_which_shelf_and_which_kind(load):
    fresh, spices, other = "Produce > Vegetables", "Grocery > Pantry > Spices", "Grocery > Pantry"
    expected = {
        "1 inch fresh ginger": ("Ginger Root", fresh),
        "1/2 tsp ginger": ("Ground Ginger", spices),
        "a bunch of coriander": ("Cilantro", fresh),
        "1 tsp coriander": ("Ground Coriander", spices),
        "2 tomatoes": ("Plum Tomatoes", fresh),
        "1 can tomatoes": ("Diced Tomatoes", "Grocery > Canned Tomatoes"),
        "2 peppers": ("Red Bell Peppers", fresh),
        "1/4 tsp pepper": ("Ground Black Pepper", spices),
        "500g minced beef": ("Ground Beef", other),
        "oj with pulp": ("Orange Juice, Lots of Pulp", other),
        "oj no pulp": ("Orange Juice, No Pulp", other),
        "skim milk": ("Fat Free Milk", other),
        "milk, not skim": ("2% Reduced Fat Milk", other),
        "gluten free bread": ("Gluten Free Bread", other),
        "low sodium chicken broth": ("Reduced Sodium Chicken Broth", other),
        "cheese": ("Mild Cheddar Cheese", other),
        "apple sauce": ("Applesauce", other),
    }
    products = [*expected.values(), ("Beef Cubes", other), ("Rice & Cheese", other)]
    catalogue = load([hit(number, name, path=path) for number, (name, path) in enumerate(products)])
    for line, (name, _path) in expected.items():
        [item] = look_up(catalogue, [line], Terms()).items
        assert (item.matches[0].name, item.note) == (name, None), line


def test_slashes_before_one_noun_give_a_choice(load):
    names = ["Chicken", "Beef", "Chicken Broth", "Beef Broth", "Vegetable Broth"]
    catalogue = load([hit(number, name) for number, name in enumerate(names)])

    [item] = look_up(catalogue, ["chicken/beef/vegetable broth"], Terms()).items

    assert item.matches[0].name == "Chicken Broth"


def test_a_keyword_does_not_make_a_flavour_the_thing(load):
    pastries = hit(1, "Toaster Pastries, Apple", keywords=["apple"])
    yogurt = hit(2, "Total 2%, Plain Yogurt", path="Dairy > Yogurt > Greek", keywords=["yogurt"])
    basket = look_up(load([pastries, yogurt]), ["apples", "yogurt"], Terms()).basket
    assert [(each.item, each.why) for each in basket.left_out] == [("apples", "unsure match")]


@pytest.mark.parametrize(
    ("line", "quantity", "unit"),
    [
        ("1½ cups rice", 355, "mL"),
        ("1 1/2 lbs. beef", 680, "g"),
        ("1 lb 4 oz beef", 567, "g"),
        ("1,5 kg potatoes", 1500, "g"),
        ("2-3 T oil", 44, "mL"),
        ("1/4 cup plus 2 tablespoons cream", 89, "mL"),
        ("200g/7oz butter", 200, "g"),
        ("2 (15-ounce) cans beans", 850, "g"),
        ("Two 6-oz salmon fillets", 340, "g"),
        ("2 sticks (8 oz) butter", 227, "g"),
        ("half a gallon of milk", 1893, "mL"),
        ("2 dozen eggs", 24, "each"),
        ("milk x2", 2, "each"),
        ("6 rolls", 6, "each"),
        ("3 boxes of pasta", 3, "pack"),
        ("a pinch of salt", 1, "part"),
        ("one and a half cups flour", 355, "mL"),
        ("three quarters of a cup of milk", 177, "mL"),
        ("a pound and a half of beef", 680, "g"),
        (".5 cup rice", 118, "mL"),
        ("3# potatoes", 1361, "g"),
        ("6 sticks butter", 680, "g"),
        ("12 pack cola", 1, "pack"),
        ("ground beef (2 lb, lean)", 907, "g"),
        ("Onion 2 large, chopped", 2, "each"),
        ("lemons (2-3)", 3, "each"),
    ],
)
def test_amounts(line, quantity, unit):
    assert (round(read_wish(line).amount.quantity), read_wish(line).amount.unit) == (quantity, unit)


@pytest.mark.parametrize(
    "line",
    [
        "2% milk",
        "7up",
        "pound cake",
        "half and half",
        "five spice powder",
        "t-bone",
        "tin foil",
        "diapers size 4",
    ],
)
def test_a_name_is_no_amount(line):
    assert read_wish(line).amount is None


def test_what_an_amount_comes_to(load):
    catalogue = load(market())
    expected = {
        "13 eggs": {"packs": 2, "cost": 6},
        "6 bananas": {"packs": 6, "cost": 1.2},
        "3 lb bananas": {"pounds": 3, "cost": 1.5},
        "12 oz shrimp": {"pounds": 0.75, "cost": 7.5},
        "4 lb chicken thighs": {"packs": 2, "cost": 18},
        "3 yogurts": {"packs": 3, "cost": 1.5},
        "1 gallon milk": {"packs": 1, "cost": 3},
        "1 cup milk": {"packs": 1, "cost": 2.4},
        "9 cups flour": {"packs": 2, "cost": 4},
        "9 cups (800 g) flour": {"packs": 1, "cost": 2},
        "a bunch of bananas": {"packs": 1, "cost": 0.2, "assumed": True},
        "8 cloves garlic": {"packs": 1, "cost": 0.6},
        "3 (15 oz) cans black beans": {"packs": 3, "cost": 3.25},
        "5 onions": {"packs": 1, "cost": 2.5, "assumed": True},
        "3 cups cheddar": {"packs": 1, "cost": 3, "assumed": True},
    }
    buys = {line: look_up(catalogue, [line], Terms()).items[0].buy for line in expected}
    assert {line: buy.model_dump(exclude={"before_deals"}) for line, buy in buys.items()} == expected


async def test_two_recipes_make_one_basket(cook):
    pasted = """## Frittata
        8 eggs
        2 cans black beans
        For the cake:
        6 large eggs, separated
        1 pinch saffron
        Preheat the oven to 350 degrees."""
    result = await cook.call("find_products", items=pasted)
    items = {item["item"]: item for item in result["items"]}
    assert items["8 eggs"]["buy"]["packs"] == 2
    assert items["6 large eggs, separated"]["counted_with"] == "8 eggs"
    assert result["skipped"] == ["## Frittata", "For the cake:", "Preheat the oven to 350 degrees."]
    assert result["basket"] == {
        "total": 8,
        "before_deals": 8.5,
        "products": 2,
        "left_out": [{"item": "1 pinch saffron", "why": "not found"}],
    }


async def test_the_same_thing_twice_gets_one_size_that_suits_both(cook):
    result = await cook.call("find_products", items=["6 cups milk", "6 cups whole milk"])
    assert (result["basket"]["total"], result["basket"]["products"]) == (3, 1)


async def test_a_budget_names_cheaper_choices_that_the_household_may_have(cook):
    options = {"items": ["2 yogurts", "limes"], "rank": "protein_per_calorie", "budget": 3}
    basket = (await cook.call("find_products", **options))["basket"]
    assert (basket["total"], basket["over_budget"], basket["cheapest_total"]) == (4.4, 1.4, 1.4)
    assert [(each["name"], each["saves"]) for each in basket["cheaper"]] == [("Banana Yogurt", 3)]
    await cook.call("set_household", ingredients=["banana"])
    basket = (await cook.call("find_products", **options))["basket"]
    assert [each["name"] for each in basket["cheaper"]] == ["Key Lime Yogurt"]


async def test_protein_per_dollar(cook):
    [item] = (await cook.call("find_products", items=["yogurt"], rank="protein_per_dollar"))["items"]
    assert [round(match["protein"]["g_per_dollar"]) for match in item["matches"]] == [16, 8, 6]


async def test_a_name_that_only_has_the_word_stays_out_of_the_total(cook):
    result = await cook.call("find_products", items=["vanilla"])
    assert result["basket"]["left_out"] == [{"item": "vanilla", "why": "unsure match"}]


async def test_too_many_items_on_few_lines_are_refused(cook):
    assert "more than 50 items" in await cook.refused("find_products", items=["milk, eggs, limes"] * 17)


@pytest.mark.slow
def test_public_recipe_lines_find_their_ingredient(load):
    catalogue = load(recipe_lines.store_of_names())
    for rows in recipe_lines.halves():
        items = recipe_lines.first_items(catalogue, rows)
        assert sum(map(recipe_lines.finds_its_name, rows, items)) >= 0.88 * len(rows)
        assert sum(map(recipe_lines.has_its_amount, rows, items)) >= 0.95 * len(rows)
