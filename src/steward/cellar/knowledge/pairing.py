"""How well a wine's style suits a dish, and why."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

from steward.cellar.knowledge import dishes, grapes, inference, vocabulary
from steward.cellar.knowledge.dishes import Dish
from steward.cellar.names import loose
from steward.cellar.wine import Description

GOOD_ENOUGH = 55
PROFILES_CACHED = 1024
_MAIN_COURSES = "beef, lamb, game, veal, pork, poultry, pasta, white fish, rich fish, shellfish, vegetables"
_OTHER_FOODS = (
    "duck, charcuterie, mushrooms, fondue, hard cheese, goat cheese, blue cheese, spicy food, aperitif, "
    "fruit dessert, chocolate"
)

# Body, acidity and tannin, where the way of making says more than the grape, or no grape is known.
_MADE = {
    "rose": (2.3, 3.5, 0.5),
    "sparkling": (2.2, 4.5, 0),
    "orange": (3.3, 3.5, 2),
    "dessert": (4, 4, 0),
    "fortified": (5, 3, 2),
}
_PLAIN = {"red": (3.8, 3.3, 3.2), "white": (2.7, 3.7, 0)}
_DRY_SHERRY = (2.3, 3, 0)
# Elsewhere, a Muscat is sweet unless its label says otherwise.
_DRY_MUSCAT = {"Alsace", "Germany", "Austria", "Switzerland", "Trentino-Alto Adige", "Hungary", "Slovenia"}


class Profile(NamedTuple):
    wine_type: str
    body: float
    acidity: float
    tannin: float
    sweetness: str
    """dry, off-dry or sweet."""
    aromatic: bool
    names: tuple[str, ...]
    """Its main grape and its places, which a dish may list as classics."""


def profile_of(wine: Description) -> Profile | None:
    """From what is recorded, and else from what the name implies. None if not even the colour is known."""
    kind, grape_names = inference.type_and_grapes(wine)
    if kind is None or kind not in (*_MADE, *_PLAIN):
        return None
    varieties = grapes.named_in(" , ".join(grape_names))
    place = inference.locate(wine)
    names = (
        *(grape.name for grape in varieties[:1]),
        *(each.name for each in (place.lineage if place else [])),
    )
    sweetness = _sweetness(kind, names, wine.name)
    body, acidity, tannin = _levels(kind, sweetness, *varieties)
    build = vocabulary.meanings_in(" , ".join(names))
    if "lean" in build:
        body, acidity = max(1.5, body - (2 if kind == "white" else 0.5)), min(5, acidity + 1)
    elif "rich" in build:
        body = min(5, body + 1)
    return Profile(
        kind, body, acidity, tannin, sweetness, any(grape.aromatic for grape in varieties[:1]), names
    )


def judge(wine: Profile, dish: Dish) -> tuple[float, list[str]]:
    """A score on which `GOOD_ENOUGH` is a fit, and the reasons for it, the weightiest first."""
    gap = abs(wine.body - dish.weight) * (0.4 if "versatile" in dish.traits else 1)
    # Without their names, far more wines are alike.
    for_traits = _for_traits(wine._replace(names=()), dish.traits)
    points = sorted([*for_traits, *_for_tradition(wine, dish)], key=lambda each: -abs(each[0]))
    reasons = [reason for _, reason in points] + (
        ["Its body matches the weight of the dish."] if gap <= 0.8 else []
    )
    return 66 - 11 * gap + sum(score for score, _ in points), reasons


@lru_cache(PROFILES_CACHED)
def foods_for(wine: Profile, count: int = 4) -> Sequence[str]:
    """Main courses first, since those are what a bottle is opened for."""
    suited = []
    for foods in (_MAIN_COURSES, _OTHER_FOODS):
        scores = {
            food: judge(wine, dish)[0] for food in foods.split(", ") if (dish := dishes.understand(food))
        }
        ranked = sorted(scores, key=lambda food: -scores[food])
        suited.append([food for food in ranked if scores[food] >= GOOD_ENOUGH])
    mains, others = suited
    return [*mains[: count - 1], *others, *mains[count - 1 :]][:count]


@lru_cache(PROFILES_CACHED)
def _levels(kind: str, sweetness: str, *varieties: grapes.Grape) -> tuple[float, ...]:
    # The main grape counts double.
    telling = [grape for grape in [*varieties[:1], *varieties] if grape.colour == kind]
    if telling:
        return tuple(
            fmean(getattr(grape, level) for grape in telling) for level in ("body", "acidity", "tannin")
        )
    return _DRY_SHERRY if (kind, sweetness) == ("fortified", "dry") else _MADE.get(kind) or _PLAIN[kind]


def _sweetness(kind: str, names: tuple[str, ...], name: str) -> str:
    meanings = vocabulary.meanings_in(name)
    # These are ranks first, and sweet unless the label says dry.
    ripeness = set() if "dry" in meanings else set(loose(name).split())
    if "auslese" in ripeness:
        return "sweet"
    if kind == "dessert" or (kind == "fortified" and "Palomino" not in names):
        return "sweet"
    says_dry = "dry" in meanings or "sparkling" in meanings or "muskateller" in ripeness
    if "Muscat" in names and not says_dry and _DRY_MUSCAT.isdisjoint(names):
        return "sweet"
    return "off-dry" if "spatlese" in ripeness or ("off-dry" in meanings and "dry" not in meanings) else "dry"


def _for_tradition(wine: Profile, dish: Dish) -> Iterator[tuple[float, str]]:
    for rank, name in enumerate(dish.classics):
        # A rosé or a sparkling wine has little of the still wine that its grape is known for.
        grape = grapes.named(name)
        is_another_style = grape and wine.wine_type in ("rose", "sparkling") and wine.sweetness != "sweet"
        if name in wine.names and not is_another_style:
            # Nor is a Chablis the Chardonnay that a rich dish has in mind.
            is_leaner = grape and grape.body - wine.body >= 1.5 and "fish" not in dish.traits
            yield max(10, 28 - 3 * rank) / (2 if is_leaner else 1), f"{name} is a classic with this dish."
            return


@lru_cache(PROFILES_CACHED)
def _for_traits(wine: Profile, traits: frozenset[str]) -> Sequence[tuple[float, str]]:
    is_sweet, is_fresh = wine.sweetness == "sweet", wine.acidity >= 3.8
    rules = [
        ("sweet" in traits and is_sweet, 18, "It is as sweet as the dessert."),
        ("sweet" in traits and not is_sweet, -45, "A dessert makes a dry wine taste sour."),
        ("blue" in traits and is_sweet, 18, "Its sweetness offsets the salt and richness."),
        ("blue" in traits and not is_sweet, -12, "A dry wine struggles beside it."),
        (
            not traits & {"sweet", "blue", "raw fruit"} and is_sweet,
            -65,
            "It is too sweet for a savoury dish.",
        ),
        ("raw fruit" in traits and wine.sweetness != "dry", 12, "It is as sweet as ripe fruit."),
        ("meat" in traits and wine.tannin >= 2, 3 * wine.tannin, "The protein softens its tannin."),
        ("meat" in traits and wine.tannin < 1, -10, "It lacks the grip for meat."),
        (
            "fish" in traits and wine.tannin > 2 * ("meaty" in traits) + 0.5,
            -10 * wine.tannin,
            "Tannin tastes metallic with fish.",
        ),
        ("melted" in traits and wine.tannin >= 2, -15, "Tannin turns bitter with melted cheese."),
        (
            bool(traits & {"delicate", "fish"})
            and not traits & {"spice", "raw fruit"}
            and wine.sweetness == "off-dry",
            -8,
            "Its sweetness would cover the dish.",
        ),
        ("fish" in traits and wine.tannin < 1 and is_fresh, 7, "Its freshness lifts the fish."),
        (
            not traits & {"meat", "sweet", "blue"}
            and wine.acidity >= 4.5
            and not is_sweet
            and (wine.aromatic or wine.wine_type == "sparkling"),
            5,
            "It is fresh enough for most food.",
        ),
        ("fat" in traits and is_fresh, 4, "Its acidity cuts through the richness."),
        ("acid" in traits and is_fresh, 7, "It has the acidity to match the dish's own."),
        ("acid" in traits and wine.acidity < 3, -8, "It would taste flat beside the dish's acidity."),
        ("salt" in traits and wine.wine_type == "sparkling", 5, "Bubbles refresh after salt."),
        ("aperitif" in traits and wine.wine_type in ("sparkling", "rose"), 10, "It wakes the appetite."),
        ("spice" in traits and wine.tannin >= 3, -5 * wine.tannin, "Chilli sharpens its tannin."),
        ("spice" in traits and wine.sweetness == "off-dry", 12, "A little sweetness cools the heat."),
        (bool(traits & {"spice", "green"}) and wine.aromatic, 7, "Its aromas stand up to herbs and spices."),
        (
            bool(traits & {"delicate", "green"}) and wine.tannin >= 2,
            -4 * wine.tannin,
            "Its tannin would dominate.",
        ),
        ("smoke" in traits and wine.body >= 4, 4, "It has the depth for smoke and char."),
        (
            "earth" in traits and wine.wine_type == "red" and is_fresh,
            4,
            "A savoury red echoes its earthiness.",
        ),
    ]
    return [(points, reason) for applies, points, reason in rules if applies]
