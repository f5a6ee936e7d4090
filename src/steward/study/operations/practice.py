"""Tests, reviews and weak topics."""

from datetime import datetime
from typing import Annotated

from pydantic import Field, StringConstraints
from sqlalchemy import func, select

from steward.core import clock
from steward.core.calls import paging
from steward.core.calls.call import Call
from steward.core.calls.models import Remark, Result
from steward.core.calls.operation import Operation
from steward.study.items.checks import LONGEST_ANSWER, LONGEST_QUESTION
from steward.study.items.citations import Locator
from steward.study.line.commands import MAX_ITEMS
from steward.study.operations.arguments import CardId, Category, ResultId
from steward.study.operations.materials import Deleted
from steward.study.practice import attempts, deck, history, scoring
from steward.study.practice.attempts import WeakTopic
from steward.study.practice.scoring import LETTERS, Score
from steward.study.results import Flashcard, Source
from steward.study.tables import cards

Limit = Annotated[int, Field(ge=1, le=100, description="At most this many.")]


class OpenQuestion(Result):
    number: int
    question: str
    options: dict[str, str]


class BlankTest(Result):
    id: str
    title: str
    questions: list[OpenQuestion]
    notes: list[Remark]


class DueCard(Flashcard):
    source: Source
    generated_by: str
    is_new: bool


class Due(Result):
    cards: list[DueCard]
    due: int
    total: int
    next_due_at: datetime | None


class Reviewed(Result):
    id: str
    due_at: datetime


class WeakTopics(Result):
    topics: list[WeakTopic]


class Cleared(Result):
    cleared: int


def take_test(
    call: Call,
    id: Annotated[str | None, Field(max_length=100, description="Default: the latest test.")] = None,
) -> BlankTest:
    """Get a saved test without its answers. Put the questions to the user, then call score_test."""
    test = history.get(call.tx, id) if id else history.latest(call.tx, ["utworz", "quiz"])
    questions = [
        OpenQuestion(
            number=number,
            question=each.data.question,
            options={
                letter: answer.option for letter, answer in zip(LETTERS, each.data.answers, strict=False)
            },
        )
        for number, each in enumerate(scoring.questions_of(test), 1)
    ]
    return BlankTest(id=str(test.id), title=test.title, questions=questions, notes=test.notes)


def score_test(
    call: Call,
    id: ResultId,
    answers: Annotated[
        list[Annotated[str, Field(max_length=LONGEST_ANSWER)]],
        Field(
            max_length=MAX_ITEMS, description='The user\'s letter for each question, in order; "" skips one.'
        ),
    ],
) -> Score:
    """Mark the user's answers. Each miss comes with the page and the quote to learn from."""
    return scoring.score(call.tx, history.get(call.tx, id), answers)


def due_cards(call: Call, category: Category = None, limit: Limit = 20) -> Due:
    """Get the due flashcards. Ask one, hear the user's answer, show the back, then call review_card."""
    chosen, is_due = deck.in_category(call.tx, category), cards.c.due_at <= clock.now()
    # What was learnt and is fading comes before what is new.
    order = cards.c.memory.is_(None), cards.c.due_at, cards.c.id
    locator = Locator(call.tx)
    due = [
        DueCard(
            **vars(deck.flashcard(row)),
            source=locator.follow(Source(**row.source)),
            generated_by=row.generated_by,
            is_new=not row.memory,
        )
        for row in call.tx.all(select(cards).where(chosen, is_due).order_by(*order).limit(limit))
    ]
    counting = select(func.count()).select_from(cards).where(chosen)
    return Due(
        cards=paging.fitting(due),
        due=call.tx.scalar(counting.where(is_due)),
        total=call.tx.scalar(counting),
        next_due_at=call.tx.scalar(select(func.min(cards.c.due_at)).where(chosen, ~is_due)),
    )


def review_card(
    call: Call,
    id: CardId,
    rating: Annotated[deck.Rating, Field(description="`again` if the user missed it.")],
) -> Reviewed:
    """Record how well the user recalled a card. FSRS sets when it is next due."""
    return Reviewed(id=id, due_at=deck.review(call.tx, id, rating))


def weak_topics(call: Call, limit: Limit = 10) -> WeakTopics:
    """See what the user gets wrong in tests and cards, weakest first, with the pages to reread."""
    return WeakTopics(topics=attempts.weak_topics(call.tx)[:limit])


def clear_weak_topics(call: Call, id: Annotated[str | None, Field(max_length=100)] = None) -> Cleared:
    """Forget the misses of one weak topic, or of all. Cards keep their schedules."""
    return Cleared(cleared=attempts.clear(call.tx, id))


def edit_card(
    call: Call,
    id: CardId,
    questionText: Annotated[str, StringConstraints(strip_whitespace=True, max_length=LONGEST_QUESTION)] = "",
    answerText: Annotated[str, StringConstraints(strip_whitespace=True, max_length=LONGEST_ANSWER)] = "",
) -> Flashcard:
    """Change a card's front or back. Its id and schedule stay."""
    return deck.flashcard(deck.edit(call.tx, id, questionText, answerText))


def delete_card(call: Call, id: CardId) -> Deleted:
    """Take a card out of the deck."""
    deck.remove(call.tx, [deck.get(call.tx, id).id])
    return Deleted(deleted=id)


OPERATIONS = [
    Operation(take_test, "reads", "Take a test"),
    Operation(score_test, "adds", "Score a test", replayable=True),
    Operation(due_cards, "reads", "Due cards"),
    Operation(review_card, "adds", "Review a card", replayable=True),
    Operation(weak_topics, "reads", "Weak topics"),
    Operation(clear_weak_topics, "changes", idempotent=True),
    Operation(edit_card, "changes", idempotent=True),
    Operation(delete_card, "changes", idempotent=True),
]
