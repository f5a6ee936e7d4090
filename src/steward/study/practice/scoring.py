"""Marking a test."""

from collections.abc import Sequence

from steward.core.calls.models import Omissible, Result
from steward.core.errors import StewardError
from steward.core.i18n.messages import _, by_audience
from steward.core.storage.database import Transaction
from steward.core.text import clip, counted
from steward.study.items.checks import comparable
from steward.study.practice import attempts
from steward.study.results import Generated, Question, Source

LETTERS = "ABCDE"


class Mark(Result):
    number: int
    correct: bool
    chosen: str | None
    right: str
    source: Omissible[Source] = None
    """Given for a miss."""


class Score(Result):
    id: str
    correct: int
    total: int
    percent: int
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
        options = [answer.option for answer in question.data.answers]
        chosen, key = _chosen(given, options, number), question.data.key
        attempts.note(tx, question.id, chosen or "", chosen == key, evidence)
        marks.append(
            Mark(
                number=number,
                correct=chosen == key,
                chosen=chosen and LETTERS[options.index(chosen)],
                right=f"{LETTERS[options.index(key)]}. {key}",
                source=None if chosen == key else Source(**vars(evidence)),
            )
        )
    right = sum(mark.correct for mark in marks)
    return Score(
        id=str(test.id), correct=right, total=len(marks), percent=round(100 * right / len(marks)), marks=marks
    )


def _chosen(given: str, options: list[str], number: int) -> str | None:
    """By letter, or else by text. An option may itself be a letter, such as a blood group."""
    by_spelling = {comparable(option): option for option in options} | dict(
        zip(LETTERS.lower(), options, strict=False)
    )
    if (spelling := comparable(given).rstrip(")")) in ("", "-"):
        return None
    if chosen := by_spelling.get(comparable(given)) or by_spelling.get(spelling):
        return chosen
    last = LETTERS[len(options) - 1]
    raise StewardError(
        "VALIDATION_ERROR",
        _("Answer {number}, {given!r}, is no option.", number=number, given=clip(given, 40)),
        f"Send a letter, A to {last}.",
        page=_("Choose one of those offered."),
        field="answers",
    )
