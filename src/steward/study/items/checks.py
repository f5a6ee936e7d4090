"""The checks that every question and card passes, whoever wrote it."""

import random
import re
import uuid
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

from steward.core import clock
from steward.core.i18n.messages import _
from steward.core.text import clip, fold
from steward.study.documents.language import detect, roots, words
from steward.study.items import flaws
from steward.study.items.quantities import contradicts, is_worked_out
from steward.study.items.quotes import FEWEST_WORDS, LONGEST_QUOTE
from steward.study.line.commands import Command
from steward.study.results import (
    Evidence,
    Flashcard,
    Generated,
    Meta,
    Option,
    Question,
    QuestionData,
    Rejected,
    Source,
)

# Wolfmed's importer takes no more.
LONGEST_QUESTION, LONGEST_ANSWER, MOST_OPTIONS = 650, 500, 5
MOST_REJECTIONS_KEPT = 50


@dataclass(frozen=True)
class Draft:
    """A question or a card as its author wrote it. A card has no wrong options."""

    question: str
    options: Sequence[tuple[str, bool]]
    quote: str
    explanation: str = ""
    has_several_keys: bool = False

    @classmethod
    def of(cls, question: str, key: str, wrong: Sequence[str], quote: str) -> "Draft":
        return cls(question, [(key, True), *((option, False) for option in wrong)], quote)


def admit(
    generated: Generated, command: Command, draft: Draft, find: Callable[[str], Source | None]
) -> Evidence | None:
    """Add the draft to the test or the deck, or else to what was rejected."""
    question = draft.question.strip()
    options = [Option(option=text.strip(), isCorrect=right) for text, right in draft.options]
    data = QuestionData(question=question, answers=options)
    source = find(draft.quote)
    reason = _malformed(data, draft, is_card=generated.flashcards is not None) or _repeated(generated, data)
    if (reason := reason or _unsupported(data, draft.quote, source)) or source is None:
        rejected = Rejected(question=clip(question, 120), reason=reason or "")
        generated.rejected = [*(generated.rejected or []), rejected][-MOST_REJECTIONS_KEPT:]
        return None
    evidence = Evidence(**vars(source), id=str(uuid.uuid4()), explanation=draft.explanation.strip() or None)
    if contradicts(source.quote, data.key, question):
        evidence.flags = [flaws.WORKED_OUT]
    generated.evidence.append(evidence)
    if generated.flashcards is not None:
        generated.flashcards.append(
            Flashcard(id=str(evidence.id), questionText=question, answerText=data.key)
        )
    elif generated.questions is not None:
        wrong = [each.option for each in options if not each.isCorrect]
        evidence.flags += [
            *flaws.doubts(question, data.key, wrong, source.quote),
            *flaws.flaws(question, min(data.keys, key=len), wrong),
        ]
        if not flaws.depends_on_order([], draft.explanation):
            data.answers = arranged(options, generated.questions)
        category = command.category or source.category
        generated.questions.append(question_of(str(evidence.id), data, category, clock.now(), command.course))
    return evidence


def question_of(
    question_id: str, data: QuestionData, category: str, created_at: datetime, course: str | None = None
) -> Question:
    meta = Meta(course=course or category.partition("/")[0], category=category.rpartition("/")[2])
    return Question(id=question_id, meta=meta, data=data, createdAt=f"{created_at:%Y-%m-%d %H:%M:%S.%f}")


def comparable(text: str) -> str:
    """Signs stay, since "pH < 7" is not "pH > 7"."""
    return re.sub(r"\s+", "", fold(text)).strip(".?!:;,")


def _malformed(data: QuestionData, draft: Draft, is_card: bool) -> str | None:
    texts = [answer.option for answer in data.answers]
    if not data.question or not all(texts):
        return _("The question or an answer is empty.")
    if len(data.question) > LONGEST_QUESTION or any(len(text) > LONGEST_ANSWER for text in texts):
        return _(
            "A question may have {question} characters, and an answer {answer}.",
            question=LONGEST_QUESTION,
            answer=LONGEST_ANSWER,
        )
    if is_card:
        return (
            _("The answer repeats the question.")
            if comparable(texts[0]) == comparable(data.question)
            else None
        )
    if not 2 <= len(texts) <= MOST_OPTIONS:
        return _("It needs 2 to {most} options, and has {number}.", most=MOST_OPTIONS, number=len(texts))
    right = len(data.keys)
    if right != 1 and not (draft.has_several_keys and 1 < right < len(texts)):
        return _("Exactly one answer must be right, and {number} are.", number=right)
    if len(set(map(comparable, texts))) < len(texts):
        return _("Two options are the same.")
    return None


def _repeated(generated: Generated, data: QuestionData) -> str | None:
    earlier = [(each.data.question, each.data.key) for each in generated.questions or []]
    earlier += [(each.questionText, each.answerText) for each in generated.flashcards or []]
    for question, key in earlier:
        is_reworded = comparable(key) == comparable(data.key) and roots(question) == roots(data.question)
        if is_reworded or comparable(question) == comparable(data.question):
            return _("It repeats an earlier question.")
    return None


def _unsupported(data: QuestionData, quote: str, source: Source | None) -> str | None:
    if len(words(quote)) < FEWEST_WORDS or len(quote) > LONGEST_QUOTE:
        return _(
            "The quote must have at least {fewest} words and at most {most} characters.",
            fewest=FEWEST_WORDS,
            most=LONGEST_QUOTE,
        )
    if source is None:
        return _("The quote is not in the source. Copy a sentence word for word.")
    if contradicts(quote, data.key, data.question) and not is_worked_out(quote, data.key, data.question):
        return _(
            "The quote gives another number or unit than the answer. Correct it, or quote what states it."
        )
    claim = f"{data.question} {data.key}"
    # A Polish question on an English page shares no words with it.
    is_translated = {detect(claim), detect(quote)} == {"pl", "en"}
    if not is_translated and not roots(claim) & roots(f"{quote} {source.heading or ''}"):
        return _("The quote has nothing in common with the question or its answer.")
    return None


def arranged(options: list[Option], earlier: Sequence[Question]) -> list[Option]:
    """The right answer goes where the test has had it least. "All of the above" stays last."""
    if any(flaws.names_other_options(each.option) for each in options):
        return options
    last = [each for each in options if flaws.is_catch_all(each.option)]
    free = [each for each in options if each not in last]
    random.shuffle(free)
    if key := next((each for each in free if each.isCorrect), None):
        used = Counter([answer.isCorrect for answer in each.data.answers].index(True) for each in earlier)
        # A long test gets some slack, or every fourth answer could be worked out from the three before it.
        most = min(used[place] for place in range(len(free))) + len(earlier) // 12
        place = random.choice([place for place in range(len(free)) if used[place] <= most])
        free.remove(key)
        free.insert(place, key)
    return free + last
