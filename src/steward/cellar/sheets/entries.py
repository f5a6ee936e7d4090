"""What a row of an imported file says."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any

from pydantic import Field

from steward.cellar.collection.places import Place
from steward.cellar.collection.stock import Lot
from steward.cellar.fields import Currency, Day, Price, Priced, Prose, Score, StoredCurrency
from steward.cellar.results import Source
from steward.cellar.sheets.formats import Bottles
from steward.core.calls.models import Input


class Note(Input):
    rating: Score | None = None
    notes: Prose | None = None
    tasted_at: Day | None = None
    company: Prose | None = None


class Details(Priced):
    """What Steward's own export keeps beyond the plain columns. Its price is the one paid last."""

    currency: StoredCurrency | None = None
    sources: dict[str, Source] = Field(default_factory=dict)
    tasting_notes: list[Note] = Field(default_factory=list)


class Estimate(Input):
    estimated_value: Price
    estimated_value_currency: Currency
    valued_on: Day | None = None


@dataclass(slots=True)
class Entry:
    """One row."""

    line: int
    wine: dict[str, Any]
    bottles: Bottles
    lot: Lot
    identity: str
    """Equal for the rows of one wine."""
    place: Place | None = None
    details: Details = field(default_factory=Details)
    consumed_on: date | None = None
    consumed_why: str = "drunk"
    consumed_note: str | None = None
