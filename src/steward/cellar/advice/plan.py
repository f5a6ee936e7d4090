"""What to drink when, at the pace that the owner really drinks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from heapq import heappop, heappush

from sqlalchemy import func, select

from steward.cellar.advice import holdings
from steward.cellar.advice.holdings import Bottles
from steward.cellar.fields import today
from steward.cellar.tables import movements
from steward.core.storage.database import Transaction

PACE_LOOKS_BACK = timedelta(days=730)
# One party in the first week must not pass for a habit.
SHORTEST_RECORD = timedelta(days=90)


@dataclass(frozen=True)
class Plan:
    bottles_per_year: float | None
    entering: list[Bottles]
    leaving: list[Bottles]
    past: list[Bottles]
    at_risk: list[tuple[Bottles, int]]
    """Each with the bottles that will be left when its window closes."""
    without_window: list[Bottles]


def make(tx: Transaction, years: int, bottles_per_year: float | None = None) -> Plan:
    held = sorted(holdings.windows(tx), key=lambda wine: wine.window.end or date.max.year)
    year = today().year
    soon = range(year, year + years + 1)
    pace = bottles_per_year or _pace(tx)
    closing = [wine for wine in held if (wine.window.end or 0) >= year]
    return Plan(
        bottles_per_year=pace,
        entering=sorted(
            (wine for wine in held if (wine.window.start or 0) in soon),
            key=lambda wine: wine.window.start or 0,
        ),
        leaving=[wine for wine in held if (wine.window.end or 0) in soon or wine.window.may_be_fading(year)],
        past=[wine for wine in held if wine.window.readiness(year) == "past"],
        at_risk=_left_over(closing, pace) if pace and closing else [],
        without_window=[wine for wine in held if not (wine.window.start or wine.window.end)],
    )


def _pace(tx: Transaction) -> float | None:
    drunk = (movements.c.movement_type == "out", movements.c.reason == "drunk")
    recent = movements.c.movement_date > today() - PACE_LOOKS_BACK
    if not (bottles := tx.scalar(select(func.sum(movements.c.quantity)).where(*drunk, recent))):
        return None
    on_record = today() - tx.scalar(select(func.min(movements.c.movement_date)).where(*drunk))
    return round(int(bottles) * 365 / min(max(on_record, SHORTEST_RECORD), PACE_LOOKS_BACK).days, 1)


def _left_over(by_end: Sequence[Bottles], pace: float) -> list[tuple[Bottles, int]]:
    """Drink year by year, always the ready wine whose window closes first. No order leaves fewer behind."""
    left, ends = [wine.quantity for wine in by_end], [wine.window.end or 0 for wine in by_end]
    now, thirst = today(), 0.0
    opening = defaultdict(list)
    for position, wine in enumerate(by_end):
        opening[max(wine.window.start or 0, now.year)].append(position)
    ready: list[int] = []
    for year in range(now.year, ends[-1] + 1):
        share = ((date(year, 12, 31) - now).days + 1) / 365 if year == now.year else 1
        thirst = thirst % 1 + pace * share
        for position in opening[year]:
            heappush(ready, position)
        while ready and thirst >= 1:
            if ends[first := ready[0]] < year or not left[first]:
                heappop(ready)
            else:
                opened = min(left[first], int(thirst))
                left[first] -= opened
                thirst -= opened
    return [(wine, bottles) for wine, bottles in zip(by_end, left, strict=True) if bottles]
