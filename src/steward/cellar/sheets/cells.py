"""Reading one row's cells as numbers, years and dates, in the conventions of the file that they are from."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import Decimal

from steward.cellar import amounts
from steward.cellar.amounts import AmbiguousNumberError, DecimalMark
from steward.cellar.fields import FIRST_YEAR, today
from steward.cellar.names import field_title
from steward.cellar.sheets.grid import Line
from steward.cellar.sheets.report import DateOrder
from steward.cellar.sheets.table import Table
from steward.core.errors import StewardError
from steward.core.i18n.messages import by_audience
from steward.core.text import clip

_NOTHING = {
    "", "-", "–", "—", "?", "n/a", "na", "#n/a", "(n/a)", "none", "null", "nan", "unknown", "unbekannt",
    "inconnu", "k.a.",
}  # fmt: skip
_SAY_THE_MARK = by_audience(
    "Say which mark is the decimal one: --decimal . or --decimal ,",
    page="Say which mark is the decimal one, under “Decimal mark”.",
)
_SAY_THE_ORDER = by_audience("Say which: --dates dmy or --dates mdy", page="Say which, under “Dates”.")
_NUMERIC_DATE = re.compile(r"(\d{1,2})([./-]) ?(\d{1,2})\2 ?(\d{4}|\d\d)(?!\d)")
_SPELT_DATES = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_SPREADSHEET_DAY_ZERO = date(1899, 12, 30)
_COUNTED_IN = re.compile(
    r"(?<=\d) ?(?:x|×|fl\.?|flaschen?|stk\.?|bottles?|btls?\.?|bouteilles?)$", re.IGNORECASE
)


class Conventions:
    """How a file writes numbers and dates: as it was said to, or as its unambiguous cells show."""

    def __init__(self, table: Table, decimal: DecimalMark | None, dates: DateOrder | None) -> None:
        prices = _column(table, "price", "case_price", "total_price", "estimated_value", "Value", "Valuation")
        marks = {amounts.decimal_mark(cell) for cell in prices} - {None}
        self.decimal = decimal or (marks.pop() if len(marks) == 1 else None)
        ratings = [
            float(cell) for cell in _column(table, "rating") if re.fullmatch(r"\d{1,3}(?:\.\d+)?", cell)
        ]
        self.rates_out_of_ten = table.rating_scale == 10 or (
            not table.rating_scale and 5 < max(ratings, default=0) <= 10
        )
        days = [
            found
            for cell in _column(table, "bought", "tasted", "valued_on")
            if (found := _NUMERIC_DATE.match(cell))
        ]
        day_first, month_first = (any(int(found[part]) > 12 for found in days) for part in (1, 3))
        self.dates = dates or (None if day_first == month_first else "dmy" if day_first else "mdy")


class Cells:
    """One row. A cell that cannot be read raises ValueError; one that is ambiguous stops the import."""

    def __init__(self, table: Table, line: Line, conventions: Conventions, *, verbatim: bool) -> None:
        self.table = table
        self.line = line
        line.cells.extend([""] * (len(table.header) - len(line.cells)))
        self.looked_at: set[int] = set()
        self._conventions = conventions
        self._nothing = {""} if verbatim else _NOTHING

    def text(self, field: str) -> str:
        if (at := self.table.position(field)) is None:
            return ""
        self.looked_at.add(at)
        cell = self.line.cells[at]
        return "" if cell.lower() in self._nothing else cell

    def number(self, field: str) -> Decimal | None:
        text = _COUNTED_IN.sub("", self.text(field))
        try:
            return amounts.number(text, self._conventions.decimal) if text else None
        except AmbiguousNumberError as error:
            raise self._ambiguous(str(error), _SAY_THE_MARK, "decimal") from None
        except ValueError as error:
            raise ValueError(f"{field_title(field)}: {error}") from None

    def rating(self) -> Decimal | None:
        """Stars, or a score out of 20 or 100."""
        if written := re.fullmatch(r"(\d{1,3}(?:[.,]\d\d?)?) ?/ ?(5|10|20|100)", self.text("rating")):
            return amounts.number(written[1]) / (2 if written[2] == "10" else 1)
        number = self.number("rating")
        return number / (2 if self._conventions.rates_out_of_ten else 1) if number else None

    def whole(self, field: str) -> int | None:
        number = self.number(field)
        if number is not None and number != int(number):
            raise ValueError(f"{field_title(field)}: {self.text(field)} is not a whole number")
        return None if number is None else int(number)

    def price(self, field: str) -> tuple[Decimal | None, str | None]:
        try:
            return (
                amounts.price(text, self._conventions.decimal) if (text := self.text(field)) else (None, None)
            )
        except AmbiguousNumberError as error:
            raise self._ambiguous(str(error), _SAY_THE_MARK, "decimal") from None

    def year(self, field: str) -> int | None:
        """A spreadsheet may have formatted it as any other number: 2'019, 2019.0."""
        if not (text := self.text(field)):
            return None
        if found := re.fullmatch(r"(\d)[,.'’\s]?(\d{3})(?:[.,]0+|er|-\d\d-\d\d)?", text):
            return int(found[1] + found[2])
        if text == "0":
            return None
        raise ValueError(f"{field_title(field)}: {clip(text, 40)!r} is not a year; write all four digits")

    def day(self, field: str) -> date | None:
        if not (text := self.text(field)):
            return None
        with suppress(ValueError):
            if date(FIRST_YEAR, 1, 1) <= (day := self._date(text)) <= today() + timedelta(days=1):
                return day
        raise ValueError(f"{clip(text, 40)!r} is not a past date")

    def _date(self, text: str) -> date:
        if found := re.match(r"(\d{4})[-/.]?(\d\d)[-/.]?(\d\d)|(\d{4})[-/.](\d\d?)[-/.](\d\d?)", text):
            return date(*(int(part) for part in found.groups() if part))
        if re.fullmatch(r"[3-6]\d{4}", text):
            return _SPREADSHEET_DAY_ZERO + timedelta(days=int(text))
        if found := _NUMERIC_DATE.match(text):
            first, second, year = int(found[1]), int(found[3]), int(found[4])
            order = (
                "dmy" if found[2] == "." or first > 12 else "mdy" if second > 12 else self._conventions.dates
            )
            if order is None and first != second:
                raise self._ambiguous(
                    f"{found[0]} could be day first or month first", _SAY_THE_ORDER, "dates"
                )
            if year < 100:
                year += 2000 if 2000 + year <= today().year else 1900
            return date(year, second, first) if order == "dmy" else date(year, first, second)
        for pattern in _SPELT_DATES:
            with suppress(ValueError):
                return datetime.strptime(" ".join(re.findall(r"\w+", text)), pattern).date()  # noqa: DTZ007
        raise ValueError(text)

    def _ambiguous(self, problem: str, next_step: str, option: str) -> StewardError:
        cause = f"Line {self.line.number}: {problem}. Nothing was imported."
        return StewardError("VALIDATION_ERROR", cause, next_step, field=option)


def _column(table: Table, *fields: str) -> list[str]:
    positions = [at for at in map(table.position, fields) if at is not None]
    return [line.cells[at] for line in table.lines for at in positions if at < len(line.cells)]
