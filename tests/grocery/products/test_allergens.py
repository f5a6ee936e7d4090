import pytest

from steward.core.errors import StewardError
from steward.grocery.products.allergen_words import resolve_allergens
from steward.grocery.products.allergens import findings_for, findings_in


def statuses(declared="", ingredient="", precautionary=""):
    lists = {"declared": declared, "ingredient": ingredient, "precautionary": precautionary}
    return {name: status for status, names in lists.items() for name in names.split(", ") if name}


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("ALLERGENS:  Contains Eggs, Milk, Tree Nuts (Hazelnuts).", statuses("egg, milk, tree nut")),
        ("Allergens: soy.Not to Be Used as Infant Formula.", statuses("soy")),
        ("Contains: Fish (Anchovy), Crustacean Shellfish, Sesame", statuses("fish, shellfish, sesame")),
        ("Contains coconut, milk.", statuses("tree nut, milk")),
        ("Contains no milk. Milk free.", {}),
        ("CONTAINS: SOY MILK WHEAT", statuses("soy, milk, wheat")),
        ("Contains milk and may contain eggs.", statuses("milk", precautionary="egg")),
        ("Peanuts may be present.", statuses(precautionary="peanut")),
        ("May contain traces of nuts", statuses(precautionary="peanut, tree nut")),
        ("May contain peanuts, contains milk", statuses("milk", precautionary="peanut")),
        ("Made on equipment shared with wheat. Contains soy.", statuses("soy", precautionary="wheat")),
        ("We cannot guarantee that it is free from sesame.", statuses(precautionary="sesame")),
        ("Not guaranteed to be peanut free.", statuses(precautionary="peanut")),
        ("This product is not peanut-free.", statuses("peanut")),
        ("Contains Milk.  Suitable for: Gluten Free and Lactose Free.", statuses("milk")),
        ("Made in a peanut-free facility.", {}),
        ("Free from milk, eggs and soy but contains wheat.", statuses("wheat")),
        ("Does not contain peanuts or tree nuts.", {}),
        ("Contains Shell Fish", statuses("shellfish")),
        ("Peanut & Tree Nut Free", {}),
        ("Contains milk and gluten free oats", statuses("milk")),
        ("Free from gluten, made from almonds", statuses("tree nut")),
        ("Keep refrigerated. Cook thoroughly.", {}),
    ],
)
def test_statements(statement, expected):
    assert findings_in(statement, "").statuses == expected


@pytest.mark.parametrize(
    ("ingredients", "expected"),
    [
        ("Sugar, CASHEWS, Salt", statuses(ingredient="tree nut")),
        ("Marzipan; Crème Fraîche", statuses(ingredient="tree nut, milk")),
        ("Whey, Sodium Caseinate, Albumen, Tahini", statuses(ingredient="milk, egg, sesame")),
        ("Enriched Flour, Semolina", statuses(ingredient="wheat")),
        ("Skimmilk, Eggyolks, Soylecithin", statuses(ingredient="milk, egg, soy")),
        ("Sesameseed, Wheatstarch, Sablefish", statuses(ingredient="sesame, wheat, fish")),
        ("Oatmilk, Rice Noodles, Spaghetti Squash, Non-Dairy Creamer", {}),
        ("Crawfish", statuses(ingredient="shellfish")),
        ("Almond Milk Chocolate", statuses(ingredient="tree nut, milk")),
        ("Pecan Butter Toffee", statuses(ingredient="tree nut, milk")),
        ("Cocoa • Butter • Sugar", statuses(ingredient="milk")),
        ("Half & Half", statuses(ingredient="milk")),
        ("Half and Half", statuses(ingredient="milk")),
        ("Macaroni, Havarti, Hummus", statuses(ingredient="wheat, milk, sesame")),
        ("Bread Crumbs", statuses(ingredient="wheat")),
        ("Peanut Butter", statuses(ingredient="peanut")),
        ("Almonds, Milk", statuses(ingredient="tree nut, milk")),
        ("Almond Milk", statuses(ingredient="tree nut")),
        ("Pine Nuts", statuses(ingredient="tree nut")),
        ("Mixed Nuts", statuses(ingredient="tree nut, peanut")),
        ("Lactose Free Milk, Cage Free Eggs", statuses(ingredient="milk, egg")),
        ("Non-Dairy Creamer (Sodium Caseinate)", statuses(ingredient="milk")),
        ("Coconut Milk, Cocoa Butter, Cream of Tartar, Nutmeg, Butternut Squash, Eggplant", {}),
        ("Buckwheat Flour, Rice Flour, Water Chestnuts, Oyster Mushrooms, Gluten-Free Oats", {}),
        ("Water. Contains 2% or less of: whey, salt.", statuses(ingredient="milk")),
        ("Sugar, Butter. CONTAINS: MILK. May contain pecans.", statuses("milk", precautionary="tree nut")),
        ("Sugar, Whey, may contain soy", statuses(ingredient="milk", precautionary="soy")),
        ("Oil (may contain canola or soy), Whey", statuses(ingredient="soy, milk")),
        ("Wheat, Egg (processed in a facility with nuts)", statuses("", "wheat, egg", "peanut, tree nut")),
    ],
)
def test_ingredients(ingredients, expected):
    assert findings_in("", ingredients).statuses == expected


@pytest.mark.parametrize(
    ("statement", "ingredients", "source"),
    [
        ("", "", None),
        ("See store for details", "See package for ingredients.", None),
        ("Keep frozen.", "", None),
        *[
            ("", words, None)
            for words in ("TBD", "0", "Unknown", "Coming soon", "For ingredients, see package")
        ],
        ("", "100% Oats", "ingredients"),
        ("Gluten free.", "N/A", None),
        ("Other allergens may be present.", "", None),
        ("May contain peanuts.", "", None),
        ("Keep frozen.", "Peas", "ingredients"),
        ("Contains milk.", "", "statement"),
    ],
)
def test_silence_is_unknown(statement, ingredients, source):
    assert findings_in(statement, ingredients).source == source


@pytest.mark.parametrize(
    ("wishes", "meant"),
    [
        (["nuts"], ["tree nut", "peanut"]),
        (["Tree Nuts"], ["tree nut"]),
        (["tree_nut", "cashews"], ["tree nut"]),
        (["dairy-free", "EGGS"], ["milk", "egg"]),
        (["seafood, soya and sesame seeds"], ["fish", "shellfish", "soy", "sesame"]),
        (["soy milk"], ["milk", "soy"]),
    ],
)
def test_what_people_call_allergens(wishes, meant):
    assert resolve_allergens(wishes) == meant


@pytest.mark.parametrize(
    "wish", ["mustard", "gluten", "peanut, celery", "peanut mustard", "penuts", "花生", "all", "milk 🥜"]
)
def test_what_cannot_be_checked_is_refused_not_ignored(wish):
    with pytest.raises(StewardError, match="VALIDATION_ERROR"):
        resolve_allergens([wish])


@pytest.mark.parametrize(
    ("ingredients", "allergens"),
    [
        ("Pretzel Pieces, Salt", {"wheat"}),
        ("Rigatoni; Ladyfingers", {"wheat", "egg"}),
        ("Soy Sauce", {"soy", "wheat"}),
        ("Tamari Soy Sauce, Gluten-Free Pretzels", {"soy"}),
        ("Taleggio, Pepper Jack", {"milk"}),
        ("Pine Kernels", {"tree nut"}),
        ("Sockeye; Lox", {"fish"}),
        ("Scampi", {"shellfish"}),
        ("Tehina, Za'atar", {"sesame"}),
        ("Hydrolyzed Vegetable Protein", {"soy"}),
        ("Bean Curd", {"soy"}),
        ("Rice Cakes, Corn Tortillas, Pasta Sauce, Jackfruit, Pineapple", set()),
    ],
)
def test_cheeses_fish_and_foods_made_of_an_allergen(ingredients, allergens):
    assert findings_in("", ingredients).statuses.keys() == allergens


@pytest.mark.parametrize(
    ("name", "ingredients", "tags", "expected"),
    [
        ("Almond Bark", "Sugar, cocoa", "", {"tree nut": "name"}),
        ("Shrimp Salad", "", "", {"shellfish": "name"}),
        ("Cashew Brittle", "Cashews", "", {"tree nut": "ingredient"}),
        ("Dairy-Free Cheddar", "Coconut oil, starch", "", {}),
        ("Butter Sticks", "Palm oil", "Vegan", {}),
        ("Vegan Cheese", "Whey", "", {"milk": "ingredient"}),
        ("Lemon Cookies", "Rice flour, sugar", "", {}),
        ("Butter Lettuce", "", "", {}),
    ],
)
def test_a_name_counts_unless_it_is_an_imitations(name, ingredients, tags, expected):
    assert findings_for(name, "", ingredients, tags).statuses == expected
