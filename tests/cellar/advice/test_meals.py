"""Choosing a bottle for a meal."""

import pytest

from steward.cellar.knowledge import dishes

STOCK = [
    {"name": "Château Cheval Blanc", "price": 600},
    {"name": "Saint-Émilion", "price": 25, "quantity": 2},
    {"name": "Cahors", "price": 15, "quantity": 6},
    {"name": "Yvorne", "price": 22},
    {"name": "Mosel Riesling Auslese", "price": 30},
]


@pytest.fixture
async def offered(cellar):
    await cellar.call("add_wines", wines=STOCK)

    async def names(dish, **meal):
        return [
            wine["name"] for wine in (await cellar.call("find_food_pairing", dish=dish, **meal))["pairings"]
        ]

    return names


@pytest.mark.parametrize(
    ("text", "main"),
    [
        ("tuna steak", "tuna"),
        ("tartare de saumon", "salmon"),
        ("steak with mushrooms", "steak"),
        ("lemon tart", "tart"),
        ("onion tart", "earthy vegetables"),
        ("couscous with raisins", "vegetarian"),
        ("carrot cake", "dessert"),
        ("crab cakes", "lobster"),
        ("bacon-wrapped scallops", "lobster"),
        ("duck with cherries", "duck"),
        ("poached pears", "fruit dessert"),
        ("strawberries", "berries"),
    ],
)
def test_a_dish_is_its_main_thing(text, main):
    assert dishes.understand(text).name.split(", ")[0] == main


async def test_sweetness_and_tannin_keep_to_their_dishes(offered):
    assert await offered("cheese fondue") == await offered("fillets of perch") == ["Yvorne"]
    assert await offered("lemon tart") == ["Mosel Riesling Auslese"]


async def test_the_occasion_the_budget_and_the_guests_choose_among_those_that_fit(offered):
    assert (await offered("roast beef"))[2:] == ["Château Cheval Blanc"]
    assert (await offered("roast beef", occasion="special"))[0] == "Château Cheval Blanc"
    assert await offered("roast beef", max_price=20) == ["Cahors"]
    assert (await offered("roast beef", guests=10))[:2] == ["Cahors", "Saint-Émilion"]


async def test_the_assistants_styles_find_bottles_for_any_dish_and_courses_get_their_own(cellar, offered):
    found = await cellar.call(
        "find_food_pairing", dish="bigos", styles=["Côt", "Barolo", "dry white"], courses=["apple pie"]
    )
    assert [wine["name"] for wine in found["pairings"]] == ["Cahors", "Yvorne"]
    assert (found["source"], found["note"]) == ("assistant", "Nothing in stock is of the style Barolo.")
    assert found["courses"][0]["pairings"][0]["name"] == "Mosel Riesling Auslese"


async def test_a_muscat_is_sweet_unless_its_label_or_its_home_says_dry(cellar):
    wines = ["Moscato", "Muscat de Samos", "Alsace Muscat", "Moscatel Seco", "Gelber Muskateller"]
    await cellar.call("add_wines", wines=[{"name": name} for name in wines])
    found = await cellar.call("find_food_pairing", dish="panettone")
    assert {wine["name"] for wine in found["pairings"]} == set(wines[:2])


async def test_a_grand_cru_is_held_back_on_a_weekday(cellar):
    for name in ("Montrachet", "Mâcon-Villages"):
        await cellar.call("add_wine", name=name, grapes=["Chardonnay"])
    pairings = (await cellar.call("find_food_pairing", dish="roast chicken"))["pairings"]
    assert ["It is a bottle for an occasion." in str(each) for each in pairings] == [False, True]
