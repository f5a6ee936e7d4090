"""How much a line asks for: "1½ cups", "two 14-oz cans", "a pinch of", "milk x2"."""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

from steward.core.text import fold
from steward.grocery.lists.wording import word_set
from steward.grocery.products.sizes import FLUID_OUNCE, POUND, UNITS, Size, value_of


class Amount(NamedTuple):
    quantity: float
    unit: Literal["g", "mL", "each", "pack", "part"]
    """A `part`, such as a clove or a pinch, is some of one pack."""
    said: str
    grams: float | None = None
    """The weight that the line gives beside a volume."""

    @property
    def is_canned(self) -> bool:
        return bool(re.search(r"\b(?:can|tin)s?\b", self.said))

    def of(self, name: str) -> str:
        joint = " of " if self.unit in ("pack", "part") else " "
        return self.said + joint + (name.removeprefix("canned ") if self.is_canned else name)


_MEASURES = {name: size for name, size in UNITS.items() if size.unit != "each"} | {
    spelling: size
    for spellings, size in {
        "cup c": Size(8 * FLUID_OUNCE, "mL"),
        "tablespoon tbsp tbs tbl tb": Size(FLUID_OUNCE / 2, "mL"),
        "teaspoon tsp t": Size(FLUID_OUNCE / 6, "mL"),
        "cl": Size(10, "mL"),
        "dl": Size(100, "mL"),
        "kilo": Size(1000, "g"),
        "gm": Size(1, "g"),
    }.items()
    for spelling in spellings.split()
}
_PACKS = word_set("""can tin jar bottle bag box carton pack package packet pkg pkt pk tub container case
    loaf loave bunch head block tube punnet roll pot tray""")
_PARTS = word_set("""pinch dash drop splash drizzle handful knob sprig clove slice stalk stick rib piece
    sheet rasher strip wedge scoop envelope sachet cube branch leaf leave square shot glass
    spoonful dollop squeeze sprinkle sprinkling grind inch cm batch recipe serving portion""")
_COUNTS = {"dozen": 12, "doz": 12, "ct": 1, "count": 1, "pc": 1, "ear": 1, "bulb": 1}
_NUMERALS = "one two three four five six seven eight nine ten eleven twelve"
_SPELLED = {word: float(number) for number, word in enumerate(_NUMERALS.split(), 1)} | {
    "half": 0.5,
    "couple": 2.0,
}

_DIGITS = r"\d{1,3}\ \d/[1-9]\d?(?!\d)|\d{1,2}/[1-9]\d?(?!\d)|\d{1,3},\d{3}|\d{0,4}\.\d{1,3}|[1-9]\d{0,3}"
_UNIT = "|".join(sorted([*_MEASURES, *_PACKS, *_PARTS, *_COUNTS], key=lambda unit: (-len(unit), unit)))
_RANGE = rf"(?:{_DIGITS})(?:-(?:{_DIGITS}))?"
_SIZE = "(?:large|medium|small|big)"
_TOKEN = re.compile(
    rf"""[\ .-]*(?:
      (?P<number>{_DIGITS})(?:-?\ ?(?:-|to|or)\ ?(?P<upper>{_DIGITS}))?
        (?![\d.]*\ ?(?:%|percent))(?=$|[^a-z\d]|x|(?:{_UNIT}|in)(?:e?s)?\b)
    | (?P<spelled>{"|".join(_SPELLED)})\b(?!\ (?:and|&|n)\ half|[\ -](?:spice|grain|cheese))
    | (?P<unit>{_UNIT})(?:e?s)?(?![a-z'&]|-bone)
    | (?P<plus>plus\b|\+|and(?=\ \d))
    | (?P<bracket>[(\[][^()]*[)\]])
    | (?:/|x(?![a-z])|(?:or|about|approx|approximately|around|roughly|up\ to|at\ least|an?|of|each)\b|~)
    | (?:(?:very|large|small|medium|big|good|thin|thick|heaping|heaped|level|scant|generous|rounded|packed|few
        |whole|full|fat|\w+[\ -]sized?),?\ )+(?=(?:{_UNIT})(?:e?s)?\b)
    )""",
    re.VERBOSE,
)
_AT_THE_END = re.compile(
    rf"""[\ ,:(-]+(?:x\ ?(?P<times>[1-9]\d?)|(?P<times_first>[1-9]\d?)\ ?x)\)?$
    |[\ ,:(-]+(?P<measured>(?:about\ )?(?:{_RANGE}|half|one|two|an?)[\ -]?(?:{_SIZE}\ )?
        (?:{_UNIT})(?:e?s)?\.?)(?:\)|$|(?=,|\ \(|\ for\ ))
    |(?:\ \(|\ -\ |,\ )(?P<alone>gallon|quart|pint|dozen)\)?$
    |(?<!size)(?<!no\.)(?<!omega)(?:\ \(|\ -\ |[,:]?\ )(?:qty:?\ )?
        (?P<counted>(?:[1-9]-)?(?:1\d|2[0-4]|[1-9])|(?<=s\ )\d\d|1/2)(?:\ {_SIZE})?(?:\)|$|(?=,))""",
    re.VERBOSE,
)
_CAN_LAST = re.compile(r"(?<=[a-z]{3})(?<!trash),? \(? ?(?:in )?(?:an? )?(cans?)\)?$")
_WEIGHED_IN_ALL = re.compile(rf"[(,] ?(?:about |approx\w*\.? )?((?:{_DIGITS})[^(),]*)")
# Without a number these begin a name: pound cake, cup noodles, sheet pan.
_ALONE = re.compile(
    r"(?:can|tin|jar|bottle|bag|box|pack|pk|loaf|bunch|carton|lb|gallon|dozen|pinch|dash|handful|splash|drizzle"
    r"|knob|sprig|drop|block|head(?! cheese)|package|packet|case|tub|container)(?:e?s)?\b\.? \w"
)


_FRACTIONS = {"half": "1/2", "quarter": "1/4", "third": "1/3"}
_MEASURE = rf"(?:{'|'.join(_MEASURES)}|dozen)s?\b"
# Each pair rewrites one way to write a number or a unit as the one that `_TOKEN` reads.
_RESPELLINGS: list[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]] = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r"(?<![a-z])fl(?:uid)?\.? ?(?:oz|ounce)", "floz"),
        (r"(?<=\d),(?=\d\d? ?(?:kg|g|l)\b)", "."),
        (r"(?<=\d)#", " lb"),
        (r"\(s\)", "s"),
        (r"\b(tin|7)[ -](?=foil|up\b)", r"\1"),
        (r"(?<![\w.])\.(?=\d)", "0."),
        (r"(?<=\d)[\"”]", " inch"),
        (r"\bsm\b\.?", "small"),
        (r"\bmed\b\.?", "medium"),
        (r"\b(?:lge?|lrg)\b\.?", "large"),
        (rf"^(?:an?|one) ({_MEASURE}) and a half", r"1 1/2 \1"),
        (
            rf"^(\d+|{'|'.join(_NUMERALS.split())}) and (?:a|one)[ -](half|quarter|third)\b",
            lambda found: f"{_SPELLED.get(found[1]) or float(found[1]):g} {_FRACTIONS[found[2]]}",
        ),
        (
            rf"^(?:(a|one|two|three)[ -])?(half|quarter|third)s?(?=[ -](?:of )?(?:an? )?{_MEASURE}| of )",
            lambda found: f"{_SPELLED.get(found[1], 1):g}{_FRACTIONS[found[2]][1:]}",
        ),
        (r"(\d)(?:-| and )(?=[1-7]/[2348]\b)", r"\1 "),
    )
]
_MULTIPACK = re.compile(r"(?:an? |one |(\d) (?:x )?)?(\d\d|[468]|six|twelve)[ -]?(?:pack|pk)(?(1)s?)")
_STICK_OF_BUTTER = POUND / 4


def plainly(text: str) -> str:
    """Folded, and with one way to write each number and unit."""
    text = fold(re.sub("(?=[¼-¾⅓-⅞])", " ", re.sub(r"(?<=[\d¼-¾] )T\b(?!-)", "tbsp", text)))
    text = " ".join(text.translate({0x2044: "/", 0x2013: "-", 0x2014: " - ", 0xD7: "x"}).split())
    for pattern, plain in _RESPELLINGS:
        text = pattern.sub(plain, text)
    return text


def take_amount(text: str) -> tuple[Amount | None, str]:
    """The amount at either end of a `plainly` written line, and the rest."""
    amount, rest = _leading(text)
    if amount and amount.unit == "each":
        # "2 steaks (about 8 oz each)" can be priced better by the weight.
        aside = _WEIGHED_IN_ALL.search(rest)
        if aside and (weight := _leading(f"{aside[1]} .")[0]) and weight.unit == "g":
            times = amount.quantity if "each" in rest else 1
            return Amount(weight.quantity * times, "g", f"{amount.said} ({aside[1].strip()})"), rest
    if not amount:
        amount, rest = _trailing(rest)
    if amount and (multipack := _MULTIPACK.fullmatch(amount.said)):
        # A "12 pack" is one pack.
        amount = Amount(int(multipack[1] or 1), "pack", amount.said)
    if amount and amount.unit == "part" and "stick" in amount.said and re.search("butter|margarine", rest):
        amount = Amount(amount.quantity * _STICK_OF_BUTTER, "g", amount.said)
    return amount, rest


def _trailing(text: str) -> tuple[Amount | None, str]:
    if not (found := _AT_THE_END.search(text)):
        can = _CAN_LAST.search(text)
        return (Amount(1, "pack", can[1]), text[: can.start()]) if can else (None, text)
    before, after = text[: found.start()], text[found.end() :]
    rest = f"{before} ({after.lstrip(', ')}" if after.count(")") > after.count("(") else before + after
    if count := found["times"] or found["times_first"]:
        return Amount(int(count), "each", count), rest.strip()
    return _leading(f"{found['measured'] or found['counted'] or '1 ' + found['alone']} .")[0], rest.strip()


class _Term(NamedTuple):
    number: float
    unit: str | None
    is_added: bool


def _leading(text: str) -> tuple[Amount | None, str]:
    terms, end = _terms(text)
    # In "2 rolls" or "6 cloves" the unit is the thing itself.
    if terms and not re.match(r"\.?\s*(?:\.$|[^\s,(.])", text[end:]):
        last_word = re.search(r"[a-z]+\W*$", text[:end])
        if not last_word or terms[-1].unit in _MEASURES:
            return None, text
        terms, end = _terms(text[: last_word.start()])
    said, rest = text[:end].strip(" .-"), text[end:].lstrip(" .-")
    if not terms or not (
        re.search(rf"\d|\b(?:an?|of|{'|'.join(_SPELLED)})\b", said) or _ALONE.search(text[: end + 3])
    ):
        return None, text
    return _amount(terms, re.sub(r" of(?: an?)?$", "", said)), rest


def _terms(text: str) -> tuple[list[_Term], int]:
    terms: list[_Term] = []
    end, is_added = 0, False
    while token := _TOKEN.match(text, end):
        if token["number"] or token["spelled"]:
            number = _SPELLED.get(token["spelled"]) or value_of(token["upper"] or token["number"])
            terms.append(_Term(number, None, is_added))
        elif (unit := token["unit"]) and terms and terms[-1].unit is None:
            terms[-1] = terms[-1]._replace(unit=unit)
        elif unit and (
            not terms or (unit not in _MEASURES and re.match(r" of\b|s? \w", text[token.end() :]))
        ):
            terms.append(_Term(1, unit, False))
        elif unit or (token["bracket"] and not terms):
            break
        elif token["bracket"]:
            terms += [term for term in _terms(token["bracket"][1:-1])[0][:1] if term.unit in _MEASURES]
        is_added, end = bool(token["plus"]), token.end()
    return terms, end


def _amount(terms: list[_Term], said: str) -> Amount:
    first, *others = terms
    if first.unit in _MEASURES:
        size, total = _MEASURES[first.unit], 0.0
        for before, term in zip([first, *terms], terms, strict=False):
            goes_on = term.is_added or (before is first and (first.unit, term.unit) == ("lb", "oz"))
            if (
                (term is first or goes_on)
                and term.unit in _MEASURES
                and _MEASURES[term.unit].unit == size.unit
            ):
                total += term.number * _MEASURES[term.unit].amount
        weights = (
            term.number * _MEASURES[term.unit].amount
            for term in others
            if term.unit in _MEASURES and _MEASURES[term.unit].unit == "g"
        )
        return Amount(
            total, size.unit, said, None if any(t.is_added for t in others) else next(weights, None)
        )
    if measured := next((term for term in others if term.unit in _MEASURES), None):
        size = _MEASURES[str(measured.unit)]
        # "2 cans (15 oz)" gives the size of one, and "2 sticks (8 oz)" that of both.
        times = 1 if first.unit in _PARTS or any(term.unit == "stick" for term in others) else first.number
        return Amount(times * measured.number * size.amount, size.unit, said)
    unit = next((term.unit for term in terms if term.unit), None)
    if unit in _PACKS or unit in _PARTS:
        return Amount(first.number, "pack" if unit in _PACKS else "part", said)
    return Amount(first.number * _COUNTS.get(unit or "", 1), "each", said)
