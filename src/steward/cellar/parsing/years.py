"""The vintage, the drinking window and the days in a sentence."""

import re
from contextlib import suppress
from datetime import date, timedelta

from steward.cellar.fields import FIRST_YEAR, last_vintage, today
from steward.cellar.parsing.sentence import BRIDGED, Sentence

YEAR = r"(?:19|20)\d\d"
_MONTHS = (
    "jan(?:uary?|vier)?|gennaio", "feb(?:ruary?|braio)?|fév(?:rier)?", "march|märz|mars|marzo", "a[pv]rile?",
    "ma[iy]|maggio", "jun[ei]|juin|giugno", "jul[iy]|juillet|luglio", "august|août|agosto",
    "sept(?:emb(?:er|re))?|settembre", "o[ck]tob(?:er|re)|ottobre", "novemb(?:er|re)",
    "d[eéi][cz]emb(?:er|re)",
)  # fmt: skip
_MONTH = "|".join(_MONTHS)
_ARRIVAL = r"deliver\w*|arriv\w*|expected|ship\w*|(?:aus|ge)?liefer\w*|livr[aé]\w*|consegn\w*"
_NOT_A_VINTAGE_AFTER = re.compile(
    r"\b(?:in|im jahre?|en|nel|since|seit|depuis|est|founded|gegründet|bin|lot|no|nr|"
    rf"{_MONTH})\.? $|\d[./]$",
    re.IGNORECASE,
)


def take_day(sentence: Sentence) -> date | None:
    """That of the purchase. Its numbers are no count, price or vintage."""
    day, on = r"(?P<day>\d\d?)(?:\.|st|nd|rd|th|er)?", r"(?:(?:on|am|le|il) )?"
    year = rf"(?:,? (?P<year>{YEAR}))?"
    found = (
        sentence.take(rf"(?:on|am|le|il) (?:the )?{day} (?:of )?(?P<month>{_MONTH}){year}")
        or sentence.take(rf"on (?P<month>{_MONTH}) {day}{year}")
        or sentence.take(rf"{on}(?P<year>{YEAR})-(?P<month>\d\d)-(?P<day>\d\d)")
        or sentence.take(rf"{on}(?P<day>\d\d?)(?P<mark>[./])(?P<month>\d\d?)[./](?P<year>{YEAR}|\d\d)")
    )
    if not found:
        return today() - timedelta(days=1) if sentence.take(r"yesterday|gestern|ieri|hier(?=,? j')") else None
    named = (
        number
        for number, names in enumerate(_MONTHS, 1)
        if re.fullmatch(names, found["month"], re.IGNORECASE)
    )
    month, year_number = next(named, None) or int(found["month"]), int(found["year"] or today().year)
    is_clear = found.groupdict().get("mark") != "/" or int(found["day"]) > 12
    with suppress(ValueError):
        bought = date(year_number + 2000 * (year_number < 100), month, int(found["day"]))
        if is_clear and bought <= today():
            return bought
    sentence.assumptions.append(f"The date {found[0]!r} is not clear, and was left out.")
    return None


def take_arrival(sentence: Sentence) -> date | None:
    """The day on which an order is expected, which is not that of the purchase."""
    lead = rf"(?:{_ARRIVAL}):?(?: [^\W\d]+){{0,2}} "
    for written in (
        rf"(?P<year>{YEAR})-(?P<month>\d\d)-(?P<day>\d\d)",
        rf"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>{YEAR})",
    ):
        for found in sentence.find(lead + written):
            with suppress(ValueError):
                if (day := date(*map(int, found.group("year", "month", "day")))) > today():
                    sentence.cut(found)
                    return day
    return None


def take_order(sentence: Sentence) -> bool:
    """Whether the bottles are still to come. The year in which they do is no vintage."""
    early = sentence.take(
        r"en primeurs?|(?:in|als|en) (?:subskription|souscription)|subskription|on order|pre-?order(?:ed)?"
    )
    coming = sentence.take(
        rf"(?:{_ARRIVAL}|(?-i:due)(?= (?:in|{_MONTH})\b)):?(?: [^\W\d]+){{0,3}} (?P<year>{YEAR})",
        only_if=lambda found: int(found["year"]) >= today().year,
    )
    if coming:
        sentence.assumptions.append(f"{coming[0]!r} names no day, so none is expected yet.")
    return bool(early or coming)


def take_window(sentence: Sentence) -> tuple[int | None, int | None]:
    drink = (
        r"(?:(?:drink(?:ing)?(?: window)?|best|ready|(?:zu )?trinken|trinkreife?|trinkfenster|"
        r"(?:à )?boire|apogée|(?:da )?bere):? )"
    )
    both = sentence.take(
        rf"{drink}?(?:(?:from|between|von|zwischen|de|entre|dal) )?({YEAR}) ?(?:[-–]|to|until|bis|à|"
        rf"al) ?({YEAR})"
    )
    both = both or sentence.take(rf"{drink}({YEAR})[-–/](\d\d)")
    both = both or sentence.take(
        rf"{drink}(?:between|zwischen|entre|tra il) ({YEAR}) (?:and|und|et|e il) ({YEAR})"
    )
    if both and int(both[1]) <= (last := 2000 + int(both[2]) if len(both[2]) == 2 else int(both[2])):
        return int(both[1]), last
    start = sentence.take(
        rf"(?:{drink}(?:from|after|in|nach|après|dal|dopo il)|{drink}?(?:ab|dès|à partir de|not before|"
        r"nicht vor|pas avant)|"
        rf"(?:hold|wait) (?:until|till)) ({YEAR})"
    )
    end = sentence.take(
        rf"{drink}?(?:by|before|until|till|bis|avant|jusqu'(?:en|à)|entro(?: il)?|fino al) ({YEAR})"
    )
    return int(start[1]) if start else None, int(end[1]) if end else None


def take_vintage(sentence: Sentence) -> tuple[int | None, bool | None]:
    """The year, and whether the wine has none."""
    if sentence.take(
        r"n\.?v\.?|non[- ]?vintage|ohne jahrgang|jahrgangslos|sans (?:année|millésime)|non millésimé|"
        r"senza annata",
        BRIDGED,
    ):
        return None, True
    if said := sentence.take(
        rf"(?:jahrgang|jg\.?|millésime|annata|vendemmia|(?-i:vintage)):? ({YEAR})|({YEAR})(?:er|"
        r"(?-i: vintage))",
        BRIDGED,
    ):
        return _possible(int(said[1] or said[2]))
    years = [
        found
        for found in sentence.find(rf"(?:(?:from|aus|von|de|del) )?({YEAR})s?")
        if _may_be_vintage(sentence.rest, found)
    ]
    if years:
        sentence.cut(likeliest := max(years, key=_likeness_to_a_vintage), BRIDGED)
        return _possible(int(likeliest[1]))
    if short := sentence.take(r"['‘](\d\d)|(\d\d)er(?![- ]?(?:kiste|karton|ohk))", BRIDGED):
        year = 2000 + int(short[1] or short[2])
        return year - 100 * (year > today().year), False
    return None, None


def _likeness_to_a_vintage(found: re.Match[str]) -> tuple[bool, bool, int]:
    """It has come, and stands by a name. In "2017 Cuvée 1976" the earlier year is part of the name."""
    before, after = found.string[: found.start()].split()[-1:], found.string[found.end() :].split()[:1]
    return int(found[1]) <= today().year, any(word[0].isupper() for word in before + after), int(found[1])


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
