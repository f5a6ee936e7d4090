"""What to drink when, at the pace that the owner really drinks."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from sqlalchemy import func, select

from steward.cellar.collection import lookup
from steward.cellar.fields import today
from steward.cellar.results import readiness
from steward.cellar.tables import movements
from steward.cellar.wine import Wine
from steward.core.storage.database import Transaction

PACE_LOOKS_BACK = timedelta(days=730)
# One party in the first week must not pass for a habit.
SHORTEST_RECORD = timedelta(days=90)


@dataclass(frozen=True)
class Plan:
    bottles_per_year: float | None
    entering: list[Wine]
    leaving: list[Wine]
    past: list[Wine]
    at_risk: list[tuple[Wine, int]]
    """Each with the bottles that will be left when its window closes."""
    without_window: list[Wine]


def make(tx: Transaction, years: int, bottles_per_year: float | None = None) -> Plan:
    held = sorted(lookup.in_stock(tx), key=lambda wine: wine.drink_window_end or date.max.year)
    year = today().year
    soon = range(year, year + years + 1)
    pace = bottles_per_year or _pace(tx)
    closing = [wine for wine in held if (wine.drink_window_end or 0) >= year]
    return Plan(
        bottles_per_year=pace,
        entering=sorted(
            (wine for wine in held if wine.drink_window_start in soon),
            key=lambda wine: wine.drink_window_start or 0,
        ),
        leaving=[wine for wine in held if wine.drink_window_end in soon or wine.may_be_fading(year)],
        past=[wine for wine in held if readiness(wine) == "past"],
        at_risk=_left_over(closing, pace) if pace else [],
        without_window=[wine for wine in held if not (wine.drink_window_start or wine.drink_window_end)],
    )


def _pace(tx: Transaction) -> float | None:
    drunk = (movements.c.movement_type == "out", movements.c.reason == "drunk")
    recent = movements.c.movement_date > today() - PACE_LOOKS_BACK
    if not (bottles := tx.scalar(select(func.sum(movements.c.quantity)).where(*drunk, recent))):
        return None
    on_record = today() - tx.scalar(select(func.min(movements.c.movement_date)).where(*drunk))
    return round(int(bottles) * 365 / min(max(on_record, SHORTEST_RECORD), PACE_LOOKS_BACK).days, 1)


def _left_over(by_end: Sequence[Wine], pace: float) -> list[tuple[Wine, int]]:
    """Drink year by year, always the ready wine whose window closes first. No order leaves fewer behind."""
    left = [wine.quantity for wine in by_end]
    windows = [range(wine.drink_window_start or 0, (wine.drink_window_end or 0) + 1) for wine in by_end]
    now, thirst = today(), 0.0
    for year in range(now.year, max((window.stop for window in windows), default=0)):
        share = ((date(year, 12, 31) - now).days + 1) / 365 if year == now.year else 1
        thirst = thirst % 1 + pace * share
        for position, window in enumerate(windows):
            if year in window:
                opened = min(left[position], int(thirst))
                left[position] -= opened
                thirst -= opened
    return [(wine, bottles) for wine, bottles in zip(by_end, left, strict=True) if bottles]
