"""Planning for an exam, today's work, coverage, and drawn tests."""

import datetime
from typing import Annotated

from pydantic import Field

from steward.core.calls import paging
from steward.core.calls.call import Call
from steward.core.calls.models import Result
from steward.core.calls.operation import Operation
from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.study.library import catalogue
from steward.study.operations.arguments import PlanId
from steward.study.operations.materials import Deleted
from steward.study.operations.practice import BlankTest, take_test
from steward.study.planning import papers, plans, sections
from steward.study.planning.day import Day, Exam, Today
from steward.study.planning.plans import FEWEST_MINUTES, MOST_MINUTES
from steward.study.planning.sections import Standing, Status
from steward.study.planning.syllabus import Syllabus
from steward.study.practice import bank
from steward.study.practice.scoring import MOST_QUESTIONS
from steward.study.results import Drawn
from steward.study.tables import plans as plan_rows

SECTIONS_ON_A_PAGE = 100

Names = Annotated[
    list[Annotated[str, Field(min_length=1, max_length=1500)]] | None,
    Field(max_length=100, description="Or categories, or banks."),
]


class Exams(Result):
    exams: list[Exam]
    names: list[str]
    """What a plan or a mock exam can be about."""


class Coverage(Result):
    counts: dict[Status, int]
    sections: list[Standing]
    next_cursor: str | None


class Marked(Result):
    marked: int


def plan_exam(
    call: Call,
    date: Annotated[datetime.date, Field(description="YYYY-MM-DD.")],
    files: Names = None,
    minutes: Annotated[
        int | None, Field(ge=FEWEST_MINUTES, le=MOST_MINUTES, description="A day. Default: 60.")
    ] = None,
    plan: PlanId = None,
    time_zone: Annotated[str | None, Field(max_length=100, description="The user's, if remote.")] = None,
) -> Today:
    """Plan for an exam, and get today's work. The same files again change that plan."""
    saved = plans.save(call.tx, _syllabus(call, files, plan), date, minutes, time_zone)
    return Day.of(call.tx, saved).summary(call.tx)


def get_today(call: Call, plan: PlanId = None) -> Today:
    """Today's work: pages to read (then mark_read), cards (due_cards) and questions (draw_test)."""
    return Day.of(call.tx, plans.get(call.tx, plan)).summary(call.tx)


def list_exams(call: Call) -> Exams:
    """The planned exams, nearest first."""
    names = [*catalogue.load(call.tx).suggestions, *(each.name for each in bank.listed(call.tx))]
    return Exams(exams=list(map(Exam.of, plans.upcoming(call.tx))), names=names)


def delete_plan(call: Call, plan: PlanId = None) -> Deleted:
    """Give up a plan. What was read and answered stays."""
    plan_id = plans.get(call.tx, plan).id
    call.tx.execute(plan_rows.delete().where(plan_rows.c.id == plan_id))
    return Deleted(deleted=plan_id)


def mark_read(
    call: Call,
    ids: Annotated[
        list[Annotated[str, Field(max_length=100)]],
        Field(min_length=1, max_length=2000, description="Of the sections."),
    ],
    read: Annotated[bool, Field(description="False undoes it.")] = True,
) -> Marked:
    """Record that the user has read these."""
    known = {each.id: each for each in sections.of(call.tx, Syllabus()) if each.material}
    if not known.keys() >= set(ids):
        raise StewardError(
            "NOT_FOUND",
            _("That section is not in your materials."),
            "get_today and get_coverage give their ids.",
            terminal="steward study coverage --json gives their ids.",
            page=_("Open the page again."),
            field="ids",
        )
    sections.mark(call.tx, [known[each] for each in set(ids)], read)
    return Marked(marked=len(set(ids)))


def get_coverage(
    call: Call, files: Names = None, plan: PlanId = None, cursor: paging.Cursor = None
) -> Coverage:
    """See each section as unread, untested, weak or known."""
    found, offset = sections.of(call.tx, _syllabus(call, files, plan)), paging.offset_of(cursor)
    shown = [each.standing for each in found[offset : offset + SECTIONS_ON_A_PAGE + 1]]
    page, next_cursor = paging.page_of(shown, offset, SECTIONS_ON_A_PAGE)
    return Coverage(counts=sections.counts(found), sections=page, next_cursor=next_cursor)


def draw_test(
    call: Call,
    kind: Annotated[Drawn, Field(description="A mock exam is timed.")] = "mock",
    files: Names = None,
    plan: PlanId = None,
    count: Annotated[int, Field(ge=1, le=MOST_QUESTIONS, description="At most.")] = 20,
    minutes: Annotated[int | None, Field(ge=1, le=600, description="Default: one a question.")] = None,
) -> BlankTest:
    """Draw a test from the imported and saved questions. Then score_test."""
    if kind == "today":
        day = Day.of(call.tx, plans.get(call.tx, plan))
        syllabus, items = day.plan.syllabus, day.practice
    elif kind == "misses":
        syllabus = _syllabus(call, files, plan)
        items = sorted(
            (each for each in syllabus.items(call.tx) if each.is_missed), key=lambda each: each.tries[-1].at
        )
    else:
        syllabus = _syllabus(call, files, plan)
        items = papers.across(sections.of(call.tx, syllabus), count)
        minutes = minutes or len(items)
    title = call.origin.reader.say(papers.TITLES[kind]) + (
        "" if syllabus.is_everything else f": {syllabus.title}"
    )
    paper = papers.save(call.tx, kind, title, [each for each in items if not each.is_card][:count], minutes)
    return take_test(call, paper.id)


def _syllabus(call: Call, names: list[str] | None, plan: str | None = None) -> Syllabus:
    if plan and not names:
        return plans.get(call.tx, plan).syllabus
    with catalogue.blaming("files"):
        mentions = [(name.removeprefix("@"), None) for name in names or []]
        return Syllabus.of(call.tx, catalogue.load(call.tx), mentions)


OPERATIONS = [
    Operation(plan_exam, "changes", "Plan for an exam", idempotent=True),
    Operation(get_today, "reads", "Today's work"),
    Operation(mark_read, "changes", "Mark as read", idempotent=True),
    Operation(get_coverage, "reads", "Coverage"),
    Operation(draw_test, "adds", "Draw a test"),
    Operation(list_exams, "reads"),
    Operation(delete_plan, "changes"),
]
