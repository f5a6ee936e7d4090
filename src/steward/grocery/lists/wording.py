"""The words of a recipe or a list that are not the name of a product."""

import re

from steward.grocery.products.names import stems_of


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


SMALL = word_set("of and n the with for s a an or in")
PREPARED = word_set(
    """chopped minced diced sliced grated shredded crushed cubed crumbled beaten whisked melted softened
    sifted sieved peeled unpeeled deveined deseeded seeded cored pitted stoned stemmed trimmed halved
    quartered torn drained rinsed washed cleaned scrubbed thawed defrosted chilled cooled warmed boiled
    boiling cooked mashed pureed toasted squeezed packed julienned shaved snipped shelled skinned picked
    divided separated cracked slivered flaked steamed poached"""
)
"""What the cook does to it. On a shopping list, or of a can, the same words say what to buy."""
IDLE = word_set(
    """fresh large small medium big little jumbo ripe good best nice quality fine thin thick cold warm
    lukewarm very well some any more few several additional optional homemade leftover store bought
    storebought please buy get need also my our usual favorite favourite regular sized size raw uncooked
    plenty about"""
)
"""They prefer a product whose name has them, and exclude none."""
ADJECTIVES = word_set(
    """boneless skinless whole lean mild hot soft firm light dark sweet dry dried frozen canned plain
    organic unsalted salted unsweetened red green yellow white black brown ground coarse smooth creamy
    crunchy crisp tart"""
)
STORAGE = word_set("frozen canned dried")
"""A product's category says these more often than its name does."""
RESTRICTING = word_set("free no non nondairy without vegan kosher halal decaf decaffeinated")
"""Never dropped to get a match."""

FORMS = frozenset(
    stems_of(
        """leaf leaves sprig stalk stem stick rib clove head bulb floret spear root pod fillet filet
        slice piece chunk cube wedge strip sheet half halves zest rind peel yolk frond tip kernel thread
        crown bunch block"""
    )
)
"""The part or the cut. "Garlic cloves" are garlic."""
BUNCHED = frozenset(stems_of("scallion radish celery asparagus parsley cilantro basil mint dill chive kale"))
"""Sold by the bunch, which a catalogue counts as one."""
GENERA = frozenset(
    stems_of(
        """cheese pasta noodle lettuce mushroom pepper chile chili wine liqueur cereal fish nut bean
        squash melon sausage meat steak rice bread herb spice greens fruit soda beer seed"""
    )
)
"""Often left unsaid: "cheddar" is cheddar cheese."""
FLAVOURS = frozenset(
    stems_of(
        """apple banana orange lemon lime cherry grape strawberry blueberry cranberry raisin pumpkin
        potato tomato onion garlic spinach olive corn egg milk butter cream cheese honey chocolate
        vanilla cinnamon ginger chicken turkey beef pork walnut almond coconut rosemary basil rice
        coffee jelly"""
    )
)
"""Not so after these: banana bread is no banana."""
CLASSES = frozenset(
    stems_of(
        """sauce oil juice powder paste seed extract vinegar stock broth syrup mix flake soup food water
        spray dressing seasoning starch meal liquid cleaner paper bar roll cream puree jam jelly spread"""
    )
)
"""Alone they name nothing: no other sauce will do for fish sauce."""

_SHORT_FORMS = {
    "oj": "orange juice",
    "evoo": "extra virgin olive oil",
    "pb": "peanut butter",
    "tp": "toilet paper",
    "acv": "apple cider vinegar",
    "gf": "gluten free",
    "df": "dairy free",
    "ap": "all purpose",
    "ww": "whole wheat",
    "org": "organic",
    "choc": "chocolate",
    "chix": "chicken",
    "chkn": "chicken",
    "grnd": "ground",
    "parm": "parmesan",
    "mozz": "mozzarella",
    "cukes": "cucumbers",
    "avos": "avocados",
    "spuds": "potatoes",
    "tinned": "canned",
}
_OTHER_NAMES = {
    "mayo": "mayonnaise",
    "veg": "vegetables",
    "veggies": "vegetables",
    "guac": "guacamole",
    "bbq": "barbecue",
    "mac": "macaroni",
    "pop": "soda",
    "catsup": "ketchup",
    "toilet paper": "bath tissue",
    "hamburger meat": "ground beef",
    "stock": "broth",
    "broth": "stock",
    "scallions?": "green onions",
    "(?:spring|salad) onions?": "green onions",
    "green onions?": "scallions",
    "string beans?": "green beans",
    "garbanzos?(?: beans?)?": "chickpeas",
    "chickpeas?": "garbanzo beans",
    "courgettes?": "zucchini",
    "aubergines?": "eggplant",
    "rocket": "arugula",
    "coriander": "cilantro",
    "beetroots?": "beets",
    "swedes?": "rutabaga",
    "prawns?": "shrimp",
    "sultanas?": "golden raisins",
    "pak choi": "bok choy",
    "chill?i(?:es)?": "chile",
    "chiles?": "chili",
    "cornflour": "corn starch",
    "cornstarch": "corn starch",
    "breadcrumbs": "bread crumbs",
    "double cream": "heavy cream",
    "single cream": "light cream",
    "plain flour": "all purpose flour",
    "self raising": "self rising",
    "wholemeal": "whole wheat",
    "cast[eo]r sugar": "granulated sugar",
    "(?:icing|confectioners?) sugar": "powdered sugar",
    "powdered sugar": "confectioners sugar",
    "(?:bicarbonate|bicarb)(?: soda)?": "baking soda",
    "beef mince": "ground beef",
    "pork mince": "ground pork",
    "lamb mince": "ground lamb",
}
_OTHER_NAME = re.compile("|".join(rf"\b({name})\b" for name in _OTHER_NAMES))


def spelled_out(words: list[str]) -> list[str]:
    return " ".join(_SHORT_FORMS.get(word, word) for word in words).split()


def by_another_name(words: list[str]) -> list[str]:
    """What an American store may call it."""
    names = list(_OTHER_NAMES.values())
    return _OTHER_NAME.sub(lambda found: names[(found.lastindex or 1) - 1], " ".join(words)).split()


def is_adverb(word: str) -> bool:
    return len(word) > 5 and word.endswith("ly") and word != "family"
