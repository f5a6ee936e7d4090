"""Dishes, and what they ask of a wine."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from steward.cellar.knowledge.phrases import Found, Phrases, listed, records
from steward.cellar.names import loose

MIDDLING_WEIGHT, FRUITS_WEIGHT = 3, 2.3
_LEFT_OUT = re.compile(r"\b(?:no|not|without|ohne|kein(?:e[nm]?)?|sans|pas de) \w+")
_TRAITS_OF_A_MAIN = {"aperitif", "delicate", "green", "versatile", "meat", "fish", "meaty", "sweet", "blue"}
_OF = {"de", "di", "of", "vom"}


@dataclass(frozen=True)
class Dish:
    name: str
    weight: float
    traits: frozenset[str]
    classics: tuple[str, ...]
    """Grapes and places, the most classic first."""
    is_preparation: bool = False


def understand(text: str) -> Dish | None:
    """One dish from all that a description names: its main thing, shifted by its sauce and its sides."""
    words = " ".join(map(_known_parts, _LEFT_OUT.sub("", loose(text)).split()))
    found = _table().find(words)
    parts = list(
        dict.fromkeys(each.value for each in found if not _is_only_a_shape(each, found, words.split()))
    )
    if not parts:
        return None
    foods = sorted((part for part in parts if not part.is_preparation), key=_prominence)
    preparations = [part for part in parts if part.is_preparation]
    main, *sides = foods or [_implied_by(preparations, is_sauce="sauce" in loose(text))]
    if "sweet" in main.traits:
        # A dessert has no savoury side, and its lemon asks for no dry wine.
        sides, preparations = [side for side in sides if "sweet" in side.traits], []
    else:
        sides = [side for side in sides if "sweet" not in side.traits]
    leader = next((part for part in [*sides, *preparations] if "leads" in part.traits), main)
    weight = (
        main.weight
        + (
            max(food.weight for food in [main, *sides])
            if leader.is_preparation or leader is main
            else leader.weight
        )
    ) / 2
    traits = main.traits.union(
        *(side.traits - _TRAITS_OF_A_MAIN for side in sides), *(each.traits for each in preparations)
    )
    return Dish(
        name=", ".join(
            part.name for part in [main, *sides, *preparations] if part.classics or part.is_preparation
        ),
        weight=min(5, max(1, weight + sum(each.weight for each in preparations))),
        traits=traits,
        classics=_classics([leader, main, *preparations, *sides]),
    )


def _implied_by(preparations: Sequence[Dish], is_sauce: bool) -> Dish:
    """With no food named, fruit is eaten as it is, or cooked for dessert."""
    fruits = [each for each in preparations if "fruit" in each.traits]
    if is_sauce or not fruits or any(each.classics for each in preparations if each not in fruits):
        return Dish("a dish", MIDDLING_WEIGHT, frozenset({"versatile"}), ())
    if len(fruits) < len(preparations):
        return _table().by_name["fruit dessert"]
    return Dish("fruit", FRUITS_WEIGHT, frozenset({"raw fruit", "delicate", "versatile"}), ())


def _classics(parts: Sequence[Dish]) -> tuple[str, ...]:
    """The first part counts most, and a wine that suits several parts rises."""
    votes: Counter[str] = Counter()
    for place, part in enumerate(dict.fromkeys(part for part in parts if part.classics)):
        for rank, name in enumerate(part.classics):
            votes[name] += (12 - rank) if place == 0 else max(1, 4 - rank)
    return tuple(name for name, _ in votes.most_common())


def _is_only_a_shape(part: Found[Dish], found: Sequence[Found[Dish]], words: Sequence[str]) -> bool:
    """A tuna steak is tuna, and an onion tart is no dessert."""
    if "cut" not in part.value.traits:
        return False
    foods = [each for each in found if not each.value.is_preparation and "cut" not in each.value.traits]
    return any(
        "sweet" in part.value.traits
        or each.end == part.start
        or (each.start == part.end + 1 and words[part.end] in _OF)
        for each in foods
    )


def _prominence(food: Dish) -> int:
    """A crab cake is crab, but a carrot cake is cake. Among equals, the first named wins."""
    if food.traits & {"main", "cut"} and "sweet" not in food.traits:
        return 0
    return 1 if "sweet" in food.traits else 3 if food.name == "cheese" else 2


def named_in(text: str) -> list[str]:
    return [dish.name for dish in _table().values_in(text)]


def _known_parts(word: str) -> str:
    """A plural's singular, or the known ends of a compound: "Lammkoteletts", "Pilzrisotto"."""
    known = _words()
    if word in _table().by_name or (word in known and not word.endswith("s")) or len(word) < 3:
        return word
    for form in (word[:-1] if word[-1] in "sxn" else "", f"{word}s"):
        if form in known:
            return form
    cuts = range(len(word) - 3, 3, -1)
    head = next((word[:cut] for cut in cuts if word[:cut] in _table().by_name), "")
    tail = next((word[-cut:] for cut in cuts if word[-cut:] in _table().by_name), "")
    return f"{head} {tail}".strip() or word


@cache
def _words() -> set[str]:
    return {word for name in _table().by_name for word in name.split()}


@cache
def _table() -> Phrases[Dish]:
    entries = []
    for _, (spellings, profile, classics) in records("dishes.txt", 3):
        names = listed(spellings.removeprefix("+"))
        weight, *traits = profile.split()
        dish = Dish(
            names[0], float(weight), frozenset(traits), tuple(listed(classics)), spellings.startswith("+")
        )
        entries += [(name, dish) for name in names]
    return Phrases(entries)
