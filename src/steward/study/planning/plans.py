"""The exams that the student prepares for, and keeping the cards' reviews before them."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import bindparam, select

from steward.core import clock
from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.core.storage.database import Row, Transaction
from steward.core.storage.ownership import new_id
from steward.core.text import clip
from steward.study.planning import sections
from steward.study.planning.syllabus import Syllabus
from steward.study.results import Source
from steward.study.tables import cards, plans

USUAL_MINUTES, FEWEST_MINUTES, MOST_MINUTES = 60, 5, 720
MOST_DAYS = 730


@dataclass(frozen=True)
class Plan:
    id: str
    syllabus: Syllabus
    exam_date: date
    minutes: int
    zone: ZoneInfo
    created_at: datetime

    @classmethod
    def of(cls, row: Row) -> "Plan":
        exam_date, zone = date.fromisoformat(row.exam_date), ZoneInfo(row.time_zone)
        return cls(row.id, Syllabus(**row.syllabus), exam_date, row.minutes, zone, row.created_at)

    @property
    def today(self) -> date:
        return clock.now().astimezone(self.zone).date()

    @property
    def days_left(self) -> int:
        """With today, and without the day of the exam."""
        return (self.exam_date - self.today).days

    @property
    def days(self) -> int:
        return (self.exam_date - self.created_at.astimezone(self.zone).date()).days

    def start_of(self, day: date) -> datetime:
        return datetime.combine(day, time(), self.zone)

    @property
    def latest_review(self) -> datetime:
        """Halfway to the exam, so that a card comes back more often as that nears."""
        return clock.now() + (self.start_of(self.exam_date) - clock.now()) / 2


def zone_named(name: str | None) -> ZoneInfo:
    """By default this computer's."""
    import tzlocal

    try:
        return ZoneInfo(name or tzlocal.get_localzone_name() or "UTC")
    except (KeyError, ValueError, OSError):
        if name is None:
            return ZoneInfo("UTC")
        cause = _("There is no time zone {name!r}.", name=clip(name, 40))
        raise StewardError(
            "VALIDATION_ERROR", cause, _("Name one such as Europe/Warsaw."), field="time_zone"
        ) from None


def save(
    tx: Transaction, syllabus: Syllabus, exam_date: date, minutes: int | None, time_zone: str | None
) -> Plan:
    """The same syllabus again changes its plan. What was read and answered stays."""
    old = next((each for each in stored(tx) if each.syllabus == syllabus), None)
    minutes = minutes or (old.minutes if old else USUAL_MINUTES)
    zone = old.zone if old and not time_zone else zone_named(time_zone)
    plan = Plan(old.id if old else new_id(), syllabus, exam_date, minutes, zone, clock.now())
    if not 1 <= plan.days_left <= MOST_DAYS:
        raise StewardError(
            "VALIDATION_ERROR",
            _(
                "The exam must be 1 to {most} days away, and today is {today}.",
                most=MOST_DAYS,
                today=plan.today,
            ),
            _("Check the date."),
            field="date",
        )
    if not (covered := sections.of(tx, syllabus)):
        raise StewardError(
            "NOT_FOUND", _("There is nothing to plan for."), _("Add materials or questions first.")
        )
    row = {"syllabus": syllabus.model_dump(), "exam_date": exam_date.isoformat(), "time_zone": zone.key}
    tx.put(plans, id=plan.id, minutes=minutes, created_at=plan.created_at, **row)
    late = [
        item.id
        for section in covered
        for item in section.items
        if item.due_at and item.due_at >= plan.start_of(exam_date)
    ]
    # Spread out, or a whole deck would fall due on one day.
    step = (plan.start_of(exam_date) - timedelta(days=1) - clock.now()) / (len(late) + 1)
    dues = [{"card": each, "due_at": clock.now() + step * place} for place, each in enumerate(late, 1)]
    if dues:
        tx.execute(cards.update().where(cards.c.id == bindparam("card")), dues)
    return plan


def stored(tx: Transaction) -> list[Plan]:
    return [Plan.of(row) for row in tx.all(select(plans).order_by(plans.c.exam_date, plans.c.id))]


def upcoming(tx: Transaction) -> list[Plan]:
    """Nearest first."""
    return [plan for plan in stored(tx) if plan.days_left >= 0]


def get(tx: Transaction, plan_id: str | None) -> Plan:
    """By default that of the nearest exam."""
    if plan := next((each for each in upcoming(tx) if plan_id in (each.id, None)), None):
        return plan
    raise StewardError(
        "NOT_FOUND",
        _("There is no such plan, or its exam is over.") if plan_id else _("No exam is planned."),
        "Plan one with plan_exam.",
        terminal="Plan one: steward study plan DATE",
        page=_("Plan one under Today."),
    )


def latest_review(tx: Transaction, card: Row) -> datetime | None:
    """None if no exam needs the card."""
    source = Source(**card.source)
    waiting = (each for each in upcoming(tx) if each.days_left)
    return next(
        (each.latest_review for each in waiting if each.syllabus.covers(card.category, card.bank, source)),
        None,
    )
