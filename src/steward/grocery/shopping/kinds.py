"""What kind of thing a name stands for: limes are not lime yogurt, and butter is not peanut butter."""

import re
from functools import lru_cache
from typing import NamedTuple

from steward.core.text import fold
from steward.grocery.lists.wording import FORMS, SMALL
from steward.grocery.products.names import (
    phrase_of,
    singular,
    stems_of,
    telling_stems,
    without_brand,
    words_of,
)

_PLANTS = "almond oat soy coconut rice cashew hemp flax macadamia pea"
# With one of these words the noun means something else.
_SET_APART = {
    singular(noun): stems_of(words)
    for noun, words in {
        "milk": f"{_PLANTS} evaporated condensed powdered",
        "flour": f"{_PLANTS} chickpea corn cassava tapioca potato",
        "butter": "peanut almond cashew sunflower nut seed apple cookie cocoa shea body",
        "cream": "ice sour coconut shaving shave hand face body eye",
        "cheese": "cream cottage macaroni mac",
        "eggs": "chocolate jelly candy marshmallow creme",
        "beans": "jelly coffee vanilla green",
        "peas": "chick split eyed",
        "potatoes": "sweet",
        "onions": "green spring",
        "chips": "chocolate",
        "water": "coconut tonic rose",
        "soda": "baking",
        "beer": "root ginger",
        "oil": "baby motor essential",
    }.items()
}
_EACH_ITS_OWN = frozenset(stems_of("sauce powder paste extract seasoning mix food"))
"""Hot sauce is no substitute for soy sauce."""
_CONCENTRATED = frozenset(stems_of("evaporated condensed powdered"))
_SAID_TWICE = frozenset(map(phrase_of, ("seasoning mix", "seasoning blend", "cheese dinner")))
JOINT = re.compile(r"[&+]|\b(?:and|n)\b", re.IGNORECASE)
_RUN_TOGETHER = re.compile(rf"\b({'|'.join(_PLANTS.split())})(?=milk)", re.IGNORECASE)


class Kind(NamedTuple):
    noun: str
    variety: str | None = None
    """The word that makes it another thing: the peanut of peanut butter."""

    def stands_in_for(self, other: "Kind") -> bool:
        """Oat milk does for milk, and almond butter for peanut butter, but neither butter for the dairy's."""
        if self.noun != other.noun or self.noun in _EACH_ITS_OWN:
            return False
        if self.noun == "butter":
            return bool(self.variety) == bool(other.variety)
        is_plant_based = self.variety is not None and _CONCENTRATED.isdisjoint((self.variety, other.variety))
        return self.variety == other.variety or (self.noun in ("milk", "flour") and is_plant_based)


class Title(NamedTuple):
    kind: Kind
    lead: list[str]
    """The telling words up to the noun."""
    stems: frozenset[str]
    is_plural: bool
    lacks: frozenset[str]
    """The pulp of "no pulp"."""
    joined: frozenset[str]
    """The cheese of "macaroni & cheese"."""


def variety_of(noun: str, stems: frozenset[str]) -> str | None:
    return next((word for word in _SET_APART.get(noun, ()) if word in stems), None)


@lru_cache(16_384)
def title_of(name: str, brand: str | None = None) -> Title:
    title = _RUN_TOGETHER.sub(r"\1 ", without_brand(name, brand or ""))
    stems = frozenset(singular(word) for word in words_of(title) if word not in SMALL)
    lead = next(iter(telling_stems(title)), stems_of(title) or [""])
    while lead[1:] and lead[-2] != "ground" and (lead[-1] in FORMS or " ".join(lead[-2:]) in _SAID_TWICE):
        lead = lead[:-1]
    noun = lead[-1]
    variety = variety_of(noun, stems)
    plurals = {singular(word) for word in words_of(title) if re.search("[^su]s$", word)}
    _first, *later = JOINT.split(title.partition(",")[0])
    joined = frozenset(stems_of(later[-1]) if later else ())
    lacks = frozenset(stems_of(" ".join(_ABSENT.findall(title.lower())))) - {*lead[-1:]}
    return Title(Kind(noun, variety), lead, stems, noun in plurals or bool(plurals & FORMS), lacks, joined)


_ABSENT = re.compile(r"\b(?:no|without) \w+|\w+[ -]free\b")
_NUMBERED = re.compile(r"(?:\b(?:dyes?|lakes?|nos?\.?|numbers?) ?#?){1,3}(?=\d)|(?<=[a-z])(?=\d)")
_DYES = re.compile(
    r"\b(red|yellow|blue|green)[ #]{1,3}\d{1,2}(?:(?:[ ,&/#]|and|lakes?){1,9}\d{1,2}\b(?! ?%))+"
)
_COMPOUND = re.compile(r"(?<=[a-z]{3})(?=(?:milk|seeds?|starch|meal|flour)\b)")


@lru_cache(8192)
def phrase_in(text: str) -> str:
    """Its stems between spaces, to look for one text in another. What it says is absent is left out."""
    text = _DYES.sub(_each_dye, _NUMBERED.sub(" ", fold(text)))
    return f" {' '.join(stems_of(_COMPOUND.sub(' ', _ABSENT.sub(' ', text))))} "


def _each_dye(dyes: re.Match[str]) -> str:
    """A label's "yellow 5 & 6" is yellow 5 and yellow 6."""
    return " ".join(f"{dyes[1]} {number}" for number in re.findall(r"\d+", dyes[0]))
