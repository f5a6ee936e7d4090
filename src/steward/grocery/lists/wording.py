"""The words of a recipe or a list that are not the name of a product."""

import re
from itertools import islice

from steward.grocery.products.names import singular, stems_of


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


SMALL = word_set("of and but n the with for s a an or in")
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
    plenty about either other neutral nonstick basic decent huge tiny lots kind type brand
    must should be variety assorted choice stuff boxed bagged bottled jarred"""
)
"""They prefer a product whose name has them, and exclude none."""
ADJECTIVES = word_set(
    """boneless skinless whole lean mild hot soft firm light dark sweet dry dried frozen canned plain
    organic unsalted salted unsweetened red green yellow white black brown ground coarse smooth creamy
    crunchy crisp tart"""
)
STORAGE = word_set("frozen canned dried deli")
"""A product's category says these more often than its name does."""
RESTRICTING = word_set(
    """free no not non nondairy without nutless eggless meatless flourless vegan kosher halal decaf
    decaffeinated"""
)
"""Never dropped to get a match."""

FORMS = frozenset(
    stems_of(
        """leaf leaves sprig stalk stem stick rib clove head bulb floret spear root pod fillet filet
        slice piece chunk cube wedge strip sheet half halves zest rind peel yolk frond tip kernel thread
        crown bunch block bottle box jar carton"""
    )
)
"""The part, the cut or the packing. "Garlic cloves" are garlic."""
CUTS = frozenset(stems_of("breast thigh wing drumstick leg chop loin tenderloin roast steak"))
"""Turkey breast is turkey."""
GROUPS = word_set("fruit fruits vegetables veggies veg produce meat meats fish seafood herbs spices dairy")
"""What follows one of these in brackets is the thing itself."""
MEATS = word_set("beef pork lamb turkey chicken veal meat steak")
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
        spray dressing seasoning starch meal liquid cleaner paper bag bar roll cream puree jam jelly spread"""
    )
)
"""Alone they name nothing: no other sauce will do for fish sauce."""
USUAL_KINDS = {
    singular(noun): frozenset(stems_of(kind))
    for noun, kind in {
        "milk": "whole",
        "rice": "white",
        "onions": "yellow",
        "cheese": "cheddar",
        "sugar": "granulated",
        "flour": "purpose",
        "oil": "vegetable",
        "peppers": "bell",
        "potatoes": "russet",
        "mustard": "yellow",
        "vinegar": "distilled",
        "beef": "ground",
        "chicken": "breast",
    }.items()
}
"""What is meant when no kind is named. It only settles a near tie."""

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
    "chx": "chicken",
    "grnd": "ground",
    "gr": "ground",
    "bnls": "boneless",
    "sknls": "skinless",
    "frz": "frozen",
    "shred": "shredded",
    "unsw": "unsweetened",
    "reg": "regular",
    "xl": "extra large",
    "hwc": "heavy cream",
    "semisweet": "semi sweet",
    "parm": "parmesan",
    "yog": "yogurt",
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
    "toilet (?:paper|rolls?)": "bath tissue",
    "kleenex|^tissues": "facial tissues",
    "kitchen (?:roll|paper)": "paper towels",
    "(?:garbage|bin) (?:bags?|liners?)": "trash bags",
    "tinfoil|aluminium foil": "aluminum foil",
    "saran wrap|cling ?(?:film|wrap)": "plastic wrap",
    "(?:dishwashing|dish|washing up) (?:liquid|detergent)": "dish soap",
    "dish soap": "dishwashing liquid",
    "laundry soap|washing powder": "laundry detergent",
    "(?:baking|greaseproof) paper": "parchment paper",
    "hamburger(?: meat)?$|(?:beef|steak) mince|minced? (?:beef|meat|steak)|^(?:lean )?mince$": "ground beef",
    "buns?": "rolls",
    "rolls?": "buns",
    "seltzer(?: water)?": "sparkling water",
    "(?:sparkling|soda|fizzy) water": "seltzer",
    "oatmeal|porridge(?: oats)?": "oats",
    "rolled oats": "old fashioned oats",
    "skim(?:med)?|non ?fat": "fat free",
    "fat free": "nonfat",
    "low sodium": "reduced sodium",
    "reduced sodium": "low sodium",
    "(?:heavy )?whipping cream|thickened cream": "heavy cream",
    "white(?: granulated)? sugar|superfine sugar": "granulated sugar",
    "table salt": "salt",
    "dry mustard|mustard powder": "ground mustard",
    "oleo": "margarine",
    "(?:cooking|frying) oil": "vegetable oil",
    "spaghetti sauce": "pasta sauce",
    "(?:crushed )?(?:red (?:pepper|chill?[ie])|chill?[ie]) flakes": "crushed red pepper",
    "crushed red pepper$": "red pepper flakes",
    "pumpkin puree": "canned pumpkin",
    "cremini|crimini": "baby bella",
    "button(?= mushroom)": "white",
    "roma": "plum",
    "plum(?= tomato)": "roma",
    "english(?= cucumber)": "seedless",
    "flat leaf(?= parsley)": "italian",
    "brown(?= onion)": "yellow",
    "capsicums?": "bell peppers",
    "mange ?tout": "snow peas",
    "green peas": "sweet peas",
    "tomato puree": "tomato paste",
    "crisps": "potato chips",
    "natural(?= yog)": "plain",
    "(?:stock|broth) cubes?": "bouillon cubes",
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
    "cornmeal": "corn meal",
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
    **{f"{meat} mince|minced {meat}": f"ground {meat}" for meat in ("pork", "lamb", "turkey", "chicken")},
}
# What a cook leaves unsaid after these words.
_UNSAID = {
    word: noun
    for noun, words in {
        "sauce": "worcestershire soy hoisin teriyaki marinara alfredo sriracha tabasco barbecue bbq",
        "vinegar": "balsamic",
        "mustard": "dijon",
        "extract": "vanilla",
        "powder": "cocoa",
        "dressing": "ranch",
        "bread crumbs": "panko",
        "rigate": "penne",
    }.items()
    for word in words.split()
}
_OTHER_NAME = re.compile("|".join(rf"\b({name})\b" for name in _OTHER_NAMES))


def spelled_out(words: list[str]) -> list[str]:
    return " ".join(_SHORT_FORMS.get(word, word) for word in words).split()


def other_names(words: list[str]) -> list[list[str]]:
    """What an American store may call it: with some of its words renamed, and last with all."""
    text, names = " ".join(words), list(_OTHER_NAMES.values())
    wordings, end = [""], 0
    for found in islice(_OTHER_NAME.finditer(text), 3):
        either = (found[0], names[(found.lastindex or 1) - 1])
        wordings = [so_far + text[end : found.start()] + name for so_far in wordings for name in either]
        end = found.end()
    return [(wording + text[end:]).split() for wording in wordings[1:]]


def completed(words: list[str]) -> list[str]:
    """Balsamic is balsamic vinegar."""
    return [*words, *_UNSAID.get(words[-1], "").split()]


def is_adverb(word: str) -> bool:
    return len(word) > 5 and word.endswith("ly") and word != "family"
