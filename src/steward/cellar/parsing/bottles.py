"""How many bottles a sentence speaks of, and how large."""

import re

from steward.cellar import amounts
from steward.cellar.names import key
from steward.cellar.parsing.sentence import Sentence
from steward.core.i18n.messages import by_audience

_COUNTS = {
    word: count
    for count, words in {
        1: "one ein eine einen eins un une",
        2: "two zwei deux",
        3: "three drei trois",
        4: "four vier quatre",
        5: "five fünf fuenf cinq",
        6: "six sechs",
        7: "seven sieben sept",
        8: "eight acht huit",
        9: "nine neun neuf",
        10: "ten zehn dix",
        11: "eleven elf onze",
        12: "twelve zwölf zwoelf douze",
        15: "fifteen fünfzehn quinze",
        18: "eighteen achtzehn dix-huit",
        20: "twenty zwanzig vingt",
        24: "twenty-four vierundzwanzig vingt-quatre",
    }.items()
    for word in words.split()
} | {"a": 1, "an": 1, "another": 1, "a couple of": 2, "a pair of": 2, "twenty four": 24}

_COUNT = rf"\d{{1,3}}|{'|'.join(sorted(_COUNTS, key=len, reverse=True))}"
SEVERAL = rf"\d{{1,2}}x?|{'|'.join(word for word, count in _COUNTS.items() if count > 1)}"
_MORE = r"(?: (?:more|further|weitere|autres))?"
BOTTLES = r"bottles?|btls?\.?|flaschen?|fl\.?|stück|stk\.?|bouteilles?|btes?\.?"
CASES = r"cases?|boxes|box|crates?|kisten?|kartons?|caisses?|cartons?|owc|ohk"
_OF = r"(?: (?:of|vom|von|de|du)(?!\w)| d'(?=\w))?"
_SIZE_NAMES = (
    r"half[- ]bottles?|halves|halben? flaschen?|demi[- ]bouteilles?|schöppli|double[- ]magnums?|"
    r"doppelmagnums?|magnums?(?:flaschen?)?|j[eé]roboams?|rehoboams?|methuselahs?|mathusalems?|salmanazars?|"
    r"nebuchadnezzars?|clavelins?"
)
# These are wines' names as well, so they are sizes only in "an imperial of".
_DOUBTFUL_SIZE_NAMES = r"(?:imp[eé]riale?|balthazar|melchior|piccolo|split)s?(?= (?:of|de|du|vom) )"


def take_bottles(sentence: Sentence) -> tuple[int | None, int | None, int | None]:
    """How many bottles, their size in ml, and how many cases they came in."""
    sentence.take(r"\d{1,2}(?:[.,]\d)? ?%(?: ?(?:vol|abv|alc)\.?)?")
    counted = rf"(?:(?P<count>{_COUNT}){_MORE}(?: ?[x×] ?| ))?"
    measured = sentence.take(
        rf"{counted}(?P<size>\d+(?:[.,]\d+)?[ -]?(?:[mcd]?l|lit(?:er|re)s?))(?:[ -](?:{BOTTLES}))?{_OF}",
        only_if=_is_a_size,
    )
    named = sentence.take(rf"{counted}(?P<size>{_SIZE_NAMES}|{_DOUBTFUL_SIZE_NAMES})(?: (?:{BOTTLES}))?{_OF}")
    size = _size(sentence, found["size"]) if (found := measured or named) else None
    cases, quantity = _take_cases(sentence)
    quantity = quantity or _take_count(sentence)
    for found in (named, measured):
        if found and found["count"] and not quantity:
            quantity = _count(found["count"])
    if cases and not quantity:
        sentence.assumptions.append(
            by_audience(
                "A case holds 6 or 12 bottles: ask which.",
                page="A case holds 6 or 12 bottles: check the count.",
            )
        )
    return quantity, size, cases


def take_leading_count(sentence: Sentence) -> int | None:
    """The "six" of "six 2019 Margaux", once the words that lead up to it are gone."""
    found = re.match(rf"[\W_]*({_COUNT}){_MORE} (?!years?|jahre|ans)", sentence.rest, re.IGNORECASE)
    if found:
        sentence.cut(found)
    return _count(found[1]) if found else None


def _is_a_size(found: re.Match[str]) -> bool:
    try:
        return bool(amounts.bottle_ml(found["size"].replace("-", "")))
    except ValueError:
        return False


def _size(sentence: Sentence, written: str) -> int:
    if written[0].isdigit():
        return amounts.bottle_ml(written.replace("-", ""))
    name = re.sub(r"^(?:halves|halb|half|demi).*", "half", key(written))
    name = re.sub(r"s?(?:flaschen?)?$", "", name)
    if name == "jeroboam":
        sentence.assumptions.append(amounts.JEROBOAM)
    return amounts.SIZE_NAMES[name]


def _take_cases(sentence: Sentence) -> tuple[int | None, int | None]:
    cases = rf"(?:(?P<cases>{_COUNT}) )?"
    found = (
        sentence.take(
            rf"{cases}(?:{CASES}) (?:of|de|à|mit|zu|with) (?P<each>{_COUNT})(?: (?:{BOTTLES}))?{_OF}"
        )
        or sentence.take(rf"{cases}(?:{CASES}) \((?P<each>{_COUNT})(?: ?(?:{BOTTLES}))?\){_OF}")
        or sentence.take(
            rf"(?P<cases>\d\d?) ?[x×] ?(?P<each>6|12)(?![- ](?:years?|jahre|ans))(?: (?:{BOTTLES}))?{_OF}"
        )
        or sentence.take(rf"{cases}(?P<each>{_COUNT})(?:er[- ]?|[- ]bottle |-)(?:{CASES}|packs?){_OF}")
        or sentence.take(rf"(?P<cases>{_COUNT}) (?:{CASES})(?P<each>){_OF}")
    )
    if not found:
        return None, None
    count = _count(found["cases"] or "1")
    return count, count * _count(found["each"]) if found["each"] else None


def _take_count(sentence: Sentence) -> int | None:
    bottles = rf"(?: (?:de )?(?:{BOTTLES}))?{_OF}"
    if sentence.take(
        rf"(?:(?:a )?half(?: a|-)? ?dozen|(?:ein )?halbes dutzend|(?:une )?demi-douzaine){bottles}"
    ):
        return 6
    if dozens := sentence.take(rf"(?:({_COUNT}) )?(?:dozen|dutzend|douzaines?){bottles}"):
        return 12 * _count(dozens[1] or "1")
    found = sentence.take(
        rf"({_COUNT}){_MORE} ?(?:[x×] )?(?:{BOTTLES}){_OF}|(\d{{1,3}}) ?[x×]|(?:[x×]|qty:?|"
        rf"quantity:?) ?(\d{{1,3}})"
    )
    return _count(found[1] or found[2] or found[3]) if found else None


def _count(word: str) -> int:
    return int(word) if word.isdigit() else _COUNTS.get(word.lower(), 1)
