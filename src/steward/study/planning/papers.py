"""Tests drawn from the questions that the student has: a mock exam, their misses, or today's."""

import random
from collections.abc import Sequence

from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.core.storage.database import Transaction
from steward.study.items import checks, flaws
from steward.study.planning.sections import Section
from steward.study.practice import history, pool
from steward.study.practice.pool import Item
from steward.study.results import Drawn, Generated

TITLES: dict[Drawn, str] = {
    "mock": _("Mock exam"),
    "misses": _("My misses again"),
    "today": _("Today's questions"),
}


def across(sections: Sequence[Section], count: int) -> list[Item]:
    """At even steps through the sections, so that each has its share, and by chance within each."""
    asked = [[item for item in section.items if not item.is_card] for section in sections]
    lined_up = [item for each in asked for item in random.sample(each, len(each))]
    count, start = min(count, len(lined_up)), random.random()
    return [lined_up[int((start + place) * len(lined_up) / count)] for place in range(count)]


def save(tx: Transaction, kind: Drawn, title: str, items: Sequence[Item], minutes: int | None) -> Generated:
    if not items:
        causes = {
            "mock": _("There are no questions to draw from."),
            "misses": _("No question is left that you last answered wrongly."),
            "today": _("No question is left for today."),
        }
        next_step = _("Import a bank, or make a test.") if kind == "mock" else _("Try a mock exam.")
        raise StewardError("NOT_FOUND", causes[kind], next_step)
    posed = pool.posed(tx, [each.id for each in random.sample(items, len(items))])
    paper = history.blank(
        "utworz", title, ", ".join(sorted({str(each.generated_by) for _asked, each in posed}))
    )
    paper.drawn, paper.minutes, paper.questions = kind, minutes, []
    for question, evidence in posed:
        options = [each.option for each in question.data.answers]
        if not (evidence.is_ordered or flaws.depends_on_order(options, evidence.explanation or "")):
            question.data.answers = checks.arranged(question.data.answers, paper.questions)
        paper.questions.append(question)
        paper.evidence.append(evidence)
    history.save(tx, paper)
    return paper
