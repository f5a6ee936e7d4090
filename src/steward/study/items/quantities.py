"""Numbers with their units, and whether a quote says another one than an answer does."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import permutations, product

from steward.core.text import fold

MOST_OPERANDS = 6

_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_PREFIXES = {"k": 3, "": 0, "d": -1, "c": -2, "m": -3, "μ": -6, "u": -6, "mc": -6, "n": -9, "p": -12}
# Each unit's measure, and its size in that measure.
_UNITS = {
    prefix + base: (base, Decimal(10) ** power)
    for base in ("g", "l", "m", "mol", "eq", "s", "pa", "v", "hz", "cal")
    for prefix, power in _PREFIXES.items()
    if prefix + base not in ("us", "pm")
} | {
    spelling: (measure, Decimal(size))
    for measure, size, spellings in [
        ("s", 1, "sec second seconds sekunda sekundy sekund"),
        ("s", 60, "min minute minutes minuta minuty minut"),
        ("s", 3_600, "h hour hours godz godzina godzine godziny godzin"),
        ("s", 86_400, "day days dzien dni doba dobe doby"),
        ("s", 604_800, "week weeks tydzien tygodnie tygodni"),
        ("month", 1, "month months miesiac miesiace miesiecy"),
        ("month", 12, "year years lata lat"),
        ("g", 1, "gram grams gramy gramow"),
        ("l", 1, "liter liters litre litres litr litry litrow"),
        ("%", 1, "% percent procent"),
        ("iu", 1, "iu j"),
        *((unit, 1, unit) for unit in ("mmhg", "°c", "°f")),
    ]
    for spelling in spellings.split()
}
_NUMBER_WORDS = {
    word: str(number)
    for number, spellings in enumerate(
        [
            "two twice dwa dwie dwoch",
            "three trzy trzech",
            "four cztery czterech",
            "five piec pieciu",
            "six szesc szesciu",
            "seven siedem siedmiu",
            "eight osiem osmiu",
            "nine dziewiec dziewieciu",
        ],
        2,
    )
    for word in spellings.split()
}
_CALCULATION = re.compile(
    r"\b(calculat|total|altogether|sum\b|differen|ratio|daily|(per|a|one) (day|hour|week)"
    r"|oblicz|laczn|razem|sum[aiy]|calkowit|roznic|stosun|o ile|dob[aeoy]|dzienn)"
)
_NUMBER = r"\d{1,3}(?:[ ,]\d{3})+(?![\d,.]\d|\d)|\d+(?:[.,]\d+)?"
_QUANTITY = re.compile(
    rf"(?<![\w^.,])(?P<number>{_NUMBER})(?:\^(?P<power>-?\d{{1,2}}))?"
    # The unit after a range is that of both ends.
    rf"(?=(?:(?: ?[-–] ?| to | do )(?:{_NUMBER}))? ?(?P<unit>%|°? ?[^\W\d_]+)?(?P<per>(?:/[^\W\d_]+)*))"
)


@dataclass(frozen=True)
class Quantity:
    values: frozenset[Decimal]
    """As written. "1,250" has two readings."""
    measure: str = ""
    size: Decimal = Decimal(1)
    per: str = ""
    """What it is divided by, where that is a unit too: the kg of mg/kg."""

    def agrees_with(self, other: "Quantity") -> bool:
        if not (self.measure and other.measure):
            return bool(self.values & other.values)
        is_alike = self.measure == other.measure and (self.per == other.per or not (self.per and other.per))
        return is_alike and bool(self._amounts & other._amounts)

    def rivals(self, other: "Quantity") -> bool:
        """They could be answers to the same question."""
        return self.measure == other.measure or not self.measure or bool(self.values & other.values)

    @property
    def _amounts(self) -> set[Decimal]:
        return {value * self.size for value in self.values}


def contradicts(quote: str, key: str, question: str) -> bool:
    """The key has a quantity that the quote lacks, where the quote has another in its place."""
    stated, given = _quantities(quote), _quantities(question)
    rivals = [each for each in stated if not any(map(each.agrees_with, given))]
    return any(
        not any(map(claimed.agrees_with, stated)) and any(map(claimed.rivals, rivals))
        for claimed in _quantities(key)
    )


def is_worked_out(quote: str, key: str, question: str) -> bool:
    """Each number that the key adds is one step of arithmetic, or two, from the quote's and the question's.

    The question must give a figure or ask for a sum, since a wrong key is often a step away by chance.
    A number that the quote has under another unit is a slip, and never a calculation.
    """
    stated, given = _quantities(quote), _quantities(question)
    if not (given or _CALCULATION.search(fold(question))):
        return False
    claims = [each for each in _quantities(key) if not any(map(each.agrees_with, [*stated, *given]))]
    if any(claim.values & each.values for claim in claims for each in stated):
        return False
    asked = [each for each in given if not any(map(each.agrees_with, stated))][:MOST_OPERANDS]
    results = [
        result for pair in permutations([*stated[:MOST_OPERANDS], *asked], 2) for result in _steps(*pair)
    ]
    # A second step needs a figure from the question, or almost any number could be reached.
    results += [later for first in results for each in asked for later in _steps(first, each)]
    return all(any(map(claim.agrees_with, results)) for claim in claims)


def _steps(one: Quantity, other: Quantity) -> Iterator[Quantity]:
    """In the unit of the first, or as a bare ratio."""
    for left, right in product(one.values, filter(None, other.values)):
        if one.measure and one.measure == other.measure and one.per == other.per:
            converted = right * other.size / one.size
            yield Quantity(frozenset({left + converted, left - converted}), one.measure, one.size)
            yield Quantity(frozenset({left / converted}), "ratio")
        else:
            scaled = {left * right / 100} if other.measure == "%" else {left * right, left / right}
            yield Quantity(frozenset(scaled), one.measure, one.size)


def _quantities(text: str) -> list[Quantity]:
    text = fold(re.sub("[⁰¹²³⁴-⁹⁻]+", lambda raised: f"^{raised[0].translate(_SUPERSCRIPTS)}", text))
    text = re.sub(r"[a-z]+", lambda word: _NUMBER_WORDS.get(word[0], word[0]), text.replace("mm hg", "mmhg"))
    return list(map(_quantity, _QUANTITY.finditer(text.replace("µ", "μ"))))


def _quantity(found: re.Match[str]) -> Quantity:
    number = found["number"].replace(" ", "")
    readings = {number.replace(",", ".")} if number.count(",") < 2 else set()
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", number):
        readings.add(number.replace(",", ""))
    values = frozenset(
        Decimal(each) ** int(found["power"] or 1) if Decimal(each) else Decimal() for each in readings
    )
    if (unit := _UNITS.get((found["unit"] or "").replace(" ", ""))) is None:
        return Quantity(values)
    divisors = (_UNITS.get(each) for each in found["per"].split("/"))
    return Quantity(
        values, *unit, per=" ".join(f"{size}{measure}" for measure, size in filter(None, divisors))
    )
