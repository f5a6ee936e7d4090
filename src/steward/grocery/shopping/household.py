"""What holds for all of a user's shopping: what to avoid, a diet, and the usual products."""

from difflib import get_close_matches

from pydantic import ValidationError

from steward.core.errors import StewardError
from steward.core.storage import preferences
from steward.core.storage.database import Transaction
from steward.core.text import clip
from steward.grocery.products.allergen_words import ALLERGENS
from steward.grocery.products.names import phrase_of, singular
from steward.grocery.results import Household
from steward.grocery.shopping.kinds import phrase_in
from steward.grocery.shopping.restrictions import allergens_called, letters_of

MAX_ENTRIES = 100

_PREFERENCE = "grocery.household"


def stored(tx: Transaction) -> Household:
    try:
        return Household.model_validate(preferences.get(tx, _PREFERENCE) or {})
    except ValidationError:
        # Going on without it would shop as if nobody had an allergy.
        raise StewardError(
            "SERVICE_UNAVAILABLE", "The stored household cannot be read.", "Restore a backup."
        ) from None


def change(tx: Transaction, added: Household, removed: list[str]) -> Household:
    """It only ever adds, and removes what is named, so that no allergy is lost by being left out."""
    home, _ = without(stored(tx), removed, "remove")
    replaced = set(map(phrase_of, added.usual))
    home = Household(
        avoid=[allergen for allergen in ALLERGENS if allergen in home.avoid + added.avoid],
        ingredients=list({phrase_in(each): each for each in home.ingredients + added.ingredients}.values()),
        diet=list(dict.fromkeys(home.diet + added.diet)),
        usual={name: each for name, each in home.usual.items() if phrase_of(name) not in replaced}
        | added.usual,
    )
    if len(home.ingredients) + len(home.usual) > MAX_ENTRIES:
        raise StewardError(
            "TOO_LARGE",
            f"A household keeps {MAX_ENTRIES} ingredients and usual products.",
            "Remove some first.",
        )
    preferences.put(tx, _PREFERENCE, home.model_dump() if home != Household() else None)
    return home


def without(home: Household, names: list[str], field: str) -> tuple[Household, list[str]]:
    """The household less these entries, and the entries. A usual product is named "my milk"."""
    entries = [*home.avoid, *home.ingredients, *home.diet, *(f"my {name}" for name in home.usual)]
    gone: list[str] = []
    for name in names:
        meant = [entry for entry in entries if singular(letters_of(entry)) == singular(letters_of(name))]
        if not (
            meant := meant or [allergen for allergen in allergens_called(name) if allergen in home.avoid]
        ):
            raise StewardError(
                "VALIDATION_ERROR",
                f"The household has no {clip(name, 40)!r}.",
                f"It has: {clip(', '.join(entries), 600) or 'nothing'}.",
                field=field,
            )
        gone += meant
    rest = Household(
        avoid=[each for each in home.avoid if each not in gone],
        ingredients=[each for each in home.ingredients if each not in gone],
        diet=[each for each in home.diet if each not in gone],
        usual={name: each for name, each in home.usual.items() if f"my {name}" not in gone},
    )
    return rest, list(dict.fromkeys(gone))


def sort_out(ingredients: list[str]) -> tuple[list[str], list[str]]:
    """The allergens among them, which are then known by all their names, and the others."""
    allergens, others = [], []
    for name in (part.strip().lower() for each in ingredients for part in each.split(",") if part.strip()):
        if called := allergens_called(name):
            allergens += called
        elif not phrase_in(name).strip():
            raise StewardError(
                "VALIDATION_ERROR",
                f"{clip(name, 40)!r} names no ingredient.",
                "Give the word that a label would have, such as mustard.",
                field="ingredients",
            )
        elif near := get_close_matches(name.removesuffix("s"), ALLERGENS, n=1, cutoff=0.85):
            raise StewardError(
                "VALIDATION_ERROR",
                f"No label would say {name!r}.",
                f"Did you mean {near[0]}?",
                field="ingredients",
            )
        else:
            others.append(name)
    return allergens, others
