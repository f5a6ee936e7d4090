"""From an English, German or French sentence to a wine's fields, by rules."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from steward.cellar.knowledge import grapes, regions, vocabulary
from steward.cellar.names import key
from steward.cellar.parsing import bottles, prices, years
from steward.cellar.parsing.sentence import BRIDGED, TAKEN, Sentence
from steward.core.text import clip

PRODUCER_WORD = (
    r"ch[aâ]teau|domaine|weingut|bodegas?|tenuta|cantina|quinta|castello|podere|fattoria|herdade|"
    r"azienda agricola|caves?"
)

CHEAPEST_LIKELY_BOTTLE = 6

_UP_TO_THE_VERB = re.compile(
    r".{0,80}?\b(?:add|bought|got|ordered|(?:gave|sent|brought) (?:me|us)|acheté|offert) "
)
_CHATTER = (
    r"(?:i|we)(?:'ve| have| had|'d like to| want to)?|just|today|yesterday|also|please|recently|finally|"
    r"bought|purchased|got|received|ordered|picked up|add|added|found|was given|have|put|log|record|ich|wir|"
    r"habe?n?|heute|gestern|gerade|soeben|noch|mir|uns|bitte|füge|gekauft|kaufte|j'ai|nous avons|on a|"
    r"je viens d'acheter|hier|aujourd'hui|acheté|reçu|commandé|ajoute[rz]?|pris"
)
_LEAD_IN = re.compile(
    rf"(?:[\s,:{TAKEN}]*(?:(?:{_CHATTER})|(?:in|im jahre?|en) (?:\w+ )?\d{{4}}|last \w+|"
    r"letzte \w+)(?![\w'-]))*",
    re.IGNORECASE,
)
_ASIDES = (
    r"gekauft|bestellt|erhalten|bekommen|geschenkt|hinzu(?:fügen)?|bezahlt|(?-i:bought|purchased|today|yesterday|please|gestern|heute|hier)|"
    r"(?:as a|als|en|comme) (?:gift|present|geschenk|cadeau)|(?-i:last \w+)|"
    r"(?:to|in|into) (?:my|the|our) (?:cellar|collection)|(?:in|zu) (?:den|meinen|meinem) keller|(?:à|"
    r"dans) (?:ma|la) cave"
)
_FILLER = (
    r"(?-i:of|the|a|an|some|and|with|for|at|from|it|is|was|them|vom|von|und|mit|für|den|die|das|de|du|des|"
    r"et|pour|à|le|la)"
)
_EDGES = re.compile(rf"^(?:[\s.:;!?–)-]|{_FILLER}(?![\w'-]))+")
_END = re.compile(rf"(?:[\s.:;!?–(-]|(?<![\w'-]){_FILLER})$")
_JOINT = re.compile(r",? (?:and|und|et|plus|sowie|\+) |; ")
_SOURCE = re.compile(r" (from|by|von|vom|aus|de chez|at|bei|chez|in|im|for|für|pour) ")


def read(text: str, wineries: Sequence[str] = ()) -> dict[str, Any]:
    """What the sentence itself says, with the assumptions made. `wineries` are the user's own."""
    sentence = Sentence(text)
    years.drop_date(sentence)
    _drop_further_wines(sentence)
    start, end = years.take_window(sentence)
    amount, currency, basis = prices.take_price(sentence)
    quantity, size, cases = bottles.take_bottles(sentence)
    vintage, non_vintage = years.take_vintage(sentence)
    if (opening := _UP_TO_THE_VERB.match(sentence.rest)) and not (
        wine_signs(opening[0]) or BRIDGED in opening[0]
    ):
        sentence.cut(opening)
    sentence.rest = _LEAD_IN.sub("", sentence.rest, count=1)
    if not cases and (
        quantity is None or re.match(r"\W*(?:an?|eine?n?|une?) ", sentence.rest, re.IGNORECASE)
    ):
        leading = bottles.take_leading_count(sentence)
        quantity = quantity or leading
    while sentence.take(_ASIDES):
        pass
    named = _name_and_origin(sentence, wineries, is_surely_wine=bool(vintage or non_vintage))
    return named | {
        "vintage": vintage,
        "non_vintage": non_vintage,
        "quantity": quantity or None,
        "price": _per_bottle(sentence, amount, basis, quantity, cases),
        "currency": currency,
        "bottle_size_ml": size,
        "drink_window_start": start,
        "drink_window_end": end,
        "assumptions": sentence.assumptions,
    }


def wine_signs(text: str) -> int:
    """How many estates, places, grapes and wine terms a text names."""
    books = (regions.estates(), regions.places(in_names=True), grapes.varieties())
    terms = [meaning for meaning in vocabulary.meanings_in(text) if not meaning.endswith("?")]
    return sum(2 * len(book.find(text)) for book in books) + len(terms)


def winery_in(name: str, wineries: Sequence[str]) -> str | None:
    """One of the user's wineries, a known house, or a leading "Domaine So-and-so"."""
    if own := [winery for winery in wineries if f"{key(name)} ".startswith(f"{key(winery)} ")]:
        return max(own, key=len)
    words = name.split()
    starts = [" ".join(words[:count]) for count in range(min(len(words), 8), 0, -1)]
    has_title = re.match(rf"(?:{PRODUCER_WORD}) ", name, re.IGNORECASE)
    for start in starts:
        if (estate := regions.estates().get(start)) and (has_title or not estate.styles):
            return start
    if not has_title:
        return None
    for count in range(2, min(len(words), 10)):
        rest = " ".join(words[count:])
        books = (regions.places(in_names=True), grapes.varieties(), vocabulary.terms())
        if not words[count - 1].islower() and any(
            found.start == 0 for book in books for found in book.find(rest)
        ):
            return " ".join(words[:count])
    return name if len(words) <= 4 else None


def _drop_further_wines(sentence: Sentence) -> None:
    """The words "6 Barolo 2019 and 3 Chablis 2021" must not become one wine with the facts of both."""
    for joint in _JOINT.finditer(sentence.rest):
        first, rest = sentence.rest[: joint.start()], sentence.rest[joint.end() :]
        own_facts = (rf"\b{years.YEAR}\b", rf"(?:^| )(?:{bottles.SEVERAL}) ")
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
    if amount is None or basis == "each":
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


def _name_and_origin(sentence: Sentence, wineries: Sequence[str], is_surely_wine: bool) -> dict[str, Any]:
    pieces = [_trimmed(piece) for piece in re.split(rf"[{TAKEN},;]", sentence.rest.replace(BRIDGED, " "))]
    pieces = [piece for piece in pieces if any(map(str.isalpha, piece))]
    if not pieces:
        return {}
    best = max(pieces, key=lambda piece: (bool(wine_signs(piece)), not piece.islower()))
    name, *sources = _SOURCE.split(best)
    # "Reichsrat von Buhl" is one name; "Riesling von Keller" is a wine and where it came from.
    if sources and sources[0] in ("von", "vom") and not wine_signs(name):
        name, sources = best, []
    if name.islower() and not (is_surely_wine or wine_signs(name) or winery_in(name, wineries)):
        return {}
    found = {"name": _trimmed(name)[:200], "winery": winery_in(name, wineries)}
    others = [("", piece) for piece in pieces if piece is not best]
    for preposition, piece in [*zip(sources[::2], sources[1::2], strict=True), *others]:
        if place := regions.named(piece):
            found["region" if place.parent else "country"] = place.name
        elif not found["winery"] and (preposition in ("by", "de chez") or winery_in(piece, wineries)):
            found["winery"] = piece[:200]
        elif wine_signs(piece) and not (preposition or _is_a_remark(piece)):
            found["name"] = f"{found['name']} {piece}"[:200]
        elif not piece.islower():
            sentence.assumptions.append(
                f"{piece[:80]!r} was left out: it may be the winery, the shop or an aside."
            )
    return found


def _is_a_remark(piece: str) -> bool:
    """Such as "goes in the Bordeaux rack", which names a place and yet is no part of the wine's name."""
    return len(piece.split()) > 3 and piece[0].islower() and not piece.islower()


def _trimmed(piece: str) -> str:
    piece = _EDGES.sub("", " ".join(re.sub(r"\(\s*\)", "", piece).split()))
    while (shorter := _END.sub("", piece)) != piece:
        piece = shorter
    return piece
