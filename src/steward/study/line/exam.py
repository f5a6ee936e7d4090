"""The words after /planuj: the exam's date, and the minutes a day."""

import re
from datetime import date, timedelta

from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.core.text import clip, fold
from steward.study.documents.language import FUNCTION_WORDS, word_set, words

_MONTHS = "jan sty,feb lut,mar,apr kwi,may maj,jun cze,jul lip,aug sie,sep wrz,oct paz,nov lis,dec gru"
_MONTH = rf"(?P<name>{'|'.join(words(_MONTHS))})[a-z]*\.?"
_DATES = [
    r"(?P<year>\d{4})-(?P<month>\d\d?)-(?P<day>\d\d?)",
    r"(?P<day>\d\d?)\.(?P<month>\d\d?)(?:\.(?P<year>\d{4}))?",
    rf"(?P<day>\d\d?)(?:st|nd|rd|th|\.)? {_MONTH}(?: (?P<year>\d{{4}}))?",
    rf"{_MONTH} (?P<day>\d\d?)(?:st|nd|rd|th)?(?:,? (?P<year>\d{{4}}))?",
]
_AHEAD = re.compile(r"\b(?:(\d{1,4}) ?(?:(dni|dzien|days?)|tygodni\w*|weeks?)|jutro|tomorrow)\b")
_TIME = re.compile(r"\b(\d{1,4}(?:[.,]\d+)?) ?(?:(min\w*)|h|hours?|godz\w*)\b\.?(?:/\w+)?")
_FILLERS = FUNCTION_WORDS | word_set("daily day dziennie dzien egzamin egzaminu exam kolokwium per r until")


def parse(text: str, today: date) -> tuple[date, int | None]:
    """A word that is not understood is refused: it might have changed the date."""
    rest, minutes = fold(text), None
    if time := _TIME.search(rest):
        minutes = round(float(time[1].replace(",", ".")) * (1 if time[2] else 60))
        rest = rest.replace(time[0], " ", 1)
    exam_date, rest = _date(rest, today)
    left = [word for word in words(rest) if word not in _FILLERS]
    if minutes is None and len(left) == 1 and re.fullmatch("[0-9]{1,3}", left[0]):
        minutes = int(left.pop())
    if exam_date is None or left:
        raise StewardError(
            "VALIDATION_ERROR",
            _("{text!r} is not clearly a date and the minutes a day.", text=clip(text, 60)),
            _("Write them as in: {date} 45 min", date=today + timedelta(days=10)),
        )
    return exam_date, minutes


def _date(text: str, today: date) -> tuple[date | None, str]:
    """With no year, the next such day."""
    if ahead := _AHEAD.search(text):
        days = int(ahead[1]) * (1 if ahead[2] else 7) if ahead[1] else 1
        return today + timedelta(days=days), text.replace(ahead[0], " ", 1)
    if not (found := next(filter(None, (re.search(rf"\b{each}\b", text) for each in _DATES)), None)):
        return None, text
    parts, day = found.groupdict(), int(found["day"])
    month = int(parts.get("month") or 1 + _MONTHS.partition(parts["name"])[0].count(","))
    year = int(parts["year"] or today.year + ((month, day) < (today.month, today.day)))
    try:
        return date(year, month, day), text.replace(found[0], " ", 1)
    except ValueError:
        return None, text
