"""A shopper's allergies and diets, and what they say of one product. They never choose one."""

import json
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache

from steward.core.errors import StewardError
from steward.core.text import clip, fold
from steward.grocery.products.allergen_words import ALLERGENS, named_in, resolve_allergens
from steward.grocery.products.allergens import Findings, findings_for
from steward.grocery.products.names import phrase_of, words_of
from steward.grocery.results import Verdict
from steward.grocery.shopping.kinds import phrase_in

COMMON_DIETS = ("Gluten Free", "Kosher", "Lactose Free", "Organic", "Vegan")

# "Made With No Gluten Containing Ingredients" is left out: it makes no promise about contact with gluten.
_SAME_DIET = {"NationalBrandGlutenFree": "Gluten Free", "Gluten Free with Oats": "Gluten Free"}
_ALWAYS_TAGGED = ("Organic", "Wegmans Brand", "Private Label", "Family Pack", "Whole Grain", "Ready To Cook")
"""Where these hold the store says so. It does not tag a banana gluten free."""
_MEATS = """meat beef veal pork bacon ham sausage lamb chicken turkey duck bison venison steak salami
    pepperoni prosciutto pancetta chorizo gelatin collagen lard tallow carmine cochineal"""
_ALLERGEN_NAMES = frozenset(
    map(phrase_of, (*ALLERGENS, "nut", "treenut", "dairy", "seafood", "soya", "sesame seed"))
)
_DIET_WITHOUT = {"gluten": "Gluten Free", "lactose": "Lactose Free"}
"""A label seldom names these. It names the wheat or the milk that has them."""
_AGAINST_DIET = {
    "Gluten Free": "wheat barley rye malt malted beer",
    "Lactose Free": "milk",
    "Vegan": f"milk egg fish shellfish honey beeswax shellac {_MEATS}",
    "Kosher": f"shellfish {_MEATS}",
}
_OTHER_NAMES = {
    "red 40": ("allura red", "e129"),
    "red 3": ("erythrosine", "e127"),
    "yellow 5": ("tartrazine", "e102"),
    "yellow 6": ("sunset yellow", "e110"),
    "blue 1": ("brilliant blue", "e133"),
    "msg": ("monosodium glutamate",),
    "mustard": ("dijon",),
    "celery": ("celeriac",),
    "corn": ("maize", "masa", "hominy", "polenta", "popcorn", "cornbread"),
    "pork": ("bacon", "ham", "lard", "prosciutto", "pancetta"),
    "gluten": ("wheat", "barley", "rye", "malt", "malted", "spelt", "semolina", "durum", "enriched flour"),
    "sulfite": ("sulphite", "bisulfite", "metabisulfite", "sulfur dioxide"),
}
_STATUSES = {
    "declared": "contains {}",
    "ingredient": "has {} among its ingredients",
    "precautionary": "may contain {}",
    "name": "has {} by its name",
    "category": "has {} by its category",
}


@dataclass(frozen=True)
class Restrictions:
    allergens: list[str] = field(default_factory=list)
    ingredients: list[str] = field(default_factory=list)
    diets: list[str] = field(default_factory=list)
    unwanted: list[str] = field(default_factory=list)
    """What one line says "not" to, if it is one of an allergen's kinds, as cashews are."""

    def __bool__(self) -> bool:
        return bool(self.allergens or self.ingredients or self.diets)

    def and_without(self, unwanted: list[str]) -> "Restrictions":
        """With what one line rules out: "cookies, no nuts" is an allergy of that line."""
        diets = [_DIET_WITHOUT[name] for name in unwanted if name in _DIET_WITHOUT]
        return replace(
            self,
            allergens=[*self.allergens, *(each for name in unwanted for each in allergens_called(name))],
            diets=list(dict.fromkeys([*self.diets, *diets])),
            unwanted=[name for name in unwanted if _family_of(name)],
        )

    def judge(self, product: sqlite3.Row) -> Verdict:
        if not (self or self.unwanted):
            return Verdict()
        lacking = [diet for diet in self.diets if diet not in _diets_of(product)]
        for diet in lacking:
            if not _may_suit(product, diet):
                return Verdict(f"is not tagged {diet}")
        label = findings_of(product)
        for allergen in self.allergens:
            if status := label.statuses.get(allergen):
                return Verdict(_STATUSES[status].format(allergen))
        for ingredient in self.ingredients:
            if _names(product, _spellings(ingredient)):
                return Verdict(f"names {ingredient} on its label")
            free = _DIET_WITHOUT.get(ingredient)
            if free and free not in _diets_of(product) and not _may_suit(product, free):
                return Verdict(f"names a source of {ingredient} on its label")
        doubts = [f"Not tagged {', '.join(lacking)}"] if lacking else []
        if (self.allergens or self.ingredients) and label.source is None:
            doubts.insert(0, "No ingredients or contains statement")
        elif self.allergens and label.unspecified:
            doubts.insert(0, "Warns of allergens that it does not name")
        elif self.ingredients and not product["ingredients"]:
            doubts.insert(0, "No list of ingredients")
        doubts += [
            f"Its label points to {allergen}, which may include {name}"
            for name in (*self.ingredients, *self.unwanted)
            for allergen in _family_of(name)
            if allergen in label.statuses
        ][:1]
        is_prepared = "," in (product["ingredients"] or "")
        return Verdict(
            unknown=". ".join(doubts) or None,
            by_ingredients_alone=bool(self.allergens) and label.source == "ingredients",
            is_last_resort=is_prepared and not all(_claims(product, diet) for diet in lacking),
        )


def allergens_called(name: str) -> list[str]:
    """Those that a general word such as "nuts" or "dairy" stands for. "Cashews" is none."""
    with suppress(StewardError):
        if phrase_of(name) in _ALLERGEN_NAMES:
            return resolve_allergens([name])
    return []


def _family_of(name: str) -> list[str]:
    """A label may say "tree nuts" for cashews. It does not say "milk" to hide a cheddar."""
    return sorted(named_in(fold(name)) - {"milk", "wheat"})


def is_restriction(unwanted: str) -> bool:
    """Whether a line's "no ..." is an allergy or a diet, as nuts are, and not a taste, as pulp is."""
    return unwanted in _DIET_WITHOUT or bool(allergens_called(unwanted))


def findings_of(product: sqlite3.Row) -> Findings:
    """Read afresh, so that a catalogue from an earlier release is judged by today's words."""
    columns = ("name", "warnings", "ingredients", "tags_filter", "category_path")
    return _findings(*(product[column] or "" for column in columns))


_findings = lru_cache(4096)(findings_for)


def _may_suit(product: sqlite3.Row, diet: str) -> bool:
    """Whether it may suit the diet without its tag, since nothing on its label speaks against it."""
    if diet in _ALWAYS_TAGGED:
        return False
    # Of all diets, only this one's foods still list what it is against.
    if diet == "Lactose Free" and _claims(product, diet):
        return True
    against, allergens = _AGAINST_DIET.get(diet, "").split(), findings_of(product).statuses
    # The words for allergens have their own reading: coconut milk is no milk.
    others = [phrase_in(word) for word in against if word not in ("milk", "egg", "fish", "wheat")]
    return allergens.keys().isdisjoint(against) and not _names(product, others)


def _claims(product: sqlite3.Row, diet: str) -> bool:
    return phrase_of(diet) in phrase_of(product["name"])


def _names(product: sqlite3.Row, phrases: Iterable[str]) -> bool:
    label = phrase_in(f"{product['name']}, {product['ingredients'] or ''}, {product['warnings'] or ''}")
    return any(phrase in label for phrase in phrases)


@lru_cache(256)
def _spellings(ingredient: str) -> list[str]:
    phrase = phrase_in(ingredient)
    others = next((names for name, names in _OTHER_NAMES.items() if phrase_in(name) == phrase), ())
    return [phrase, *map(phrase_in, others)]


def _diets_of(product: sqlite3.Row) -> set[str]:
    return _diets_in(product["tags_filter"]) | _diets_in(product["tags_popular"])


@lru_cache(1024)
def _diets_in(tags: str | None) -> set[str]:
    return set(map(diet_of, json.loads(tags or "[]")))


def diet_of(tag: str) -> str:
    return _SAME_DIET.get(tag, tag)


def tags_in(database: sqlite3.Connection) -> list[str]:
    return [tag for (tag,) in database.execute("SELECT DISTINCT name FROM tags ORDER BY name")]


def resolve_diets(tags: list[str], wishes: list[str]) -> list[str]:
    by_letters = {letters_of(name): diet_of(tag) for tag in tags for name in (tag, diet_of(tag))}
    for wish in wishes:
        if letters_of(wish) not in by_letters:
            known = f"This store's tags: {', '.join(dict.fromkeys(by_letters.values())) or 'none'}."
            raise StewardError(
                "VALIDATION_ERROR",
                f"No product here has the tag {clip(wish, 40)!r}.",
                f"{known} For an allergen, use avoid.",
                terminal=f"{known} For an allergen, use --avoid.",
                page="Choose one of those offered.",
                field="diet",
            )
    return list(dict.fromkeys(by_letters[letters_of(wish)] for wish in wishes))


def letters_of(text: str) -> str:
    return "".join(words_of(text))
