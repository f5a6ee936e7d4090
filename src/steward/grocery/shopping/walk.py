"""The order in which a shopper passes the aisles."""

import re
from collections.abc import Mapping

# For a store whose own order is not known: fresh food, then the numbered aisles (""), then what melts.
_TYPICAL = (
    *("entrance", "produce", "floral", "bakery", "prepared", "deli", "cheese", "seafood", "meat", "dairy"),
    *("pharmacy", "", "beer", "wine", "frozen", "register"),
)
_PADDING = re.compile(r"\W|(?<!\d)0+(?=\d)")
_NUMBER = re.compile(r"\d{1,4}")


class Walk:
    def __init__(self, positions: Mapping[str, float]) -> None:
        self._exact = positions
        self._loose = {_loosely(aisle): position for aisle, position in positions.items()}

    def place_of(self, aisle: str | None) -> tuple[float, int, int, str]:
        """A sort key. An aisle that the store's order lacks comes after those it has, and no aisle last."""
        if aisle is None:
            return float("inf"), len(_TYPICAL) + 1, 0, ""
        name = _loosely(aisle)
        kinds = (rank for rank, kind in enumerate(_TYPICAL) if (kind in name if kind else name[:1].isdigit()))
        number = _NUMBER.search(name)
        position = self._exact.get(aisle, self._loose.get(name, float("inf")))
        return position, next(kinds, len(_TYPICAL)), int(number[0]) if number else 0, name


def _loosely(aisle: str) -> str:
    """One spelling for "Dairy 1A" and "Dairy1A", and for "05A" and "5A"."""
    return _PADDING.sub("", aisle.lower())
