"""What a command works on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from steward.core.calls.runtime import Runtime
from steward.core.errors import StewardError
from steward.core.i18n.messages import _, joined
from steward.core.storage.database import Transaction
from steward.core.text import clip, fold
from steward.study.documents import plain
from steward.study.documents.document import split_into_chunks, tidy
from steward.study.documents.language import FUNCTION_WORDS, Language, detect, sentences, word_set, words
from steward.study.library import contents
from steward.study.library.catalogue import Catalogue, Selection
from steward.study.library.contents import Passage

T = TypeVar("T")

PASSAGES_ON_A_TOPIC = 12
LONGEST_TOPIC_WORDS = 12
LONGEST_TITLE = 80

_OVERVIEW = word_set("""
    all file important key lecture lectures main material materials most notes overview points review summary
    glowne kluczowe materialu najwazniejsze notatek notatki plik pliku podsumowanie podsumuj punkty rzeczy
    streszczenie wszystko wyklad wykladu wykladzie zagadnienia
""")
_ASKS_FOR_A_MEANING = re.compile(
    r"what (is|are) (an? |\w+$)|define |(co to|co oznacza|czym jest|czym sa|zdefiniuj) "
)


@dataclass(frozen=True)
class Scope:
    title: str
    language: Language
    """The user's."""
    passages: list[Passage]
    text: str | None = None
    """The answer that the passages support, or the text that they were cut from."""
    selections: list[Selection] = field(default_factory=list)
    """Set where the passages are all of these."""

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(passage.file for passage in self.passages if passage.file))

    def covered_by(self, used: Sequence[Passage]) -> str:
        """Which pages those passages are from, in words."""
        whole = {each.material.file: each for each in self.selections if set(used) >= set(self.passages)}
        parts = []
        for file in dict.fromkeys(passage.file for passage in used if passage.file):
            numbers = [passage.page for passage in used if passage.file == file and passage.page]
            pages = range(whole[file].first, whole[file].last + 1) if file in whole else []
            listed = contents.page_ranges([*numbers, *pages])
            one, several = (
                _("{file}, page {page}", file=file, page=listed),
                _("{file}, pages {pages}", file=file, pages=listed),
            )
            parts.append(one if listed.isdigit() else several)
        return joined(*parts, separator="; ") or _("the text given")


def asks_for_an_overview(question: str) -> bool:
    """As "summarize key points" does, or no words at all."""
    asked = words(fold(question))
    subject = set(asked) - FUNCTION_WORDS
    return not subject or (subject <= _OVERVIEW and not _ASKS_FOR_A_MEANING.match(" ".join(asked)))


def of_files(tx: Transaction, selections: list[Selection], language: Language | None = None) -> Scope:
    passages = contents.passages_in(tx, selections)
    if not passages:
        raise StewardError("NOT_FOUND", _("Those pages hold no text."), _("Choose others."))
    title = clip(", ".join(dict.fromkeys(each.material.file for each in selections)), LONGEST_TITLE)
    return Scope(title, language or selections[0].material.language, passages, selections=selections)


def of_text(text: str) -> Scope:
    name = _("The text")
    chunks = split_into_chunks(name, plain.read_pages(name, tidy(text).replace("\r\n", "\n")))
    if not chunks:
        raise StewardError(
            "VALIDATION_ERROR", _("There is nothing to work on."), _("Give a text, a topic or an @file.")
        )
    passages = [
        Passage(chunk.text, heading=chunk.headings[-1] if chunk.headings else None) for chunk in chunks
    ]
    return Scope(clip(" ".join(text[:500].split()), LONGEST_TITLE), detect(text) or "en", passages, text)


def of_context(
    tx: Transaction, runtime: Runtime, known: Catalogue, context: str, *, literal: bool = False
) -> Scope:
    """@files, a topic to look up, or the very text. If `literal`, words alone are never a topic."""
    from steward.study.line import parser
    from steward.study.search.retrieval import search

    parsed = parser.parse(context, known, with_commands=False)
    topic, language = parsed.question, detect(parsed.question)
    if parsed.selections and asks_for_an_overview(topic):
        return of_files(tx, parsed.selections, language)
    is_prose = len(words(topic)) > LONGEST_TOPIC_WORDS or len(sentences(topic)) > 1 or topic.endswith(".")
    if not parsed.selections and (literal or is_prose or not topic):
        return of_text(context)
    if not (found := search(tx, runtime, topic, parsed.selections, PASSAGES_ON_A_TOPIC).relevant):
        raise StewardError(
            "NOT_FOUND",
            _("No passage is clearly about {topic!r}.", topic=clip(topic, 60)),
            _("Try other words, or only an @file."),
        )
    found.sort(key=lambda passage: (passage.file, passage.page))
    return Scope(clip(topic, LONGEST_TITLE), language or detect(found[0].text) or "en", found)


def evenly(items: Sequence[T], count: int, offset: float = 0.5) -> list[T]:
    """One from each of `count` equal stretches, `offset` of the way through it."""
    if len(items) <= count:
        return list(items)
    return [items[int((place + offset) * len(items) / count)] for place in range(count)]
