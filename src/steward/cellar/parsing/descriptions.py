"""From an English, German, French or Italian sentence to a wine's fields, by rules."""

import re
from collections.abc import Container, Sequence
from decimal import Decimal
from typing import Any

from steward.cellar.parsing import bottles, naming, numerals, prices, years
from steward.cellar.parsing.naming import wine_signs
from steward.cellar.parsing.sentence import Sentence
from steward.core.text import clip

CHEAPEST_LIKELY_BOTTLE = 6

_NUMBERED = r"(?:n[ro°º]?\.?|number|#)"
# Of an article or an order. "Order 6 Barolo" has none.
_REFERENCE = (
    rf"(?:(?:pos|line|art|artikel|cod|codice|code|r[eé]f|sku)\.?(?:[- ]?{_NUMBERED})?|"
    rf"(?:item|order|invoice|bestell(?:ung)?|rechnung|commande|facture|ordine|fattura)[- ]?{_NUMBERED})"
    r" ?:? ?[a-z]{0,3}-?\d[\w-]*|(?:item|order|invoice):? \d{4,}(?<!(?:19|20)\d\d)"
)
_JOINT = re.compile(r",? (?:and|und|et|e|plus|sowie|\+) |; ")


def read(text: str, wineries: Sequence[str] = (), own_words: Container[str] = ()) -> dict[str, Any]:
    """What the sentence itself says, with the assumptions made and the words left over.

    `wineries` are the user's own, and `own_words` those of their wines' names.
    """
    sentence = Sentence(text)
    while sentence.take(_REFERENCE):
        pass
    expected_on = years.take_arrival(sentence)
    is_ordered = years.take_order(sentence) or expected_on
    day = years.take_day(sentence)
    _drop_further_wines(sentence)
    start, end = years.take_window(sentence)
    invoiced = prices.take_order_line(sentence)
    amount, currency, basis = (*invoiced[1:], "each") if invoiced else prices.take_price(sentence)
    quantity, size, cases = bottles.take_bottles(sentence)
    quantity = invoiced[0] if invoiced else quantity
    vintage, non_vintage = years.take_vintage(sentence)
    named = naming.find(sentence, wineries, own_words, is_counted=bool(quantity or cases))
    if named.count not in (None, 1, quantity) and (quantity or cases):
        named.leftover.append(str(named.count))
    quantity = quantity or (None if cases else named.count)
    numbers = [word for word in named.leftover if numerals.value(word)]
    if not (quantity or cases) and "name" in named.fields and len(numbers) == 1:
        quantity = numerals.value(numbers[0])
        named.leftover.remove(numbers[0])
        sentence.assumptions.append(f"{numbers[0]!r} was taken as the number of bottles.")
    return named.fields | {
        "vintage": vintage,
        "non_vintage": non_vintage,
        "quantity": quantity or None,
        "price": _per_bottle(sentence, amount, basis, quantity, cases),
        "currency": currency,
        "bottle_size_ml": size,
        "drink_window_start": start,
        "drink_window_end": end,
        "purchase_date": day,
        "expected_on": expected_on,
        "status": "on_order" if is_ordered else None,
        "assumptions": sentence.assumptions,
        "leftover": named.leftover,
    }


def _drop_further_wines(sentence: Sentence) -> None:
    """The words "6 Barolo 2019 and 3 Chablis 2021" must not become one wine with the facts of both."""
    for joint in _JOINT.finditer(sentence.rest):
        first, rest = sentence.rest[: joint.start()], sentence.rest[joint.end() :]
        own_facts = (
            rf"\b{years.YEAR}\b",
            rf"(?:^| )(?!(?:{'|'.join(numerals.ARTICLES)}) )(?:{numerals.COUNT})x? ",
        )
        following = _JOINT.split(rest)[0]
        is_another = any(
            re.search(fact, first, re.IGNORECASE) and re.search(fact, following, re.IGNORECASE)
            for fact in own_facts
        )
        if is_another and wine_signs(first) > 1 and wine_signs(following) > 1:
            sentence.rest = first
            sentence.assumptions.append(f"Only the first wine was read. Left out: {clip(rest, 80)!r}.")
            return


def _per_bottle(
    sentence: Sentence, amount: Decimal | None, basis: str | None, quantity: int | None, cases: int | None
) -> Decimal | None:
    if amount and basis == "probably each" and cases:
        sentence.assumptions.append(f"{amount} was taken as the price of one bottle, not of a case.")
    if amount is None or basis in ("each", "probably each"):
        return amount
    if basis is None and not cases:
        if amount and (quantity or 1) > 1:
            sentence.assumptions.append(f"{amount} was taken as the price of one bottle.")
        return amount
    if not quantity:
        if basis == "probably all" and not cases:
            return amount
        sentence.assumptions.append(f"{amount} is for several bottles, so the price of one is not known.")
        return None
    if basis == "probably all" and not cases and 0 < amount / quantity < CHEAPEST_LIKELY_BOTTLE:
        return _per_bottle(sentence, amount, None, quantity, cases)
    if basis in (None, "probably all") and quantity > 1:
        sentence.assumptions.append(f"{amount} was taken as the price of all {quantity} bottles.")
    return round(amount * ((cases or 1) if basis == "case" else 1) / quantity, 4)
