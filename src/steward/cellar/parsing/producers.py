"""Who made a wine: a house that is known, or else a guess from where the words stand."""

import re
from collections.abc import Sequence

from steward.cellar.knowledge import grapes, regions, vocabulary
from steward.cellar.knowledge.phrases import records
from steward.cellar.names import key, loose
from steward.cellar.parsing.sentence import BRIDGED
from steward.cellar.parsing.words import ELIDED, KINDS, Word, text_of

PRODUCER_WORD = (
    r"ch[aâ]teau|domaine|weingut|bodegas?|tenuta|cantina|quinta|castello|podere|fattoria|herdade|"
    r"azienda agricola|caves?|kellerei|cantine|maison"
)

LONGEST_IN_WORDS = 5

_PARTS = {kind: set(loose(words).split()) for _, (kind, words) in records("firms.txt", 2)}
_JOINING = KINDS["particle"] | KINDS["source"]
# As in Wehlener Sonnenuhr and Wachenheimer Riesling.
_OF_A_VILLAGE = re.compile(
    r"\w{3,}(?:heim|ing|berg|bach|dorf|hof|h[aä]us|stein|thal|en|ig|ach)er", re.IGNORECASE
)


def winery_in(name: str, wineries: Sequence[str]) -> str | None:
    """One of the user's wineries, a known house, or a leading "Domaine So-and-so"."""
    if own := [winery for winery in wineries if f"{key(name)} ".startswith(f"{key(winery)} ")]:
        return max(own, key=len)
    words = name.split()
    starts = [" ".join(words[:count]) for count in range(min(len(words), 8), 0, -1)]
    has_title = re.match(rf"(?:{PRODUCER_WORD}) ", name, re.IGNORECASE)
    for start in starts:
        if (estate := regions.estates().get(start)) and (has_title or _is_a_house(estate, start != name)):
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


def _is_a_house(estate: regions.Estate, names_a_wine: bool) -> bool:
    """Tignanello is a wine, but the Bollinger of "Bollinger Special Cuvée" is a house."""
    return not estate.styles or (names_a_wine and estate.styles[0].wine_type == "sparkling")


def is_known(producer: str, wineries: Sequence[str]) -> bool:
    return bool(regions.estates().get(producer)) or key(producer) in map(key, wineries)


def is_certain(producer: str, wineries: Sequence[str]) -> bool:
    """It is known, or is a title and one word, as "Domaine de la Janasse" is."""
    short = rf"(?:{PRODUCER_WORD})(?: (?:{'|'.join(map(re.escape, _JOINING))}))* \S+"
    return is_known(producer, wineries) or bool(re.fullmatch(short, producer, re.IGNORECASE))


def is_a_shop(name: str) -> bool:
    return not _PARTS["shop"].isdisjoint(loose(name).split())


def is_a_title(word: str) -> bool:
    return bool(re.fullmatch(PRODUCER_WORD, word, re.IGNORECASE)) and word not in _PARTS["role"]


def is_an_opening(word: str) -> bool:
    """A title, a given name or an initial: more of the name must follow."""
    return is_a_title(word) or word.endswith(".") or _PARTS["opening"].issuperset(loose(word).split())


def link(words: list[Word], name: range, run: range) -> str | None:
    """How a later run is tied to the name: as its `maker`, or as an `origin`, which may be a shop."""
    text = text_of(words, run)
    if regions.named(text) or grapes.named(text) or is_a_shop(text):
        return None
    between = [word.text.lower() for word in words[name.stop : run.start] if word.text != BRIDGED]
    if between and ELIDED.sub("", between[-1]) in _PARTS["role"]:
        return "maker" if len(between) <= 3 else None
    if len(between) == 1 and is_a_title(words[run.start].text):
        return "maker"
    if between in (["from"], ["da"], ["chez"]):
        return "origin"
    is_tied = set(between) <= KINDS["maker"] if between else ELIDED.match(words[run.start].text)
    return "maker" if is_tied else None


def within(words: list[Word], name: range, wineries: Sequence[str]) -> range | None:
    """The words that open the name ("Muga Rioja"), or close it ("Cornas 2019 Anne Rocher")."""
    start, stop = name.start, name.stop
    opening = winery_in(text_of(words, name), wineries)
    if opening and is_certain(opening, wineries):
        return next((run for end in name if text_of(words, run := range(start, end + 1)) == opening), None)
    for at in name[1:]:
        if (house := regions.estates().get(text_of(words, range(at, stop)))) and not house.styles:
            return range(at, stop)
    mark = next((at for at in name if words[at].text == BRIDGED), stop)
    after = range(mark + 1, stop)
    if not opening and words[start].weight and after and any(words[at].is_unknown for at in after):
        return after if len(after) <= LONGEST_IN_WORDS else None
    if loose(words[start].text) == "champagne" and len(name) > 1:
        start += 1
    return _famous(words, range(start, mark)) or _opening(words, range(start, mark), has_more=bool(after))


def _famous(words: list[Word], name: range) -> range | None:
    """A famous name is a house's when more than a place or a colour follows it."""
    for end in reversed(name[1:]):
        if regions.estates().get(text_of(words, range(name.start, end))):
            rest = text_of(words, range(end, name.stop))
            says_little = regions.named(rest) or vocabulary.type_called(rest) or words[end].is_small
            return None if says_little else range(name.start, end)
    return None


def _opening(words: list[Word], name: range, *, has_more: bool) -> range | None:
    """The unknown words before a place, a grape or a term. Of many, or with nothing after, the first name."""
    if not name or not words[name.start].text[0].isalpha():
        return None
    first = _first_name(words, name)
    has_title = is_a_title(words[name.start].text)
    is_a_site = (
        _OF_A_VILLAGE.fullmatch(words[name.start].text) and len(name) > 2 and words[name[1]].is_unknown
    )
    if is_a_site or not (has_title or any(words[at].is_unknown for at in first)):
        return None
    if words[name.start].weight == 2 and not has_title:
        return None
    end = next((at for at in range(first.stop, name.stop) if words[at].weight), name.stop)
    rest = words[first.stop : end]
    if loose(words[name.start].text) == "chateau" or (has_more and end == name.stop):
        return range(name.start, end)
    # One more word before a place or a grape: "Vasse Felix", "Domaine des Roches Neuves".
    may_go_on = len(first) == 1 or (has_title and words[first[1]].is_small)
    if may_go_on and len(rest) == 1 and end < name.stop and _may_be_a_surname(rest[0]):
        return range(name.start, end)
    return first if first.stop < name.stop or has_title else None


def _may_be_a_surname(word: Word) -> bool:
    return word.is_unknown and not (
        _OF_A_VILLAGE.fullmatch(word.text) or loose(word.text) in _PARTS["bottling"]
    )


def _first_name(words: list[Word], name: range) -> range:
    """One word, with what cannot end a name before it, and what cannot begin one after it."""
    end = name.start + 1
    while end < name.stop:
        last, word = words[end - 1], words[end]
        is_open = last.text.lower() in _JOINING or (
            is_an_opening(last.text) and (end == name.start + 1 or not regions.named(word.text))
        )
        is_tied = (word.text in _JOINING and end + 1 < name.stop) or ELIDED.match(word.text)
        if not (is_open or is_tied or loose(word.text) in _PARTS["closing"]):
            break
        end += 1
    return range(name.start, end)
