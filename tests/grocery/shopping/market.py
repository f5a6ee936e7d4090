"""A made-up store in which most things have a look-alike."""

from tests.grocery.records import hit, panel

PRODUCE, DAIRY, PANTRY = "Produce > Fresh", "Dairy > Chilled", "Grocery > Pantry"


def _weighed(pounds):
    return {
        "isSoldByWeight": True,
        "onlineSellByUnit": "Each" if pounds else "lb",
        "onlineApproxUnitWeight": pounds,
    }


def market():
    two_for = {"loyaltyInstoreDiscount": [{"name": "Buy 2 for $2.00"}]}
    milk, tagged = {"ingredients": "Milk, vitamin D"}, {"filterTags": ["Gluten Free"]}
    products = [
        ("Limes", 0.4, "1 each", PRODUCE, {}),
        ("Bananas", 0.2, "1 lb.", PRODUCE, {"ingredients": "Bananas", **_weighed(0.4)}),
        ("Yellow Onions", 2.5, "2 lb.", PRODUCE, {}),
        ("Garlic", 0.6, "1 each", PRODUCE, {}),
        ("Zucchini", 0.9, "1 each", PRODUCE, {}),
        ("Green Grapes", 4, "2 lb.", PRODUCE, {}),
        (
            "Key Lime Yogurt",
            0.8,
            "6 ounce",
            DAIRY,
            milk | tagged | {"nutrition": panel(150, 2, 28, 5, "170")},
        ),
        ("Banana Yogurt", 0.5, "6 ounce", DAIRY, milk | tagged | {"nutrition": panel(160, 2, 28, 8, "170")}),
        ("Greek Vanilla Yogurt", 2, "6 ounce", DAIRY, milk | {"nutrition": panel(100, 0, 8, 17, "170")}),
        ("Large Eggs", 3, "12 each", DAIRY, {"ingredients": "Eggs"}),
        ("Whole Milk", 2.4, "0.5 gallon", DAIRY, milk),
        ("Whole Milk", 3, "1 gallon", DAIRY, milk),
        ("Almond Milk", 2.8, "64 fl. oz.", DAIRY, {"ingredients": "Water, almonds"}),
        ("Oat Milk", 3.8, "64 fl. oz.", DAIRY, {"ingredients": "Water, oats"}),
        ("Salted Butter", 4.5, "16 ounce", DAIRY, {"ingredients": "Cream, salt"}),
        ("Orange Juice", 3.5, "52 fl. oz.", DAIRY, {}),
        ("Cheddar Cheese", 3, "8 ounce", DAIRY, milk),
        ("Jelly Bean Eggs", 1, "8 ounce", "Grocery > Candy", {"ingredients": "Sugar, FD&C Red No. 40"}),
        ("Peanut Butter", 2.7, "16 ounce", PANTRY, {"ingredients": "Peanuts, salt"}),
        ("Almond Butter", 6, "16 ounce", PANTRY, {"ingredients": "Almonds, salt"}),
        (
            "All Purpose Flour",
            2,
            "2 lb.",
            PANTRY,
            {"nutrition": panel(110, 0, 23, 3, "30", household="1/4 cup")},
        ),
        ("Black Beans", 1.25, "14.5 ounce", "Grocery > Canned", two_for),
        ("Sea Salt", 2, "26 ounce", PANTRY, {}),
        ("Black Pepper", 3, "2 ounce", PANTRY, {}),
        ("Salt & Pepper Chips", 3, "8 ounce", "Grocery > Snacks", {}),
        ("Mac and Cheese", 1, "7 ounce", PANTRY, {}),
        ("Extra Virgin Olive Oil", 8, "17 fl. oz.", PANTRY, {}),
        ("Soy Sauce", 2, "10 fl. oz.", PANTRY, {}),
        ("Chicken Broth", 2, "32 fl. oz.", PANTRY, {"ingredients": "Water, chicken, mustard seed"}),
        ("Wheat Bread", 3, "20 ounce", "Bakery > Bread", {"ingredients": "Wheat flour, water"}),
        ("Raw Shrimp", 10, "1 lb.", "Seafood > Shrimp", _weighed(0)),
        ("Chicken Thighs", 9, "1 lb.", "Meat > Chicken", _weighed(3)),
    ]
    return [
        hit(number, name, price, size, path.partition(" ")[0], path, **more)
        for number, (name, price, size, path, more) in enumerate(products, 1)
    ]
