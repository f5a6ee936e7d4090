"""The vintage and the drinking window in a sentence."""

import re

from steward.cellar.fields import FIRST_YEAR, last_vintage, today
from steward.cellar.parsing.sentence import BRIDGED, Sentence

YEAR = r"(?:19|20)\d\d"
_MONTH = (
    r"jan(?:uary?|vier)?|feb(?:ruary?)?|fév(?:rier)?|march|märz|mars|a[pv]ril|ma[iy]|ju[nl][eiy]|juin|"
    r"juillet|august|août|sept(?:emb(?:er|re))?|o[ck]tob(?:er|re)|novemb(?:er|re)|d[eé][cz]emb(?:er|re)"
)
_NOT_A_VINTAGE_AFTER = re.compile(
    r"\b(?:in|im jahre?|en|since|seit|depuis|est|founded|gegründet|bin|lot|no|nr|"
    rf"{_MONTH})\.? $|\d[./]$",
    re.IGNORECASE,
)


def drop_date(sentence: Sentence) -> None:
    """The day of the purchase is no part of the name, and its numbers are no count, price or vintage."""
    day = r"\d\d?(?:\.|st|nd|rd|th|er)?"
    sentence.take(
        rf"(?:on|am|le) (?:(?:the )?{day} (?:of )?(?:{_MONTH})|(?:{_MONTH}) {day})(?:,? {YEAR})?|"
        rf"(?:(?:on|am|le) )?(?:\d\d?[./]\d\d?[./](?:{YEAR}|\d\d)|{YEAR}-\d\d-\d\d)"
    )


def take_window(sentence: Sentence) -> tuple[int | None, int | None]:
    drink = (
        r"(?:(?:drink(?:ing)?(?: window)?|best|ready|(?:zu )?trinken|trinkreife?|trinkfenster|"
        r"(?:à )?boire|apogée):? )"
    )
    both = sentence.take(
        rf"{drink}?(?:(?:from|between|von|zwischen|de|entre) )?({YEAR}) ?(?:[-–]|to|until|bis|à) ?({YEAR})"
    )
    both = both or sentence.take(rf"{drink}(?:between|zwischen|entre) ({YEAR}) (?:and|und|et) ({YEAR})")
    if both and both[1] <= both[2]:
        return int(both[1]), int(both[2])
    start = sentence.take(rf"(?:{drink}(?:from|after|in)|{drink}?(?:ab|dès|à partir de)) ({YEAR})")
    end = sentence.take(rf"{drink}?(?:by|before|until|till|bis|avant|jusqu'(?:en|à)) ({YEAR})")
    return int(start[1]) if start else None, int(end[1]) if end else None


def take_vintage(sentence: Sentence) -> tuple[int | None, bool | None]:
    """The year, and whether the wine has none."""
    if sentence.take(
        r"n\.?v\.?|non[- ]?vintage|ohne jahrgang|jahrgangslos|sans (?:année|millésime)|non millésimé", BRIDGED
    ):
        return None, True
    if said := sentence.take(
        rf"(?:jahrgang|jg\.?|millésime|(?-i:vintage)):? ({YEAR})|({YEAR})(?:er|(?-i: vintage))", BRIDGED
    ):
        return _possible(int(said[1] or said[2]))
    years = [
        found
        for found in sentence.find(rf"(?:(?:from|aus|von|de) )?({YEAR})s?")
        if _may_be_vintage(sentence.rest, found)
    ]
    if years:
        # In "2017 Viña 1924" the other year is part of the name.
        sentence.cut(latest := max(years, key=lambda found: found[1]), BRIDGED)
        return _possible(int(latest[1]))
    if short := sentence.take(r"['‘](\d\d)|(\d\d)er(?![- ]?(?:kiste|karton))", BRIDGED):
        year = 2000 + int(short[1] or short[2])
        return year - 100 * (year > today().year), False
    return None, None


def _possible(year: int) -> tuple[int | None, bool | None]:
    return (year, False) if FIRST_YEAR <= year <= last_vintage() else (None, None)


def _may_be_vintage(text: str, found: re.Match[str]) -> bool:
    before = text[: found.start()]
    is_a_name = int(found[1]) < 1945 and re.search(
        r"\b(?:vi[ñn]a|cuvée|vigna|vigne|anno) $", before, re.IGNORECASE
    )
    is_a_date = re.match(r"-\d\d-", text[found.end() :])
    return not (
        is_a_name or is_a_date or _NOT_A_VINTAGE_AFTER.search(before) or int(found[1]) > last_vintage()
    )
