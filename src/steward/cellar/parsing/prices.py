"""The price in a sentence, and what it is the price of."""

import re
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal

from steward.cellar import amounts
from steward.cellar.parsing.bottles import BOTTLES, CASES
from steward.cellar.parsing.numerals import COUNT
from steward.cellar.parsing.sentence import PRICED, Sentence
from steward.cellar.parsing.years import YEAR

_NUMBER = r"(?:\d{1,3}(?:[' ]\d{3})+|\d+(?:[.,]\d{3})*)(?:[.,]\d{1,2})?(?!\d)"
_NO_CENTS = r"[.,][-–—]{1,2}"
_SIGN = (
    r"chf|eur|usd|gbp|s?frs?\.?|(?:us|hk|au?|ca?|nz|r)?\$|[€£¥]|"
    rf"(?-i:{amounts.CURRENCY_CODES.replace(' ', '|')})"
)
_MONEY_WORD = r"franken|francs|franchi|dollari|sterline|stutz|euros?|dollars?|bucks|pounds?|quid|pfund|yen"
_UNIT_PRICE = (
    rf"(?:price|preis|prix|prezzo) ?/ ?(?:{BOTTLES})|unit price|"
    r"(?:stück|einzel|flaschen)preis|prix unitaire|p\.?u\.?|prezzo unitario"
)
_COST = (
    rf"{_UNIT_PRICE}|for|at|@|à|a|zu|für|um|pour|je|price|preis|prix|paid|costs?|costing|kostete?n?|payée?s?|per|prezzo|"
    r"pagat[aeio]"
)
_EACH = (
    rf"each|apiece|ea\.?|(?:a|per|pro|je|die|das|la|par|alla) (?:{BOTTLES}|magnum|pièce|piece|pop)|pièce|"
    r"chacune?|jeweils|l'un[aeo]|ciascun[ao]|cadaun[ao]|cad\.?|"
    rf"l'unité|/ ?(?:{BOTTLES})"
)
_IN_ALL = (
    r"(?:in |au )?total|altogether|in all|all in|all together|(?:for )?the lot|insgesamt|"
    r"zusammen|gesamt|en tout|(?:pour )?le (?:tout|lot)|(?:in )?totale|in tutto|"
    rf"(?:for the|for all|für alle|(?:pour )?les) (?:{COUNT})(?! (?:{CASES}))|for (?:all|both)|complessiv[ie]"
)
_PER_CASE = (
    rf"(?:(?:for )?the|für die|für den|pour l[ea]|per|a|pro|die|der|l[ea]|par|il|al|alla) (?:{CASES})|"
    rf"/ ?(?:{CASES})"
)
_WITH_TAX = r"ttc|in[ck]l?\.? (?:vat|tax|mwst\.?)|iva inclusa"
_NO_MEASURE = rf"(?! ?(?:%|[x×]|[mcd]?l\b|{BOTTLES}|{CASES}|people|years?))"


def take_order_line(sentence: Sentence) -> tuple[int, Decimal, str | None] | None:
    """The count, price and currency of an invoice's "12 48.00 576.00", which the product gives away."""
    money = rf"(?:({_SIGN}) ?)?(\d[\d']*[.,]\d\d)(?: ?({_SIGN})(?! ?\d))?"
    for found in sentence.find(rf"(\d{{1,3}})(?: (?:{BOTTLES}))?(?: ?[x×@à] ?|[ ;|]+){money}[ ;|=]+{money}"):
        with suppress(ValueError):
            if int(found[1]) * (price := amounts.number(found[3])) == amounts.number(found[6]) > 0:
                sentence.cut(found)
                sign = next(filter(None, found.group(2, 4, 5, 7)), None)
                return int(found[1]), price, sign and amounts.currency(sign)
    return None


def take_price(sentence: Sentence) -> tuple[Decimal | None, str | None, str | None]:
    """The amount, its currency, and what it is for: each, case, all, or None if that is left open."""
    sentence.take(_WITH_TAX, mark="")
    lead, amount = rf"(?:(?P<lead>{_COST}):? ?)?", rf"(?P<amount>{_NUMBER})(?:{_NO_CENTS})?"
    forms: tuple[tuple[str, Callable[[re.Match[str]], object]], ...] = (
        (rf"{lead}{amount} ?(?P<sign>{_SIGN}|{_MONEY_WORD})", _is_no_vintage),
        (rf"{lead}(?P<sign>{_SIGN}) ?{amount}", bool),
        (rf"{lead}(?P<amount>{_NUMBER}){_NO_CENTS}(?P<sign>)", bool),
        (rf"{lead}{amount}(?P<sign>)(?= ?(?:{_EACH})(?!\w))", _is_no_vintage),
        (rf"(?P<lead>{_COST}):? ?{amount}(?P<sign>){_NO_MEASURE}", _is_bare_price),
        (rf"(?P<lead>)(?<![.,])(?P<amount>\d\d+[.,]\d\d)(?P<sign>)(?![.,]\d){_NO_MEASURE}", bool),
    )
    found = next(filter(None, (sentence.take(form, PRICED, only_if) for form, only_if in forms)), None)
    if not found:
        return None, None, None
    value: Decimal | None
    try:
        value = amounts.number(found["amount"])
    except amounts.AmbiguousNumberError:
        value = Decimal(re.sub("[.,]", "", found["amount"]))
        sentence.assumptions.append(f"{found['amount']} was read as {value}.")
    except ValueError:
        value = None
    if value is None or value > amounts.MAX_PRICE:
        sentence.assumptions.append(f"{found['amount']} could not be read as a price, and was left out.")
        return None, None, None
    if found["sign"] == "$":
        sentence.assumptions.append("$ was read as US dollars.")
    basis = _take_basis(sentence, (found["lead"] or "").lower())
    return value, amounts.currency(found["sign"]) if found["sign"] else None, basis


def _take_basis(sentence: Sentence, lead: str) -> str | None:
    def follows(found: re.Match[str]) -> bool:
        before, after = found.string[: found.start()], found.string[found.end() :]
        return before.rstrip(" ").endswith(PRICED) and not after.startswith(" of ")

    def is_elsewhere(found: re.Match[str]) -> bool:
        """The words "a bottle" say what a price is for only right after it."""
        return not re.match(r"(?:a|the|die|der|das|l[ea]|les|il) ", found[0], re.IGNORECASE)

    for only_if in (follows, is_elsewhere):
        for basis, words in (("case", _PER_CASE), ("all", _IN_ALL), ("each", _EACH)):
            if sentence.take(words, only_if=only_if):
                return basis
    if re.fullmatch(_UNIT_PRICE, lead):
        return "each"
    if lead in ("at", "@", "à", "a", "zu", "je"):
        return "probably each"
    return "probably all" if lead in ("for", "für", "um", "pour", "paid", "per") else None


def _is_no_vintage(found: re.Match[str]) -> bool:
    """Not the year of "2010 CHF 200", nor that of "2019 Franken Silvaner"."""
    is_followed_by_price = re.match(
        rf"\.? ?{_NUMBER}(?! ?(?:{BOTTLES}|[x×]))", found.string[found.end() :], re.IGNORECASE
    )
    return bool(found["lead"]) or not (re.fullmatch(YEAR, found["amount"]) or is_followed_by_price)


def _is_bare_price(found: re.Match[str]) -> bool:
    lead = found["lead"].lower()
    return lead in ("@", "price", "preis", "prix") or not (
        lead in ("a", "per") or re.fullmatch(YEAR, found["amount"])
    )
