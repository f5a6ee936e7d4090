"""Wineries: one for each name."""

from collections.abc import Mapping
from typing import Any

from steward.cellar import lookup, names
from steward.cellar.changes import Change
from steward.cellar.tables import wineries
from steward.core.errors import StewardError
from steward.core.storage.database import Row, Transaction


def get(tx: Transaction, reference: str) -> Row:
    return lookup.named(tx, wineries, reference, "winery")


def find_or_create(change: Change, name: str) -> str:
    known = lookup.by_id_or_name(change.tx, wineries, name)
    return known.id if known else change.insert(wineries, name=name, key=names.key(name))


def resolved(tx: Transaction, stated: Mapping[str, Any]) -> dict[str, Any]:
    """A wine's fields, with `winery_id` turned into the winery's name."""
    values = dict(stated)
    if "winery_id" in values:
        winery = lookup.by_id_or_name(tx, wineries, values.pop("winery_id"))
        if winery is None:
            raise StewardError(
                "VALIDATION_ERROR",
                "winery_id names no winery. Take one from list_wineries, or give winery, a name.",
            )
        if names.key(values.get("winery", winery.name)) != winery.key:
            raise StewardError(
                "VALIDATION_ERROR", f"winery_id is {winery.name}, but winery differs. Give one."
            )
        values["winery"] = winery.name
    return values
