"""Recognising a file as a later export of one that was imported before."""

from collections import defaultdict

from sqlalchemy import select

from steward.cellar.sheets.formats import Format
from steward.cellar.tables import listings
from steward.core.storage.database import Row, Transaction
from steward.core.storage.ownership import new_id

# People have one CellarTracker or Vivino cellar, but may have many sheets that share a wine.
SHARED_BY_EXPORTS = 0.01
SHARED_BY_SHEETS = 0.5


def find(
    tx: Transaction, kind: Format, counts: dict[str, int], *, exactly: bool
) -> tuple[str, dict[str, Row]]:
    """The list that a file with these counts is a later export of, and what it said; or else a new list."""
    program = kind.program
    lists: dict[str, dict[str, Row]] = defaultdict(dict)
    if kind.states_stock:
        for listing in tx.all(select(listings).where(listings.c.list_id.startswith(program))):
            lists[listing.list_id][listing.identity] = listing

    def likeness(list_id: str) -> float:
        held = {
            identity: each.quantity
            for identity, each in lists[list_id].items()
            if each.quantity or identity in counts
        }
        if exactly:
            return held == counts
        return len(held.keys() & counts.keys()) / (len(held) or 1)

    best = max(lists, key=lambda list_id: (likeness(list_id), len(lists[list_id])), default=None)
    if best and likeness(best) >= (
        SHARED_BY_EXPORTS if program in ("cellartracker", "vivino") else SHARED_BY_SHEETS
    ):
        return best, lists[best]
    return f"{program}/{new_id()}", {}
