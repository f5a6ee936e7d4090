"""Amounts as labels write them: "0.5 gallon", "12 x 12 fl. oz.", "1 cup (240mL)"."""

import math
import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import Literal, NamedTuple

Unit = Literal["g", "mL", "each"]

POUND = 453.59237
FLUID_OUNCE = 29.5735295625


class Size(NamedTuple):
    amount: float
    unit: Unit


UNITS = {
    spelling: size
    for spellings, size in {
        "g gr grm gram": Size(1, "g"),
        "kg kilogram": Size(1000, "g"),
        "oz ounce": Size(POUND / 16, "g"),
        "lb pound": Size(POUND, "g"),
        "ml mlt milliliter millilitre": Size(1, "mL"),
        "l lt ltr liter litre": Size(1000, "mL"),
        "floz fz flounce fluidoz fluidounce": Size(FLUID_OUNCE, "mL"),
        "pt pint": Size(16 * FLUID_OUNCE, "mL"),
        "qt quart": Size(32 * FLUID_OUNCE, "mL"),
        "gal gallon": Size(128 * FLUID_OUNCE, "mL"),
        "ea each ct count pk pack piece": Size(1, "each"),
        "doz dozen": Size(12, "each"),
    }.items()
    for spelling in spellings.split()
}
# Nutrition labels round these by rule: a cup is 240 mL, not 236.6.
_KITCHEN_MILLILITRES = {"cup": 240, "floz": 30, "tbsp": 15, "tablespoon": 15, "tsp": 5, "teaspoon": 5}

_NUMBER = r"(?:\d{1,3} )?\d{1,3}/[1-9]\d?|\d{1,3}(?:,\d{3})+|\d{0,6}\.\d{1,6}|\d{1,6}"
_FIRST_NUMBER = re.compile(rf"(?<![\d.,])(?:{_NUMBER})(?![\d,])")
_TIMES = r"(?:x|×|pk\.?|pack|ct\.?|cans|bottles|(?:each|count) ?x)"
_MEASURE = re.compile(
    rf"(?<![\d.,])((?:\d{{1,3}} ?{_TIMES}[ ,/x-]*)*)({_NUMBER}) ?(fl(?:uid)?\.? ?)?([a-z]+)"
)


def _count_first(found: re.Match[str]) -> str:
    """A pack of "15 oz x 4" is four of 15 oz. In "12 in x 25" neither number counts packs."""
    return f"{found[2]} x {found[1]}" if size_of(found[1]) else found[0]


# Each pair rewrites another way to say an amount as one that `_MEASURE` reads.
_RESPELLINGS: list[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]] = [
    (re.compile(pattern), plainly)
    for pattern, plainly in (
        (r"\bhalf[ -](?=gal|pint|pound|dozen)", "1/2 "),
        (r"\boz\.? fl\b", "fl oz"),
        (r"(\d)-(?=[1-7]/[2348]\b)", r"\1 "),
        # Only a kitchen's fractions are fractions. "12/12 fl oz" is twelve cans.
        (r"(?<![\d.])(?!(?:1/[2348]|2/3|3/[48]|[57]/8)(?![\d.]))(\d+)/(?=\d)", r"\1 x "),
        (r"^([\d.]+ ?(?:fl\.? ?oz|ml|l)\.?)[ ,(x-]+(\d+) ?(?:pk|pack|ct|count|cans|bottles)\b", r"\2 x \1"),
        (
            r"(?<![\d./])([\d.]+ ?(?:fl\.? ?)?[a-z]+\.?) ?\(?[x×*] ?(\d{1,3})(?: ?(?:pk|pack|ct|count))?\)?$",
            _count_first,
        ),
        # "6-12 oz" is six cans or a range of weights, and either guess would give a wrong unit price.
        (r"[\d.]+ ?(?:-|–|to) ?[\d.]+ ?[a-z]+(?:\.? oz)?", ""),
    )
]
_POUNDS_AND_OUNCES = re.compile(r"(?<![\d./])(\d{1,3}) ?lbs?\.?,? (\d{1,2}(?:\.\d+)?) ?(?:oz|ounce)")
_LONGEST = 100


@lru_cache(4096)
def number_in(text: str) -> float | None:
    """The first number, unless it is zero."""
    found = _FIRST_NUMBER.search(text[:_LONGEST])
    return (value_of(found[0]) or None) if found else None


@lru_cache(4096)
def size_of(text: str) -> Size | None:
    """The first weight or volume in the text, or else the first count."""
    sizes = [
        Size(amount * UNITS[unit].amount, UNITS[unit].unit)
        for amount, unit in _measures(text)
        if unit in UNITS
    ]
    return min(sizes, key=lambda size: size.unit == "each", default=None)


@lru_cache(4096)
def kitchen_millilitres(text: str) -> float | None:
    known = _KITCHEN_MILLILITRES
    return next((amount * known[unit] for amount, unit in _measures(text) if unit in known), None)


def _measures(text: str) -> list[tuple[float, str]]:
    return [
        (amount, (fluid.strip(". ") + word).removesuffix("s"))
        for packs, number, fluid, word in _MEASURE.findall(_respelled(text))
        if (amount := math.prod(map(int, re.findall(r"\d+", packs))) * value_of(number))
    ]


def _respelled(text: str) -> str:
    spaced = re.sub("(?=[¼-¾⅓-⅞])", " ", text[:_LONGEST])
    text = " ".join(unicodedata.normalize("NFKC", spaced).replace("\N{FRACTION SLASH}", "/").lower().split())
    for pattern, plainly in _RESPELLINGS:
        text = pattern.sub(plainly, text)
    return _POUNDS_AND_OUNCES.sub(_in_ounces, text)


def _in_ounces(found: re.Match[str]) -> str:
    pounds, ounces = int(found[1]), float(found[2])
    # In "1 lb 16 oz" the ounces say the same again.
    return f"{16 * pounds + ounces:g} oz" if ounces < 16 else found[0]


def value_of(number: str) -> float:
    if "/" not in number:
        return float(number.replace(",", ""))
    whole, _, fraction = number.rpartition(" ")
    numerator, denominator = fraction.split("/")
    return int(whole or 0) + int(numerator) / int(denominator)
