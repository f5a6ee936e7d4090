"""Numbers, prices and bottle sizes as people write them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from typing import Literal

from steward.cellar.names import key
from steward.core.text import clip, fold

DecimalMark = Literal[".", ","]

MAX_PRICE = 1_000_000_000
MAX_BOTTLE_ML = 200_000

CURRENCY_CODES = (
    "CHF EUR USD GBP AUD CAD NZD HKD SGD JPY CNY KRW TWD INR THB SEK NOK DKK ISK PLN CZK HUF RON BGN "
    "RUB UAH GEL TRY ILS AED ZAR BRL ARS CLP MXN UYU"
)
DOLLARS = ("USD", "AUD", "CAD", "NZD", "HKD", "SGD")
CURRENCIES = {code.lower(): code for code in CURRENCY_CODES.split()} | {
    sign: code
    for code, signs in {
        "CHF": "sfr fr frs franken francs franc franchi stutz",
        "EUR": "€ euro euros",
        "USD": "$ us$ dollar dollars dollari bucks",
        "GBP": "£ pound pounds quid pfund sterline",
        "HKD": "hk$",
        "AUD": "a$ au$",
        "CAD": "c$ ca$",
        "NZD": "nz$",
        "BRL": "r$",
        "JPY": "¥ yen",
        "PLN": "zl",
    }.items()
    for sign in signs.split()
}

SIZE_NAMES = {
    name: ml
    for ml, names in {
        187: "piccolo, split, quarter",
        375: "half, half bottle, demi, demi bouteille, halbe, halbe flasche, schoppli",
        500: "half litre, half liter, desiree",
        620: "clavelin",
        750: "standard, bottle, flasche, bouteille, normal",
        1000: "litre, liter",
        1500: "magnum",
        2250: "marie jeanne, tregnum",
        3000: "double magnum, doppelmagnum, jeroboam",
        4500: "rehoboam",
        6000: "imperiale, imperial, methuselah, mathusalem, methusalem",
        9000: "salmanazar",
        12000: "balthazar",
        15000: "nebuchadnezzar, nabuchodonosor",
        18000: "melchior",
    }.items()
    for name in names.split(", ")
}
RATING_SCALES = "Give 1 to 5 stars, a score over 10 out of 20, or one from 50 out of 100."
JEROBOAM = "A jeroboam was taken as 3 litres, as in Champagne and Burgundy; in Bordeaux it holds 5."
ML_PER_UNIT = {"ml": 1, "cl": 10, "dl": 100} | dict.fromkeys(
    ("l", "lt", "ltr", "liter", "liters", "litre", "litres"), 1000
)

_GROUPING = re.compile(r"(?<=\d)['’‘`\s](?=\d{3}(?!\d))")
_NO_CENTS = re.compile(r"[.,]\s?[-–—]{1,2}")
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_WRITTEN_WITH: dict[DecimalMark, re.Pattern[str]] = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?([eE][-+]?\d{1,2})?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?([eE][-+]?\d{1,2})?"),
}
_PRICE = re.compile(r"(?:([^\d\s.,+(−-]+)\.?)?\s*([\d.,].*?)\s*([^\d\s.,]*)\.?")
_SIZE = re.compile(r"([\d.,'’ ]+?)\s*([a-z]*)\.?")


class AmbiguousNumberError(ValueError):
    """1,250 is a thousand and more in London, and one and a quarter in Paris."""


def number(text: str, mark: DecimalMark | None = None) -> Decimal:
    """`mark` settles a number that could be read either way."""
    written = unicodedata.normalize("NFKC", text.replace("´", "'")).strip().removeprefix("+")
    if (digits := _GROUPING.sub("", written)) != written:
        mark = "," if "," in digits else "."
    elif mark is None and _EITHER_WAY.fullmatch(digits):
        whole, decimals = re.split("[.,]", digits)
        raise AmbiguousNumberError(
            f"{digits} could be {whole}{decimals} or {float(f'{whole}.{decimals}'):.2f}"
        )
    marks: list[DecimalMark] = [",", "."] if mark == "," else [".", ","]
    for each in marks:
        if len(digits) < 40 and re.match(r"[.,]?\d", digits) and _WRITTEN_WITH[each].fullmatch(digits):
            return Decimal(digits.replace("," if each == "." else ".", "").replace(",", "."))
    raise ValueError(f"{clip(text, 40)!r} is not a number of 0 or more")


def decimal_mark(text: str) -> DecimalMark | None:
    """The decimal mark that a number gives away, if it does."""
    found = re.search(r"([.,])(\d{1,2}|\d{4,})(?![\d.,])", text[:100])
    return None if not found else "," if found[1] == "," else "."


def price(text: str, mark: DecimalMark | None = None) -> tuple[Decimal, str | None]:
    """The amount of "CHF 1'250.50", "Fr. 45.–" or "1.234,56 €", and its currency if it names one."""
    parts = _PRICE.fullmatch(_NO_CENTS.sub("", text.strip())) if len(text) < 60 else None
    if not parts or (parts[1] and parts[3]):
        raise ValueError(f"{clip(text, 40)!r} is not a price of 0 or more")
    sign = parts[1] or parts[3]
    return number(parts[2], mark), currency(sign) if sign else None


def currency(text: str) -> str:
    sign = fold(text).strip().rstrip(".")
    if sign not in CURRENCIES and not re.fullmatch("[a-z]{3}", sign):
        raise ValueError(f"{clip(text, 40)!r} is not a currency; use a code such as CHF or EUR")
    return CURRENCIES.get(sign, sign.upper())


def bottle_ml(text: str) -> int:
    """The millilitres of "75cl", "0,75", "1.5 L", "Magnum" or "Magnum (1.5L)"."""
    written = unicodedata.normalize("NFKC", text).strip().lower()[:60]
    if key(written) in SIZE_NAMES:
        return SIZE_NAMES[key(written)]
    if parts := _SIZE.fullmatch(written) or re.search(r"(?<![\d.,-])(\d[\d.,]*)\s*([mcd]?l)\b", written):
        # 1.500 ml and 1.500 l are both a magnum.
        mark: DecimalMark = "," if ("," in parts[1]) != (parts[2] == "ml") else "."
        amount = number(parts[1], mark)
        unit = parts[2] or ("l" if amount <= 18 else "cl" if amount <= 150 or amount == 300 else "ml")
        if 1 <= (ml := amount * ML_PER_UNIT.get(unit, 0)) <= MAX_BOTTLE_ML:
            return int(ml)
    raise ValueError(f"{clip(text, 40)!r} is not a bottle size; write it like 75cl, 1.5l or magnum")


def is_rating(given: float) -> bool:
    """From 6 to 10 it could be out of 10 or out of 20."""
    return 1 <= given <= 5 or 10 < given <= 20 or 50 <= given <= 100


def by_currency(prices: Iterable[tuple[str | None, Decimal | None, int]]) -> dict[str, Decimal]:
    sums: dict[str, Decimal] = defaultdict(Decimal)
    for currency, price, quantity in prices:
        if currency and price is not None:
            sums[currency] += price * quantity
    return dict(sorted(sums.items()))


def money_text(amount: Decimal | float, code: str) -> str:
    return f"{code} {amount:,.2f}"
