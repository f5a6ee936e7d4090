"""A match says what it does not account for, and nothing on a line is dropped unsaid."""

import pytest

from steward.grocery.shopping.planner import Terms, look_up
from steward.grocery.shopping.restrictions import Restrictions
from steward.grocery.shopping.search import search
from tests.grocery.records import hit
from tests.grocery.shopping.market import PANTRY, market


@pytest.fixture
def shop(load):
    more = [
        ("Rye Bread", "Bakery > Bread", {"ingredients": "Rye flour"}),
        ("Corn", "Grocery > Canned Vegetables", {}),
        ("Oranges", "Produce > Fresh", {}),
        ("Green Peppers", "Produce > Fresh", {}),
        ("Yams (Sweet Potatoes)", "Produce > Potatoes", {}),
        ("Turkey Bacon", "Meat > Bacon", {}),
        ("Candied Salmon", "Grocery > Snacks", {}),
        ("Meatballs In Marinara", PANTRY, {}),
        ("Bone In Pork Chops", "Meat > Pork", {}),
        ("Harvest Medley", PANTRY, {"keywords": ["quinoa"]}),
        ("Blue Storm Energy", PANTRY, {}),
        ("Avocado Cooking Oil", PANTRY, {}),
        ("Canola Oil", PANTRY, {}),
        ("Shrimp with Peas", "Produce > Peas > Meals", {"keywords": ["peas"]}),
        ("Cold Cuts", "Meat > Deli", {}),
        ("Baby Cut Carrots", "Produce > Fresh", {}),
        ("Pickled Beets", "Produce > Fresh", {}),
        ("Sponges", "Grocery > Cleaning Supplies", {}),
        ("Granola", PANTRY, {"ingredients": "Oats, pecans"}),
        ("Maple Granola", PANTRY, {"ingredients": "Oats, maple syrup"}),
        ("Pilaf", PANTRY, {"ingredients": "Rice, orzo"}),
        ("Spaghetti", PANTRY, {"ingredients": "Semolina, niacin"}),
        ("Gluten Free Spaghetti", PANTRY, {"ingredients": "Corn flour, rice flour"}),
        ("Salsa", PANTRY, {"ingredients": "Tomatoes, onions"}),
        ("Mango Salsa", PANTRY, {"ingredients": "Tomatoes, mango", "filterTags": ["Gluten Free"]}),
    ]
    return load(
        market() + [hit(100 + n, name, path=path, **rest) for n, (name, path, rest) in enumerate(more)]
    )


def firsts(plan):
    return [next((match.name for match in item.matches), None) for item in plan.items]


def test_a_weak_match_says_so_and_a_guess_is_not_counted(shop):
    for line, said, is_counted in [
        ("bacon", "its name adds turkey", True),
        ("salmon", "its name adds candied", True),
        ("peas", "its name adds shrimp", True),
        ("beets", "its name adds pickled", True),
        ("fresh corn", "It is not fresh", True),
        ("bread (the crusty one that Sam got from the stall)", "Not taken into account: crusty", True),
        ("butter (irish)", "Not taken into account: irish", True),
        ("quinoa", "only the store's keywords", False),
        ("cleaning supplies", "that section of the store", False),
        ("potatoes", "no product is called that", False),
        ("greens", "No product is just that", False),
        ("marinara", "No product is just that", False),
        ("5 hour energy", "match only: energy", False),
    ]:
        plan = look_up(shop, [line], Terms())
        assert said in (plan.items[0].note or ""), line
        assert plan.basket.products == is_counted, line


def test_a_match_that_accounts_for_its_line_has_no_note(shop):
    expected = {
        "bread (rye, for the ham sandwiches)": "Rye Bread",
        "cooking oil (canola oil)": "Canola Oil",
        "juice: orange": "Orange Juice",
        "cold cuts": "Cold Cuts",
        "2 tbsp cold butter": "Salted Butter",
        "2 zucchini, grated, moisture squeezed out": "Zucchini",
        "pork chops": "Bone In Pork Chops",
        "corn (fresh or canned)": "Corn",
        "2 cups flour (spooned and leveled)": "All Purpose Flour",
        "limes (for the tacos)": "Limes",
        "Monday - limes": "Limes",
    }
    for line, name in expected.items():
        [item] = look_up(shop, [line], Terms()).items
        assert (item.matches[0].name, item.note) == (name, None), line


def test_no_item_of_a_line_is_lost(shop):
    expected = {
        "bananas Canned: corn": ["Bananas", "Corn"],
        "Fruit: limes, grapes Fridge: eggs dairy: butter": [
            "Limes",
            "Green Grapes",
            "Large Eggs",
            "Salted Butter",
        ],
        "Black beans (organic). Limes": ["Black Beans", "Limes"],
        "onions garlic": ["Yellow Onions", "Garlic"],
        "Shrimp Night: limes": ["Limes"],
        "Fresh Produce: limes": ["Limes"],
    }
    assert {line: firsts(look_up(shop, [line], Terms())) for line in expected} == expected


def test_a_recipes_title_is_not_bought(shop):
    plan = look_up(shop, ["Mac and Cheese", "Serves 4", "Ingredients", "2 eggs"], Terms())
    assert (firsts(plan), plan.skipped[0]) == (["Large Eggs"], "Mac and Cheese")


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("pilaf, no gluten", "Pilaf is not tagged Gluten Free"),
        ("whole milk w/o lactose", "Whole Milk is not tagged Lactose Free"),
        ("peanut butter (Sam is allergic to peanuts)", "Peanut Butter has peanut among its ingredients"),
    ],
)
def test_a_lines_own_allergy_rules_out_as_the_households_does(shop, line, why):
    [item] = look_up(shop, [line], Terms()).items
    assert (item.matches, item.ruled_out) == ([], why)


def test_an_allergy_on_a_line_holds_however_it_is_worded(load):
    catalogue = load([hit(1, "Wafers", ingredients="Semolina, whey, tahini, marzipan")])
    for words in [
        "no nuts please",
        "with no nuts in them",
        "- no nuts for Ada!",
        "(no treenuts)",
        "no milk products",
        "w/o any dairy at all",
        "- no sesame seeds",
        "free of nuts",
        "that don't contain nuts",
        "- Ada can't have dairy",
        "(my son has a nut allergy)",
        "(egg & sesame allergies)",
        "(nut-safe)",
        "(lactose intolerant)",
        "- Ada is coeliac",
        "no eggs, nuts or soy",
        "(no egg, nuts)",
        "without soy, egg, and nuts",
        "- allergic to eggs, nuts",
        "(allergies: egg, nuts)",
        "NO: nuts",
    ]:
        [item] = look_up(catalogue, [f"wafers {words}"], Terms()).items
        assert item.ruled_out, words


@pytest.mark.parametrize(
    ("line", "avoided"), [("wafers (cashew allergy)", []), ("wafers", ["cashews"]), ("broth", ["shrimp"])]
)
def test_a_label_that_names_only_the_family_is_unknown(load, line, avoided):
    wafers = hit(1, "Wafers", ingredients="Sugar, rice", allergensAndWarnings="May contain tree nuts.")
    catalogue = load([wafers, hit(2, "Broth", ingredients="Water, shellfish extract")])
    [item] = look_up(catalogue, [line], Terms(Restrictions(ingredients=avoided))).items
    assert "which may include" in item.matches[0].why_unknown


@pytest.mark.parametrize(
    "line", ["Ada is allergic to eggs, nuts", "Allergies: nuts", "NO NUTS:", "nut allergy!"]
)
def test_an_allergy_on_a_line_of_its_own_holds_for_the_list(shop, line):
    plan = look_up(shop, [line, "granola"], Terms())
    assert (firsts(plan), plan.skipped) == (["Maple Granola"], [line])
    assert "not nut" in plan.items[0].understood


def test_what_follows_a_negation_may_be_the_next_item(shop):
    plan = look_up(shop, ["granola no nuts, milk, eggs", "no eggs", "seasonal allergy pills"], Terms())
    assert firsts(plan) == ["Maple Granola", "Whole Milk", "Large Eggs", None, None]


def test_the_search_page_holds_to_a_lines_allergy(shop):
    with shop.open() as database:
        found = search(database, "granola, no nuts", None, "match", Restrictions(), range(10))
    assert ([product.name for product in found.products], found.ruled_out) == (["Maple Granola"], 1)


def test_gluten_as_an_ingredient_covers_foods_of_wheat(shop):
    [item] = look_up(shop, ["pilaf"], Terms(Restrictions(ingredients=["gluten"]))).items
    assert item.ruled_out == "Pilaf names a source of gluten on its label"


@pytest.mark.parametrize(
    ("label", "has_it"),
    [
        ("Sugar, FD&C Yellow 5 & 6", True),
        ("Sugar, colors (yellow nos. 5 and 6)", True),
        ("Sugar, yellow #5 lake, #6 lake", True),
        ("Sugar, yellow dye #6", True),
        ("Sugar, yellow lake 6", True),
        ("Sugar, yellow 5, 6% juice", False),
        ("Sugar, yellow 5, red 6", False),
    ],
)
def test_a_dye_is_found_among_its_fellows(load, label, has_it):
    terms = Terms(Restrictions(ingredients=["yellow 6"]))
    [item] = look_up(load([hit(1, "Gumdrops", ingredients=label)]), ["gumdrops"], terms).items
    assert bool(item.ruled_out) == has_it


def test_a_product_without_a_diets_tag_is_unknown_and_follows_those_with_it(shop):
    terms = Terms(Restrictions(diets=["Gluten Free"]))
    spaghetti, salsa, broth = look_up(shop, ["spaghetti", "salsa", "broth"], terms).items
    assert [match.name for match in spaghetti.matches + spaghetti.unknown] == ["Gluten Free Spaghetti"] * 2
    assert (salsa.matches[0].name, salsa.unknown[0].name) == ("Mango Salsa", "Salsa")
    assert broth.matches[0].why_unknown == "Not tagged Gluten Free"


def test_free_of_an_allergen_offers_substitutes_by_their_labels(shop):
    [item] = look_up(shop, ["nut-free granola"], Terms()).items
    assert (item.matches, [match.name for match in item.substitutes]) == ([], ["Maple Granola"])


def test_the_lines_other_choice_is_taken_if_the_first_is_ruled_out(shop):
    lines = ["peanut butter or almond butter", "milk (almond)"]
    butter, milk = look_up(shop, lines, Terms(Restrictions(["peanut"]))).items
    assert butter.matches[0].name == "Almond Butter"
    assert butter.note.startswith("The first choice is ruled out: Peanut Butter")
    butter, milk = look_up(shop, lines, Terms(Restrictions(["peanut", "tree nut"]))).items
    assert butter.ruled_out
    assert milk.ruled_out


def test_a_smaller_pack_is_no_saving_unless_it_covers_an_amount(load):
    catalogue = load([hit(1, "White Rice", 3, "5 lb."), hit(2, "Regular White Rice", 2, "1 lb.")])
    for line, savings in {"rice": [], "1 lb rice": [1]}.items():
        basket = look_up(catalogue, [line], Terms(budget=1)).basket
        assert [each.saves for each in basket.cheaper] == savings
