"""Finding a wine's name among a sentence's words, from what is recognised in them."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import Any

from steward.cellar.knowledge import grapes, regions, vocabulary
from steward.cellar.knowledge.phrases import Phrases, records
from steward.cellar.names import key, loose
from steward.cellar.parsing import numerals
from steward.cellar.parsing.sentence import BRIDGED, PRICED, TAKEN, Sentence

PRODUCER_WORD = (
    r"ch[aâ]teau|domaine|weingut|bodegas?|tenuta|cantina|quinta|castello|podere|fattoria|herdade|"
    r"azienda agricola|caves?|kellerei|cantine|maison"
)

MOST_LOOSE_BOTTLES = 24
LONGEST_PRODUCER_IN_WORDS = 4

_WORD = re.compile(
    r"(?:[A-Z]\.)+(?!\w)|(?:Ste?|Ch|Chât|Dom|Dr|Joh|Jos|Mt|No|Nr|Sta)\.|C[aà]'(?= )|\d+(?:[.,/]\d+)+|"
    rf"\w+(?:['’`.·-]\w+)*\*{{0,3}}|"
    rf"[{TAKEN}{BRIDGED}{PRICED}]|[^\s\"“”«»„'‘`]"
)
_KINDS = {kind: set(words.split()) for _, (kind, words) in records("small_words.txt", 2)}
_PARTICLES, _PARTICLES_OR_SOURCES, _SHOP_AFTER = _KINDS["particle"], _KINDS["source"], _KINDS["shop"]
_MAKER_AFTER = _KINDS["maker"]
_SMALL_WORDS = set(numerals.ARTICLES).union(*_KINDS.values())
_RANKS = {"grand", "premier", "reserve"}
_ELIDED = re.compile(r"^(?:d|l|dell|all|un)'")
_LIKE_A_VERB = re.compile(r"\w{3,}(?:ed|ing|é|at[aeio])|ge\w+(?:t|en)", re.IGNORECASE)


@dataclass
class Word:
    text: str
    opens_sentence: bool
    weight: int = 0
    """2 for a known estate, place or grape, 1 for another word of wine or of the collection."""
    in_name: bool = False

    @property
    def is_small(self) -> bool:
        return self.text.lower() in _SMALL_WORDS

    @property
    def is_capitalised(self) -> bool:
        return _ELIDED.sub("", self.text)[:1].isupper()


@dataclass
class Naming:
    fields: dict[str, Any] = field(default_factory=dict)
    count: int | None = None
    """The "six" of "six 2019 Margaux"."""
    leftover: list[str] = field(default_factory=list)


def find(
    sentence: Sentence, wineries: Sequence[str], own_words: Container[str], *, is_counted: bool
) -> Naming:
    words = _words(sentence.rest)
    _recognise(words, wineries, own_words)
    _mark_names(words, is_counted)
    runs = list(_runs(words))
    best = max(runs, key=lambda run: _promise(words, run), default=None)
    if best is None or not any(words[at].is_capitalised for at in best):
        best = _uncapitalised(words, best)
    if best is None:
        return Naming(leftover=_leftover(words, set()))
    first = words[best[0]]
    name = _text(words, best)
    found = Naming({"name": name, "winery": winery_in(name, wineries)})
    used = set(best)
    found.count = _count_before(words, best.start, used)
    maker = None if found.fields["winery"] else _maker_after(words, best, runs)
    used.update(range(best.stop, maker.stop) if maker else ())
    for run in runs:
        if not used.intersection(run) and _take_aside(found.fields, words, run, wineries):
            used.update(run)
    if maker or not found.fields["winery"]:
        _take_producer(sentence, found.fields, words, maker or _maker_within(words, best), wineries)
    if not found.fields["winery"] and _may_hold_a_producer(words, best, found.fields["name"]):
        sentence.assumptions.append("No producer was recognised. The name may include one.")
    is_odd = first.opens_sentence and not first.weight and len(best) > 1 and words[best[1]].weight
    if is_odd and not (found.fields["winery"] or "").startswith(first.text):
        sentence.assumptions.append(f"{first.text!r} was taken as part of the name.")
    found.leftover = _leftover(words, used)
    return found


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


def _maker_after(words: list[Word], name: range, runs: Sequence[range]) -> range | None:
    """The producer of "Morgon 2021 de Jean Foillard" or "Taurasi della cantina Rossi"."""
    run = next((each for each in runs if each.start >= name.stop), None)
    if run is None or regions.named(text := _text(words, run)) or grapes.named(text):
        return None
    between = [word.text.lower() for word in words[name.stop : run.start] if word.text != BRIDGED]
    if between and re.fullmatch(PRODUCER_WORD, between[-1]):
        between.pop()
    is_elided = not between and _ELIDED.match(words[run.start].text)
    return run if is_elided or (between and set(between) <= _MAKER_AFTER) else None


def _maker_within(words: list[Word], name: range) -> range | None:
    """The unknown words before a place or a grape ("Muga Rioja"), or after it and its vintage."""
    start, stop = name.start, name.stop
    known = [at for at in name if words[at].weight == 2]
    if not known:
        return None
    for at in known:
        if (house := regions.estates().get(_text(words, range(at, stop)))) and not house.styles:
            return range(at, stop)
    for end in range(min(stop - 1, start + LONGEST_PRODUCER_IN_WORDS), start, -1):
        # A famous name that needs a grape or a rank after it is a house's.
        rest = _text(words, range(end, stop))
        is_qualified = grapes.named_in(rest) or _RANKS.intersection(vocabulary.meanings_in(rest))
        if is_qualified and regions.estates().get(_text(words, range(start, end))):
            return range(start, end)
    marks = [at for at in name if words[at].text == BRIDGED]
    if known[0] == start and marks and marks[-1] > known[-1]:
        start = marks[-1] + 1
    else:
        stop = next(at for at in name if words[at].weight or words[at].text == BRIDGED)
    maker = words[start:stop]
    # "Wehlener Sonnenuhr" is a village's vineyard.
    is_a_site = len(maker) > 1 and maker[0].text.endswith("er")
    is_a_name = all(word.text[0].isalpha() or word.text == "&" for word in maker)
    fits = 0 < len(maker) <= LONGEST_PRODUCER_IN_WORDS and is_a_name and not maker[-1].is_small
    fits = fits and maker[-1].is_capitalised
    return range(start, stop) if fits and not (is_a_site or any(word.weight for word in maker)) else None


def _may_hold_a_producer(words: list[Word], run: range, name: str) -> bool:
    """It has an unknown word, or a famous name with more: "Tignanello" and "Meursault" hide nothing."""
    has_unknown = any(words[at].is_capitalised and not (words[at].weight or words[at].is_small) for at in run)
    is_extended = name != _text(words, run)
    return (
        has_unknown or is_extended or bool(regions.estates().find(name) and not regions.estates().get(name))
    )


def _take_producer(
    sentence: Sentence, fields: dict[str, Any], words: list[Word], run: range | None, wineries: Sequence[str]
) -> None:
    if run:
        fields["winery"] = text = _text(words, run)
        if not (winery_in(text, wineries) or words[run.start - 1].text == "by"):
            sentence.assumptions.append(f"{text!r} was taken as the producer.")


def _words(text: str) -> list[Word]:
    tokens = _WORD.findall(text)
    return [Word(token, before in ".!?") for before, token in zip([".", *tokens], tokens, strict=False)]


def _recognise(words: list[Word], wineries: Sequence[str], own_words: Container[str]) -> None:
    parts = [
        (word, part)
        for word in words
        if word.text not in ("&", "+", BRIDGED)
        for part in (loose(word.text).split() if word.text[0].isalnum() else ["0"])
    ]
    text = " ".join(part for _, part in parts)
    books: tuple[Phrases[Any], ...] = (
        regions.estates(),
        regions.places(in_names=True),
        grapes.varieties(),
        Phrases((name, name) for name in wineries),
    )
    for found in vocabulary.terms().find(text):
        for word, _ in parts[found.start : found.end]:
            is_generic = found.value.endswith("?") or (found.value == "wine" and not word.is_capitalised)
            word.weight = int(not is_generic)
    for word, part in parts:
        word.weight = word.weight or int(
            len(part) > 3 and part.isalpha() and part in own_words and not word.is_small
        )
    for book in books:
        for known in book.find(text):
            for word, _ in parts[known.start : known.end]:
                word.weight = 2


def _mark_names(words: list[Word], is_counted: bool) -> None:
    is_shouted = not any(word.text.islower() for word in words)
    for at, (word, after) in enumerate(pairwise([*words, Word("", False)])):
        # At the start of a sentence, a capital says nothing.
        is_prose = word.is_small and word.text.lower() not in _PARTICLES
        if numerals.value(word.text) is not None:
            is_prose = not is_counted or word.is_small
        elif word.opens_sentence:
            is_prose = (
                is_prose
                or (not is_counted and _is_a_count(words, at + 1))
                or bool(_LIKE_A_VERB.fullmatch(word.text))
                or (
                    after.text.islower()
                    and not after.weight
                    and after.text not in _PARTICLES | _PARTICLES_OR_SOURCES
                )
            )
        says_nothing = word.opens_sentence or (is_shouted and word.text.isupper())
        word.in_name = bool(word.weight) or (word.is_capitalised and not (says_nothing and is_prose))
    for at, word in enumerate(words):
        if word.text[0].isdigit() and not re.search("[.,]", word.text):
            word.in_name = word.in_name or _is_an_age(words, at) or (at > 0 and words[at - 1].in_name)
    for is_name, group in groupby(range(len(words)), lambda at: words[at].in_name):
        gap = list(group)
        if not is_name and gap[0] > 0 and gap[-1] + 1 < len(words) and _joins(words, gap):
            for at in gap:
                words[at].in_name = True


def _is_an_age(words: list[Word], at: int) -> bool:
    return any(
        re.match(r"years?|jahre|ans|anni", each.text, re.IGNORECASE) for each in words[at + 1 : at + 2]
    )


def _is_a_count(words: list[Word], at: int) -> bool:
    """The 3 of "Sold 3 Barolo", but not the numbers of "Bin 389" or "Taylor's 10 Year Old"."""
    text = "".join(each.text for each in words[at : at + 1])
    is_few = re.fullmatch("[0-9]{1,2}", text) and int(text) <= MOST_LOOSE_BOTTLES
    return bool(is_few) and not _is_an_age(words, at)


def _joins(words: list[Word], gap: list[int]) -> bool:
    texts = {words[at].text for at in gap}
    if texts <= {"(", ")"}:
        # Brackets belong to a name that goes on after them: "La Spinetta (Rivetti) Barolo".
        return any(one.text == ")" and after.in_name for one, after in pairwise(words[gap[0] : gap[0] + 8]))
    may_be_source = words[gap[0] - 1].weight or words[gap[-1] + 1].weight == 2
    return (
        len(gap) < 3
        and texts <= {BRIDGED, *_PARTICLES, *([] if may_be_source else _PARTICLES_OR_SOURCES)}
        and (len(gap) == 1 or BRIDGED not in texts)
    )


def _runs(words: list[Word]) -> Iterator[range]:
    for is_name, group in groupby(range(len(words)), lambda at: words[at].in_name):
        run = list(group)
        if is_name and any(words[at].text[0].isalpha() for at in run):
            yield range(run[0], run[-1] + 1)


def _promise(words: list[Word], run: range) -> int:
    """How likely a run is the wine: by what it names, and by standing next to the vintage and the count."""
    around = [word.text for word in words[max(0, run.start - 1) : run.stop + 1]]
    follows_count = run.start > 0 and (around[0] == TAKEN or numerals.value(around[0]) not in (None, 1))
    is_source = run.start > 0 and around[0].lower() in {
        "from",
        "in",
        "aus",
        "for",
        "für",
        "pour",
        *_SHOP_AFTER,
    }
    return (
        max(words[at].weight for at in run) * 2 + 3 * (BRIDGED in around) + 2 * follows_count - 3 * is_source
    )


def _uncapitalised(words: list[Word], run: range | None) -> range | None:
    """Without capitals, a name reaches from a known word or the vintage to the nearest small word."""

    def may_belong(at: int) -> bool:
        text = words[at].text if 0 <= at < len(words) else "."
        return (
            text[0].isalpha()
            and not words[at].is_small
            and numerals.value(text) is None
            and not _LIKE_A_VERB.fullmatch(text)
        )

    if run is None:
        beside = (at + step for at, word in enumerate(words) if word.text == BRIDGED for step in (1, -1))
        if (anchor := next(filter(may_belong, beside), None)) is None:
            return None
        run = range(anchor, anchor + 1)
    start, stop = run.start, run.stop
    while may_belong(start - 1):
        start -= 1
    while may_belong(stop):
        stop += 1
    return range(start, stop)


def _text(words: list[Word], run: range) -> str:
    text = " ".join(words[at].text for at in run if words[at].text != BRIDGED)
    return _ELIDED.sub("", text.replace("( ", "(").replace(" )", ")"))[:200]


def _count_before(words: list[Word], start: int, used: set[int]) -> int | None:
    """The nearest number, across the vintage and a word or two: "four lovely 2020 Meursault"."""
    for at in range(start - 1, max(-1, start - 5), -1):
        for first in (at - 2, at - 1, at):
            written = " ".join(word.text for word in words[first : at + 1]) if first >= 0 else ""
            if (count := numerals.value(written)) is not None:
                used.update(range(first, at + 1))
                return count
        if not (words[at].text[0].isalpha() or words[at].text == BRIDGED):
            break
    return None


def _take_aside(fields: dict[str, Any], words: list[Word], run: range, wineries: Sequence[str]) -> bool:
    """A run apart from the name: a place, the producer, the shop or the rest of the name."""
    text = _text(words, run)
    lead = [word.text.lower() for word in words[max(0, run.start - 2) : run.start]]
    is_listed = not lead or not lead[-1][0].isalpha()
    if (place := regions.named(re.sub(r" (?:AO?C|AOP|DOCG?|IG[TP])$", "", text))) and (
        is_listed or lead[-1] in ("from", "aus")
    ):
        fields["region" if place.parent else "country"] = place.name
    elif not fields["winery"] and (
        lead[-1:] == ["by"] or lead == ["de", "chez"] or winery_in(text, wineries)
    ):
        fields["winery"] = text
    elif lead and lead[-1] in _SHOP_AFTER:
        fields["merchant"] = text
    elif is_listed and wine_signs(text) and not (len(run) == 1 and _opens_like_a_verb(words[run.start])):
        fields["name"] = f"{fields['name']} {text}"[:200]
    else:
        return False
    return True


def _opens_like_a_verb(word: Word) -> bool:
    return word.opens_sentence and word.weight < 2 and bool(_LIKE_A_VERB.fullmatch(word.text))


def _leftover(words: list[Word], used: set[int]) -> list[str]:
    return [
        word.text
        for at, word in enumerate(words)
        if at not in used and word.text[0].isalnum() and not word.is_small
    ]
