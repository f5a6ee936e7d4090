"""Finding a wine's name among a sentence's words, from what is recognised in them."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise, takewhile
from typing import Any

from steward.cellar.knowledge import grapes, regions, vocabulary
from steward.cellar.parsing import numerals, producers
from steward.cellar.parsing.sentence import BRIDGED, TAKEN, Sentence
from steward.cellar.parsing.words import ELIDED, KINDS, Word, recognise, split, text_of

MOST_LOOSE_BOTTLES = 24

_PARTICLES, _PARTICLES_OR_SOURCES, _SHOP_AFTER = KINDS["particle"], KINDS["source"], KINDS["shop"]
_ORIGIN_AFTER = {"from", "von", "da", *_SHOP_AFTER}


@dataclass
class Naming:
    fields: dict[str, Any] = field(default_factory=dict)
    count: int | None = None
    """The "six" of "six 2019 Margaux"."""
    leftover: list[str] = field(default_factory=list)


def find(
    sentence: Sentence, wineries: Sequence[str], own_words: Container[str], *, is_counted: bool
) -> Naming:
    sentence.take(r"(?-i:AO?C|AOP|DOC[Ga]?|DAC|IG[TP])", mark="")
    words = split(sentence.rest)
    recognise(words, wineries, own_words)
    _mark_names(words, is_counted)
    best = max(_runs(words), key=lambda run: _promise(words, run), default=None)
    if best is None or not any(words[at].is_capitalised for at in best):
        best = _uncapitalised(words, best)
    if best is None:
        return Naming(leftover=_leftover(words, set()))
    best = _without_its_place(words, best)
    runs = [run for run in _runs(words) if run.stop <= best.start or run.start >= best.stop]
    used = set(best)
    found = Naming({"name": text_of(words, best), "winery": None}, _count_before(words, best.start, used))
    maker = _producer(words, best, [run for run in runs if used.isdisjoint(run)], wineries)
    if maker:
        found.fields["winery"] = text_of(words, maker)
        used.update(maker)
        if maker.start >= best.stop and producers.link(words, best, maker):
            used.update(range(best.stop, maker.start))
    for run in runs:
        if used.isdisjoint(run) and _take_aside(found.fields, words, run):
            used.update(run)
    sentence.assumptions += _doubts(found.fields, words, best, maker, wineries)
    found.leftover = _leftover(words, used)
    return found


def wine_signs(text: str) -> int:
    """How many estates, places, grapes and wine terms a text names."""
    books = (regions.estates(), regions.places(in_names=True), grapes.varieties())
    terms = [meaning for meaning in vocabulary.meanings_in(text) if not meaning.endswith("?")]
    return sum(2 * len(book.find(text)) for book in books) + len(terms)


def _producer(words: list[Word], name: range, others: list[range], wineries: Sequence[str]) -> range | None:
    """A house that is recognised, or else the likeliest guess."""
    inner = producers.within(words, name, wineries)
    if inner and producers.is_certain(text_of(words, inner), wineries):
        return inner
    following = next((run for run in others if run.start >= name.stop), None)
    if not any(words[at].is_capitalised for at in name):
        following = _uncapitalised_after(words, name) or following
    link = following and producers.link(words, name, following)
    if link == "maker":
        return following
    for run in others:
        if producers.winery_in(text_of(words, run), wineries) or _lead(words, run) == "by":
            return run
    listed = (
        run
        for run in others
        if not (_lead(words, run)[:1].isalpha() or words[run.start].opens_sentence)
        and words[run.start].is_unknown
        and not producers.is_a_shop(text_of(words, run))
    )
    return inner or (following if link else next(listed, None))


def _doubts(
    fields: dict[str, Any], words: list[Word], name: range, maker: range | None, wineries: Sequence[str]
) -> Iterator[str]:
    """What was guessed about the name and the producer."""
    winery, text = fields["winery"], fields["name"]
    unknown = [at for at in name if words[at].is_unknown and at not in (maker or ())]
    if maker and not (producers.is_certain(winery, wineries) or _lead(words, maker) == "by"):
        yield f"{winery!r} was taken as the producer."
    elif not maker and (
        unknown
        or re.search(r"\d{2}", text)
        or text != text_of(words, name)
        or (regions.estates().find(text) and not regions.estates().get(text))
    ):
        yield "No producer was recognised. The name may include one."
    elif not maker and not producers.is_a_shop(fields.get("merchant", "shop")):
        yield f"{fields['merchant']!r} was taken as the merchant, but may be the producer."
    elif maker and maker.stop in unknown and not producers.is_known(winery, wineries):
        yield f"The producer's name was taken to end with {words[maker[-1]].text!r}."
    for at in unknown:
        is_past_the_vintage = any(word.text == BRIDGED for word in words[name.start : at])
        if maker and (words[at].opens_sentence or is_past_the_vintage or words[at].text.islower()):
            yield f"{words[at].text!r} was taken as part of the name."
            break


def _lead(words: list[Word], run: range) -> str:
    return words[run.start - 1].text.lower() if run.start else ""


def _without_its_place(words: list[Word], name: range) -> range:
    """In "Château Gloria 2016 Saint-Julien", the name ends at the vintage."""
    for at in name:
        if words[at].text == BRIDGED and regions.named(text_of(words, range(at, name.stop))):
            estate = regions.estates().get(text_of(words, range(name.start, at)))
            return range(name.start, at) if estate and estate.styles else name
    return name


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
                or word.is_like_a_verb
                or (
                    after.text.islower()
                    and not after.weight
                    and after.text not in _PARTICLES | _PARTICLES_OR_SOURCES
                )
            )
        says_nothing = word.opens_sentence or (is_shouted and word.text.isupper())
        is_a_title = after.is_capitalised and producers.is_a_title(word.text)
        word.in_name = (
            bool(word.weight) or is_a_title or (word.is_capitalised and not (says_nothing and is_prose))
        )
    for at, word in enumerate(words):
        if word.text[0].isdigit() and not re.search("[.,]", word.text):
            # The 6 of "chez Millésima 6 Château Giscours" follows a shop.
            before = next((each.text.lower() for each in reversed(words[:at]) if not each.in_name), "")
            goes_on = at > 0 and words[at - 1].in_name and (is_counted or before not in _ORIGIN_AFTER)
            word.in_name = word.in_name or _is_an_age(words, at) or goes_on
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
    if _leads_to_an_origin(words, gap):
        return False
    may_be_source = words[gap[0] - 1].weight or words[gap[-1] + 1].weight == 2
    return (
        len(gap) < 3
        and texts <= {BRIDGED, *_PARTICLES, *([] if may_be_source else _PARTICLES_OR_SOURCES)}
        and (len(gap) == 1 or BRIDGED not in texts)
    )


def _leads_to_an_origin(words: list[Word], gap: list[int]) -> bool:
    """As in "Barolo di Brezza" and "Vajra da Eataly", but not in "Morgon Côte du Py"."""
    joint, after = words[gap[0]].text, words[gap[-1] + 1]
    before = list(takewhile(lambda word: word.in_name, reversed(words[: gap[0]])))
    if joint == BRIDGED:
        return bool(ELIDED.match(after.text))
    if joint in _ORIGIN_AFTER and producers.is_a_shop(after.text):
        return True
    if joint == "la" or joint not in KINDS["maker"] or not any(word.weight == 2 for word in before):
        return False
    following = text_of(words, range(gap[-1] + 1, min(gap[-1] + 4, len(words))))
    has_a_later_maker = any(
        one.text == BRIDGED and other.text in KINDS["maker"] for one, other in pairwise(words[gap[-1] :])
    )
    if has_a_later_maker or regions.estates().get(" ".join(word.text for word in reversed(before))):
        return False
    if after.is_unknown:
        # A grape is followed by its place: "Lambrusco di Sorbara".
        is_complete = before[0].weight == 2 and not grapes.named(before[0].text)
        return is_complete or producers.is_an_opening(after.text)
    return bool(producers.winery_in(following, ()))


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
    if run is None:
        beside = (at + step for at, word in enumerate(words) if word.text == BRIDGED for step in (1, -1))
        if (anchor := next((at for at in beside if _may_belong(words, at)), None)) is None:
            return None
        run = range(anchor, anchor + 1)
    start, stop = run.start, run.stop
    while _may_belong(words, start - 1):
        start -= 1
    while _may_belong(words, stop):
        stop += 1
    return range(start, stop)


def _uncapitalised_after(words: list[Word], name: range) -> range | None:
    """The last two words of "morgon 2021 de jean foillard"."""
    start = name.stop
    while start < len(words) and words[start].text in {BRIDGED, "from", "da", "vom", *KINDS["maker"]}:
        start += 1
    stop = start
    while _may_belong(words, stop) or (
        start < stop < len(words) and words[stop].text in _PARTICLES and _may_belong(words, stop + 1)
    ):
        stop += 1
    return range(start, stop) or None


def _may_belong(words: list[Word], at: int) -> bool:
    if not 0 <= at < len(words):
        return False
    word = words[at]
    is_prose = word.is_small or numerals.value(word.text) is not None or word.is_like_a_verb
    return word.text[0].isalpha() and (word.weight == 2 or not is_prose)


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


def _take_aside(fields: dict[str, Any], words: list[Word], run: range) -> bool:
    """A run apart from the name: a place, the shop or the rest of the name."""
    text = text_of(words, run)
    lead = _lead(words, run)
    is_listed = not lead[:1].isalpha()
    if (place := regions.named(text)) and (is_listed or lead in ("from", "aus")):
        fields["region" if place.parent else "country"] = place.name
    elif lead in _SHOP_AFTER or (lead in _ORIGIN_AFTER and producers.is_a_shop(text)):
        fields["merchant"] = text
    elif is_listed and wine_signs(text) and not (len(run) == 1 and _opens_like_a_verb(words[run.start])):
        fields["name"] = f"{fields['name']} {text}"[:200]
    else:
        return False
    return True


def _opens_like_a_verb(word: Word) -> bool:
    return word.opens_sentence and word.weight < 2 and word.is_like_a_verb


def _leftover(words: list[Word], used: set[int]) -> list[str]:
    return [
        word.text
        for at, word in enumerate(words)
        if at not in used and word.text[0].isalnum() and not word.is_small
    ]
