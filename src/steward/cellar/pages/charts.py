"""Where things lie in a chart, in per cent of its width or height."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import Any

from steward.cellar.fields import WINDOW, today
from steward.core.calls.service import Json

YEARS_BACK = 6
YEARS_AHEAD = 22
MONTHS = 24


def across(year: float) -> float:
    """The start of a year on the timeline. One beyond it lies at the edge."""
    share = (year - today().year + YEARS_BACK) / (YEARS_BACK + YEARS_AHEAD)
    return round(100 * min(1, max(0, share)), 2)


def axis() -> Json:
    now = today()
    years = range(now.year - YEARS_BACK + 1, now.year + YEARS_AHEAD - 1)
    return {
        "today": across(now.year + now.timetuple().tm_yday / 366),
        "ticks": {year: across(year) for year in years if year % 5 == 0},
    }


def span(wine: Json) -> tuple[float, float]:
    """The left end and the width of a window's bar. One that is off the timeline keeps a stub."""
    start, end = (wine[field] for field in WINDOW)
    left = min(across(start) if start else 0, 98)
    return left, round(max((across(end + 1) if end else 100) - left, 2), 2)


def recent_months(months: Sequence[Json]) -> list[Json]:
    """The last two years, with the months in which nothing moved."""
    moved, now = {month["month"]: month for month in months}, today()
    this = now.year * 12 + now.month - 1
    firsts = (date(number // 12, number % 12 + 1, 1) for number in range(this - MONTHS + 1, this + 1))
    return [
        {"bottles_in": 0, "bottles_out": 0, **moved.get(f"{first:%Y-%m}", {}), "name": f"{first:%b %Y}"}
        for first in firsts
    ]


FILTERS: dict[str, Callable[..., Any]] = {"wine_span": span}
