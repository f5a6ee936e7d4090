"""Taking tests, and the weak topics that they show."""

from datetime import datetime, timedelta
from typing import Annotated

from pydantic import Field

from steward.core.calls import paging
from steward.core.calls.call import Call
from steward.core.calls.models import Omissible, Remark, Result
from steward.core.calls.operation import Operation
from steward.study.banks.entries import LONGEST_TEXT
from steward.study.operations.arguments import Limit, ResultId
from steward.study.practice import attempts, history, scoring
from steward.study.practice.attempts import WeakTopic
from steward.study.practice.scoring import LETTERS, MOST_QUESTIONS, Score
from steward.study.results import Drawn, PictureIds


class OpenQuestion(Result):
    number: int
    question: str
    options: dict[str, str]
    multiple: Omissible[bool] = None
    """Several options are right."""
    pictures: PictureIds


class BlankTest(Result):
    id: str
    title: str
    questions: list[OpenQuestion]
    notes: list[Remark]
    drawn: Omissible[Drawn] = None
    minutes: Omissible[int] = None
    ends_at: Omissible[datetime] = None
    """Of a timed test that has not been scored."""
    next_cursor: Omissible[str] = None


class WeakTopics(Result):
    topics: list[WeakTopic]


class Cleared(Result):
    cleared: int


def take_test(
    call: Call,
    id: Annotated[str | None, Field(max_length=100, description="Default: the latest test.")] = None,
    cursor: paging.Cursor = None,
) -> BlankTest:
    """Get a saved test without its answers. Ask the user, then call score_test."""
    test = history.get(call.tx, id) if id else history.latest_test(call.tx)
    questions = [
        OpenQuestion(
            number=number,
            question=each.data.question,
            options={
                letter: answer.option for letter, answer in zip(LETTERS, each.data.answers, strict=False)
            },
            multiple=len(each.data.keys) > 1 or None,
            pictures=test.evidence[number - 1].pictures,
        )
        for number, each in enumerate(scoring.questions_of(test), 1)
    ]
    paper = BlankTest(**vars(test) | {"questions": questions})
    if call.origin.room:
        offset = paging.offset_of(cursor)
        paper.questions, paper.next_cursor = paging.page_of(questions[offset:], offset, MOST_QUESTIONS)
    if test.minutes and not scoring.past(call.tx, paper.id):
        paper.ends_at = test.created_at + timedelta(minutes=test.minutes)
    return paper


def score_test(
    call: Call,
    id: ResultId,
    answers: Annotated[
        list[Annotated[str, Field(max_length=LONGEST_TEXT)]],
        Field(
            max_length=MOST_QUESTIONS,
            description='The user\'s letters for each question, in order: "B", "AC"; "" skips.',
        ),
    ],
) -> Score:
    """Mark the user's answers. Each miss comes with its page and quote."""
    score = scoring.score(call.tx, history.get(call.tx, id), answers)
    if call.origin.room and len(paging.fitting(score.marks)) < score.total:
        # An assistant gets only the start of a long result, so the misses go there.
        score.marks.sort(key=lambda mark: mark.correct)
    return score


def weak_topics(call: Call, limit: Limit = 10) -> WeakTopics:
    """See what the user gets wrong, with the pages to reread."""
    return WeakTopics(topics=attempts.weak_topics(call.tx)[:limit])


def clear_weak_topics(call: Call, id: Annotated[str | None, Field(max_length=100)] = None) -> Cleared:
    """Forget the misses of one weak topic, or of all. Cards keep their schedules."""
    return Cleared(cleared=attempts.clear(call.tx, id))


OPERATIONS = [
    Operation(take_test, "reads", "Take a test"),
    Operation(score_test, "adds", "Score a test", replayable=True),
    Operation(weak_topics, "reads", "Weak topics"),
    Operation(clear_weak_topics, "changes", idempotent=True),
]
