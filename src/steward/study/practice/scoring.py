"""Marking a test."""

import re
from collections.abc import Sequence

from sqlalchemy import select

from steward.core import clock
from steward.core.calls.models import Omissible, Remark, Result
from steward.core.errors import StewardError
from steward.core.i18n.messages import _, by_audience
from steward.core.storage.database import Transaction
from steward.core.storage.ownership import new_id
from steward.core.text import clip, counted
from steward.study.items.checks import comparable
from steward.study.items.flaws import is_a_doubt
from steward.study.practice import attempts
from steward.study.results import Generated, PastScore, Question, Source
from steward.study.tables import scores

LETTERS = "ABCDEFGHIJ"
MOST_QUESTIONS = 200
SCORES_SHOWN = 10


class Mark(Result):
    number: int
    correct: bool
    chosen: str | None
    """Its letter, or several: "A, C"."""
    right: str
    explanation: Omissible[str] = None
    doubts: Omissible[list[Remark]] = None
    """Why `right` may be wrong."""
    source: Omissible[Source] = None
    """Given for a miss, and with doubts."""


class Score(Result):
    id: str
    correct: int
    total: int
    percent: int
    seconds: Omissible[int] = None
    """Of a timed test's first try."""
    is_late: Omissible[bool] = None
    marks: list[Mark]


def questions_of(generated: Generated) -> list[Question]:
    if not generated.questions:
        raise StewardError(
            "VALIDATION_ERROR",
            by_audience(f"{generated.id} has no questions.", page=_("That result has no questions.")),
            "Give the id of a test or a quiz.",
            page=_("Choose a test or a quiz in History."),
            field="id",
        )
    return generated.questions


def score(tx: Transaction, test: Generated, answers: Sequence[str]) -> Score:
    questions = questions_of(test)
    if len(answers) != len(questions):
        raise StewardError(
            "VALIDATION_ERROR",
            by_audience(
                f"The test has {counted(len(questions), 'question')}, and {len(answers)} answers came.",
                page=_("The test has changed."),
            ),
            'Send one for each, with "" for a skipped one.',
            terminal="Give a letter for each, with - for a skipped one.",
            page=_("Open the page again."),
            field="answers",
        )
    marks = []
    for number, (question, evidence, given) in enumerate(
        zip(questions, test.evidence, answers, strict=True), 1
    ):
        lettered = dict(zip(LETTERS, question.data.answers, strict=False))
        keys = [letter for letter, each in lettered.items() if each.isCorrect]
        chosen = _chosen(given, [each.option for each in lettered.values()], number)
        attempts.note(
            tx, question.id, "; ".join(lettered[each].option for each in chosen), chosen == keys, evidence
        )
        doubts = list(filter(is_a_doubt, evidence.flags))
        marks.append(
            Mark(
                number=number,
                correct=chosen == keys,
                chosen=", ".join(chosen) or None,
                right="; ".join(f"{letter}. {lettered[letter].option}" for letter in keys),
                explanation=evidence.explanation,
                doubts=doubts or None,
                source=None if chosen == keys and not doubts else Source(**vars(evidence)),
            )
        )
    right, seconds = sum(mark.correct for mark in marks), None
    if test.minutes and not past(tx, str(test.id)):
        seconds = round((clock.now() - test.created_at).total_seconds())
    figures = {"correct": right, "total": len(marks), "seconds": seconds}
    tx.insert(scores, [figures | {"id": new_id(), "result_id": test.id, "created_at": clock.now()}])
    return Score(
        id=str(test.id),
        correct=right,
        total=len(marks),
        percent=round(100 * right / len(marks)),
        seconds=seconds,
        is_late=None if seconds is None else seconds > 60 * (test.minutes or 0),
        marks=marks,
    )


def past(tx: Transaction, result_id: str) -> list[PastScore]:
    latest = select(scores).where(scores.c.result_id == result_id).order_by(scores.c.created_at.desc())
    return [PastScore(**row._asdict()) for row in tx.all(latest.limit(SCORES_SHOWN))]


def _chosen(given: str, options: list[str], number: int) -> list[str]:
    """By letter, by text, or by several letters. An option may itself be a letter, such as a blood group."""
    letters = LETTERS[: len(options)]
    by_spelling = {comparable(option): letter for letter, option in zip(letters, options, strict=True)}
    by_spelling |= {letter.lower(): letter for letter in letters}
    if (spelling := comparable(given).rstrip(")")) in ("", "-"):
        return []
    if chosen := by_spelling.get(comparable(given)) or by_spelling.get(spelling):
        return [chosen]
    if (several := set(re.sub("[,;+]", "", spelling).upper())) and several <= set(letters):
        return sorted(several)
    last = LETTERS[len(options) - 1]
    raise StewardError(
        "VALIDATION_ERROR",
        _("Answer {number}, {given!r}, is no option.", number=number, given=clip(given, 40)),
        f"Send a letter, A to {last}.",
        page=_("Choose one of those offered."),
        field="answers",
    )
