"""How many bottles a sentence speaks of, and how large."""

import re

from steward.cellar import amounts
from steward.cellar.names import key
from steward.cellar.parsing import numerals
from steward.cellar.parsing.sentence import Sentence
from steward.core.i18n.messages import by_audience

_COUNT = numerals.COUNT
_MORE = r"(?: (?:more|further|extra|weitere|autres|altre))?"
BOTTLES = (
    r"bottles?|bt[ls]?s?\.?|flaschen?|fl\.?|stück|stk\.?|bouteilles?|btes?\.?|bottigli[ae]|bott\.?|pcs\.?|"
    r"pz\.?"
)
CASES = (
    r"cases?|cs|boxes|box|crates?|(?:original)?(?:holz)?kisten?|kartons?|caisses?(?: bois)?|cartons?|"
    r"cass[ae]|"
    r"carton[ei]|owc|ohk|cbo"
)
_OF = r"(?: (?:of|vom|von|de|du|di|del)(?!\w)| d'(?=\w))?"
_SIZE_NAMES = (
    r"half[- ]bottles?|halves|halben? flaschen?|demi[- ]bouteilles?|mezz[ae] bottigli[ae]|mezze|schöppli|"
    r"double[- ]magnums?|"
    r"doppelmagnums?|magnums?(?:flaschen?)?|j[eé]roboams?|rehoboams?|methuselahs?|mathusalems?|salmanazars?|"
    r"nebuchadnezzars?|clavelins?"
)
# These are wines' names as well, so they are sizes only in "an imperial of".
_DOUBTFUL_SIZE_NAMES = r"(?:imp[eé]riale?|balthazar|melchior|piccolo|split)s?(?= (?:of|de|du|vom) )"


def take_bottles(sentence: Sentence) -> tuple[int | None, int | None, int | None]:
    """How many bottles, their size in ml, and how many cases they came in."""
    sentence.take(r"\d{1,2}(?:[.,]\d)? ?%(?: ?(?:vol|abv|alc)\.?)?")
    if pack := sentence.take(
        r"\[?(?P<each>\d\d?) ?/ ?(?P<size>\d{3,4}(?: ?ml)?|\d+(?:[.,]\d+)? ?c?l)\]?", only_if=_is_a_pack
    ):
        packs = sentence.take(rf"({_COUNT}) ?(?:[x×]|{CASES}){_OF}")
        count = _count(packs[1]) if packs else 1
        return count * int(pack["each"]), amounts.bottle_ml(pack["size"]), count
    counted = rf"(?:(?P<count>{_COUNT}){_MORE}(?: ?[x×] ?| ))?"
    # In "2 x 6 x 75cl" and "3 cases of 6 x 75cl", the count before the size is that of one case.
    outer = sentence.take(
        rf"({_COUNT}) ?(?:[x×]|(?:{CASES})(?: (?:of|de|à|da|di))?)(?= ?\(?\d\d? ?[x×] ?[\d.,]+ ?[mc]?l\b)"
    )
    measured = sentence.take(
        rf"{counted}(?P<size>\d+(?:[.,]\d+)?[ -]?(?:[mcd]?l|lit(?:er|re)s?))(?:[ -](?:{BOTTLES}))?{_OF}",
        only_if=_is_a_size,
    )
    named = sentence.take(rf"{counted}(?P<size>{_SIZE_NAMES}|{_DOUBTFUL_SIZE_NAMES})(?: (?:{BOTTLES}))?{_OF}")
    size = _size(sentence, found["size"]) if (found := measured or named) else None
    cases, quantity = _take_cases(sentence)
    if cases and not quantity and (each := sentence.take(rf"({_COUNT}) (?:{BOTTLES}) (?:each|apiece)")):
        quantity = cases * _count(each[1])
    if not quantity and (quantity := _take_count(sentence)) and (cases or 1) > 1:
        sentence.assumptions.append(f"{quantity} was taken as the bottles of all {cases} cases.")
    for found in (named, measured):
        if found and found["count"] and not quantity:
            quantity = _count(found["count"])
    if outer and quantity:
        cases = _count(outer[1])
        quantity *= cases
    if cases and not quantity:
        sentence.assumptions.append(
            by_audience(
                "A case holds 6 or 12 bottles: ask which.",
                page="A case holds 6 or 12 bottles: check the count.",
            )
        )
    return quantity, size, cases


def _is_a_pack(found: re.Match[str]) -> bool:
    """A merchant's "12/750ml", and not the date 12/2024."""
    return _is_a_size(found) and int(found["each"]) > 0 and not re.fullmatch(r"(?:19|20)\d\d", found["size"])


def _is_a_size(found: re.Match[str]) -> bool:
    try:
        return bool(amounts.bottle_ml(found["size"].replace("-", "")))
    except ValueError:
        return False


def _size(sentence: Sentence, written: str) -> int:
    if written[0].isdigit():
        return amounts.bottle_ml(written.replace("-", ""))
    name = re.sub(r"^(?:halves|halb|half|demi|mezz).*", "half", key(written))
    name = re.sub(r"s?(?:flaschen?)?$", "", name)
    if name == "jeroboam":
        sentence.assumptions.append(amounts.JEROBOAM)
    return amounts.SIZE_NAMES[name]


def _take_cases(sentence: Sentence) -> tuple[int | None, int | None]:
    cases = rf"(?:(?P<cases>{_COUNT})(?: ?[x×] ?| ))?"
    found = (
        sentence.take(
            rf"{cases}(?:{CASES}) (?:of|de|à|mit|zu|with|da|di) (?P<each>{_COUNT})(?: (?:{BOTTLES}))?{_OF}"
        )
        or sentence.take(rf"{cases}(?:{CASES}) \((?P<each>{_COUNT})(?: ?(?:{BOTTLES}))?\){_OF}")
        or sentence.take(rf"{cases}(?P<each>{_COUNT})(?:er[- ]?|[- ]bottle |-)(?:{CASES}|packs?){_OF}")
        or sentence.take(rf"{cases}(?:owc|ohk|cbo) ?(?P<each>3|6|12)")
        or sentence.take(
            rf"(?P<cases>\d\d?) ?[x×] ?(?P<each>6|12)(?![- ](?:years?|jahre|ans))(?: (?:{BOTTLES}))?{_OF}"
        )
        or sentence.take(rf"(?P<cases>{_COUNT}) (?:{CASES})(?P<each>){_OF}")
    )
    if not found:
        return None, None
    count = _count(found["cases"] or "1")
    return count, count * _count(found["each"]) if found["each"] else None


def _take_count(sentence: Sentence) -> int | None:
    bottles = rf"(?: (?:de )?(?:{BOTTLES}))?{_OF}"
    if sentence.take(
        r"(?:(?:a )?half(?: a|-)? ?dozen|(?:ein )?halbes dutzend|(?:une )?demi-douzaine|"
        rf"(?:una )?mezza dozzina){bottles}"
    ):
        return 6
    if dozens := sentence.take(rf"(?:({_COUNT}) )?(?:dozen|dutzend|douzaines?|dozzin[ae]){bottles}"):
        return 12 * _count(dozens[1] or "1")
    found = sentence.take(
        rf"(?:n[r°]?\.? )?({_COUNT}){_MORE} ?(?:[x×] )?(?:{BOTTLES}){_OF}|(\d{{1,3}}) ?[x×]|(?:[x×]|qty:?|"
        rf"(?:quantity|menge|anzahl|qté|quantité|q\.?t[àa]|quantità)[.:]?) ?(\d{{1,3}})"
    )
    return _count(found[1] or found[2] or found[3]) if found else None


def _count(word: str) -> int:
    return 1 if (count := numerals.value(word)) is None else count
