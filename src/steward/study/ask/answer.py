"""Answering a question from the materials, with sources."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from pydantic import Field

from steward.core.ai.language_model import LanguageModel, estimate_tokens
from steward.core.calls.call import Call
from steward.core.calls.models import Input
from steward.core.calls.runtime import Runtime
from steward.core.i18n.messages import _, by_audience, joined
from steward.core.i18n.translation import Reader
from steward.core.storage.database import Transaction
from steward.core.text import fold
from steward.study.documents.language import NAMES, Language, detect, is_a_form_of, roots, sentences, words
from steward.study.documents.tables import subject_of
from steward.study.generation.llm import budget, prompts
from steward.study.items.quotes import best_quote, support_for
from steward.study.library import contents
from steward.study.library.catalogue import Selection
from steward.study.library.contents import Passage
from steward.study.results import Citation, Source, Usage

MESSAGES_OF_CONTEXT = 3
MOST_PASSAGES = 8
PASSAGES_SHOWN = 3
FILES_COMPARED = 4
EXTRACT_CHARACTERS = 500
SURE = 0.7

NOT_IN_MATERIALS = _("Your materials do not seem to hold the answer to this.")
_UNSURE = _("Your materials may not hold the answer. These passages come closest:")
_MODEL_FOUND_NONE = _("The model found no answer, but this passage matches the question well: [1]")
_POINT = re.compile(r"\s*(?:[^\w\s]|\w{1,2}[.)]) ")
_CITATION = re.compile(r" ?\[(\d{1,3}(?:, ?\d{1,3})*)\]")


class Message(Input):
    role: Literal["user", "assistant"] = Field(description="Who wrote it.")
    content: str = Field(max_length=20_000, description="What it said.")


@dataclass(frozen=True)
class Retrieved:
    relevant: list[Passage]
    others: list[Passage]
    """Weaker matches, which a model or an assistant may yet find the answer in."""
    first: Passage | None
    """What search ranks first, however weak the match."""
    is_sure: bool
    language: Language
    """Of the question, or else of the nearest passage."""

    @property
    def nearest(self) -> list[Passage]:
        return [*self.relevant, *self.others]


@dataclass(frozen=True)
class Answer:
    text: str
    sources: list[Citation] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)
    """Empty if no passage clearly holds the answer."""
    usage: Usage | None = None
    is_cut: bool = False


def retrieve(
    tx: Transaction, runtime: Runtime, question: str, within: Sequence[Selection], earlier: Sequence[Message]
) -> Retrieved:
    from steward.study.search.retrieval import search

    found = search(tx, runtime, question, within, MOST_PASSAGES)
    language = detect(question)
    asked_before = [message.content for message in earlier if message.role == "user"]
    # "And what does it do?" says too little to be looked up alone.
    if asked_before and len(roots(question)) <= 1 + (not found.relevant):
        question = f"{question} {asked_before[-1]}"
        found = search(tx, runtime, question, within, MOST_PASSAGES)
    best = found.hits[0].score if found.hits else 0
    relevant = [hit.passage for hit in found.hits if hit.is_relevant and hit.score >= 0.6 * best]
    if 1 < len(within) <= FILES_COMPARED:
        # A comparison needs something from each file, though no passage holds all of its words.
        firsts = [hit for each in within for hit in search(tx, runtime, question, [each], 1).hits]
        if relevant or sum(hit.coverage for hit in firsts) >= 0.8:
            relevant = [hit.passage for hit in firsts if hit.score >= best / 4] + relevant
    relevant = _without_other_rows(question, list(dict.fromkeys(relevant)))[:MOST_PASSAGES]
    others = [hit.passage for hit in found.hits]
    if within and sum(each.last - each.first + 1 for each in within) <= 3:
        others += contents.passages_in(tx, within)
    is_sure = any(max(hit.coverage, hit.similarity) >= SURE for hit in found.hits)
    if relevant and (subject := subject_of(relevant[0].text)):
        # Every row has the columns' titles, so these alone do not show that it is the right one.
        is_sure &= bool(roots(subject) & roots(question))
    others = [each for each in dict.fromkeys(others) if each not in relevant]
    nearest = next((each.text for each in (*relevant, *others)), "")
    first = found.hits[0].passage if found.hits else None
    return Retrieved(relevant, others, first, is_sure, language or detect(nearest) or "en")


def by_rules(question: str, found: Retrieved, most_sources: int) -> Answer:
    """The best passages, each from its most telling sentence on. The others are only cited."""
    passages = found.relevant[:most_sources] or ([found.first] if found.first else [])
    if not passages:
        return Answer(_in_reply(NOT_IN_MATERIALS, found.language))
    sources = [best_quote(question, passage) for passage in passages]
    extracts = [
        f"{_extract(*pair)} [{number}]" for number, pair in enumerate(zip(passages, sources, strict=True), 1)
    ]
    text = "\n\n".join(extracts[:PASSAGES_SHOWN])
    if not (found.is_sure and found.relevant):
        text = joined(_in_reply(_UNSURE, found.language), text, separator="\n\n")
    return Answer(text, _citations(dict(enumerate(sources, 1))), found.relevant)


async def by_model(
    call: Call, model: LanguageModel, question: str, found: Retrieved, earlier: Sequence[Message]
) -> Answer:
    room = budget.material_tokens(model)
    said = [f"{each.role}: {budget.within(each.content, room // 16)}" for each in earlier]
    asking = "\n".join([*said, f"Question: {budget.within(question, room // 4)}"])
    shown = budget.packed(found.nearest, room - estimate_tokens(asking))[0]
    reply = await model.write(
        prompts.ANSWER.format(language=NAMES[found.language]),
        f"{budget.numbered(shown)}\n\n{asking}",
        on_text=_unless_no_answer(call.stream),
        max_tokens=budget.reply_tokens(model),
    )
    usage = Usage(input_tokens=reply.input_tokens, output_tokens=reply.output_tokens)
    text = reply.value.strip()
    if not text or prompts.NO_ANSWER in text:
        if not found.is_sure:
            return Answer(_in_reply(NOT_IN_MATERIALS, found.language), usage=usage)
        closest = {1: best_quote(question, found.nearest[0])}
        return Answer(_in_reply(_MODEL_FOUND_NONE, found.language), _citations(closest), usage=usage)
    cited = _cited(text, shown)
    # A number that points at no passage is dropped, so that the answer never cites what is not there.
    text = _CITATION.sub(lambda mark: "".join(f" [{n}]" for n in _numbers(mark[1]) if n in cited), text)
    supports = (support_for(sentence, shown) for sentence in sentences(text))
    sources = cited or dict(enumerate({each.quote: each for each in supports if each}.values(), 1))
    passages = [shown[number - 1] for number in cited] + found.relevant
    text = text.strip()
    if reply.is_cut:
        text = joined(text, _in_reply(prompts.CUT_SHORT, found.language), separator="\n\n")
    return Answer(text, _citations(sources), list(dict.fromkeys(passages)) or shown, usage, reply.is_cut)


def _without_other_rows(question: str, passages: list[Passage]) -> list[Passage]:
    """If the question names what some rows are about, the rest of the rows are not its answer."""
    asked = set(words(fold(question)))
    named = {
        passage: sum(any(is_a_form_of(word, each) for each in asked) for word in words(fold(subject)))
        for passage in passages
        if (subject := subject_of(passage.text))
    }
    most = max(named.values(), default=0)
    return [passage for passage in passages if named.get(passage, most) == most]


def _in_reply(remark: str, language: Language) -> str:
    """A page has a language of its own. Any other caller is answered in the question's."""
    return by_audience(Reader(language=language).say(remark), page=remark)


def _citations(sources: dict[int, Source]) -> list[Citation]:
    return [Citation(**vars(source), number=number) for number, source in sorted(sources.items())]


def _extract(passage: Passage, source: Source) -> str:
    """As it stands in the passage, so that a list stays a list."""
    if source.quote == passage.text:
        return source.quote
    start = passage.text.index(source.quote)
    rest, end = passage.text[start:], 0
    for sentence in sentences(rest):
        if end and end + len(sentence) > EXTRACT_CHARACTERS:
            break
        end = rest.index(sentence, end) + len(sentence)
    return _lead_in(passage.text[:start]) + rest[: min(end, 2 * EXTRACT_CHARACTERS)]


def _lead_in(before: str) -> str:
    """From the line that opens the list, if this ends inside one: "Never:" turns each point around."""
    lines = before.split("\n")
    for place in reversed(range(len(lines) - 1)):
        line = lines[place].rstrip("*_ ")
        if line.endswith(":"):
            return "\n".join(lines[place:])
        if line.endswith((".", "?", "!")) and not _POINT.match(line):
            break
    return ""


def _cited(text: str, shown: Sequence[Passage]) -> dict[int, Source]:
    """By the number that the model used, the sentence of that passage that is closest to its claims."""
    claims: dict[int, str] = {}
    start, claim = 0, ""
    for mark in _CITATION.finditer(text):
        claim = text[start : mark.start()].strip() or claim
        start = mark.end()
        for number in _numbers(mark[1]):
            if 1 <= number <= len(shown):
                claims[number] = f"{claims.get(number, '')} {claim}"
    return {number: best_quote(claim, shown[number - 1]) for number, claim in claims.items()}


def _numbers(listing: str) -> list[int]:
    return [int(number) for number in listing.split(",")]


def _unless_no_answer(send: Callable[[str], None]) -> Callable[[str], None]:
    """Holds the start of the reply back for as long as it could be the word for "not in the passages"."""
    start: str | None = ""

    def on_text(piece: str) -> None:
        nonlocal start
        if start is None:
            send(piece)
        elif not prompts.NO_ANSWER.startswith((start := start + piece).lstrip()[: len(prompts.NO_ANSWER)]):
            send(start)
            start = None

    return on_text
