"""What a page's layout pairs up: a glossary's entries, labelled values, and the cells of a table's row."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from steward.core.text import fold
from steward.study.documents.formats import stem_of
from steward.study.documents.language import roots
from steward.study.documents.tables import SEPARATOR
from steward.study.generation.rules.definitions import ASK_FOR_TERM
from steward.study.generation.rules.facts import BULLET, ENTRY, PLAINLY_MARKED, Fact, Sentence, leans, plain
from steward.study.generation.rules.terms import ASIDE, TERM, is_a_meaning, is_a_term
from steward.study.items.quotes import LONGEST_QUOTE

Pairs = list[tuple[str, str]]
"""A row's cells: each column's title and its value, or only the text where the column has no title."""

FEWEST_CLUES = 3
FEWEST_HEADWORDS = 5
LONGEST_SUBJECT, LONGEST_VALUE, LONGEST_ENTRY = 60, 160, 800

_ENTRY = re.compile(rf"{TERM}{ASIDE}(?P<mark> [–—-] |—|: )(?P<meaning>.+?)[.;,]?")
_NAME = re.compile(rf"{TERM}{ASIDE}:?")
_FIGURE = re.compile(r"(?:[<>≤≥~] ?|ok\. |około |about )?\d[\d.,–/ -]*(?:%|°|[^\W\d_]+\b)")


def entries(sentences: Sequence[Sentence]) -> Iterator[Fact]:
    """Of one file's sentences."""
    found = [
        (each, entry)
        for each in sentences
        if (entry := _ENTRY.fullmatch(each.text))
        and _opens_a_line(each)
        and is_a_term(entry["term"], each.language)
    ]
    labels = Counter(fold(entry["term"]) for _, entry in found)
    neighbours = Counter(each.position for each, _ in found)
    lines = Counter(each.text for each, _ in found)
    for sentence, entry in found:
        term, meaning = entry["term"], entry["meaning"]
        # The very same line under many headings is a running head.
        if lines[sentence.text] > 2 or leans(meaning, sentence.language) or roots(term) <= roots(meaning):
            continue
        if labels[fold(term)] > 1 or _FIGURE.match(meaning):
            # "Dose: 5 mg" defines nothing. It says something of what is named above it.
            subject = _subject_above(sentence)
            if subject and len(meaning) <= LONGEST_VALUE and not roots(meaning) <= roots(subject):
                yield Fact(sentence, f"{subject}: {term}", meaning, fold(term), 2, is_a_value=True)
        elif term in sentence.bold:
            yield from _defined(sentence, term, meaning, PLAINLY_MARKED)
        elif neighbours[sentence.position] > 1:
            yield from _defined(sentence, term, meaning, 2.5 if neighbours[sentence.position] > 2 else 1.5)
        elif entry["mark"] != ": " and (
            BULLET.match(sentence.quote) or sentence.quote == sentence.passage.text
        ):
            yield from _defined(sentence, term, meaning, 1)
    yield from _on_two_lines(sentences)
    yield from _under_headings(sentences)


def _under_headings(sentences: Sequence[Sentence]) -> Iterator[Fact]:
    """A file in which most headings are terms, each over a little prose, is a glossary."""
    openers = [each for each in sentences if each.passage.text.startswith(each.quote)]
    named = [
        (each, found["term"])
        for each in openers
        if (found := _NAME.fullmatch(each.topic))
        and len(each.passage.text) <= LONGEST_ENTRY
        and _is_prose(each)
    ]
    if len({term for _, term in named}) >= max(FEWEST_HEADWORDS, len(openers) / 2):
        for sentence, term in named:
            if (
                is_a_term(term, sentence.language)
                and sentence.stands_alone
                and not roots(term) <= roots(sentence.text)
            ):
                yield from _defined(sentence, term, sentence.text.rstrip("."), PLAINLY_MARKED)


def _on_two_lines(sentences: Sequence[Sentence]) -> Iterator[Fact]:
    """A line that is only a term, in bold or above a colon, and its meaning on the next."""
    for name, below in pairwise(sentences):
        is_marked = name.bold or below.text.startswith(": ")
        if not (is_marked and name.passage is below.passage and (found := _NAME.fullmatch(name.text))):
            continue
        both = re.search(
            rf"(?m)^\s*({re.escape(name.quote)}\s*\n\s*{re.escape(below.quote)})", name.passage.text
        )
        meaning = below.text.removeprefix(": ").rstrip(".;,")
        is_an_item = _ENTRY.fullmatch(below.text) or BULLET.match(below.quote) or below.bold
        if (
            both
            and is_a_term(found["term"], name.language)
            and not (is_an_item or leans(meaning, name.language))
        ):
            yield from _defined(replace(name, quote=both[1]), found["term"], meaning, PLAINLY_MARKED)


def cells(rows: Sequence[Sentence]) -> Iterator[Fact]:
    """Of one file's rows. A subject that heads several, as a merged cell does, has no one right answer."""
    paired = {(row.topic, row.quote): (row, _pairs(row)) for row in rows}.values()
    uses = Counter(place for row, pairs in paired for place in _places(row, pairs))
    for row, pairs in paired:
        if len(row.quote) <= LONGEST_QUOTE and all(uses[place] == 1 for place in _places(row, pairs)):
            yield from _row_facts(row, pairs)


def _pairs(row: Sentence) -> Pairs:
    """A row is about its first cell, unless that only numbers it."""
    pairs = [plain(cell).partition(": ")[::2] for cell in row.quote.split(SEPARATOR)]
    return pairs[1:] if re.fullmatch(r"\d+\.?", pairs[0][1]) else pairs


def _places(row: Sentence, pairs: Pairs) -> set[object]:
    """Its subject, with each column that says something of it."""
    return {(row.topic, pairs[0], title if value else "") for title, value in pairs[1:]}


def _row_facts(row: Sentence, pairs: Pairs) -> Iterator[Fact]:
    if len(pairs) == 2 and not (pairs[0][1] or pairs[1][1]):
        if _NAME.fullmatch(pairs[0][0]) and not leans(pairs[1][0], row.language):
            yield from _defined(row, pairs[0][0], pairs[1][0], PLAINLY_MARKED)
        return
    title, subject = pairs[0]
    if len(pairs) == 2 and roots(title) & roots(pairs[1][0]):
        return  # Two lists side by side, whose rows pair nothing.
    # A short one, such as "II", needs its column's title.
    name = subject if len(subject) > 4 else f"{title} {subject}".strip()
    if len(name) > LONGEST_SUBJECT or not re.match(r"[^\W\d_]", subject or title):
        return
    for column, value in pairs[1:]:
        is_readable = roots(value) and len(value) <= LONGEST_VALUE and not leans(value, row.language)
        if is_readable and not roots(value) <= roots(name):
            stem = row.in_context(f"{name} — {column}", value)
            yield Fact(row, f"{stem}?", value, fold(f"{row.topic} {title} {column}"), 2.5, is_a_value=True)


def _defined(sentence: Sentence, term: str, meaning: str, merit: float) -> Iterator[Fact]:
    if (
        is_a_meaning(meaning, sentence.language)
        and len(roots(meaning) - roots(f"{term} {sentence.topic}")) >= FEWEST_CLUES
    ):
        named = re.match(re.escape(term) + ASIDE, sentence.text)
        stem = ASK_FOR_TERM[sentence.language].format(meaning)
        yield Fact(
            sentence, stem, term, ENTRY, merit, (sentence.in_context(named[0] if named else term), meaning)
        )


def _is_prose(opener: Sentence) -> bool:
    """And not the first point of a list."""
    paragraph = opener.passage.text.partition("\n\n")[0]
    return not BULLET.match(opener.quote) and (opener.is_whole or paragraph == opener.quote)


def _opens_a_line(sentence: Sentence) -> bool:
    return not sentence.passage.text.partition(sentence.quote)[0].rpartition("\n")[2].strip()


def _subject_above(sentence: Sentence) -> str:
    """The nearest line that is only a name, or else the heading, or else the file's name."""
    above = sentence.passage.text.partition(sentence.quote)[0].splitlines()
    names = (name for line in reversed(above) if re.fullmatch(TERM, name := line.strip("*_-• :")))
    return next(names, sentence.topic or stem_of((sentence.passage.file or "").rpartition("/")[2]))
