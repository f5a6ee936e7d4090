"""/planuj in a line. With a date it plans, and alone it gives today's work."""

from steward.core import clock
from steward.core.errors import StewardError
from steward.core.i18n.messages import _, joined, ngettext
from steward.core.storage.database import Transaction
from steward.study.library import catalogue
from steward.study.line import exam
from steward.study.line.parser import Line
from steward.study.planning import plans
from steward.study.planning.day import Day, Today
from steward.study.planning.plans import FEWEST_MINUTES, MOST_MINUTES
from steward.study.planning.syllabus import Syllabus


def run(tx: Transaction, line: Line) -> Today:
    if not (line.exam or line.mentions):
        return Day.of(tx, plans.get(tx, None)).summary(tx)
    time_zone = next((each.zone.key for each in plans.stored(tx)), None)
    exam_date, minutes = exam.parse(
        line.exam or "", clock.now().astimezone(plans.zone_named(time_zone)).date()
    )
    if minutes is not None and not FEWEST_MINUTES <= minutes <= MOST_MINUTES:
        cause = _("A day has {fewest} to {most} minutes of study.", fewest=FEWEST_MINUTES, most=MOST_MINUTES)
        raise StewardError("VALIDATION_ERROR", cause, _("Ask for those."))
    syllabus = Syllabus.of(tx, catalogue.load(tx), line.mentions)
    return Day.of(tx, plans.save(tx, syllabus, exam_date, minutes, time_zone)).summary(tx)


def in_words(today: Today) -> str:
    planned = ngettext(
        "{title}: the exam is on {date}, in {count} day, with {minutes} minutes a day.",
        "{title}: the exam is on {date}, in {count} days, with {minutes} minutes a day.",
        today.days_left,
        title=today.title,
        date=today.date,
        minutes=today.minutes,
    )
    return joined(planned, *today.notes)
